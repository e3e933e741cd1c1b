"""Text to start from when the user has typed none."""

import math
from collections.abc import Iterable
from itertools import islice

import regex

from explorer.engine import Corpus, UnigramTokenizer

_STRETCH = 6_000  # bytes, taken from the middle, past any title page
_SENTENCE_END = regex.compile(r"(?<=[.!?。！？।።؟۔])|\n\n")
# As long as makes a lattice that is easy to read. Scripts without spaces are cut anywhere.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_CANDIDATE = regex.compile(rf"(?V1)[{_UNSPACED}]{{4,6}}|\b[\p{{L}}\p{{M}}--{_UNSPACED}]{{5,10}}\b")
_MOST_CANDIDATES = 120
_AMBIGUOUS_CHANCE = 0.4  # that the best path is drawn, at most


def example_sentence(corpus: Corpus) -> str:
    document = corpus.documents[0]
    if document.counts is not None:
        return " ".join(list(document.counts)[:4])[:80]
    text = _stretch(corpus)
    _, *sentences = (" ".join(part.split()) for part in _SENTENCE_END.splititer(text))  # the first may be cut
    is_part = len(document.data) > _STRETCH  # and so may the last
    long_enough = [
        s for s in sentences[: -1 if is_part else None] if len(s.encode()) >= 40 and s[0].isalpha()
    ]
    if fitting := next((s for s in long_enough if len(s.encode()) <= 100), None):
        return fitting
    line = " ".join(text.split())
    if is_part:
        line = next(iter(long_enough), line)
    whole_words = line[:61].rpartition(" ")[0]
    return line if len(line) <= 60 else whole_words if len(whole_words) >= 30 else line[:50]


def example_word(sentence: str) -> str:
    """The longest word, cut to a length whose lattice is easy to read."""
    word = max(regex.findall(r"[\p{L}\p{M}]+", sentence) or sentence.split() or ["a"], key=len)
    return word[:6] if regex.search(f"[{_UNSPACED}]", word) else word[:12]


def candidate_words(corpus: Corpus) -> list[str]:
    """Words from the middle of the corpus, whose lattices are easy to read."""
    return list(dict.fromkeys(_CANDIDATE.findall(_stretch(corpus))))


def ambiguous_word(words: Iterable[str], tokenizer: UnigramTokenizer, alpha: float) -> str | None:
    """The first word whose best path loses most draws to the other paths, or else the nearest to one."""
    chances = {}
    for word in islice(words, _MOST_CANDIDATES):
        lattice = tokenizer.lattice(word)
        if len(lattice.words) == 1 and all(edge.id is not None for edge in lattice.edges):
            chances[word] = math.exp(alpha * lattice.best().log_prob - lattice.log_total(alpha))
            if chances[word] <= _AMBIGUOUS_CHANCE:
                break
    return min(chances, key=chances.__getitem__, default=None)


def _stretch(corpus: Corpus) -> str:
    document = corpus.documents[0]
    if document.counts is not None:
        return " ".join(islice(document.counts, _STRETCH // 6))
    middle = max(len(document.data) - _STRETCH, 0) // 2
    return document.data[middle : middle + _STRETCH].decode(errors="ignore")
