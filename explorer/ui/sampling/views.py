"""The three views of sampling."""

from html import escape

import numpy as np
import streamlit as st

from explorer.engine import ExplorerError
from explorer.engine.merging.bpe import BPETokenizer
from explorer.engine.settings import ALGORITHMS
from explorer.engine.unigram.draws import Tally, count_tokens, tally, tally_dropout
from explorer.engine.wording import counted, signed
from explorer.ui import controls, layout, model_panel, models, pager, show, state, work
from explorer.ui.models import Model
from explorer.ui.sampling import settings
from explorer.views import markup
from explorer.views.charts import ALGORITHM_COLOURS, cursor_at
from explorer.views.unigram import paths, sampling
from explorer.views.unigram.sampling import Group

_BARS, _BARS_BESIDE = 10, 6
_EPOCHS, _PROJECTED_EPOCHS = 7, 5
_EPOCH_ROOM = 75  # characters
_PATHS_TO_GO_ON = 5
_PICTURES = {"splits": "Splits", "spread": "Length and variety"}
_ABRIDGED = "A long split is named by the tokens that the first lacks."
_HEIGHT = 400
_ALPHAS = (
    settings.HIGHEST_ALPHA * np.linspace(0, 1, 61) ** 2
).tolist()  # closest where the curve is steepest


def histogram(model: Model) -> None:
    if layout.picture("sampling.picture", _PICTURES) == "splits":
        _splits(model)
    else:
        _spread(model)


def _splits(model: Model) -> None:
    setup = settings.setup(model, temperature=True)
    counts = work.remember(("tally", setup.key), lambda: tally(setup.sampler, setup.draws, setup.seed, _BARS))
    question = "How often will the best path be drawn?"
    if _guessing("sampling.reveal", setup, question, setup.sampler.alpha, setup.sampler.nbest):
        show.html(paths.probabilities_table(paths.listed(setup.sampler.lattice, _PATHS_TO_GO_ON)))
        return
    group = _group("Unigram", model, counts)
    summary = sampling.describe(counts) + f" {_ABRIDGED}" * sampling.is_abridged(group)
    show.chart(sampling.histogram([group], _height(), rows=6), "histogram", "How often each split was drawn")
    show.html(f"<p>{escape(summary)}</p>")
    _explain(
        "A path is drawn in proportion to its probability raised to the power α. At 0 all paths are equally "
        "likely, at 1 they follow the model, and as α grows only the best is left."
    )


def _spread(model: Model) -> None:
    setup = settings.setup(model, sentence=True, temperature=True)
    sampler, lattice = setup.sampler, setup.sampler.lattice
    exact, drawn = work.remember(
        ("token counts", setup.key),
        lambda: (sampler.token_counts(), count_tokens(lattice, sampler.draw(setup.draws, setup.seed))),
    )
    entropies = work.remember(
        ("entropies", model.key, setup.text, sampler.nbest), lambda: sampler.entropies(_ALPHAS)
    )
    if _guessing("sampling.spread.reveal", setup, "As α falls, do the draws get longer or shorter?"):
        return
    (entropy,), best = sampler.entropies([sampler.alpha]), len(lattice.best().ids)
    mean = float(exact @ np.arange(len(exact)))
    left, right = st.columns(2, gap="medium")
    with left:
        lengths = f"A draw has {signed(mean)} tokens on average, and the best path has {best:,}."
        show.chart(
            sampling.token_counts(drawn, exact, best, _height() - 30), "token-counts", "Tokens in a draw"
        )
        show.html(f"<p>{lengths}</p>")
    with right:
        variety = sampling.describe_variety(entropy, sampler.path_count())
        curve = sampling.entropy_curve(_ALPHAS, entropies, _height() - 30)
        show.chart(curve, "entropy", "Entropy against α", following=True)
        show.html(f"{cursor_at(sampler.alpha / _ALPHAS[-1])}<p>At α = {sampler.alpha:g}, {variety}</p>")


def epochs(model: Model) -> None:
    if not state.is_set("lesson"):
        show.html(
            "<p>A model that always gets the same split is thrown by a typo or a rare word. So in training "
            "it can get a fresh split each time it meets a text: this is <b>subword regularisation</b>.</p>"
        )
    setup = settings.setup(model, sentence=True, many=False)
    drawn = setup.sampler.draw(_EPOCHS, setup.seed)[: _PROJECTED_EPOCHS if state.projecting() else None]
    key = markup.note("Tokens in colour are those that the best path does not have.")
    parts = pager.for_rows("sampling.part", setup.text, _EPOCH_ROOM)
    show.picture(sampling.epochs(setup.sampler.lattice.best(), drawn, parts) + key, "epochs")


def dropout(model: Model) -> None:
    setup = settings.setup(model)
    with layout.model_section(), st.expander("BPE and WordPiece tokenizers"):
        references = [
            model_panel.choose(f"{a}.model", f"{ALGORITHMS[a]} tokenizer", a) for a in ("bpe", "wordpiece")
        ]
    bpe, wordpiece = map(models.get, references)
    merger, text = bpe.tokenizer, setup.text
    if not isinstance(merger, BPETokenizer):
        raise ExplorerError(f"{bpe.label} is not a BPE tokenizer. Pick another in the sidebar.")
    with setup.sliders:
        chance = controls.slider("sampling.dropout", "BPE-dropout", 0.0, 1.0, 0.1, 0.01)
    sampled, dropped = work.remember(
        ("dropout", setup.key, bpe.key, chance),
        lambda: (
            tally(setup.sampler, setup.draws, setup.seed, _BARS_BESIDE),
            tally_dropout(merger, text, chance, setup.draws, setup.seed, _BARS_BESIDE),
        ),
    )
    question = "Which of Unigram, WordPiece, BPE and BPE-dropout can split one text in several ways?"
    if _guessing("sampling.dropout.reveal", setup, question, bpe.key, wordpiece.key):
        return
    sides = {
        "unigram-draws": [
            _group("WordPiece: always the same", wordpiece, _single(wordpiece, text, setup.draws)),
            _group(
                f"Unigram at α = {setup.sampler.alpha:g}: {counted(sampled.distinct, 'split')}",
                model,
                sampled,
            ),
        ],
        "dropout-draws": [
            _group("BPE: always the same", bpe, _single(bpe, text, setup.draws)),
            _group(f"BPE-dropout at {chance:g}: {counted(dropped.distinct, 'split')}", bpe, dropped),
        ],
    }
    for column, (name, groups) in zip(st.columns(2), sides.items(), strict=True):
        with column:
            figure = sampling.histogram(groups, _height(), rows=_BARS_BESIDE + 4)
            show.chart(figure, name, ". ".join(group.title for group in groups))
    if any(sampling.is_abridged(group) for groups in sides.values() for group in groups):
        show.note(_ABRIDGED)
    _explain(
        f"BPE-dropout passes over each merge on offer with probability {chance:g}. "
        "It gives a split no probability, so only Unigram has exact chances (◆)."
    )


def _guessing(name: str, setup: settings.Setup, question: str, *about: object) -> bool:
    return controls.guessing(name, "Reveal", question, about=(setup.model.key, setup.text, *about))


def _height() -> int:
    """Of a chart. Under Predict, a button takes some of its room."""
    return _HEIGHT - 45 * state.predicting()


def _single(model: Model, text: str, draws: int) -> Tally:
    return Tally([tuple(model.tokenizer.encode(text))], [draws], None, 0, 1)


def _group(title: str, model: Model, counts: Tally) -> Group:
    return Group(title, ALGORITHM_COLOURS[model.tokenizer.algorithm], model.tokenizer.vocabulary, counts)


def _explain(text: str) -> None:
    with show.settings("explanation"):
        show.note(text)
    show.caption(text)
