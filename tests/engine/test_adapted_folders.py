"""Adapted folders, written by the commands and from real models, and loaded in transformers."""

import json
import zipfile

import pytest

from explorer.cli import main
from explorer.engine import Corpus, ExplorerError, extend, load, shrink, train
from tests.support.adapting import (
    RUSSIAN,
    TEXTS,
    check_extension,
    check_shrinking,
    in_library,
    merges_of,
    naive_merges,
)
from tests.support.model_texts import LANGUAGES, PROSE, SAMPLES

MODEL, STORY = str(SAMPLES / "models/bpe.json"), str(SAMPLES / "texts/russian.txt")
CORPUS = Corpus.from_texts([RUSSIAN, *LANGUAGES[4:6], PROSE])
CHAT = [{"role": "user", "content": "Привет, world"}]


def test_the_commands_save_what_python_makes(tmp_path, capsys):
    base, corpus = load(MODEL), Corpus.from_files(STORY)
    assert main(["extend", MODEL, STORY, "--add", "200", "--output", str(tmp_path / "longer")]) == 0
    longer = load(tmp_path / "longer")
    assert longer.vocabulary.pieces == extend(base, corpus, 200).tokenizer.vocabulary.pieces
    report = capsys.readouterr().err
    assert f"{len(longer.encode(RUSSIAN)):,} tokens instead of {len(base.encode(RUSSIAN)):,}" in report
    assert "need training" in report

    assert (
        main(
            ["shrink", str(tmp_path / "longer"), STORY, "--vocab-size", "600", "-o", str(tmp_path / "a.zip")]
        )
        == 0
    )
    id_map = json.loads(zipfile.ZipFile(tmp_path / "a.zip").read("id_map.json"))
    assert id_map == {"old_vocab_size": 1_200, "old_ids": shrink(longer, corpus, 600).old_ids}
    assert load(tmp_path / "a.zip").vocab_size == 600


@pytest.mark.parametrize(
    ("model", "output", "message"),
    [
        ("base", "base", "still needs"),
        ("base/tokenizer.json", "base/", "still needs"),
        ("base", "new.json", "Name a folder"),
        ("base", "base/tokenizer.json/inner", "a file is in the way"),
        ("base", "missing/new.zip", "a folder that exists"),
    ],
)
def test_the_commands_refuse_a_bad_destination_and_leave_the_model(
    model, output, message, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    load(MODEL).save_pretrained("base")
    assert main(["extend", model, STORY, "--add", "9", "--output", output]) == 1
    assert message in capsys.readouterr().err
    assert load("base").vocab_size == 1_000


def check_in_transformers(run, folder, name=None):
    from transformers import AutoTokenizer

    run.save(folder)
    theirs, ours = AutoTokenizer.from_pretrained(folder), run.tokenizer
    assert len(theirs) == run.vocab_size == load(folder).vocab_size
    for text in TEXTS:
        assert theirs(text).input_ids == ours.encode(text, allow_special=True, add_special_tokens=True), text
    for role, token in run.base.roles.items():
        assert run.old_ids[getattr(theirs, f"{role}_token_id")] == [run.base.vocabulary.ids[token]]
    if name:
        original = AutoTokenizer.from_pretrained(name)
        for option in "chat_template", "model_max_length", "clean_up_tokenization_spaces":
            assert getattr(theirs, option) == getattr(original, option)
        assert [run.old_ids[id][0] for id in theirs("the", "I").input_ids] == original("the", "I").input_ids
        if theirs.chat_template:
            ids = theirs.apply_chat_template(CHAT).input_ids
            assert theirs.decode(ids) == original.apply_chat_template(CHAT, tokenize=False)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["bpe.json", "wordpiece.json", "sentencepiece-unigram.model", "bpe.model"])
def test_sample_models(name, tmp_path):
    load(MODEL).save(tmp_path / "bpe.model")
    base = load(tmp_path / name if name == "bpe.model" else SAMPLES / "models" / name)
    check_in_transformers(extend(base, CORPUS, 300), tmp_path)
    check_in_transformers(shrink(base, CORPUS, 600), tmp_path)


@pytest.mark.parametrize(
    "name",
    [
        "openai-community/gpt2",
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        "FacebookAI/roberta-base",
        "google-bert/bert-base-uncased",
        "google-t5/t5-small",
        "FacebookAI/xlm-roberta-base",
    ],
)
def test_hub_models(name, hub, tmp_path):
    base = hub(name)
    longer, shorter = extend(base, CORPUS, 300), shrink(base, CORPUS, 15_000)
    check_extension(longer, 300)
    check_shrinking(shorter, 15_000)
    for run in longer, shorter:
        check_in_transformers(run, tmp_path, name)


@pytest.mark.hub
def test_openais_ranks(unavailable, tmp_path):
    """Its special tokens lie above some unused ids, which go first when it shrinks."""
    try:
        base = load("cl100k_base")
    except ExplorerError as error:
        unavailable(str(error))
    longer, shorter = extend(base, CORPUS, 300), shrink(base, CORPUS, 15_000)
    check_extension(longer, 300)
    check_shrinking(shorter, 15_000)
    for run in longer, shorter:
        check_in_transformers(run, tmp_path)


def test_a_real_models_new_merges_are_those_of_naive_continued_bpe(hub):
    base, text = hub("HuggingFaceTB/SmolLM2-135M-Instruct"), RUSSIAN[:3000]
    learned = merges_of(extend(base, Corpus.from_text(text), 100).tokenizer)
    assert learned == merges_of(base) + naive_merges(in_library(base), text, 100)


@pytest.mark.slow
@pytest.mark.parametrize(
    "others",
    [
        {"additional_special_tokens": ["<x0>", "<x1>"], "image_token": "<img>"},
        {"extra_special_tokens": ["<x0>", "<x1>"], "image_token": "<img>"},
        {"extra_special_tokens": {"image_token": "<img>"}},
    ],
)
def test_special_tokens_without_a_role_stay_special_in_transformers(others, tmp_path):
    from transformers import AutoTokenizer

    text, special = Corpus.from_text(PROSE[:2_000]), ["<pad>", "<x0>", "<x1>", "<img>"]
    train(text, "bpe", 300, preset="gpt2", special_tokens=special).tokenizer.save_pretrained(tmp_path)
    config = tmp_path / "tokenizer_config.json"
    others = others | {"chat_template": "{{ image_token }}{{ messages[0].content }}"}
    config.write_text(json.dumps(json.loads(config.read_text()) | others))
    base, old = load(tmp_path), AutoTokenizer.from_pretrained(tmp_path)
    for run in extend(base, text, 10), shrink(base, text, 290):
        run.save(tmp_path / "adapted")
        new = AutoTokenizer.from_pretrained(tmp_path / "adapted")
        assert set(new.all_special_tokens) == set(old.all_special_tokens)
        assert len(new) == run.vocab_size
        expected = old.apply_chat_template(CHAT, tokenize=False)
        assert new.apply_chat_template(CHAT, tokenize=False) == run.tokenizer.format_chat(CHAT) == expected


@pytest.mark.slow
def test_a_token_that_only_the_config_names_keeps_its_id(tmp_path):
    from transformers import AutoTokenizer

    text = Corpus.from_text(PROSE[:2_000])
    file = json.loads(
        train(text, "bpe", 300, preset="gpt2").tokenizer.writers()["tokenizer.json"]()["tokenizer.json"]
    )
    del file["model"]["explorer"]
    added = {"300": {"content": "<img>", "special": True}, "301": {"content": "<tool>", "special": False}}
    config = {"tokenizer_class": "PreTrainedTokenizerFast", "added_tokens_decoder": added}
    (tmp_path / "tokenizer.json").write_text(json.dumps(file))
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(config))
    base, sample = load(tmp_path), "a<img><tool>"
    expected = AutoTokenizer.from_pretrained(tmp_path).encode(sample)
    assert base.encode(sample, allow_special=True) == expected == [*base.encode("a"), 300, 301]
    extend(base, text, 10).save(tmp_path / "adapted")
    assert AutoTokenizer.from_pretrained(tmp_path / "adapted").encode(sample) == expected


@pytest.mark.parametrize("cleans_up", [True, False])
def test_a_folder_keeps_whether_decoding_removes_the_space_before_punctuation(cleans_up, tmp_path):
    load(SAMPLES / "models/wordpiece.json").save_pretrained(tmp_path / "old")
    config = tmp_path / "old/tokenizer_config.json"
    config.write_text(
        json.dumps(json.loads(config.read_text()) | {"clean_up_tokenization_spaces": cleans_up})
    )
    load(tmp_path / "old").save_pretrained(tmp_path / "new")
    saved = json.loads((tmp_path / "new/tokenizer_config.json").read_text())
    assert saved["clean_up_tokenization_spaces"] is cleans_up
