"""What a job is expected to take. It decides where the job starts, and what is refused without trying."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

from explorer.engine import Corpus, Settings
from explorer.engine.text.document import TEXT_BREAK

_SAMPLES, _SAMPLE_BYTES = 8, 4_000
_LONGEST_WORD = 30  # bytes; longer stretches between spaces, as in DNA or Chinese, hardly ever repeat
_WORD_LIST = 0.85  # where this share of the words differ, short ones do not repeat either
# Training handles each distinct word once. So these are for each character that does not repeat:
_SLOWNESS = 20  # against a byte of prose
_LEAST_BYTES, _MOST_BYTES = 40, 200  # of memory, over the three algorithms
_BYTES_A_TOKEN = 30  # of prose that takes as long as learning one token
_SENTENCEPIECE_SLOWNESS = 10
_estimates: WeakKeyDictionary[Corpus, int] = WeakKeyDictionary()


class Cost(NamedTuple):
    size: int | None  # the bytes of prose that would take as long; None for opening a file or a download
    least_bytes: int = 0  # of memory
    needs_worker: bool = False  # however small, since it cannot be interrupted or may crash
    what_fits: str = ""  # for a refusal, with {} for the megabytes of text that would fit
    bytes_a_byte: float = 1.0  # of memory for each byte of such text, at most


def of_text(corpus: Corpus) -> int:
    """The bytes of prose that would take as long to work through."""
    return corpus.size + _SLOWNESS * _unrepeated_characters(corpus)


def of_training(corpus: Corpus, settings: Settings, *, by_sentencepiece: bool = False) -> Cost:
    is_unsplit = settings.preset == "bytes" and not settings.pattern  # so no word repeats
    unrepeated = corpus.size if is_unsplit else _unrepeated_characters(corpus)
    size = corpus.size + _SLOWNESS * unrepeated + _BYTES_A_TOKEN * min(settings.vocab_size or 0, corpus.size)
    # Prose repeats its words, but SentencePiece indexes all of it.
    share = max(unrepeated / corpus.size, 0.2 if by_sentencepiece else 0.06)
    return Cost(
        size * _SENTENCEPIECE_SLOWNESS**by_sentencepiece,
        _LEAST_BYTES * unrepeated,
        needs_worker=by_sentencepiece or bool(settings.pattern),
        what_fits="About {} MB of a text like this would fit, at the automatic vocabulary size.",
        bytes_a_byte=_MOST_BYTES * share,
    )


def _unrepeated_characters(corpus: Corpus) -> int:
    """Kept, since a page asks on every run, although its work is usually done."""
    if corpus not in _estimates:
        _estimates[corpus] = _estimate_unrepeated(corpus)
    return _estimates[corpus]


def _estimate_unrepeated(corpus: Corpus) -> int:
    """Judged by a few samples of each document. Every word of a table is distinct."""
    total = 0.0
    for document in corpus.documents:
        if document.counts is not None:
            total += document.size
        elif content := document.content:
            starts = range(0, len(content), max(len(content) // _SAMPLES, _SAMPLE_BYTES))
            sample = b" ".join(content[start : start + _SAMPLE_BYTES] for start in starts)
            words = sample.replace(TEXT_BREAK, b" ").split()
            distinct = set(words)
            if len(distinct) < _WORD_LIST * len(words):
                distinct = {word for word in distinct if len(word) > _LONGEST_WORD}
            total += len(b"".join(distinct).decode(errors="ignore")) * len(content) / len(sample)
    return round(total)
