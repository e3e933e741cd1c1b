"""A student's file or pasted text as Python values. It is parsed, and never executed."""

import ast
import json
import os
from pathlib import Path
from typing import Any

import regex

from explorer.engine.errors import ExplorerError
from explorer.engine.formats.text_files import encoding_of
from explorer.engine.inspection.tokenized import is_id, printed_items
from explorer.engine.limits import LIMITS
from explorer.engine.text.document import excerpt

_LONGEST_LITERAL = 3_000_000  # characters; Python's parser takes a hundred bytes for each
_PARSER_ERRORS = (SyntaxError, ValueError, TypeError, MemoryError, RecursionError, OverflowError)
_ASSIGNMENT = regex.compile(r"\A(?:\w[\w.]*+ ?[=:] *+(?=[\[{(]))?")  # as in merges = [
_DICT_CLASS = regex.compile(r"(?s)(?:OrderedDict\(|defaultdict\((?:None|<[^>]*+>),\s*+)(.*)\)")
_CONTENT = regex.compile(r"\n|\A\s*+(?:\w++ ?= ?)?[\[{(].*[\]})]\s*\Z|\A[\d ,]++\Z")
_BYTES_LITERAL = regex.compile(r"""b(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")""")


def is_path(source: object) -> bool:
    """A str is a file's name, unless it looks like the content of one."""
    if isinstance(source, str):
        return not _CONTENT.search(source)
    return isinstance(source, os.PathLike)


def file_text(path: Any) -> str:
    try:
        with Path(path).open("rb") as file:
            data = file.read(LIMITS.model_bytes + 1)
    except OSError as error:
        raise ExplorerError(f"Cannot read {path}: {error.strerror}. Give the path of a file.") from error
    except ValueError as error:  # a NUL, or half a surrogate pair
        raise ExplorerError(f"No file can have the name {excerpt(str(path))}. Give a file's path.") from error
    return decoded(Path(path).name, data)


def decoded(name: str, data: bytes) -> str:
    if len(data) > LIMITS.model_bytes:
        raise ExplorerError(f"{name} is over {LIMITS.model_bytes / 1e6:g} MB. Give a shorter list.")
    if regex.match(rb"\x80[\x02-\x05]|\(lp\d+\n|\]q\x00", data):
        raise ExplorerError(
            f"{name} is a pickle, and opening one can run any code. Save the list as text instead, with "
            'open("merges.txt", "w").write(ascii(merges)).'
        )
    try:
        return data.decode(encoding_of(data))
    except UnicodeDecodeError as error:
        raise ExplorerError(
            f"{name} is not UTF-8 text. If it holds raw bytes, write ascii(merges) to it instead."
        ) from error


def parse_literal(text: str) -> Any:
    """JSON or a Python literal, or else None."""
    text = _ASSIGNMENT.sub("", text.strip())
    text = printed[1] if (printed := _DICT_CLASS.fullmatch(text)) else text
    try:
        return json.loads(text)
    except _PARSER_ERRORS:
        pass
    try:
        return ast.literal_eval(text) if len(text) <= _LONGEST_LITERAL else None
    except _PARSER_ERRORS:
        return None


def parse_ids(text: str) -> list[Any]:
    """A list, or bare numbers, or an array as NumPy and PyTorch print them."""
    if isinstance(value := parse_literal(text), list | tuple):
        is_batch_of_one = len(value) == 1 and isinstance(value[0], list)
        return list(value[0] if is_batch_of_one else value)
    if not (items := printed_items(text)) or not all(map(is_id, items)):
        raise ExplorerError(
            "The ids are not a whole list. Give them all, as in [104, 105], or give the tokens."
        )
    return list(map(int, items))


def bytes_literals(line: str) -> list[Any]:
    """Each b'…' in a line."""
    return [parse_literal(found) for found in _BYTES_LITERAL.findall(line)]
