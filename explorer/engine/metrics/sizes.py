"""The cost of the test text at many vocabulary sizes, from one training run."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from explorer.engine.limits import LIMITS
from explorer.engine.merging.run import MergeRun
from explorer.engine.metrics import cost
from explorer.engine.metrics.holdout import DataSplit
from explorer.engine.metrics.words import total_tokens
from explorer.engine.settings import Settings
from explorer.engine.text.corpus import Corpus
from explorer.engine.tokenizer import Tokenizer
from explorer.engine.training import Progress, size_range, train_with
from explorer.engine.unigram.run import UnigramRun, default_seed_size

_ROUND_SIZES = [25, 50, 100, 150, *(step * 2**doublings for doublings in range(13) for step in (250, 375))]
_SMALLEST_FRACTION = 16  # of the chosen size


class Curve(NamedTuple):
    costs: dict[int, int]  # by vocabulary size, for the sizes that the corpus allows
    exact: bool  # whether each equals what a separate run at that size gives
    lossless: bool = True  # whether the test text comes back as it was
    stops_at: int | None = None  # the largest vocabulary that the corpus gives, if a larger one was asked for

    def cost_at(self, size: int) -> int | None:
        """What training gives when asked for `size`. None if that is below its smallest vocabulary."""
        return self.costs.get(min(size, self.stops_at or size))


def common_size(corpus: Corpus, settings: Iterable[Settings]) -> int:
    """One size that suits all of these, so that none wins by having more tokens."""
    return max(size_range(corpus, each).default for each in settings)


def sizes_around(size: int, reach: int) -> list[int]:
    """Round sizes from well below `size` to `reach` times it, and `size` itself."""
    lowest, highest = size / _SMALLEST_FRACTION, min(size * reach, LIMITS.vocab_size)
    return sorted({size, *(each for each in _ROUND_SIZES if lowest <= each <= highest)})


def size_curve(
    split: DataSplit, settings: Settings, sizes: Sequence[int], progress: Progress | None = None
) -> Curve:
    """A merge run passes through every smaller vocabulary. A Unigram run only passes near them."""
    report, exact = progress or (lambda share: None), settings.algorithm != "unigram"
    smallest = size_range(split.training, settings).minimum
    sizes = sorted(size for size in sizes if size >= smallest)
    if not sizes:
        return Curve({}, exact)
    if exact:
        settings = replace(settings, vocab_size=sizes[-1])
    else:
        seeds = default_seed_size(smallest, sizes[-1])
        seeds = settings.seed_size or min(seeds, 2 * LIMITS.vocab_size)
        settings = replace(settings, vocab_size=sizes[0], seed_size=seeds)
    run = train_with(split.training, settings, lambda share: report(0.6 * share))

    texts = [text for group in split.groups for passage in group.texts for text in passage]
    words: Counter[str] = Counter()
    for text in texts:
        words.update(run.tokenizer.splitter.split(text))
    distinct, counts = list(words), np.array(list(words.values()), np.int64)

    # The splitter and the alphabet decide what is lost, and neither changes with size.
    surcharge, changed = -total_tokens(run.tokenizer, distinct, counts), 0
    for text in texts:
        report(0.65)
        encoding = cost.encode(run.tokenizer, text)
        surcharge, changed = surcharge + encoding.cost, changed + encoding.changed
    costs = {}
    for index, size in enumerate(sizes):
        report(0.7 + 0.3 * index / len(sizes))
        tokenizer = _merged_to(run, size) if isinstance(run, MergeRun) else _pruned_to(run, size)
        costs[tokenizer.vocab_size] = total_tokens(tokenizer, distinct, counts) + surcharge
        if tokenizer.vocab_size < size:  # the corpus has no more to give
            return Curve(costs, exact, not changed, stops_at=tokenizer.vocab_size)
    return Curve(costs, exact, not changed)


def embedding_parameters(size: int, width: int) -> int:
    return size * width


def attention_cost(tokens: float, reference_tokens: float) -> float:
    """Attention compares every token with every other, so the same text costs the square of its length."""
    return (tokens / reference_tokens) ** 2


def _merged_to(run: MergeRun, size: int) -> Tokenizer:
    return run.tokenizer_at(min(size - run.base_size, run.steps))


def _pruned_to(run: UnigramRun, size: int) -> Tokenizer:
    """The last round that had enough pieces, cut to size by its own losses and not refitted."""
    pieces = size - run.corpus.first_symbol
    round = next((r for r in reversed(run.rounds) if len(r.seeds) >= pieces), run.rounds[0])
    kept = np.argsort(-round.loss, kind="stable")[:pieces]
    return run.tokenizer_of(round.seeds[kept], round.scores[kept])
