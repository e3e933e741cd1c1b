"""The way in to reading: what format a file has, and which documents it gives.

Every document starts as a stream of blocks. It is then gathered into memory if there is room, so a streamed
document and one in memory cannot differ.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from explorer.engine.errors import ExplorerError
from explorer.engine.limits import LIMITS
from explorer.engine.text.document import (
    TEXT_BREAK,
    Document,
    Kind,
    Reading,
    Stream,
    check_size,
    text_blocks,
    too_large,
    valid_utf8,
    well_formed,
    whole_characters,
)
from explorer.engine.text.reading.budget import CELL_COST, Budget
from explorer.engine.text.reading.decoding import as_utf8, detect_encoding, tidied, with_line_feeds
from explorer.engine.text.reading.delimited import SUFFIXES as DELIMITED_SUFFIXES
from explorer.engine.text.reading.delimited import delimited_records, starts_with_header
from explorer.engine.text.reading.files import ZIP_START, File, is_packed, refuse_other_archives, unpack
from explorer.engine.text.reading.json_records import SUFFIXES as JSON_SUFFIXES
from explorer.engine.text.reading.json_records import json_records, starts_like_json
from explorer.engine.text.reading.options import WHOLE_FILE, Ambiguous, Blank, NoText, Options, not_in_fields
from explorer.engine.text.reading.parquet import START as PARQUET_START
from explorer.engine.text.reading.parquet import parquet_records, spend_on_parquet
from explorer.engine.text.reading.records import Fields, Records, Selection
from explorer.engine.text.reading.rich_text import docx_text, html_text, pdf_text, rtf_text
from explorer.engine.text.reading.text_or_table import (
    counts_in_records,
    counts_in_text,
    is_delimited_table,
    is_json_table,
)

_STREAM_SAMPLE = 1 << 20  # bytes from which the encoding of a streamed file is detected
_LARGEST_KEPT_UNPARSED = 5_000_000  # of an upload, since its bytes then travel with the corpus to each worker
_PDF_START = re.compile(rb"\s*%PDF-\d")
_HTML_SUFFIXES = (".html", ".htm", ".xhtml")
_HTML_START = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)\b", re.IGNORECASE)

Blocks = Callable[[], Iterator[bytes]]  # reads a file's text from the start, as UTF-8
Extract = Callable[[str, bytes, Budget], str]  # the text of a formatted document


def read_documents(
    name: str,
    data: bytes,
    *,
    encoding: str | None = None,
    column: str | Sequence[str] | None = None,
    kind: Kind | None = None,
    lines: bool = False,
) -> list[Document]:
    """Read an upload, in memory and under the limit. An archive or a translation gives several documents."""
    check_size(len(data), name)
    reader = Reader(Options(encoding, column, kind, lines), LIMITS.corpus_bytes, may_stream=False)
    return reader.read([File.in_memory(name, data)])


def may_unpack(data: bytes) -> bool:
    """Whether a file can hold far more text, and take far longer to read, than its size suggests."""
    return is_packed(data) or data.startswith(PARQUET_START) or bool(_PDF_START.match(data))


class Reader:
    """Reads files into memory until `room` bytes are used. It streams the rest, or refuses it."""

    def __init__(self, options: Options, room: int, *, may_stream: bool) -> None:
        self._options, self._room, self._may_stream = options, room, may_stream
        self._budget = Budget(None if may_stream else room)

    def read(self, files: Sequence[File]) -> list[Document]:
        documents, left_out = [], []
        for file in (inner for outer in files for inner in unpack(outer, self._budget)):
            try:
                documents += self._documents(file)
            except NoText:
                if not file.is_member:
                    raise
                left_out.append(well_formed(file.name))
        if not documents:
            raise NoText("The corpus is empty: no file with text was found. Give it a file that has some.")
        documents[0].reading.files_left_out = tuple(left_out)
        return documents

    def _documents(self, file: File) -> list[Document]:
        start = file.read(512)
        refuse_other_archives(file, start)
        if start.startswith(PARQUET_START):
            if not self._may_stream:
                spend_on_parquet(file, self._budget)
            return self._from_records(file, partial(parquet_records, file), Reading("Parquet"))
        if start.startswith(ZIP_START):
            return self._from_markup(file, docx_text, file.read, Reading("a Word document"))
        if _PDF_START.match(start):
            return self._from_markup(file, pdf_text, file.read, Reading("PDF"))
        return self._from_encoded(file)

    def _from_encoded(self, file: File) -> list[Document]:
        """Plain text, and the formats that are written in it."""
        name, options = file.name, self._options
        reading = Reading(encoding=options.encoding or self._detect_encoding(file))

        def as_saved() -> Iterator[bytes]:
            return as_utf8(name, file.blocks(), reading, is_named=bool(options.encoding))

        documents = self._from_decoded(file, partial(tidied, as_saved, reading), reading)
        is_named = file.suffix in (*JSON_SUFFIXES, *DELIMITED_SUFFIXES)
        is_guess = not (is_named or options.fields or options.kind == "counts" or options.lines)
        if is_guess and (self._may_stream or (file.size or 0) <= _LARGEST_KEPT_UNPARSED):
            for document in documents:
                if document.counts is not None or document.reading.format != "plain text":
                    document.reading.unparsed = as_saved
        return documents

    def _from_decoded(self, file: File, blocks: Blocks, reading: Reading) -> list[Document]:
        name, options = file.name, self._options
        start, suffix = _start(name, blocks()), file.suffix
        is_json = suffix in JSON_SUFFIXES or starts_like_json(start)
        is_delimited = not is_json and (
            suffix in DELIMITED_SUFFIXES or starts_with_header(start, options.fields)
        )
        records = (
            (lambda: json_records(name, blocks()))
            if is_json
            else (lambda: delimited_records(name, blocks(), reading))
        )
        if WHOLE_FILE in options.fields:
            choices: tuple[str, ...] = (WHOLE_FILE,)
            if is_json or is_delimited:
                with suppress(Ambiguous):
                    self._spend_on_cells(name, blocks)
                    choices = Fields(name, records()).choices
            reading = Reading(encoding=reading.encoding, fields=(WHOLE_FILE,), field_choices=choices)
            return self._from_text(file, blocks, start, reading, options.kind or "text")
        if markup := _markup(suffix, start):
            (reading.format, extract), reading.field_choices = markup, (WHOLE_FILE,)
            return self._from_markup(file, extract, lambda: b"".join(blocks()), reading)
        may_be_table = not options.fields and options.kind != "text"
        is_table = may_be_table and (
            is_json_table(start) if is_json else is_delimited and is_delimited_table(start)
        )
        if is_table or not (is_json or is_delimited):
            return self._from_text(file, blocks, start, reading, options.kind)
        if is_json:
            reading.format = "JSON" if start.lstrip().startswith("[") else "JSON Lines"
        self._spend_on_cells(name, blocks)
        return self._from_records(file, records, reading)

    def _detect_encoding(self, file: File) -> str:
        size = max(self._room, _STREAM_SAMPLE)
        sample = file.read(min(size, file.size or size) + 1)
        return detect_encoding(file.name, sample, is_whole=len(sample) <= size)

    def _spend_on_cells(self, name: str, blocks: Blocks) -> None:
        if not self._may_stream:
            cells = sum(len(block) - len(block.translate(None, b"\n\t,;|[{")) for block in blocks())
            if cells * CELL_COST > LIMITS.corpus_bytes:
                raise not_in_fields(name, f"it has over {LIMITS.corpus_bytes // CELL_COST:,} cells")
            self._budget.spend_work(name, cells * CELL_COST)

    def _from_markup(
        self,
        file: File,
        extract: Extract,
        data: Callable[[], bytes],
        reading: Reading,
    ) -> list[Document]:
        def extracted() -> bytes:
            return b"".join(with_line_feeds([valid_utf8(extract(file.name, data(), self._budget))]))

        text = extracted()
        kept = text if len(text) <= self._room or not self._may_stream else None  # a stream extracts it again

        def blocks() -> Iterator[bytes]:
            return whole_characters(kept or extracted())

        start = _start(file.name, whole_characters(text))
        return self._from_text(file._replace(size=len(text)), blocks, start, reading, self._options.kind)

    def _from_text(
        self, file: File, blocks: Blocks, start: str, reading: Reading, kind: Kind | None
    ) -> list[Document]:
        def whole() -> str:
            if (content := _gather(blocks(), LIMITS.corpus_bytes)) is None:
                raise ExplorerError(
                    f"It is over {LIMITS.corpus_bytes / 1e6:g} MB. Keep only the most frequent words."
                )
            return content.decode()

        if counts := counts_in_text(file.name, start, whole, kind, reading):
            return [self._table(file.name, counts, reading)]
        return [self._document(file.name, blocks, reading, file.size)]

    def _from_records(self, file: File, records: Records, reading: Reading) -> list[Document]:
        fields = Fields(file.name, records())
        selections = fields.select(self._options.fields)
        read = [field for selection in selections for field in selection.fields]
        reading.fields, reading.field_choices = tuple(map(well_formed, read)), fields.choices
        if len(read) > 1 and self._options.kind == "counts":
            raise Ambiguous(
                f"A word-count table such as {file.name} has one field of words.", "column", fields.choices
            )
        if len(read) == 1 and (
            counts := counts_in_records(fields, read[0], records(), self._options.kind, reading)
        ):
            return [self._table(file.name, counts, reading)]
        reading.unread_fields = tuple(
            well_formed(field) for field in fields.with_sentences if field not in read
        )

        def document(selection: Selection, own: Reading) -> Document:
            def blocks() -> Iterator[bytes]:
                return with_line_feeds(text_blocks(fields.texts(records(), selection, own)))

            own.language = selection.language
            name = f"{file.name}: {selection.language}" if selection.language else file.name
            return self._document(name, blocks, own)

        # Every language has tallies of its own. The decoder reports to the first.
        readings = [reading, *(replace(reading, replaced=0) for _ in selections[1:])]
        return list(map(document, selections, readings))

    def _table(self, name: str, counts: dict[str, int], reading: Reading) -> Document:
        table = Document(well_formed(name), counts=counts, reading=reading)
        self._room = max(self._room - table.size, 0)
        return table

    def _document(self, name: str, blocks: Blocks, reading: Reading, size: int | None = None) -> Document:
        def by_lines() -> Iterator[bytes]:
            return (block.replace(b"\n", TEXT_BREAK) for block in blocks())

        name, reading.by_lines = well_formed(name), self._options.lines
        stream = Stream(by_lines if self._options.lines else blocks, size)
        if self._room and (content := _gather(stream, self._room)) is not None:
            self._room -= len(content)
            return Document(name, content, reading=reading)
        if not self._may_stream:
            raise too_large(f"The text of {name}")
        self._room = 0  # it is not worth trying the files after this one
        return Document(name, reading=reading, stream=stream)


def _markup(suffix: str, start: str) -> tuple[str, Extract] | None:
    if start.startswith(r"{\rtf"):
        return "RTF", rtf_text
    return ("HTML", html_text) if suffix in _HTML_SUFFIXES or _HTML_START.match(start) else None


def _start(name: str, blocks: Iterable[bytes]) -> str:
    """The first block that is not blank."""
    blank = []
    for block in blocks:
        if (text := block.decode()).strip():
            return text
        blank.append(text)
    raise Blank(name, "".join(blank))


def _gather(blocks: Iterable[bytes], most: int) -> bytes | None:
    """The blocks joined, or None if they are over `most` bytes."""
    gathered = []
    for block in blocks:
        gathered.append(block)
        if (most := most - len(block)) < 0:
            return None
    return b"".join(gathered)
