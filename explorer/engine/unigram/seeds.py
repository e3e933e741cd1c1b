"""The large vocabulary that Unigram starts from: every character, and the frequent substrings."""

from typing import NamedTuple

import numpy as np

from explorer.engine.alphabet import SpelledCorpus
from explorer.engine.hashing import ABSENT, number_keys, pair_keys
from explorer.engine.kernels import Array
from explorer.engine.text.units import GAP, PackedWords

TINY_CORPUS = 1_000  # units; up to here every substring is a seed


class Seeds(NamedTuple):
    """Substrings of the corpus, the characters first."""

    starts: Array  # where each first occurs among the corpus's units
    lengths: Array
    counts: Array

    def take(self, rows: Array) -> "Seeds":
        return Seeds(self.starts[rows], self.lengths[rows], self.counts[rows])

    def as_words(self, units: Array) -> PackedWords:
        return PackedWords.from_spans(units, self.starts, self.lengths)


def highest(values: Array, count: int) -> Array:
    """Flags for the `count` highest values. A tie goes to the earlier."""
    if not 0 < count < len(values):
        return np.full(len(values), count > 0)
    lowest = np.partition(values, -count)[-count]
    flags = values > lowest
    flags[np.flatnonzero(values == lowest)[: count - flags.sum()]] = True
    return flags


def find_seeds(corpus: SpelledCorpus, limit: int) -> Seeds:
    """The characters, and the `limit` longer substrings that score best on count × √length."""
    symbols, weights = corpus.symbols, corpus.weights().astype(np.float64)
    tiny = len(symbols) <= TINY_CORPUS
    positions = np.flatnonzero(symbols != GAP).astype(np.int32)
    labels, firsts, _ = number_keys(symbols[positions].astype(np.int64))
    counts = np.bincount(labels, weights[positions])
    by_id = np.argsort(symbols[positions[firsts]])
    levels = [Seeds(positions[firsts], np.ones(len(firsts), np.int32), counts).take(by_id)]
    useful = [np.ones(len(firsts), bool)]
    label_at = np.full(len(symbols), ABSENT, np.int32)

    # A substring can only be frequent if it is one symbol longer than a frequent one.
    for length in range(2, (corpus.settings.max_piece_length or 1) + 1):
        label_at[positions] = labels
        following = symbols[positions + (length - 1)]
        grows = (following != GAP) & (corpus.room[positions] >= length)
        if not tiny:
            grows &= counts[labels] > 1
        grown, shorter, shorter_counts = positions, labels, counts
        positions = positions[grows]
        if not len(positions):
            break
        labels, firsts, _ = number_keys(pair_keys(shorter[grows], following[grows]))
        counts, starts = np.bincount(labels, weights[positions]), positions[firsts]
        levels.append(Seeds(starts, np.full(len(starts), length, np.int32), counts))
        useful.append(counts > (0 if tiny else 1))
        if length > 2 and not tiny:
            # A substring that only ever occurs inside one longer substring adds nothing to it.
            for inner in starts, starts + 1:
                label = label_at[inner]
                useful[-2][label[(label != ABSENT) & (shorter_counts[label] == counts)]] = False
        label_at[grown] = ABSENT

    kept = [level.take(np.flatnonzero(flags)) for level, flags in zip(levels, useful, strict=True)]
    seeds = Seeds(*(np.concatenate(column) for column in zip(*kept, strict=True)))
    characters = len(corpus.alphabet)
    merit = (seeds.counts * np.sqrt(seeds.lengths))[characters:]
    best = np.flatnonzero(highest(merit, limit))
    return seeds.take(np.concatenate([np.arange(characters), characters + best]))
