"""Checking lists of merges against one corpus.

The verdict comes from real training under each convention. Only if none gives the list are mistakes tried.
"""

import copy
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from explorer.engine.checking.assignment import Assignment
from explorer.engine.checking.diagnosis import Comparison, Diagnosis
from explorer.engine.checking.merge_lists import LONGEST_TOKEN, MergeList, Pair, read_merges
from explorer.engine.checking.mistakes import Mistake
from explorer.engine.checking.recipes import Recipe, as_plain_text
from explorer.engine.checking.report import CountedPair, Report
from explorer.engine.checking.variants import CorpusVariants
from explorer.engine.courses import Convention
from explorer.engine.errors import ExplorerError
from explorer.engine.inspection.alignment import shared_start
from explorer.engine.merging.run import MergeRun
from explorer.engine.merging.ties import as_compared
from explorer.engine.settings import LONGEST_MERGED_PIECE
from explorer.engine.text.corpus import Corpus
from explorer.engine.text.document import Reading
from explorer.engine.text.units import in_use
from explorer.engine.training import Progress

_FIRST_STEPS = 300  # most wrong conventions show by then, and need no longer training


def check(corpus: Corpus, merges: Any, **assignment: Any) -> Report:
    """`merges` is a path, a file's text or a list. The options are the fields of `Assignment`."""
    return Checker(corpus, **assignment).check(merges)


class Checker:
    """It keeps the words and the right runs, so each list after the first costs little."""

    def __init__(self, corpus: Corpus, **assignment: Any) -> None:
        if not isinstance(corpus, Corpus):
            raise ExplorerError(
                "A check needs a Corpus. Make one with Corpus.from_files or Corpus.from_text."
            )
        self.corpus, self.assignment = corpus, Assignment.from_options(**assignment)
        self._variants = CorpusVariants(corpus)
        self._runs: dict[tuple[Recipe, int], tuple[MergeRun, list[Pair]]] = {}
        self._reports: dict[MergeList, Report] = {}
        plain = as_plain_text(corpus)
        self._on_plain_text = plain and Checker(plain, **assignment)

    def check(self, merges: Any, progress: Progress = lambda share: None) -> Report:
        listed = read_merges(merges)
        if listed not in self._reports:
            self._reports[listed] = self._check_each_reading(listed, progress)
        return self._reports[listed]

    def _check_each_reading(self, merges: MergeList, progress: Progress) -> Report:
        """A file that looks like word counts, HTML or records is still plain text to most programs."""
        parsed = self._check(merges, progress)
        if parsed.ok or not self._on_plain_text:
            return parsed
        plain = self._on_plain_text._check(merges, progress)
        notes = "The corpus was read as plain text, exactly as written.", *plain.notes
        plain = replace(plain, notes=notes, is_on_whole_files=True)
        return max(parsed, plain, key=lambda report: (report.ok, bool(report.mistakes), report.step or 0))

    def _check(self, merges: MergeList, progress: Progress) -> Report:
        conventions = self.assignment.candidates(merges, table=self.corpus.is_table)
        compared: list[Comparison] = []
        for key, convention in conventions.items():
            for recipe in self._right_recipes(convention, merges):
                if len(conventions) == 1 or self._variants.is_worth_trying(recipe, merges):
                    progress(0.0)
                    compared.append(Comparison(key, convention, recipe, *self._train(recipe, merges)))
                    if compared[-1].agreed == len(merges.pairs):
                        return self._report(merges, compared[-1], (), compared)
        order = list(conventions)
        compared.sort(key=lambda each: (order.index(each.key), -each.agreed))
        right, found = Diagnosis(self._variants, merges, progress).best_of(compared)
        return self._report(merges, right, found, compared)

    def _right_recipes(self, convention: Convention, merges: MergeList) -> Iterator[Recipe]:
        """A convention leaves open how the file is opened, and Hugging Face's also how the text is fed in."""
        plain = Recipe(
            preset=convention.preset,
            pattern=convention.pattern,
            ties=convention.ties,
            special_tokens=convention.special_tokens,
        )
        line_ends = ["\n", "as saved"] if self._variants.has_returns else ["\n"]
        if any(b"\r" in left + right for left, right in merges.pairs):
            line_ends.reverse()
        choices: dict[str, list[Any]] = {"line_ends": line_ends}
        if self._variants.has_bom:
            choices["keeps_bom"] = [True, False]
        if convention.pattern:
            choices["drops_text"] = [True, False]
        if convention.ties == "ids" and convention.preset != "textbook":
            choices["lines"] = ["together", "with ends", "without ends"]
            choices["leading_space"] = [merges.leading_space]
            if self.assignment.special_tokens is None and self._variants.special_tokens_in_corpus(merges):
                choices["special_tokens"] = [(), self._variants.special_tokens_in_corpus(merges)]
        for values in product(*choices.values()):
            yield plain._replace(**dict(zip(choices, values, strict=True)))

    def _train(self, recipe: Recipe, merges: MergeList) -> tuple[MergeRun, int]:
        """The right run, and how many merges in a row agree with it."""
        pairs = merges.pairs
        # The courses put no limit on a token's length.
        is_long = any(2 * len(left + right) > LONGEST_MERGED_PIECE for left, right in pairs)
        key = recipe, 2 * LONGEST_TOKEN if is_long else LONGEST_MERGED_PIECE
        needed = len(pairs) + bool(self.assignment.vocab_size)  # one more, if the list could be too short
        for steps in min(needed, _FIRST_STEPS), needed:
            run, right = self._runs.get(key, (None, []))
            if run is None or (run.steps < steps and not run.stop_reason):
                spelled = copy.copy(self._variants.spelled(recipe))
                size = len(spelled.vocabulary) + steps
                spelled.settings = replace(
                    spelled.settings, ties=recipe.ties, max_piece_length=key[1], vocab_size=size
                )
                run = MergeRun(spelled, size, lambda share: None)
                tokens = as_compared(run.vocabulary)
                right = [(tokens[a], tokens[b]) for a, b in run.leaders[:, 0][["left", "right"]].tolist()]
                self._runs[key] = run, right
            if (agreed := shared_start(pairs, right)) < run.steps:
                break
        assert run is not None
        return run, agreed

    def _report(
        self, merges: MergeList, right: Comparison, found: tuple[Mistake, ...], compared: list[Comparison]
    ) -> Report:
        pairs, run, agreed = merges.pairs, right.run, right.agreed
        notes = self._notes(merges, right, compared)
        report = Report(right.key, right.convention, len(pairs), None, run, notes=notes)
        wanted = self._merges_wanted(merges, right)
        if agreed == len(pairs) and (wanted == agreed or run.steps == agreed < wanted):
            return report
        step, tokens = min(agreed, wanted), as_compared(run.vocabulary)
        report = replace(report, step=step + 1, mistakes=found)
        if step < min(run.steps, wanted):
            left, right_id, count = run.leaders[step, 0].item()[:3]
            report = replace(report, expected=CountedPair(tokens[left], tokens[right_id], count))
        if step == len(pairs):
            return report
        ids = {token: id for id, token in enumerate(tokens[: run.base_size + step])}
        (left, right_id), table = (ids.get(half, -1) for half in pairs[step]), run.table(step).pairs
        count = table["count"][(table["left"] == left) & (table["right"] == right_id)].sum()
        unmade = next((half for half in pairs[step] if half not in ids), None)
        return replace(report, found=CountedPair(*pairs[step], int(count)), unmade=unmade)

    def _merges_wanted(self, merges: MergeList, right: Comparison) -> int:
        if self.assignment.vocab_size is None:
            return len(merges.pairs)
        wanted = self.assignment.vocab_size - right.run.base_size
        if right.recipe.ties == "ids" and right.recipe.preset != "textbook":
            # Hugging Face counts its special tokens, and by default only the bytes that the corpus holds.
            wanted -= len(set(merges.special_tokens) - set(right.recipe.special_tokens))
            unseen = 256 - len(in_use(right.run.corpus.units))
            wanted += unseen if len(merges.pairs) > wanted else 0
        return max(wanted, 0)

    def _notes(self, merges: MergeList, right: Comparison, compared: list[Comparison]) -> tuple[str, ...]:
        recipe, usual, notes = right.recipe, compared[0], []
        if self._variants.has_returns and recipe.line_ends == "\n":
            notes.append("The corpus's carriage returns were read as line feeds, as in Python's text mode.")
        elif self._variants.has_returns:
            notes.append("The corpus's carriage returns were kept, as in Python's binary mode.")
        if self._variants.has_bom:
            notes.append(f"The corpus's byte-order mark was {'kept' if recipe.keeps_bom else 'left out'}.")
        if recipe.lines != "together":
            notes.append(f"Each line was a text of its own, {recipe.lines.replace('ends', 'its line end')}.")
        is_plain = all(
            each.counts is None and (each.reading.is_plain_utf8 or each.reading == Reading())
            for each in self.corpus.documents
        )
        if right.agreed < len(merges.pairs) and not is_plain:
            notes.append(f"{self.corpus.summary} Make sure that your program read the same text.")
        is_short = (
            right.agreed == len(merges.pairs) < min(self._merges_wanted(merges, right), right.run.steps)
        )
        if is_short and right.key == "hugging-face" and not (merges.special_tokens or recipe.special_tokens):
            notes.append(
                "Special tokens count towards the size, and this list names none. If you had some, give "
                "tokenizer.json, or take them off the size."
            )
        if not self.assignment.is_open:
            return tuple(notes)
        if right.agreed < len(merges.pairs):
            notes.append("The convention is a guess. If your course has another, name it.")
        elif usual.key != right.key and {usual.key, right.key} != {"minbpe-basic", "minbpe-regex"}:
            agreed = max(each.agreed for each in compared if each.key == usual.key)
            notes.append(
                f"Under {usual.convention.label}, it is wrong from merge {agreed + 1:,}. "
                "If that is your course, name its convention to see why."
            )
        return tuple(notes)
