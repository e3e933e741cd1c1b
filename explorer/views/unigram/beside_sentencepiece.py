"""Our Unigram beside SentencePiece's: two models' splits and pieces, and two programs on one model."""

import math
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from html import escape
from typing import Any, NamedTuple

from explorer.engine import UnigramTokenizer
from explorer.engine.unigram.draws import Sampler
from explorer.engine.wording import percent, signed
from explorer.views import markup, paging, splits, tokens

_EXAMPLES = 14
_ABRIDGED = "A long path is shown where it leaves the best one, and compared whole."
_FLOAT32 = 1e-6  # relative; the library adds its scores in single precision

Pieces = Sequence[str]


class Overlap(NamedTuple):
    """Each vocabulary's log probabilities by piece, likeliest first, without special and byte tokens."""

    ours: dict[str, float]
    theirs: dict[str, float]

    @classmethod
    def of(cls, ours: UnigramTokenizer, theirs: UnigramTokenizer) -> "Overlap":
        return cls(_scores(ours), _scores(theirs))

    def groups(self) -> dict[str, list[str]]:
        return {
            "Only ours": [piece for piece in self.ours if piece not in self.theirs],
            "In both": [piece for piece in self.ours if piece in self.theirs],
            "Only SentencePiece's": [piece for piece in self.theirs if piece not in self.ours],
        }

    def columns(self) -> dict[str, list[Any]]:
        pieces = list(self.theirs | self.ours)
        return {
            "Piece": list(map(tokens.visible, pieces)),
            "SentencePiece's score": list(map(self.theirs.get, pieces)),
            "Our log probability": list(map(self.ours.get, pieces)),
        }


def splits_html(
    ours: UnigramTokenizer, theirs: UnigramTokenizer, text: str, pager: paging.Pager | None = None
) -> str:
    """Each model's own split. Where they differ, the tokens that both have are greyed."""
    ids = [ours.encode(text), theirs.encode(text)]
    spelled = [
        [model.vocabulary.pieces[id] for id in row] for model, row in zip((ours, theirs), ids, strict=True)
    ]
    alike = spelled[0] == spelled[1]
    blocks = (
        [] if alike else SequenceMatcher(None, spelled[0], spelled[1], autojunk=False).get_matching_blocks()
    )
    rows: list[splits.Row] = []
    for side, (name, model) in enumerate((("Ours", ours), ("SentencePiece's", theirs))):
        shared = {block[side] + offset for block in blocks for offset in range(block.size)}
        chips = [tokens.chip(model.vocabulary, id, "ghost" * (i in shared)) for i, id in enumerate(ids[side])]
        rows.append(splits.Row(name, "", chips, splits.token_starts(model, text)))
    verdict = "alike" if alike else "differently, at the tokens in colour"
    table = splits.rows(rows, pager)
    return f"<div class='two-models'><p>The two models split this text {verdict}.</p>{table}</div>"


def overlap_html(overlap: Overlap, theirs: UnigramTokenizer) -> str:
    groups = overlap.groups()
    bar = "".join(f"<i style='flex-grow:{len(pieces)}'></i>" for pieces in groups.values())
    sections = "".join(
        f"<section><h2><b>{len(pieces):,}</b> {escape(name[0].lower() + name[1:])}</h2>"
        + tokens.row(
            tokens.piece_chip(piece, theirs.vocabulary.notation)
            for piece in sorted(pieces, key=lambda piece: len(piece) == 1)[:_EXAMPLES]
        )
        + "</section>"
        for name, pieces in groups.items()
    )
    return (
        "<p class='lead-in'>The pieces in their vocabularies, with the likeliest of each group:</p>"
        f"<div class='overlap-bar' aria-hidden='true'>{bar}</div><div class='overlap'>{sections}</div>"
    )


def answers_html(
    sampler: Sampler,
    best: Pieces,
    nbest: Sequence[Pieces],
    samples: Sequence[Pieces],
    seed: int,
    room: float = math.inf,
) -> str:
    """The library's best path, n-best list and samples, beside those of our lattice over the same model.

    Of a path wider than `room`, the stretch where it leaves the best one is shown.
    """
    lattice = sampler.lattice
    paths, exact = sampler.likeliest(len(nbest))
    ours = Counter(path.path for path in sampler.draw(len(samples), seed))
    theirs = Counter(map(tuple, samples))
    scores = {tuple(path.pieces): path.log_prob for path in lattice.nbest(4 * len(nbest))}

    def verdict(path: Pieces, listed: Pieces) -> str:
        if list(path) == list(listed):
            return "✓ same"
        score, other = scores[tuple(path)], scores.get(tuple(listed))
        return "≈ a tie" if other is not None and abs(score - other) <= _FLOAT32 * abs(score) else "✗ differs"

    def chips(pieces: Pieces) -> str:
        vocabulary = lattice.tokenizer.vocabulary
        every = [tokens.chip(vocabulary, vocabulary.ids[piece]) for piece in pieces]
        return tokens.row(paging.where_it_differs(every, pieces, best, room))

    rows = [
        f"<tr class='chosen'><td>Best</td><td>{chips(paths[0].pieces)}</td>"
        f"<td>{chips(best)}</td>"
        f"<td class='agreement' colspan='5'>{verdict(paths[0].pieces, best)}</td></tr>"
    ]
    for rank, (path, chance, listed) in enumerate(zip(paths, exact, nbest, strict=False), 1):
        shares = chance, ours[path.path] / len(samples), theirs[tuple(path.pieces)] / len(samples)
        figures = [signed(path.log_prob), *(escape(percent(share)) for share in shares)]
        rows.append(
            f"<tr><td>{rank}</td><td>{chips(path.pieces)}</td><td>{chips(listed)}</td>"
            f"<td class='agreement'>{verdict(path.pieces, listed)}</td>"
            f"{markup.number_cells(*figures)}</tr>"
        )
    names = "log P", f"Chance at α = {sampler.alpha:g}", "Drawn by our code", "Drawn by its code"
    head = markup.headings(
        "Path", "Its model, our code", "Its model, its code", "Agree?"
    ) + markup.number_headings(*names)
    table = markup.scrolling(markup.table(head, rows, "answers"))
    return table + markup.note(_ABRIDGED) * (paging.ELLIPSIS in table)


def _scores(tokenizer: UnigramTokenizer) -> dict[str, float]:
    ids = tokenizer.vocabulary.matchable_ids
    ids = ids[(-tokenizer.scores[ids]).argsort(kind="stable")]
    pieces = tokenizer.vocabulary.pieces
    return {pieces[id]: score for id, score in zip(ids.tolist(), tokenizer.scores[ids].tolist(), strict=True)}
