"""An E-step for one word: each path's share, the counts that follow, and the M-step that uses them."""

import math
from collections.abc import Mapping
from html import escape
from typing import NamedTuple

import numpy as np

from explorer.engine.unigram.exact_loss import exact_losses, is_small
from explorer.engine.unigram.lattice import Lattice
from explorer.engine.wording import count, percent
from explorer.views import markup
from explorer.views.unigram import paths
from explorer.views.unigram.probabilities import PRODUCTS, amount, probability

MOST_ROWS = 40


class Update(NamedTuple):
    """What one pass over the whole corpus makes of a piece."""

    expected_count: float
    pseudo_count: float
    new_score: float


def shares_table(lattice: Lattice, most: int = MOST_ROWS, room: float = paths.TELLING_ROOM) -> str:
    """In at most `most` rows, of which the last stands for the paths that do not fit."""
    listed = paths.listed(lattice, most - (lattice.path_count() > most))
    total, others = lattice.log_total(), lattice.path_count() - len(listed)
    shares = [math.exp(path.log_prob - total) for path in listed]
    rows = [
        f"<tr><td>{paths.telling_chips(path, listed[0], room)}</td><td class='number' "
        f"title='{paths.working(path, PRODUCTS)}'>{probability(path.log_prob)}</td>{_share(share)}</tr>"
        for path, share in zip(listed, shares, strict=True)
    ]
    if others:
        rows.append(
            f"<tr><td colspan='2'>{count(others)} more</td>{_share(max(1 - math.fsum(shares), 0))}</tr>"
        )
    head = markup.headings("Path") + markup.number_headings("Probability", "Share")
    return _section(f"1. Each path's share of the total, {probability(total)}", head, rows)


def counts_table(
    lattice: Lattice, occurrences: int = 1, updates: Mapping[str, Update] | None = None, most: int = MOST_ROWS
) -> str:
    """With `updates`, the table goes on from this word to the corpus and the M-step.

    Without them it gives the log-likelihood that this word would lose if the piece were pruned.
    """
    alone = not updates and is_small(lattice.words)
    lost = exact_losses(lattice.tokenizer, lattice.words, np.ones(len(lattice.words))) if alone else None
    expected = lattice.expected_counts()
    first = {edge.id: index for index, edge in reversed(list(enumerate(lattice.edges)))}
    rows, listed = [], most - (len(expected) > most)
    for id in sorted(expected, key=lambda id: -expected[id])[:listed]:
        edge = lattice.edges[first[id]]
        cells = [f"<b>{amount(expected[id])}</b>"]
        if updates:
            update = updates[edge.piece]
            cells += map(amount, (occurrences * expected[id], update.expected_count, update.pseudo_count))
            cells.append(f"{probability(edge.score)} → <b>{probability(update.new_score)}</b>")
        else:
            cells.append(probability(edge.score))
        if lost is not None:
            cells.append(amount(lost[id]) if edge.end - edge.start > 1 else "protected")
        rows.append(f"<tr><td>{paths.edge_chip(lattice, first[id])}</td>{markup.number_cells(*cells)}</tr>")
    if len(expected) > listed:
        rows.append(f"<tr><td colspan='2'>{len(expected) - listed:,} more</td></tr>")
    names = [
        "In this word",
        *([f"×&nbsp;{occurrences:,}", "In all words", "Pseudo-count"] if updates else []),
        "Probability",
    ]
    names += ["Log-likelihood lost without it"] * alone
    head = markup.headings("Piece") + markup.number_headings(*names)
    return _section("2. A piece's expected count: the shares of the paths that use it, added up", head, rows)


def _section(title: str, head: str, rows: list[str]) -> str:
    return f"<section><h2>{title}</h2>{markup.scrolling(markup.table(head, rows), 'tall')}</section>"


def _share(share: float) -> str:
    return f"<td class='number share' style='--share:{share:.1%}'>{escape(percent(share))}</td>"
