"""Checking an encoder: the first word that it splits wrongly, and the mistake that explains it."""

from bisect import bisect
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import accumulate, chain, pairwise, zip_longest
from typing import Any

import numpy as np
import regex

from explorer.engine.checking.assignment import Assignment
from explorer.engine.checking.id_lists import as_tokens
from explorer.engine.checking.merge_lists import BYTES, MergeList, read_merges, unmade_tokens
from explorer.engine.checking.mistaken_encoders import IN_MERGING
from explorer.engine.checking.mistakes import PATTERN_NAMES, Mistake
from explorer.engine.checking.recipes import as_plain_text, readings_of
from explorer.engine.checking.report import EncodingReport
from explorer.engine.courses import END_OF_TEXT, Convention
from explorer.engine.errors import ExplorerError
from explorer.engine.inspection.alignment import shared_start
from explorer.engine.merging.bpe import BPETokenizer
from explorer.engine.text.corpus import Corpus
from explorer.engine.text.presets import Splitter
from explorer.engine.text.units import Notation, utf8
from explorer.engine.vocabulary import Vocabulary

_LONGEST_WORD = 2_000  # bytes; the mistaken encoders take quadratic time


def check_encoding(
    text: str | Corpus, merges: Any, ids: Any, vocab: Any = None, **assignment: Any
) -> EncodingReport:
    """`ids` are what an encoder with these merges gave for the text, or else its tokens.

    Without `vocab`, a dict or its file, the ids are read in whichever usual numbering spells the text.
    """
    if isinstance(text, Corpus):
        text = as_plain_text(text) or text
    if not isinstance(text, str | Corpus) or not text or (isinstance(text, Corpus) and text.is_table):
        raise ExplorerError("Give the text that was encoded, as a str that is not empty.")
    asked, listed = Assignment.from_options(**assignment), read_merges(merges)
    if listed.marks_word_ends or (unmade := unmade_tokens(listed.pairs)):
        cause = "marks word ends" if listed.marks_word_ends else f"uses {unmade[0]!r}, which no merge makes"
        raise ExplorerError(f"The list of merges {cause}. Only byte-level encoders can be checked.")
    special = tuple(filter(None, asked.special_tokens or listed.special_tokens or [END_OF_TEXT]))
    readings = [text] if isinstance(text, str) else readings_of(text)
    tokens = as_tokens(ids, readings[0], listed, special, vocab)
    read = max(readings, key=lambda each: shared_start(utf8(each), b"".join(tokens)))
    encoder = _Encoder(listed, read, special)
    conventions, reports = _fitting(asked.candidates(listed), listed), []
    # CS336 reads special tokens from the text. The other courses leave that to whoever calls the encoder.
    is_special = bool(next(iter(conventions.values())).special_tokens) or any(
        utf8(t) in tokens for t in special
    )
    for key, convention in conventions.items():
        reports.append(encoder.compare(key, convention, tokens, is_special))
        if reports[-1].ok:
            return reports[-1]
    return encoder.diagnose(reports[0], tokens)


def _fitting(conventions: dict[str, Convention], merges: MergeList) -> dict[str, Convention]:
    """Merges need the same words as in training, and their tokens show which those were."""
    texts = [(left + right).decode(errors="ignore") for left, right in merges.pairs[:2_000]]

    def spans_words(preset: str) -> bool:
        # A run of whitespace is cut in its own way at the end of a text, and a contraction at the start.
        return any(
            len(words) > 1 for words in Splitter(preset).cut([t for t in texts if t.strip() and "'" not in t])
        )

    fitting = {key: each for key, each in conventions.items() if not spans_words(each.preset)}
    with_words = {key: each for key, each in fitting.items() if each.preset != "bytes" or each.pattern}
    return fitting if len(texts) < 20 and fitting else with_words or fitting or conventions


class _Encoder:
    def __init__(self, merges: MergeList, text: str, special: tuple[str, ...]) -> None:
        self._text, self._special, self._leading_space = text, special, merges.leading_space
        self._ranks = {pair: rank for rank, pair in reversed(list(enumerate(merges.pairs)))}
        self._tokens = list(dict.fromkeys([*BYTES, *(left + right for left, right in merges.pairs)]))
        ids = {token: id for id, token in enumerate(self._tokens)}
        self._merges = np.array([(ids[left], ids[right], ids[left + right]) for left, right in merges.pairs])
        self._vocabulary = Vocabulary(list(map(Notation.BYTES.spell, self._tokens)), Notation.BYTES)

    def compare(
        self, key: str, convention: Convention, tokens: list[bytes], is_special: bool
    ) -> EncodingReport:
        splitter = Splitter(convention.preset, pattern=convention.pattern)
        tokenizer = BPETokenizer(self._vocabulary, splitter, self._merges)
        report = EncodingReport(key, convention, len(tokens), tokenizer)
        words, done = self._words(splitter.split, is_special), 0
        for number, (word, split) in enumerate(zip(words, self._encode(words, is_special), strict=True), 1):
            if tokens[done : done + len(split)] != split:
                ends = list(accumulate(map(len, tokens[done : done + len(utf8(word))])))
                found = tokens[done : done + bisect(ends, len(utf8(word)) - 1) + 1]
                return replace(report, position=number, word=word, expected=tuple(split), found=tuple(found))
            done += len(split)
        if done < len(tokens):
            return replace(report, position=len(words) + 1, found=tuple(tokens[done:]))
        return report

    def diagnose(self, report: EncodingReport, tokens: list[bytes]) -> EncodingReport:
        for mistake, splits in self._mistaken(report):
            # Compared as they come, since most mistaken encoders are ruled out within a few words.
            if all(a == b for a, b in zip_longest(chain.from_iterable(splits), tokens)):
                return replace(report, mistakes=(mistake,))
        return report

    def _mistaken(self, report: EncodingReport) -> Iterator[tuple[Mistake, Iterable[list[bytes]]]]:
        split = report.tokenizer.splitter.split
        remedy = "Cut the text at special tokens first, the longest first, and give each its own id."
        mistake = Mistake("special-tokens", "Special tokens are split up", "They are plain text.", remedy)
        yield mistake, self._encode(self._words(split, False), False)

        words, ranks = self._words(split, True), self._ranks
        remedy = "Always make the merge with the lowest rank in the word, until no pair has a merge."
        for kind, (title, detail, encode) in IN_MERGING.items():
            if all(len(word) <= _LONGEST_WORD for word in words):
                whole = {token: [utf8(token)] for token in self._special}
                each = cache(partial(encode, ranks=ranks, tokens=set(self._tokens)))
                yield Mistake(kind, title, detail, remedy), (whole.get(w) or each(utf8(w)) for w in words)

        remedy = "Cut the text into words exactly as training did, and encode each word on its own."
        mistake = Mistake("across-words", "Merging across words", "The text is not cut into words.", remedy)
        yield mistake, self._encode(self._words(Splitter("bytes").split, True), True)
        for preset, name in (PATTERN_NAMES | {"textbook": "text.split(), which loses whitespace"}).items():
            mistake = Mistake("pattern", "Another pattern", f"The text is cut with {name}.", remedy)
            yield mistake, self._encode(self._words(Splitter(preset).split, True), True)

    def _words(self, split: Callable[[str], list[str]], is_special: bool) -> list[str]:
        parts = (
            regex.split(r"(\L<special>)", self._text, special=self._special) if is_special else [self._text]
        )
        if self._leading_space:  # Hugging Face puts one before each stretch between special tokens
            parts[::2] = [part and " " + part.removeprefix(" ") for part in parts[::2]]
        return [word for index, part in enumerate(parts) for word in ([part] if index % 2 else split(part))]

    def _encode(self, words: list[str], is_special: bool) -> list[list[bytes]]:
        distinct = list(dict.fromkeys(words))
        ids = BPETokenizer(self._vocabulary, Splitter("bytes"), self._merges).segment(distinct).ids
        tokens = [self._tokens[id] for id in ids.values.tolist()]
        bounds = pairwise(accumulate(ids.sizes.tolist(), initial=0))
        splits = {word: tokens[start:end] for word, (start, end) in zip(distinct, bounds, strict=True)}
        splits |= {token: [utf8(token)] for token in self._special if is_special}
        return [splits[word] for word in words]
