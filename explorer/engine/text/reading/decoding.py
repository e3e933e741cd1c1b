"""From bytes in any encoding to UTF-8 with line feeds, a block at a time."""

import codecs
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from explorer.engine.text.document import Reading, excerpt, valid_utf8, whole_characters
from explorer.engine.text.reading.options import Ambiguous, Binary, NoText

_REPLACEMENT = "\ufffd"
_MEDIA = {"image": "a picture", "audio": "a sound recording", "video": "a video"}
_FEW_BYTES, _FEW_SHARE = 8, 0.01  # this many invalid bytes, or this share of a file, are still "a few"


def detect_encoding(name: str, sample: bytes, is_whole: bool) -> str:
    if _is_utf8(sample, is_whole):
        return "utf-8"
    import chardet

    found = chardet.detect(
        sample,
        max_bytes=len(sample) or 1,
        prefer_superset=True,
        exclude_encodings=["utf-7"],
        compat_names=False,
    )
    if found["encoding"] is None:
        if medium := _MEDIA.get(str(found["mime_type"]).partition("/")[0]):
            raise NoText(f"{name} is {medium}, not text. Choose a text file, a Word document or a PDF.")
        raise Binary(f"{name} looks like a binary file ({found['mime_type']}), not text.", "encoding")
    # chardet reports plain ASCII under this superset, which would puzzle someone who saved UTF-8.
    return "utf-8" if found["encoding"] == "cp1252" and sample.isascii() else found["encoding"]


def _is_utf8(sample: bytes, is_whole: bool) -> bool:
    """Whether it is UTF-8, give or take a few bytes. Detectors take one bad byte for proof that it is not.

    In other encodings, most bytes beyond ASCII are invalid as UTF-8. UTF-16 and UTF-32 may have none.
    """
    start = sample[:10_000]
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or start.count(0) > _FEW_SHARE * len(
        start
    ):
        return False
    decoder, valid, invalid = codecs.getincrementaldecoder("utf-8")("replace"), 0, 0
    for block in whole_characters(sample):
        text = decoder.decode(block)
        invalid += (broken := text.count(_REPLACEMENT) - block.count(_REPLACEMENT.encode()))
        valid += len(text) - len(text.encode("ascii", "ignore")) - broken
        if valid > 1_000 * (invalid + 1):
            break
    undecided = not is_whole and 0 < invalid <= _FEW_BYTES  # the rest of the file may well be UTF-8
    return valid >= max(invalid, 1) or undecided


def as_utf8(name: str, blocks: Iterable[bytes], reading: Reading, *, is_named: bool) -> Iterator[bytes]:
    """Decode as `reading.encoding`, which the user may have named."""
    encoding = str(reading.encoding)
    try:
        codec = codecs.lookup(encoding).name
        if codec in ("idna", "punycode"):  # for host names, and quadratic in time
            raise LookupError(codec)
        "".encode(codec)  # refuses codecs that are not for text, such as zip
    except (LookupError, ValueError) as error:
        raise Ambiguous(
            f"There is no text encoding {excerpt(encoding)} to read {name} in.", "encoding"
        ) from error
    is_utf8 = codec in ("utf-8", "utf-8-sig")
    return _repaired(name, blocks, reading, is_named) if is_utf8 else _converted(name, blocks, encoding)


def tidied(as_saved: Callable[[], Iterator[bytes]], reading: Reading) -> Iterator[bytes]:
    """With line feeds, and without a byte-order mark. If that changes it, `reading` keeps the way back."""

    def without_mark() -> Iterator[bytes]:
        for number, block in enumerate(as_saved()):
            kept = block if number else block.removeprefix(codecs.BOM_UTF8)
            if len(kept) < len(block) or b"\r" in block:
                reading.as_saved = as_saved
            yield kept

    return with_line_feeds(without_mark())


def _repaired(name: str, blocks: Iterable[bytes], reading: Reading, is_named: bool) -> Iterator[bytes]:
    decoder, size, replaced = codecs.getincrementaldecoder("utf-8")("replace"), 0, 0
    for block in chain(blocks, [b""]):
        unfinished, size = decoder.getstate()[0], size + len(block)
        text = decoder.decode(block, final=not block)
        if unfinished or decoder.getstate()[0] or _REPLACEMENT in text:
            replaced += text.count(_REPLACEMENT) - (unfinished + block).count(_REPLACEMENT.encode())
            block = text.encode()
        yield block
    reading.replaced = replaced
    if not is_named and replaced > max(_FEW_BYTES, _FEW_SHARE * size):
        raise Ambiguous(f"{name} is partly UTF-8, but {replaced:,} of its bytes are not.", "encoding")


def _converted(name: str, blocks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    try:
        yield from map(valid_utf8, codecs.iterdecode(blocks, encoding))
    except UnicodeError as error:
        raise Ambiguous(f"{name} is not valid {encoding}.", "encoding") from error


def with_line_feeds(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Every line end as a line feed, including the doubled carriage return of a file converted twice."""
    held = b""  # carriage returns that the next block may continue with a line feed
    for block in blocks:
        if held or b"\r" in block:
            block = held + block
            end = max(len(block.rstrip(b"\r")), len(block) - 3)
            block, held = block[:end], block[end:]
            block = block.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if block:
            yield block
    if held:
        yield b"\n" * len(held)
