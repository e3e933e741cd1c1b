"""The two ends of the scale that subword tokenizers lie between."""

import numpy as np

from explorer.engine.merging.bpe import BPETokenizer
from explorer.engine.merging.wordpiece import WordPieceTokenizer
from explorer.engine.metrics.words import AT_WHITESPACE, commonest, whole_words
from explorer.engine.text.corpus import Corpus
from explorer.engine.text.counting import count_words
from explorer.engine.text.presets import Splitter
from explorer.engine.text.units import CONTINUATION_MARK, Notation
from explorer.engine.vocabulary import BYTE_PIECES, Vocabulary

_LONGEST_WORD = 100


class _Unsplit:
    leading_space = False

    def normalize(self, text: str) -> str:
        return text

    def split(self, text: str) -> list[str]:
        return [text] if text else []


def character_tokenizer(corpus: Corpus) -> BPETokenizer:
    """A token for each character of the corpus, and bytes for any other: BPE before its first merge."""
    characters = sorted(set("".join(count_words(corpus, Splitter("sentencepiece")).words)))
    vocabulary = Vocabulary([*BYTE_PIECES, *characters], Notation.PLAIN, byte_fallback=True)
    return BPETokenizer(vocabulary, _Unsplit(), np.empty((0, 3), np.int32))


def word_tokenizer(corpus: Corpus, vocab_size: int) -> WordPieceTokenizer:
    """A token for each of the commonest words. With no ## pieces, any other word is a dead end."""
    usable = [
        word
        for word in commonest(*whole_words(corpus))
        if len(word) <= _LONGEST_WORD and word != "[UNK]" and not word.startswith(CONTINUATION_MARK)
    ]
    vocabulary = Vocabulary(["[UNK]", *usable[: vocab_size - 1]], Notation.CONTINUATION, unknown_id=0)
    return WordPieceTokenizer(vocabulary, AT_WHITESPACE)
