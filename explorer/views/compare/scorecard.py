"""The scorecard, its verdict, and the words that say what it was measured on."""

from collections.abc import Mapping, Sequence
from html import escape

from explorer.engine.metrics.holdout import MOST_HELD_BYTES, DataSplit
from explorer.engine.metrics.ranking import Entry, Ranking
from explorer.engine.metrics.scorecard import METRICS, Score, can_have
from explorer.engine.metrics.verdict import verdict as verdict_in_words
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
    "Only such tokenizers can earn a ★, which goes to the best and to any that are level with it."
)
_IMPOSSIBLE = {"unknown_rate": "cannot occur", "fallback_rate": "has none"}
_MEASURES_OF_COST = ("bytes_per_token", "tokens_per_word")
_INTERVALS = "95%, from resampling the test passages. They leave out the luck of the training text."


def basis(split: DataSplit) -> str:
    """What the scores were measured on."""
    if split.source == "training":
        return (
            "This corpus is too small to split, so these figures are for the training text and flatter "
            "every tokenizer. Use a larger corpus, or give a test file under Test text in the sidebar."
        )
    if split.source == "whole":
        return _whole_basis(split)
    passages = sum(len(group.passages) for group in split.groups)
    where = "held out of training" if split.source == "share" else "from your test files"
    same = f", the same {split.parallel.unit} in every file" if split.parallel else ""
    text = f"Measured on {split.size:,} bytes in {counted(passages, 'passage')} {where}{same}."
    if split.repeats_removed:
        text += f" Lines left out of training because they repeat the test text: {split.repeats_removed:,}."
    return text


def _whole_basis(split: DataSplit) -> str:
    if split.training.is_table:
        return (
            f"Measured on {split.size:,} bytes: the table's words in a random order, up to about "
            f"{MOST_HELD_BYTES / 1e6:g} MB of them."
        )
    tables = any(document.counts is not None for document in split.training.documents)
    return (
        f"Measured on all {split.size:,} bytes of text{', without the tables of word counts' * tables}. "
        "A real model may have been trained on this text."
    )


def verdict(split: DataSplit, entries: Sequence[Entry], scores: Sequence[Score], ranking: Ranking) -> str:
    if (said := verdict_in_words(split, entries, scores, ranking)) is None:
        return ""
    remarks = markup.note(" ".join(said.remarks)) * bool(said.remarks)
    return f"<p class='headline'>{escape(said.headline)}</p>{remarks}"


def scorecard(split: DataSplit, entries: Sequence[Entry], scores: Sequence[Score], ranking: Ranking) -> str:
    """The few measures that decide the verdict."""
    *columns, loss = (_column(name, split, entries, scores, ranking) for name in _main_measures(split))
    if split.source == "whole":
        costs = (cells.number(f"{score.total('cost'):,}") for score in scores)
        columns.append([cells.heading("Cost in tokens", title=COST), *costs])
    if ranking.order and split.source != "training":
        relative = (_relative_cell(ranking, index) for index in range(len(entries)))
        columns.append([cells.heading("Cost against the best", title=_RELATIVE), *relative])
    return _table("Scorecard", entries, [*columns, loss], "scores")


def other_measures(
    split: DataSplit, entries: Sequence[Entry], scores: Sequence[Score], ranking: Ranking
) -> str:
    names = [name for name in METRICS if name not in _main_measures(split)]
    return _table(
        "More measures", entries, [_column(name, split, entries, scores, ranking) for name in names]
    )


def _main_measures(split: DataSplit) -> list[str]:
    """For a whole text, its number of tokens takes the place of tokens per word."""
    return ["bytes_per_token", *["tokens_per_word"] * (split.source != "whole"), "round_trip_loss"]


def definitions(split: DataSplit) -> str:
    terms = {"Cost": COST} | {metric.name: metric.definition for metric in METRICS.values()}
    terms |= {"Cost against the best": _RELATIVE} | ({"Intervals": _INTERVALS} if split.is_sample else {})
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


def _table(
    caption: str, entries: Sequence[Entry], columns: Sequence[Sequence[str]], classes: str = ""
) -> str:
    """Each column is a heading, and then a cell for each entry."""
    headings, *rows = zip(*columns, strict=True)
    return cells.table(
        caption, [cells.heading("Tokenizer", ""), *headings], map(cells.entry_row, entries, rows), classes
    )


def _column(
    name: str, split: DataSplit, entries: Sequence[Entry], scores: Sequence[Score], ranking: Ranking
) -> list[str]:
    metric, estimates = METRICS[name], [score.metrics[name] for score in scores]
    values = {index: estimate.value for index, estimate in enumerate(estimates) if estimate}
    starred = _starred(name, split, values, ranking)
    drawn = [cells.heading(metric.name, title=metric.definition)]
    for index, estimate in enumerate(estimates):
        if estimate is None:
            drawn.append(cells.MISSING)
        elif not estimate.value and not can_have(entries[index].tokenizer, name):
            drawn.append(f"<td class='number muted'>{_IMPOSSIBLE[name]}</td>")
        else:
            text = percent(estimate.value) if metric.is_share else f"{estimate.value:.2f}"
            bar = estimate.value / max(values.values()) if name == "bytes_per_token" else None
            drawn.append(cells.number(text, cells.interval(estimate), best=index in starred, bar=bar))
    return drawn


def _starred(name: str, split: DataSplit, values: Mapping[int, float], ranking: Ranking) -> set[int]:
    """The best in a column. Where the verdict names no single winner, neither do the stars."""
    better, rivals = METRICS[name].better, {i: values[i] for i in ranking.order if i in values}
    if not better or split.source == "training" or len(set(rivals.values())) < 2:
        return set()
    best = (max if better == "higher" else min)(rivals.values())
    winners = {index for index, value in rivals.items() if value == best}
    level = rivals.keys() & ranking.level(split.is_sample)
    return level if name in _MEASURES_OF_COST and winners <= level else winners


def _relative_cell(ranking: Ranking, index: int) -> str:
    ratio = ranking.relative[index]
    if ratio is None:
        return cells.MISSING
    if index in ranking.order and ratio.value == 1:
        return cells.number("best")
    return cells.number(cells.change(ratio.value), cells.change_interval(ratio))
