"""Predict stays on through a lesson, and the lesson bar gives no answer away."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import settle
from tests.support.controls import choose, press, step, type_into

# Notes the lesson's text whenever a frame is drawn with it in sight.
WATCH = """() => {
  window.seen = new Set();
  const look = () => {
    const text = document.querySelector('.lesson-text');
    if (text?.checkVisibility({visibilityProperty: true})) window.seen.add(text.textContent);
    requestAnimationFrame(look);
  };
  look();
}"""


def predict(page):
    return page.get_by_label("Predict", exact=True)


def test_each_text_waits_for_its_answer(visit):
    page = visit("learn", {"lesson": "bpe", "projector": True})
    text = page.locator(".lesson-text")
    page.get_by_text("Predict", exact=True).click()
    settle(page)
    expect(text).to_be_visible()  # the opening frame has no answer

    page.evaluate(WATCH)
    press(page, "Next")
    expect(predict(page)).to_be_checked()
    expect(page.get_by_text("Which pair of neighbours is the most frequent?")).to_be_visible()
    assert not any("occurs" in seen for seen in page.evaluate("[...window.seen]"))
    step(page, "PageDown")
    expect(text).to_be_visible()
    expect(page.locator(".lesson-prompt")).to_be_hidden()

    press(page, "Next")
    expect(text).to_be_visible()  # this step is a question
    expect(text).to_contain_text("Your go")
    press(page, "Next")
    expect(predict(page)).to_be_checked()
    expect(text).to_be_hidden()

    press(page, "Next")  # this one tells how the word ends
    step(page, "ArrowRight", 3)
    expect(text).to_be_hidden()
    step(page, "End")
    expect(text).to_be_visible()


def test_a_question_turns_predict_on_for_itself_alone(visit):
    page = visit("learn", {"lesson": "bpe", "lesson.number": 3})
    expect(predict(page)).to_be_checked()
    press(page, "Next")
    expect(predict(page)).not_to_be_checked()
    expect(page.locator(".lesson-text")).to_be_visible()


def test_the_same_merge_is_hidden_again_and_a_view_with_no_answer_keeps_its_text(visit):
    page = visit("learn", {"lesson": "wordpiece", "predict": True})
    text = page.locator(".lesson-text")
    for _ in range(3):
        expect(text).to_be_hidden()
        step(page, "PageDown")
        expect(text).to_be_visible()
        press(page, "Next")
    expect(text).to_contain_text("rare strings")
    expect(text).to_be_visible()
    press(page, "Next")
    expect(predict(page)).to_be_checked()


def test_a_view_with_no_player_shows_its_text_on_reveal(visit):
    page = visit("learn", {"lesson": "sampling", "predict": True})
    text = page.locator(".lesson-text")
    for _ in range(2):
        expect(text).to_be_hidden()
        press(page, "Reveal")
        expect(text).to_be_visible()
        press(page, "Next")


def test_trees_wait_for_the_end_of_the_replay(visit):
    page = visit("bpe", {"corpus": "low", "bpe.view": "encoding", "predict": True})
    step(page, "ArrowRight")
    expect(page.locator(".tree-token").first).to_be_hidden()
    step(page, "End")
    expect(page.locator(".tree-token").first).to_be_visible()


@pytest.mark.parametrize(("lesson", "number"), [("viterbi", 4), ("worked-lattices", 2)])
def test_a_text_that_tells_viterbis_result_waits_for_the_last_step(visit, lesson, number):
    page = visit("learn", {"lesson": lesson, "lesson.number": number, "predict": True})
    text = page.locator(".lesson-text")
    expect(text).to_be_hidden()
    step(page, "End")
    step(page, "ArrowRight")
    expect(text).to_be_visible()


def test_another_rule_hides_the_same_merge_again(visit):
    page = visit("wordpiece", {"corpus": "low", "wordpiece.step": 2, "predict": True})
    step(page, "ArrowRight")
    expect(page.locator(".winner")).to_be_visible()
    page.get_by_role("radio", name="Frequency").click()
    settle(page, 500)
    expect(page.locator(".winner")).to_be_hidden()
    expect(page.locator(".player")).to_have_attribute("data-step", "2")


def test_another_probability_starts_viterbi_again(visit):
    page = visit("unigram", {"unigram.table": "newest", "predict": True})
    step(page, "End")
    step(page, "ArrowRight")
    expect(page.locator(".path-list")).to_be_visible()
    type_into(page, "Its probability", "0.5")
    expect(page.locator(".player")).to_have_attribute("data-step", "0")
    expect(page.locator(".path-list")).to_be_hidden()


def test_another_pass_hides_the_shares_again(visit):
    page = visit("unigram", {"unigram.view": "estep", "predict": True})
    press(page, "Reveal")
    expect(page.locator(".estep")).to_be_visible()
    choose(page, "EM pass", "Pass 2")
    expect(page.locator(".estep")).to_have_count(0)
