"""Exercises on BPE and WordPiece. Each trains the real thing on four words, and reads the answer from it."""

from fractions import Fraction
from functools import partial
from itertools import groupby
from random import Random
from typing import Literal, NamedTuple

from explorer.engine import Corpus, MergeRun, WordPieceTokenizer, train
from explorer.engine.merging.run import Merge
from explorer.engine.text.units import GAP
from explorer.lessons.exercises import marking
from explorer.lessons.exercises.exercise import Blank, Exercise, pick_family
from explorer.lessons.markup import exact_ratio, paragraph, ratio_working, spelled, table

_WORDS = 4
_PAIRS_SHOWN = 6
_RATIO = "count(A, B) / (count(A) × count(B))"


class _Moment(NamedTuple):
    """A run, stopped before one of its merges."""

    counts: dict[str, int]
    run: MergeRun
    step: int

    def words(self) -> list[tuple[list[str], int]]:
        pieces, ids = self.run.vocabulary.pieces, self.run.tokens_at(self.step)[1].tolist()
        words = [[pieces[id] for id in word] for gap, word in groupby(ids, lambda id: id == GAP) if not gap]
        return list(zip(words, self.counts.values(), strict=True))

    def ranked(self) -> tuple[list[Merge], int]:
        """Every pair, best first, and how many of them tie for the lead."""
        rule, pairs, pieces = (
            str(self.run.settings.rule),
            self.run.table(self.step),
            self.run.vocabulary.pieces,
        )
        rows = pairs.pairs[pairs.order(rule)].tolist()
        return [Merge(pieces[a], pieces[b], *rest) for a, b, *rest in rows], len(pairs.winners(rule))

    def html(self) -> str:
        return table(["Word, as split so far", "Count"], [(spelled(word), n) for word, n in self.words()])

    def sum_for(self, *pieces: str) -> str:
        """Where the count of a token, or of a pair, comes from: "6 + 3 = 9"."""
        terms = [
            count
            for word, count in self.words()
            for start in range(len(word))
            if tuple(word[start : start + len(pieces)]) == pieces
        ]
        return " + ".join(map(str, terms)) + (f" = {sum(terms)}" if len(terms) > 1 else "")


def bpe_merge(random: Random) -> Exercise:
    moment = _moment(random, "bpe")
    pairs, tied = moment.ranked()
    rows = [(spelled(pair[:2]), moment.sum_for(*pair[:2])) for pair in pairs[: max(_PAIRS_SHOWN, tied + 1)]]
    working = paragraph("A pair counts once for each time that its word occurs. The leaders:")
    working += table(["Pair", "Count"], rows, range(tied))
    return _next_merge(moment, "BPE is training on these words. Which pair does it merge next?", working)


def wordpiece_merge(random: Random) -> Exercise:
    moment = _moment(random, "wordpiece")
    pairs, tied = moment.ranked()
    rows = [(spelled(pair[:2]), ratio_working(pair)) for pair in pairs[: max(_PAIRS_SHOWN, tied + 1)]]
    working = paragraph("Dividing favours tokens that are rare, and seldom seen apart. The leaders:")
    working += table(["Pair", "Score"], rows, range(tied))
    return _next_merge(
        moment, f"WordPiece scores a pair as {_RATIO}. Which pair does it merge next?", working
    )


def wordpiece_score(random: Random) -> Exercise:
    moment = _moment(random, "wordpiece")
    pairs = moment.ranked()[0]
    # Where the three counts are equal, a wrong formula can give the right number.
    pair = random.choice([p for p in pairs if p.count < max(p.left_count, p.right_count)] or pairs)
    score, both = exact_ratio(pair), spelled(pair[:2])
    rows = [(spelled(pieces), moment.sum_for(*pieces)) for pieces in (pair[:2], pair[:1], pair[1:2])]
    return Exercise(
        f"WordPiece scores a pair as {_RATIO}. What is the score of {both}?",
        moment.html(),
        [_score_blank(score)],
        paragraph("Weigh each occurrence by its word's count. With and without ## are different tokens.")
        + table(["Tokens", "Count"], rows)
        + paragraph(f"The score is {ratio_working(pair)}."),
        {"counts": moment.counts, "step": moment.step, "pair": pair[:2]},
    )


def bpe_encode(random: Random) -> Exercise:
    counts, word = _corpus_and_new_word(random)
    run, merges = train(Corpus.from_counts(counts), "bpe"), random.randint(5, 7)
    tokenizer, rules = run.replayer_at(merges), run.merges[:merges]
    states = list(tokenizer.trace(word))
    splits = [tuple(tokenizer.vocabulary.pieces[id] for id in state.ids) for state in states]
    applied = ["Start", *(f"Merge {state.chosen.rank + 1}" for state in states if state.chosen)]
    return Exercise(
        f"BPE learned these merges, in this order. Encode **{word}**, which starts as {spelled(splits[0])}.",
        table(["Merge", "Pair"], [(number, spelled(rule[:2])) for number, rule in enumerate(rules, 1)]),
        [_split_blank(splits[-1], "such as: low est</w>, or low est_")],
        paragraph("Of the merges that fit, always apply the one that was learned first. Stop when none fits.")
        + table(["After", "Tokens"], zip(applied, map(spelled, splits), strict=True), [len(splits) - 1]),
        {"merges": [rule[:2] for rule in rules], "word": word},
    )


def wordpiece_encode(random: Random) -> Exercise:
    word, other, *_ = pick_family(random)
    pieces = [_piece(word, start, start + 1) for start in range(len(word))]
    if random.random() < 0.4:  # a gap in the alphabet, which a longer piece may or may not bridge
        del pieces[random.randrange(2, len(word))]
    for source, number in (word, 4), (other, 2):
        spans = [(a, b) for a in range(len(source)) for b in range(a + 2, len(source) + (a > 0))]
        pieces += [_piece(source, *span) for span in random.sample(spans, number)]
    pieces = sorted(set(pieces), key=lambda piece: (piece.startswith("#"), piece))
    tokenizer = WordPieceTokenizer.from_pieces(pieces)

    rows = []
    for _, group in groupby(tokenizer.trace(word), lambda attempt: attempt.start):
        attempts = list(group)
        missed = spelled(attempt.piece for attempt in attempts if attempt.id is None)
        rows.append((missed or "–", "nothing" if attempts[-1].id is None else f"`{attempts[-1].piece}`"))
    tokens = tuple(tokenizer.tokenize(word))
    ending = "A dead end loses the whole word, matches and all:" if tokens == ("[UNK]",) else "The tokens are"
    return Exercise(
        f"Encode **{word}** with this WordPiece vocabulary.",
        table(["Vocabulary"], [[spelled(["[UNK]", *pieces])]]),
        [_split_blank(tokens, "such as: new ##est")],
        paragraph("Try all that is left of the word, then drop letters from its end until a piece matches.")
        + table(["Not in the vocabulary", "Taken"], rows)
        + paragraph(f"{ending} {spelled(tokens)}."),
        {"pieces": pieces, "word": word},
    )


def _corpus_and_new_word(random: Random) -> tuple[dict[str, int], str]:
    """The new word uses only letters that the corpus has."""
    while True:
        new, *words = pick_family(random)
        if set(new) <= set("".join(words[:_WORDS])):
            return dict(zip(words, random.sample(range(2, 10), _WORDS), strict=False)), new


def _moment(random: Random, algorithm: Literal["bpe", "wordpiece"]) -> _Moment:
    counts = _corpus_and_new_word(random)[0]
    return _Moment(counts, train(Corpus.from_counts(counts), algorithm), random.randrange(4))


def _next_merge(moment: _Moment, question: str, working: str) -> Exercise:
    ranked, tied = moment.ranked()
    pairs = [pair[:2] for pair in ranked]
    accepts = partial(marking.is_pair, winners=pairs[:tied], pairs=pairs)
    if tied > 1:
        working += paragraph(
            f"{tied} pairs tie, and each is a right answer. "
            f"This trainer takes the one that occurs first, {spelled(pairs[0])}."
        )
    return Exercise(
        f"{question} If pairs tie, give any of them.",
        moment.html(),
        [Blank("Pair", "two tokens, with a space between", list(map(spelled, pairs[:tied])), accepts)],
        working,
        {"counts": moment.counts, "step": moment.step},
    )


def _score_blank(score: Fraction) -> Blank:
    solution = f"{score} ≈ {float(score):.3g}"
    return Blank("Score", "a fraction or a decimal", [solution], partial(marking.is_number, right=score))


def _split_blank(tokens: marking.Pieces, hint: str) -> Blank:
    return Blank("Tokens", hint, [spelled(tokens)], partial(marking.is_split, splits=[tokens]))


def _piece(word: str, start: int, end: int) -> str:
    return ("##" if start else "") + word[start:end]
