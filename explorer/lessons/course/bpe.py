"""BPE, on the four words that it is usually taught with."""

from typing import Any

from explorer.lessons.lesson import END, Lesson, PageState, split
from explorer.lessons.markup import spelled

LESSON = Lesson("bpe", "BPE", "Merge the most frequent pair, repeat, and replay the merges to encode.")
_LOW = {"corpus": "low", "sentence": "lowest"}


def _training(step: int) -> dict[str, Any]:
    return _LOW | {"bpe.view": "training", "bpe.step": step}


@LESSON.step("bpe", _training(0), question="Before any merge: how many tokens does this corpus have?")
def start(page: PageState) -> str:
    run = page.merging("bpe")
    return (
        "Byte pair encoding starts by counting words, and spelling each in single symbols. `</w>` marks a "
        f"word's end. With their counts, these {len(run.corpus.words)} words make a corpus of "
        f"{run.lengths[0]} tokens."
    )


@LESSON.step(
    "bpe",
    _training(1),
    question="Weight each word by its count. Which pair of neighbours is the most frequent?",
)
def first_merge(page: PageState) -> str:
    run = page.merging("bpe")
    first, tied = run.merges[0], len(run.table(0).winners("frequency"))
    return (
        f"Count every pair of neighbours, weighting each word by its count. {spelled(first[:2])} occurs "
        f"{first.count} times, and becomes one token. {tied} pairs tie here: this trainer takes the first "
        "that it meets, and other libraries have other rules."
    )


@LESSON.step("bpe", _training(4) | {"predict": True})
def guess(page: PageState) -> str:
    run, done = page.merging("bpe"), page["bpe.step"] - 1
    made = run.vocabulary.pieces[run.base_size : run.base_size + done]
    return (
        f"A new token can merge in its turn, so {done} merges have built {spelled(made)}. Your go: which "
        "pair is now the most frequent? It is a tie. Count, then step the player forward to check."
    )


@LESSON.step(
    "bpe",
    _training(5) | {"bpe.picture": "length"},
    question="Which pair is next, and by how many tokens will it shorten the corpus?",
)
def compression(page: PageState) -> str:
    run, step = page.merging("bpe"), page["bpe.step"]
    return (
        f"Each merge adds a token to the vocabulary and shortens the corpus: from {run.lengths[0]} tokens to "
        f"{run.lengths[step]} after {step} merges. BPE began as file compression. It is greedy: it has no "
        "probabilities, and never takes a merge back."
    )


@LESSON.step(
    "bpe",
    _LOW | {"bpe.view": "encoding", "bpe.merges": 5, "bpe.encode.step": 0},
    question="With the first five merges, into which tokens does “lowest” split?",
)
def replay(page: PageState) -> str:
    result = split(page.merging("bpe").tokenizer_at(page["bpe.merges"]), page["sentence"])
    return (
        "Training leaves an ordered list of merges. To encode, apply the earliest one that fits, wherever "
        f"it is, until none does. Press play: the unseen word “{page['sentence']}” ends as {result}. "
        "Change the order, and you have another tokenizer."
    )


@LESSON.step(
    "bpe",
    {"corpus": "prose", "sentence": "the kindest runner", "bpe.view": "training", "bpe.step": 4},
    question="On running text, which whole word becomes one token first?",
)
def real_text(page: PageState) -> str:
    run, step = page.merging("bpe"), page["bpe.step"]
    made = run.vocabulary.pieces[run.base_size + step - 1]
    return (
        f"On running text, common words soon become single tokens: merge {step} already makes `{made}`. "
        "Here `▁` stands for the space before a word, in place of `</w>`. Drag the slider to go through "
        f"all {run.steps} merges."
    )


@LESSON.step(
    "bpe",
    {
        "corpus": "prose",
        "sentence": "the unhappiest runner",
        "bpe.view": "encoding",
        "bpe.encode.step": END,
        "bpe.encode.picture": "trees",
    },
    question="Will the merges split “unhappiest” at its prefix and its suffix?",
)
def not_grammar(page: PageState) -> str:
    return (
        "Merges follow frequency, not meaning: “unhappiest” comes out as "
        f"{split(page.tokenizer('bpe'), 'unhappiest')}, with its prefix swallowed. The tree shows "
        "how each token was built. The GPT models and Llama all use BPE."
    )
