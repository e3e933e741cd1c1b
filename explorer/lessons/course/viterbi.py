"""Unigram's model of a split, and finding the best one."""

import math

from explorer.engine.wording import signed
from explorer.lessons.lesson import END, Lesson, PageState, lattice_of
from explorer.lessons.markup import product_working, spelled

LESSON = Lesson(
    "viterbi", "Unigram and Viterbi", "Every split has a probability. Find the best without listing them."
)


@LESSON.step(
    "unigram",
    lattice_of("lower", "lower", 0) | {"unigram.scale": "probability", "unigram.path": 2},
    tells_step=0,
    question="In how many ways can these pieces spell the word?",
)
def paths(page: PageState) -> str:
    lattice = page.lattice()
    path = lattice.nbest(2)[1]
    return (
        "Unigram gives each piece a probability, whatever its neighbours. In this **lattice** each line is "
        f"a piece, and each of the {lattice.path_count()} paths from left to right is a split. A path's "
        f"pieces multiply: {spelled(path.pieces)} has {product_working(path)}."
    )


@LESSON.step(
    "unigram",
    lattice_of("lower", "lower", 3),
    tells_step=3,
    question="Two pieces end at position 3. Which gives the better score so far?",
)
def prefixes(page: PageState) -> str:
    lattice, position = page.lattice(), page["unigram.step"]
    last = lattice.viterbi_table()[position]
    return (
        "In logarithms, scores add, and nearer to zero is better. **Viterbi** goes left to right, and "
        f"keeps just the best way to reach each position. At {position} that is "
        f"`{lattice.edges[last[1] or 0].piece}`, with {signed(last[0], 2)}. The other way can never catch "
        "up, so it is forgotten."
    )


# A new word, since the steps before have listed the paths of "lower".
@LESSON.step("unigram", lattice_of("newest", "newest", 6) | {"unigram.scale": "log", "predict": True})
def guess(page: PageState) -> str:
    lattice = page.lattice()
    arriving = spelled(edge.piece for edge in lattice.edges if edge.end == page["unigram.step"])
    return (
        f"Your go, on a new word. These pieces end at the last position: {arriving}. Add each one's score "
        "to the best score where it starts. Which total is highest? Step the player forward to check."
    )


@LESSON.step(
    "unigram",
    lattice_of("newest", "newest", 8),
    question="Follow the winning pieces back from the end. Which split do they give?",
)
def backpointers(page: PageState) -> str:
    best = page.lattice().best()
    return (
        "Each position also remembers the piece that won there. Following those **backpointers** from the "
        f"end gives the best path: for “{page['unigram.text']}”, {spelled(best.pieces)}. The list ranks "
        "the runners-up, which are called the n-best."
    )


@LESSON.step(
    "unigram",
    lattice_of("newest", "newest", END),
    question="Is the longest piece each time also the likeliest split?",
)
def not_greedy(page: PageState) -> str:
    best, greedy = page.lattice().best(), page.lattice().greedy()
    return (
        f"Longest match would take {spelled(greedy.pieces)}, at {math.exp(greedy.log_prob):.2g}. Viterbi "
        f"weighs whole paths, and finds one {math.exp(best.log_prob - greedy.log_prob):.2g} times as "
        f"likely. Type a higher probability for {spelled(greedy.pieces)}, and watch the best path flip."
    )


@LESSON.step(
    "unigram",
    lattice_of("model", "interested", END),
    question="How many paths do you think this word has, and which is the likeliest?",
)
def many_paths(page: PageState) -> str:
    lattice = page.lattice()
    return (
        f"With a trained vocabulary, this word has {lattice.path_count():,} paths, and the number "
        f"multiplies as a word gets longer. Viterbi looks at each of its {len(lattice.edges)} pieces once, "
        "and the answer is still exact."
    )
