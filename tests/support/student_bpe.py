"""BPE as a student writes it from a course's description, with the usual mistakes on request.

It shares no code with the engine. Tokens are bytes, and a merge is a pair of them.
"""

from collections import Counter
from itertools import pairwise

import regex

GPT2 = r"""'(?:[sdmt]|ll|ve|re)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"""
GPT4 = (
    r"""'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}+|\p{N}{1,3}"""
    r"""| ?[^\s\p{L}\p{N}]++[\r\n]*|\s*[\r\n]|\s+(?!\S)|\s+"""
)
_UPPER, _LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
GPT4O = (
    rf"[^\r\n\p{{L}}\p{{N}}]?(?:{_UPPER}*{_LOWER}+|{_UPPER}+{_LOWER}*)(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
END = "<|endoftext|>"


def words_of(text, pattern, special=None):
    parts = text.split(special) if special else [text]
    return [word for part in parts for word in (regex.findall(pattern, part) if pattern else [part])]


def spell(word):
    return tuple(bytes([byte]) for byte in word.encode())


def merged(word, pair):
    out, at = [], 0
    while at < len(word):
        joins = word[at : at + 2] == pair
        out.append(pair[0] + pair[1] if joins else word[at])
        at += 1 + joins
    return tuple(out)


def without_overlap(word):
    skip = False
    for left, right in pairwise(word):
        if not (skip and left == right):
            yield left, right
        skip = left == right and not skip


def count(words, pairs_in=pairwise):
    counts = Counter()
    for word, times in words.items():
        for pair in pairs_in(word):
            counts[pair] += times
    return counts


def first(tied, ids):
    return tied[0]


def greatest(tied, ids):
    return max(tied)


def train(words, steps, tie=first, pairs_in=pairwise, update=None):
    """`update(counts, pair, words before, words after)` replaces counting afresh."""
    words = {spell(word): times for word, times in Counter(words).items()}
    ids, merges = {bytes([byte]): byte for byte in range(256)}, []
    counts = count(words, pairs_in)
    while len(merges) < steps and (counts := +counts):
        most = max(counts.values())
        pair = tie([pair for pair, times in counts.items() if times == most], ids)
        merges.append(pair)
        ids[pair[0] + pair[1]] = 255 + len(merges)
        after = {merged(word, pair) if pair[0] in word else word: times for word, times in words.items()}
        counts = update(counts, pair, words, after) if update else count(after, pairs_in)
        words = after
    return merges


def cs336(text, steps, **mistake):
    return train(words_of(text, GPT2, END), steps, **{"tie": greatest, **mistake})


def minbpe(text, steps, pattern=None, **mistake):
    return train(words_of(text, pattern), steps, **mistake)


def update_in_place(counts, pair, before, after):
    """The counts are right, but each pair keeps its place in the dict."""
    fresh = count(after)
    return Counter({each: fresh[each] for each in [*counts, *fresh]})


def never_recount(counts, pair, before, after):
    del counts[pair]
    return counts


def only_add_new_pairs(counts, pair, before, after):
    del counts[pair]
    counts.update({new: times for new, times in count(after).items() if pair[0] + pair[1] in new})
    return counts


def only_subtract(counts, pair, before, after):
    return Counter({old: times for old, times in count(after).items() if old in counts})


def id_pairs(merges):
    ids = {bytes([byte]): byte for byte in range(256)}
    ids |= {left + right: id for id, (left, right) in enumerate(merges, 256)}
    return {(ids[left], ids[right]): ids[left + right] for left, right in merges}
