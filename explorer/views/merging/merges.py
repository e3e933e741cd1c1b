"""A BPE or WordPiece run as an animation for static/merges.js."""

from typing import Any, NamedTuple

import numpy as np

from explorer.engine import MergeRun, WordPieceTokenizer
from explorer.engine.arrays import Array
from explorer.engine.merging.affected import most_affected
from explorer.engine.merging.rules import tied
from explorer.engine.ragged import ranges
from explorer.engine.settings import RULES, TIES
from explorer.engine.text.units import Notation
from explorer.views import tokens
from explorer.views.animation import Animation, pack

MOST_STEPS = 50_000  # a longer animation would take seconds to reach the browser
WORDS_SHOWN = 6
_FEW_WORDS = 8  # up to here every word is shown at every step
_CONTEXT = 14  # symbols kept on each side of a merge in a long word
LEFT_OUT = -2  # stands for the rest of such a word

_RIVALS_TITLES = {
    "frequency": "Most frequent pairs",
    "ratio": "Highest count(A,B) / (count(A) × count(B))",
    "likelihood": "Largest gain in log-likelihood, in nats",
}


class WordRows(NamedTuple):
    """The words to show, for one step after another."""

    rows: Array  # how many words each step has
    counts: Array  # of each word in the corpus
    sizes: Array  # how many of `ids` each word has
    ids: Array  # with LEFT_OUT, and with GAP for a character outside the alphabet


def merges_animation(
    run: MergeRun, bytes_as: str = "text", *, opening: str | None = None, sizes: Array | None = None
) -> Animation:
    """A run that continues a finished model has its own `opening` line, and vocabulary `sizes` by step."""
    steps, rule, vocabulary = min(run.steps, MOST_STEPS), str(run.settings.rule), run.vocabulary
    leaders, ids = run.leaders[:steps], range(run.base_size + steps)
    columns = {"left": "left", "right": "right", "count": "count"}
    columns |= {"leftCount": "left_count", "rightCount": "right_count"} if rule == "ratio" else {}
    columns |= {"score": "score"} if rule != "frequency" else {}
    ties = tied(RULES.index(rule), leaders["score"][:, :1], leaders["score"])
    few = _shown_whole(run)
    symbols = "bytes" if vocabulary.notation is Notation.BYTES else "characters"
    return pack(
        steps,
        rule=rule,
        base=run.base_size,
        width=leaders.shape[1],
        labels=[tokens.shorten(tokens.label(vocabulary, id, bytes_as)) for id in ids],
        styles=[tokens.style(vocabulary, id) for id in ids],
        ties=(ties & (leaders["count"] > 0)).sum(axis=1),
        lengths=run.lengths[: steps + 1],
        words=word_rows(run, steps)._asdict(),
        whole=few,
        opening=opening or f"Every word starts as single {symbols}.",
        sizes=sizes,
        wordsTitle=["The corpus"] * 2
        if few
        else ["Some common words", "The words that this merge affects most"],
        tieRule=f"A tie goes to {TIES[run.settings.ties]}.",
        rivalsTitle=_RIVALS_TITLES[rule],
        **{name: leaders[field].ravel() for name, field in columns.items()},
    )


def word_rows(run: MergeRun, steps: int) -> WordRows:
    step, word, focus = _words_to_show(run, steps)
    first, end = run.corpus.gaps[word] + 1, run.corpus.gaps[word + 1]
    # A long word is cut to the whole tokens near the merge. Each row ends with the gap or token after it.
    low, high = np.maximum(first, focus - _CONTEXT), np.minimum(end, focus + _CONTEXT)
    for edge, direction in (low, -1), (high, 1):
        inside = np.arange(len(edge))
        while len(inside := inside[run.joined_at[edge[inside]] <= step[inside]]):
            edge[inside] += direction
    sizes = high - low
    starts, ids = run.tokens_in(ranges(low, sizes), np.repeat(step, sizes))
    edges = np.searchsorted(starts, np.append(0, np.cumsum(sizes)))
    cut_before, cut_after = low > first, high < end
    ids = np.insert(ids, np.sort(np.append(edges[:-1][cut_before], edges[1:][cut_after])), LEFT_OUT)
    return WordRows(
        np.bincount(step, minlength=steps + 1),
        run.corpus.counts[word],
        np.diff(edges) + cut_before + cut_after,
        ids,
    )


def _shown_whole(run: MergeRun) -> bool:
    return len(run.corpus.words) <= _FEW_WORDS and int(np.diff(run.corpus.gaps).max()) <= 2 * _CONTEXT


def _words_to_show(run: MergeRun, steps: int) -> tuple[Array, Array, Array]:
    """A step, a word and a cell of interest for each row, in the order of display."""
    corpus = run.corpus
    words, lengths = len(corpus.words), np.diff(corpus.gaps) - 1
    if _shown_whole(run):
        step, word = np.divmod(np.arange((steps + 1) * words), words)
        return step, word, corpus.gaps[word] + 1 + lengths[word] // 2

    affected = most_affected(run, steps, WORDS_SHOWN)
    step, _ = np.nonzero(affected["merges"])
    rows = affected[affected["merges"] > 0]
    common = np.argsort(-corpus.counts * (lengths > 3), kind="stable")[:WORDS_SHOWN]
    return (
        np.append(np.zeros_like(common), step),
        np.append(common, rows["word"]),
        np.append(corpus.gaps[common] + 1, rows["cell"]),
    )


def sentence_states(run: MergeRun, sentence: str) -> list[list[tuple[int, list[int]]]]:
    """For each word, its token ids from each step at which they change."""
    states = _replayed if run.settings.algorithm == "bpe" else _matched
    words = run.tokenizer.splitter.split(sentence)
    known = {word: states(run, word) for word in set(words)}
    return [known[word] for word in words]


def _replayed(run: MergeRun, word: str) -> list[tuple[int, list[int]]]:
    tokenizer: Any = run.tokenizer
    states, step = {}, 0
    for ids, _, chosen in tokenizer.trace(word, MOST_STEPS):
        states[step] = ids
        step = chosen.rank + 1 if chosen else step
    return list(states.items())


def _matched(run: MergeRun, word: str) -> list[tuple[int, list[int]]]:
    """Longest match can only change at a step that makes a piece of this word."""
    ids = run.vocabulary.ids
    spellings = {"##" * (i > 0) + word[i:j] for j in range(len(word) + 1) for i in range(j)}
    fitting = sorted(
        ids[piece] for piece in spellings if piece in ids and run.vocabulary.kind(ids[piece]) == "piece"
    )
    states: list[tuple[int, list[int]]] = []
    for step in sorted({0, *(id - run.base_size + 1 for id in fitting if id >= run.base_size)}):
        pieces = [run.vocabulary.pieces[id] for id in fitting if id < run.base_size + step]
        matched = WordPieceTokenizer.from_pieces(pieces).tokenize(word) if pieces else ["[UNK]"]
        if step <= MOST_STEPS:
            states.append((step, [ids[piece] for piece in matched]))
    return states
