"""Plain text to ids. The model sees each distinct word once, and how depends on the amount of text.

A long text, or a batch, is indexed into its distinct words. A short text repeats few of its own, so it reuses
the ids of words from earlier texts.
"""

from itertools import pairwise

import numpy as np

from explorer.engine.arrays import Array
from explorer.engine.ragged import Ragged
from explorer.engine.text.counting import IndexedText, index_texts, index_words
from explorer.engine.text.presets import WordSplitter
from explorer.engine.word_cache import word_cache
from explorer.engine.word_model import WordModel

_SHORT_TEXT = 30_000  # characters


def encode_text(model: WordModel, splitter: WordSplitter, text: str) -> list[int]:
    if len(text) > _SHORT_TEXT:
        return _as_list(encode_to_array(model, splitter, text), model.vocab_size)
    ids = word_cache(model).encode(splitter.split(text), model.packed_ids)
    return _join_words(model, ids) if model.fuses_across_words else ids


def encode_to_array(model: WordModel, splitter: WordSplitter, text: str) -> Array:
    return model.join_words(_ids_by_chunk(model, index_words(text, splitter)).values)


def encode_texts(model: WordModel, splitter: WordSplitter, texts: list[str]) -> list[list[int]]:
    if sum(map(len, texts)) <= _SHORT_TEXT:
        return [encode_text(model, splitter, text) for text in texts]
    indexed, chunks_per_text = index_texts(texts, splitter)
    by_chunk = _ids_by_chunk(model, indexed)
    ids = _as_list(by_chunk.values, model.vocab_size)
    ends = np.cumsum(Ragged(by_chunk.sizes, chunks_per_text).totals(by_chunk.sizes))
    rows = [ids[start:end] for start, end in pairwise([0, *ends.tolist()])]
    return [_join_words(model, row) for row in rows] if model.fuses_across_words else rows


def _ids_by_chunk(model: WordModel, text: IndexedText) -> Ragged:
    words, chunks, sequence = text
    by_word = model.segment(words).ids.take(chunks.values)
    return Ragged(by_word.values, chunks.totals(by_word.sizes)).take(sequence)


def _join_words(model: WordModel, ids: list[int]) -> list[int]:
    return model.join_words(np.array(ids)).tolist() if model.vocabulary.unknown_id in ids else ids


def _as_list(ids: Array, vocab_size: int) -> list[int]:
    """A long list shares one Python integer for each id, which is quicker and a fifth of the size."""
    return (np.arange(vocab_size).astype(object).take(ids) if len(ids) > 4 * vocab_size else ids).tolist()
