"""The usual mistakes in a BPE trainer, each as a change to a right recipe."""

from typing import Any, NamedTuple

from explorer.engine.checking.recipes import Recipe
from explorer.engine.checking.tie_rules import TIE_RULES
from explorer.engine.settings import TIES


class Mistake(NamedTuple):
    kind: str  # stable, for programs: see docs/check.md
    title: str
    detail: str  # what the program does
    remedy: str


class Change(NamedTuple):
    mistake: Mistake
    fields: dict[str, Any]  # of a Recipe


PATTERN_NAMES = {"gpt2": "GPT-2's pattern", "gpt4": "GPT-4's pattern", "gpt4o": "GPT-4o's pattern"}
_TIE_REMEDIES = {
    "first": "Count afresh in the order of the text, and take max(counts, key=counts.get).",
    "greatest": "Take max(counts, key=lambda pair: (counts[pair], pair)), where a pair is two bytes objects.",
    "ids": "Number the bytes in the order of their GPT-2 spelling, and take the smallest pair of ids.",
}
_UPDATE = "When A B merges in x A B y, lower the counts of (x, A) and (B, y), and raise (x, AB) and (AB, y)."


def tie_mistake(rule: str | None, right: str) -> Mistake:
    """`rule` is None when every merge took a most frequent pair, but by no rule that we know."""
    remedy = f"They should go to {TIES[right]}. {_TIE_REMEDIES[right]}"
    if rule is None:
        detail = (
            "Every merge takes a most frequent pair, so the counts are right. But no rule that we know makes "
            "the same choices among ties. The order of a set, or of parallel workers, can do this."
        )
        return Mistake("ties", "Ties are broken in some other way", detail, remedy)
    detail = f"Your ties go to {TIE_RULES[rule].winner}. {TIE_RULES[rule].cause}"
    return Mistake("ties", "Another tie rule", detail.strip(), remedy)


def _change(kind: str, title: str, detail: str, remedy: str, **fields: Any) -> Change:
    return Change(Mistake(kind, title, detail, remedy), fields)


def _stale(detail: str, counting: str) -> Change:
    return _change("stale-counts", "Counts are not updated", detail, _UPDATE, counting=counting)


IN_COUNTING = [
    _change(
        "word-counts",
        "Word counts are ignored",
        "Each distinct word counts once, however often it occurs.",
        "Add the word's count to each of its pairs, and not 1.",
        weighs_words=False,
    ),
    _change(
        "overlaps",
        "Overlapping pairs are miscounted",
        "In a a a, the pair (a, a) is counted once.",
        "Count every two neighbours, so that a a a holds it twice. Only merging skips the overlap.",
        counting="without overlap",
    ),
    _change(
        "once-a-word",
        "A pair counts once in a word",
        "A pair that occurs twice in one word, as (a, n) does in banana, is counted once.",
        "Count every occurrence. Look for a set of a word's pairs.",
        counting="once a word",
    ),
    _stale(
        "New pairs are added after a merge, but those that it broke up keep their counts.", "never lowered"
    ),
    _stale("Old counts are lowered after a merge, but the new token's pairs are never added.", "never added"),
    _stale("The pairs are counted once, at the start, and then merged in that order.", "never updated"),
]


def in_splitting(right: Recipe, own_pattern: str | None) -> list[Change]:
    """`own_pattern` is one that the student's file names."""
    if right.preset == "textbook":
        return []
    wanted = "the pattern that was given" if right.pattern else PATTERN_NAMES.get(right.preset)
    remedy = f"Cut the text into words with {wanted}." if wanted else "Take the whole text as one word."

    def other(detail: str, preset: str = "bytes", pattern: str | None = None, drops: bool = False) -> Change:
        title = "Another pattern"
        return _change("pattern", title, detail, remedy, preset=preset, pattern=pattern, drops_text=drops)

    with_own_pattern = other("The text is cut with the file's own pattern.", "bytes", own_pattern, True)
    changes = [
        *(other(f"The text is cut with {name}.", preset) for preset, name in PATTERN_NAMES.items()),
        other("The text is cut at whitespace, which is lost, as with text.split().", drops=True),
        *([with_own_pattern] if own_pattern else []),
        _change(
            "across-words",
            "Merging across words",
            "Pairs are counted and merged across the boundaries between words.",
            f"{remedy} Then count pairs only inside each word.",
            preset="bytes",
            pattern=None,
            drops_text=False,
        ),
    ]
    return [change for change in changes if right._replace(**change.fields) != right]


def with_special_tokens(right: Recipe, in_corpus: tuple[str, ...]) -> list[Change]:
    """`in_corpus` are the special tokens that the corpus holds."""
    if not in_corpus:
        return []
    name = in_corpus[0]
    if not right.special_tokens:
        detail, remedy = f"The text is split at {name}.", "This convention trains on it as plain text."
        title = "Special tokens are split off"
        return [_change("special-tokens", title, detail, remedy, special_tokens=in_corpus)]
    details = {
        "ignored": f"{name} is trained on as plain text.",
        "deleted": f"{name} is deleted, which joins the texts on each side of it.",
        "unescaped": f"The text is split at {name} as a regular expression, in which | means “or”.",
    }
    remedy = 'First cut the text with re.split("|".join(map(re.escape, special_tokens)), text).'
    return [
        _change("special-tokens", "Special tokens are not split off", detail, remedy, special_use=use)
        for use, detail in details.items()
    ]


IN_READING = [
    _change(
        "line-ends",
        "Other line ends",
        "The program read a copy of the corpus whose lines end in \\r\\n, as Git makes them on Windows.",
        "Open the file in text mode, or give this check the same copy.",
        line_ends="\r\n",
    ),
    *(
        _change("lines", "The text is read line by line", detail, "Read it as one text.", lines=lines)
        for lines, detail in {
            "with ends": "Each line is cut into words on its own, so no word crosses a line end.",
            "without ends": "Each line is cut into words on its own, and the line ends are lost.",
        }.items()
    ),
    _change(
        "leading-space",
        "A space is added",
        "A space is put before each text, as add_prefix_space=True does.",
        "Take the text as it is.",
        leading_space=True,
    ),
    _change(
        "lower-case", "The text is put in lower case", "Capitals are lost.", "Keep the case.", lowercase=True
    ),
]
