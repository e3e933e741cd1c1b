"""Where the probabilities and the text come from. The Unigram and Sampling pages share both."""

import math
from typing import NamedTuple

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from explorer.engine import ExplorerError, UnigramTokenizer
from explorer.engine.text.units import gaps
from explorer.engine.text.word_tables import left_out_note, parse_probabilities
from explorer.engine.unigram.lattice import Lattice
from explorer.engine.wording import counted
from explorer.samples import PROBABILITY_TABLES, probability_table
from explorer.ui import controls, layout, model_panel, show, state, work
from explorer.ui.models import Model
from explorer.views import tokens
from explorer.views.examples import ambiguous_word, candidate_words
from explorer.views.unigram.lattice import WINDOW, windows

_LONGEST_TEXT = 10_000
DEFAULT_ALPHA = 0.5
_LONGEST_TABLE = 20_000
_EDITED = ".edited"
_TABLES = {
    "model": "The tokenizer's",
    **{name: f"Textbook: {word}" for name, word in PROBABILITY_TABLES.items()},
    "typed": "Type a table",
}


class Part(NamedTuple):
    """What fits in one picture: a window on one word."""

    word: str
    window: range

    @property
    def key(self) -> str:
        return f"{self.window.start} {self.word}"


def table_name() -> str:
    return state.choice("unigram.table", _tables(), "model")


def _tables() -> dict[str, str]:
    """An edited textbook table is a copy of its own, so that it never takes the place of a typed one."""
    edited = (name for name in PROBABILITY_TABLES if state.peek(f"unigram.{name}{_EDITED}") is not None)
    return _TABLES | {f"{name}{_EDITED}": f"{_TABLES[name]}, edited" for name in edited}


def pick() -> Model:
    """Put the choice in the sidebar, and return a tokenizer or a table of probabilities as a model."""
    with layout.model_section():
        name = controls.select("unigram.table", "Probabilities", _tables(), store=_change_table)
    if name == "model":
        return pick_tokenizer()
    with layout.model_section():
        if name not in PROBABILITY_TABLES:
            table = controls.text_area(
                f"unigram.{name}",
                "A piece and its probability on each line",
                probability_table("lower"),
                _LONGEST_TABLE,
                height=240,
                help="Such as `low 0.1`, `low 10%` or `hug 15/210`. Ctrl+Enter applies it.",
            )
            if name != "typed":
                controls.button("Discard my edits", on_click=_discard_copy, args=(name,), type="tertiary")
        else:
            table = probability_table(name)
            st.expander("Show the table").code(table, language=None)
            controls.button("Edit this table", on_click=_copy_table, args=(name,))
    probabilities = work.remember(("probabilities", table), lambda: parse_probabilities(table))
    tokenizer = work.remember(("table", table), lambda: UnigramTokenizer.from_probabilities(probabilities))
    total = math.fsum(probabilities.values())
    label = "Textbook table" if name in PROBABILITY_TABLES else "Your table"
    as_given = "" if math.isclose(total, 1) else ", and are used as given"
    pieces = counted(len(probabilities), "piece")
    layout.subtitle(f"{label} · {pieces} · the probabilities sum to {total:.6g}{as_given}")
    if note := work.remember(("left out", table), lambda: left_out_note(table)):
        show.notice(note)
    return Model(f"table:{name}", label, ("table", table), tokenizer)


def pick_tokenizer() -> Model:
    """For the views that a table of probabilities cannot serve."""
    return model_panel.pick("unigram.model", "unigram")


def tokenizer_of(model: Model) -> UnigramTokenizer:
    if not isinstance(model.tokenizer, UnigramTokenizer):
        raise ExplorerError(f"{model.label} is not a Unigram tokenizer. Pick another in the sidebar.")
    return model.tokenizer


def text_box(model: Model, default: str | None = None, longest: int = _LONGEST_TEXT) -> str:
    """`default` replaces the corpus's own example word, but not a textbook table's."""
    name = table_name().removesuffix(_EDITED)
    default = (default or default_word(model)) if name == "model" else PROBABILITY_TABLES.get(name, "lower")
    return controls.text("unigram.text", "Word or sentence", default, longest, label_visibility=labels())


def default_word(model: Model) -> str:
    """A sample has its own. From the visitor's text, one whose paths compete under the picked tokenizer."""
    if state.on_sample() or state.is_set("unigram.text"):
        return state.default_word()
    corpus = state.corpus()
    key = ("ambiguous word", corpus.fingerprint, model.key)
    return work.remember(
        key,
        lambda: (
            ambiguous_word(candidate_words(corpus), tokenizer_of(model), DEFAULT_ALPHA)
            or state.default_word()
        ),
    )


def labels() -> str:
    return "collapsed" if state.projecting() else "visible"


def words_of(model: Model, text: str) -> list[str]:
    words = model.tokenizer.splitter.split(text)
    if not words:
        show.notice("Type a word to see the ways to split it.")
        raise state.Halt
    return words


def parts_of(model: Model, text: str) -> dict[Part, str]:
    """Each distinct word, or each window of a long one, with a label."""

    def cut() -> dict[Part, str]:
        notation, words = model.tokenizer.vocabulary.notation, list(dict.fromkeys(words_of(model, text)))
        units = notation.lay_out(words)
        parts = {}
        for word, spelled in zip(words, np.split(units, gaps(units))[1:], strict=False):
            size = len(spelled) - 1
            for window in windows(size):
                label = tokens.visible(notation.spell(spelled[window.start + 1 : window.stop + 1].tolist()))
                parts[Part(word, window)] = label + f" ({window.start + 1:,}–{window.stop:,})" * (
                    size > WINDOW
                )
        return parts

    return work.remember(("parts", model.key, text), cut)


def pick_part(parts: dict[Part, str]) -> Part:
    if len(parts) == 1:
        return next(iter(parts))
    by_key, options = {part.key: part for part in parts}, {part.key: label for part, label in parts.items()}
    longest = max(parts, key=lambda part: len(part.word)).key
    return by_key[controls.select("unigram.window", "Showing", options, longest, label_visibility=labels())]


def drawing_every_piece() -> bool:
    return state.flag("unigram.every_piece")


def drawing_options() -> DeltaGenerator:
    """The button for the settings of the picture. A view can add its own to the container."""
    with show.settings("drawing", width="content"):
        options = st.popover("Options")
    with options:
        controls.toggle("unigram.every_piece", "Draw more pieces")
    return options


def say_left_out(left_out: int) -> None:
    if left_out:
        more = "" if drawing_every_piece() else " Options can draw more."
        with show.settings("left-out"):
            show.note(
                f"The picture leaves out {counted(left_out, 'unlikely piece')}. The numbers do not.{more}"
            )


def word_lattice(model: Model, word: str) -> Lattice:
    return Lattice(tokenizer_of(model), [word])


def _change_table(name: str) -> None:
    """Each table opens on its own word, or on the one that was last typed for it."""
    state.put(f"tab.word.{table_name()}", state.peek("unigram.text"))
    state.forget("unigram.text", "unigram.piece")
    if (word := state.peek(f"tab.word.{name}")) is not None:
        state.put("unigram.text", word)
    state.put("unigram.table", name)


def _copy_table(name: str) -> None:
    if not state.is_set(f"unigram.{name}{_EDITED}"):
        state.put(f"unigram.{name}{_EDITED}", probability_table(name))
    state.put("unigram.table", f"{name}{_EDITED}")


def _discard_copy(name: str) -> None:
    state.forget(f"unigram.{name}")
    state.put("unigram.table", name.removesuffix(_EDITED))
