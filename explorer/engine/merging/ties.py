"""Which of the pairs with the best score is merged.

Under "first", it is the one that occurs first. The other two rules put all the tokens in an order, and take
the pair whose left token comes earliest in it, and then whose right token does. So one number for each token,
its place in that order, stands for the comparisons in `plain.bpe.break_tie`.
"""

from typing import NamedTuple

import numpy as np

from explorer.engine.alphabet import SpelledCorpus
from explorer.engine.arrays import Array, resized
from explorer.engine.kernels import at, helper, int64
from explorer.engine.merging.pair_index import PairIndex, first_position
from explorer.engine.text.units import CONTINUATION_MARK, Notation, utf8
from explorer.engine.vocabulary import Vocabulary

BY_POSITION = np.zeros(1, np.int32)  # under "first", all tokens share one place


def places_for(corpus: SpelledCorpus, vocabulary: Vocabulary, size: int) -> Array:
    """A place for each of `size` ids. The first are the corpus's base symbols, and merges made the rest."""
    ties, base = corpus.settings.ties, range(len(corpus.vocabulary))
    if ties == "first":
        return BY_POSITION
    if ties == "ids":  # as `tokenizers` numbers them
        order = list(base) if corpus.has_model_ids else sorted(base, key=vocabulary.pieces.__getitem__)
    else:
        order = sorted(range(len(vocabulary)), key=as_compared(vocabulary).__getitem__, reverse=True)
    places = np.arange(size, dtype=np.int32)
    places[order] = np.arange(len(order))
    return places


class SortedTokens(NamedTuple):
    """Under "greatest", a new token belongs among the old ones, so their places must be kept up to date."""

    greatest_first: Array  # the ids; empty under the other rules
    spellings: Array  # the bytes of token i are spellings[starts[i] : starts[i + 1]]
    starts: Array
    marker_size: int  # of the ## that a right token loses in a merge

    def doubled(self) -> "SortedTokens":
        """With space for twice as many bytes."""
        return self._replace(spellings=resized(self.spellings, 2 * len(self.spellings), len(self.spellings)))


def sort_tokens(corpus: SpelledCorpus, places: Array) -> SortedTokens:
    """`places` are those of the base symbols, with space for the tokens to come."""
    is_needed = corpus.settings.ties == "greatest"
    tokens = as_compared(corpus.vocabulary) if is_needed else []
    starts = np.zeros(len(places) + 1, np.int64)
    starts[1 : len(tokens) + 1] = np.cumsum(list(map(len, tokens)))
    return SortedTokens(
        np.argsort(places if is_needed else []).astype(np.int32),
        np.frombuffer(bytearray().join(tokens), np.uint8),
        starts,
        len(CONTINUATION_MARK) if corpus.vocabulary.notation is Notation.CONTINUATION else 0,
    )


@helper
def lacks_space(tokens: SortedTokens, new: int) -> bool:
    """Whether the token `new` could overflow `spellings`: it may be twice as long as all the others."""
    return len(tokens.greatest_first) > 0 and 3 * tokens.starts[new] > len(tokens.spellings)


@helper
def insert_token(tokens: SortedTokens, places: Array, left: int, right: int, new: int) -> None:
    """An old token only ever moves to a later place, which is what the lazy updates of best_pairs.py need."""
    order, spellings, starts = tokens.greatest_first, tokens.spellings, tokens.starts
    end = starts[new]
    for start, stop in (
        (starts[left], starts[left + 1]),
        (starts[right] + tokens.marker_size, starts[right + 1]),
    ):
        for index in range(start, stop):
            spellings[end], end = spellings[index], end + 1
    starts[new + 1] = end

    place, beyond = 0, new
    while place < beyond:  # a binary search
        middle = (place + beyond) // 2
        place, beyond = (middle + 1, beyond) if _is_greater(tokens, order[middle], new) else (place, middle)
    for id in range(new):
        places[id] += places[id] >= place
    for later in range(new, place, -1):
        order[np.uint64(later)] = at(order, later - 1)
    order[place], places[new] = new, place


@helper
def _is_greater(tokens: SortedTokens, one: int, other: int) -> bool:
    """As Python compares bytes."""
    spellings, starts = tokens.spellings, tokens.starts
    size, other_size = starts[one + 1] - starts[one], starts[other + 1] - starts[other]
    for index in range(min(size, other_size)):
        byte, other_byte = spellings[starts[one] + index], spellings[starts[other] + index]
        if byte != other_byte:
            return byte > other_byte
    return size > other_size


def as_compared(vocabulary: Vocabulary) -> list[bytes]:
    """A space counts as its own byte however it is shown. The markers ## and </w> count as spelled."""
    if vocabulary.notation in (Notation.BYTES, Notation.SPACE):
        return list(map(vocabulary.content, range(len(vocabulary))))
    return list(map(utf8, vocabulary.pieces))


@helper
def tie_key(index: PairIndex, places: Array, id: int) -> int:
    """Of pairs that tie, the one with the lowest key wins."""
    # Both keys are worked out before the choice, so that Numba counts no references (see kernels.py).
    pair, last = at(index.pairs, id), len(places) - 1
    by_order = int64(at(places, min(pair.left, last))) << 32 | int64(at(places, min(pair.right, last)))
    by_position = first_position(index, id)
    return by_order if last else by_position
