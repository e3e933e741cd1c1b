"""The candidate pairs of one step: as a table, as a plot, and as a sentence about the winner."""

import math
from typing import Any

import numpy as np

from explorer.engine.arrays import Array
from explorer.engine.merging.table import PairTable
from explorer.engine.settings import RULES
from explorer.engine.vocabulary import Vocabulary
from explorer.views import charts, tokens
from explorer.views.escaping import for_plotly

RULE_COLOURS = {"frequency": charts.BLUE, "ratio": charts.ORANGE, "likelihood": charts.PINK}
_MARKERS = {"frequency": "square", "ratio": "diamond", "likelihood": "star"}
_PLOT_CELLS = 18  # along each axis; the pairs in one cell share a dot, since each dot takes time to draw
_FAR_RARER = 20  # times


def fraction(count: int, left_count: int, right_count: int) -> str:
    common = math.gcd(count, left_count * right_count)
    return f"{count // common}/{left_count * right_count // common}"


def score_columns(table: PairTable, labels: Array, rule: str, search: str = "") -> dict[str, Any]:
    """Best first. `search` keeps the pairs whose two tokens, or the token that they make, contain it."""
    rows = table.order(rule)
    if wanted := [tokens.visible(part) for part in search.split()]:
        spelled = zip(labels[table.pairs["left"][rows]], labels[table.pairs["right"][rows]], strict=True)
        texts = (f"{left} {right} {left}{right.removeprefix('##')}" for left, right in spelled)
        rows = rows[np.array([all(part in text for part in wanted) for text in texts], bool)]
    counts = [table.pairs[field][rows] for field in ("count", "left_count", "right_count")]
    return {
        "Rank": table.ranks[rule][rows],
        "A": labels[table.pairs["left"][rows]],
        "B": labels[table.pairs["right"][rows]],
        **dict(zip(["count(A,B)", "count(A)", "count(B)"], counts, strict=True)),
        "Fraction": list(map(fraction, *(column.tolist() for column in counts))),
        "Ratio": table.scores["ratio"][rows],
        "Gain": table.scores["likelihood"][rows],
        **{f"{other.capitalize()} rank": table.ranks[other][rows] for other in RULES if other != rule},
    }


def contrast_with_bpe(table: PairTable, vocabulary: Vocabulary, rule: str) -> str:
    """What BPE would merge here, and why this rule does or does not."""
    if rule == "frequency":
        return "<p>This is BPE's own rule, so BPE would merge the same pair. Only the ## marking differs.</p>"
    ours, theirs = (int(table.ranks[name].argmin()) for name in (rule, "frequency"))
    left, right, count, left_count, right_count, score = table.pairs[theirs].tolist()
    pair = f"{tokens.chip(vocabulary, left)} + {tokens.chip(vocabulary, right)}"
    if ours == theirs:
        return f"<p>BPE would merge the same pair: {pair} is also the most frequent, with {count:,}.</p>"
    best = table.pairs[ours]
    if theirs in table.winners(rule):
        why = "It ties for the best score here, and loses only by the tie rule."
    elif rule == "ratio" and best["count"] * _FAR_RARER <= count:
        return (
            f"<p><b>Rare symbols win</b>, since the ratio divides by both counts: {_ratio(best)} for a pair "
            f"seen {_times(best['count'])}. BPE would merge {pair}, which occurs {_times(count)}, but "
            f"scores only {_ratio(table.pairs[theirs])}.</p>"
        )
    elif rule == "ratio":
        why = (
            f"Its halves are common anyway ({left_count:,} and {right_count:,}), so it scores only "
            f"{_ratio(table.pairs[theirs])}, against {_ratio(best)} for a pair "
            f"that occurs {_times(best['count'])}."
        )
    else:
        why = (
            f"Its halves are common apart too ({left_count:,} and {right_count:,} in all), so it gains "
            f"{score:,.2f} nats, against {best['score']:,.2f} for a pair that occurs {_times(best['count'])}."
        )
    return f"<p>BPE would merge {pair}, which occurs {_times(count)}. {why}</p>"


def count_against_score(table: PairTable, labels: Array, rule: str) -> charts.Chart:
    """The last three traces mark each rule's choice, and static/merging.css hides them under Predict."""
    gain = rule == "likelihood"
    counts, scores = table.scores["frequency"], table.scores["likelihood" if gain else "ratio"]
    cells = _cell(np.log(counts)) * (_PLOT_CELLS + 1) + _cell(scores if gain else np.log(scores))
    _, rows, sharing = np.unique(cells, return_index=True, return_counts=True)

    def name(row: int) -> str:
        return for_plotly(" + ".join(tokens.shorten(labels[id], 12) for id in table.pairs[row].tolist()[:2]))

    def hover(row: int, others: int = 0) -> str:
        arithmetic = "{:,} / ({:,} × {:,})".format(*table.pairs[row].tolist()[2:5])
        detail = f"gain {scores[row]:,.2f}" if gain else f"{arithmetic} = {scores[row]:.3g}"
        return f"{name(row)}<br>{detail}" + (f"<br>and {others:,} more pairs here" if others else "")

    def dots(chosen: Any, **style: Any) -> dict[str, Any]:
        where = {"x": counts[chosen].tolist(), "y": scores[chosen].tolist()}
        return {"type": "scatter", "mode": "markers", "hoverinfo": "text", **where, **style}

    sizes = (7 if len(rows) > 50 else 11) + 1.6 * np.log(sharing)
    traces = [
        dots(
            rows,
            showlegend=False,
            hovertext=[
                hover(row, more - 1) for row, more in zip(rows.tolist(), sharing.tolist(), strict=True)
            ],
            marker={
                "color": charts.GREY,
                "opacity": 0.6,
                "size": sizes.round(1).tolist(),
                "line": {"width": 0},
            },
        )
    ]
    if not gain:
        ends = [counts.min(), counts.max()]
        line = {"color": charts.GREY, "dash": "dot"}
        ceiling = {"x": ends, "y": [1 / end for end in ends], "showlegend": False}
        traces.append({"type": "scatter", "mode": "lines", "hoverinfo": "skip", "line": line, **ceiling})
    for size, other in zip((20, 17, 14), RULES, strict=True):
        row = int(table.ranks[other].argmin())
        marker = {"color": RULE_COLOURS[other], "symbol": _MARKERS[other], "size": size}
        traces.append(dots([row], name=f"{other}: {name(row)}", hovertext=[hover(row)], marker=marker))
    return charts.figure(
        traces,
        height=350,
        margin=charts.MARGINS | {"t": 30, "b": 55},
        xaxis=charts.axis("count(A,B)", **_logarithmic(counts)),
        yaxis=charts.axis("Gain in nats") if gain else charts.axis("Ratio", **_logarithmic(scores)),
    )


def _logarithmic(values: Array) -> dict[str, Any]:
    """A tick at each power of ten, unless that would leave a small corpus with hardly any."""
    if values.max() > 100 * values.min():
        return {"type": "log", "dtick": 1, "exponentformat": "e" if values.min() < 1 else "B"}
    digits = range(1, 10) if values.max() < 5 * values.min() else (1, 2, 5)
    first = math.floor(math.log10(values.min()))
    ticks = [digit * 10.0**power for power in range(first, first + 4) for digit in digits]
    return {"type": "log", "tickvals": ticks, "ticktext": [f"{tick:,g}" for tick in ticks]}


def _cell(values: Array) -> Array:
    return np.round((values - values.min()) / (np.ptp(values) or 1) * _PLOT_CELLS).astype(int)


def _ratio(pair: Any) -> str:
    exact = fraction(*pair.tolist()[2:5])
    return exact if len(exact) < 8 else np.format_float_positional(pair["score"], 2, fractional=False)


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count:,} times"
