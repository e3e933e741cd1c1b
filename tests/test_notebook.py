import base64
import json
import re
import subprocess
import sys
import zlib
from pathlib import Path

import pytest
from lxml import html

from explorer.engine import (
    Corpus,
    ExplorerError,
    Settings,
    UnigramTokenizer,
    check,
    extend,
    load,
    shrink,
    train,
)
from explorer.engine.text.document import Document, Stream
from explorer.notebook import show
from explorer.views.merging.merges import merges_animation

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "examples/pictures.ipynb"
WORDS = Corpus.from_counts({"low": 5, "lower": 2, "newest": 6, "widest": 3})
HOSTILE = "</script><!--<img/src=x>'\"&amp;\\"


def sample(name):
    return load(ROOT / f"sample_models/models/{name}.json")


def parsed(picture):
    return html.fromstring(picture.html)


def animation_of(picture):
    packed = base64.b64decode(parsed(picture).xpath("//@data-animation")[0])
    return json.loads(packed if packed.startswith(b"{") else zlib.decompress(packed))


def test_a_run_is_saved_with_the_apps_own_animation(tmp_path):
    run = train(WORDS, "bpe")
    show(run, step=3).save(tmp_path / "run.html")
    page = html.parse(tmp_path / "run.html")
    assert page.findtext(".//title") == "BPE training"
    assert base64.b64decode(page.xpath("//@data-animation")[0]) == merges_animation(run).data
    assert json.loads(page.xpath("//@data-player")[0])["value"] == 3


@pytest.mark.parametrize("algorithm", ["bpe", "wordpiece", "unigram"])
def test_a_saved_run_holds_no_path_and_no_running_text(tmp_path, algorithm):
    path = tmp_path / "private-name.txt"
    path.write_text("the cat sat on the mat, and then the rat sat on that hat\n" * 9, encoding="utf-8")
    picture = show(train(Corpus.from_files(path), algorithm))
    everything = picture.html + json.dumps(animation_of(picture))
    assert not re.search(
        f"private-name|{tmp_path.name}|{re.escape(str(ROOT))}|cat.{{1,6}}sat.{{1,6}}on", everything
    )


@pytest.mark.parametrize("name", ["bpe", "wordpiece", "unigram"])
def test_the_stages_show_the_tokenizers_ids(name):
    tokenizer, text = sample(name), "The unhappiest runner"
    ids = parsed(show(tokenizer, text, view="stages")).xpath("//span[@class='id']/text()")
    assert list(map(int, ids)) == tokenizer.encode(text)


def test_a_tokenizer_is_shown_on_the_text_as_it_was_typed():
    tokenizer, text = sample("bpe"), "The unhappiest  runner"
    page = parsed(show(tokenizer, text))
    assert page.find_class("in-place")[0].text_content().endswith(text)
    assert list(map(int, page.find_class("id-lines")[0].text_content().split())) == tokenizer.encode(text)


@pytest.mark.parametrize("name", ["bpe", "wordpiece", "unigram"])
def test_the_steps_end_on_the_tokenizers_tokens(name):
    tokenizer = sample(name)
    last = html.fromstring(
        f"<div>{animation_of(show(tokenizer, 'unhappiest', view='steps'))['frames'][-1]}</div>"
    )
    row = last.xpath("//*[contains(@class, 'toks')]")[0]
    assert [chip.text for chip in row.find_class("tok")] == tokenizer.tokenize("unhappiest")


@pytest.mark.parametrize("algorithm", ["bpe", "wordpiece", "unigram"])
def test_an_adapted_tokenizer_shows_what_comes_and_goes(algorithm):
    base, text = train(WORDS, algorithm).tokenizer, "slowed"
    extended = extend(base, Corpus.from_counts({"slowed": 9, "sled": 4}), add=5)
    shrunk = shrink(base, WORDS, vocab_size=base.vocab_size - 2)
    assert repr(shrunk) == f"<Shrinking: from {base.vocab_size} to {base.vocab_size - 2} tokens>"
    for run in extended, shrunk:
        rows = parsed(show(run, text)).find_class("splits")[0]
        drawn = [[chip.text for chip in row.find_class("tok")] for row in rows]
        assert drawn == [base.tokenize(text), run.tokenizer.tokenize(text)]
    assert bool(show(extended).player) == (algorithm != "unigram")


def test_a_report_opens_on_the_first_wrong_merge():
    corpus = Corpus.from_text("aaa aaa abab aaa")
    report = check(corpus, [(b"a", b"a"), (b"a", b"b")])
    picture = show(report)
    assert (picture.title, picture.player.step) == (report.headline, 2)
    assert report.reason in parsed(picture).find(".//footer").text_content()


def test_a_long_text_comes_in_parts_that_say_so():
    lattice = sample("unigram").lattice("The unhappiest runner")
    titles = [show(lattice, part=part).title for part in (1, 2, 3)]
    assert titles == [f"Every way to split ▁{word}" for word in ("The", "unhappiest", "runner")]
    assert "Part 2 of 3" in show(lattice).html


def test_hostile_text_stays_text():
    corpus = Corpus.from_counts({HOSTILE: 3, "low": 2})
    runs = [train(corpus, "bpe"), train(corpus, "wordpiece"), train(corpus, "unigram", max_piece_length=64)]
    pictures = [show(run, HOSTILE, title=HOSTILE) for run in runs]
    pictures += [
        show(run.tokenizer, HOSTILE, view=view) for run in runs for view in (None, "stages", "steps")
    ]
    pictures.append(show(runs[0].tokenizer, HOSTILE, view="trees"))
    for picture in pictures:
        page = parsed(picture)
        assert len(page.xpath("//script")) == 1
        assert not page.xpath("//img")
        assert page.findtext(".//title") == page.findtext(".//h1") == picture.title
        (frame,) = html.fragments_fromstring(picture._repr_html_())
        assert frame.get("srcdoc") == picture.html
    assert "</script><!--" not in pictures[-1].html
    assert parsed(pictures[-1]).find_class("root")[0].findtext("text").startswith("</script><!")


@pytest.mark.parametrize("text", [" ", "\x00\ud800", "שלום 🦜 鬱\n\t"])
@pytest.mark.parametrize("view", [None, "stages", "steps", "trees"])
def test_any_text_is_drawn_and_saved(tmp_path, text, view):
    show(sample("bpe"), text, view=view).save(tmp_path / "x.html")
    assert html.parse(tmp_path / "x.html").xpath("//*[@class='content']/*")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda run: show(WORDS), "cannot draw a Corpus"),
        (lambda run: show(run.tokenizer), "a text to encode"),
        (lambda run: show(run.tokenizer, ["low"]), "must be a str"),
        (lambda run: show(run.tokenizer, "low", view="tree"), "Choose from: tokens"),
        (lambda run: show(run.tokenizer, "low", step=1), "has no steps"),
        (lambda run: show(run.tokenizer, "low", part=2), "from 1 to 1"),
        (lambda run: show(run.tokenizer, " ", view="steps"), "no word"),
        (lambda run: show(run.tokenizer, "w" * 400, view="steps"), "too long to replay"),
        (lambda run: show(sample("unigram"), "low", view="trees"), "Only BPE"),
        (lambda run: show(sample("unigram").lattice("")), "empty"),
        (lambda run: show(run, step=16), "from 0 to 15"),
        (lambda run: show(run, "low " * 100), "at most 300"),
        (lambda run: show(run, view="steps"), "does not apply"),
        (lambda run: show(run).save("run.png"), "in .html"),
        (lambda run: show(run).save(ROOT / "no-such-folder/run.html"), "Cannot write"),
    ],
)
def test_a_mistake_names_its_cause(call, cause):
    with pytest.raises(ExplorerError, match=cause):
        call(train(WORDS, "bpe"))


def test_reprs_are_short_and_true():
    def unread():
        raise AssertionError("A repr must not read a stream")

    table = UnigramTokenizer.from_probabilities({"a": 0.5, "b": 0.2, "ab": 0.3})
    assert list(
        map(repr, [WORDS, Corpus.from_text("é"), Corpus([Document("x", stream=Stream(unread))])])
    ) == [
        "<Corpus: 'counts', 4 counted words>",
        "<Corpus: 'text', 2 bytes>",
        "<Corpus: 'x', streamed>",
    ]
    run = train(WORDS, "bpe")
    assert repr(run) == "<MergeRun: BPE, 15 merges from 12 to 27 tokens>"
    assert repr(run.tokenizer) == "<BPETokenizer: 27 tokens, textbook preset>"
    assert repr(table.lattice("ab")) == "<Lattice of 'ab': 2 symbols, 3 edges>"
    assert len(repr(table.lattice("ab" * 5_000))) < 110
    assert re.fullmatch(
        r"<UnigramRun: \d+ rounds from \d+ seeds to 19 tokens>", repr(train(WORDS, "unigram"))
    )
    assert repr(Settings("bpe", 500, lowercase=True)) == "Settings('bpe', vocab_size=500, lowercase=True)"
    assert eval(repr(run.settings)) == run.settings


def test_a_notebook_needs_no_streamlit():
    script = (
        "import sys; from explorer.engine import load; from explorer.notebook import show\n"
        "show(load('sample_models/models/bpe.json'), 'lowest', view='steps').html\n"
        "print(sorted({'streamlit', 'plotly', 'pandas', 'wasmtime'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).strip() == "[]"


@pytest.mark.slow
def test_the_example_notebook_runs(tmp_path, monkeypatch):
    import nbformat
    from nbclient import NotebookClient

    notebook = nbformat.read(EXAMPLE, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert {output.output_type for output in outputs} == {"execute_result"}  # and so no warning
    assert sum(output.data.get("text/html", "").startswith("<iframe") for output in outputs) == 6
    assert (tmp_path / "bpe.html").exists()
