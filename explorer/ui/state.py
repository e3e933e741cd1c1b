"""Reading and setting the visitor's values. Each read is noted, since a link holds what the page has read."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from explorer.engine import Corpus, ExplorerError
from explorer.samples import DEFAULT_SAMPLE, SAMPLES, sample_corpus
from explorer.ui.files import OWN_CORPORA, File, FileList
from explorer.ui.visit import Visit
from explorer.views.examples import example_sentence, example_word

Value = TypeVar("Value")


class Halt(Exception):
    """Ends the page early. Unlike `st.stop`, it lets the shell finish."""


@dataclass
class Reads:
    """What the view on screen depends on."""

    values: dict[str, Any] = field(default_factory=dict)  # each as it was used, whether set or a default
    texts: set[str] = field(default_factory=set)  # the names of those that are free text
    lists: dict[str, list[File]] = field(default_factory=dict)
    whole_files: bool = False  # of the corpus, and not only the text that was taken from them


# A page reads hundreds of values, and each look into `st.session_state` takes a lock and checks for input.
_drawing: ContextVar[tuple[Visit, Reads]] = ContextVar("drawing")


def visit() -> Visit:
    """Each call lets Streamlit stop a run that newer input has overtaken, so call it before any change."""
    if "visit" not in st.session_state:
        st.session_state["visit"] = Visit()
    return st.session_state["visit"]


def reads() -> Reads:
    return _being_drawn()[1]


def _being_drawn() -> tuple[Visit, Reads]:
    """A callback or a dialog may run on a thread that has drawn no page."""
    return _drawing.get(None) or (visit(), st.session_state.setdefault("reads", Reads()))


def start_reads(noted: Reads | None = None) -> Reads:
    """Note reads somewhere else from now on. Returns those so far."""
    so_far = reads()
    noted = st.session_state["reads"] = noted or Reads()
    _drawing.set((visit(), noted))
    return so_far


def get(
    name: str, default: Value, accept: Callable[[Any], bool], tidy: Callable[[Any], Any] | None = None
) -> Value:
    """A stored value, if it is acceptable. Links are untrusted, so every read says what it accepts."""
    current, noted = _being_drawn()
    choices = current.choices
    choices.honour_link_default(name, default)
    value = choices.values[name] if name in choices.values and accept(choices.values[name]) else default
    noted.values[name] = value = tidy(value) if tidy else value
    return value


def peek(name: str) -> Any:
    """The value that was set, unchecked, or None. For looking ahead at what a control will read."""
    choices = _being_drawn()[0].choices
    return choices.values.get(name, choices.link_defaults.get(name))


def put(name: str, value: Any) -> None:
    visit().choices.put(name, value)


def put_for_this_corpus(name: str, value: Any) -> None:
    visit().choices.put_for_this_corpus(name, value)


def forget(*names: str) -> None:
    for name in names:
        visit().choices.values.pop(name, None)


def tie(name: str, subject: object) -> str:
    """Say what a value is about, before reading it. It returns to its default when that changes."""
    return visit().choices.tie(name, subject)


def is_set(name: str) -> bool:
    return name in _being_drawn()[0].choices.values


def flag(name: str, default: bool = False) -> bool:
    return get(name, default, lambda value: isinstance(value, bool))


def choice(name: str, options: Iterable[Value], default: Value) -> Value:
    return get(name, default, lambda value: any(type(value) is type(o) and value == o for o in options))


def number(name: str, low: Any, high: Any, default: Any) -> Any:
    """A number brought into range; whole if `low` is."""
    kinds = (int,) if isinstance(low, int) else (int, float)
    return get(
        name,
        default,
        lambda value: type(value) in kinds and value == value,
        lambda value: None if value is None else type(low)(min(max(value, low), high)),
    )


def text(name: str, default: str, longest: int) -> str:
    reads().texts.add(name)
    return get(name, default, lambda value: isinstance(value, str), lambda value: value[:longest])


def strings(name: str, default: Iterable[str] = (), most: int = 100) -> list[str]:
    def tidy(items: list[Any]) -> list[str]:
        return list(dict.fromkeys(item for item in items if isinstance(item, str)))[:most]

    return get(name, list(default), lambda value: isinstance(value, list), tidy)


def projecting() -> bool:
    return flag("projector")


def embedded() -> bool:
    """Whether the address has `embed=true`: the app is one view in another site's page."""
    return bool(st.context.is_embedded)


def predicting() -> bool:
    return flag("predict")


def use(name: str, file: File | None = None) -> FileList:
    """Note that the view depends on a list of files, or on one file of it."""
    listed = visit().files_in(name)
    noted = reads().lists.setdefault(name, [])
    noted += [each for each in ([file] if file else listed) if each not in noted]
    return listed


def corpus_names() -> list[str]:
    """The visitor's own corpora, then the samples."""
    current, _ = _being_drawn()
    in_use = current.choices.values.get("corpus")
    own = [name for name in OWN_CORPORA if current.files_in(name)]
    return [*(name for name in own if name == in_use or current.files_in(name).usable()), *SAMPLES]


def corpus_name() -> str:
    return choice("corpus", corpus_names(), _being_drawn()[0].default_corpus)


def on_sample() -> bool:
    return corpus_name() in SAMPLES


def corpus() -> Corpus:
    name = corpus_name()
    return sample_corpus(name) if name in SAMPLES else use(name).corpus()


def corpus_label() -> str:
    """Plain text, which may hold a file's name."""
    return label_of(corpus_name())


def label_of(name: str) -> str:
    return SAMPLES[name].label if name in SAMPLES else visit().files_in(name).label()


def choose_corpus(name: str) -> None:
    visit().choose_corpus(name)


def default_sentence() -> str:
    """A link holds the sentence itself, so this does not make it need the corpus."""
    name = corpus_name()
    try:
        return (
            SAMPLES[name].sentence if name in SAMPLES else example_sentence(visit().files_in(name).corpus())
        )
    except ExplorerError:  # a view that needs the corpus says what is wrong with it
        return SAMPLES[DEFAULT_SAMPLE].sentence


def default_word() -> str:
    return SAMPLES[corpus_name()].word if on_sample() else example_word(default_sentence())
