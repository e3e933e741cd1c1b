"""What each language or domain pays, and training that gives the small ones more weight."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, compress

import numpy as np

from explorer.engine.errors import ExplorerError, require_choice, require_number
from explorer.engine.metrics.holdout import DataSplit, running_bytes
from explorer.engine.metrics.intervals import Bootstrap, Estimate
from explorer.engine.metrics.passages import MOST_PASSAGES, streamed_passages
from explorer.engine.metrics.scorecard import Score
from explorer.engine.text.corpus import Corpus
from explorer.engine.text.document import Document, Stream, split_texts

HIGHEST_TEMPERATURE = 10.0
GROUP_MEASURES = {
    "relative": "Tokens relative to one group",
    "characters": "Tokens per 100 characters",
    "bytes": "Tokens per 100 bytes",
    "words": "Tokens per word",
}


def group_costs(
    split: DataSplit, bootstrap: Bootstrap, score: Score, measure: str, reference: int = 0
) -> list[Estimate | None]:
    """For each group; None for tokens per word in a script without spaces."""
    require_choice("measure", measure, list(GROUP_MEASURES))
    if measure == "relative" and not split.parallel:
        raise ExplorerError("Relative cost needs parallel text. Choose another measure.")
    estimates = []
    for index, (group, costs) in enumerate(zip(split.groups, score.costs, strict=True)):
        above, below = {
            "relative": (costs, score.costs[reference]),
            "characters": (100 * costs, group.characters),
            "bytes": (100 * costs, group.sizes),
            "words": (costs * group.spaced, group.words),
        }[measure]
        estimates.append(bootstrap.ratio([above], [below], [index]))
    return estimates


def group_changes(bootstrap: Bootstrap, before: Score, after: Score) -> list[Estimate | None]:
    """Each group's tokens afterwards, over its tokens before."""
    pairs = enumerate(zip(after.costs, before.costs, strict=True))
    return [bootstrap.ratio([new], [old], [index]) for index, (new, old) in pairs]


def shares(corpus: Corpus, temperature: float = 1.0) -> np.ndarray:
    """Each document's share of training: its bytes to the power 1/temperature, scaled to sum to 1."""
    require_number("The temperature", temperature, 1, HIGHEST_TEMPERATURE, whole=False)
    weights = np.array(list(map(running_bytes, corpus.documents)), float) ** (1 / temperature)
    return weights / weights.sum()


def reweighted(corpus: Corpus, temperature: float) -> Corpus:
    """The corpus with its smaller documents repeated until each has its share. No text is left out."""
    natural = shares(corpus)
    boosts = np.divide(shares(corpus, temperature), natural, out=np.ones(len(natural)), where=natural > 0)
    times = (boosts / boosts[natural.argmax()]).tolist()
    repeated = Corpus(chain.from_iterable(map(_repeated, corpus.documents, times)))
    repeated.is_table = corpus.is_table  # counted passages are still running text, and keep its defaults
    return repeated


def _repeated(document: Document, times: float) -> list[Document]:
    if math.isclose(times, 1):
        return [document]
    if document.counts is not None:
        repeats = _whole_repeats(np.array(list(document.counts.values())) * times)
        return [replace(document, counts=dict(zip(document.counts, repeats, strict=True)))]
    # For 2.3 times, three passages in ten count thrice and the rest twice. Counting them takes no memory.
    size = max(document.size // MOST_PASSAGES, 20)
    repeats = _whole_repeats(np.full(document.size // size + 1, times))

    def passages_repeated(count: int) -> Iterator[bytes]:
        return compress(streamed_passages(document.blocks(), size), (each == count for each in repeats))

    if document.stream:
        return [
            replace(document, stream=Stream(partial(passages_repeated, count)), weight=count)
            for count in dict.fromkeys(repeats)
        ]
    counts: Counter[str] = Counter()
    for count in dict.fromkeys(repeats):
        for text in filter(None, split_texts(b"".join(passages_repeated(count)))):
            counts[text] += count
    return [replace(document, content=b"", counts=counts)]


def _whole_repeats(wanted: np.ndarray) -> list[int]:
    """Rounded so that the errors cancel instead of adding up."""
    carried = np.diff(np.floor(np.cumsum(wanted % 1) + 0.5), prepend=0)
    return (np.floor(wanted) + carried).astype(np.int64).tolist()
