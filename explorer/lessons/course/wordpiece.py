"""WordPiece: the score that is taught, the one that is meant, and an encoder that uses neither."""

from explorer.lessons.lesson import Lesson, PageState, split
from explorer.lessons.markup import ratio_working, spelled

LESSON = Lesson("wordpiece", "WordPiece", "Another score for merges, and encoding by longest match.")
_SCORES = {"corpus": "low", "sentence": "lowest", "wordpiece.view": "scores"}
_TYPED = {"corpus": "low", "wordpiece.view": "encoding", "wordpiece.pieces": "new newe ##est ##r ##s"}


@LESSON.step(
    "wordpiece",
    _SCORES | {"wordpiece.step": 1},
    question="Divide each pair's count by the counts of its two tokens. Which pair scores highest?",
)
def ratio(page: PageState) -> str:
    first = page.merging("wordpiece").merges[0]
    return (
        "WordPiece marks a piece inside a word with `##`, and merges as BPE does. As usually taught, it "
        f"scores a pair by its count divided by the counts of its two tokens. {spelled(first[:2])} wins, "
        f"with {ratio_working(first)}."
    )


@LESSON.step(
    "wordpiece",
    _SCORES | {"wordpiece.picture": "plot", "wordpiece.step": 1},
    question="Each dot is a pair. Which would BPE take, and which does the ratio take?",
)
def denominator(page: PageState) -> str:
    common = page.merging("wordpiece", "frequency").merges[0]
    return (
        f"Each dot is a pair. BPE would take {spelled(common[:2])}, but `{common.left}` is everywhere, so "
        f"meeting it says little: {ratio_working(common)}. The ratio ranks pairs by how far they beat "
        "chance, as pointwise mutual information does."
    )


@LESSON.step(
    "wordpiece",
    _SCORES | {"wordpiece.rule": "likelihood", "wordpiece.step": 1},
    question="Which merge makes the corpus most likely? Is it the one that the ratio chose?",
)
def likelihood(page: PageState) -> str:
    first = page.merging("wordpiece").merges[0]
    return (
        "WordPiece's stated aim is the merge that makes the corpus most likely. The ratio is not that, "
        f"since it ignores how often a merge pays off. Worked out exactly, {spelled(first[:2])} wins, and "
        f"adds {first.score:.2f} to the log-likelihood."
    )


@LESSON.step("wordpiece", {"corpus": "prose", "sentence": "the kindest runner", "wordpiece.view": "rules"})
def rare_strings(page: PageState) -> str:
    return (
        "On running text the ratio spends its vocabulary on rare strings, and still splits “the” as "
        f"{split(page.tokenizer('wordpiece', 'ratio'), 'the')}. The other rules need far fewer tokens. Do "
        "not judge BERT by the ratio: Hugging Face's WordPiece trainer simply merges by frequency."
    )


@LESSON.step(
    "wordpiece",
    _TYPED | {"sentence": "newer", "wordpiece.match.step": 3},
    question="Take the longest piece that fits, each time. How does “newer” split?",
)
def longest_match(page: PageState) -> str:
    return (
        "Whatever the training rule, encoding uses only the vocabulary; here is a small one. Take the "
        f"longest piece that starts the word, then go on with `##` pieces. “{page['sentence']}” gives "
        f"{split(page.typed_wordpiece(), page['sentence'])}. Decoding glues `##` pieces back on."
    )


@LESSON.step(
    "wordpiece",
    _TYPED | {"sentence": "newest", "wordpiece.match.step": 7},
    question="This vocabulary can spell “newest”. Will longest match find the way?",
)
def dead_end(page: PageState) -> str:
    attempts = page.typed_wordpiece().trace(page["sentence"])
    taken = spelled(attempt.piece for attempt in attempts if attempt.id is not None)
    return (
        f"Longest match never goes back. `new` `##est` would spell “{page['sentence']}”, but it takes "
        f"{taken} and is stuck at `{attempts[-1].piece}`. The whole word becomes `[UNK]`. In BERT, one "
        "unseen character does the same."
    )
