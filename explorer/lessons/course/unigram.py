"""Where Unigram's pieces and probabilities come from."""

from typing import Any

from explorer.engine.unigram.history import History
from explorer.engine.wording import signed
from explorer.lessons.lesson import END, Lesson, PageState, split
from explorer.lessons.markup import spelled

LESSON = Lesson("unigram", "Unigram training", "Start with too many pieces, fit them by EM, and prune.")
_HUG = {"corpus": "hug", "vocab_size": 11}  # small enough to take several rounds
_PROSE = {"corpus": "prose"}
_ESTEP = _HUG | {
    "unigram.view": "estep",
    "unigram.table": "model",
    "unigram.text": "hugs",
    "unigram.round": 1,
}


def _training(text: str, round: int) -> dict[str, Any]:
    return {"unigram.view": "training", "unigram.text": text, "unigram.round": round}


@LESSON.step(
    "unigram",
    _HUG | _training("hugs", 0),
    question="Which pieces could Unigram start from, before it knows any split?",
)
def seeds(page: PageState) -> str:
    history = History(page.pruning())
    return (
        f"Unigram works from the top down. Its **seeds** are the corpus's {history.characters} characters "
        "and its frequent substrings; in a corpus this small, all "
        f"{len(history.pieces) - history.characters} of them. Each starts with a probability in proportion "
        "to its count."
    )


def _share_kept_whole(page: PageState) -> float:
    """How much of the word goes to its one-piece path, in this pass of the first round."""
    history, word = History(page.pruning()), page["unigram.text"]
    scores = history.passes(0)[page["unigram.pass"] - 1].scores
    lattice = history.run.tokenizer_of(history.rounds[0].seeds, scores).lattice(word)
    return float(lattice.marginals()[[edge.piece for edge in lattice.edges].index(word)])


@LESSON.step(
    "unigram",
    _ESTEP | {"unigram.pass": 1},
    question="Nobody knows the right split of “hugs”. Which path should get most of its count?",
)
def expectation(page: PageState) -> str:
    word = page["unigram.text"]
    return (
        "Nobody tells it the right split, so the **E-step** shares each word among all its paths, by "
        f"probability. `{word}` gets {_share_kept_whole(page):.1%} of its word's "
        f"{History(page.pruning()).word_count(word)} occurrences. Summed over the corpus, such shares are "
        "a piece's **expected count**."
    )


@LESSON.step(
    "unigram",
    _ESTEP | {"unigram.pass": 2},
    question="The counts have become new probabilities. Does the leading path gain or lose?",
)
def maximisation(page: PageState) -> str:
    before, after = page.pruning().rounds[0].log_likelihoods
    return (
        "The **M-step** turns those counts into new probabilities, and the E-step runs again: "
        f"`{page['unigram.text']}` now gets {_share_kept_whole(page):.1%}. The corpus's log-likelihood is "
        f"up from {signed(before, 1)} to {signed(after, 1)}. Taking the two steps in turn is **EM**."
    )


@LESSON.step(
    "unigram", _HUG | _training("hugs", 1), question="Which of these pieces would the corpus miss least?"
)
def loss(page: PageState) -> str:
    history = History(page.pruning())
    (last,) = history.standings(0, [len(history.pieces) - 1])
    return (
        "Now **prune**. A piece's loss estimates the likelihood that would go if each use of it were "
        f"split. Hardly anything uses `{last.piece}`, so writing it as {spelled(last.split)} is put at just "
        f"{last.loss:.3f}. The smallest losses go; single characters never do."
    )


@LESSON.step(
    "unigram", _PROSE | _training("unhappiest", 1), question="Which kind of piece will the first round prune?"
)
def rounds(page: PageState) -> str:
    run = page.pruning()
    return (
        f"On running text there are {len(run.rounds[0].seeds):,} seeds. Each round refits them and prunes "
        f"{run.settings.prune_share:.0%}, a little at a time, because one piece's worth depends on the "
        "others. Check a row of the table by hand, then press play."
    )


@LESSON.step(
    "unigram",
    _PROSE | _training("unhappiest", END),
    question="Only the last round is left. Into which pieces will “unhappiest” split?",
)
def result(page: PageState) -> str:
    run, word = page.pruning(), page["unigram.text"]
    return (
        f"After {len(run.rounds)} rounds, {len(run.rounds[-1].seeds):,} pieces are left, and “{word}” is "
        f"{split(run.tokenizer, word)}. There is no list of merges, only pieces and their probabilities. "
        "T5, ALBERT and XLM-R use such a vocabulary."
    )
