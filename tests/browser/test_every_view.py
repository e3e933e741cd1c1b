"""What must hold everywhere: accessibility, the projector, a phone, and users' text staying text."""

import pytest
from playwright.sync_api import expect

from explorer.engine import Corpus
from explorer.engine.text.document import Document
from explorer.samples import DEFAULT_SAMPLE
from tests.support.browser import ROOT, go, settle
from tests.support.slides import slide_faults
from tests.support.views import EVERY_VIEW

AXE = ROOT / "node_modules/axe-core/axe.min.js"
HOSTILE = [
    "<img/src=x/onerror=document.title='hit'>",
    "![](x)",
    '"];',
    "=1+1",
    "<s>",
    "**b**",
    "%{x}",
    "&amp;",
    "end\\",
]


@pytest.mark.parametrize(("name", "view"), EVERY_VIEW)
def test_axe_finds_nothing_serious_and_a_phone_needs_no_sideways_scroll(visit, unavailable, name, view):
    if not AXE.exists():
        unavailable("axe-core is missing; run `npm install`")
    page = visit(name, {"corpus": DEFAULT_SAMPLE, f"{name}.view": view, f"{name}.step": 3})
    page.evaluate(AXE.read_text(encoding="utf-8"))
    for scheme in "light", "dark":
        page.emulate_media(color_scheme=scheme)
        settle(page, 500)
        violations = page.evaluate("axe.run('.ours').then(result => result.violations)")
        serious = [v for v in violations if v["impact"] in ("serious", "critical")]
        assert [(v["id"], v["nodes"][0]["html"], v["nodes"][0]["failureSummary"]) for v in serious] == []
    page.set_viewport_size({"width": 390, "height": 800})
    settle(page, 600)
    assert page.locator("[data-testid=stMain]").evaluate("main => main.scrollWidth - main.clientWidth") <= 0


@pytest.mark.parametrize(("name", "view"), EVERY_VIEW)
def test_at_a_projector_a_view_is_a_slide(visit, name, view):
    page = visit(name, {"corpus": DEFAULT_SAMPLE, f"{name}.view": view, f"{name}.step": 9, "projector": True})
    expect(page.locator("[data-testid=stSidebar]")).to_be_hidden()
    assert not slide_faults(page)


def test_an_animation_below_the_fold_waits_to_be_seen(visit):
    page = visit(size=(1280, 600), reduced_motion="no-preference")
    expect(page.locator(".player")).to_have_attribute("data-step", "0")
    page.locator(".stage").scroll_into_view_if_needed()
    expect(page.get_by_role("button", name="Pause")).to_be_visible()


def test_a_clicker_works_after_typing(visit):
    page = visit("bpe", {"corpus": "low", "bpe.view": "encoding"})
    page.get_by_label("Text to encode").fill("lowest")
    settle(page, 500)
    page.keyboard.press("PageDown")
    expect(page.locator(".player")).to_have_attribute("data-step", "1")


def test_predict_is_offered_where_it_hides_something_and_reveals_one_view_at_a_time(visit):
    page = visit("sampling", {"sampling.view": "histogram", "predict": True})
    chart = page.locator(".stPlotlyChart")
    expect(chart).to_have_count(0)
    page.keyboard.press("PageDown")
    expect(chart).to_have_count(1)
    page.get_by_role("radio", name="Length and variety").click()
    expect(page.get_by_text("longer or shorter?")).to_be_visible()
    expect(chart).to_have_count(0)
    go(page, "Learn")
    expect(page.get_by_text("Predict", exact=True)).to_have_count(0)
    go(page, "BPE")
    expect(page.get_by_label("Predict", exact=True)).to_be_checked()


def test_projector_mode_is_in_the_address(visit, address):
    page = visit(url=f"{address}/bpe?projector=1")
    go(page, "Unigram")
    assert page.url.endswith("/unigram?projector=1")
    page.get_by_text("Projector", exact=True).click()
    expect(page.locator("[data-testid=stSidebar]")).to_be_visible()
    expect(page).to_have_url(f"{address}/unigram")


@pytest.mark.parametrize(("name", "view"), [pair for pair in EVERY_VIEW if pair[0] != "learn"])
def test_hostile_text_stays_text(visit, name, view):
    """The textbook preset makes each of these strings one token. The fixture watches for requests."""
    text = " ".join(HOSTILE)
    lines = "".join(f"{text} {n}\n" for n in range(40)).encode()
    corpus = Corpus([Document(f"{HOSTILE[0]}![](x){n}.txt", lines) for n in range(2)])
    values = {f"{algorithm}.preset": "textbook" for algorithm in ("bpe", "wordpiece", "unigram")}
    values |= {"corpus": "own", f"{name}.view": view, "vocab_size": 400, "unigram.max_piece_length": 64}
    values |= {
        "sentence": text,
        "inspect.text": text,
        "unigram.text": '"];<s>![](x)\\',
        "special_tokens": "![](y)",
    }
    page = visit(name, values, corpus)
    page.keyboard.press("End")
    settle(page, 500)
    assert page.title() != "hit"
    expect(page.locator(".stApp :is(img, s)")).to_have_count(0)
    for graph in page.locator(".stGraphVizChart").all():
        expect(graph.locator("svg")).to_be_attached()  # invalid DOT draws nothing
    expect(page.locator("[data-testid=stSidebar] input[role=combobox]").first).to_have_value(
        f"{corpus.documents[0].name} and 1 more"
    )
