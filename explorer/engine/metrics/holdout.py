"""Keeping the text that scores a tokenizer apart from the text that trains it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import regex

from explorer.engine.errors import ExplorerError, require_number
from explorer.engine.limits import LIMITS
from explorer.engine.metrics.leaks import HeldOutText
from explorer.engine.metrics.passages import (
    MOST_PASSAGES,
    SHORTEST_PASSAGE,
    Parallel,
    align,
    between,
    passage_edges,
)
from explorer.engine.text.corpus import Corpus
from explorer.engine.text.document import TEXT_BREAK, Document, split_texts
from explorer.engine.wording import distinct_names

MOST_HELD_BYTES = 2_000_000  # more narrows no interval enough to be worth the wait
MOST_HELD_TEXTS = 5_000  # likewise for records, which are encoded one at a time
MOST_TEST_BYTES, MOST_TEST_TEXTS = 10_000_000, 50_000
LONGEST_PASSAGE = 2_500_000  # of a whole text; a library needs a hundred times as much memory to encode it
FEWEST_BYTES = 1_000  # a smaller corpus is not split
_FEWEST_HELD = 8  # passages of a document, if that is at most a quarter of it
_PASSAGES_A_DOCUMENT = 40

_UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}\p{Javanese}\p{Yi}]+"
)
_BLANK = "There is only blank space to score on. Use text with some words in it."
_LETTERS = regex.compile(r"\p{L}[\p{L}\p{M}]*")


@dataclass(frozen=True)
class Group:
    """The test text of one file."""

    name: str
    texts: list[list[str]]  # of each passage: one, or else its records, which are encoded one at a time

    @cached_property
    def passages(self) -> list[str]:
        return ["\n".join(texts) for texts in self.texts]

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.array([len("".join(texts).encode()) for texts in self.texts])

    @cached_property
    def characters(self) -> np.ndarray:
        return np.array([sum(map(len, texts)) for texts in self.texts])

    @cached_property
    def spaced(self) -> np.ndarray:
        """Which passages put spaces between words. A few headings do not make a group spaced."""
        unspaced = np.array(
            [0 if p.isascii() else sum(map(len, _UNSPACED.findall(p))) for p in self.passages]
        )
        spaced = unspaced < 0.1 * self.characters
        return spaced & (self.sizes[spaced].sum() >= 0.2 * self.sizes.sum())

    @cached_property
    def words(self) -> np.ndarray:
        """The whitespace-separated words of each passage; 0 where the script has no spaces."""
        return np.array([len(passage.split()) for passage in self.passages]) * self.spaced

    @cached_property
    def spellings(self) -> Counter[str]:
        """The runs of letters in the spaced passages: words without their punctuation."""
        chunks: Counter[str] = Counter()
        for index in np.flatnonzero(self.spaced):
            chunks.update(self.passages[index].split())
        spellings: Counter[str] = Counter()
        for chunk, count in chunks.items():
            for word in [chunk] if chunk.isalpha() else _LETTERS.findall(chunk):
                spellings[word] += count
        return spellings


@dataclass(frozen=True)
class DataSplit:
    """The text to train on, and the text to score on."""

    training: Corpus
    groups: tuple[Group, ...]
    # "training": the corpus was too small to split, so the groups are the training text itself.
    # "whole": nothing is trained, and the groups are all of the text.
    source: Literal["share", "file", "training", "whole"]
    parallel: Parallel | None = None  # if so, every group says the same, and in a sample so does passage i
    repeats_removed: int = 0  # lines, or parts of lines, taken out of training as copies of the test text

    @property
    def size(self) -> int:
        return int(sum(group.sizes.sum() for group in self.groups))

    @property
    def is_sample(self) -> bool:
        """Whether the groups stand for other text of their kind, so that a figure has an interval."""
        return self.source in ("share", "file")

    @cached_property
    def spellings(self) -> Counter[str]:
        spellings: Counter[str] = Counter()
        for group in self.groups:
            spellings.update(group.spellings)
        return spellings

    def overlaps(self, corpus: Corpus) -> bool:
        """Whether a tokenizer that was trained on `corpus` has seen some of the test text."""
        return any(map(_held_out_text(self.groups).occurs_in, corpus.documents))


def hold_out(corpus: Corpus, share: float = 0.1, seed: int = 0, alignment: str = "auto") -> DataSplit:
    """Set aside a seeded share of each document; of parallel documents, the same passages in each."""
    require_number("The held-out share", share, 0.01, 0.5, whole=False)
    require_number("The seed", seed, 0, 2**63)
    _require_in_memory(corpus)
    documents, total = corpus.documents, sum(map(running_bytes, corpus.documents))
    share = min(share, MOST_HELD_BYTES / total, MOST_HELD_TEXTS / max(_record_count(corpus), 1))
    parallel, kept, tested = align(documents, alignment), [], []
    for index, document in enumerate(documents):
        random = np.random.default_rng([seed, 0 if parallel else index])
        if document.counts is not None:
            drawn = _draw_words(document.counts, share, random)
            left = {word: n - drawn[word] for word, n in document.counts.items() if n > drawn[word]}
            kept.append(replace(document, counts=left))
            tested.append(_cut(_as_text(drawn, random), int(total * share)))
            continue
        edges = parallel.edges[index] if parallel else _edges(document.data, total)
        passages = between(document.content, edges)
        held = _choose(len(passages), share, random)
        rest = [_break_in(each) if number in held else each for number, each in enumerate(passages)]
        kept.append(replace(document, content=b"".join([document.content[: edges[0]], *rest])))
        tested.append([passages[number] for number in sorted(held)])

    groups = _groups(documents, tested)
    training, removed = _without(kept, groups)
    if total < FEWEST_BYTES or not groups or not training:
        return replace(_tested_on(corpus, corpus, alignment), source="training")
    return DataSplit(training, groups, "share", parallel if len(groups) == len(documents) else None, removed)


def with_test_files(corpus: Corpus, test: Corpus, alignment: str = "auto") -> DataSplit:
    """Train on the corpus, less any line that the test files repeat, and score on those."""
    _require_in_memory(corpus)
    if test.size > MOST_TEST_BYTES or _record_count(test) > MOST_TEST_TEXTS:
        raise ExplorerError(
            f"The test text is over {MOST_TEST_BYTES // 10**6} MB or {MOST_TEST_TEXTS:,} records. "
            "Use a part of it."
        )
    split = _tested_on(corpus, test, alignment)
    fresh = [
        d for d in corpus.documents if d.counts is None or all(d.counts != t.counts for t in test.documents)
    ]
    # Passages cut long lines, so the files' own lines are searched for too.
    whole = [Group(document.name, [[document.text]]) for document in test.documents]
    training, removed = _without(fresh, [*split.groups, *whole])
    if not training:
        raise ExplorerError(
            "The test text holds the whole corpus, so nothing is left to train on. Remove the test file to "
            "hold out a share, or use one with other text."
        )
    removed += sum(len(d.counts or ()) for d in corpus.documents if all(d is not f for f in fresh))
    return replace(split, training=training, repeats_removed=removed)


def whole_text(corpus: Corpus, alignment: str = "auto") -> DataSplit:
    """All of each document, for tokenizers that are trained already.

    A text is encoded in one piece, as a user would encode it, unless it is longer than LONGEST_PASSAGE.
    Word counts are no text, so they are scored only if there is nothing else.
    """
    if corpus.is_streamed:
        raise ExplorerError(
            f"The text is over the limit of {LIMITS.corpus_bytes / 1e6:g} MB for scoring. Use a part of it, "
            "or raise TOKENIZER_EXPLORER_CORPUS_BYTES."
        )
    documents = [each for each in corpus.documents if each.counts is None or corpus.is_table]
    groups = []
    for name, document in zip(distinct_names(d.name for d in documents), documents, strict=True):
        if document.counts is None:
            passages = between(document.content, passage_edges(document.data, LONGEST_PASSAGE))
        else:
            random, share = np.random.default_rng(0), min(1.0, MOST_HELD_BYTES / running_bytes(document))
            passages = [_as_text(_draw_words(document.counts, share, random), random)]
        if texts := [found for each in passages if (found := list(filter(None, split_texts(each))))]:
            groups.append(Group(name, texts))
    if not any(passage.strip() for group in groups for passage in group.passages):
        raise ExplorerError(_BLANK)
    parallel = align(documents, alignment) if len(groups) == len(documents) else None
    return DataSplit(corpus, tuple(groups), "whole", parallel)


def running_bytes(document: Document) -> int:
    """The size of a text, or of the text that a word-count table stands for."""
    if document.counts is None:
        return document.size
    return sum((len(word.encode()) + 1) * count for word, count in document.counts.items())


def _tested_on(training: Corpus, test: Corpus, alignment: str) -> DataSplit:
    parallel, total = align(test.documents, alignment), sum(map(running_bytes, test.documents))
    random, share, tested = np.random.default_rng(0), min(1.0, MOST_HELD_BYTES / total), []
    for index, document in enumerate(test.documents):
        if parallel:
            tested.append(between(document.content, parallel.edges[index]))
        elif document.counts is None:
            tested.append(between(document.content, _edges(document.data, total)))
        else:
            tested.append(
                _cut(_as_text(_draw_words(document.counts, share, random), random), int(total * share))
            )
    groups = _groups(test.documents, tested)
    if not groups:
        raise ExplorerError(_BLANK)
    return DataSplit(training, groups, "file", parallel if len(groups) == len(tested) else None)


def _edges(data: bytes, total: int) -> list[int]:
    size = min(total // MOST_PASSAGES, len(data) // _PASSAGES_A_DOCUMENT)
    return passage_edges(data, max(size, SHORTEST_PASSAGE))


def _cut(data: bytes, total: int) -> list[bytes]:
    return between(data, _edges(data, total))


def _choose(passages: int, share: float, random: np.random.Generator) -> set[int]:
    count = max(round(share * passages), min(_FEWEST_HELD, passages // 4), 1)
    return set(random.permutation(passages)[:count].tolist()) if passages > 1 else set()


def _draw_words(counts: Mapping[str, int], share: float, random: np.random.Generator) -> dict[str, int]:
    """Each occurrence of a word is drawn on its own, as if the text behind the table had been split."""
    return dict(zip(counts, random.binomial(list(counts.values()), share).tolist(), strict=True))


def _as_text(counts: Mapping[str, int], random: np.random.Generator) -> bytes:
    words = np.repeat(np.array(list(counts), object), list(counts.values()))
    return " ".join(random.permutation(words)).encode()


def _groups(documents: Sequence[Document], tested: Sequence[list[bytes]]) -> tuple[Group, ...]:
    """The space at which a passage was cut belongs to neither side."""
    return tuple(
        Group(name, [list(filter(None, split_texts(each.removesuffix(b" ")))) or [" "] for each in passages])
        for name, passages in zip(distinct_names(d.name for d in documents), tested, strict=True)
        if any(passage.replace(TEXT_BREAK, b"").strip() for passage in passages)
    )


def _break_in(passage: bytes) -> bytes:
    """What a held-out passage leaves behind, so that the records on its two sides are not joined."""
    return TEXT_BREAK * (TEXT_BREAK in passage)


def _record_count(corpus: Corpus) -> int:
    return sum(document.content.count(TEXT_BREAK) for document in corpus.documents)


def _require_in_memory(corpus: Corpus) -> None:
    if corpus.is_streamed:
        raise ExplorerError("This corpus is too large to hold test text out from. Use a part of it.")


def _held_out_text(groups: Sequence[Group]) -> HeldOutText:
    return HeldOutText(passage.encode() for group in groups for passage in group.passages)


def _without(documents: Sequence[Document], groups: Sequence[Group]) -> tuple[Corpus | None, int]:
    """The documents less any copy of the test text, or None if nothing is left; and how many copies went."""
    cleaned = list(map(_held_out_text(groups).removed_from, documents))
    has_text = any(document.counts or document.data.strip() for document, _ in cleaned)
    return Corpus(each for each, _ in cleaned) if has_text else None, sum(removed for _, removed in cleaned)
