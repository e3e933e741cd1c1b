"""Choosing a vocabulary size, and who pays for the choice. Scores are on held-out text, as on the page."""

from pathlib import PurePath

from explorer.engine import Tokenizer, load
from explorer.engine.metrics.groups import group_costs, shares
from explorer.engine.metrics.holdout import DataSplit, hold_out
from explorer.engine.metrics.intervals import Bootstrap
from explorer.engine.metrics.scorecard import score
from explorer.engine.metrics.sizes import attention_cost, embedding_parameters, size_curve
from explorer.engine.training import train_with
from explorer.lessons.lesson import Lesson, PageState, inspecting
from explorer.samples import FOLDER

LESSON = Lesson(
    "size", "Vocabulary size and languages", "What a larger vocabulary buys, and which languages pay more."
)
_PROSE = {"corpus": "prose", "vocab_size": 1_000, "compare.models": ["trained:bpe"]}
_CURVE = _PROSE | {"compare.view": "size", "compare.reach": 2}
_LANGUAGES = {
    "corpus": "languages",
    "vocab_size": 2_000,
    "compare.view": "languages",
    "compare.baselines": False,
    "compare.measure": "relative",
    "compare.reference": "english.txt",
}


def _bpe(page: PageState, split: DataSplit) -> Tokenizer:
    return train_with(split.training, page.settings("bpe")).tokenizer


def _dearest(page: PageState, split: DataSplit, tokenizer: Tokenizer) -> tuple[str, float]:
    """The language that takes most tokens, and how many times those of English."""
    bootstrap, names = Bootstrap(split), [group.name for group in split.groups]
    english = names.index(page["compare.reference"])
    costs = group_costs(split, bootstrap, score(tokenizer, split, bootstrap), "relative", english)
    times, name = max((cost.value, name) for cost, name in zip(costs, names, strict=True) if cost)
    return PurePath(name).stem.capitalize(), times


@LESSON.step("compare", _CURVE)
def shorter(page: PageState) -> str:
    small, large = page["vocab_size"] // 2, page["vocab_size"]
    costs = size_curve(hold_out(page.corpus), page.settings("bpe"), [small, large]).costs
    return (
        f"A larger vocabulary makes text shorter. Going from {small:,} to {large:,} ids takes this test "
        f"text from {costs[small]:,} tokens to {costs[large]:,}. Attention grows with the square of the "
        f"length, so it falls by {1 - attention_cost(costs[large], costs[small]):.0%}. But the curve "
        "flattens."
    )


@LESSON.step("compare", _CURVE | {"compare.width": 4_096})
def parameters(page: PageState) -> str:
    size, width = page["vocab_size"], page["compare.width"]
    return (
        f"Each id needs a row in the model's embedding table: {size:,} ids of width {width:,} are "
        f"{embedding_parameters(size, width):,} parameters, and rare ones are poorly trained. English "
        "models settle at tens of thousands of ids, and multilingual ones at hundreds of thousands."
    )


@LESSON.step(
    "compare", _PROSE | {"compare.view": "scores", "compare.models": ["trained:bpe", "trained:unigram"]}
)
def fertility(page: PageState) -> str:
    split = hold_out(page.corpus)
    found = score(_bpe(page, split), split, Bootstrap(split)).metrics["tokens_per_word"]
    assert found
    return (
        "Measure on text like yours that training has not seen. **Fertility** is tokens a word: "
        f"{found.value:.2f} for this BPE. Each tokenizer's token is a different unit, so convert prices and "
        "context lengths to words or bytes before you compare them."
    )


@LESSON.step("compare", _LANGUAGES | {"compare.models": ["sample:bpe"]})
def english_only(page: PageState) -> str:
    split = hold_out(page.corpus)
    language, times = _dearest(page, split, load(FOLDER / "models" / "bpe.json"))
    return (
        f"Here is one passage in {len(split.groups)} languages, split by a BPE that learned only English. "
        f"{language} takes {times:.1f} times as many tokens to say the same thing. Its users pay more, wait "
        "longer, and fit less into the context."
    )


@LESSON.step("compare", _LANGUAGES | {"compare.models": ["sample:bpe", "trained:bpe"]})
def shared(page: PageState) -> str:
    split = hold_out(page.corpus)
    language, times = _dearest(page, split, _bpe(page, split))
    return (
        f"Trained on all of them, to {page['vocab_size']:,} ids, the gap narrows: the dearest is now "
        f"{language}, at {times:.1f} times English. But the languages compete for ids, so English is longer "
        "than it was. This is why multilingual vocabularies are large."
    )


@LESSON.step("compare", _LANGUAGES | {"compare.models": ["trained:bpe"], "compare.temperature": 3.0})
def balancing(page: PageState) -> str:
    training, temperature = hold_out(page.corpus).training, page["compare.temperature"]
    return (
        "Ids go to whichever language has most text. A **temperature** above one samples the small files "
        f"more: at {temperature:g}, the smallest one's share goes from {shares(training).min():.1%} to "
        f"{shares(training, temperature).min():.1%}. Real corpora are far more lopsided than this one."
    )


@LESSON.step(
    "inspect",
    inspecting("bpe", "蓝色大门的旧图书馆")
    | {"corpus": "languages", "vocab_size": 2_000, "coverage": 0.99, "inspect.token": 1},
)
def coverage(page: PageState) -> str:
    kept = len(page.merging("bpe").corpus.alphabet)
    every = len(PageState(dict(page.values, coverage=1.0)).merging("bpe").corpus.alphabet)
    return (
        f"Large scripts spend ids on characters alone. A **character coverage** of {page['coverage']:.0%} "
        f"keeps {kept} of this corpus's {every}, and leaves the rarest to byte fallback. Lower it a little "
        "for Chinese or Japanese; keep it full for a small alphabet."
    )
