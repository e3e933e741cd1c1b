"""Unigram training as an animation: a frame for the seeds, and one for each round of fitting and pruning."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from explorer.engine.inspection.alignment import shared_start
from explorer.engine.unigram.history import History, Resplit, Standing
from explorer.engine.vocabulary import BYTE_PIECES
from explorer.engine.wording import counted, signed
from explorer.views import markup, tokens
from explorer.views.animation import Animation, from_frames
from explorer.views.paging import ELLIPSIS, stretch
from explorer.views.unigram.probabilities import amount, precise_amount

_EACH_SIDE = 3  # pieces shown on each side of the cut
_MOST_CHARACTERS, _MOST_SEEDS, _MOST_RESPLITS, _MOST_BARS = 44, 36, 3, 60
_TEXT_ROOM = 66  # characters
_BYTES = frozenset(BYTE_PIECES)


class FrameParts(NamedTuple):
    """The parts of a frame that do not depend on the user's text."""

    head: str
    main: str
    side: str


def frame_parts(history: History) -> list[FrameParts]:
    return [_seeds(history), *(_round(history, round) for round in range(len(history.rounds)))]


def rounds_animation(history: History, made: Sequence[FrameParts], text: str) -> Animation:
    """Each frame splits the text by the vocabulary that its step leaves behind."""
    among, last = history.seeds_in(history.run.settings.splitter.split(text)), len(history.rounds)
    frames, before = [], None
    for step, parts in enumerate(made):
        record = history.rounds[min(step, last - 1)]
        scores = record.scores if step == last else record.start_scores
        pieces = history.tokenizer(min(step, last - 1), scores, among).tokenize(text)
        changed = [piece for piece in pieces if before is not None and piece not in before]
        yours = tokens.row(
            stretch([chip(history, piece, "lit" * (piece in changed)) for piece in pieces], 0, _TEXT_ROOM)
        )
        hidden = "solved" if step == last else "answer" * (step > 0)
        frames.append(
            f"{parts.head}<div class='round-body'><div>{parts.main}</div><div class='{hidden}'>"
            f"<h2>Your text: {counted(len(pieces), 'token')}</h2>"
            f"<p class='yours'>{yours}</p>{parts.side}</div></div>"
        )
        before = set(pieces)
    return from_frames(frames)


def chip(history: History, piece: str, classes: str = "") -> str:
    if piece not in history.seed_of:
        return tokens.text_chip(piece, "byte" if piece in _BYTES else "unknown")
    return tokens.piece_chip(piece, history.run.settings.notation, classes)


def chips(history: History, pieces: Iterable[str]) -> str:
    return tokens.row(chip(history, piece) for piece in pieces)


def resplit_rows(history: History, resplits: Iterable[Resplit]) -> str:
    """Of a long word, only the part that changed."""
    rows = []
    for before, after in resplits:
        start = max(shared_start(before, after) - 2, 0)
        end = max(shared_start(before[::-1], after[::-1]) - 2, 0)
        old, new = (chips(history, pieces[start : len(pieces) - end]) for pieces in (before, after))
        rows.append(f"<p class='resplit'>{ELLIPSIS * bool(start)}{old} → {new}{ELLIPSIS * bool(end)}</p>")
    return "".join(rows)


def loss_heading(history: History) -> str:
    """The columns that `loss_cells` fills: the terms of the loss, in the order of its formula."""
    cost = history.run.settings.token_cost
    names = ["Uses", "× (log p", "− log p without it)"]
    names += [f"+ {cost:g} × tokens added"] * bool(cost) + ["= Loss"]
    names += ["Exact likelihood lost" if cost else "Exact loss"] * (history.exact_losses(0) is not None)
    return markup.number_headings(*names)


def loss_cells(history: History, standing: Standing) -> str:
    figures = [signed(standing.split_score, 3)]
    if history.run.settings.token_cost:
        figures.append(precise_amount(standing.tokens_added))
    figures.append(f"<b>{amount(standing.loss)}</b>")
    if history.exact_losses(0) is not None:
        figures.append(f"<span class='muted'>{amount(standing.exact_likelihood_lost or 0)}</span>")
    if standing.fate == "protected":
        figures = ["–"] * len(figures)
    return markup.number_cells(precise_amount(standing.uses), signed(standing.score, 3), *figures)


def _seeds(history: History) -> FrameParts:
    counts, characters = history.run.seeds.counts, history.characters
    commonest = characters + np.argsort(-counts[characters:], kind="stable")[:_MOST_SEEDS]
    listed = tokens.row(
        f"<span class='seed'>{chip(history, history.pieces[seed])}<small>{counts[seed]:,.0f}</small></span>"
        for seed in commonest.tolist()
    )
    main = (
        f"<h2>{counted(len(counts) - characters, 'substring')}, commonest first, with counts</h2>"
        f"<p>{listed}</p><p class='note'>A seed's first probability is its count over the total, "
        f"{counts.sum():,.0f}. Each round refits the probabilities by EM, then prunes the pieces that the "
        "corpus would miss least.</p>"
    )
    return FrameParts(
        _head(history, 0, f"Start with {counted(len(counts), 'seed')}"), main, _protected(history)
    )


def _round(history: History, round: int) -> FrameParts:
    size, cut = len(history.rounds[round].seeds), history.cut(round)
    if cut == size:
        return _last_round(history)
    ranks = range(max(cut - _EACH_SIDE, history.characters), min(cut + _EACH_SIDE, size))
    standings = history.standings(round, [*ranks, size - 1] if size > ranks.stop else ranks)
    kept = [standing for standing in standings if standing.fate == "kept"]
    line = f"<tr class='cut'><td colspan='8'>✂ {cut:,} kept above, {size - cut:,} pruned below</td></tr>"
    rows = [_row(history, standing) for standing in standings]
    if size - 1 > ranks.stop:
        rows.insert(
            -1, f"<tr class='gap'><td colspan='8'>{size - 1 - ranks.stop:,} more, then the last:</td></tr>"
        )
    rows.insert(len(kept), line)
    # Losses next to the cut are too close to guess between, so the question sets the last against the first.
    choices = history.standings(round, sorted({*range(history.characters, cut)[:_EACH_SIDE], size - 1}))
    guess = (
        "<p class='question guess'>Which of these would the corpus miss least?<br>"
        f"<span class='large'>{chips(history, sorted(standing.piece for standing in choices))}</span></p>"
    )
    resplits = history.resplits_of_round(round)[:_MOST_RESPLITS]
    side = "<h2>Words that lost a piece</h2>" + (
        resplit_rows(history, resplits)
        or "<p class='note'>None found: these pieces were seldom on a best path.</p>"
    )
    head = _head(history, round + 1, f"Round {round + 1}: {size:,} → {counted(cut, 'piece')}")
    return FrameParts(head, f"{guess}<div class='answer'>{_table(history, rows)}</div>", side)


def _last_round(history: History) -> FrameParts:
    round = len(history.rounds) - 1
    size = history.cut(round)
    highest = history.standings(round, range(history.characters, size)[: 2 * _EACH_SIDE + 1])
    main = "<p>Only the characters are left.</p>"
    if highest:
        main = "<h2>The pieces that the corpus would miss most</h2>"
        main += _table(history, [_row(history, standing) for standing in highest])
    main += (
        f"<p class='note'>With {counted(history.run.corpus.first_symbol, 'reserved token')} (unknown, "
        f"special or byte), the vocabulary size is {history.run.tokenizer.vocab_size:,}.</p>"
    )
    headline = f"Round {round + 1}: a last fit of {counted(size, 'piece')}"
    return FrameParts(_head(history, round + 1, headline), main, _protected(history))


def _table(history: History, rows: Iterable[str]) -> str:
    head = markup.headings("Piece", "Without it") + loss_heading(history)
    return markup.scrolling(markup.table(head, rows, "cut-table"))


def _row(history: History, standing: Standing) -> str:
    piece = chip(history, standing.piece, "struck" * (standing.fate == "pruned"))
    return (
        f"<tr><td>{piece}</td><td>{chips(history, standing.split)}</td>{loss_cells(history, standing)}</tr>"
    )


def _protected(history: History) -> str:
    shown = history.pieces[: min(history.characters, _MOST_CHARACTERS)]
    more = ELLIPSIS * (history.characters > len(shown))
    return (
        f"<h2>Protected: {counted(history.characters, 'character')}, so that every word keeps a path</h2>"
        f"<p class='protected'>{chips(history, shown)}{more}</p>"
    )


def _head(history: History, step: int, headline: str) -> str:
    """The headline, the corpus's log-likelihood, and a bar for the size after each step."""
    sizes = [len(record.seeds) for record in history.rounds] + [len(history.rounds[-1].seeds)]
    stride = len(sizes) // _MOST_BARS + 1
    bars = "".join(
        f"<i class='{'now' if step <= index < step + stride else 'past' * (index < step)}' "
        f"style='height:{100 * sizes[index] / sizes[0]:.1f}%'></i>"
        for index in range(0, len(sizes), stride)
    )
    likelihood = (
        history.rounds[step - 1].log_likelihoods[-1] if step else history.rounds[0].log_likelihoods[0]
    )
    return (
        f"<div class='round-head'><p class='headline'>{headline}</p>"
        f"<span class='totals'><span>Log-likelihood <b>{amount(likelihood)}</b></span></span>"
        f"<span class='shrinking' aria-hidden='true'>{bars}</span></div>"
    )
