"""Model files as text and as JSON, with a message that says what is wrong with a damaged one."""

import codecs
import json
import re
from typing import Any

from explorer.engine.errors import ExplorerError
from explorer.engine.limits import LIMITS

REMEDY = "Open a tokenizer.json, a SentencePiece .model, a rank file, a tekken.json or a vocab.txt."


def checked_size(name: str, size: int) -> int:
    if not 0 < size <= LIMITS.vocab_size:
        raise ExplorerError(f"{name} has {size:,} ids. Use a model with 1 to {LIMITS.vocab_size:,}.")
    return size


def encoding_of(data: bytes) -> str:
    return "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"


def decode(name: str, data: bytes) -> str:
    try:
        return data.decode(encoding_of(data))
    except UnicodeDecodeError as error:
        if error.reason in ("unexpected end of data", "truncated data"):
            raise ExplorerError(
                f"{name} is truncated: it ends inside a character. Download it again."
            ) from error
        raise ExplorerError(f"{name} is neither UTF-8 text nor a SentencePiece model. {REMEDY}") from error


def parse_json(name: str, text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        # A file cut short fails within its last value, or in a string that never closes.
        if error.msg.startswith("Unterminated") or not re.search(r"[,}\]]", text[error.pos :]):
            raise ExplorerError(f"{name} is truncated: its JSON stops early. Download it again.") from error
        raise ExplorerError(
            f"{name} is not valid JSON at line {error.lineno}, column {error.colno}. Correct it or download "
            "it again."
        ) from error
    except (RecursionError, ValueError) as error:
        raise ExplorerError(f"{name} is JSON that no tokenizer would hold. {REMEDY}") from error
