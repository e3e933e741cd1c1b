import re

import pytest
from playwright.sync_api import expect

from explorer.engine import Corpus, UnigramTokenizer, train
from explorer.engine.text.word_tables import parse_probabilities
from explorer.samples import probability_table, sample_corpus
from tests.support.browser import go, settle

NEWEST = {"unigram.table": "newest"}
HOSTILE = ["<img/src=x/onerror=alert(1)>", "![](x)", '"];', "a\\", "=1+1", "<b>"]
VIEWS = {
    "unigram": ["Lattice", "Training", "E-step", "SentencePiece"],
    "sampling": ["Epochs", "Histogram", "BPE-dropout"],
}


def marked(page, colour):
    """The pieces whose lines in the graph have one of the page's colours."""
    page.wait_for_selector(".lat-piece")
    return page.evaluate(
        """colour => [...document.querySelectorAll('.lat-piece')].filter(piece => {
          const style = getComputedStyle(piece);
          return style.getPropertyValue('--ink') === style.getPropertyValue(colour);
        }).map(piece => piece.querySelector('text').textContent).sort()""",
        colour,
    )


def test_viterbi_steps_without_moving_the_graph(visit):
    page = visit("unigram", NEWEST)
    assert marked(page, "--highlight") == ["est", "new"]
    box, filled = page.locator(".lat").bounding_box(), page.locator(".lat-cell text:first-of-type:visible")
    page.keyboard.press("Home")
    assert (marked(page, "--highlight"), filled.count()) == ([], 1)
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    settle(page, 500)
    assert (marked(page, "--highlight"), marked(page, "--accent")) == (["new"], ["w"])
    assert filled.all_text_contents() == ["1", "0.05", "0.1", "0.3"]
    assert page.locator(".lat").bounding_box() == pytest.approx(box, abs=4)


def test_choosing_a_path_marks_it_and_an_edit_flips_the_best(visit):
    page = visit("unigram", NEWEST)
    row = page.locator(".path-list label").nth(2).bounding_box()
    page.mouse.click(row["x"] + 100, row["y"] + row["height"] / 2)
    expect(page.get_by_text("Path 3: 0.3 × 0.08 × 0.15 = 0.0036")).to_be_visible()
    assert marked(page, "--accent") == ["e", "new", "st"]
    page.get_by_label("Its probability (flips at 0.06)").fill("0.07")
    expect(page.locator(".stage .headline .tok")).to_have_text(["newest"])


def test_a_typed_table_is_used_as_given_and_a_bad_one_can_be_corrected(visit):
    page = visit("unigram", {"unigram.table": "typed", "unigram.typed": "a 7", "unigram.text": "ab"})
    expect(page.locator(".notice.error")).to_contain_text("Line 1")
    page.get_by_label("A piece and its probability on each line", exact=True).fill("a 0.9\nb 0.9\nab 0.5")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".st-key-setting-subtitle")).to_contain_text("sum to 2.3")
    expect(page.locator(".stage .headline .tok")).to_have_text(["a", "b"])


def test_predict_hides_the_best_path_until_the_last_reveal(visit):
    page = visit("unigram", NEWEST | {"predict": True})
    listing = page.locator(".path-list label").first
    expect(page.locator(".player")).to_have_attribute("data-step", "0")
    for key in "ArrowRight", "ArrowRight", "End":
        page.keyboard.press(key)
        expect(listing).to_be_hidden()
    assert marked(page, "--highlight") == []
    page.keyboard.press("ArrowRight")
    expect(listing).to_be_visible()
    assert marked(page, "--highlight") == ["est", "new"]


def test_predict_asks_before_each_step_back_along_the_best_path(visit):
    page = visit("unigram", NEWEST | {"predict": True, "unigram.step": 7})
    expect(page.get_by_text("which piece led to 6?")).to_be_visible()
    assert marked(page, "--highlight") == []
    page.keyboard.press("ArrowRight")
    expect(page.get_by_text("6 was reached from 3")).to_be_visible()
    assert marked(page, "--highlight") == ["est"]


def test_predict_hides_the_shares_again_for_another_word(visit):
    page = visit("unigram", NEWEST | {"unigram.view": "estep", "predict": True})
    assert marked(page, "--highlight") == []
    page.keyboard.press("PageDown")
    expect(page.locator(".estep")).to_be_visible()
    page.get_by_label("Word or sentence").fill("new")
    expect(page.locator(".estep")).to_have_count(0)


def test_predict_hides_a_pieces_fate_until_the_last_round(visit):
    page = visit("unigram", {"corpus": "hug", "vocab_size": 10, "unigram.view": "training", "predict": True})
    for key in "ArrowRight", "ArrowRight":
        page.keyboard.press(key)
        expect(page.locator(".story")).to_be_hidden()
    page.keyboard.press("End")
    expect(page.locator(".story")).to_be_visible()


@pytest.mark.parametrize("own", [False, True])
def test_the_e_step_opens_on_a_word_whose_paths_compete(visit, own):
    values = {"unigram.view": "estep"} | ({"corpus": "own"} if own else {})
    corpus = Corpus.from_texts([sample_corpus("prose").documents[0].text[:6_000]])  # short enough for a link
    page = visit("unigram", values, corpus if own else None)
    assert float(page.locator(".estep .share").first.inner_text().rstrip("%")) < 60
    expect(page.get_by_text(re.compile("This word occurs"))).to_be_attached()


def test_a_link_to_the_spread_view_lands_on_its_charts(visit):
    page = visit("sampling", {"sampling.view": "spread"})
    expect(page.locator(".st-key-picture-token-counts, .st-key-picture-entropy")).to_have_count(2)


def test_training_ends_with_the_tokenizer_and_tells_a_story(visit):
    run = train(sample_corpus("hug"), "unigram", 10)
    page = visit("unigram", {"corpus": "hug", "vocab_size": 10, "unigram.view": "training"})
    page.keyboard.press("End")
    expect(page.locator(".yours .tok")).to_have_text(run.tokenizer.tokenize("hugs"))
    page.get_by_label("Piece", exact=True).fill("ugs")
    lived = sum("ugs" in run.spell(record.seeds) for record in run.rounds)
    expect(page.get_by_text(f"occurs 5 times and was pruned in round {lived}")).to_be_visible()
    page.get_by_text("as a table").click()
    expect(page.locator("[data-testid=stDataFrame]")).to_be_visible()


def test_a_finished_model_says_that_it_has_no_history(visit):
    page = visit("unigram", {"unigram.view": "training", "unigram.model": "sample:sentencepiece-unigram"})
    expect(page.locator(".notice")).to_contain_text("no record of its training")


def test_the_library_agrees_and_its_model_can_be_sampled(visit):
    page = visit("unigram", {"unigram.view": "reference", "unigram.picture": "code"})
    expect(page.locator(".agreement")).to_have_text([re.compile("same|tie")] * 6)
    page.get_by_role("radio", name="Two models").click()
    page.get_by_role("button", name="Sample from it").click()
    expect(page.locator(".epochs")).to_be_visible()
    expect(page.locator(".st-key-setting-subtitle")).to_contain_text("trained by SentencePiece")


def test_the_histogram_holds_the_engines_draws_for_the_shared_table(visit):
    page = visit(
        "unigram", NEWEST | {"sampling.view": "histogram", "sampling.seed": 7, "sampling.alpha": 1.0}
    )
    go(page, "Sampling")
    lattice = UnigramTokenizer.from_probabilities(parse_probabilities(probability_table("newest"))).lattice(
        "newest"
    )
    drawn = lattice.sample(1_000, seed=7)
    page.wait_for_selector(".js-plotly-plot .bars")
    bars = page.evaluate("document.querySelector('.js-plotly-plot').data[0].x")
    assert bars[:3] == [drawn.count(path) / 1_000 for path in lattice.nbest(3)]


def each_view(page, name):
    for label in VIEWS[name]:
        page.locator(".st-key-title").get_by_text(label, exact=True).click()
        settle(page)
        yield label


@pytest.mark.parametrize("name", VIEWS)
def test_hostile_text_stays_text_and_a_long_word_does_not_hang(visit, name):
    corpus = Corpus.from_counts(dict.fromkeys(HOSTILE, 3))
    page = visit(name, {"corpus": "own", "unigram.text": " ".join(HOSTILE)}, corpus)
    for view in each_view(page, name):
        assert page.locator(".stMain img, .notice.error").count() == 0
        if view in ("Lattice", "E-step"):
            expect(page.locator(".lat-piece text", has_text="<img").first).to_be_visible()
    page.get_by_label("Word or sentence").fill("error" * 2_000)
    settle(page, 600)
    for _ in each_view(page, name):
        assert page.locator(".notice.error").count() == 0
        assert not re.search(r"[\d,]{30}|\bnan\b", page.locator(".stMain").inner_text())


@pytest.mark.parametrize("size", [(1280, 720), (1024, 768)])
@pytest.mark.parametrize("name", VIEWS)
def test_a_projected_view_needs_no_scrolling(visit, name, size):
    page = visit(name, {"projector": True}, size=size)
    for view in each_view(page, name):
        assert page.locator(".stMain").evaluate("main => main.scrollHeight - main.clientHeight") <= 1, view


def test_on_a_phone_a_wide_lattice_keeps_the_position_in_sight(visit):
    page = visit("unigram", {"unigram.step": 1}, size=(390, 800))
    for _ in range(9):
        page.keyboard.press("ArrowRight")
    expect(page.locator(".lat-stop.p10")).to_be_in_viewport()
    sizes = page.locator(".lat text").evaluate_all("all => all.map(t => t.getBoundingClientRect().height)")
    assert min(sizes) >= 14


def test_on_a_phone_no_axis_label_lies_on_either_training_curve(visit):
    page = visit("unigram", {"unigram.view": "training"}, size=(390, 844))
    page.wait_for_selector(".y2tick text")
    sides = "all => all.map(each => each.getBoundingClientRect()).map(box => [box.left, box.right])"
    plots = page.locator(".nsewdrag").evaluate_all(sides)
    labels = page.locator(".ytick text, .y2tick text").evaluate_all(sides)
    assert len(plots) == 2
    assert all(right <= start or left >= end for left, right in labels for start, end in plots)


@pytest.mark.parametrize("view", ["lattice", "estep"])
def test_pointing_at_the_lattice_leaves_the_controls_above_it_uncovered(visit, view):
    page = visit("unigram", {"unigram.view": view})
    page.locator(".stGraphVizChart").hover()
    assert page.locator(f".st-key-picture-{view} .stElementToolbar").bounding_box()["width"] < 80


def test_samplings_options_hold_while_they_are_closed(visit):
    page = visit("sampling", {"sampling.view": "histogram"})
    page.get_by_role("button", name="Options", exact=True).click()
    page.get_by_role("spinbutton", name="Draws").fill("250")
    page.get_by_role("heading", name="Sampling").click()  # which both applies the number and closes them
    expect(page.get_by_text("250 draws found")).to_be_visible()
    expect(page.get_by_role("spinbutton", name="Draws")).to_have_count(0)
    page.get_by_role("button", name="Draw again").click()
    settle(page)
    page.get_by_role("button", name="Options", exact=True).click()
    expect(page.get_by_role("spinbutton", name="Draws")).to_have_value("250")
    expect(page.get_by_role("spinbutton", name="Seed")).to_have_value("1")
