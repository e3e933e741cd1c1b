"""One tokenizer measured on the test text."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from explorer.engine.metrics import cost
from explorer.engine.metrics.holdout import DataSplit
from explorer.engine.metrics.intervals import Bootstrap, Estimate
from explorer.engine.tokenizer import Tokenizer
from explorer.engine.training import Progress

RENYI_ORDER = 2.5
_SHREDDED_WORDS = 6
_SHORTEST_SHREDDED = 5  # letters

# What is counted for each passage.
TALLY = np.dtype(
    [(name, np.int64) for name in ("cost", "emitted", "unknowns", "hidden", "dropped", "fallback", "changed")]
)


class Metric(NamedTuple):
    name: str
    definition: str
    # None where being first is no merit: some tokenizers cannot lose text, and any small vocabulary is used.
    better: Literal["higher", "lower"] | None
    is_share: bool = True


METRICS = {
    "bytes_per_token": Metric(
        "Bytes per token", "UTF-8 bytes of text for each token that it costs.", "higher", False
    ),
    "tokens_per_word": Metric(
        "Tokens per word",
        "Tokens of cost for each whitespace-separated word, leaving out scripts without spaces.",
        "lower",
        False,
    ),
    "unknown_rate": Metric("Unknown", "The share of the text's bytes hidden by unknown tokens.", None),
    "fallback_rate": Metric(
        "Byte fallback", "The share of the text's bytes spelled with fallback tokens such as <0xE2>.", None
    ),
    "whole_words": Metric(
        "Words kept whole", "The share of words, punctuation aside, that are one known token.", "higher"
    ),
    "vocabulary_used": Metric(
        "Vocabulary used", "The share of ids that the text uses. It grows with that text.", None
    ),
    "renyi_efficiency": Metric(
        "Rényi efficiency",
        f"How evenly tokens are used: Rényi entropy of order {RENYI_ORDER}, over log(vocabulary size).",
        "higher",
    ),
    "round_trip_loss": Metric(
        "Round-trip loss", "The share of characters lost, added or altered by encoding and decoding.", None
    ),
}


@dataclass(frozen=True)
class Score:
    tallies: list[np.ndarray]  # for each group, a TALLY for each passage
    metrics: dict[str, Estimate | None]  # None where the text has no words to count
    shredded: list[str]  # the words that cost most a letter, worst first
    word_costs: np.ndarray  # of each of the split's spellings, in their order

    @property
    def costs(self) -> list[np.ndarray]:
        return [tally["cost"] for tally in self.tallies]

    def total(self, field: str) -> int:
        return int(sum(tally[field].sum() for tally in self.tallies))


class _Counts(NamedTuple):
    """What one group's text came to."""

    tally: np.ndarray
    usage: Counter[int]  # of each id but the unknown one
    stand_ins: Counter[int | str]  # each byte or space that the cost charged for


def score(
    tokenizer: Tokenizer, split: DataSplit, bootstrap: Bootstrap, progress: Progress | None = None
) -> Score:
    return _summary(tokenizer, split, bootstrap, _count(tokenizer, split, progress))


def score_with_groups(tokenizer: Tokenizer, split: DataSplit) -> tuple[Score, list[Score]]:
    """The score of all the groups together, and that of each alone."""
    counts = _count(tokenizer, split, None)
    together = _summary(tokenizer, split, Bootstrap(split), counts)
    if len(counts) == 1:
        return together, [together]
    alone = (replace(split, groups=(group,)) for group in split.groups)
    return together, [
        _summary(tokenizer, part, Bootstrap(part), [each]) for part, each in zip(alone, counts, strict=True)
    ]


def can_have(tokenizer: Tokenizer, metric: str) -> bool:
    """False for a measure that is 0 whatever the text, because of how the tokenizer is built."""
    vocabulary = tokenizer.vocabulary
    if metric == "unknown_rate":
        return not vocabulary.spells_every_byte
    return metric != "fallback_rate" or vocabulary.byte_fallback


def renyi_efficiency(counts: Iterable[int], order: float = RENYI_ORDER, *, unused: int = 0) -> float:
    """1 if every token of the vocabulary is used equally often, and 0 if only one is used.

    `unused` is the number of tokens that `counts` leaves out.
    """
    shares = np.array(list(counts), float)
    if np.count_nonzero(shares) < 2:
        return 0.0
    entropy = math.log(np.sum((shares / shares.sum()) ** order)) / (1 - order)
    return entropy / math.log(len(shares) + unused)


def _count(tokenizer: Tokenizer, split: DataSplit, progress: Progress | None) -> list[_Counts]:
    vocabulary, size, done = tokenizer.vocabulary, split.size, 0
    is_fallback = np.zeros(len(vocabulary), bool)
    is_fallback[[id for id in vocabulary.byte_ids if vocabulary.pieces[id].startswith("<0x")]] = True
    counts = []
    for group in split.groups:
        rows, usage, stand_ins = [], np.zeros(len(vocabulary), np.int64), Counter[int | str]()
        for texts, passage_size in zip(group.texts, group.sizes.tolist(), strict=True):
            if progress:
                progress(done / size)
            done += passage_size
            found = cost.encode_texts(tokenizer, texts)
            ids = np.array(found.ids, np.int64)
            np.add.at(usage, ids, 1)
            stand_ins.update(found.hidden.elements())
            stand_ins.update(found.dropped.elements())
            lost = found.unknowns, found.hidden.total(), found.dropped.total()
            rows.append((found.cost, len(ids), *lost, is_fallback[ids].sum(), found.changed))
        used = Counter(
            {id: int(usage[id]) for id in np.flatnonzero(usage).tolist() if id != vocabulary.unknown_id}
        )
        counts.append(_Counts(np.array(rows, TALLY), used, stand_ins))
    return counts


def _summary(
    tokenizer: Tokenizer, split: DataSplit, bootstrap: Bootstrap, counts: Sequence[_Counts]
) -> Score:
    tallies, usage, stand_ins = [each.tally for each in counts], Counter[int](), Counter[int | str]()
    for each in counts:
        usage.update(each.usage)
        stand_ins.update(each.stand_ins)
    groups, costs = split.groups, [tally["cost"] for tally in tallies]
    whole_words, shredded, word_costs = _judge_words(tokenizer, split.spellings)

    def share(field: str, of: int) -> Estimate:
        return Estimate(min(float(sum(tally[field].sum() for tally in tallies)) / of, 1.0))

    spaced_costs = [spent * group.spaced for spent, group in zip(costs, groups, strict=True)]
    unused = tokenizer.vocab_size - len(usage)
    metrics = {
        "bytes_per_token": bootstrap.ratio([group.sizes for group in groups], costs),
        "tokens_per_word": bootstrap.ratio(spaced_costs, [group.words for group in groups]),
        "unknown_rate": share("hidden", split.size),
        "fallback_rate": share("fallback", split.size),
        "whole_words": whole_words,
        "vocabulary_used": Estimate(len(usage) / tokenizer.vocab_size),
        "renyi_efficiency": Estimate(renyi_efficiency([*usage.values(), *stand_ins.values()], unused=unused)),
        "round_trip_loss": share("changed", sum(int(group.characters.sum()) for group in groups)),
    }
    return Score(tallies, metrics, shredded, word_costs)


def _judge_words(
    tokenizer: Tokenizer, spellings: Counter[str]
) -> tuple[Estimate | None, list[str], np.ndarray]:
    if not spellings:
        return None, [], np.zeros(0, int)
    words, counts = list(spellings), np.array(list(spellings.values()))
    ids = cost.encode_words(tokenizer, words)
    known = ids.totals(ids.values == tokenizer.vocabulary.unknown_id) == 0
    letters = np.array(list(map(len, words)))
    costs = np.where(known, ids.sizes, [len(word.encode()) for word in words])
    per_letter = np.where((letters >= _SHORTEST_SHREDDED) & (costs > 1), costs / letters, 0)
    worst = np.lexsort([-letters, -counts, -per_letter])[:_SHREDDED_WORDS]
    whole = counts[known & (ids.sizes == 1)].sum() / counts.sum()
    return Estimate(float(whole)), [words[index] for index in worst if per_letter[index]], costs
