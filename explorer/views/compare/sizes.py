"""Cost against vocabulary size, and what each size asks of a model."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from explorer.engine.metrics.ranking import Entry
from explorer.engine.metrics.sizes import Curve, attention_cost, embedding_parameters
from explorer.views import charts, markup
from explorer.views.compare import cells
from explorer.views.escaping import for_plotly

_MOST_TICKS = 12
_TOO_SMALL = "n/a: too few ids for that tokenizer's base symbols and special tokens."
_STOPS = "“Stops at” is the largest vocabulary that the corpus gives that tokenizer."
EXACTNESS = (
    "Each line is one training run. BPE and WordPiece pass through every smaller vocabulary, so their "
    "points are exactly what separate runs give. Unigram's (≈, dashed) are cut from the rounds of one larger "
    "run, so a separate run differs a little."
)


def size_chart(
    entries: Sequence[Entry],
    curves: Mapping[int, Curve],
    costs: Mapping[int, int],
    width: int,
    chosen: int | None,
) -> charts.Chart:
    """By its index, an entry has a line in `curves`, one point in `costs`, or neither."""
    traces: list[dict[str, Any]] = []
    for index, entry in enumerate(entries):
        point = {entry.tokenizer.vocab_size: costs[index]} if index in costs else {}
        curve = curves.get(index, Curve(point, exact=True))
        if not curve.costs:
            continue
        remark = " (trained on this text)" if entry.origin == "seen" else "" if curve.exact else " ≈"
        remark += ", changes the text" * (not curve.lossless)
        marker = cells.marker(index) | ({} if index in curves else {"size": 13})
        traces.append(
            {
                "type": "scatter",
                "mode": "lines+markers" if index in curves else "markers",
                "name": for_plotly(entry.label) + remark,
                "x": list(curve.costs),
                "y": list(curve.costs.values()),
                "customdata": [_millions(embedding_parameters(size, width)) for size in curve.costs],
                "hovertemplate": "%{y:,} tokens at %{x:,} ids<br>%{customdata} embedding parameters",
                "marker": marker,
                "line": {"color": marker["color"], "dash": "solid" if curve.exact else "dash"},
            }
        )
    ticks: list[int] = []
    sizes = sorted({size for trace in traces for size in trace["x"]})
    for size in sizes:
        apart = max(1.3, (sizes[-1] / sizes[0]) ** (1 / _MOST_TICKS))
        ticks += [size] if not ticks or size >= apart * ticks[-1] else []
    guide = {"type": "line", "x0": chosen, "x1": chosen, "yref": "paper", "y0": 0, "y1": 1}
    return charts.figure(
        traces,
        height=340,
        showlegend=True,
        xaxis=charts.axis("Vocabulary size (log scale)", type="log", tickvals=ticks, tickformat=","),
        yaxis=charts.axis("Cost in tokens (log scale)", type="log", tickformat=","),
        shapes=[guide | {"line": {"color": charts.GREY, "width": 1, "dash": "dot"}}] if chosen else [],
    )


def without_curve(entries: Sequence[Entry], curves: Mapping[int, Curve]) -> list[int]:
    """The entries that are one point of the chart."""
    return [i for i, entry in enumerate(entries) if i not in curves and entry.origin != "baseline"]


def point_table(entries: Sequence[Entry], costs: Mapping[int, int], width: int) -> str:
    """The entries of `costs`, from the smallest vocabulary to the largest."""
    if not costs:
        return ""
    rows = []
    for index in sorted(costs, key=lambda index: entries[index].tokenizer.vocab_size):
        parameters = _millions(embedding_parameters(entries[index].tokenizer.vocab_size, width))
        rows.append(cells.entry_row(entries[index], map(cells.number, [parameters, f"{costs[index]:,}"])))
    names = [f"Embedding parameters (× {width:,})", "Cost in tokens"]
    return cells.table(
        "Tokens at each tokenizer's own size",
        [cells.heading("Tokenizer", ""), *map(cells.heading, names)],
        rows,
    )


class AttentionReference(NamedTuple):
    cost: int
    entry: int
    size: int


def attention_reference(curves: Mapping[int, Curve], chosen: int) -> AttentionReference:
    """The cheapest point in the row nearest to the chosen size."""
    size = min(_row_sizes(curves), key=lambda size: abs(size - chosen))
    costs = ((curve.cost_at(size), index) for index, curve in curves.items())
    return min(AttentionReference(cost, index, size) for cost, index in costs if cost is not None)


def size_table(entries: Sequence[Entry], curves: Mapping[int, Curve], width: int, chosen: int) -> str:
    if not (sizes := _row_sizes(curves)):
        return ""
    reference = attention_reference(curves, chosen)
    headings = [cells.heading("Vocabulary size", ""), cells.heading(f"Embedding parameters (× {width:,})")]
    contenders, rows = [curve for curve in curves.values() if curve.lossless] or list(curves.values()), []
    for size in sizes:
        rivals = [cost for curve in contenders if (cost := curve.cost_at(size)) is not None]
        lowest = min(rivals) if len(rivals) > 1 else None
        drawn = "".join(
            _cost_cell(curve, size, reference.cost, lowest if curve in contenders else None)
            for curve in curves.values()
        )
        parameters = cells.number(_millions(embedding_parameters(size, width)))
        look = "chosen" * (size == reference.size)
        rows.append(f"<tr class='{look}'>{cells.named(f'{size:,}')}{parameters}{drawn}</tr>")
    headings += [
        cells.entry_heading(entries[index], lossy=not curve.lossless) for index, curve in curves.items()
    ]
    notes = [
        f"Attention cost is the token count squared, relative to {entries[reference.entry].label} at "
        f"{reference.size:,}. {cells.STAR}",
        *[_TOO_SMALL] * any(curve.cost_at(sizes[0]) is None for curve in curves.values()),
        *[_STOPS] * any((curve.stops_at or sizes[-1]) < sizes[-1] for curve in curves.values()),
    ]
    return cells.table("Tokens at each vocabulary size", headings, rows) + markup.note(" ".join(notes))


def _row_sizes(curves: Mapping[int, Curve]) -> list[int]:
    """The sizes asked for. The others were not measured where one run stopped, so that is no row."""
    asked = {size for curve in curves.values() for size in curve.costs if size != curve.stops_at}
    last = max((size for curve in curves.values() for size in curve.costs), default=None)
    return sorted(asked | {last}) if last else []


def _cost_cell(curve: Curve, size: int, reference: int, lowest: int | None) -> str:
    if (cost := curve.cost_at(size)) is None:
        return cells.MISSING
    remark = f"attention × {attention_cost(cost, reference):.2f}"
    if curve.stops_at and curve.stops_at < size:
        remark = f"stops at {curve.stops_at:,}"
    return cells.number(f"{'' if curve.exact else '≈ '}{cost:,}", remark, best=cost == lowest)


def _millions(parameters: int) -> str:
    return f"{parameters / 1e6:,.1f} million" if parameters >= 1e6 else f"{parameters:,}"
