"""From the bytes of a file to a Document: unpack, decode, pick the column, tell prose from a table."""

import codecs
import re
from dataclasses import replace
from itertools import pairwise
from pathlib import PurePath

from explorer.engine.errors import ExplorerError
from explorer.engine.text import columns, containers, tables
from explorer.engine.text.document import Ambiguous, Document, Kind, check_size, excerpt, utf8

__all__ = ["Ambiguous", "read_document"]

_CSV_SUFFIXES = (".csv", ".tsv", ".tab")
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_BLOCK = 16_384  # bytes


def read_document(
    name: str,
    data: bytes,
    *,
    encoding: str | None = None,
    column: str | None = None,
    kind: Kind | None = None,
) -> Document:
    """Read one file. An option left as None is worked out from the file, or asked for with `Ambiguous`."""
    if kind not in (None, "text", "counts"):
        raise ExplorerError(f"There is no kind {excerpt(str(kind))}. Choose 'text' or 'counts'.")
    check_size(len(data), name)
    if data.startswith(b"\x1f\x8b"):
        data = containers.gunzip(name, data)
    if data.startswith(b"PK\x03\x04"):
        data, encoding = utf8(containers.docx_text(name, data)), None
    elif re.match(rb"\s*%PDF-\d", data):
        data, encoding = utf8(containers.pdf_text(name, data)), None
    else:
        encoding = encoding or _detect_encoding(name, data)
        data = _as_utf8(name, data, encoding)
    document = _with_text(Document(name, encoding=encoding), data)

    suffix = PurePath(name.lower().removesuffix(".gz")).suffix
    if encoding and suffix in _CSV_SUFFIXES + _JSON_SUFFIXES:
        return _read_columns(document, suffix, column, kind)
    return _read_table(document, kind) or document


def _detect_encoding(name: str, data: bytes) -> str:
    import chardet

    found = chardet.detect(
        data, max_bytes=len(data) or 1, prefer_superset=True, exclude_encodings=["utf-7"], compat_names=False
    )
    if found["encoding"] is None:
        raise ExplorerError(
            f"{name} looks like a binary file ({found['mime_type']}), not text. Use plain text, CSV, "
            "JSON Lines, .docx or PDF. If it is text with many control characters, name its encoding "
            "(--encoding), such as utf-8."
        )
    # chardet reports plain ASCII under this superset, which would puzzle someone who saved UTF-8.
    return "utf-8" if found["encoding"] == "cp1252" and data.isascii() else found["encoding"]


def _as_utf8(name: str, data: bytes, encoding: str) -> bytes:
    try:
        if codecs.lookup(encoding).name in ("utf-8", "utf-8-sig"):
            # Only checked, and in blocks: one large string takes ten times as long to build.
            blocks = (data[start : start + _BLOCK] for start in range(0, len(data), _BLOCK))
            for _ in codecs.iterdecode(blocks, "utf-8"):
                pass
        else:
            data = utf8(data.decode(encoding))
    except UnicodeError as error:
        raise ExplorerError(
            f"{name} is not valid {encoding}: it is in another encoding, or was cut off within a character. "
            "Name its encoding (--encoding), or save it again as UTF-8."
        ) from error
    except (LookupError, ValueError) as error:
        raise ExplorerError(
            f"There is no text encoding {excerpt(encoding)}. Name one such as utf-8, utf-16 or cp1252."
        ) from error
    return data.removeprefix(codecs.BOM_UTF8)


def _with_text(document: Document, data: bytes) -> Document:
    """`document` holding `data`, with every line end a line feed."""
    if b"\r" in data:
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    check_size(len(data), f"{document.name}, as UTF-8,")
    if not data[:_BLOCK].decode(errors="ignore").strip() and not data.decode().strip():
        state = "holds only blank space" if data else "is empty"
        raise ExplorerError(f"{document.name} {state}. Choose a file with some text in it.")
    return replace(document, data=data)


def _read_columns(document: Document, suffix: str, column: str | None, kind: Kind | None) -> Document:
    name = document.name
    if column == columns.WHOLE_FILE:
        document = replace(document, column=column, columns=(column,))
        return _read_table(document, kind) or document
    if column is None and kind != "text" and _is_plain_table(document):
        return _read_table(document, kind) or document
    records = columns.csv_records if suffix in _CSV_SUFFIXES else columns.json_records
    sheet = columns.Sheet(name, records(name, document.text))
    column = sheet.choose(column)
    document = replace(document, column=column, columns=sheet.choices)
    cells = ((line, cells) for line, cells in sheet.records if cells.get(column, "").strip())

    count_columns = [other for other in sheet.named(columns.COUNT_NAMES) if other != column]
    if kind == "counts" or (kind is None and count_columns and _mostly_words(sheet.sample[column])):
        count_columns = count_columns or [other for other in sheet.sample if other != column]
        if len(count_columns) != 1:
            raise ExplorerError(f"{name} has no single column of counts. Give one the header 'count'.")
        rows = [
            tables.Row(line, row[column].strip(), row.get(count_columns[0], "").strip())
            for line, row in cells
        ]
        return _with_counts(document, tables.Table(rows, [], []))
    return _with_text(document, utf8("".join(row[column] + "\n" for _, row in cells)))


def _is_plain_table(document: Document) -> bool:
    """Whether a file with columns is just words and numbers, rather than sentences and their labels."""
    table = _table_at_start(document)
    if table is None or not _mostly_words([row.word for row in table.rows]):
        return False
    header = re.findall(r"\w+", " ".join(table.heading[-1:]).lower())
    return not {"id", "label"}.intersection(header)


def _mostly_words(cells: list[str]) -> bool:
    return 2 * sum(len(cell.split()) == 1 and len(cell) <= 40 for cell in cells) > len(cells)


def _table_at_start(document: Document) -> tables.Table | None:
    """The first lines as a table, if at least half of them are a word or short phrase with a number."""
    lines = document.data[:_BLOCK].decode(errors="ignore").lstrip().split("\n")[:60]
    table = tables.scan("\n".join(lines))
    short = sum(len(row.word.split()) <= 3 for row in table.rows)
    others = len(table.rows) - short + len(table.strays) + max(len(table.heading) - 2, 0)
    return table if short and short >= others else None


def _read_table(document: Document, kind: Kind | None) -> Document | None:
    """`document` as a word-count table, or None if it is running text."""
    if kind == "text" or (kind is None and _table_at_start(document) is None):
        return None
    table = tables.scan(document.text)
    if kind == "counts":
        return _with_counts(document, table)
    try:
        counted = _with_counts(document, table)
    except ExplorerError as error:
        doubt = str(error.__cause__)
    else:
        doubt = _doubt(table)
        if not doubt:
            return counted
    raise Ambiguous(
        f"{document.name} could be running text or a word-count table. {doubt} "
        "Choose its kind (--kind): 'text' or 'counts'.",
        "kind",
        ["text", "counts"],
    )


def _doubt(table: tables.Table) -> str:
    """Why lines that all parse as counts might still be prose; empty if there is no reason."""
    words = [row.word for row in table.rows]
    numbers = [int(row.number) for row in table.rows if row.number.isdecimal()]
    if len(set(words)) == 1 or len(table.heading) > len(words):
        return "Very few different words have a number."
    if len(numbers) > 2 and all(after == before + 1 for before, after in pairwise(numbers)):
        return "Its numbers go up by one, as in a numbered list."
    if not _mostly_words(words):
        return "Its numbers stand beside phrases, not single words."
    if not any(character.isalpha() for word in words for character in word):
        return "It has numbers but no words."
    if any(re.search(r"\w[.!?]$", line) for line in table.heading):
        return "It starts with a sentence."
    return ""


def _with_counts(document: Document, table: tables.Table) -> Document:
    try:
        counts, totals = tables.count_rows(tables.complete_rows(table, "low 5"))
    except ExplorerError as error:
        raise ExplorerError(f"{document.name}: {error}") from error
    return replace(document, data=b"", counts=counts, skipped=(*table.heading, *totals))
