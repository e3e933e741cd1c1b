"""The lesson bar, which the shell puts above every page while a lesson is under way."""

from html import escape

import streamlit as st

from explorer.engine import ExplorerError
from explorer.lessons.lesson import Lesson
from explorer.lessons.markup import to_html
from explorer.lessons.worked import TOPICS
from explorer.samples import sample_corpus
from explorer.ui import assets, controls, layout, models, show, state, withheld, work
from explorer.ui.learn import progress


def lesson_bar(page: str) -> None:
    holder = st.container()  # there even when empty, so that the page below keeps its place
    place = progress.current()
    if not place:
        return
    lesson, number = place
    step = lesson.steps[number - 1]
    with holder.container(key="lesson", horizontal=True, vertical_alignment="center"):
        words = st.container(key="lesson-words", gap=None)
        _buttons(lesson, number)
        first, last = lesson.stretch(number)
        data = {"step": f"{lesson.name} {number}", "first": first, "last": last}
        assets.component("modes/lesson")(key="hidden-clicker", data=data)
    with words:
        if page != step.page:
            for name in progress.PLACE:  # a link from here should open this page
                del state.reads().values[name]
            text = f"This step is on the {layout.PAGES[step.page]} page. Press **Reset** to go back to it."
        else:
            try:
                text = _text(lesson, number)
            except ExplorerError:  # the shell gives the cause, under the bar
                _say(lesson, number, "This step needs a published tokenizer, which could not be opened.")
                raise
            if state.peek("corpus") != step.values["corpus"]:
                text += " (That is on the lesson's corpus, which **Reset** brings back.)"
        # A step that turns Predict on asks the question, and does not answer it.
        is_answer = page == step.page and state.peek("predict") is True and not step.asks
        _say(lesson, number, text, is_answer=is_answer)


def _text(lesson: Lesson, number: int) -> str:
    step = lesson.steps[number - 1]
    real = {reference: models.from_hub(reference.removeprefix("hub:")) for reference in step.downloads}
    size = sample_corpus(step.values["corpus"]).size
    key = "lesson", lesson.name, number
    return work.run(key, "Working out the numbers", lambda _: step.text(real), size=size, public=True)


def _say(lesson: Lesson, number: int, text: str, *, is_answer: bool = False) -> None:
    title, unit = (
        lesson.steps[number - 1].title or lesson.title,
        "example" if lesson.name in TOPICS else "step",
    )
    markup = f"<span class='lesson-text'>{to_html(text)}</span>"
    if is_answer:
        question = to_html(lesson.steps[number - 1].question)
        markup = withheld.withhold(markup, question, f"{lesson.name} {number}", lesson.answer_step(number))
    show.html(
        f"<p role='status'><span class='lesson-place'><b>{escape(title)}</b> {unit} {number} of "
        f"{len(lesson.steps)}</span> {markup}</p>"
    )


def _buttons(lesson: Lesson, number: int) -> None:
    last = number == len(lesson.steps)
    with st.container(key="lesson-buttons", horizontal=True, width="content", gap="xsmall"):
        controls.button("Leave", "lesson-leave", on_click=progress.leave, type="tertiary")
        controls.button(
            "Reset", "lesson-reset", on_click=progress.open_step, args=(lesson, number), type="tertiary"
        )
        controls.button(
            "Back",
            "lesson-back",
            on_click=progress.open_step,
            args=(lesson, max(number - 1, 1)),
            disabled=number == 1,
            shortcut="B",
        )
        controls.button(
            "Finish" if last else "Next",
            "lesson-next",
            on_click=progress.finish if last else progress.open_step,
            args=(lesson,) if last else (lesson, number + 1),
            type="primary",
            shortcut="N",
        )
