"""Entering, moving through and leaving a lesson. A step replaces the visitor's values, which wait here."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from explorer.engine import Corpus
from explorer.lessons.course import LESSONS
from explorer.lessons.lesson import Lesson
from explorer.lessons.worked import TOPICS
from explorer.ui import state
from explorer.ui.compare.files import slot_of

_BY_NAME = LESSONS | TOPICS
PLACE = ("lesson", "lesson.number")
_KEPT = ("projector", "hub_models")  # these describe the room and the visitor's files, not a view
_TEST_FILES = slot_of("test")  # Compare would score a step on these, and its numbers would not match


@dataclass
class _Outing:
    own_values: dict[str, Any]
    own_corpus: Corpus | None
    own_test_files: Corpus | None = None
    place: tuple[str, int] | None = None


def current(page: str) -> tuple[Lesson, int] | None:
    """The lesson under way and its step's number. One that a link or a session file names is entered here."""
    name = state.choice("lesson", _BY_NAME, "")
    if not name:
        st.session_state.pop("outing", None)
        return None
    lesson = _BY_NAME[name]
    number = state.number("lesson.number", 1, len(lesson.steps), 1)
    if "outing" not in st.session_state or _outing().place != (name, number):
        # Share, pressed during a step, sends the whole view with whatever the sender had changed.
        if page == lesson.steps[number - 1].page and state.is_set("corpus"):
            st.session_state["outing"] = _Outing({}, state.visit().own_corpus, place=(name, number))
        else:
            open_step(lesson, number)
    return lesson, number


def open_step(lesson: Lesson, number: int = 1) -> None:
    step = lesson.steps[number - 1]
    outing = _outing()
    outing.place = (lesson.name, number)
    outing.own_test_files = st.session_state.pop(_TEST_FILES, None) or outing.own_test_files
    _replace_values(step.values | {"lesson": lesson.name, "lesson.number": number}, step.page)


def leave() -> None:
    outing = st.session_state.pop("outing", None)
    if outing is None:  # a second click, sent before the first had taken effect
        return
    was_example = outing.place is not None and outing.place[0] in TOPICS
    _replace_values(outing.own_values | ({"learn.view": "worked"} if was_example else {}), "learn")
    st.session_state[_TEST_FILES] = st.session_state.get(_TEST_FILES) or outing.own_test_files
    if state.visit().own_corpus is not outing.own_corpus:  # they brought a corpus during the lesson
        state.choose_corpus(state.OWN)


def finish(lesson: Lesson) -> None:
    finished().add(lesson.name)
    leave()


def finished() -> set[str]:
    return st.session_state.setdefault("lessons_finished", set())


def take_destination() -> str | None:
    """The page that the last move asked for, once."""
    return st.session_state.pop("lesson_destination", None)


def _outing() -> _Outing:
    visit = state.visit()
    own = {name: value for name, value in visit.values.items() if name not in (*PLACE, *_KEPT)}
    return st.session_state.setdefault("outing", _Outing(own, visit.own_corpus))


def _replace_values(values: dict[str, Any], page: str) -> None:
    visit = state.visit()
    visit.values = values | {name: visit.values[name] for name in _KEPT if name in visit.values}
    st.session_state["lesson_destination"] = page
