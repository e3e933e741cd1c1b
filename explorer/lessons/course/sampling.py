"""Drawing splits at random, and why anyone would."""

from typing import Any

from explorer.engine.unigram.draws import Sampler, tally_dropout
from explorer.lessons.lesson import Lesson, PageState, split
from explorer.lessons.markup import spelled

LESSON = Lesson("sampling", "Subword regularisation", "Train on random splits, with Unigram or BPE-dropout.")
_DRAWS = {"sampling.draws": 1_000}


def _drawing(view: str, table: str, text: str, alpha: float) -> dict[str, Any]:
    return {
        "corpus": "prose",
        "sampling.view": view,
        "unigram.table": table,
        "unigram.text": text,
        "sampling.alpha": alpha,
        "sampling.seed": 0,
    }


def _chance_of_best(page: PageState) -> float:
    return float(Sampler(page.lattice(), page["sampling.alpha"]).likeliest(1)[1][0])


@LESSON.step(
    "sampling",
    _drawing("histogram", "newest", "newest", 1.0) | _DRAWS,
    question="Paths are drawn by their probabilities. How often will the best one come up?",
)
def draws(page: PageState) -> str:
    return (
        "Every path has a probability, so Unigram can draw one at random and not always take the best. "
        f"Here are {page['sampling.draws']:,} draws. {spelled(page.lattice().best().pieces)} has a chance "
        f"of {_chance_of_best(page):.1%}; the other paths share the rest."
    )


@LESSON.step(
    "sampling",
    _drawing("histogram", "newest", "newest", 0.2) | _DRAWS,
    question="Each probability is now raised to a power below 1. Does the best path gain or lose?",
)
def alpha(page: PageState) -> str:
    return (
        f"Before the draw, each probability is raised to a power **α**. At {page['sampling.alpha']} the "
        f"best path's chance is down to {_chance_of_best(page):.1%}. Slide α to zero, and all "
        f"{page.lattice().path_count()} paths are equal; raise it, and only Viterbi's is left. The "
        "temperature is one over α."
    )


@LESSON.step("sampling", _drawing("epochs", "model", "the slowest runner was reading", 0.3))
def epochs(page: PageState) -> str:
    return (
        "This is **subword regularisation**. Each time a model meets a text in training, it gets a fresh "
        "split, so it learns what the parts of a word mean, and copes better with odd spellings. In use, "
        "it normally gets the best path."
    )


@LESSON.step(
    "sampling",
    _drawing("histogram", "model", "the slowest runner was reading", 0.3) | {"sampling.picture": "spread"},
    question="Is a random split longer or shorter than the best one?",
)
def price(page: PageState) -> str:
    chances = Sampler(page.lattice(), page["sampling.alpha"]).token_counts()
    mean = sum(tokens * chance for tokens, chance in enumerate(chances))
    return (
        f"Variety has a price. The best path has {len(page.lattice().best().ids)} tokens, and a draw at "
        f"this α has {mean:.2f} on average. Drawing from only the n best paths keeps the wildest splits out."
    )


@LESSON.step(
    "sampling",
    _drawing("dropout", "model", "slowest", 0.3) | _DRAWS | {"sampling.dropout": 0.1},
    question="What happens to BPE's split if it skips a merge now and then?",
)
def dropout(page: PageState) -> str:
    run, word, chance = page.merging("bpe"), page["unigram.text"], page["sampling.dropout"]
    bpe = run.replayer_at(run.steps)
    found = tally_dropout(bpe, word, chance, page["sampling.draws"], page["sampling.seed"], 1).distinct
    return (
        f"Plain BPE always gives {split(bpe, word)}, and WordPiece is as fixed. **BPE-dropout** skips each "
        f"merge with a small chance, here {chance:.0%}, which gave {found} different splits. It has no "
        "probabilities for them, but serves the same end."
    )
