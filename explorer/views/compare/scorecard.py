"""The scorecard, its verdict, and the words that say what it was measured on."""

from collections.abc import Sequence
from html import escape

from explorer.engine.metrics.holdout import Split
from explorer.engine.metrics.ranking import Entry, Ranking
from explorer.engine.metrics.scorecard import METRICS, Score
from explorer.engine.wording import counted, percent
from explorer.views import markup
from explorer.views.compare import cells

CAVEAT = (
    "These measures describe the tokenizer. They do not prove that a model trained with it will be better."
)
COST = (
    "The tokens emitted, with each unknown token replaced by the bytes that it hides, plus one for each "
    "whitespace character dropped. Throwing text away earns nothing."
)
_RELATIVE = (
    "Cost over that of the best: the cheapest that gives the text back exactly, if any does. "
    "Only such tokenizers can earn a ★."
)
_ALL_LOSSY = "None of these gives the text back exactly."
_INTERVALS = "95%, from resampling the test passages. They leave out the luck of the training text."


def basis(split: Split) -> str:
    """What the scores were measured on."""
    if split.source == "training":
        return (
            "This corpus is too small to split, so these figures are for the training text and flatter "
            "every tokenizer. Use a larger corpus, or give a test file under Test text in the sidebar."
        )
    passages = sum(len(group.passages) for group in split.groups)
    where = "held out of training" if split.source == "share" else "from your test files"
    same = f", the same {split.parallel.unit} in every file" if split.parallel else ""
    text = f"Measured on {split.size:,} bytes in {counted(passages, 'passage')} {where}{same}."
    if split.repeats_removed:
        text += f" Lines left out of training because they repeat the test text: {split.repeats_removed:,}."
    return text


def verdict(split: Split, entries: Sequence[Entry], scores: Sequence[Score], ranking: Ranking) -> str:
    if split.source == "training" or len(ranking.order + ranking.lossy) < 2:
        return ""
    winner, rivals = entries[ranking.order[0]], ranking.order[1:2]
    headline = f"Only {winner.label} gives the text back exactly."
    if rivals and (gap := ranking.relative[rivals[0]]):
        second = entries[rivals[0]].label
        headline = f"{winner.label} is best here: {second} costs {percent(gap.value - 1)} more."
        if cells.could_be_chance(gap):
            headline = f"{winner.label} and {second} are too close to call on this much text."
    remarks = [] if ranking.lossy or not scores[ranking.order[0]].total("changed") else [_ALL_LOSSY]
    for index in ranking.lossy[:1]:
        gap, loss = ranking.relative[index], scores[index].metrics["round_trip_loss"]
        if gap and loss and gap.value < 1:
            rivals.append(index)
            remarks.append(
                f"{entries[index].label} costs {percent(1 - gap.value)} less than {winner.label}, "
                f"but changes {percent(loss.value)} of the characters."
            )
    remarks += [
        f"{rival.label} has {rival.tokenizer.vocab_size:,} ids against {winner.tokenizer.vocab_size:,}."
        for rival in map(entries.__getitem__, rivals)
        if rival.tokenizer.vocab_size != winner.tokenizer.vocab_size
    ]
    return f"<p class='headline'>{escape(headline)}</p>" + markup.note(" ".join(remarks)) * bool(remarks)


def scorecard(split: Split, entries: Sequence[Entry], scores: Sequence[Score], ranking: Ranking) -> str:
    starred = ranking.order if len(ranking.order) > 1 and split.source != "training" else []
    columns = [_metric_cells(name, scores, starred) for name in METRICS]
    headings = [cells.heading(metric.name, title=metric.definition) for metric in METRICS.values()]
    if ranking.order and split.source != "training":
        headings.insert(1, cells.heading("Cost against the best", title=_RELATIVE))
        columns.insert(1, [_relative_cell(ranking, index) for index in range(len(entries))])
    rows = map(cells.entry_row, entries, zip(*columns, strict=True))
    return cells.table("Scorecard", [cells.heading("Tokenizer", ""), *headings], rows)


def definitions() -> str:
    terms = {"Cost": COST} | {metric.name: metric.definition for metric in METRICS.values()}
    terms |= {"Cost against the best": _RELATIVE, "Intervals": _INTERVALS}
    items = "".join(f"<dt>{escape(term)}</dt><dd>{escape(meaning)}</dd>" for term, meaning in terms.items())
    return f"<dl class='definitions'>{items}</dl>"


def arithmetic(entries: Sequence[Entry], scores: Sequence[Score]) -> str:
    """How each cost is made up."""
    names = ["Tokens emitted", "− unknown tokens", "+ bytes that they hide", "+ whitespace dropped", "= cost"]
    fields = ["emitted", "unknowns", "hidden", "dropped", "cost"]
    rows = (
        cells.entry_row(entry, (cells.number(f"{score.total(field):,}") for field in fields))
        for entry, score in zip(entries, scores, strict=True)
    )
    return cells.table(
        "How cost is made up", [cells.heading("Tokenizer", ""), *map(cells.heading, names)], rows
    )


def _metric_cells(name: str, scores: Sequence[Score], starred: Sequence[int]) -> list[str]:
    metric, estimates = METRICS[name], [score.metrics[name] for score in scores]
    values = {index: estimate.value for index, estimate in enumerate(estimates) if estimate}
    rivals = {values[index] for index in starred if index in values}
    best = (max if metric.better == "higher" else min)(rivals) if len(rivals) > 1 else None
    drawn = []
    for index, estimate in enumerate(estimates):
        if estimate is None:
            drawn.append(cells.MISSING)
            continue
        text = percent(estimate.value) if metric.is_share else f"{estimate.value:.2f}"
        bar = estimate.value / max(values.values()) if name == "bytes_per_token" else None
        is_best = index in starred and estimate.value == best
        drawn.append(cells.number(text, cells.interval(estimate), best=is_best, bar=bar))
    return drawn


def _relative_cell(ranking: Ranking, index: int) -> str:
    ratio = ranking.relative[index]
    if ratio is None:
        return cells.MISSING
    if index == ranking.order[0]:
        return cells.number("best")
    return cells.number(cells.change(ratio.value), cells.change_interval(ratio))
