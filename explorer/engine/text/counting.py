"""Distinct words: counted for training, and indexed so that encoding handles each one once.

`_count_directly` says what is counted: `Counter(splitter.split(text))`, over the texts of a corpus. It serves
short corpora and users' own patterns. A long corpus under a preset gets the same result faster, through
chunks.py and shapes.py.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from explorer.engine.arrays import Array, blocks
from explorer.engine.errors import ExplorerError
from explorer.engine.limits import LIMITS
from explorer.engine.ragged import Ragged
from explorer.engine.text.chunks import SPECIAL_TOKEN, ChunkCounter, check_limits
from explorer.engine.text.corpus import Corpus
from explorer.engine.text.document import BLOCK_BYTES, TEXT_BREAK, Document
from explorer.engine.text.presets import Splitter, WordSplitter
from explorer.engine.text.shapes import find_words
from explorer.engine.text.span_table import SpanTable
from explorer.engine.text.units import PackedWords, utf8

_CHUNK_FROM_SIZE = 30_000
_TEXTS_AT_ONCE = 100
_COUNTS_KEPT = 3  # the two default presets, and whole words
_CHUNKS_AT_ONCE = 50_000  # splitting them takes several temporary arrays of their size

BytesRead = Callable[[int], object]  # told the size of each block of text, as it is read


class WordCounts(NamedTuple):
    words: Sequence[str]  # in order of first appearance, which breaks ties in training
    counts: Array

    @classmethod
    def from_dict(cls, counts: Mapping[str, int]) -> "WordCounts":
        return cls(list(counts), np.array(list(counts.values()), np.int64))


class IndexedText(NamedTuple):
    words: Sequence[str]  # distinct
    chunks: Ragged  # each distinct chunk, as indices into `words`
    sequence: Array  # the text, as indices into `chunks`


_counted: WeakKeyDictionary[Corpus, dict[tuple[Splitter, frozenset[str]], WordCounts]] = WeakKeyDictionary()


def count_words(
    corpus: Corpus, splitter: Splitter, special_tokens: Sequence[str] = (), on_read: BytesRead | None = None
) -> WordCounts:
    """A special token is not counted, and no word crosses it.

    The result is remembered while the corpus lives, since most changes of setting keep the same words.
    """
    known, key = _counted.get(corpus, {}), (splitter, frozenset(special_tokens))
    if key in known:
        return known[key]
    longest_first = sorted(special_tokens, key=len, reverse=True)
    special = "|".join(map(re.escape, longest_first))
    # Nothing is known about where a user's pattern cuts, so it has to read the whole text.
    directly = splitter.pattern or (not corpus.is_streamed and corpus.size < _CHUNK_FROM_SIZE)
    count = _count_directly if directly else _count_by_chunks
    counted = count(corpus, splitter, special, on_read or (lambda size: None))
    _counted[corpus] = dict([*known.items(), (key, counted)][-_COUNTS_KEPT:])
    return counted


def index_words(text: str, splitter: WordSplitter) -> IndexedText:
    if isinstance(splitter, Splitter) and not splitter.pattern and len(text) >= _CHUNK_FROM_SIZE:
        prepared = splitter.prepare(text)
        counter = ChunkCounter(splitter.cuts, len(prepared))
        sequence = counter.index(utf8(prepared[part]) for part in blocks(len(prepared), BLOCK_BYTES))
        return IndexedText(*_split_chunks(counter.chunks(), splitter), sequence)
    numbers: dict[str, int] = {}
    labels = np.array([numbers.setdefault(word, len(numbers)) for word in splitter.split(text)], np.int32)
    return IndexedText(list(numbers), Ragged(labels, np.array([len(labels)])), np.zeros(1, np.int32))


def index_texts(texts: Sequence[str], splitter: WordSplitter) -> tuple[IndexedText, Array]:
    """Texts end to end, with their words indexed together, and how many chunks each text has."""
    if isinstance(splitter, Splitter) and not splitter.pattern:
        encoded = list(map(utf8, map(splitter.normalize, texts) if splitter.normalizes else texts))
        counter = ChunkCounter(splitter.cuts, sum(map(len, encoded)))
        sequence = counter.index(
            TEXT_BREAK.join([b"", *encoded[part]]) for part in blocks(len(encoded), _TEXTS_AT_ONCE)
        )
        starts = np.flatnonzero(counter.starts_text[sequence])
        indexed = IndexedText(*_split_chunks(counter.chunks(splitter.leading_space), splitter), sequence)
        return indexed, np.diff(starts, append=len(sequence))
    numbers: dict[str, int] = {}
    rows = [[numbers.setdefault(word, len(numbers)) for word in splitter.split(text)] for text in texts]
    chunks = Ragged(np.fromiter(chain.from_iterable(rows), np.int32), np.array(list(map(len, rows)), int))
    return IndexedText(list(numbers), chunks, np.arange(len(rows))), np.ones(len(rows), int)


def _count_directly(corpus: Corpus, splitter: Splitter, special: str, on_read: BytesRead) -> WordCounts:
    counts: Counter[str] = Counter()
    for document in corpus.documents:
        for text, count in document.counts.items() if document.counts else _texts(document, on_read):
            first, *rest = re.split(special, text) if special else [text]
            # As in encoding, only the start of a text gets the preset's leading space.
            for stretch in splitter.prepare(first), *map(splitter.normalize, rest):
                for word, times in Counter(splitter.words(stretch)).items():
                    counts[word] += times * count
                check_limits(len(counts), 0)
    return WordCounts.from_dict(counts)


def _texts(document: Document, on_read: BytesRead) -> Iterator[tuple[str, int]]:
    """Each text with its weight. Only one is in memory at a time."""
    waiting = bytearray()
    for block in document.blocks():
        on_read(len(block))
        *ends, rest = block.split(TEXT_BREAK)
        for end in ends:
            yield (waiting + end).decode(), document.weight
            waiting.clear()
        waiting += rest
        if len(waiting) > LIMITS.distinct_bytes:
            raise ExplorerError(
                f"A pattern of your own needs each text whole, and {document.name} holds one of over "
                f"{LIMITS.distinct_bytes / 1e6:g} MB. Read it by lines, or use a preset's pattern."
            )
    yield waiting.decode(), document.weight


def _count_by_chunks(corpus: Corpus, splitter: Splitter, special: str, on_read: BytesRead) -> WordCounts:
    chunks, counts = _count_chunks(corpus, splitter, special, on_read)
    words, by_chunk = _split_chunks(chunks, splitter)
    weights = np.repeat(counts, by_chunk.sizes)
    return WordCounts(words, np.bincount(by_chunk.values, weights).astype(np.int64))


def _count_chunks(
    corpus: Corpus, splitter: Splitter, special: str, on_read: BytesRead
) -> tuple[Ragged, Array]:
    def read(documents: Iterable[Document]) -> Iterator[bytes]:
        for document in documents:
            yield TEXT_BREAK
            for block in document.blocks():
                on_read(len(block))
                yield block

    def prepared(block: bytes) -> bytes:
        if special:
            block = re.sub(special.encode(), SPECIAL_TOKEN, block)
        if splitter.normalizes:  # the boundary bytes pass through as lone surrogates
            block = splitter.normalize(block.decode(errors="surrogateescape")).encode(
                errors="surrogateescape"
            )
        return block

    rules = splitter.cuts
    counter = ChunkCounter(rules) if corpus.is_streamed else ChunkCounter(rules, corpus.size)
    for (kind, weight), documents in groupby(corpus.documents, lambda each: (each.kind, each.weight)):
        if kind == "counts":
            rows = [row for document in documents for row in (document.counts or {}).items()]
            texts = b"".join(TEXT_BREAK + text.encode() for text, _ in rows)
            counter.add_weighted(prepared(texts), np.array([count for _, count in rows], np.int64))
        elif special or splitter.normalizes:
            counter.add(map(prepared, ending_at_gaps(read(documents))), weight)
        else:
            counter.add(read(documents), weight)
    return counter.chunks(splitter.leading_space), counter.counts


def ending_at_gaps(parts: Iterable[bytes]) -> Iterator[bytes]:
    """The same text in blocks that end before a space or a break, so that each can be prepared alone.

    No special token holds one, and normalisation joins nothing across one.
    """
    waiting: list[bytes] = []
    for part in parts:
        gap = max(part.rfind(b" "), 0) or max(part.rfind(b"\n"), part.rfind(TEXT_BREAK))
        if gap < 0:
            waiting.append(part)
        else:
            yield b"".join([*waiting, part[:gap]])
            waiting = [part[gap:]]
    yield b"".join(waiting)


def _split_chunks(chunks: Ragged, splitter: Splitter) -> tuple[PackedWords, Ragged]:
    """The distinct words of the chunks, and each chunk as indices into them."""
    words, labels, per_chunk, start = SpanTable(), [], [], 0
    for rows in blocks(len(chunks.sizes), _CHUNKS_AT_ONCE):
        sizes = chunks.sizes[rows]
        points = chunks.values[start : start + sizes.sum()]
        found = find_words(Ragged(points, sizes), splitter)
        labels.append(words.add_rows(points, found.starts, found.sizes))
        per_chunk.append(found.per_chunk)
        start += len(points)
    distinct = words.rows()
    packed = PackedWords.from_spans(distinct.values, distinct.starts(), distinct.sizes)
    return packed, Ragged(np.concatenate(labels), np.concatenate(per_chunk))
