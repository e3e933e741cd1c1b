"""Cutting a text up for `tokenizers`, where that cannot change the ids.

The library normalises and splits every occurrence of a word, which takes most of its time. Nearly every
pipeline ends a word before a space, and treats what follows without regard to what came before. For those
the ids of a text are those of its chunks, end to end.

So a short text can reuse the ids of earlier texts' chunks. A long one is cut into long parts, which the
library shares between its threads. Chinese and Japanese have few spaces, so a part may end with a clause.
"""

import re
from itertools import pairwise

from explorer.engine.text.patterns import PATTERNS
from explorer.engine.writers import pipeline
from explorer.engine.writers.pipeline import Json

# A chunk ends before a space that follows one of these characters. After them, no normaliser leaves
# whitespace that a pattern could join to the space.
_ENDS_CHUNK = r"[\w.,;:!?]"
chunks_of = re.compile(rf"(?s).[^ ]*(?:(?<!{_ENDS_CHUNK}) [^ ]*)*").findall
_CHUNK_END = re.compile(f"(?<={_ENDS_CHUNK}) ")
_CHUNK_OR_CLAUSE_END = re.compile(f"{_CHUNK_END.pattern}|(?<=[\u3041-\u3096\u4e00-\u9fa5])[，。、]")
_PART_SIZE = 1_000  # characters
_DROPPING_SPACES = ("BertPreTokenizer", "Whitespace", "WhitespaceSplit")
_LOCAL_NORMALIZERS = {
    "BertNormalizer",
    "Precompiled",
    "Lowercase",
    "StripAccents",
    "NFC",
    "NFD",
    "NFKC",
    "NFKD",
}
_LONGEST_MEAN_CHUNK = 25  # longer chunks seldom repeat, as in Chinese


def cuts_before_spaces(document: Json) -> bool:
    """Whether a tokenizer.json has only stages that are known to allow it."""
    normalizers = {step.get("type") for step in pipeline.steps_of(document.get("normalizer"), "normalizers")}
    steps = pipeline.steps_of(document.get("pre_tokenizer"), "pretokenizers")
    # Digits only adds cuts, and the steps after the first see one word at a time.
    first = next((step for step in steps if step.get("type") != "Digits"), {})
    added = document.get("added_tokens") or []
    if any(token.get("rstrip") or re.search(r"\s", token["content"]) for token in added):
        return False
    if first.get("type") in _DROPPING_SPACES:
        return normalizers <= _LOCAL_NORMALIZERS and not any(
            token.get("normalized") for token in added if normalizers
        )
    known = [
        pipeline.isolate(spelled)
        for each in PATTERNS.values()
        for spelled in (each, pipeline.for_oniguruma(each))
    ]
    by_known_pattern = first in known or (first.get("type") == "ByteLevel" and first.get("use_regex", True))
    return bool(by_known_pattern) and normalizers <= {"NFC"}


def cuts_after_clauses(document: Json) -> bool:
    """Whether a tokenizer.json ends a word before ，。 and 、, and adds no space before a text."""
    steps = pipeline.steps_of(document.get("pre_tokenizer"), "pretokenizers")
    added = "".join(token["content"] for token in document.get("added_tokens") or [])
    return (
        cuts_before_spaces(document)
        and all(step.get("type") in ("Digits", "Split", "ByteLevel") for step in steps)
        and not any(step.get("add_prefix_space") for step in steps)
        and set(added).isdisjoint("，。、")
    )


def parts_of(text: str, *, at_clauses: bool) -> list[str]:
    """A text cut about once in `_PART_SIZE` characters. A clause must end in a hiragana or an ideograph."""
    cuts, ends = [0], _CHUNK_OR_CLAUSE_END if at_clauses else _CHUNK_END
    while end := ends.search(text, cuts[-1] + _PART_SIZE):
        cuts.append(end.start())
    return [text[start:end] for start, end in pairwise([*cuts, len(text)])]


def has_short_chunks(text: str) -> bool:
    return len(text) <= _LONGEST_MEAN_CHUNK * text.count(" ")
