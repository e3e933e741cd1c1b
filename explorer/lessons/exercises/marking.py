"""Reading answers as people type them. Case, quotes, brackets and the choice of separator never matter."""

import math
import re
import unicodedata
from collections.abc import Collection, Sequence
from decimal import Decimal
from fractions import Fraction

from explorer.engine import ExplorerError
from explorer.engine.text.units import CONTINUATION_MARK, END_MARK

Pieces = tuple[str, ...]
LONGEST_ANSWER = 80
_FEWEST_DIGITS = 2

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?"
_PRODUCT = rf"{_NUMBER}(?:\*{_NUMBER})*"
_FRACTION = re.compile(rf"(\({_PRODUCT}\)|{_PRODUCT})(?:/(\({_PRODUCT}\)|{_NUMBER}))?(%?)")
_SIGNS = str.maketrans("−–—×x·÷⁄:,", "---***///.")
_END_MARKS = re.compile(r"<\s*[/\\]?\s*w\s*/?>|[/\\]w>?\s*$|_")
_TOKEN = re.compile(rf"(?:#+ ?)?(?:\w+(?:{END_MARK})?|{END_MARK})")
_UNKNOWN = {"unk", "unknown"}


def is_number(answer: str, right: Fraction) -> bool:
    """A fraction or product must be exact. A decimal may be rounded or cut off, after two digits or more."""
    text = "".join(re.split("[=≈~]", _plain(answer))[-1].translate(_SIGNS).split())
    match = _FRACTION.fullmatch(text)
    if not match or (match[2] and not _product(match[2])):
        raise ExplorerError("That is not a number. Write a decimal such as 0.25, or a fraction such as 1/4.")
    scale = Fraction(1, 100 if match[3] else 1)
    value = scale * _product(match[1]) / _product(match[2] or "1")
    if math.isclose(value, right, rel_tol=1e-12):  # a calculator's last digit may be off
        return True
    if match[2] or "*" in text or right.denominator == 1:
        return False
    _, digits, exponent = Decimal(match[1].strip("()")).as_tuple()
    last_place = scale * Fraction(10) ** int(exponent)
    close = value * right > 0 and -last_place / 2 <= abs(right) - abs(value) < last_place
    if close and len(digits) < _FEWEST_DIGITS:
        raise ExplorerError("That is too rough to mark. Give two significant digits or more, or a fraction.")
    return close


def is_pair(answer: str, winners: Collection[Pieces], pairs: Collection[Pieces]) -> bool:
    """Two tokens, or the token that they make. ## may be left out where that leaves no doubt."""
    typed = _read_tokens(re.split(r"-+>|=|→", re.sub(r"(?<=\S) and (?=\S)", " ", answer))[0])
    if len(typed) > 2:
        raise ExplorerError("Give just one pair: two tokens with a space between them.")
    meant = [
        (left, right)
        for left, right in pairs
        if _spells(typed, (left, right)) or _spells(typed, (left + right.removeprefix(CONTINUATION_MARK),))
    ]
    meant = [pair for pair in meant if pair == typed] or meant
    if len({pair in winners for pair in meant}) > 1:
        raise ExplorerError("That could be more than one pair. Write both tokens in full, markers included.")
    return any(pair in winners for pair in meant)


def is_split(answer: str, splits: Collection[Pieces]) -> bool:
    """Tokens in order. A marker may be left out, unless it is a token by itself."""
    typed = _read_tokens(answer)
    if any(_spells(typed, split[:-1]) for split in splits if split[-1] == END_MARK):
        raise ExplorerError(f"Say where {END_MARK} goes: on the last token, or apart. You may type it as _.")
    ended = (*typed[:-1], typed[-1] + END_MARK)
    return any(_spells(typed, split) or _spells(ended, split) for split in splits)


def _read_tokens(answer: str) -> Pieces:
    found = _TOKEN.findall(_END_MARKS.sub(END_MARK, _plain(answer)))
    if not found:
        raise ExplorerError("There is no token in that. Write tokens with a space between them.")
    return tuple(
        "[UNK]" if token in _UNKNOWN else re.sub("^#+ ?", CONTINUATION_MARK, token) for token in found
    )


def _spells(typed: Sequence[str], pieces: Sequence[str]) -> bool:
    return len(typed) == len(pieces) and all(
        token in (piece, piece.removeprefix(CONTINUATION_MARK))
        for token, piece in zip(typed, pieces, strict=True)
    )


def _plain(answer: str) -> str:
    """NFKC takes in the full-width forms of East Asian keyboards, and fractions such as ⅓."""
    if len(answer) > LONGEST_ANSWER:
        raise ExplorerError(f"No answer needs more than {LONGEST_ANSWER} characters. Shorten it.")
    return unicodedata.normalize("NFKC", answer).lower()


def _product(text: str) -> Fraction:
    return math.prod(map(Fraction, text.strip("()").split("*")), start=Fraction(1))
