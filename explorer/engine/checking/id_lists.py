"""An encoder's output as tokens, from its ids in whichever numbering it uses."""

from collections import Counter
from collections.abc import Iterable, Mapping
from numbers import Integral
from os import PathLike
from typing import Any

from explorer.engine.checking.literals import file_text, is_path, parse_ids, parse_literal
from explorer.engine.checking.merge_lists import BYTES, SPELLINGS, MergeList, spelled, tokens_by_id
from explorer.engine.errors import ExplorerError
from explorer.engine.text.units import BYTE_ALIASES, utf8


def as_tokens(ids: Any, text: str, merges: MergeList, special: tuple[str, ...], vocab: Any) -> list[bytes]:
    if isinstance(ids, str | PathLike):
        ids = parse_ids(file_text(ids) if is_path(ids) else str(ids))
    items = list(ids) if isinstance(ids, Iterable) else []
    if items and all(isinstance(item, bytes) and item for item in items):
        return items
    if items and all(isinstance(item, str) and item for item in items):
        readings = [[spelled(item, spelling) for item in items] for spelling in SPELLINGS]
    elif items and all(isinstance(item, Integral) for item in items):
        numberings = [_given_numbering(vocab)] if vocab is not None else _numberings(merges, special)
        readings = [[each.get(id) or b"<id %d>" % id for id in items] for each in numberings]
    else:
        raise ExplorerError(
            "Give the ids as a list of whole numbers, such as [104, 105], or give the tokens."
        )
    # Counting bytes, and not comparing in order, also knows the numbering of an encoder that loses some.
    wanted = Counter(utf8(text))

    def misfit(tokens: list[bytes]) -> tuple[int, bool]:
        spelt = b"".join(tokens)
        return (Counter(spelt) - wanted).total() + (wanted - Counter(spelt)).total(), spelt != utf8(text)

    return min(readings, key=misfit)


def _given_numbering(vocab: Any) -> Mapping[int, bytes]:
    if numbering := tokens_by_id(parse_literal(file_text(vocab)) if is_path(vocab) else vocab):
        return numbering
    raise ExplorerError("The vocabulary is not a dict of tokens and ids. Give vocab.json, or leave it out.")


def _numberings(merges: MergeList, special: tuple[str, ...]) -> list[Mapping[int, bytes]]:
    """Bytes go by value or by GPT-2's spelling, and special tokens first, after the bytes, or last.

    If the merges came with an id for each of their tokens, no numbering may contradict those.
    """
    made, reserved = [left + right for left, right in merges.pairs], list(map(utf8, special))
    numberings = [merges.tokens_by_id]
    for base in BYTES, sorted(BYTES, key=lambda byte: BYTE_ALIASES[byte[0]]):
        for order in (base + made + reserved, base + reserved + made, reserved + base + made):
            numberings.append(dict(enumerate(order)))
    if set(made) <= set(merges.tokens_by_id.values()):
        return [each for each in numberings if merges.tokens_by_id.items() <= each.items()]
    return numberings
