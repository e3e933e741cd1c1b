"""The shortest way to the differences: how each algorithm learns, and how it splits."""

import math

from explorer.lessons.lesson import END, Lesson, PageState, split
from explorer.lessons.markup import spelled

LESSON = Lesson(
    "tour",
    "The ten-minute tour",
    "How BPE, WordPiece and Unigram differ: how each learns its vocabulary, and how it splits a word.",
)
_LOW = {"corpus": "low", "sentence": "lowest"}


@LESSON.step("start", {"corpus": "prose", "sentence": "slowest runner"})
def pieces(page: PageState) -> str:
    return (
        f"A language model reads text as **tokens**, such as {split(page.tokenizer('bpe'), 'slowest')} "
        "(`▁` is a space). BPE, WordPiece and Unigram each pick a vocabulary of them from sample text. "
        "They differ in how they **learn** it, and in how they **split** a word with it."
    )


@LESSON.step(
    "bpe",
    _LOW | {"bpe.view": "training", "bpe.step": 1},
    question="Weight each word by its count. Which pair of neighbours is the most frequent?",
)
def bpe_learns(page: PageState) -> str:
    first = page.merging("bpe").merges[0]
    return (
        "**BPE learns by counting.** It starts from letters, and joins the most frequent pair of "
        f"neighbours into a new token: here {spelled(first[:2])}, seen {first.count} times. Then it counts "
        "again. Press play to watch the vocabulary grow."
    )


@LESSON.step(
    "bpe",
    _LOW | {"bpe.view": "encoding", "bpe.merges": 5, "bpe.encode.step": 0},
    question="BPE never saw “lowest”. Into which tokens will its merges split it?",
)
def bpe_splits(page: PageState) -> str:
    result = split(page.merging("bpe").tokenizer_at(page["bpe.merges"]), page["sentence"])
    return (
        "**BPE splits by replaying its merges**, in the order that it learned them. Press play: "
        f"“{page['sentence']}”, a word that it never saw, becomes {result}. The marker `</w>` ends a word."
    )


@LESSON.step(
    "wordpiece",
    _LOW | {"wordpiece.view": "scores", "wordpiece.step": 1},
    question="Which two tokens are never seen apart?",
)
def wordpiece_learns(page: PageState) -> str:
    first = page.merging("wordpiece").merges[0]
    return (
        "**WordPiece learns by merging too, with another score.** As usually taught, it divides a pair's "
        f"count by the counts of its parts. So {spelled(first[:2])} wins: seen only {first.count} times, "
        "but never apart. `##` means “inside a word”."
    )


@LESSON.step(
    "wordpiece",
    _LOW | {"wordpiece.view": "encoding", "wordpiece.match.step": 8},
    question="Take the longest piece that fits, each time. How does “lowest” split?",
)
def wordpiece_splits(page: PageState) -> str:
    return (
        "**WordPiece splits by longest match.** It forgets its merges. It takes the longest piece that "
        "starts the word, then does the same with what is left: "
        f"{split(page.tokenizer('wordpiece'), page['sentence'])}. The crossed-out tries are not in its "
        "vocabulary."
    )


@LESSON.step(
    "unigram",
    {"corpus": "low", "unigram.view": "training", "unigram.round": 1},
    question="Which of these pieces would the text miss least?",
)
def unigram_learns(page: PageState) -> str:
    rounds = page.pruning().rounds
    return (
        f"**Unigram learns by pruning.** It starts with too many pieces, here {len(rounds[0].seeds)}, and "
        "gives each a probability. Every round drops those that the text would miss least, until "
        f"{len(rounds[-1].seeds)} are left beside `<unk>`. It never merges."
    )


@LESSON.step(
    "unigram",
    {
        "corpus": "low",
        "unigram.view": "lattice",
        "unigram.table": "newest",
        "unigram.text": "newest",
        "unigram.step": END,
    },
    question="Multiply along each path. Which split of “newest” is the likeliest?",
)
def unigram_splits(page: PageState) -> str:
    lattice = page.lattice()
    best, second = lattice.nbest(2)
    return (
        f"**Unigram splits by probability.** These example pieces spell “{page['unigram.text']}” in "
        f"{lattice.path_count()} ways. Multiply along each path and take the best: {spelled(best.pieces)} at "
        f"{math.exp(best.log_prob):.2g} beats {spelled(second.pieces)} at {math.exp(second.log_prob):.2g}."
    )


@LESSON.step("learn", {"corpus": "low", "learn.view": "reference"})
def recap(page: PageState) -> str:
    return (
        "**BPE** merges what is frequent, and replays the merges. **WordPiece** merges what belongs "
        "together, and takes the longest match. **Unigram** prunes, and takes the likeliest split. GPT "
        "uses BPE, BERT WordPiece, and T5 Unigram."
    )
