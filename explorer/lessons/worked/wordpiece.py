"""WordPiece's scores by hand, and longest match against small vocabularies."""

from typing import Any

from explorer.lessons.lesson import Lesson, PageState, inspecting, split
from explorer.lessons.markup import ratio_working, spelled

TOPIC = Lesson("worked-wordpiece", "WordPiece")


def _scores(corpus: str, sentence: str, rule: str) -> dict[str, Any]:
    return {
        "corpus": corpus,
        "sentence": sentence,
        "wordpiece.view": "scores",
        "wordpiece.rule": rule,
        "wordpiece.step": 1,
    }


def _matching(pieces: str) -> dict[str, Any]:
    return {
        "corpus": "low",
        "sentence": "newest",
        "wordpiece.view": "encoding",
        "wordpiece.pieces": pieces,
        "wordpiece.match.step": 0,
    }


def _matched(page: PageState) -> str:
    return split(page.typed_wordpiece(), page["sentence"])


@TOPIC.step(
    "wordpiece",
    _scores("low", "newest", "ratio"),
    "Equal counts, unequal scores",
    question="Does the most frequent pair also have the highest ratio?",
)
def equal_counts(page: PageState) -> str:
    first = page.merging("wordpiece").merges[0]
    common, rarer = page.merging("wordpiece", "frequency").rivals(0)[:2]
    return (
        f"{spelled(common[:2])} scores {ratio_working(common)}, and {spelled(rarer[:2])}, just as frequent, "
        f"{ratio_working(rarer)}. Neither wins: among all the pairs, {spelled(first[:2])} leads with "
        f"{ratio_working(first)}."
    )


@TOPIC.step(
    "wordpiece",
    _scores("low", "newest", "likelihood"),
    "The gain in likelihood",
    question="Which merge adds most to the corpus's log-likelihood?",
)
def gain(page: PageState) -> str:
    first, second = page.merging("wordpiece").rivals(0)[:2]
    return (
        f"Scored by what each merge adds to the corpus's log-likelihood, {spelled(first[:2])} comes first, "
        f"with {first.score:.2f}, and {spelled(second[:2])} next, with {second.score:.2f}. So the ratio "
        "does not find the likeliest merge."
    )


@TOPIC.step(
    "wordpiece",
    _scores("hug", "hugs", "ratio"),
    "The ratio on five words",
    tells_step=2,
    question="Which pair has the highest ratio, and which comes after it?",
)
def five_words(page: PageState) -> str:
    run = page.merging("wordpiece")
    first, second = run.merges[:2]
    return (
        f"{spelled(first[:2])} merges first, with {ratio_working(first)}. Step forward: "
        f"{len(run.table(1).winners('ratio'))} pairs then tie, and {spelled(second[:2])} is met first, with "
        f"{ratio_working(second)}."
    )


@TOPIC.step(
    "wordpiece",
    _matching("new ##est ##e ##s ##t"),
    "Longest match on “newest”",
    question="With this vocabulary, how does “newest” split?",
)
def longest_match(page: PageState) -> str:
    return (
        "Try the whole word, then ever shorter beginnings, until one is in the vocabulary. Do the same "
        f"with the rest, marked `##`. Step forward to reach {_matched(page)}."
    )


@TOPIC.step(
    "wordpiece",
    _matching("new ##e ##s ##t"),
    "With a piece missing",
    question="How does “newest” split without `##est`?",
)
def piece_missing(page: PageState) -> str:
    return f"Take `##est` away, and the ending has to be spelled out. Step forward to reach {_matched(page)}."


@TOPIC.step(
    "wordpiece",
    _matching("##e ##w ##est ##s ##t"),
    "With no way to start",
    question="What becomes of a word that no piece begins?",
)
def no_start(page: PageState) -> str:
    return (
        "Now no piece begins the word, not even `n`. It does not help that the rest could be spelled: the "
        f"whole word becomes {_matched(page)}."
    )


@TOPIC.step(
    "inspect",
    inspecting("wordpiece", "The printers were unbelievably quiet.")
    | {"wordpiece.rule": "frequency", "special_tokens": "[CLS] [SEP] [PAD] [MASK]"},
    "As Hugging Face trains it",
)
def by_frequency(page: PageState) -> str:
    return (
        "That library's WordPiece trainer picks merges by frequency, as BPE does; only the `##` and the "
        "longest match are WordPiece's. Trained that way on the sample prose, “printers” is "
        f"{split(page.tokenizer('wordpiece'), 'printers')}."
    )
