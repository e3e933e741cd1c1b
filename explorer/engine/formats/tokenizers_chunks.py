"""Giving `tokenizers` each distinct chunk of a long text once, where that cannot change the ids.

The library normalises and splits every occurrence of a word, which takes most of its time. Nearly every
pipeline ends a word before a space, and treats what follows without regard to what came before. For those
the ids of a text are those of its chunks, end to end.
"""

import re
from collections.abc import Callable, Sequence
from itertools import chain

from explorer.engine.text.patterns import PATTERNS
from explorer.engine.writers import pipeline
from explorer.engine.writers.pipeline import Json

# After these characters, no normaliser leaves whitespace that a pattern could join to the space.
_CUT = re.compile(r" (?<=[\w.,;:!?] )")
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
CHUNK_FROM_SIZE = 5_000  # characters; a shorter text repeats too little
_LONGEST_MEAN_CHUNK = 25  # longer chunks seldom repeat, as in Chinese
_CHUNKS_AT_ONCE = 20_000  # the library's result for each takes about a kilobyte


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


def worth_cutting(texts: Sequence[str]) -> bool:
    joined = "".join(texts)
    return CHUNK_FROM_SIZE <= len(joined) <= _LONGEST_MEAN_CHUNK * joined.count(" ")


def encode_by_chunks(
    texts: Sequence[str], encode_batch: Callable[[list[str]], list[list[int]]]
) -> list[list[int]]:
    split = list(map(_CUT.split, texts))
    firsts = [chunks.pop(0) for chunks in split]  # the only ones that had no space before them

    def ids_of(chunks: list[str], space: str) -> dict[str, list[int]]:
        parts = (chunks[start : start + _CHUNKS_AT_ONCE] for start in range(0, len(chunks), _CHUNKS_AT_ONCE))
        rows = chain.from_iterable(encode_batch([space + chunk for chunk in part]) for part in parts)
        return dict(zip(chunks, rows, strict=True))

    starting = ids_of(list(dict.fromkeys(firsts)), "")
    later = ids_of(list(dict.fromkeys(chain.from_iterable(split))), " ")
    rows = []
    for first, chunks in zip(firsts, split, strict=True):
        rows.append(ids := starting[first].copy())
        for chunk in chunks:
            ids += later[chunk]
    return rows
