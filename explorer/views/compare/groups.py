"""What each language or domain pays under each tokenizer."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from explorer.engine.metrics.groups import group_changes, group_costs, shares
from explorer.engine.metrics.holdout import DataSplit
from explorer.engine.metrics.intervals import Bootstrap, Estimate
from explorer.engine.metrics.ranking import Entry, rank
from explorer.engine.metrics.scorecard import Score
from explorer.engine.wording import distinct_names, percent
from explorer.views.compare import cells


class Weighting(NamedTuple):
    temperature: float
    scores: Mapping[int, Score]  # of the entries that were trained again, by index


def group_table(
    split: DataSplit,
    bootstrap: Bootstrap,
    entries: Sequence[Entry],
    scores: Sequence[Score],
    weighting: Weighting,
    measure: str,
    reference: int = 0,
) -> str:
    """A row for each group. Where an entry was trained again, its cell shows the new cost and the change."""
    shown = [index for index, entry in enumerate(entries) if entry.origin != "baseline"]
    latest = {index: weighting.scores.get(index, scores[index]) for index in shown}
    costs = {
        index: group_costs(split, bootstrap, score, measure, reference) for index, score in latest.items()
    }
    changes = {index: group_changes(bootstrap, scores[index], new) for index, new in weighting.scores.items()}
    highest = max((cost.value for column in costs.values() for cost in column if cost), default=1) or 1
    share_of, digits = _training_shares(split, weighting), 2 if measure in ("relative", "words") else 1

    contenders, rows = rank(entries, scores, bootstrap).order, []
    for row, group in enumerate(split.groups):
        rivals = {index: latest[index].costs[row].sum() for index in contenders}
        starring = measure != "relative" and len(set(rivals.values())) > 1
        drawn = []
        for index in shown:
            if (cost := costs[index][row]) is None:
                drawn.append("<td class='number muted'>no spaces</td>")
                continue
            remark = _change(changes[index][row]) if index in changes else cells.interval(cost, digits)
            text = f"{'× ' * (measure == 'relative')}{cost.value:.{digits}f}"
            best = starring and rivals.get(index) == min(rivals.values())
            drawn.append(cells.number(text, remark, best=best, bar=cost.value / highest))
        rows.append(f"<tr>{cells.named(group.name, share_of.get(group.name, ''))}{''.join(drawn)}</tr>")

    everything = "All the text" if split.source == "whole" else "All the test text"
    totals = (
        cells.number(
            f"{latest[index].total('cost'):,}",
            _change(bootstrap.ratio(latest[index].costs, scores[index].costs)) if index in changes else "",
        )
        for index in shown
    )
    rows.append(f"<tr class='total'>{cells.named(everything, 'tokens')}{''.join(totals)}</tr>")
    headings = [
        cells.heading("Group", ""),
        *(cells.entry_heading(entries[index], lossy=scores[index].total("changed") > 0) for index in shown),
    ]
    return cells.table("Cost for each group", headings, rows, "even dense")


def _training_shares(split: DataSplit, weighting: Weighting) -> dict[str, str]:
    if split.source in ("file", "whole"):  # nothing was trained on these groups
        return {}
    names = distinct_names(document.name for document in split.training.documents)
    before, after = shares(split.training), shares(split.training, weighting.temperature)
    return {
        name: f"{percent(old)}{f' → {percent(new)}' * bool(weighting.scores)} of training"
        for name, old, new in zip(names, before, after, strict=True)
    }


def _change(ratio: Estimate | None) -> str:
    if ratio is None or ratio.value == 1:
        return "no change"
    verb = "▼ gains" if ratio.value < 1 else "▲ pays"
    return f"{verb} {percent(abs(ratio.value - 1))}{'?' * ratio.could_be_chance}"
