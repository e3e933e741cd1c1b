"""Cost against vocabulary size, and what each size asks of a model."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from explorer.engine.metrics.ranking import Entry
from explorer.engine.metrics.sizes import Curve, attention_cost, embedding_parameters
from explorer.views import charts, markup
from explorer.views.compare import cells
from explorer.views.escaping import for_plotly

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_MOST_TICKS = 12
EXACTNESS = (
    "Each line is one training run. BPE and WordPiece pass through every smaller vocabulary, so their "
    "points are exactly what separate runs give. Unigram's (≈, dashed) are cut from the rounds of one larger "
    "run, so a separate run differs a little."
)


def size_chart(
    entries: Sequence[Entry], curves: Mapping[int, Curve], costs: Mapping[int, int], width: int, chosen: int
) -> "Figure":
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
        shapes=[guide | {"line": {"color": charts.GREY, "width": 1, "dash": "dot"}}],
    )


def size_table(entries: Sequence[Entry], curves: Mapping[int, Curve], width: int, chosen: int) -> str:
    """Attention is relative to the cheapest point at the size nearest to `chosen`."""
    sizes = sorted({size for curve in curves.values() for size in curve.costs})
    if not sizes:
        return ""
    anchor = min(sizes, key=lambda size: abs(size - chosen))
    reference, holder = min((c.costs[anchor], index) for index, c in curves.items() if anchor in c.costs)
    headings = [cells.heading("Vocabulary size", ""), cells.heading(f"Embedding parameters (× {width:,})")]
    contenders, rows = [curve for curve in curves.values() if curve.lossless] or list(curves.values()), []
    for size in sizes:
        rivals = [curve.costs[size] for curve in contenders if size in curve.costs]
        drawn = "".join(
            cells.number(
                f"{'' if curve.exact else '≈ '}{curve.costs[size]:,}",
                f"attention × {attention_cost(curve.costs[size], reference):.2f}",
                best=len(rivals) > 1 and curve in contenders and curve.costs[size] == min(rivals),
            )
            if size in curve.costs
            else cells.MISSING
            for curve in curves.values()
        )
        parameters = cells.number(_millions(embedding_parameters(size, width)))
        rows.append(
            f"<tr class='{'chosen' * (size == anchor)}'>{cells.named(f'{size:,}')}{parameters}{drawn}</tr>"
        )
    headings += [
        cells.entry_heading(entries[index], lossy=not curve.lossless) for index, curve in curves.items()
    ]
    return cells.table("Tokens at each vocabulary size", headings, rows) + markup.note(
        f"Attention cost is the token count squared, relative to {entries[holder].label} at {anchor:,}. "
        f"{cells.STAR} n/a: the corpus does not allow that size."
    )


def _millions(parameters: int) -> str:
    return f"{parameters / 1e6:,.1f} million" if parameters >= 1e6 else f"{parameters:,}"
