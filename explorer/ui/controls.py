"""Widgets that show named values. The value is the truth: a widget that would disagree with it is replaced.

A name and its options' keys are part of the link format: they never change. Labels are Markdown, so users'
text may appear only in the options of `select`, `pick` and `select_many`, which are literal.
"""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from explorer.engine.limits import LIMITS
from explorer.engine.wording import distinct_names
from explorer.ui import live, show, state, withheld

Key = TypeVar("Key")
LONGEST_SENTENCE = 300
_CUT = "Only the first {:,} characters are used."


@dataclass
class _Widget:
    key: str  # Streamlit's
    value: Any  # what the browser has
    offer: object  # the options or the range that it was drawn with
    store: Callable[[Any], None]


def _key(name: str, value: Any, offer: object = None, store: Callable[[Any], None] | None = None) -> str:
    """The key for a widget that shows `value`.

    A widget keeps what the browser last sent, and a list sends its label. So when something else has changed
    the value, or the options are others, a new key replaces the widget.
    """
    widget, store = _widgets().get(name), store or partial(state.put, name)
    if widget is None or (widget.value, widget.offer) != (value, offer):
        # Random, since after a restart the browser still holds the last server's widgets.
        widget = _widgets()[name] = _Widget(f"{name}~{secrets.token_hex(3)}", value, offer, store)
    widget.store = store
    return widget.key


def _widgets() -> dict[str, _Widget]:
    return st.session_state.setdefault("widgets", {})


def receive() -> None:
    """Store what the visitor has changed. Callbacks would not do, since newer input can cut them short."""
    live.receive()
    for widget in list(_widgets().values()):
        if (value := st.session_state.get(widget.key, widget.value)) != widget.value:
            widget.store(value)
            widget.value = value


def text_boxes() -> dict[str, str]:
    """The names of the values that are typed, by their widgets' keys."""
    return {widget.key: name for name, widget in _widgets().items() if widget.offer is str}


def button(
    label: str,
    key: str | None = None,
    *,
    on_click: Callable[..., Any],
    args: Sequence[Any] = (),
    **extra: Any,
) -> None:
    """`on_click` sees a value that was typed just before the click."""

    def act() -> None:
        receive()
        on_click(*args)

    st.button(label, key, on_click=act, **extra)


def folded(label: str, name: str, expanded: bool = False) -> DeltaGenerator | None:
    """An expander, or None while it is closed, so that what is out of sight costs nothing."""
    is_open = state.flag(name := f"tab.fold.{name}", expanded)
    section = st.expander(label, is_open, key=_key(name, is_open), on_change="rerun")
    return section if is_open else None


def switch(
    name: str, label: str, options: Mapping[Key, str], default: Key | None = None, **extra: Any
) -> Key:
    """A row of buttons. `options` maps stable keys to labels; without a default, the first is chosen."""
    value = state.choice(name, options, next(iter(options)) if default is None else default)
    key = _key(name, value, list(options.items()))
    st.segmented_control(
        label, list(options), default=value, required=True, format_func=options.__getitem__, key=key, **extra
    )
    return value


def pills(
    name: str,
    label: str,
    options: Mapping[str, str],
    value: list[str],
    store: Callable[[list[str]], None],
    **extra: Any,
) -> None:
    """A row of buttons of which any number can be on, for a value that the caller keeps."""
    key, labelled = _key(name, value, list(options.items()), store), options.__getitem__
    st.pills(
        label, list(options), selection_mode="multi", default=value, format_func=labelled, key=key, **extra
    )


def select(
    name: str,
    label: str,
    options: Mapping[Key, str],
    default: Key | None = None,
    *,
    store: Callable[[Key], None] | None = None,
    **extra: Any,
) -> Key:
    """A list of options."""
    position_to_key(name, list(options))
    value = state.choice(name, options, next(iter(options)) if default is None else default)
    pick(name, label, options, value, store, **extra)
    return value


def position_to_key(name: str, keys: Sequence[Any]) -> None:
    """A value such as {"position": 2}, from a link of format 1 or a click on a picture, becomes that key."""
    if isinstance(stored := state.peek(name), dict) and stored.get("position") in range(len(keys)):
        state.put(name, keys[int(stored["position"])])


def pick(
    name: str,
    label: str,
    options: Mapping[Key, str],
    value: Key,
    store: Callable[[Key], None] | None,
    **extra: Any,
) -> None:
    """A list for a value that the caller keeps."""
    keys, labels = list(options), _distinct(options)
    key = _key(name, value, list(labels.items()), store)
    st.selectbox(label, keys, keys.index(value), lambda key: labels.get(key, key), key=key, **extra)


def pick_many(
    name: str,
    label: str,
    options: list[str],
    value: list[str],
    store: Callable[[list[str]], None],
    **extra: Any,
) -> None:
    """`pick`, for several values."""
    st.multiselect(label, options, value, key=_key(name, value, options, store), **extra)


def select_many(
    name: str, label: str, options: Mapping[str, str], default: Sequence[str], most: int, **extra: Any
) -> list[str]:
    value, labels = [key for key in state.strings(name, default) if key in options][:most], _distinct(options)
    key = _key(name, value, list(labels.items()))
    st.multiselect(label, list(options), value, labels.__getitem__, key, max_selections=most, **extra)
    return value


def _distinct(options: Mapping[Key, str]) -> dict[Key, Any]:
    """The browser answers with a label, so no two may be the same."""
    return dict(zip(options, distinct_names(options.values()), strict=True))


def rows(name: str, label: str, rows: Sequence[str], look: str) -> int:
    """Choose one of some rows of markup, counting from 1. `look` is the list's CSS class."""
    value = state.choice(name, range(1, len(rows) + 1), 1)
    live.mount("rows", name, value, label=label, rows=rows, look=look)
    return value


def toggle(
    name: str, label: str, default: bool = False, store: Callable[[bool], None] | None = None, **extra: Any
) -> bool:
    value = state.flag(name, default)
    st.toggle(label, value, key=_key(name, value, store=store), **extra)
    return value


def slider(name: str, label: str, low: Any, high: Any, default: Any, step: Any = None, **extra: Any) -> Any:
    value = state.number(name, low, high, default)
    if low < high:
        st.slider(label, low, high, value, step, key=_key(name, value, (low, high, step)), **extra)
    return value


def number(
    name: str,
    label: str,
    low: Any,
    high: Any,
    default: Any,
    step: Any = None,
    drawn: bool = True,
    **extra: Any,
) -> Any:
    """With a default of None the box may be left empty, and then gives None."""
    value = state.number(name, low, high, default)
    if not drawn:
        return value
    key = _key(name, value, (low, high, step, default is None))
    # Only a box that starts empty can be emptied, so it has to be filled. That is done on every run, since
    # a slow browser that missed it once would answer "empty".
    if default is None:
        st.session_state[key] = value
    st.number_input(label, low, high, None if default is None else value, step, key=key, **extra)
    return value


def next_seed(name: str, largest: int, default: int) -> None:
    """For a button beside a seed's box."""
    state.put(name, (state.number(name, 0, largest, default) + 1) % (largest + 1))


def text(
    name: str,
    label: str,
    default: str = "",
    longest: int = LONGEST_SENTENCE,
    store: Callable[[str], None] | None = None,
    **extra: Any,
) -> str:
    """One line, which takes effect while typing."""
    return _text_box(st.text_input, name, label, default, longest, store, **{"live": "150ms", **extra})


def text_area(
    name: str, label: str, default: str = "", longest: int = LIMITS.text_characters, **extra: Any
) -> str:
    return _text_box(st.text_area, name, label, default, longest, None, **extra)


def _text_box(
    draw: Callable[..., Any],
    name: str,
    label: str,
    default: str,
    longest: int,
    store: Callable[[str], None] | None,
    too_long: str = _CUT,
    **extra: Any,
) -> str:
    """Gives the first `longest` characters. More may stay in the box, whose label then adds `too_long`.

    Streamlit's `max_chars` would not do, since it drops a longer paste whole and says nothing.
    """
    most_kept, keep = max(longest, LIMITS.text_characters) + 1, store or partial(state.put, name)
    typed = state.text(name, default, most_kept)
    if len(typed) > longest:
        label, extra["label_visibility"] = f"{label} :red[**{too_long.format(longest)}**]", "visible"
    draw(label, typed, key=_key(name, typed, str, lambda text: keep(text[:most_kept])), **extra)
    return state.text(name, default, longest)


def sentence(label: str = "Your sentence", **extra: Any) -> str:
    """The sentence that follows the visitor from page to page."""
    return text("sentence", label, state.default_sentence(), **extra)


def current_sentence() -> str:
    """The same, for a view that has no box for it or draws the box later."""
    return state.text("sentence", state.default_sentence(), LONGEST_SENTENCE)


def guessing(name: str, label: str, question: str, *, about: object) -> bool:
    """Predict mode for a view with no player: ask the question until the button, or a clicker, reveals.

    `about` is all that the answer depends on. When that changes, the answer is hidden again.
    """
    state.tie(name, (about, state.predicting()))
    if not state.predicting():
        return False
    revealed = state.flag(name)
    with st.container(
        horizontal=True, vertical_alignment="center", width="content" if revealed else "stretch"
    ):
        label, key = ("Hide", "PageUp") if revealed else (label, "PageDown")
        button(label, f"guess-{key}", on_click=state.put, args=(name, not revealed), shortcut=key)
        if not revealed:
            show.notice(question)
            withheld.wait()
    return not revealed
