"""Distinct words: counted for training, and indexed so that encoding handles each one once."""

from collections.abc import Sequence
from itertools import chain, count
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from explorer.engine.kernels import Array
from explorer.engine.text.chunks import Chunks, find_chunks
from explorer.engine.text.corpus import Corpus
from explorer.engine.text.document import Document
from explorer.engine.text.presets import Splitter, WordSplitter
from explorer.engine.text.units import utf8

_CHUNK_FROM_BYTES = 30_000  # below this the pattern alone is as quick
_COUNTS_KEPT = 2  # the default presets of the three algorithms


class WordCounts(NamedTuple):
    words: list[str]  # in order of first appearance, which breaks ties in training
    counts: Array


class Ragged(NamedTuple):
    """Rows of different lengths, end to end."""

    values: Array
    sizes: Array

    def take(self, rows: Array) -> "Ragged":
        starts = np.cumsum(self.sizes) - self.sizes
        return Ragged(self.values[ranges(starts[rows], self.sizes[rows])], self.sizes[rows])

    def totals(self, weights: Array) -> Array:
        """The sum of each row's weights, given one for each value."""
        running = np.concatenate([[0], np.cumsum(weights)])
        return np.diff(running[np.concatenate([[0], np.cumsum(self.sizes)])])

    def rows(self) -> list[list[int]]:
        values, ends = self.values.tolist(), np.cumsum(self.sizes).tolist()
        return [values[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def ranges(starts: Array, sizes: Array) -> Array:
    """range(start, start + size) for each pair, end to end."""
    indices = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
    indices += np.arange(len(indices), dtype=indices.dtype)
    return indices


class IndexedText(NamedTuple):
    words: list[str]  # distinct
    chunks: Ragged  # each distinct chunk, as indices into `words`
    sequence: Array  # the text, as indices into `chunks`


_counted: WeakKeyDictionary[Corpus, dict[Splitter, WordCounts]] = WeakKeyDictionary()


def count_words(corpus: Corpus, splitter: Splitter) -> WordCounts:
    """Remembered while the corpus lives, since most changes of setting keep the same words."""
    known = _counted.get(corpus, {})
    if splitter in known:
        return known[splitter]
    parts = [_document_chunks(document, splitter) for document in corpus.documents]
    words, chunks = _index(list(map(splitter.cut, chain.from_iterable(part.texts for part in parts))))
    weights = np.repeat(np.concatenate([part.counts for part in parts]), chunks.sizes)
    counted = WordCounts(words, np.bincount(chunks.values, weights).astype(np.int64))
    _counted[corpus] = dict([*known.items(), (splitter, counted)][-_COUNTS_KEPT:])
    return counted


def index_words(text: str, splitter: WordSplitter) -> IndexedText:
    if not isinstance(splitter, Splitter) or len(text) < _CHUNK_FROM_BYTES:
        return IndexedText(*_index([splitter.split(text)]), np.zeros(1, np.int32))
    chunks = _chunk(utf8(splitter.prepare(text)), splitter, keep_sequence=True)
    assert chunks.sequence is not None
    return IndexedText(*_index(list(map(splitter.cut, chunks.texts))), chunks.sequence)


def _document_chunks(document: Document, splitter: Splitter) -> Chunks:
    counts = document.counts
    if counts is None and len(document.data) < _CHUNK_FROM_BYTES:
        counts = {document.text: 1}
    if counts is not None:
        return Chunks(list(map(splitter.prepare, counts)), np.array(list(counts.values()), np.int64), None)
    if splitter.normalizes:
        return _chunk(utf8(splitter.prepare(document.text)), splitter)
    return _chunk(b" " * splitter.leading_space + document.data, splitter)


def _chunk(data: bytes, splitter: Splitter, *, keep_sequence: bool = False) -> Chunks:
    return find_chunks(data, at_punctuation=splitter.preset != "textbook", keep_sequence=keep_sequence)


def _index(word_lists: Sequence[list[str]]) -> tuple[list[str], Ragged]:
    every_word = list(chain.from_iterable(word_lists))
    first_seen: dict[str, int] = {}
    firsts = np.fromiter(map(first_seen.setdefault, every_word, count()), np.int32, len(every_word))
    labels = np.cumsum(firsts == np.arange(len(firsts)), dtype=np.int32) - 1
    sizes = np.fromiter(map(len, word_lists), np.int64, len(word_lists))
    return list(first_seen), Ragged(labels[firsts], sizes)
