"""One exercise at a time, and the worksheet. Answers are not named values, so a shared link never holds one."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from explorer.engine import ExplorerError
from explorer.lessons.exercises import KINDS, LARGEST_SEED, generate
from explorer.lessons.exercises.exercise import Blank, Exercise
from explorer.lessons.exercises.marking import LONGEST_ANSWER
from explorer.lessons.markup import paragraph, to_html
from explorer.lessons.worksheet import worksheet
from explorer.ui import controls, show, state, work
from explorer.ui.learn.lessons import link_to


def exercises() -> None:
    with show.settings("exercise", horizontal=True, vertical_alignment="bottom"):
        titles = {name: f"{number}. {kind.title}" for number, (name, kind) in enumerate(KINDS.items(), 1)}
        kind = controls.select("learn.exercise", "Exercise", titles, width=300, filter_mode=None)
        seed = controls.number("learn.seed", "Seed", 0, LARGEST_SEED, 1, width=130)
    exercise = work.remember(("exercise", kind, seed), lambda: generate(kind, seed), public=True)

    show.html(paragraph(exercise.question, "exercise-question"))
    with st.container(key="exercise"):
        with st.container():
            show.html(f"<div class='exercise-given'>{exercise.given}</div>")
            answers, checked, gave_up = _form(exercise.blanks, f"{kind}-{seed}")
        with st.container():
            if checked or gave_up:
                _respond(exercise, answers if checked else None)

    names = list(KINDS)
    following = names[(names.index(kind) + 1) % len(names)]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Another like this", on_click=state.put, args=("learn.seed", (seed + 1) % (LARGEST_SEED + 1))
        )
        st.button("Next exercise", on_click=state.put, args=("learn.exercise", following))
        link_to(KINDS[kind].lesson, "exercise-lesson")
        with show.settings("worksheet", horizontal=True, width="content"):
            show.download("Worksheet", lambda: worksheet(seed), f"worksheet-{seed}.html")
            show.download("Key", lambda: worksheet(seed, key=True), f"worksheet-{seed}-key.html")


def _form(blanks: Sequence[Blank], name: str) -> tuple[list[str], bool, bool]:
    with st.form(f"exercise-{name}", border=False):
        with st.container(horizontal=True, gap="xsmall"):
            answers = [
                st.text_input(
                    blank.label,
                    key=f"blank-{name}-{index}",
                    max_chars=LONGEST_ANSWER,
                    placeholder=blank.hint,
                    autocomplete="off",
                    width=360 if blank is blanks[-1] else 80,
                    persist_state="session",
                )
                for index, blank in enumerate(blanks)
            ]
        with st.container(horizontal=True):
            return (
                answers,
                st.form_submit_button("Check", type="primary"),
                st.form_submit_button("Show the working"),
            )


def _respond(exercise: Exercise, answers: Sequence[str] | None) -> None:
    """Nothing is given away until every blank has an answer that can be read, or the learner gives up."""
    marks: list[bool | None] = []
    for blank, answer in zip(exercise.blanks, answers or [], strict=False):
        try:
            marks.append(blank.accepts(answer))
        except ExplorerError as problem:
            show.notice(f"{blank.label}: {problem if answer.strip() else 'this box is still empty.'}")
            return
    verdict = "The answer" if answers is None else "✓ Right" if all(marks) else "✗ Not quite"
    style = "" if answers is None else "right" if all(marks) else "error"
    signs = {True: "✓ ", False: "✗ ", None: ""}
    lines = "".join(
        f"<span>{signs[mark] * (len(marks) > 1)}{escape(blank.label)}: {to_html(' or '.join(blank.solutions))}</span>"
        for blank, mark in zip(exercise.blanks, marks or [None] * len(exercise.blanks), strict=True)
    )
    working = exercise.working
    if style == "right":
        working = f"<details><summary>The working</summary>{working}</details>"
    show.html(
        f"<p class='notice verdict {style}' role='status'><b>{verdict}</b>{lines}</p><div class='working'>{working}</div>"
    )
