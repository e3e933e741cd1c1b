"""A tokenizer with more tokens or with fewer, run by this engine alone. These are quick to make."""

from collections.abc import Sequence
from copy import copy
from typing import Any

import numpy as np

from explorer.engine.arrays import Array
from explorer.engine.formats.pretrained import PretrainedBPE
from explorer.engine.hashing import ABSENT
from explorer.engine.merging.bpe import BPETokenizer
from explorer.engine.merging.wordpiece import WordPieceTokenizer
from explorer.engine.ragged import Ragged
from explorer.engine.text.document import valid_utf8
from explorer.engine.tokenizer import Tokenizer
from explorer.engine.trie import Trie
from explorer.engine.unigram.tokenizer import UnigramTokenizer
from explorer.engine.vocabulary import Vocabulary
from explorer.engine.writers.model_data import Parameters


def engine_model(
    like: Tokenizer, vocabulary: Vocabulary, parameters: Parameters, **options: Any
) -> Tokenizer:
    """The same algorithm and splitter as `like`, over another vocabulary."""
    options["fusing"] = like.fusing
    if like.algorithm == "bpe":
        return BPETokenizer(vocabulary, like.splitter, parameters.merges, **options)
    if like.algorithm == "wordpiece":
        return WordPieceTokenizer(vocabulary, like.splitter, parameters.longest_word, **options)
    return UnigramTokenizer(vocabulary, like.splitter, parameters.scores, **options)


def with_characters(tokenizer: Tokenizer, characters: Sequence[str]) -> Tokenizer:
    """A BPE or WordPiece model that also knows these base symbols, with the next ids."""
    if not characters:
        return tokenizer
    vocabulary = tokenizer.vocabulary.with_pieces([*tokenizer.vocabulary.pieces, *characters])
    vocabulary.byte_ids = tokenizer.vocabulary.byte_ids
    added = np.arange(tokenizer.vocab_size, len(vocabulary))
    vocabulary.matchable_ids = np.append(tokenizer.vocabulary.matchable_ids, added)
    if isinstance(tokenizer, PretrainedBPE):
        return _pretrained_bpe(tokenizer, vocabulary, slice(None), tokenizer.whole_words)
    return engine_model(tokenizer, vocabulary, tokenizer.parameters())


def restricted(tokenizer: Tokenizer, kept: Array, words: Sequence[str] = ()) -> Tokenizer:
    """A model with the same ids, which makes only the tokens that `kept` flags.

    Some BPE models look a word up whole before they merge. This one does so for `words` only.
    """
    vocabulary = tokenizer.vocabulary
    name = "symbol_trie" if tokenizer.algorithm == "bpe" else "trie"  # BPE looks up only single symbols
    children, piece_at = getattr(vocabulary, name)
    vocabulary = copy(vocabulary)
    setattr(vocabulary, name, Trie(children, np.where(kept[piece_at], piece_at, ABSENT).astype(np.int32)))
    parameters = tokenizer.parameters()
    rows = np.flatnonzero(kept[parameters.merges].all(axis=1))
    if isinstance(tokenizer, PretrainedBPE):
        spelled = map(valid_utf8, words if tokenizer.whole_words else ())
        found = {word: tokenizer.whole_words[word] for word in spelled if word in tokenizer.whole_words}
        return _pretrained_bpe(tokenizer, vocabulary, rows, {w: id for w, id in found.items() if kept[id]})
    return engine_model(tokenizer, vocabulary, parameters._replace(merges=parameters.merges[rows]))


def split_units(model: Tokenizer, units: Array) -> Ragged:
    """How a model splits pieces that are laid out like words. Unlike a word, a piece may start with ##."""
    return model.collect_tokens(units, model.mark_tokens(units)).ids


def _pretrained_bpe(
    like: PretrainedBPE, vocabulary: Vocabulary, rows: Array | slice, whole_words: Any
) -> Tokenizer:
    """Only its `segment` is of use, since the library still has the old vocabulary."""
    return PretrainedBPE(
        vocabulary,
        like.splitter,
        like.merges[rows],
        like.ranks[rows],
        whole_words=whole_words,
        library=like.library,
        conventions=like.conventions,
        note=None,
        fusing=like.fusing,
    )
