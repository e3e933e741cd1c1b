"""A merge run as a whole: its list of merges, and how the corpus shrank."""

from typing import Any

import numpy as np

from explorer.engine import BPETokenizer, MergeRun
from explorer.engine.arrays import Array
from explorer.engine.vocabulary import Vocabulary
from explorer.views import charts, tokens

_POINTS = 300


def all_labels(vocabulary: Vocabulary, bytes_as: str = "text") -> Array:
    return np.array([tokens.label(vocabulary, id, bytes_as) for id in range(len(vocabulary))], object)


def merge_list(tokenizer: BPETokenizer, labels: Array, run: MergeRun | None) -> dict[str, Any]:
    left, right, made = labels[tokenizer.merges.T]
    columns = {"Merge": tokenizer.ranks + 1, "A": left, "B": right, "Makes": made}
    return columns | ({"Count": run.leaders["count"][:, 0]} if run else {})


def length_curve(run: MergeRun, last: int, height: int) -> charts.Chart:
    """The corpus's length up to the player's `last` step."""
    steps = np.unique(np.append(np.geomspace(1, max(last, 1), _POINTS).round(), 0).clip(max=last).astype(int))
    curve = {"x": steps.tolist(), "y": run.lengths[steps].tolist(), "line": {"color": charts.BLUE}}
    hover = "%{y:,} tokens after %{x:,} merges<extra></extra>"
    return charts.figure(
        [{"type": "scatter", "mode": "lines", "hovertemplate": hover, **curve}],
        height=height,
        xaxis=charts.axis("Merges", range=[0, max(last, 1)]),
        yaxis=charts.axis("Tokens in the corpus", rangemode="tozero"),
        shapes=charts.following(0, last),
    )


def first_repeated_merges(run: MergeRun, most: int) -> str:
    """The first merges of pairs that occur more than once. The rest are accidents of a single word."""
    counts = run.leaders["count"][:, 0]
    rows = (
        f"<div class='word'><span class='times'>{number + 1:,}</span><span class='toks'>"
        f"{tokens.chip(run.vocabulary, run.base_size + number)}"
        f"<span class='times'>{counts[number]:,} ×</span></span></div>"
        for number in np.flatnonzero(counts > 1)[:most].tolist()
    )
    return f"<div class='word-list'>{''.join(rows)}</div>"
