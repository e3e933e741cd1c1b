"""The usual wrong ways to apply merges to a word."""

from collections.abc import Callable
from itertools import pairwise

from explorer.engine.checking.merge_lists import BYTES, Pair

Ranks = dict[Pair, int]


def longest_match(word: bytes, ranks: Ranks, tokens: set[bytes]) -> list[bytes]:
    split = []
    while word:
        split.append(next(word[:end] for end in range(len(word), 0, -1) if word[:end] in tokens))
        word = word[len(split[-1]) :]
    return split


def _one_pass(word: bytes, ranks: Ranks, tokens: set[bytes]) -> list[bytes]:
    split: list[bytes] = []
    for byte in word:
        if split and (split[-1], BYTES[byte]) in ranks:
            split[-1] += BYTES[byte]
        else:
            split.append(BYTES[byte])
    return split


def _merging(
    choose: Callable[[list[tuple[int, int]], int], tuple[int, int] | None],
) -> Callable[..., list[bytes]]:
    """`choose` is given the rank and the place of each merge on offer, and the rank of the last one made."""

    def encode(word: bytes, ranks: Ranks, tokens: set[bytes]) -> list[bytes]:
        split, rank = [BYTES[byte] for byte in word], -1
        while offers := [(ranks[pair], at) for at, pair in enumerate(pairwise(split)) if pair in ranks]:
            if (chosen := choose(offers, rank)) is None:
                break
            rank, at = chosen
            split[at : at + 2] = [split[at] + split[at + 1]]
        return split

    return encode


_ORDER = "Merges are made in another order"
IN_MERGING: dict[str, tuple[str, str, Callable[..., list[bytes]]]] = {
    "longest-match": (
        "Longest match",
        "It takes the longest token that fits, as WordPiece does.",
        longest_match,
    ),
    "leftmost": (_ORDER, "The leftmost pair merges first.", _merging(lambda offers, last: offers[0])),
    "highest-rank": (
        _ORDER,
        "The pair with the highest rank merges first.",
        _merging(lambda offers, last: max(offers, key=lambda offer: offer[0])),
    ),
    "one-pass": ("Merging stops too soon", "It goes through the word once, from left to right.", _one_pass),
    "once-a-word": (
        "Merging stops too soon",
        "Each merge is made only once in a word.",
        _merging(lambda offers, last: min((offer for offer in offers if offer[0] > last), default=None)),
    ),
}
