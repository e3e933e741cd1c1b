"""Dropping the tokens that a corpus needs least, leaves first.

A token's parts are what the model would make of it if it were gone. For BPE they are the two halves of its
merge. A leaf is a token that is no part of any other. When one goes, its uses pass to its parts:

    "lower" 2 uses      "low" 5 uses, and 2 more through "lower"      "er" 2 uses, all through "lower"

So a part is always needed as much as any token built on it, and one sort by need puts the leaves first.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import regex

from explorer.engine.adapting.adaptation import Adaptation
from explorer.engine.adapting.refusals import require_adaptable
from explorer.engine.adapting.rewriting import Additions, rewrite
from explorer.engine.adapting.variants import restricted, split_units
from explorer.engine.adapting.words import count_model_words
from explorer.engine.arrays import Array
from explorer.engine.errors import ExplorerError, require_number
from explorer.engine.limits import LIMITS
from explorer.engine.ragged import Ragged
from explorer.engine.text.corpus import Corpus
from explorer.engine.text.units import PackedWords, gaps
from explorer.engine.tokenizer import Tokenizer
from explorer.engine.training import Progress

_PLACEHOLDER = regex.compile(r"|\[unused\d+\]|<unused\d+>|<\|unused_\d+\|>")


class Ranking(NamedTuple):
    """It serves every vocabulary size. Each array but the first has a row for each old id."""

    order: Array  # the ids that may go, in the order in which they do
    uses: Array  # in the corpus, directly or as a part
    parts: Ragged

    @property
    def smallest_size(self) -> int:
        return len(self.uses) - len(self.order)


def shrink(
    tokenizer: Tokenizer, corpus: Corpus, vocab_size: int, *, progress: Progress | None = None
) -> "Shrinking":
    """Keep the `vocab_size` tokens that the corpus needs most. They stay in order, and get new ids."""
    return Shrinking(tokenizer, rank_tokens(tokenizer, corpus, progress or (lambda share: None)), vocab_size)


class Shrinking(Adaptation):
    """`dropped` holds the old ids that went, in the order in which they did."""

    def __init__(self, base: Tokenizer, ranking: Ranking, vocab_size: int) -> None:
        require_number("The vocabulary size", vocab_size, None, LIMITS.vocab_size)
        if vocab_size >= base.vocab_size:
            raise ExplorerError(
                f"The tokenizer has {base.vocab_size:,} tokens, so {vocab_size:,} would not shrink it. "
                "Ask for fewer, or use extend to add some."
            )
        if vocab_size < (smallest := ranking.smallest_size):
            raise ExplorerError(
                f"A vocabulary of {vocab_size:,} is too small: this tokenizer has {smallest:,} characters, "
                "bytes and special tokens, which stay so that any text can still be encoded. "
                f"Ask for {smallest} or more."
            )
        self.base, self.ranking, self.vocab_size = base, ranking, int(vocab_size)
        self.dropped = ranking.order[: base.vocab_size - self.vocab_size]
        self._kept = np.flatnonzero(self._kept_at(self.vocab_size))

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return rewrite(self.base, self._kept, Additions())

    @cached_property
    def old_ids(self) -> list[list[int]]:
        return self._kept[:, None].tolist()

    def model_at(self, size: int, words: Sequence[str]) -> Tokenizer:
        require_number("The vocabulary size", size, self.ranking.smallest_size, self.base.vocab_size)
        return restricted(self.base, self._kept_at(size), words)

    def _kept_at(self, size: int) -> Array:
        kept = np.ones(self.base.vocab_size, bool)
        kept[self.ranking.order[: self.base.vocab_size - size]] = False
        return kept


def rank_tokens(base: Tokenizer, corpus: Corpus, progress: Progress) -> Ranking:
    require_adaptable(base, corpus)
    words, counts = count_model_words(corpus, base, lambda share: progress(share / 2))
    ids = base.segment(words).ids
    uses = np.bincount(ids.values, np.repeat(counts, ids.sizes), base.vocab_size)
    lengths, parts = _find_parts(base, lambda share: progress(0.5 + share / 2))

    # A token's need is how many tokens the corpus would gain without it. Among equals, the model's own
    # opinion decides: Unigram's score, or else the id, since the earlier token was the commoner.
    need = np.where(_must_stay(base, lengths, parts), np.inf, 0.0)
    scores = base.parameters().scores
    worth = scores.copy() if len(scores) else -np.arange(base.vocab_size, dtype=float)
    worth[[id for id, piece in enumerate(base.vocabulary.pieces) if _PLACEHOLDER.fullmatch(piece)]] = -np.inf
    for length in np.unique(lengths[lengths > 1])[::-1]:  # a token comes before its parts, which are shorter
        tokens = np.flatnonzero(lengths == length)
        need[tokens] = np.maximum(need[tokens], uses[tokens] * (parts.sizes[tokens] - 1))
        own = parts.take(tokens)
        wholes = np.repeat(tokens, own.sizes)
        np.add.at(uses, own.values, uses[wholes])
        np.maximum.at(need, own.values, need[wholes])
        np.maximum.at(worth, own.values, worth[wholes])
    order = np.lexsort((-lengths, worth, need))
    return Ranking(order[np.isfinite(need[order])], uses.astype(np.int64), parts)


def _find_parts(base: Tokenizer, progress: Progress) -> tuple[Array, Ragged]:
    """Each token's length in base symbols, and its parts. A token that text cannot match has length 0."""
    vocabulary, merges = base.vocabulary, base.parameters().merges
    matchable = vocabulary.matchable_ids
    units = vocabulary.notation.lay_out_pieces([vocabulary.pieces[id] for id in matchable.tolist()])
    starts, lengths = np.zeros((2, base.vocab_size), np.int64)
    starts[matchable], lengths[matchable] = gaps(units)[:-1] + 1, np.diff(gaps(units)) - 1

    # Some files list every pair that spells a token, though only one of them ever makes it.
    only = merges[np.bincount(merges[:, 2], minlength=base.vocab_size)[merges[:, 2]] == 1]
    wholes, parts = [np.repeat(only[:, 2], 2)], [only[:, :2].ravel()]
    unsplit = np.where(np.isin(np.arange(base.vocab_size), only[:, 2]), 0, lengths)
    distinct = np.unique(unsplit[unsplit > 1])
    for number, length in enumerate(distinct):
        progress(number / len(distinct))
        tokens = np.flatnonzero(unsplit == length)
        spelled = PackedWords.from_spans(units, starts[tokens], lengths[tokens]).points
        split = split_units(restricted(base, lengths < length), spelled)
        wholes.append(np.repeat(tokens, split.sizes))
        parts.append(split.values)
    whole = np.concatenate(wholes)
    in_order = np.concatenate(parts)[np.argsort(whole, kind="stable")].astype(np.int32)
    return lengths, Ragged(in_order, np.bincount(whole, minlength=base.vocab_size))


def _must_stay(base: Tokenizer, lengths: Array, parts: Ragged) -> Array:
    """Characters, bytes, tokens with a job of their own, and any piece that shorter ones cannot spell."""
    vocabulary, conventions = base.vocabulary, base.conventions
    stays = lengths == 1
    stays[[*vocabulary.special_ids, *vocabulary.added_ids, *vocabulary.byte_ids]] = True
    stays[
        [
            *conventions.before,
            *conventions.after,
            *map(vocabulary.ids.__getitem__, conventions.roles.values()),
        ]
    ] = True
    if vocabulary.unknown_id is not None:
        stays[vocabulary.unknown_id] = True
        stays |= parts.totals(parts.values == vocabulary.unknown_id) > 0
    return stays
