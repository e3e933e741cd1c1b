"""BPE encoding: of all neighbouring pairs, merge the one that was learned first, until none is left.

It speeds up `plain.bpe.encode`, which tries every merge on every word. Here a hash table gives the rank of a
pair's merge, a tournament gives the lowest rank in the word, and the word is a linked list, so that joining
two tokens moves nothing. Even a very long word takes close to linear time.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from explorer.engine.arrays import Array, record
from explorer.engine.errors import require_number
from explorer.engine.hashing import ABSENT, look_up, number_keys, pair_key, pair_keys, unpair
from explorer.engine.kernels import at, helper, int64, kernel
from explorer.engine.marks import NO_TOKEN, UNKNOWN
from explorer.engine.merging.tournament import NO_ENTRY, enter, leaves_for, play, winner
from explorer.engine.text.presets import WordSplitter
from explorer.engine.text.units import GAP
from explorer.engine.tokenizer import Tokenizer
from explorer.engine.trie import ROOT, Trie, child
from explorer.engine.vocabulary import Vocabulary
from explorer.engine.word_model import Segmented
from explorer.engine.writers.model_data import Parameters

_LINK = record(next="i4", previous="i4", result="i4")  # `result` of merging this token with the next
_NO_LIMIT = 2**31 - 1
_NO_HISTORY = np.empty(0, np.int32)
# Dropout draws from the MINSTD generator, whose whole state is one integer.
_RANDOM_MULTIPLIER, _RANDOM_MODULUS = 48_271, 2**31 - 1


class Offer(NamedTuple):
    """Two neighbours that some merge joins."""

    index: int  # type: ignore[assignment]  # of the left token
    rank: int  # from 0
    result: int


class ReplayStep(NamedTuple):
    ids: list[int]
    offers: list[Offer]
    chosen: Offer | None  # None once the word is finished


class MergeTree(NamedTuple):
    id: int
    rank: int | None = None
    parts: tuple["MergeTree", ...] = ()


class BPETokenizer(Tokenizer):
    algorithm = "bpe"

    def __init__(
        self,
        vocabulary: Vocabulary,
        splitter: WordSplitter,
        merges: Array | Callable[[], Array],
        ranks: Array | None = None,
        **options: Any,
    ) -> None:
        """`merges` has a row of left, right and result id for each merge. Ranks default to row numbers.

        It may be a function, for merges that take time to work out and may never be needed.
        """
        super().__init__(vocabulary, splitter, **options)
        self._merges, self._ranks = merges, ranks

    @cached_property
    def merges(self) -> Array:
        return np.asarray(self._merges() if callable(self._merges) else self._merges, np.int32).reshape(-1, 3)

    @cached_property
    def ranks(self) -> Array:
        return np.arange(len(self.merges)) if self._ranks is None else np.asarray(self._ranks)

    @cached_property
    def _table(self) -> Array:
        """A hash table from (left id, right id) to (rank, result id)."""
        firsts, table = number_keys(pair_keys(self.merges[:, 0], self.merges[:, 1]))
        merges = pair_keys(self.ranks[firsts], self.merges[firsts, 2])
        table["value"] = np.append(merges, ABSENT)[table["value"]]  # ABSENT, being -1, reads the last entry
        return table

    def parameters(self) -> Parameters:
        return Parameters(merges=self.merges)

    def mark_tokens(self, units: Array) -> Array:
        return self._merge(units)

    def segment_with_dropout(self, words: Sequence[str], dropout: float, seed: int) -> Segmented:
        """BPE-dropout: at each step, each merge on offer is passed over with probability `dropout`."""
        require_number("Dropout", dropout, 0, 1, whole=False)
        require_number("The seed", seed, 0, 2**63)
        state = int(np.random.default_rng(seed).integers(1, _RANDOM_MODULUS))
        units = self.vocabulary.notation.lay_out(words)
        return self.collect_tokens(units, self._merge(units, dropout=dropout, state=state))

    def trace(self, word: str, merges: int | None = None) -> Iterator[ReplayStep]:
        """Each state of a word on its way to tokens, using only the first `merges` merges if given."""
        units = self.vocabulary.notation.lay_out([word])
        limit = _NO_LIMIT if merges is None else int(min(merges, _NO_LIMIT))
        marks = self._merge(units, limit=0)
        ids = self.collect_tokens(units, marks).ids.values.tolist()
        known = iter(np.flatnonzero(marks >= 0).tolist())  # byte and unknown tokens never merge
        positions = [next(known) if self.vocabulary.kind(id) == "piece" else None for id in ids]
        history = np.full(len(units), ABSENT, np.int32)
        self._merge(units, limit=limit, history=history)
        for position in history[history != ABSENT].tolist():
            offers, index = self._offers(ids, limit), positions.index(position)
            chosen = next(offer for offer in offers if offer.index == index)
            yield ReplayStep(ids, offers, chosen)
            ids = [*ids[:index], chosen.result, *ids[index + 2 :]]
            del positions[index + 1]
        yield ReplayStep(ids, [], None)

    def trees(self, word: str, merges: int | None = None) -> list[MergeTree]:
        """How each token of a word was put together."""
        trees: list[MergeTree] = []
        for ids, _, chosen in self.trace(word, merges):
            trees = trees or [MergeTree(id) for id in ids]
            if chosen:
                pair = slice(chosen.index, chosen.index + 2)
                trees[pair] = [MergeTree(chosen.result, chosen.rank, tuple(trees[pair]))]
        return trees

    def _offers(self, ids: list[int], limit: int) -> list[Offer]:
        with np.errstate(over="ignore"):
            found = [int(look_up(self._table, pair_key(left, right))) for left, right in pairwise(ids)]
        offers = (Offer(index, *unpair(merge)) for index, merge in enumerate(found) if merge != ABSENT)
        return [offer for offer in offers if offer.rank < limit]

    def _merge(
        self,
        units: Array,
        *,
        limit: int = _NO_LIMIT,
        dropout: float = 0.0,
        state: int = 1,
        history: Array = _NO_HISTORY,
    ) -> Array:
        """The marks after the merges that rank below `limit`. `history` gets the position of each merge."""
        marks = np.empty(len(units), np.int32)
        children, piece_at = self.vocabulary.symbol_trie
        _merge_words(units, children, piece_at, self._table, limit, float(dropout), state, marks, history)
        return marks


@kernel
def _merge_words(
    units: Array,
    children: Array,
    piece_at: Array,
    table: Array,
    limit: int,
    dropout: float,
    state: int,
    marks: Array,
    history: Array,
) -> None:
    longest = _mark_symbols(units, Trie(children, piece_at), marks)
    links, tournament = np.empty(longest + 2, _LINK), np.empty(2 * leaves_for(longest + 1), np.int64)
    dropped = np.empty(longest, np.int64)
    start = made = 0
    for end in range(1, len(units)):
        if units[end] != GAP:
            continue
        ids, leaves = marks[start : end + 1], leaves_for(end - start)  # with the gap at each end
        tournament[leaves : 2 * leaves] = NO_ENTRY
        for position in range(end - start):
            links[position].next, links[position].previous = position + 1, position - 1
            tournament[leaves + position] = _offer(table, ids, links, position)
        play(tournament, leaves)

        start, drops = end, 0
        while True:
            rank, position = unpair(winner(tournament))
            if rank >= limit:  # as is that of NO_ENTRY
                break
            if dropout:
                state = state * _RANDOM_MULTIPLIER % _RANDOM_MODULUS
                if state < dropout * _RANDOM_MODULUS:
                    dropped[drops], drops = winner(tournament), drops + 1
                    enter(tournament, leaves + position, NO_ENTRY)
                    continue
                while drops:  # each step tosses its coins afresh
                    drops -= 1
                    enter(tournament, leaves + unpair(dropped[drops])[1], dropped[drops])

            link = at(links, position)
            left, right = int64(link.previous), int64(link.next)
            ids[position], ids[right] = link.result, NO_TOKEN
            link.next = at(links, right).next
            at(links, link.next).previous = position
            # The right token's pair is gone, and the new token has a new pair on each side.
            enter(tournament, leaves + right, NO_ENTRY)
            enter(tournament, leaves + left, _offer(table, ids, links, left))
            enter(tournament, leaves + position, _offer(table, ids, links, position))
            if made < len(history):
                history[made], made = position, made + 1


@helper
def _mark_symbols(units: Array, trie: Trie, marks: Array) -> int:
    """Before any merge, each base symbol is a token of its own. Returns the length of the longest word."""
    longest = length = 0
    for position in range(len(units)):
        node = child(trie, ROOT, units[position])
        id = ABSENT if node == ABSENT else trie.piece_at[node]
        marks[position] = NO_TOKEN if units[position] == GAP else UNKNOWN if id == ABSENT else id
        length = 0 if units[position] == GAP else length + 1
        longest = max(longest, length)
    return longest


@helper
def _offer(table: Array, ids: Array, links: Array, position: int) -> np.int64:
    """Look up the merge of a token with the next. Its entry is its rank, and the leftmost wins a tie."""
    link = at(links, position)
    merge = look_up(table, pair_key(at(ids, position), at(ids, link.next)))
    rank, link.result = unpair(merge)
    return NO_ENTRY if merge == ABSENT else pair_key(rank, position)
