"""The trainer of BPE and WordPiece: count the pairs, take the best, merge it, and repeat.

It speeds up `plain.bpe.train` and `plain.wordpiece.train`, which count and score every pair again at each
step. Here the pairs are counted once, a merge corrects only the counts that it changes, and a priority queue
keeps the best pairs at hand.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from explorer.engine.alphabet import SpelledCorpus
from explorer.engine.arrays import Array, record
from explorer.engine.kernels import helper, int64, kernel
from explorer.engine.merging.best_pairs import PairQueue, new_queue, rescore_after_merge, take_best_pairs
from explorer.engine.merging.pair_index import PairIndex, count_pairs, is_full, merge_pair
from explorer.engine.merging.ties import SortedTokens, insert_token, lacks_space, places_for, sort_tokens
from explorer.engine.settings import RULES

PAIRS_RECORDED = 6  # at each step: the one that is merged, and the runners-up
CANDIDATE = record(left="i4", right="i4", count="i8", left_count="i8", right_count="i8", score="f8")
_MOST_STEPS_AT_ONCE = 200


class Recording(NamedTuple):
    """All that a run keeps. Any other view of any step follows from it."""

    leaders: Array  # [step, rank] of CANDIDATE: the best pairs; the count is 0 where there were fewer
    lengths: Array  # the tokens in the corpus before any merge, and after each
    joined_at: Array  # for each base symbol, the step that joined it to its left neighbour, or NEVER


def learn_merges(corpus: SpelledCorpus, vocab_size: int, progress: Callable[[float], None]) -> Recording:
    """Count the pairs, then merge in batches. Between batches, `progress` has a chance to cancel."""
    base_size = len(corpus.vocabulary)
    wanted = min(vocab_size - base_size, len(corpus.units))
    index = count_pairs(corpus, corpus.find_symbols(), np.ones(base_size), base_size + wanted)
    rule = RULES.index(str(corpus.settings.rule))
    places = places_for(corpus, corpus.vocabulary, base_size + wanted)
    tokens = sort_tokens(corpus, places)
    queue = new_queue(index, rule, int(corpus.settings.min_pair_count), PAIRS_RECORDED, places)
    leaders = np.zeros((wanted, PAIRS_RECORDED), CANDIDATE)
    lengths = np.full(wanted + 1, index.totals["tokens"][0])

    step, pairs_remain = 0, True
    while step < wanted and pairs_remain:
        progress(step / wanted)
        if is_full(index):
            index, queue = index.doubled(), queue.doubled()
        if lacks_space(tokens, base_size + step):
            tokens = tokens.doubled()
        stop = min(wanted, step + min(4 + step // 2, _MOST_STEPS_AT_ONCE))  # early merges touch the most text
        step, pairs_remain = _make_merges(index, queue, tokens, leaders, lengths, base_size, step, stop)

    joined_at = index.cells["joined_at"]
    del index, queue  # on a large corpus, memory is shortest during the copy below
    return Recording(leaders[:step], lengths[: step + 1], joined_at.copy())


@kernel
def _make_merges(
    index: PairIndex,
    queue: PairQueue,
    tokens: SortedTokens,
    leaders: Array,
    lengths: Array,
    base_size: int,
    step: int,
    stop: int,
) -> tuple[int, bool]:
    """Returns how many merges are done, and whether any pair is left."""
    while step < stop and not is_full(index) and not lacks_space(tokens, base_size + step):
        # 1. Take the best pair. Under BPE's rule, that is the most frequent one.
        found = take_best_pairs(index, queue)
        if not found:
            return step, False
        best = queue.best[0].pair

        # 2. Record it and the runners-up, for the pictures.
        for rank in range(found):
            describe(index, queue.best[rank].pair, queue.best[rank].score, leaders[step, rank])

        # 3. Merge it everywhere into a new token, which also brings the counts up to date.
        new, step = base_size + step, step + 1
        if len(tokens.greatest_first):
            pair = index.pairs[best]
            insert_token(tokens, queue.places, int64(pair.left), int64(pair.right), new)
        merge_pair(index, best, new, step)
        rescore_after_merge(index, queue, best)
        lengths[step] = index.totals[0].tokens
    return step, True


@helper
def describe(index: PairIndex, id: int, score: float, candidate: np.record) -> None:
    """Fill in a CANDIDATE with a pair's counts as they are now."""
    pair = index.pairs[id]
    candidate.left, candidate.right, candidate.count = pair.left, pair.right, pair.count
    candidate.left_count = index.tokens[pair.left].count
    candidate.right_count = index.tokens[pair.right].count
    candidate.score = score
