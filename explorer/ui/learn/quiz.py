"""The quiz, a question at a time, so that it suits a phone and a show of hands alike."""

from collections.abc import Mapping

import streamlit as st

from explorer.lessons.exercises import LARGEST_SEED
from explorer.lessons.markup import paragraph, to_html
from explorer.lessons.quiz import QUESTIONS
from explorer.ui import controls, show, state
from explorer.ui.learn.lessons import link_to


def quiz() -> None:
    number = state.number("learn.question", 1, len(QUESTIONS), 1)
    question, seed = QUESTIONS[number - 1], state.number("learn.seed", 0, LARGEST_SEED, 1)
    answers = {asked: state.peek(_answer_to(asked)) for asked in range(1, len(QUESTIONS) + 1)}
    chosen = {asked: answer for asked, answer in answers.items() if answer is not None}
    right = sum(QUESTIONS[asked - 1].right == option for asked, option in chosen.items())

    with st.container(key="quiz"):
        show.note(
            f"Question {number} of {len(QUESTIONS)}"
            + f" · {right} right of {len(chosen)} answered" * bool(chosen)
        )
        show.html(paragraph(question.text, "headline"))
        for index, option in enumerate(question.options(seed)):
            mark = "check" if option == question.right else "close" if option == chosen.get(number) else None
            controls.button(
                option,
                f"option-{index}",
                on_click=_choose,
                args=(number, option),
                icon=f":material/{mark if mark and number in chosen else 'radio_button_unchecked'}:",
                width="stretch",
                wrap=True,
            )
        if number in chosen:
            correct = chosen[number] == question.right
            verdict = "**✓ Right.**" if correct else f"**✗ Not quite.** {question.right}."
            style = "right" if correct else "error"
            show.html(
                f"<p class='notice {style}' role='status'>{to_html(f'{verdict} {question.reason}')}</p>"
            )
        if number == len(QUESTIONS) and number in chosen:
            show.html(paragraph(_result(chosen)))
        with st.container(horizontal=True, vertical_alignment="center"):
            controls.button(
                "Previous",
                on_click=state.put,
                args=("learn.question", number - 1),
                disabled=number == 1,
                shortcut="PageUp",
            )
            if number < len(QUESTIONS):
                controls.button(
                    "Next question",
                    on_click=state.put,
                    args=("learn.question", number + 1),
                    type="primary",
                    shortcut="PageDown",
                )
            else:
                controls.button("Start again", on_click=_start_again)
            if number in chosen:  # sooner, its title could give the answer away
                link_to(question.lesson, "quiz-lesson")


def _result(chosen: Mapping[int, str]) -> str:
    missed = [str(asked) for asked, each in enumerate(QUESTIONS, 1) if chosen.get(asked) != each.right]
    score = f"**You got {len(QUESTIONS) - len(missed)} of {len(QUESTIONS)} right.**"
    return f"{score} Questions to try again: {', '.join(missed)}." if missed else score


def _answer_to(number: int) -> str:
    return f"tab.quiz.{number}"


def _choose(number: int, option: str) -> None:
    """Only the first choice counts."""
    if not state.is_set(_answer_to(number)):
        state.put(_answer_to(number), option)


def _start_again() -> None:
    state.forget(*(_answer_to(number) for number in range(1, len(QUESTIONS) + 1)))
    state.put("learn.question", 1)
