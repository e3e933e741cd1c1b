"""The sidebar's one box, which takes a corpus, a tokenizer or a session file."""

import gzip
import os

from playwright.sync_api import expect

from tests.support import controls as use
from tests.support.browser import ROOT, go, upload
from tests.support.model_texts import SAMPLES
from tests.support.reading import json_lines, zip_file

TEXT = "she sells sea shells by the sea shore, and the shells she sells are seashells\n" * 40
SEA = ("sea.txt", TEXT.encode())
VOCABULARY = ("vocab.txt", b"[UNK]\nsea\n##shells\n")
BPE = ("mine.json", (SAMPLES / "models/bpe.json").read_bytes())
SESSION = ("renamed", (ROOT / "tests/fixtures/session-v1.json.gz").read_bytes())


def taken_as(page):
    names = page.locator(".st-key-corpus-files .file-name").all_inner_texts()
    return dict(zip(names, page.locator("[class*=st-key-taken-as-] .note").all_inner_texts(), strict=True))


def test_files_of_every_kind_arrive_together_and_outlive_a_reload(visit):
    page = visit("inspect")
    upload(page, SEA, BPE)
    assert taken_as(page) == {"sea.txt": "Corpus", "mine.json": "BPE tokenizer"}
    expect(use.subtitle(page)).to_contain_text("mine.json")
    upload(page, VOCABULARY, ("tokenizer_config.json", b'{"do_lower_case": true}'))
    use.reload(page)
    expect(use.subtitle(page)).to_contain_text("vocab.txt · 3 tokens")
    assert taken_as(page)["vocab.txt"] == "WordPiece tokenizer, with tokenizer_config.json"
    use.remove(page, "vocab.txt")
    expect(use.subtitle(page)).to_contain_text("BPE on sea.txt")

    upload(page, ("wood.txt", b"how much wood would a woodchuck chuck"), SESSION)
    expect(page.locator("h1")).to_have_text("WordPiece")
    expect(page.get_by_text("Opened renamed as a session.")).to_be_visible()
    assert use.listed(page, "Corpus").input_value() == "sea.txt and 1 more"
    assert list(taken_as(page)) == ["mine.json", "vocab.txt", "sea.txt", "wood.txt"]


def test_a_corpus_in_a_tokenizers_or_a_sessions_format_is_a_corpus(visit):
    corpora = {
        "counts.json": b'{"low": 5, "lower": 2}',
        "records.json": json_lines([{"text": TEXT}] * 2).encode(),
        "texts.zip": zip_file({"penn.txt": f"<unk>\n{TEXT}"}),
        "unknowns.txt": f"[UNK]\n{TEXT}".encode(),
        "records.json.gz": gzip.compress(b'{"version": 1, "page": 3, "text": "the sea shore is near"}'),
    }
    page = visit("learn")
    upload(page, *corpora.items())
    assert taken_as(page) == dict.fromkeys(corpora, "Corpus")


def test_a_wrong_guess_is_corrected_and_loses_nothing(visit):
    page = visit("wordpiece", {"corpus": "hug", "vocab_size": 14, "inspect.model": "sample:unigram"})
    upload(page, ("vocab (1).txt", VOCABULARY[1]))
    assert taken_as(page) == {"vocab (1).txt": "Corpus"}
    use.press(page, "Use as tokenizer")
    expect(use.subtitle(page)).to_contain_text("vocab (1).txt · 3 tokens")
    use.choose(page, "Tokenizer", "WordPiece, trained here")
    expect(use.subtitle(page)).to_contain_text("hug, pug")
    expect(use.subtitle(page)).to_contain_text("14 tokens")

    use.press(page, "Use as corpus")
    expect(use.subtitle(page)).to_contain_text("on vocab (1).txt")
    use.remove(page, "vocab (1).txt")
    upload(page, ("vocab.txt", b"low 5\nlower 2\n"))
    assert taken_as(page) == {"vocab.txt": "Tokenizer, not open"}
    use.reload(page)
    use.press(page, "Use as corpus")
    expect(use.subtitle(page)).to_contain_text("on vocab.txt")
    assert not page.locator(".notice.error").count()
    go(page, "Inspect")
    expect(use.subtitle(page)).to_contain_text("Sample: Unigram")


def test_a_folders_most_complete_file_is_chosen_and_a_fifth_waits_for_a_place(visit):
    page = visit("inspect")
    upload(page, ("tokenizer.json", BPE[1]), VOCABULARY)
    expect(use.subtitle(page)).to_contain_text("tokenizer.json")
    upload(page, *((f"{size}-vocab.txt", VOCABULARY[1] + b"a" * size) for size in (1, 2, 3)))
    expect(page.locator(".notice.error")).to_contain_text("At most 4 tokenizer files")
    use.remove(page, "vocab.txt")
    expect(use.subtitle(page)).to_contain_text("3-vocab.txt")
    assert not page.locator(".notice.error").count()


def test_several_tokenizers_join_a_comparison(visit):
    page = visit("compare", {"compare.view": "scores", "compare.models": ["trained:bpe"]})
    upload(page, BPE, VOCABULARY)
    names = page.locator("table.scores th bdi").all_inner_texts()
    assert {"BPE", "mine.json", "vocab.txt"} <= set(names)


def test_the_sidebar_fits_and_lists_real_models_by_short_names(visit):
    page = visit("bpe")
    for title in "Compare", "WordPiece", "Inspect", "BPE":
        go(page, title)
        expect(page.get_by_text("Start over")).to_be_in_viewport(ratio=1)
    use.listed(page, "Tokenizer").click()
    expect(page.get_by_role("option")).to_have_text(
        ["BPE, trained here", "GPT-4o", "GPT-4", "SmolLM2", "GPT-2", "BPE, trained by SentencePiece"]
    )


def test_a_models_whole_folder_gives_its_tokenizer_and_leaves_the_corpus_alone(visit, tmp_path):
    folder = {
        "tokenizer.json": BPE[1],
        "tokenizer_config.json": b"{}",
        "config.json": b'{"model_type": "gpt2"}',
        "README.md": b"# A model card",
        "model.safetensors": b"",
        "vocab.txt": VOCABULARY[1],
    }
    for name, data in folder.items():
        (tmp_path / name).write_bytes(data)
    os.truncate(tmp_path / "model.safetensors", 2 * 10**9)
    page = visit("inspect")
    upload(page, tmp_path / "config.json")
    expect(page.locator(".notice.error")).to_contain_text("such as tokenizer.json")
    upload(page, *tmp_path.iterdir())
    assert taken_as(page) == {"gpt2-tokenizer.json": "BPE tokenizer, with tokenizer_config.json"}
    expect(
        page.get_by_text("Left out README.md, config.json, model.safetensors and vocab.txt.")
    ).to_be_visible()
    assert use.listed(page, "Corpus").input_value().startswith("Prose")
    upload(page, BPE, ("README.md", TEXT.encode()))
    assert taken_as(page)["README.md"] == "Corpus"
