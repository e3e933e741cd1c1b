"""Exercises on Unigram. Log probabilities are whole numbers, so that the sums can be done in the head."""

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import partial
from random import Random

from explorer.engine import UnigramTokenizer
from explorer.engine.unigram.lattice import Lattice, Segmentation
from explorer.engine.wording import signed
from explorer.lessons.exercises import marking
from explorer.lessons.exercises.exercise import Blank, Exercise, pick_family
from explorer.lessons.markup import paragraph, spelled, table

_CANDIDATES = 4
_whole = partial(signed, places=0)


def path_score(random: Random) -> Exercise:
    word = _word(random)
    pieces = _pieces(random, word, 5)
    probabilities = {piece: random.choice([0.01, 0.02, 0.03, 0.04, 0.05, 0.08, 0.1]) for piece in pieces}
    paths = _every_path(UnigramTokenizer.from_probabilities(probabilities).lattice(word))
    path = random.choice(sorted((p for p in paths if len(p.pieces) > 1), key=_fewest_pieces)[:3])
    probability = Fraction(f"{math.exp(path.log_prob):.6g}")  # exact: each factor has one digit
    solution = f"{float(probability):.12f}".rstrip("0")
    factors = " × ".join(str(probabilities[piece]) for piece in path.pieces)
    accepts = partial(marking.is_number, right=probability)
    return Exercise(
        f"Here is part of a Unigram vocabulary. What is the probability of the path {spelled(path.pieces)}?",
        _score_list("Pieces and their probabilities", {p: str(v) for p, v in probabilities.items()}),
        [Blank("Probability", "a decimal or a fraction", [solution], accepts)],
        paragraph("Unigram treats the pieces of a path as independent, so their probabilities multiply.")
        + paragraph(f"{factors} = **{solution}**")
        + paragraph(f"Tokenizers add logarithms instead, which here come to {signed(path.log_prob, 2)}."),
        {"probabilities": probabilities, "path": tuple(path.pieces)},
    )


def viterbi_table(random: Random) -> Exercise:
    word = _word(random)
    scores = {piece: -random.randint(2, 4) - 2 * (len(piece) // 2) for piece in _pieces(random, word, 5)}
    lattice = _lattice(scores, word)
    best = [round(score) for score, _ in lattice.viterbi_table()]
    splits = sorted(tuple(path.pieces) for path in _every_path(lattice) if round(path.log_prob) == best[-1])

    blanks, rows = [], []
    for end in range(1, len(word) + 1):
        accepts = partial(marking.is_number, right=Fraction(best[end]))
        blanks.append(Blank(word[:end], "score", [_whole(best[end])], accepts))
        offers = [
            f"{_whole(best[edge.start])} and `{edge.piece}` {_whole(edge.score)} "
            f"make {_whole(best[edge.start] + edge.score)}"
            for edge in lattice.edges
            if edge.end == end
        ]
        rows.append((word[:end], "\n".join(offers), f"**{_whole(best[end])}**"))
    solutions = list(map(spelled, splits))
    blanks.append(Blank("Best path", "pieces, in order", solutions, partial(marking.is_split, splits=splits)))
    return Exercise(
        f"Run Viterbi on **{word}**. For each prefix, give the highest total log probability of a path that "
        "spells it. Then give the best path through the whole word; if paths tie, give any of them.",
        _log_scores(scores),
        blanks,
        paragraph("Add each piece that ends here to the best score where it starts, and keep the highest.")
        + table(["Prefix", "Best so far, and a last piece", "Best"], rows)
        + paragraph(f"Following the winning pieces back from the end gives {' or '.join(solutions)}."),
        {"scores": scores, "word": word},
    )


def piece_to_prune(random: Random) -> Exercise:
    word = _word(random)
    scores: dict[str, int] = {}
    splits: dict[str, Segmentation] = {}
    for piece in _pieces(random, word, _CANDIDATES):  # shortest first, so that a piece's parts have scores
        if len(piece) == 1:
            scores[piece] = -random.randint(3, 5)
        else:
            splits[piece] = _lattice(scores, piece).best()
            scores[piece] = round(splits[piece].log_prob) + random.randint(1, 4)
    uses = dict(zip(splits, random.sample(range(2, 13), len(splits)), strict=True))
    losses = {piece: uses[piece] * (scores[piece] - round(splits[piece].log_prob)) for piece in splits}
    cheapest = [piece for piece in losses if losses[piece] == min(losses.values())]
    rows = [
        (
            f"`{piece}`",
            spelled(split.pieces),
            f"{uses[piece]} × ({_whole(scores[piece])} − ({_whole(split.log_prob)})) = {losses[piece]}",
        )
        for piece, split in splits.items()
    ]
    accepts = partial(marking.is_split, splits=[(piece,) for piece in cheapest])
    return Exercise(
        "Unigram estimates a piece's loss as its expected count × (its log probability − that of its best "
        "split into other pieces). Which piece is pruned first? If pieces tie, give any of them.",
        _log_scores(scores) + _score_list("Expected counts", {p: str(n) for p, n in uses.items()}),
        [Blank("Piece", "one piece", [f"`{piece}`" for piece in cheapest], accepts)],
        paragraph("Single characters are never pruned. Of the rest, the piece with the smallest loss goes.")
        + table(["Piece", "Best split", "Loss"], rows, [list(splits).index(piece) for piece in cheapest]),
        {"scores": scores, "uses": uses},
    )


def _word(random: Random) -> str:
    return next(word for word in pick_family(random) if len(word) >= 5)


def _pieces(random: Random, word: str, longer: int) -> list[str]:
    """The word's letters and some of its substrings, shortest first."""
    substrings = {word[start : start + size] for size in (2, 3, 4) for start in range(len(word) - size + 1)}
    return [*dict.fromkeys(word), *sorted(random.sample(sorted(substrings), longer), key=len)]


def _lattice(scores: Mapping[str, int], word: str) -> Lattice:
    return UnigramTokenizer.from_probabilities({p: math.exp(s) for p, s in scores.items()}).lattice(word)


def _every_path(lattice: Lattice) -> list[Segmentation]:
    return lattice.nbest(lattice.path_count())


def _fewest_pieces(path: Segmentation) -> tuple[int, list[str]]:
    """An order that owes nothing to rounding, which may differ between machines."""
    return len(path.pieces), path.pieces


def _log_scores(scores: Mapping[str, int]) -> str:
    return _score_list("Pieces and their log probabilities", {p: _whole(s) for p, s in scores.items()})


def _score_list(title: str, scores: Mapping[str, str]) -> str:
    entries = "".join(paragraph(f"`{piece}` {score}") for piece, score in scores.items())
    return f"{paragraph(title, 'note')}<div class='score-list'>{entries}</div>"
