"""Text to start from when the user has typed none."""

from itertools import islice

import regex

from explorer.engine import Corpus

_STRETCH = 6_000  # bytes, taken from the middle, past any title page
_SENTENCE_END = regex.compile(r"(?<=[.!?。！？])|\n\n")


def example_sentence(corpus: Corpus) -> str:
    document = corpus.documents[0]
    if document.counts is not None:
        return " ".join(list(document.counts)[:4])[:80]
    middle = max(len(document.data) - _STRETCH, 0) // 2
    text = document.data[middle : middle + _STRETCH].decode(errors="ignore")
    sentences = (" ".join(part.split()) for part in _SENTENCE_END.splititer(text))
    fitting = (s for s in islice(sentences, 1, None) if 40 <= len(s.encode()) <= 100 and s[0].isalpha())
    return next(fitting, " ".join(text.split())[:50])


def example_word(sentence: str) -> str:
    """The longest word, cut to a length whose lattice is easy to read."""
    word = max(regex.findall(r"[\p{L}\p{M}]+", sentence) or sentence.split() or ["a"], key=len)
    return word[:6] if regex.search(r"[\p{Han}\p{Hiragana}\p{Katakana}]", word) else word[:12]
