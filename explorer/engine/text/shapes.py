"""The second half of a fast `Counter(splitter.split(text))`: split many chunks with few runs of the pattern.

A pattern cannot tell apart two characters that pass and fail the same tests, so " cat," and " dog!" have
one shape and split at the same places. A novel has tens of thousands of chunks, but far fewer shapes. The
pattern runs once on each distinct shape, and its cuts are copied to every chunk of that shape.
"""

from collections.abc import Sequence, Sized
from functools import cache
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
import regex

from explorer.engine.arrays import Array
from explorer.engine.ragged import Ragged
from explorer.engine.text.presets import Splitter
from explorer.engine.text.span_table import SpanTable
from explorer.engine.text.units import characters, code_points, in_use

# A class made only of properties is taken apart, since many such classes share theirs, and compiling is slow.
_PROPERTY = r"\\p\{\w+\}"
_CHARACTER_TEST = rf"\[(?!(?:{_PROPERTY})+\])(?:\\.|[^\]\\])+\]|{_PROPERTY}|\\[sS]|[ ']"
_CONTRACTION = 2  # patterns also name the letters of 's and 'll, so that many after an apostrophe stay


class Spans(NamedTuple):
    starts: Array  # of each word, among the chunks' code points
    sizes: Array
    per_chunk: Array  # how many words each chunk has


def find_words(chunks: Ragged, splitter: Splitter) -> Spans:
    points, chunk_starts = chunks.values, chunks.starts()
    shaped = _stand_ins(points, splitter)[points]
    after_apostrophe = np.flatnonzero(points == ord("'"))[:, None] + np.arange(1, _CONTRACTION + 1)
    kept = np.minimum(after_apostrophe, len(points) - 1)
    shaped[kept] = points[kept]
    table = SpanTable()
    shape_of = table.add_rows(shaped, chunk_starts, chunks.sizes)

    shapes = table.rows()
    text, shape_starts = characters(shapes.values), shapes.starts()
    bounds = [*shape_starts.tolist(), len(text)]
    split = splitter.cut([text[start:end] for start, end in pairwise(bounds)])
    words = list(chain.from_iterable(split))
    sizes, per_shape = _lengths(words), _lengths(split)
    offsets = np.cumsum(sizes) - sizes
    if sizes.sum() < len(text):  # this preset drops the whitespace between words
        offsets = np.flatnonzero(np.isin(shapes.values, code_points("".join(words)), kind="table"))[offsets]
    offsets -= np.repeat(shape_starts, per_shape)

    rows, per_chunk = Ragged(np.arange(len(sizes)), per_shape).take(shape_of)
    return Spans(offsets.take(rows) + np.repeat(chunk_starts, per_chunk), sizes.take(rows), per_chunk)


def _lengths(items: Sequence[Sized]) -> Array:
    return np.fromiter(map(len, items), np.int64, len(items))


def _stand_ins(points: Array, splitter: Splitter) -> Array:
    """For each code point in use, the lowest one that the splitter treats the same."""
    alphabet = in_use(points)
    text, tests = characters(alphabet), _tests(*splitter.patterns)
    passes = np.zeros((len(alphabet), len(tests)), bool)
    for column, test in enumerate(tests):
        for run in test.finditer(text):
            passes[run.start() : run.end(), column] = True
    results = np.packbits(passes, axis=1)
    _, firsts, kinds = np.unique(results.view(f"V{results.shape[1]}").ravel(), True, True)
    stand_ins = np.zeros(alphabet.max(initial=0) + 1, np.int32)
    stand_ins[alphabet] = alphabet[firsts[kinds]]
    return stand_ins


@cache
def _tests(*patterns: str) -> list[regex.Pattern[str]]:
    """Every test of one character that the patterns make."""
    return [regex.compile(f"{test}+") for test in set(regex.findall(_CHARACTER_TEST, "|".join(patterns)))]
