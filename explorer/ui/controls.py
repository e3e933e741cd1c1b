"""Widgets tied to named values, so that each survives a page switch and travels in a shared link.

A name and its options' keys are part of the link format: they never change. Labels are Markdown, so users'
text may appear only in the options of `select` and `select_many`, which are literal.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st

from explorer.engine.limits import LIMITS
from explorer.ui import assets, show, state

Key = TypeVar("Key")
LONGEST_SENTENCE = 300


def _tied(name: str, value: Any, store: Callable[[Any], None] | None = None) -> dict[str, Any]:
    """The key and callback for a widget that shows `value`.

    A widget keeps what the browser last sent. When something else changed the value, a new key replaces it.
    """
    versions = st.session_state.setdefault("widget_versions", {})
    if st.session_state.get(f"{name}~{versions.setdefault(name, 0)}", value) != value:
        versions[name] += 1
    key = f"{name}~{versions[name]}"
    store = store or (lambda new: state.put(name, new))

    def changed() -> None:
        if key == f"{name}~{versions[name]}":  # a late message can still speak for a widget that was replaced
            store(st.session_state[key])

    return {"key": key, "on_change": changed}


def switch(
    name: str, label: str, options: Mapping[Key, str], default: Key | None = None, **extra: Any
) -> Key:
    """A row of buttons. `options` maps stable keys to labels; without a default, the first is chosen."""
    value = state.choice(name, options, next(iter(options)) if default is None else default)
    st.segmented_control(
        label,
        list(options),
        default=value,
        required=True,
        format_func=options.__getitem__,
        **_tied(name, value),
        **extra,
    )
    return value


def select(
    name: str,
    label: str,
    options: Mapping[Key, str],
    default: Key | None = None,
    *,
    store: Callable[[Key], None] | None = None,
    **extra: Any,
) -> Key:
    value = state.choice(name, options, next(iter(options)) if default is None else default)
    keys = list(options)
    st.selectbox(label, keys, keys.index(value), options.__getitem__, **_tied(name, value, store), **extra)
    return value


def select_many(
    name: str, label: str, options: Mapping[str, str], default: Sequence[str], most: int, **extra: Any
) -> list[str]:
    stored = state.get(name, list(default), lambda value: isinstance(value, list))
    value = list(dict.fromkeys(key for key in stored if isinstance(key, str) and key in options))[:most]
    st.multiselect(
        label, list(options), value, options.__getitem__, max_selections=most, **_tied(name, value), **extra
    )
    return value


def rows(name: str, label: str, rows: Sequence[str], look: str) -> int:
    """Choose one of some rows of markup, counting from 1. `look` is the list's CSS class."""
    value, key = state.choice(name, range(1, len(rows) + 1), 1), f"rows-{name}"
    assets.component("rows")(
        key=key,
        data={"label": label, "rows": rows, "look": look, "chosen": value},
        on_chosen_change=lambda: state.put(name, st.session_state[key].get("chosen")),
    )
    return value


def toggle(name: str, label: str, default: bool = False, **extra: Any) -> bool:
    value = state.flag(name, default)
    st.toggle(label, value, **_tied(name, value), **extra)
    return value


def slider(name: str, label: str, low: Any, high: Any, default: Any, step: Any = None, **extra: Any) -> Any:
    value = state.number(name, low, high, default)
    if low < high:
        st.slider(label, low, high, value, step, **_tied(name, value), **extra)
    return value


def number(name: str, label: str, low: Any, high: Any, default: Any, step: Any = None, **extra: Any) -> Any:
    """With a default of None the box may be left empty, and then gives None."""
    value = state.number(name, low, high, default)
    tied = _tied(name, value)
    if default is None:  # only a box that starts empty can be emptied
        st.session_state.setdefault(tied["key"], value)
    st.number_input(label, low, high, None if default is None else value, step, **tied, **extra)
    return value


def text(name: str, label: str, default: str = "", longest: int = LONGEST_SENTENCE, **extra: Any) -> str:
    """One line, which takes effect while typing."""
    value = state.text(name, default, longest)
    st.text_input(label, value, max_chars=longest, **_tied(name, value), **{"live": "150ms", **extra})
    return value


def text_area(
    name: str, label: str, default: str = "", longest: int = LIMITS.text_characters, **extra: Any
) -> str:
    value = state.text(name, default, longest)
    st.text_area(label, value, max_chars=longest, **_tied(name, value), **extra)
    return value


def sentence(label: str = "Your sentence", **extra: Any) -> str:
    """The sentence that follows the visitor from page to page."""
    return text("sentence", label, state.default_sentence(), **extra)


def current_sentence() -> str:
    """The same, for a view that has no box for it or draws the box later."""
    return state.text("sentence", state.default_sentence(), LONGEST_SENTENCE)


def guessing(name: str, label: str, question: str) -> bool:
    """Predict mode for a view with no player: ask the question until the button, or a clicker, reveals."""
    if not state.predicting():
        return False
    revealed = state.flag(name)
    with st.container(
        horizontal=True, vertical_alignment="center", width="content" if revealed else "stretch"
    ):
        label, key = ("Hide", "PageUp") if revealed else (label, "PageDown")
        st.button(label, f"guess-{key}", on_click=state.put, args=(name, not revealed), shortcut=key)
        if not revealed:
            show.notice(question)
    return not revealed
