from pathlib import Path

import pytest
from playwright.sync_api import expect

from explorer.engine import Corpus
from explorer.lessons.course import LESSONS
from explorer.lessons.exercises import generate
from explorer.lessons.quiz import QUESTIONS
from explorer.lessons.worksheet import worksheet
from tests.support.browser import go, settle, upload
from tests.support.lessons import text_of
from tests.support.slides import slide_faults

PHONE = (390, 740)
PLAYER = ".player .stage > *"
# For each page and view: the label of its tab, and its main picture.
VIEWS = {
    ("start", None): (None, ".splits"),
    ("bpe", "training"): ("Training", PLAYER),
    ("bpe", "encoding"): ("Encoding", PLAYER),
    ("wordpiece", "scores"): ("Scores", PLAYER),
    ("wordpiece", "rules"): ("Three rules", ".st-key-picture-rules"),
    ("wordpiece", "encoding"): ("Encoding", PLAYER),
    ("unigram", "lattice"): ("Lattice", ".stGraphVizChart svg"),
    ("unigram", "training"): ("Training", PLAYER),
    ("unigram", "estep"): ("E-step", ".stGraphVizChart svg"),
    ("unigram", "reference"): ("SentencePiece", ".two-models, .answers"),
    ("sampling", "histogram"): ("Histogram", ".js-plotly-plot"),
    ("sampling", "epochs"): ("Epochs", ".st-key-picture-epochs"),
    ("sampling", "dropout"): ("BPE-dropout", ".js-plotly-plot"),
    ("inspect", "read"): ("Read", ".in-place"),
    ("inspect", "chat"): ("Chat", ".in-place"),
    ("inspect", "stages"): ("Stages", "[data-stage=tokens]"),
    ("compare", "size"): ("Size", ".js-plotly-plot"),
    ("compare", "scores"): ("Scores", ".st-key-picture-scorecard"),
    ("compare", "languages"): ("Languages", ".st-key-picture-groups"),
    ("learn", "reference"): ("Reference", ".side-by-side"),
}


def press(page, name):
    page.get_by_role("button", name=name).first.click()
    settle(page)


def check_step(page, name, number, unavailable=None):
    lesson = LESSONS[name]
    step = lesson.steps[number - 1]
    expect(page.locator(".lesson-text")).to_have_text(
        text_of(step, unavailable).replace("**", "").replace("`", ""), timeout=60_000
    )
    settle(page)
    expect(page.locator(".lesson-place")).to_have_text(
        f"{step.title or lesson.title} step {number} of {len(lesson.steps)}"
    )
    assert page.evaluate("location.pathname") == ("/" if step.page == "start" else f"/{step.page}")
    tab, picture = VIEWS[step.page, step.values.get(f"{step.page}.view")]
    has_switch = page.locator(".st-key-shown-picture").count()  # BPE's views have one only at a projector
    if has_switch and {"bpe.picture", "bpe.encode.picture", "wordpiece.picture"} & set(step.values):
        picture = "[class*=st-key-picture-] svg"
    if tab:
        expect(page.locator(".st-key-title [aria-checked=true]")).to_have_text(tab)
    expect(page.locator(picture).first).to_be_in_viewport()
    expect(page.locator(".st-key-lesson-next button")).to_be_in_viewport(ratio=1)
    assert not page.locator(".notice.error").all_inner_texts()


def advance(page):
    page.locator(".st-key-lesson-next button").click()


def shared_link(page):
    press(page, "Share")
    return page.locator("[role=dialog] code").inner_text()


def chosen_corpus(page):
    return page.get_by_role("combobox", name="Corpus")


@pytest.mark.parametrize("name", LESSONS)
def test_every_step_opens_the_view_that_it_names_as_a_slide(visit, unavailable, name):
    page, faults = visit("learn", {"projector": True}), {}
    page.locator(f".st-key-start-{name} button").click()
    for number in range(1, len(LESSONS[name].steps) + 1):
        check_step(page, name, number, unavailable)
        faults[number] = slide_faults(page) + page.locator(".st-key-pager").all_inner_texts()
        advance(page)
    expect(page.get_by_text("✓ finished")).to_have_count(1)
    assert not any(faults.values()), faults


def test_a_newcomer_takes_the_tour_on_a_phone(visit):
    page = visit(size=PHONE)
    expect(page.locator(".st-key-start-tour button")).to_be_in_viewport(ratio=1)
    press(page, "Take the ten-minute tour")
    for number in range(1, len(LESSONS["tour"].steps) + 1):
        check_step(page, "tour", number)
        assert page.locator(".stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
        advance(page)
    press(page, "Take the quiz")
    expect(page.get_by_text(QUESTIONS[0].text)).to_be_visible()


@pytest.mark.parametrize("entry", ["learn", "start", "bpe"])
def test_two_values_open_a_step_from_any_page(visit, entry):
    page = visit(entry, {"lesson": "bpe", "lesson.number": 4})
    check_step(page, "bpe", 4)
    expect(page.locator(".player")).to_have_attribute("data-step", "5")
    expect(chosen_corpus(page)).to_have_value("low, lower, newest, widest")


def test_a_link_with_nonsense_in_it_still_opens(visit):
    assert not visit("learn", {"lesson": ["bpe"], "learn.seed": "x"}).locator(".st-key-lesson").count()
    check_step(visit("learn", {"lesson": "bpe", "lesson.number": 10**30}), "bpe", len(LESSONS["bpe"].steps))


def test_keys_at_a_projector_and_sharing_mid_step(visit):
    page = visit("learn", {"lesson": "bpe", "projector": True}, size=(1024, 768))
    page.keyboard.press("n")
    check_step(page, "bpe", 2)
    expect(page.locator("[data-testid=stSidebar]")).to_be_hidden()
    expect(page.locator(".player")).to_be_in_viewport(ratio=1)
    page.keyboard.press("ArrowRight")
    settle(page, 600)
    other = visit(url=shared_link(page))
    check_step(other, "bpe", 2)
    expect(other.locator(".player")).to_have_attribute("data-step", "2")
    press(other, "Reset")
    expect(other.locator(".player")).to_have_attribute("data-step", "1")
    other.keyboard.press("b")
    check_step(other, "bpe", 1)


def click(page, key, *positions):
    """Press a clicker's key once for each lesson step and player step that it should then come to."""
    for number, step in positions:
        page.keyboard.press(key)
        expect(page.locator(".lesson-place")).to_contain_text(f"step {number} of", timeout=60_000)
        if step is not None:
            expect(page.locator(".player")).to_have_attribute("data-step", str(step), timeout=30_000)
        settle(page)


def test_a_clicker_goes_through_the_player_and_then_the_lesson(visit):
    page = visit("learn", {"lesson": "bpe", "projector": True})
    click(page, "PageUp", (1, 0))
    click(page, "PageDown", (2, 1), (2, 2), (2, 3))
    click(page, "PageUp", (2, 2), (2, 1), (1, 0))
    click(page, "PageDown", (2, 1), (2, 2), (2, 3), (3, 4))
    expect(page.locator("body")).to_have_attribute("data-concealed", "")
    click(page, "PageDown", (3, 4), (4, 5), *((4, step) for step in range(6, 16)), (5, 0))


def test_a_clicker_only_samples_a_long_player(visit):
    page = visit("learn", {"lesson": "bpe", "lesson.number": 6, "projector": True})
    click(page, "PageDown", *((6, step) for step in range(5, 10)))
    page.keyboard.press("ArrowRight")  # the arrows are not held to the sample
    expect(page.locator(".player")).to_have_attribute("data-step", "10")
    click(page, "PageDown", (7, None))
    page.keyboard.press("PageDown")
    expect(page.get_by_text("✓ finished")).to_be_visible()


def test_a_clicker_reveals_first_and_is_not_caught_by_a_slider(visit):
    page = visit("learn", {"lesson": "sampling", "projector": True})
    page.get_by_text("Predict").click()
    expect(page.get_by_role("button", name="Reveal")).to_be_visible()
    click(page, "PageDown", (1, None))
    expect(page.locator(".js-plotly-plot")).to_be_visible()
    page.get_by_role("slider").focus()
    click(page, "PageDown", (2, None), (2, None), (3, None))  # Predict is still on at step 2
    click(page, "PageUp", (2, None))


def test_a_lesson_ignores_the_visitors_settings_and_gives_them_back(visit):
    own = {"corpus": "own", "vocab_size": 9, "bpe.step": 2, "sentence": "banana", "lowercase": True}
    page = visit("bpe", own, Corpus.from_counts({"BANANA": 3, "BANDANA": 2}))
    before = page.locator(".stage").inner_text()
    go(page, "Learn")
    press(page, "Start lesson 2")
    expect(page.locator(".corpus-length")).to_have_text("95")
    box = page.get_by_label("Your sentence")
    box.fill("")
    box.press_sequentially("nb")  # the lesson's keys, which must stay text here
    expect(box).to_have_value("nb")
    check_step(page, "bpe", 1)

    go(page, "Unigram")
    expect(page.locator(".lesson-text")).to_contain_text("on the BPE page")
    press(page, "Reset")
    check_step(page, "bpe", 1)
    expect(page.get_by_label("Your sentence")).to_have_value("lowest")
    press(page, "Leave")
    go(page, "BPE")
    assert page.locator(".stage").inner_text() == before
    assert not page.locator(".st-key-lesson").count()


def test_uploads_neither_disturb_a_lesson_nor_get_lost(visit):
    page = visit("compare", {"compare.view": "scores", "compare.models": ["trained:bpe"]})
    upload(page, ("mine.txt", b"A story of my own, about a stork and a stone. " * 40))
    page.get_by_text("Test text", exact=True).click()
    test_file = {"name": "test.txt", "mimeType": "text/plain", "buffer": b"A stone for a stork. " * 9}
    page.locator("input[data-list=test]").set_input_files(test_file)
    settle(page, 700)
    before = page.locator(".st-key-picture-scorecard").inner_text()
    go(page, "Learn")
    press(page, "Start lesson 9")
    for number in 2, 3:
        advance(page)
        check_step(page, "size", number)
    fertility = LESSONS["size"].steps[2].text().split("a word: ")[1].split()[0]
    expect(page.locator(".st-key-picture-scorecard")).to_contain_text(fertility)
    press(page, "Leave")
    go(page, "Compare")
    assert page.locator(".st-key-picture-scorecard").inner_text() == before

    go(page, "Learn")
    press(page, "Start lesson 2")
    upload(page, ("more.txt", b"Something that I brought along later."))
    press(page, "Leave")
    expect(chosen_corpus(page)).to_have_value("mine.txt and 1 more")


def test_an_exercise_is_marked_and_its_answer_is_not_shared(visit):
    seed = next(seed for seed in range(99) if len(generate("bpe-merge", seed).blanks[0].solutions) > 1)
    page = visit("learn", {"learn.view": "exercises", "learn.seed": seed})
    verdict, box = page.locator(".verdict"), page.get_by_label("Pair")
    press(page, "Check")
    expect(page.get_by_text("still empty")).to_be_visible()
    assert not verdict.count()
    box.fill("<img src=x>")
    press(page, "Check")
    assert not page.locator(".stMain img").count()
    box.fill("z z")
    press(page, "Check")
    expect(verdict).to_contain_text("Not quite")
    expect(page.locator(".working table")).to_be_visible()
    box.fill(generate("bpe-merge", seed).blanks[0].solutions[-1].replace("`", ""))
    box.press("Enter")
    expect(verdict).to_contain_text("Right")

    for label, key in ("Worksheet", False), ("Key", True):
        with page.expect_download() as download:
            page.get_by_role("button", name=label).click()
        assert Path(download.value.path()).read_text(encoding="utf-8") == worksheet(seed, key=key)
    other = visit(url=shared_link(page))
    assert other.locator(".exercise-given").inner_text() == page.locator(".exercise-given").inner_text()
    expect(other.get_by_label("Pair")).to_have_value("")


def test_only_the_wrong_cell_of_a_viterbi_table_is_corrected(visit):
    page = visit("learn", {"learn.view": "exercises", "learn.exercise": "viterbi"}, size=PHONE)
    blanks = generate("viterbi", 1).blanks
    for blank in blanks:
        page.get_by_label(blank.label, exact=True).fill("-99" if blank is blanks[2] else blank.solutions[0])
    press(page, "Check")
    expect(page.locator(".verdict > span")).to_have_text(
        [f"{blanks[2].label} should be {blanks[2].solutions[0]}"]
    )


def test_the_quiz_counts_first_answers(visit):
    page = visit("learn", {"learn.view": "quiz"})
    for label in QUESTIONS[0].wrong[0], QUESTIONS[0].right:
        press(page, label)
        expect(page.locator(".notice")).to_contain_text("Not quite")
    page.keyboard.press("PageDown")
    expect(page.get_by_text(QUESTIONS[1].text)).to_be_visible()
    press(page, QUESTIONS[1].right)
    expect(page.get_by_text("1 right of 2 answered")).to_be_visible()


def test_the_quiz_ends_with_the_score_and_what_to_look_at_again(visit):
    page = visit("learn", {"learn.view": "quiz", "learn.question": len(QUESTIONS), "projector": True})
    press(page, QUESTIONS[-1].right)
    result = page.locator("p", has_text=f"You got 1 of {len(QUESTIONS)} right")
    expect(result).to_contain_text(f", {len(QUESTIONS) - 1}.")
    assert not slide_faults(page)


def test_the_glossary_finds_either_spelling_and_keeps_text_as_text(visit):
    page = visit("learn", {"learn.view": "glossary", "learn.find": "Normalization"})
    expect(page.locator(".glossary dt").first).to_have_text("Normalisation")
    page.get_by_label("Find a term").fill("<img src=x onerror=alert(1)>")
    expect(page.locator(".notice")).to_contain_text("<img src=x onerror=alert(1)>")


def test_a_step_says_when_its_numbers_are_for_another_corpus(visit):
    page = visit("bpe", {"lesson": "tour", "lesson.number": 2})
    expect(page.locator(".lesson-text")).not_to_contain_text("the lesson's corpus")
    upload(page, ("mine.txt", b"hug 10\npug 5\npun 12\n"))
    expect(page.locator(".lesson-text")).to_contain_text("the lesson's corpus")
