"""The reason for one token, to go with its merge tree, longest-match trace or lattice."""

import math
from collections.abc import Sequence
from itertools import compress

import numpy as np

from explorer.engine import BPETokenizer, Tokenizer, UnigramTokenizer
from explorer.engine.formats.pretrained import PretrainedVocabulary
from explorer.engine.merging.bpe import MergeTree
from explorer.engine.unigram.lattice import Lattice
from explorer.engine.wording import signed
from explorer.views import markup, paging, tokens

_MOST_LEAVES = 14  # base symbols in one picture, unless the token itself has more
_PATHS = 3


def reason(tokenizer: Tokenizer, id: int, *, spelled: bool) -> str:
    """`spelled`: the token is a reserved one that was read from its spelling."""
    kind = tokenizer.vocabulary.kind(id)
    if spelled or kind == "special":
        return f"The text spells this reserved token, and was read as it.{_swallowing(tokenizer, id)}"
    if id in tokenizer.vocabulary.added_ids:
        return (
            f"It was added to the vocabulary, and is matched where it is spelled.{_swallowing(tokenizer, id)}"
        )
    if kind == "byte":
        return "No token holds this character, so it falls back to its UTF-8 bytes."
    if tokenizer.algorithm == "wordpiece":
        if kind == "unknown":
            return "Longest match could not cover this word."
        return "It is the longest piece in the vocabulary that fits at its place."
    if kind == "unknown":
        return "No token holds this text, and there are no bytes to fall back on."
    if isinstance(tokenizer, BPETokenizer):
        if id not in tokenizer.merges[:, 2]:
            return "No merge makes it: it is in the vocabulary as it stands, and nothing joined it here."
        return "Merges built it, earliest first, until none applied."
    return "It lies on the most probable path through its word."


def trees_around(trees: Sequence[MergeTree], place: int) -> range:
    """As many of a token's neighbours as fit one picture."""
    drawn, leaves = [place], _leaves(trees[place])
    for other in sorted(range(len(trees)), key=lambda other: abs(other - place))[1:]:
        if (leaves := leaves + _leaves(trees[other])) > _MOST_LEAVES:
            break
        drawn.append(other)
    return range(min(drawn), max(drawn) + 1)


def pairs_around(ids: Sequence[int], place: int) -> list[Sequence[int]]:
    """The token at `place` with each of its neighbours."""
    return [ids[left : left + 2] for left in (place - 1, place) if 0 <= left < len(ids) - 1]


def unmerged_html(tokenizer: BPETokenizer, ids: Sequence[int], place: int) -> str:
    """Why the token grew no further."""
    vocabulary = tokenizer.vocabulary
    if vocabulary.kind(ids[place]) != "piece":  # bytes and unknown tokens never merge
        return ""
    pairs = pairs_around(ids, place)
    if not pairs:
        return "<p class='note'>It is the whole word, and no merge reaches across the edge of a word.</p>"
    joins = " or ".join(" + ".join(tokens.chip(vocabulary, id) for id in pair) for pair in pairs)
    return f"<p class='note'>It stops there because no merge joins {joins}.</p>"


def lattice_around(tokenizer: UnigramTokenizer, word: str, place: int, width: int) -> tuple[Lattice, range]:
    """The word's lattice, and `width` symbols of it with token `place` in the middle."""
    lattice, widths = Lattice(tokenizer, [word]), tokenizer.segment([word]).widths
    size = len(lattice.symbols)
    middle_byte = int(np.sum(widths[:place])) + int(widths[place]) // 2
    middle = len(word.encode()[:middle_byte].decode(errors="ignore"))
    start = max(min(middle - width // 2, size - width), 0)
    return lattice, range(start, min(start + width, size))


def paths_html(lattice: Lattice, room: float = math.inf) -> str:
    """The best path against its nearest rivals, each at most `room` characters wide."""
    paths = lattice.nbest(_PATHS)
    rows = []
    for rank, path in enumerate(paths):
        gap = paths[0].log_prob - path.log_prob
        times = f"{math.exp(gap):,.1f}" if gap < 13 else f"about 10<sup>{gap / math.log(10):.0f}</sup>"
        verdict = "chosen" if rank == 0 else "a tie" if gap < 1e-9 else f"{times} times less probable"
        chips = [tokens.chip(lattice.tokenizer.vocabulary, id) for id in path.ids]
        pieces = tokens.row(paging.where_it_differs(chips, path.ids, paths[0].ids, room))
        rows.append(
            f"<tr class='{'chosen' * (rank == 0)}'><td>{pieces}</td>"
            f"<td class='number'>{signed(path.log_prob, 3)}</td><td>{verdict}</td></tr>"
        )
    head = markup.headings("Best paths") + markup.number_headings("Log probability")
    return markup.table(head + markup.headings("Result"), rows, "rival-paths")


def _swallowing(tokenizer: Tokenizer, id: int) -> str:
    vocabulary = tokenizer.vocabulary
    flags = vocabulary.swallows_space.get(id, ()) if isinstance(vocabulary, PretrainedVocabulary) else ()
    sides = " and ".join(compress(["before it (lstrip)", "after it (rstrip)"], flags))
    return f" It also takes in any whitespace {sides}, which gets no token of its own." if sides else ""


def _leaves(tree: MergeTree) -> int:
    return sum(map(_leaves, tree.parts)) or 1
