"""A link means the same in every later release, and holds no more than its sender agreed to."""

import asyncio
import json
import re
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from benchmarks.student import Student
from explorer.engine import Corpus
from explorer.ui.snapshots import Snapshot, from_query, to_query
from explorer.views.compare.probes import PROBES
from tests.support.browser import ROOT, serving
from tests.support.views import EVERY_VIEW

pytestmark = pytest.mark.slow

# Opened in release 0.2.0, which gave the tokens that are recorded beside each link.
FORMAT_1 = json.loads((Path(__file__).parents[1] / "fixtures/links-v1.json").read_text(encoding="utf-8"))
SECRET = Corpus.from_text("".join(f"Zqx{n % 7} zqxjk qzzx{n % 5} zqxqz jkzqx xqzjkq.\n" for n in range(200)))


@pytest.fixture(scope="module")
def today():
    with serving() as (address, _):
        yield address


@pytest.fixture(scope="module")
def later():
    with serving(ROOT / "tests/support/later_release/app.py", env={"PYTHONPATH": str(ROOT)}) as (address, _):
        yield address


def opened(address, page, query, *, share=False, with_corpus=True):
    """The student who opened the link, and perhaps pressed Share."""

    async def visit():
        student = Student(address, query)
        student.page = "" if page == "start" else page
        await student.connect()
        try:
            await student.rerun()
            await student.rerun()  # with no progress bars, and past the link's first drawing
            if share:
                student.state_of("share").trigger_value = True
                await student.rerun()
            if not with_corpus and "Include my corpus" in str(student.elements):
                student.state_of("share-corpus").bool_value = False  # Share is still being pressed
                await student.rerun()
        finally:
            await student.socket.close()
        return student

    return asyncio.run(visit())


def shared_query(student):
    return next(e.code.code_text for e in student.elements if "?v=" in e.code.code_text).partition("?")[2]


def drawing(student):
    """Markup, graphs, charts and animations."""
    animations = [e.bidi_component.bytes for e in student.elements if "animation" in e.bidi_component.id]
    figures = [(e.graphviz_chart.spec, e.plotly_chart.spec) for e in student.elements]
    lines = [
        json.loads(e.bidi_component.json)["text"]
        for e in student.elements
        if "reading" in e.bidi_component.id
    ]
    return (
        [*re.findall(r"[^>]+>", student.html()), *lines],
        [figure for figure in figures if any(figure)],
        animations,
    )


def tokens_of(student):
    live = "".join(e.bidi_component.json for e in student.elements if "stages" in e.bidi_component.id)
    markup = student.html() + (json.loads(live)["html"] if live else "")
    markup = re.sub("<span class='added'.*?</small>", "", markup)  # shown beside the text's own tokens
    return [re.sub("<[^>]*>", "", chip) for chip in re.findall(r"class=.tok [^>]*>(.*?)</span>", markup)]


# The library's own draws cannot be seeded.
@pytest.mark.parametrize(("page", "view"), [pair for pair in EVERY_VIEW if pair != ("unigram", "reference")])
def test_a_link_shows_the_same_when_every_default_has_changed(today, later, page, view):
    bare = to_query(Snapshot(page, {f"{page}.view": view}))
    query = shared_query(opened(today, page, bare, share=True))
    assert drawing(opened(later, page, query)) == drawing(opened(today, page, bare))


def test_the_later_release_does_differ_without_a_link(today, later):
    assert drawing(opened(later, "learn", "")) != drawing(opened(today, "learn", ""))


@pytest.mark.parametrize("name", FORMAT_1)
def test_a_link_of_format_1_shows_what_it_showed(today, name):
    page, _, query = FORMAT_1[name]["link"].partition("?")
    assert " ".join(tokens_of(opened(today, page or "start", query))) == FORMAT_1[name]["tokens"]


@pytest.mark.parametrize(
    ("page", "values", "content"),
    [
        ("learn", {"learn.view": "comparison"}, "side-by-side"),
        ("learn", {"learn.view": "glossary"}, "Alpha (α)"),
        ("learn", {"learn.view": "references"}, "Gage (1994)"),
        ("compare", {"compare.view": "probes", "compare.probe": "emoji"}, PROBES["emoji"][1][:20]),
        ("compare", {"compare.view": "export"}, "the same ids"),
    ],
)
def test_a_link_to_a_view_that_has_gone_lands_on_its_content(today, page, values, content):
    shown = opened(today, page, to_query(Snapshot(page, values | {"corpus": "prose"}))).html()
    others = (shown.find(other) for other in ("side-by-side", "Alpha (α)", "Gage (1994)") if other in shown)
    assert shown.index(content) <= min(others, default=len(shown))


def test_a_position_in_a_link_of_format_1_is_the_same_word(today):
    page, _, query = FORMAT_1["a lattice's word by position"]["link"].partition("?")
    (showing,) = (e.selectbox for e in opened(today, page, query).elements if e.selectbox.label == "Showing")
    assert showing.options[showing.default] == "▁runner"


@pytest.mark.parametrize(("page", "view"), EVERY_VIEW)
def test_a_link_without_the_corpus_holds_none_of_it(today, page, view):
    query = to_query(Snapshot(page, {"corpus": "own", f"{page}.view": view, "lowercase": True}, SECRET))
    shared = from_query(
        dict(parse_qsl(shared_query(opened(today, page, query, share=True, with_corpus=False))))
    )
    assert shared.corpus is None
    assert not re.search("zq|qz|jk", json.dumps([shared.values, shared.defaults]).lower())
    assert page in ("learn", "adapt") or view == "check" or shared.values["lowercase"]


@pytest.mark.parametrize(
    ("page", "values"),
    [
        ("compare", {"compare.view": "probes", "compare.probe": "shredded", "compare.test": "shared-test"}),
        ("inspect", {"corpus": "own", "inspect.model": "sample:bpe"}),  # its sentence quotes the corpus
        ("bpe", {"hub_models": {"acme/zqx": "bpe"}}),
    ],
)
def test_nor_does_it_quote_test_files_or_name_unused_models(today, page, values):
    query = to_query(Snapshot(page, values, SECRET, test=SECRET))
    query = shared_query(opened(today, page, query, share=True, with_corpus=False))
    shared = from_query(dict(parse_qsl(query)))
    assert (shared.corpus, shared.test) == (None, None)
    assert not re.search("zq|qz|jk", json.dumps([shared.values, shared.defaults]).lower())
