"""A view written down, as a link or a session file. Both hold the same JSON; docs/links.md describes it."""

import base64
import json
import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from urllib.parse import urlencode

import numpy as np

from explorer.engine import Corpus, ExplorerError
from explorer.engine.limits import LIMITS
from explorer.engine.text.document import (
    TEXT_BREAK,
    Document,
    Reading,
    valid_utf8,
    well_formed,
    whole_characters,
)
from explorer.engine.text.word_tables import checked_counts
from explorer.ui import link_format_1

VERSION = 2
OWN = "own"  # the value of "corpus" for the one that a snapshot holds
MOST_MODEL_FILES = 4
LARGEST_FILE = 3 * LIMITS.corpus_bytes + 2 * LIMITS.model_bytes  # as JSON, which escapes and base64 enlarge
_MALFORMED = (ValueError, TypeError, KeyError, AttributeError, RecursionError)
_GZIP = 16 + zlib.MAX_WBITS
_LINK_GROWTH = 50  # how far a link may unpack, against the longest link
# A JSON value of three bytes can take a hundred in memory, so values are counted before they are parsed.
_MOST_VALUES = max(LIMITS.corpus_bytes // 20, LIMITS.link_characters * _LINK_GROWTH)
_TOO_MANY_VALUES = re.compile(rb'(?:(?:[^"\[{,]++|"(?:[^"\\]++|\\.)*+")*+[\[{,]){%d}+' % _MOST_VALUES)


@dataclass(frozen=True)
class Snapshot:
    page: str
    values: dict[str, Any]
    corpus: Corpus | None = None  # a sample travels by name, in `values`
    model_files: dict[str, bytes] = field(default_factory=dict)
    defaults: dict[str, Any] = field(default_factory=dict)  # of the values that the sender had not set
    test: Corpus | None = None  # the files that Compare scores on
    morphemes: dict[str, bytes] = field(default_factory=dict)  # Compare's list of them, by its file's name
    merges: dict[str, bytes] = field(default_factory=dict)  # the list that Check is given, likewise
    whole_files: bool = False  # send the corpus's files with their unread fields and markup


def to_query(snapshot: Snapshot) -> str | None:
    """The part of a link after the "?", or None if the snapshot is too large for one."""
    size = sum(corpus.size for corpus in (snapshot.corpus, snapshot.test) if corpus)
    size += sum(
        map(len, [*snapshot.model_files.values(), *snapshot.morphemes.values(), *snapshot.merges.values()])
    )
    if size > LIMITS.link_characters * _LINK_GROWTH:
        return None
    data = _to_json(snapshot)
    packed = base64.urlsafe_b64encode(zlib.compress(data, 9)).rstrip(b"=")
    if len(packed) > LIMITS.link_characters or len(data) > LIMITS.link_characters * _LINK_GROWTH:
        return None
    return urlencode(
        {"v": VERSION, "s": packed} | ({"projector": 1} if snapshot.values.get("projector") else {})
    )


def from_query(query: Mapping[str, str]) -> Snapshot:
    packed, version = query.get("s", ""), query.get("v", "")
    check_version(int(version) if version.isdecimal() and len(version) < 9 else None, "link")
    if len(packed) > LIMITS.link_characters:
        raise ExplorerError(
            f"This link is over the limit of {LIMITS.link_characters:,} characters. Ask for a session file."
        )
    try:
        data = base64.urlsafe_b64decode(packed + "==")
    except ValueError as problem:
        raise _damaged("link") from problem
    return _unpack(data, LIMITS.link_characters * _LINK_GROWTH, "link")


def to_file(snapshot: Snapshot) -> bytes:
    return zlib.compress(_to_json(snapshot), 1, _GZIP)


def from_file(data: bytes) -> Snapshot:
    return _unpack(data, LARGEST_FILE, "session file")


def corpus_to_bytes(corpus: Corpus) -> bytes:
    return _encoded(
        [_document_to_json(document, as_saved=True, unparsed=True) for document in corpus.documents]
    )


def documents_from_bytes(data: bytes) -> list[Document]:
    try:
        return list(map(_document_from_json, _parsed(data, "saved text")))
    except _MALFORMED as problem:
        raise _damaged("saved text") from problem


def _to_json(snapshot: Snapshot) -> bytes:
    content: dict[str, Any] = {"version": VERSION, "page": snapshot.page, "values": snapshot.values}
    content["defaults"] = snapshot.defaults
    is_check = bool(snapshot.merges) or "check.convention" in snapshot.values | snapshot.defaults
    for key, corpus in ("documents", snapshot.corpus), ("test_documents", snapshot.test):
        if corpus:
            content[key] = [
                _document_to_json(each, as_saved=is_check, unparsed=snapshot.whole_files)
                for each in corpus.documents
            ]
    for key, files in (
        ("models", snapshot.model_files),
        ("morphemes", snapshot.morphemes),
        ("merges", snapshot.merges),
    ):
        if files:
            content[key] = {name: base64.b64encode(data).decode() for name, data in files.items()}
    return _encoded(content)


def _document_to_json(document: Document, *, as_saved: bool, unparsed: bool) -> dict[str, Any]:
    """A check can depend on the text's own line ends (`as_saved`), or on the whole file (`unparsed`)."""
    content: dict[str, Any] = {"name": document.name}
    if unparsed and document.reading.unparsed:
        content["unparsed"] = b"".join(document.reading.unparsed()).decode()
    if document.counts is not None:
        return content | {"counts": dict(document.counts)}
    content["text"] = document.text
    if as_saved and document.as_saved:
        content["as_saved"] = b"".join(document.as_saved()).decode()
    if TEXT_BREAK in document.content:  # a bit for each line break, since a list of texts could be too long
        ends_text = np.frombuffer(document.content, np.uint8)[_line_breaks(document.data)] == ord(TEXT_BREAK)
        content["text_ends"] = base64.b64encode(np.packbits(ends_text).tobytes()).decode()
    return content


def _document_from_json(content: dict[str, Any]) -> Document:
    saved, unparsed = (
        partial(whole_characters, valid_utf8(content[key])) if content.get(key) else None
        for key in ("as_saved", "unparsed")
    )
    name, reading = _name(content["name"]), Reading(as_saved=saved, unparsed=unparsed)
    if "text" not in content:
        return Document(name, counts=checked_counts(content["counts"].items()), reading=reading)
    data = valid_utf8(content["text"])
    if "text_ends" in content:
        marked, breaks = np.frombuffer(data, np.uint8).copy(), _line_breaks(data)
        bits = np.frombuffer(base64.b64decode(content["text_ends"]) + b"\0", np.uint8)
        marked[breaks] = np.frombuffer(b"\n" + TEXT_BREAK, np.uint8)[
            np.unpackbits(bits, count=int(breaks.sum()))
        ]
        data = marked.tobytes()
    return Document(name, data, reading=reading)


def _line_breaks(data: bytes) -> np.ndarray:
    return np.frombuffer(data, np.uint8) == ord("\n")


def _encoded(content: object) -> bytes:
    return valid_utf8(json.dumps(content, ensure_ascii=False, separators=(",", ":")))


def _parsed(text: bytes, what: str) -> Any:
    if _TOO_MANY_VALUES.match(text):
        raise _too_large(what)
    return json.loads(text.decode())  # as UTF-8 only, like the count above


def _unpack(data: bytes, largest: int, what: str) -> Snapshot:
    try:
        inflater = zlib.decompressobj(32 + zlib.MAX_WBITS)  # zlib or gzip, each with a checksum
        text = inflater.decompress(data, largest + 1)
        if len(text) > largest:
            raise _too_large(what)
        if not inflater.eof:
            raise _damaged(what)
        content = _parsed(text, what)
        check_version(content["version"], what)
        return _from_json(content)
    except ExplorerError:
        raise
    except (zlib.error, *_MALFORMED) as problem:
        raise _damaged(what) from problem


def _from_json(content: dict[str, Any]) -> Snapshot:
    # Half a surrogate pair is valid JSON, but could not be sent on to a browser.
    page, values, defaults = json.loads(
        valid_utf8(
            json.dumps([content["page"], content["values"], content.get("defaults", {})], ensure_ascii=False)
        )
    )
    if not (isinstance(page, str) and isinstance(values, dict) and isinstance(defaults, dict)):
        raise TypeError
    corpus, test = (
        Corpus(map(_document_from_json, content[key])) if content.get(key) else None
        for key in ("documents", "test_documents")
    )
    models, morphemes, merges = (
        {_name(name): base64.b64decode(data) for name, data in content.get(key, {}).items()}
        for key in ("models", "morphemes", "merges")
    )
    if len(models) > MOST_MODEL_FILES or len(morphemes) > 1 or len(merges) > 1:
        raise TypeError
    if content["version"] == 1:
        values, defaults = link_format_1.migrate(page, values, is_table=corpus.is_table if corpus else None)
    if page == "start" and defaults and "start.baselines" not in values:
        defaults = {"start.baselines": True} | defaults  # before it was a choice, the page always drew them
    if defaults and values.get("wordpiece.pieces"):  # a typed vocabulary once ignored the preset
        defaults = {"wordpiece.spaces_only": True} | defaults
    return Snapshot(page, values, corpus, models, defaults, test, morphemes, merges)


def _name(name: str) -> str:
    return well_formed(name[:255])


def check_version(version: object, what: str) -> None:
    if type(version) is not int or version < 1:
        raise _damaged(what)
    if version > VERSION:
        raise ExplorerError(
            f"This {what} was made by a newer Tokenizer Explorer (format {version}). Upgrade to open it."
        )


def _too_large(what: str) -> ExplorerError:
    return ExplorerError(f"This {what} unpacks to more than the limit. Ask for one with less text.")


def _damaged(what: str) -> ExplorerError:
    return ExplorerError(f"This {what} is damaged or was cut short. Ask for a fresh copy of it.")
