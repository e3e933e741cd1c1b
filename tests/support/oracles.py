"""Naive versions of the algorithms, straight from their definitions. They share no code with the engine."""

import math
from collections import Counter
from fractions import Fraction
from itertools import pairwise


def spell(word, algorithm):
    if algorithm == "bpe":
        return [*word, "</w>"]
    return [word[0], *("##" + character for character in word[1:])]


def join(left, right, algorithm):
    return left + (right if algorithm == "bpe" else right[2:])


def merge_word(symbols, pair, algorithm):
    merged, position = [], 0
    while position < len(symbols):
        if tuple(symbols[position : position + 2]) == pair:
            merged.append(join(*pair, algorithm))
            position += 2
        else:
            merged.append(symbols[position])
            position += 1
    return merged


def token_counts(words):
    counts = Counter()
    for symbols, count in words:
        for symbol in symbols:
            counts[symbol] += count
    return counts


def log_likelihood(words):
    counts = token_counts(words)
    total = sum(counts.values())
    return math.fsum(count * math.log(count / total) for count in counts.values())


def ranked_pairs(words, rule, algorithm):
    """(pair, count, score), best first, recounted from nothing."""
    pairs, tokens = Counter(), token_counts(words)
    for symbols, count in words:
        for pair in pairwise(symbols):
            pairs[pair] += count

    def score(pair):
        if rule == "frequency":
            return pairs[pair]
        if rule == "ratio":
            return Fraction(pairs[pair], tokens[pair[0]] * tokens[pair[1]])
        after = [(merge_word(symbols, pair, algorithm), count) for symbols, count in words]
        return log_likelihood(after) - log_likelihood(words)

    def tie(one, other):
        return math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-11) if rule == "likelihood" else one == other

    rest, ranked = {pair: score(pair) for pair in pairs}, []
    while rest:
        best = max(rest.values())
        first = next(pair for pair in rest if tie(rest[pair], best))
        ranked.append((first, pairs[first], float(rest.pop(first))))
    return ranked


def merge_history(counts, rule, algorithm):
    """The words and the ranked pairs at each step, until no pair is left."""
    words = [(spell(word, algorithm), count) for word, count in counts.items()]
    while True:
        ranked = ranked_pairs(words, rule, algorithm)
        yield words, ranked
        if not ranked:
            return
        words = [(merge_word(symbols, ranked[0][0], algorithm), count) for symbols, count in words]


def longest_match(word, vocabulary):
    pieces, start = [], 0
    while start < len(word):
        options = [("##" if start else "") + word[start:end] for end in range(len(word), start, -1)]
        piece = next((option for option in options if option in vocabulary), None)
        if piece is None:
            return ["[UNK]"]
        pieces.append(piece)
        start += len(piece) - (2 if start else 0)
    return pieces


def all_paths(word, probabilities):
    """Every segmentation, with its probability."""
    if not word:
        return {(): 1.0}
    return {
        (word[:end], *rest): probabilities[word[:end]] * probability
        for end in range(1, len(word) + 1)
        if word[:end] in probabilities
        for rest, probability in all_paths(word[end:], probabilities).items()
    }
