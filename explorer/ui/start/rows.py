"""The visitor's text, split by our three algorithms and by real models, and the reason for any token."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import streamlit as st

from explorer.engine import ExplorerError, Settings, Tokenizer
from explorer.engine.inspection.stages import follow
from explorer.engine.metrics.words import AT_WHITESPACE, whole_words
from explorer.engine.settings import ALGORITHMS
from explorer.featured import FEATURED
from explorer.ui import assets, controls, cost, downloads, layout, models, options, pager, show, state, work
from explorer.ui.inspect import why
from explorer.ui.models import Model
from explorer.views import paging, splits
from explorer.views import start as view

_REAL_VOCABULARY = 500  # below this, each algorithm has a size that suits a worked example
_LINE, _LINES_ON_A_SLIDE = 84, 10  # a line is in characters
_MODELS, _ASKED_MODEL, _ASKED_TOKEN = "start.models", "start.why.model", "start.why.token"
_CLICKED = "tab.start.clicked"  # the models that this visitor asked for; a link alone downloads nothing


class Row(NamedTuple):
    model: Model
    remark: str
    is_as_chosen: bool = True  # whether other pages open the same tokenizer under its reference


def your_text() -> None:
    _listen()
    with st.container(key="start-text", gap="xsmall"):
        text = sentence_box()
        with st.container(key="start-choices", horizontal=True, vertical_alignment="center"):
            chosen = _choose_real_models()
            with show.settings("start-extras", horizontal=True, width="content"):
                with_ids = controls.toggle("start.ids", "Ids", help="The numbers that the model receives.")
                with_baselines = controls.toggle(
                    "start.baselines",
                    "Baselines",
                    help="Add single characters, whole words, and WordPiece as textbooks teach it. "
                    "Byte and unknown tokens are then spelled as in the vocabulary.",
                )
        rows = {row.model.reference: row for row in our_rows(both_rules=with_baselines)}
        real, awaited = _real_rows(chosen)
        rows |= {reference: row for reference, row in real.items() if isinstance(row, Row)}
        ids = {reference: row.model.tokenizer.encode(text) for reference, row in rows.items()}
        asked, index = _asked_token(ids)

        def split(row: Row) -> splits.Row:
            reference, label, _, tokenizer, _ = row.model
            lit = index if reference == asked else None
            labels = view.labels(tokenizer, text, ids[reference], literal=with_baselines)
            chips = view.token_buttons(tokenizer.vocabulary, ids[reference], labels, reference, lit, with_ids)
            return splits.Row(label, row.remark, chips, splits.token_starts(tokenizer, text))

        every = {reference: split(row) for reference, row in rows.items()}
        every |= {row.name: row for row in baselines(text)} if with_baselines else {}
        order = list(dict.fromkeys([*real, *(name for name in every if name not in rows), *rows]))
        if state.projecting() and index is not None:  # the reason takes the place of the other rows
            order, shown = [asked], {asked: _around(every[asked].chips, index)}
        else:
            parts = pager.for_rows("start.part", text, _room(len(order), with_ids))
            shown = dict(zip(every, splits.chips_shown(list(every.values()), parts), strict=True))
        sizes = {reference: row.model.tokenizer.vocab_size for reference, row in rows.items()}
        lines = (
            splits.token_row(every[n], shown[n], sizes.get(n)) if n in every else str(real[n]) for n in order
        )
        picture = splits.table(lines, shown.values(), "start-rows")
        show.picture(picture, "splits", "One text, split in several ways")
        show.note(
            f"{view.key(picture)} "
            f"The BPE, WordPiece and Unigram rows were trained here, on {state.corpus_label()}."
        )
    with st.container():  # always there, so that what follows is not rebuilt when a token is clicked
        if index is not None:
            _explain(rows[asked], text, index)
    with st.container(key="hidden-downloads"):
        downloads.rerun_on_arrival(awaited)


def _room(rows: int, with_ids: bool) -> int:
    """For each row's tokens on a slide, in characters. An id is often wider than its token."""
    lines = max(int(_LINES_ON_A_SLIDE / (rows * (1.6 if with_ids else 1))), 1)
    return lines * (_LINE - 24 * with_ids)


def _around(chips: Sequence[str], index: int) -> Sequence[str]:
    return paging.stretch(chips, max(index - 3, 0), _LINE)


def sentence_box() -> str:
    with layout.model_section():
        options.size_control()
    return controls.sentence("Type a sentence", live=True)  # a delay of our own would load pandas


def baselines(text: str) -> list[splits.Row]:
    corpus = state.corpus()
    known = work.run(
        ("words", corpus.fingerprint),
        "Counting words",
        lambda _: set(whole_words(corpus).words),
        size=cost.of_text(corpus),
    )
    return [
        splits.by_character("Characters", "long, but never unknown", text),
        splits.by_word("Words", "short, but often unknown", text, AT_WHITESPACE.split(text), known),
    ]


def our_rows(*, both_rules: bool) -> list[Row]:
    """`both_rules`: WordPiece has a row for the rule that is taught, and one for the rule that works."""
    bpe, wordpiece, unigram = map(options.chosen, ALGORITHMS)
    rules = {"ratio": "as taught: by ratio", "likelihood": "by likelihood gain"}
    wordpieces = (
        [(f"wordpiece:{rule}", remark, replace(wordpiece, rule=rule)) for rule, remark in rules.items()]
        if both_rules
        else [("wordpiece", "takes the longest match", wordpiece)]
    )
    wanted = [
        ("bpe", "merges frequent pairs", bpe),
        *wordpieces,
        ("unigram", "prunes a large vocabulary", unigram),
    ]
    all_settings = [settings for _, _, settings in wanted]
    as_chosen = list(map(models.tokenizer_only, all_settings))
    return [
        Row(Model(f"trained:{name}", ALGORITHMS[shown.algorithm], None, shown), remark, shown is chosen)
        for (name, remark, _), chosen, shown in zip(
            wanted, as_chosen, _at_one_size(as_chosen, all_settings), strict=True
        )
    ]


def _at_one_size(tokenizers: list[Tokenizer], all_settings: list[Settings]) -> list[Tokenizer]:
    """Each preset counts words in its own way, so automatic sizes can differ, which is no fair comparison."""
    size = max(tokenizer.vocab_size for tokenizer in tokenizers)
    if state.on_sample() or size < _REAL_VOCABULARY or all_settings[0].vocab_size:
        return tokenizers
    return [
        tokenizer
        if tokenizer.vocab_size == size
        else models.tokenizer_only(replace(settings, vocab_size=size))
        for tokenizer, settings in zip(tokenizers, all_settings, strict=True)
    ]


def _choose_real_models() -> list[str]:
    chosen = [reference for reference in FEATURED if reference in state.strings(_MODELS)]

    def store(now: list[str]) -> None:
        state.put(_MODELS, now)
        for reference in set(now) - set(chosen):
            _allow_download(reference)

    labels = {reference: featured.label for reference, featured in FEATURED.items()}
    with st.container(key="start-models", horizontal=True, vertical_alignment="center", width="content"):
        st.markdown("Add a real model", width="content")
        controls.pills(_MODELS, "Real models", labels, chosen, store, label_visibility="collapsed")
    return chosen


def _allow_download(reference: str) -> None:
    state.put(_CLICKED, [*state.strings(_CLICKED), reference])
    downloads.forget(reference)  # so that one that failed is tried again


def _real_rows(chosen: Sequence[str]) -> tuple[dict[str, Row | str], list[str]]:
    """For each model its row, or the HTML that says why it has none; and those that are on their way."""
    rows: dict[str, Row | str] = {}
    awaited = []
    for reference in chosen:
        label, about = FEATURED[reference]
        was_clicked = reference in state.strings(_CLICKED)
        try:
            tokenizer = downloads.tokenizer(reference, may_download=was_clicked)
        except ExplorerError as problem:
            rows[reference] = view.failed_row(label, about, reference, str(problem))
            continue
        if tokenizer is not None:
            remark = f"{about} · {ALGORITHMS[tokenizer.algorithm]}"
            rows[reference] = Row(Model(reference, label, reference, tokenizer), remark)
        elif was_clicked:
            rows[reference] = view.loading_row(label, about)
            awaited.append(reference)
        else:
            rows[reference] = view.unopened_row(label, about, reference)
    return rows, awaited


def _listen() -> None:
    """Before anything is drawn, so that a click takes effect in the same run."""
    clicked = assets.component("start")(key="hidden-start", on_clicked_change=lambda: None).clicked
    match clicked:
        case [str(reference), int(index)]:
            state.visit().choices.put_together({_ASKED_MODEL: reference, _ASKED_TOKEN: index})
        case [str(reference)] if reference in FEATURED:
            _allow_download(reference)
        case []:
            state.forget(_ASKED_MODEL, _ASKED_TOKEN)


def _asked_token(ids: dict[str, list[int]]) -> tuple[str, int | None]:
    """The row and the place of the token to explain. It is let go when that row's tokens change."""
    reference = state.choice(_ASKED_MODEL, ["", *ids], "")
    if not reference:
        return "", None
    state.tie(_ASKED_TOKEN, ids[reference])
    return reference, state.choice(_ASKED_TOKEN, range(len(ids[reference])), None)


def _explain(row: Row, text: str, index: int) -> None:
    model = row.model
    with st.container(key="start-why", border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            show.note(f"{model.label}, token {index + 1}")
            with show.settings("start-inspect", width="content"):
                if row.is_as_chosen and st.button("Open in Inspect", type="tertiary"):
                    values = {
                        "inspect.view": "stages",
                        "inspect.model": model.reference,
                        "inspect.text": text,
                    }
                    layout.go_to("inspect", values)
            controls.button(
                "Close", on_click=state.forget, args=(_ASKED_MODEL, _ASKED_TOKEN), type="tertiary"
            )
        if model.reference in FEATURED:  # its first replay builds tables for the whole vocabulary
            key, size = ("stages", model.key, text), model.tokenizer.vocab_size
            stages = work.run(key, "Replaying the model", lambda _: follow(model.tokenizer, text), size=size)
        else:
            stages = follow(model.tokenizer, text)
        # With a reference it would offer to step through the word, which replaces the visitor's sentence.
        why.draw(model._replace(reference=""), stages, index, allow_special=False)
