"""Trying a text in a worker process before a server gives it to a tokenizer.json with unusual stages.

A file's regular expressions can take exponential time, and its replacements can multiply a text. Nothing
can stop `tokenizers` once it has begun, but a worker can be ended. The stages do the same each time, so a
text that passes there is safe here. The trial leaves out the model, which is large: bounds.py checks that.
"""

import base64
import json
import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from explorer.engine.errors import ExplorerError
from explorer.engine.formats.bounds import has_short_replacements
from explorer.engine.text.document import well_formed
from explorer.engine.text.patterns import PATTERNS
from explorer.engine.writers.pipeline import Json, for_oniguruma

are_on = False  # only in a server, where one visitor's file must not hold up the others

# Stages may fall this far behind a pace that is about a fifth of the real ones'.
_SPARE_SECONDS, _SECONDS_A_CHARACTER, _SECONDS_A_CALL = 0.5, 1e-5, 1e-3
_CHARACTERS_A_TEXT = 5  # what starting on each text of a batch counts as
_SPARE_CHARACTERS, _GROWTH = 100_000, 6  # a character is up to four bytes, and ByteLevel spells each
_SPARE_BYTES, _BYTES_A_CHARACTER = 40_000_000, 1_000
_LARGEST_IDLE_BYTES = 70_000_000
# The library's WordPiece looks up every stretch of a word. BERT's files give up after 100 characters.
_SHORT_WORD, _SECONDS_A_STRETCH = 200, 1e-7

_COMPATIBILITY_FORMS = {"NFKC", "NFKD", "Precompiled"}  # each can make 18 characters of one
_USUAL_STEPS = {
    *_COMPATIBILITY_FORMS,
    *("BertNormalizer", "Lowercase", "NFC", "NFD", "Prepend", "Replace", "Strip", "StripAccents"),
    *("BertPreTokenizer", "ByteLevel", "Digits", "Metaspace", "Punctuation", "Split", "Whitespace"),
    *("WhitespaceSplit", "BPEDecoder", "ByteFallback", "Fuse", "WordPiece"),
}
_QUICK_PATTERNS = {None, " {2,}", *PATTERNS.values(), *map(for_oniguruma, PATTERNS.values())}
_turns = threading.Semaphore(3)


def _is_usual(stage: Json | None) -> bool:
    """Whether it is sure to be quick, and to make little more text than it is given."""
    steps = [stage] if stage else []
    if stage and stage["type"] == "Sequence":
        steps = next(value for value in stage.values() if isinstance(value, list))
    kinds = ["NFKC" if step["type"] in _COMPATIBILITY_FORMS else step["type"] for step in steps]
    return len(set(kinds)) == len(kinds) and all(
        step["type"] in _USUAL_STEPS
        and step.get("pattern", {}).get("Regex") in _QUICK_PATTERNS
        and len(step.get("pattern", {}).get("String", "")) <= _SHORT_WORD
        and len(step.get("content") or step.get("prepend") or "") <= 1
        and has_short_replacements(base64.b64decode(step.get("precompiled_charsmap", "")))
        for step in steps
    )


class Trial:
    """Its time limit runs on from one text to the next, so that many short texts cannot get around it."""

    def __init__(self, opened: Any = None) -> None:
        """`opened` is the library's tokenizer. Without one, or with only usual stages, nothing is tried."""
        self._normalizing = self._encoding = self._decoding = ""  # each a tokenizer.json, if it is needed
        self._seconds_left, self._longest_word = _SPARE_SECONDS, 0
        if opened is None:
            return
        from tokenizers import Tokenizer, models

        def unless_usual(stage: str) -> str:
            alone = Tokenizer(models.WordLevel({"": 0}, unk_token=""))
            setattr(alone, stage, getattr(opened, stage))
            return "" if _is_usual(json.loads(document := alone.to_str())[stage]) else document

        self._normalizing, self._decoding = unless_usual("normalizer"), unless_usual("decoder")
        self._longest_word = getattr(opened.model, "max_input_chars_per_word", 0)
        if self._normalizing or unless_usual("pre_tokenizer") or self._longest_word > _SHORT_WORD:
            stages = Tokenizer(models.WordLevel({"": 0}, unk_token=""))
            stages.normalizer, stages.pre_tokenizer = opened.normalizer, opened.pre_tokenizer
            stages.add_tokens(list(opened.get_added_tokens_decoder().values()))
            self._encoding = stages.to_str()

    def before_normalizing(self, text: str) -> None:
        if are_on and self._normalizing:
            self._try("word_sizes", self._normalizing, [well_formed(text)], False)

    def before_encoding(self, texts: Sequence[str], allow_special: bool) -> None:
        if are_on and self._encoding:
            self._try("word_sizes", self._encoding, list(map(well_formed, texts)), allow_special)

    def before_decoding(self, ids: Sequence[int], spell: Callable[[int], str | None]) -> None:
        if are_on and self._decoding:
            self._try("decoded_size", self._decoding, list(filter(None, map(spell, ids))))

    def _try(self, function: str, document: str, texts: list[str], *options: Any) -> None:
        from explorer.processes import stages

        size = sum(len(text) + _CHARACTERS_A_TEXT for text in texts)
        allowed = self._seconds_left + _SECONDS_A_CALL + _SECONDS_A_CHARACTER * size
        self._seconds_left = _SPARE_SECONDS  # unless it passes

        def used() -> tuple[float, int]:
            return sum(worker.process.cpu_times()[:2]), worker.process.memory_info().rss

        def check(sizes: Sequence[int] = ()) -> float:
            seconds, memory = (now - then for now, then in zip(used(), before, strict=True))
            if (
                memory > _SPARE_BYTES + _BYTES_A_CHARACTER * size
                or sum(sizes) > _SPARE_CHARACTERS + _GROWTH * size
            ):
                raise ExplorerError(
                    "This tokenizer's replacement rules make this text many times longer, so it was stopped. "
                    "Use another tokenizer, or run this one from Python."
                )
            seconds += _SECONDS_A_STRETCH * sum(n * n for n in sizes if _SHORT_WORD < n <= self._longest_word)
            if seconds > allowed:
                raise ExplorerError(
                    "This tokenizer is too slow on this text, so it was stopped. The usual causes are a very "
                    "long word, and a pattern with a repeat inside a repeat. Use another text or tokenizer."
                )
            return allowed - seconds

        with _turns, _pool().worker() as worker:
            worker.call(int)  # it may still be starting
            before = used()
            sizes = worker.call(getattr(stages, function), document, texts, *options, watch=check)
            self._seconds_left = min(check(sizes), _SPARE_SECONDS)
            has_grown = used()[1] > _LARGEST_IDLE_BYTES
        _pool().end_idle(lambda each: each is worker and has_grown)


@cache
def _pool() -> Any:
    from explorer.processes import pool, stages

    return pool.Pool(lambda: pool.Worker(stages.prepare))
