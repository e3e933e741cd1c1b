"""Exercises that are made from a seed and marked by the engine."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

from explorer.lessons.exercises import merging, unigram
from explorer.lessons.exercises.exercise import Exercise

LARGEST_SEED = 999_999


class Kind(NamedTuple):
    title: str
    lesson: str  # the one that teaches it
    make: Callable[[Random], Exercise]


KINDS = {
    "bpe-merge": Kind("BPE: the next merge", "bpe", merging.bpe_merge),
    "bpe-encode": Kind("BPE: encode a word", "bpe", merging.bpe_encode),
    "wordpiece-score": Kind("WordPiece: compute a score", "wordpiece", merging.wordpiece_score),
    "wordpiece-merge": Kind("WordPiece: the next merge", "wordpiece", merging.wordpiece_merge),
    "wordpiece-encode": Kind("WordPiece: encode a word", "wordpiece", merging.wordpiece_encode),
    "unigram-score": Kind("Unigram: score a path", "viterbi", unigram.path_score),
    "viterbi": Kind("Unigram: fill in the Viterbi table", "viterbi", unigram.viterbi_table),
    "prune": Kind("Unigram: the piece to prune", "unigram", unigram.piece_to_prune),
}


def generate(kind: str, seed: int) -> Exercise:
    """A string seeds `Random` through SHA-512, so every process makes the same exercise."""
    return KINDS[kind].make(Random(f"{kind} {seed}"))
