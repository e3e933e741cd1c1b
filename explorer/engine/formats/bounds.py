"""Refusing a model that would turn a short text into gigabytes. No real one comes near these bounds."""

from collections.abc import Iterable

from explorer.engine.errors import ExplorerError
from explorer.engine.settings import LONGEST_UNIGRAM_PIECE
from explorer.engine.tokenizer import Tokenizer

_LONGEST_TOKEN = 4_096
_LONGEST_MARKER = 100  # a marker can come once for each character of a text
_LONGEST_REPLACEMENT = 40  # bytes; NFKC's longest has 33
_MOST_ADDED = 100  # tokens around a text


def _refuse(name: str, cause: str) -> None:
    raise ExplorerError(f"{name} {cause}, so a short text could fill the memory. Use another tokenizer.")


def has_short_replacements(charsmap: bytes) -> bool:
    """SentencePiece's table holds the size of a trie, that trie, and replacements that each end with NUL."""
    replacements = charsmap[4 + int.from_bytes(charsmap[:4], "little") :].split(b"\0")
    return max(map(len, replacements)) <= _LONGEST_REPLACEMENT


def check_charsmaps(name: str, charsmaps: Iterable[bytes]) -> None:
    if not all(map(has_short_replacements, charsmaps)):
        _refuse(name, f"has a normalisation rule that writes over {_LONGEST_REPLACEMENT} bytes")


def check_markers(name: str, markers: Iterable[str | None]) -> None:
    if any(len(marker or "") > _LONGEST_MARKER for marker in markers):
        _refuse(name, f"has an unknown token or a marker of over {_LONGEST_MARKER} characters")


def check_post_processor(name: str, is_added: list[int]) -> None:
    """`is_added` has a flag for each token that it makes of a text of one token."""
    if is_added.count(0) > 1 or len(is_added) > _MOST_ADDED:
        _refuse(name, f"has a post-processor that turns one token into {len(is_added):,}")


def checked(name: str, tokenizer: Tokenizer) -> Tokenizer:
    vocabulary = tokenizer.vocabulary
    longest = max(map(len, vocabulary.pieces))
    if longest > _LONGEST_TOKEN:
        _refuse(name, f"has a token of {longest:,} characters")
    if vocabulary.unknown_id is not None:
        check_markers(name, [vocabulary.pieces[vocabulary.unknown_id]])
    if tokenizer.algorithm == "unigram" and longest > LONGEST_UNIGRAM_PIECE:
        # The lattice has an edge for each piece that starts at a position.
        nested: list[str] = []
        for piece in sorted(vocabulary.pieces):
            nested = [*filter(piece.startswith, nested), piece] if piece else []
            if len(nested) > 2 * LONGEST_UNIGRAM_PIECE:
                _refuse(name, f"has over {2 * LONGEST_UNIGRAM_PIECE} pieces that each start the next")
    return tokenizer
