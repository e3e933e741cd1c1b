"""Getting text out of gzip, Word and PDF files, without letting a small file unpack into a huge one."""

import gzip
import io
import unicodedata
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from explorer.engine.errors import ExplorerError
from explorer.engine.limits import LIMITS
from explorer.engine.text.document import check_size

# An XML tag or a PDF operator costs far more memory and time than its few bytes suggest.
_BYTES_PER_ELEMENT = 25
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# Word keeps a second copy of text boxes, for old readers, and of text that was moved under Track Changes.
_COPIES = ("{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback", _WORD + "moveFrom")
_RUN_CONTENT = tuple(_WORD + tag for tag in ("t", "tab", "br", "cr", "noBreakHyphen"))
# A PDF names glyphs, so "fi" comes back as a ligature, and 人 as the radical that shares its glyph.
_LIGATURES, _KANGXI_RADICALS = range(0xFB00, 0xFB07), range(0x2F00, 0x2FD6)
_AS_TYPED = {code: unicodedata.normalize("NFKC", chr(code)) for code in (*_LIGATURES, *_KANGXI_RADICALS)}
_AS_TYPED |= zip(  # the radicals that NFKC leaves alone
    map(ord, "⺎⺒⺔⺟⺠⻁⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻫⻬⻭⻮⻯⻰⻲⻳"),
    "兀巳彑母民虎西见角贝车長长门青韦页风飞食马骨鬼鱼鸟卤麦黄斉齐歯齿竜龙亀龟",
    strict=True,
)


@contextmanager
def _opening(name: str, format_name: str) -> Iterator[None]:
    try:
        yield
    except ExplorerError:
        raise
    except Exception as error:  # the libraries raise all kinds of error on a damaged file
        raise ExplorerError(
            f"{name} cannot be read as {format_name}: it is damaged or incomplete. "
            "Save it again, or use a plain text copy."
        ) from error


def gunzip(name: str, data: bytes) -> bytes:
    with _opening(name, "a gzip file"), gzip.open(io.BytesIO(data)) as file:
        content = file.read(LIMITS.corpus_bytes + 1)
    check_size(len(content), f"{name}, once unpacked,")
    return content


def docx_text(name: str, data: bytes) -> str:
    """The body of a Word document: a line a paragraph or table row, with tracked changes accepted."""
    import docx

    with _opening(name, "a Word document"):
        body = docx.Document(_unzipped(name, data)).element.body
        for copy in list(body.iter(*_COPIES)):
            copy.clear()
        parts = []
        for element in body.iter(_WORD + "p", *_RUN_CONTENT):
            parent = element.getparent()
            if element.tag == _WORD + "p":
                neighbour = parent.getprevious()
                in_later_cell = neighbour is not None and neighbour.tag == parent.tag == _WORD + "tc"
                parts.append("\t" if in_later_cell else "\n")
            elif parent.tag == _WORD + "r":  # a tab elsewhere is a tab stop, not a character
                parts.append(str(element))
    return "".join(parts)[1:] + "\n"


def _unzipped(name: str, data: bytes) -> io.BytesIO:
    """A copy of the archive without compression, made within the limit whatever sizes it declares."""
    copy, cost = io.BytesIO(), 0
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(copy, "w") as target:
        if not any(member.startswith("word/") for member in source.namelist()):
            raise ExplorerError(
                f"{name} is a zip archive or an office file other than .docx. "
                "Unpack it, or save it as plain text or CSV."
            )
        for member in source.infolist():
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile("Word uses no other compression, and no other can be read in part")
            with source.open(member) as file:
                content = file.read(LIMITS.corpus_bytes - cost + 1)
            tags = content.count(b"<")
            cost += max(len(content), tags * _BYTES_PER_ELEMENT)
            check_size(cost, f"{name}, once unpacked,")
            target.writestr(member.filename, content)
    return copy


def pdf_text(name: str, data: bytes) -> str:
    """The text layer of a PDF, page after page."""
    import pypdf

    cost = 0

    def spend(size: int) -> None:
        nonlocal cost
        cost += size
        check_size(cost, f"{name}, once unpacked,")

    def page_text(page: pypdf.PageObject) -> str:
        if (contents := page.get_contents()) is not None:
            spend(len(contents.get_data()))
        text = page.extract_text(
            visitor_operand_before=lambda *_: spend(_BYTES_PER_ELEMENT),
            visitor_text=lambda text, *_: spend(len(text)),
        )
        return text.removesuffix("\n") + "\n"

    stream_limits = {
        f"{method}_maximum_output_length": LIMITS.corpus_bytes
        for method in ("zlib", "lzw", "run_length", "brotli", "array_based_stream")
    }
    with _opening(name, "a PDF"), pypdf.apply_configuration(None, **stream_limits):
        try:
            text = "".join(map(page_text, pypdf.PdfReader(io.BytesIO(data)).pages))
        except (pypdf.errors.FileNotDecryptedError, pypdf.errors.DependencyError) as error:
            raise ExplorerError(f"{name} is encrypted. Save a copy without protection.") from error
        except pypdf.errors.LimitReachedError as error:
            raise ExplorerError(
                f"{name}, once unpacked, is over the limit for a PDF. Use a plain text copy."
            ) from error
    if not text.strip():
        raise ExplorerError(
            f"{name} has no text layer; its pages may be scans. Run it through text recognition (OCR) first."
        )
    return text.translate(_AS_TYPED)
