"""Pictures of subword regularisation: which splits are drawn, how long they are, and how much they vary."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, groupby
from typing import Any, NamedTuple

import numpy as np

from explorer.engine.arrays import Array
from explorer.engine.unigram.draws import Tally
from explorer.engine.unigram.lattice import Segmentation
from explorer.engine.vocabulary import Vocabulary
from explorer.engine.wording import count, counted, distinct_names, percent, signed
from explorer.views import charts, paging, splits, tokens
from explorer.views.escaping import for_plotly

_LONGEST_LABEL = 38
_SEPARATOR = " · "
_EXACT = {"symbol": "diamond", "size": 11, "color": charts.ORANGE, "line": {"color": "#1a2029", "width": 1}}
_SEEN = 1e-4  # the token counts that are plotted have at least this chance


class Group(NamedTuple):
    """The bars of one tokenizer."""

    title: str
    colour: str
    vocabulary: Vocabulary
    tally: Tally


def histogram(groups: Sequence[Group], height: int, rows: int = 0) -> charts.Chart:
    """A bar for each split, in room for at least `rows` bars. Diamonds mark the exact chances."""
    traces: list[dict[str, Any]] = []
    labels: list[str] = []
    places: list[int] = []
    annotations, place = [], 0
    for group in groups:
        if len(groups) > 1:
            title = {"text": f"<b>{for_plotly(group.title)}</b>", "showarrow": False, "xanchor": "left"}
            annotations.append(title | {"x": 0, "y": place + 0.1})
            place += 1
        y = list(range(place, place + len(group.tally.drawn)))
        traces += _bars(group, y, in_legend=len(groups) == 1)
        labels += map(for_plotly, bar_labels(group))
        places += y
        place += len(y)
    widest = max(max(trace["x"]) for trace in traces)
    return charts.figure(
        traces,
        height=height,
        showlegend=len(groups) == 1,
        annotations=annotations,
        barmode="overlay",
        # The figures beside the longest bar need pixels, however narrow the screen.
        margin={"l": max(map(_room_for, labels))}
        | ({"r": 100, "t": 42, "b": 68} if len(groups) == 1 else {"r": 35, "t": 0, "b": 56}),
        xaxis=charts.axis(
            "Share of the draws",
            tickformat=".0%",
            range=[0, 1.2 * widest],
            showgrid=True,
            tickvals=_ticks(widest),
        ),
        yaxis={"tickvals": places, "ticktext": labels, "range": [max(place, rows) - 0.4, -0.6]}
        | {"automargin": True, "showgrid": False, "zeroline": False, "tickfont": {"size": 14}},
    )


def bar_labels(group: Group) -> list[str]:
    """No two are alike. If any split is too long to write out, each is named by what the first lacks."""
    labels = _whole_labels(group)
    if is_abridged(group):
        labels = [tokens.shorten(labels[0], _LONGEST_LABEL), *_differences(group)]
    return distinct_names(labels) + [counted(group.tally.others, "other")] * bool(group.tally.others)


def is_abridged(group: Group) -> bool:
    return max(map(len, _whole_labels(group))) > _LONGEST_LABEL


def _whole_labels(group: Group) -> list[str]:
    return [_spell(group.vocabulary, path) for path in group.tally.paths]


def _spell(vocabulary: Vocabulary, ids: Iterable[int]) -> str:
    return _SEPARATOR.join(tokens.label(vocabulary, id) for id in ids)


def _differences(group: Group) -> list[str]:
    """For each split after the first. What does not fit is what most other bars have too."""
    first, *others = (_placed(group.vocabulary, path) for path in group.tally.paths)
    usual = set(first)
    changes = [[tuple(run) for same, run in groupby(path, usual.__contains__) if not same] for path in others]
    bars_with = Counter(run for runs in changes for run in runs)
    spelled = {run: _spell(group.vocabulary, (id for _, id in run)) for run in bars_with}
    places = Counter(spelled.values())
    labels = []
    for runs in changes:
        kept, room = {}, _LONGEST_LABEL
        for run in sorted(runs, key=bars_with.__getitem__):
            where = f" (at {run[0][0]:,})" * (places[spelled[run]] > 1)  # the text repeats itself
            text = tokens.shorten(spelled[run], _LONGEST_LABEL - len(where)) + where
            if len(text) <= room:
                kept[run], room = text, room - len(text) - 3
        more = f" +{len(runs) - len(kept)}" * (len(kept) < len(runs))
        labels.append(f"… {' … '.join(kept[run] for run in sorted(kept))} …{more}")
    return labels


def _placed(vocabulary: Vocabulary, ids: Sequence[int]) -> list[tuple[int, int]]:
    """Each token, after the offset at which it starts."""
    return list(zip(accumulate((len(vocabulary.pieces[id]) for id in ids), initial=0), ids, strict=False))


def token_counts(drawn: Sequence[int], exact: Array, best: int, height: int) -> charts.Chart:
    shares = np.bincount(drawn, minlength=len(exact)) / len(drawn)
    exact = np.pad(exact, (0, len(shares) - len(exact)))
    seen = [best, *np.flatnonzero((shares > 0) | (exact >= _SEEN)).tolist()]
    span = slice(min(seen), max(seen) + 1)
    x = list(range(span.start, span.stop))
    shared = {"x": x, "hovertemplate": "Length %{x}: %{y:.2%}"}
    marker = _EXACT | {"size": 11 if len(x) < 30 else 6}
    return charts.figure(
        [
            shared
            | {"type": "bar", "y": shares[span].tolist(), "name": "Drawn", "marker": {"color": charts.GREEN}},
            shared
            | {
                "type": "scatter",
                "y": exact[span].tolist(),
                "name": "Exact",
                "mode": "markers",
                "marker": marker,
                "cliponaxis": False,
            },
        ],
        height=height,
        xaxis=charts.axis(f"Tokens (the best path has {best:,})", **({"dtick": 1} if len(x) < 14 else {})),
        yaxis=charts.axis("Share of the draws", tickformat=".0%", rangemode="tozero"),
    )


def entropy_curve(alphas: Sequence[float], entropies: Sequence[float], height: int) -> charts.Chart:
    curve = {"x": list(alphas), "y": list(entropies), "line": {"color": charts.BLUE, "width": 3}}
    hover = "α = %{x:.2f}: %{y:.3f} nats<extra></extra>"
    return charts.figure(
        [{"type": "scatter", "mode": "lines", "hovertemplate": hover, **curve}],
        height=height,
        xaxis=charts.axis("α"),
        yaxis=charts.axis("Entropy, in nats", rangemode="tozero"),
        shapes=charts.following(alphas[0], alphas[-1]),
    )


def epochs(best: Segmentation, drawn: Sequence[Segmentation], pager: paging.Pager | None = None) -> str:
    """Tokens that the best path also has are greyed, so that what changed stands out."""
    lattice, usual = best.lattice, set(best.path)
    vocabulary = lattice.tokenizer.vocabulary

    def starts(path: Segmentation) -> Callable[[], list[int]]:
        return lambda: [0, *accumulate(len(vocabulary.content(id)) for id in path.ids[:-1])]

    rows = [
        splits.Row(
            "Best path", "at inference", [tokens.chip(vocabulary, id) for id in best.ids], starts(best)
        )
    ]
    for number, path in enumerate(drawn, 1):
        known = (index in usual for index in path.path if lattice.edges[index].id is not None)
        chips = [
            tokens.chip(
                vocabulary, id, "ghost" if vocabulary.kind(id) != "piece" or next(known, True) else ""
            )
            for id in path.ids
        ]
        rows.append(splits.Row(f"Epoch {number}", "", chips, starts(path)))
    return f"<div class='epochs'>{splits.rows(rows, pager)}</div>"


def describe(tally: Tally) -> str:
    draws, total = sum(tally.drawn), len(tally.paths) + tally.others
    assert tally.exact is not None
    return (
        f"{counted(draws, 'draw')} found {tally.distinct:,} of {counted(total, 'path')}. The best path came "
        f"up {percent(tally.drawn[0] / draws)} of the time; its exact chance is {percent(tally.exact[0])}."
    )


def describe_variety(entropy: float, paths: int) -> str:
    if paths == 1:
        return "there is only one path to draw, so the entropy is 0."
    alike = round(math.exp(min(entropy, 700)))
    meaning = f"as varied as {count(alike)} equally likely paths" if alike > 1 else "mostly one path"
    return f"the entropy is {signed(entropy)} nats: {meaning}, out of {count(paths)}."


def _bars(group: Group, y: list[int], *, in_legend: bool) -> list[dict[str, Any]]:
    tally = group.tally
    shares = [times / sum(tally.drawn) for times in tally.drawn]
    tail = bool(tally.others)
    marker: dict[str, Any] = {"color": [group.colour] * len(tally.paths) + [charts.GREY] * tail}
    marker |= {"pattern": {"shape": [""] * len(tally.paths) + ["/"] * tail}}
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": shares,
        "y": y,
        "name": "Drawn",
        "marker": marker,
        "width": 0.72,
    }
    traces = [
        bars | {"customdata": tally.drawn, "hovertemplate": "%{x:.2%}: %{customdata:,} draws<extra></extra>"}
    ]
    texts = [f"\u2003{percent(share)}" for share in shares]
    if tally.exact is not None:
        exact = {"type": "scatter", "x": tally.exact, "y": y, "mode": "markers", "name": "Exact chance"}
        traces.append(
            exact
            | {"marker": _EXACT, "cliponaxis": False, "hovertemplate": "exactly %{x:.3%}<extra></extra>"}
        )
        if in_legend:
            texts = [f"{text}  ◆ {percent(chance)}" for text, chance in zip(texts, tally.exact, strict=True)]
    ends = list(map(max, shares, tally.exact or shares))
    figures = {
        "type": "scatter",
        "x": ends,
        "y": y,
        "mode": "text",
        "textposition": "middle right",
        "cliponaxis": False,
    }
    return [
        *traces,
        figures | {"text": list(map(for_plotly, texts)), "showlegend": False, "hoverinfo": "skip"},
    ]


def _room_for(label: str) -> float:
    """In pixels, roughly. Plotly widens a margin that is too narrow, but draws the chart again to do so."""
    return min(22 + 7.2 * len(label) - 12.5 * label.count(_SEPARATOR), 200)


def _ticks(widest: float) -> list[float]:
    """None past 100%, although the axis runs on to leave room for the figures."""
    step = next(step for step in (0.01, 0.02, 0.05, 0.1, 0.25) if widest <= 5 * step)
    return [step * n for n in range(math.floor(min(1.2 * widest, 1) / step) + 1)]
