"""Unigram's paths through a word, from small tables of probabilities."""

import math

from explorer.engine.unigram.lattice import Segmentation
from explorer.engine.wording import signed
from explorer.lessons.lesson import END, Lesson, PageState, lattice_of
from explorer.lessons.markup import product_working, spelled
from explorer.samples import probability_table
from explorer.views.unigram.probabilities import probability

TOPIC = Lesson("worked-lattices", "Unigram: splitting a word")
_TWO_PIECES = "▁low 0.02\ner 0.05\n" + "".join(f"{letter} 0.01\n" for letter in "▁lower")
_WITHOUT_NEWEST = "".join(
    line for line in probability_table("newest").splitlines(keepends=True) if line.split()[0] != "newest"
)


def _in_logs(path: Segmentation) -> str:
    return f"{spelled(path.pieces)} at {signed(path.log_prob, 3)}"


@TOPIC.step(
    "unigram",
    lattice_of("typed", "lower", END) | {"unigram.typed": _TWO_PIECES, "unigram.scale": "probability"},
    "The probability of a split",
    question="Which split is the likeliest, and what is its probability?",
)
def product(page: PageState) -> str:
    best = page.lattice().best()
    return (
        "No piece depends on its neighbours, so their probabilities multiply: "
        f"{spelled(best.pieces)} has {product_working(best)}."
    )


@TOPIC.step(
    "unigram",
    lattice_of("lower", "lower", 0),
    "Viterbi on “lower”",
    question="What is the best log probability for each beginning of the word?",
)
def viterbi(page: PageState) -> str:
    scores = ", ".join(signed(score) for score, _ in page.lattice().viterbi_table()[1:])
    return (
        "Step forward to find the best log probability for each beginning of the word: "
        f"{scores}. Then follow the backpointers from the end."
    )


@TOPIC.step(
    "unigram",
    lattice_of("lower", "lower", END),
    "Checking it against every path",
    question="Which path is the best, and which is the runner-up?",
)
def every_path(page: PageState) -> str:
    lattice = page.lattice()
    best, second, *_, worst = lattice.nbest(lattice.path_count())
    return (
        f"The list ranks the {lattice.path_count()} paths, from {_in_logs(best)} and {_in_logs(second)} down "
        f"to single letters at {signed(worst.log_prob, 3)}. Its first is the one that Viterbi found."
    )


@TOPIC.step(
    "unigram",
    lattice_of("newest", "newest", END),
    "The ways to split “newest”",
    question="Does the whole word beat every way to split it?",
)
def newest(page: PageState) -> str:
    lattice = page.lattice()
    best, second, *_, worst = lattice.nbest(lattice.path_count())
    return (
        f"Of {lattice.path_count()} paths, {spelled(best.pieces)} wins with {product_working(best)}. The "
        f"longest match, {spelled(second.pieces)}, has {probability(second.log_prob)}, and single letters "
        f"have {probability(worst.log_prob)}. Click a path to see its product."
    )


@TOPIC.step(
    "unigram",
    lattice_of("typed", "newest", END) | {"unigram.typed": _WITHOUT_NEWEST, "unigram.scale": "probability"},
    "A piece that can be spared",
    question="Does the best path change when `newest` leaves the table?",
)
def spared(page: PageState) -> str:
    before, after = PageState(newest.values).lattice(), page.lattice()
    return (
        f"The same table without `newest`. The best path is still {spelled(after.best().pieces)}, and all "
        f"paths together fall from {math.exp(before.log_total()):.3g} to "
        f"{math.exp(after.log_total()):.3g}. Pruning looks for pieces like this."
    )


@TOPIC.step(
    "unigram", lattice_of("hug", "pug", END), "A tie", question="Which split of “pug” is the likeliest?"
)
def tie(page: PageState) -> str:
    best, second = page.lattice().nbest(2)
    return (
        f"{spelled(best.pieces)} and {spelled(second.pieces)} both have {probability(best.log_prob)}. As in "
        "the real libraries, the path with the longer last piece wins."
    )
