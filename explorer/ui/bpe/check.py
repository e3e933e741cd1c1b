"""Check: is my own BPE right, and if not, what is the bug?"""

import streamlit as st

from explorer.engine import Checker, check_encoding
from explorer.engine.checking import MergeList
from explorer.engine.checking.examples import example_ids, example_merges
from explorer.engine.checking.literals import parse_ids
from explorer.engine.wording import counted
from explorer.samples import DEFAULT_SAMPLE, SAMPLES, sample_corpus
from explorer.ui import controls, cost, files, layout, player, show, state, work
from explorer.ui.bpe import check_inputs
from explorer.ui.files import File
from explorer.views.merging.merges import MOST_STEPS, merges_animation
from explorer.views.merging.replay import replay_animation
from explorer.views.merging.verdict import encoding_verdict, training_verdict

_PARTS = {"trainer": "My trainer", "encoder": "My encoder"}
_PICTURES = {"verdict": "Verdict", "player": "Step by step"}
_EXAMPLE_CORPUS = "prose"
_EXAMPLE_TEXT = "The others started to wonder whether the rest had heard."
_LONGEST_TEXT = 20_000
_BYTES_A_MERGE = 300  # of prose that takes as long as replaying one merge under the known mistakes
_LONGEST_REPLAY = 300  # characters


def view() -> None:
    with layout.model_section():
        check_inputs.assignment_controls()
    with layout.subtitle_line():
        part = controls.switch("check.part", "What to check", _PARTS, label_visibility="collapsed")
    file = check_inputs.panel(with_corpus=part == "trainer")
    merges = check_inputs.merges_of(file) if file else _example()
    (_trainer if part == "trainer" else _encoder)(file, merges)


def _example() -> MergeList:
    corpus = sample_corpus(_EXAMPLE_CORPUS)
    return work.run(
        "example merges",
        "Training the example",
        lambda _: example_merges(corpus),
        size=corpus.size,
        public=True,
    )


def _show_verdict(card: str, title: str, *, has_animation: bool) -> bool:
    """Returns whether the player follows. A projector has room for only one of the two."""
    shown = None
    if has_animation and state.projecting():
        shown = controls.switch("check.shown", "Show", _PICTURES, label_visibility="collapsed")
    if shown != "player":
        show.picture(card, "verdict", title)
    return has_animation and shown != "verdict"


def _trainer(file: File | None, merges: MergeList) -> None:
    assignment, listed = check_inputs.assignment(), f"{counted(len(merges.pairs), 'merge')} as {merges.form}"
    if file is None:
        corpus, source = sample_corpus(_EXAMPLE_CORPUS), list[File]()
        note = (
            f"An example, until you give your merges: {listed}, trained on {SAMPLES[_EXAMPLE_CORPUS].label}."
        )
        if state.corpus_name() != DEFAULT_SAMPLE:
            note += f" Yours will be checked against {state.corpus_label()}."
            state.use(state.corpus_name())  # so that a link sets an assignment, with its corpus
        show.note(note)
    else:
        # Two files with other line ends have one fingerprint, but not one answer.
        corpus, source = state.corpus(), [file, *state.visit().files_in(state.corpus_name())]
        layout.subtitle(f"{file.name}: {listed}, checked against {state.corpus_label()}.")
    key = ("check", corpus.fingerprint, *(each.id for each in source), *assignment.items())
    report = work.run(
        key,
        "Checking the merges",
        lambda progress: Checker(corpus, **assignment).check(merges, progress),
        size=cost.Cost(
            cost.of_text(corpus) + _BYTES_A_MERGE * len(merges.pairs),
            needs_worker=bool(assignment.get("pattern")),
        ),
        public=not file and not any(assignment.values()),
    )
    state.reads().whole_files = report.is_on_whole_files
    is_own_list = file in state.visit().files_in(files.MERGES).files
    if is_own_list and not report.ok and state.corpus_name() == DEFAULT_SAMPLE:  # nobody chose that corpus
        show.notice("Now give the corpus that you trained on, or choose it in the sidebar.")
    elif _show_verdict(training_verdict(report), report.headline, has_animation=report.run.steps > 0):
        last = min(report.run.steps, MOST_STEPS)
        state.tie("check.step", (corpus.fingerprint, report.headline, merges.pairs[:last]))
        player.play(
            "check.step",
            work.remember(("merges", key), lambda: merges_animation(report.run)),
            label=f"BPE training under {report.rules.label}",
            unit="Merge",
            start=min(report.step or report.merges, last),
        )


def _encoder(file: File | None, merges: MergeList) -> None:
    with show.settings("check-encoder"):
        left, right = st.columns(2)
        with left:
            text = controls.text_area(
                "check.text", "The text that you encoded", _EXAMPLE_TEXT, _LONGEST_TEXT, height=68
            )
        with right:
            example = "" if file else str(example_ids(merges, text))
            typed = controls.text_area(
                "check.ids", "Your ids or tokens for it", example, height=68, placeholder="[84, 257, …]"
            )
    if not text or not typed.strip():
        show.notice("Encode a text with your own encoder, and paste the text and its ids above.")
        return
    if file is None and typed == example:
        show.note("An example, until you give your merges and ids.")
    elif file is None:
        show.notice("Now give your merges. Until then, they are the example's.")
    assignment = check_inputs.assignment()
    key = ("check encoder", file and file.id, text, typed, *assignment.items())
    report = work.run(
        key,
        "Checking the ids",
        lambda _: check_encoding(text, merges, parse_ids(typed), **assignment),
        size=cost.Cost(len(text) + len(merges.pairs), needs_worker=bool(assignment.get("pattern"))),
    )
    has_animation = 0 < len(report.word) <= _LONGEST_REPLAY and not report.is_special
    if _show_verdict(encoding_verdict(report), report.headline, has_animation=has_animation):
        state.tie("check.encode.step", report.word)
        animation = work.remember(
            ("replay", key),
            lambda: replay_animation(report.tokenizer, [report.word], len(merges.pairs), "text"),
        )
        player.play("check.encode.step", animation, label="BPE encoding")
