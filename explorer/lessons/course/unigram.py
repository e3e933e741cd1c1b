"""Where Unigram's pieces and probabilities come from."""

from typing import Any

from explorer.engine.unigram.history import History
from explorer.lessons.lesson import END, Lesson, Scene, split
from explorer.lessons.markup import signed, spelled

LESSON = Lesson("unigram", "Unigram training", "Start with too many pieces, fit them by EM, and prune.")
_ESTEP = {
    "corpus": "hug",
    "unigram.view": "estep",
    "unigram.table": "model",
    "unigram.text": "hugs",
    "unigram.round": 1,
}


def _training(corpus: str, text: str, round: int) -> dict[str, Any]:
    return {"corpus": corpus, "unigram.view": "training", "unigram.text": text, "unigram.round": round}


@LESSON.step("unigram", _training("hug", "hugs", 0))
def seeds(scene: Scene) -> str:
    history = History(scene.pruning())
    return (
        f"Unigram works from the top down. Its **seeds** are the corpus's {history.characters} characters and its "
        f"frequent substrings; in a corpus this small, all {len(history.pieces) - history.characters} of them. "
        "Each starts with a probability in proportion to its count."
    )


@LESSON.step("unigram", _ESTEP | {"unigram.pass": 1})
def expectation(scene: Scene) -> str:
    history, word = History(scene.pruning()), scene["unigram.text"]
    lattice = history.run.tokenizer_of(history.rounds[0].seeds, history.rounds[0].start_scores).lattice(word)
    share = next(
        share for edge, share in zip(lattice.edges, lattice.marginals(), strict=True) if edge.piece == word
    )
    return (
        f"Nobody tells it the right split, so the **E-step** shares each word among all its paths, by probability. "
        f"`{word}` gets {share:.1%} of its word's {history.word_count(word)} occurrences. Summed over the corpus, such "
        "shares are a piece's **expected count**."
    )


@LESSON.step("unigram", _ESTEP | {"unigram.pass": 2})
def maximisation(scene: Scene) -> str:
    before, after = scene.pruning().rounds[0].log_likelihoods
    return (
        "The **M-step** turns those counts into new probabilities, and the E-step runs again. Pieces that were used "
        f"have gained, and the corpus's log-likelihood is up from {signed(before, 1)} to {signed(after, 1)}. "
        "This alternation is **EM**."
    )


@LESSON.step("unigram", _training("hug", "hugs", 1))
def loss(scene: Scene) -> str:
    history = History(scene.pruning())
    (last,) = history.standings(0, [len(history.pieces) - 1])
    return (
        "Now **prune**. A piece's loss estimates the likelihood that would go if each use of it were split. Hardly "
        f"anything uses `{last.piece}`, so writing it as {spelled(last.split)} costs just {last.likelihood_lost:.2f}. "
        "The smallest losses go; single characters never do."
    )


@LESSON.step("unigram", _training("prose", "unhappiest", 1))
def rounds(scene: Scene) -> str:
    run = scene.pruning()
    return (
        f"On real text there are {len(run.rounds[0].seeds):,} seeds. Each round refits them and prunes "
        f"{run.settings.prune_share:.0%}, a little at a time, because one piece's worth depends on the others. Here "
        "the loss also counts the tokens that a piece saves. Press play."
    )


@LESSON.step("unigram", _training("prose", "unhappiest", END))
def result(scene: Scene) -> str:
    run, word = scene.pruning(), scene["unigram.text"]
    return (
        f"After {len(run.rounds)} rounds, {len(run.rounds[-1].seeds):,} pieces are left, and “{word}” is "
        f"{split(run.tokenizer, word)}. There is no list of merges, only pieces and their probabilities. "
        "T5, ALBERT and XLM-R use such a vocabulary."
    )
