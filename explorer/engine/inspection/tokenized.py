"""A text with the place of each token in it, whether the tokens came from the text or the text from ids."""

import codecs
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer.engine.errors import ExplorerError
from explorer.engine.inspection.alignment import Spans, align
from explorer.engine.inspection.stages import Stages
from explorer.engine.limits import LIMITS
from explorer.engine.text.document import excerpt, well_formed
from explorer.engine.tokenizer import Tokenizer

# What surrounds ids where people copy them from: tensor([[1, 2]]), array([1, 2], dtype=int32), "ids": [1, 2].
_WRAPPING = re.compile(
    r"\b(?:dtype|device)=[^,)]*|(?<![\w.])[A-Za-z_][\w.]*(?=\()|[\"']?\b\w*ids[\"']?\s*[:=]"
)
_BETWEEN_IDS = re.compile(r"[\s,;()\[\]{}]+")


class Tokenized(NamedTuple):
    """The tokens that share one character's bytes each span all of it. A marker alone spans nothing."""

    text: str
    ids: list[int]
    spans: Spans


def from_stages(tokenizer: Tokenizer, stages: Stages) -> Tokenized:
    """Libraries place spaces in their own ways. Here a token covers a space if, and only if, it holds one."""
    text, ids, (starts, ends) = stages.text, stages.ids, map(np.copy, stages.in_text)
    contents = {id: tokenizer.vocabulary.content(id) for id in set(ids)}
    is_space = np.isin(ids, [id for id, content in contents.items() if content == b" "])
    for index in np.flatnonzero(is_space).tolist():
        if text[starts[index] : ends[index]].strip():  # it was given the place of the next letter
            ends[index] = starts[index]
    has_space = np.isin(ids, [id for id, content in contents.items() if content.startswith(b" ")])
    for index in np.flatnonzero(has_space & (starts > np.append(0, ends[:-1]))).tolist():
        starts[index] -= text[starts[index] - 1] == " " and text[starts[index] : ends[index]][:1] != " "
    return Tokenized(text, ids, Spans(starts, ends))


def from_ids(tokenizer: Tokenizer, ids: Sequence[int]) -> Tokenized:
    """The ids stay as they are given, though encoding their text might give others."""
    if sum(len(tokenizer.vocabulary.pieces[id]) for id in ids) > (longest := 5 * LIMITS.text_characters):
        raise ExplorerError(f"These ids stand for over {longest:,} characters. Paste fewer.")
    text = well_formed(tokenizer.decode(ids))
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    parts, starts, ends, length = [], [], [], 0
    for id in ids:
        data = tokenizer.vocabulary.restore(id)
        if data and data[0] & 0xC0 != 0x80:  # a new character, so one that had begun stays unfinished
            parts.append(decoder.decode(b"", final=True))
            length += len(parts[-1])
        starts.append(length)
        parts.append(decoder.decode(data))
        length += len(parts[-1])
        ends.append(length + bool(decoder.getstate()[0]))  # a character that has begun is covered too
    spelled = "".join(parts) + decoder.decode(b"", final=True)
    spans = Spans(np.array(starts, np.int64), np.array(ends, np.int64))
    return Tokenized(text, list(ids), align(text, spelled).back(spans))


def printed_items(typed: str) -> list[str]:
    """The items of a list as Python, NumPy, PyTorch or JSON prints it, or with only spaces between them."""
    return list(filter(None, _BETWEEN_IDS.split(_WRAPPING.sub(" ", typed))))


def is_id(item: str) -> bool:
    return item.isascii() and item.isdecimal() and len(item) < 10


def parse_ids(typed: str, vocab_size: int) -> list[int]:
    ids = []
    for part in printed_items(typed):
        if part in ("...", "…"):
            raise ExplorerError("The dots stand for ids that were left out. Print them all with .tolist().")
        if not (is_id(part) and int(part) < vocab_size):
            raise ExplorerError(
                f"{excerpt(part)} is not an id of this tokenizer. Its ids are the whole numbers from 0 to "
                f"{vocab_size - 1:,}, with commas or spaces between them."
            )
        ids.append(int(part))
    return ids
