"""One visitor's state: named values, which are what links carry, and their own corpus and model files."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from explorer.engine import Corpus
from explorer.samples import DEFAULT_SAMPLE, SAMPLES, sample_corpus
from explorer.views.examples import example_sentence, example_word

Value = TypeVar("Value")
OWN = "own"  # the value of "corpus" for the visitor's own text
CORPUS_TEXT = "corpus text"  # among the names used, if the page has read the corpus itself

# Values that make sense for one corpus only, by the last part of their name.
_PER_CORPUS = {"step", "merges", "round", "vocab_size", "seed_size", "window", "path", "token"}


class Halt(Exception):
    """Ends the page early. Unlike `st.stop`, it lets the shell finish."""


@dataclass
class Visit:
    values: dict[str, Any] = field(default_factory=dict)  # only what the visitor set, as JSON types
    used: set[str] = field(default_factory=set)  # the names that the page on screen has read
    asked_at: float = 0.0  # when that page was asked for
    own_corpus: Corpus | None = None
    model_files: dict[str, bytes] = field(default_factory=dict)


def visit() -> Visit:
    if "visit" not in st.session_state:
        st.session_state["visit"] = Visit()
    return st.session_state["visit"]


def get(name: str, default: Value, accept: Callable[[Any], bool]) -> Value:
    """A stored value, if it is acceptable. Links are untrusted, so every read says what it accepts."""
    current = visit()
    current.used.add(name)
    return current.values[name] if name in current.values and accept(current.values[name]) else default


def put(name: str, value: Any) -> None:
    visit().values[name] = value


def is_set(name: str) -> bool:
    return name in visit().values


def flag(name: str, default: bool = False) -> bool:
    return get(name, default, lambda value: isinstance(value, bool))


def choice(name: str, options: Iterable[Value], default: Value) -> Value:
    return get(name, default, lambda value: any(type(value) is type(o) and value == o for o in options))


def number(name: str, low: Any, high: Any, default: Any) -> Any:
    """A number brought into range; whole if `low` is."""
    kinds = (int,) if isinstance(low, int) else (int, float)
    value = get(name, default, lambda value: type(value) in kinds and value == value)
    return None if value is None else type(low)(min(max(value, low), high))


def text(name: str, default: str, longest: int) -> str:
    return get(name, default, lambda value: isinstance(value, str))[:longest]


def projecting() -> bool:
    return flag("projector")


def predicting() -> bool:
    return flag("predict")


def corpus_name() -> str:
    return choice("corpus", [*SAMPLES, *([OWN] if visit().own_corpus else [])], DEFAULT_SAMPLE)


def corpus() -> Corpus:
    name, own = corpus_name(), visit().own_corpus
    visit().used.add(CORPUS_TEXT)
    return own if name == OWN and own else sample_corpus(name)


def corpus_label() -> str:
    """Plain text, which may hold a file's name."""
    return label_of(corpus_name())


def label_of(name: str) -> str:
    own = visit().own_corpus
    if name != OWN or not own:
        return SAMPLES[name].label
    others = len(own.documents) - 1
    return own.documents[0].name + (f" and {others} more" if others else "")


def choose_corpus(name: str, own: Corpus | None = None) -> None:
    current = visit()
    current.own_corpus = own or current.own_corpus
    current.values = {n: v for n, v in current.values.items() if n.rpartition(".")[2] not in _PER_CORPUS}
    current.values["corpus"] = name


def default_sentence() -> str:
    name = corpus_name()
    return example_sentence(corpus()) if name == OWN else SAMPLES[name].sentence


def default_word() -> str:
    name = corpus_name()
    return example_word(default_sentence()) if name == OWN else SAMPLES[name].word
