"""Taking the chosen tokenizer away: as it was compared, or trained again on the whole corpus."""

import streamlit as st

from explorer.engine import Settings
from explorer.engine.metrics.groups import reweighted
from explorer.engine.metrics.ranking import Entry, rank
from explorer.engine.training import train_with
from explorer.ui import controls, cost, layout, models, show, state, work
from explorer.ui.compare import languages
from explorer.ui.compare.lineup import Lineup
from explorer.ui.inspect import export
from explorer.ui.models import Model

_AS_COMPARED = "This is the tokenizer that was compared, so it gives the ids shown in the other views."
_RETRAINED = (
    "This is a new tokenizer, trained on the whole corpus. Its ids differ from those in the other views."
)


def offer(lineup: Lineup) -> None:
    order = rank(lineup.entries, lineup.scores(), lineup.bootstrap).order
    labels = {reference: entry.label for reference, entry in lineup.picked.items()}
    best = list(labels)[next(iter(order), 0)]
    temperature, holds_out = 1.0, lineup.split.source == "share"
    whole_corpus = not holds_out  # then the compared tokenizer has seen all of it
    with st.container(horizontal=True, gap="medium", vertical_alignment="bottom"):
        chosen = controls.select("compare.export", "Tokenizer to export", labels, best, width=270)
        entry = lineup.picked[chosen]
        if entry.settings and len(state.corpus().documents) > 1:
            temperature = languages.temperature_control()
        if entry.settings and holds_out and temperature == 1:
            whole_corpus = controls.toggle("compare.retrain", "Train again, with the test text put back")
    if entry.settings and (whole_corpus or temperature != 1):
        model = _on_whole_corpus(entry, entry.settings, temperature)
        weighting = f" at temperature {temperature:g}" * (temperature != 1)
        layout.subtitle(
            f"{entry.label} on {state.corpus_label()}{weighting} · {model.tokenizer.vocab_size:,} tokens"
        )
        if holds_out or temperature != 1:
            show.notice(_RETRAINED)
    else:
        model = Model(entry.reference, entry.label, entry.key, entry.tokenizer)
        if entry.origin == "trained":
            show.note(_AS_COMPARED)
        else:
            layout.subtitle(f"{entry.label} · {entry.tokenizer.vocab_size:,} tokens")
    export.offer(model, temperature)


def _on_whole_corpus(entry: Entry, settings: Settings, temperature: float) -> Model:
    if temperature == 1:
        return models.trained(settings)
    corpus = state.corpus()
    key = ("run", corpus.fingerprint, settings, temperature)
    run = work.run(
        key,
        "Training again",
        lambda progress: train_with(reweighted(corpus, temperature), settings, progress),
        size=cost.of_training(corpus, settings),
    )
    return Model("", entry.label, key, run.tokenizer, run)
