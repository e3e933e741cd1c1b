"""The search for the fewest mistakes that reproduce a whole list of merges."""

import math
from contextlib import suppress
from typing import NamedTuple

from explorer.engine.checking import mistakes
from explorer.engine.checking.assignment import CUSTOM, own_pattern
from explorer.engine.checking.merge_lists import MergeList
from explorer.engine.checking.mistakes import Change, Mistake
from explorer.engine.checking.recipes import Recipe
from explorer.engine.checking.replay import Replayed, replay
from explorer.engine.checking.variants import CorpusVariants
from explorer.engine.courses import Convention
from explorer.engine.errors import ExplorerError
from explorer.engine.merging.run import MergeRun
from explorer.engine.training import Progress

# An explanation costs 1 for each mistake, and these on top. The cheapest wins.
_ANOTHER_COURSE = 1.25  # than the form of the list suggests
_NO_TIE_RULE = 1.5  # since it is not exact


class Comparison(NamedTuple):
    """A list of merges beside the right run under one convention."""

    key: str
    convention: Convention
    recipe: Recipe
    run: MergeRun
    agreed: int  # merges in a row


class Diagnosis:
    def __init__(self, variants: CorpusVariants, merges: MergeList, progress: Progress) -> None:
        self._variants, self._merges, self._progress = variants, merges, progress
        self._replays: dict[Recipe, Replayed] = {}
        self._cost = math.inf
        self._best: tuple[Comparison, tuple[Mistake, ...]] | None = None

    def best_of(self, compared: list[Comparison]) -> tuple[Comparison, tuple[Mistake, ...]]:
        """The convention that was meant, and the mistakes. `compared` has the likeliest first."""
        for right in compared:
            if self._cost <= (least := 1 + self._unlikeliness(right)):
                continue
            # Mistakes are looked for in another convention only if its counts fit the list no worse.
            fits = self._attempt(right) >= self._attempt(compared[0]) or right.key == compared[0].key
            for change in self._changes(right) if fits else ():
                if self._cost > least:
                    self._attempt(right, change)
        if self._best and self._cost <= 2 + self._unlikeliness(compared[0]):
            return self._best

        # Keep the likeliest convention, unless the counts of another fit the list far better.
        furthest = max(map(self._attempt, compared))
        right = next(each for each in compared if 2 * self._attempt(each) + 5 >= furthest)
        # Keep the mistake that explains the most, and look for a second one.
        one = max(self._changes(right), key=lambda change: self._attempt(right, change))
        if self._attempt(right, one) > self._attempt(right):
            for other in self._changes(right):
                if not one.fields.keys() & other.fields.keys():
                    self._attempt(right, one, other)
        return self._best or (right, ())

    def _attempt(self, right: Comparison, *changes: Change) -> int:
        """How many merges in a row these mistakes explain. If that is all of them, they are noted."""
        recipe = right.recipe
        for change in changes:
            recipe = recipe._replace(**change.fields)
        steps, rules = self._replay(recipe._replace(ties="first"))
        if steps == len(self._merges.pairs):
            named = [change.mistake for change in changes]
            if recipe.ties not in rules:
                named.append(mistakes.tie_mistake(next(iter(rules), None), recipe.ties))
            cost = len(named) + self._unlikeliness(right) + _NO_TIE_RULE * (not rules)
            if cost < self._cost:
                self._cost, self._best = cost, (right, tuple(named))
        return steps

    def _replay(self, recipe: Recipe) -> Replayed:
        if recipe not in self._replays:
            self._progress(len(self._replays) / (len(self._replays) + 20))  # how many it takes is unknown
            self._replays[recipe] = Replayed(0, [])
            with suppress(ExplorerError):  # such a program would find no words, or too many
                if self._variants.is_worth_trying(recipe, self._merges):
                    words = self._variants.spelled(recipe)
                    self._replays[recipe] = replay(words, self._merges.pairs, recipe.counting)
        return self._replays[recipe]

    def _unlikeliness(self, right: Comparison) -> float:
        return 0.0 if right.key in (*self._merges.likely, CUSTOM) else _ANOTHER_COURSE

    def _changes(self, right: Comparison) -> list[Change]:
        recipe, merges = right.recipe, self._merges
        in_corpus = self._variants.special_tokens_in_corpus(merges, recipe.special_tokens)
        changes = [
            *mistakes.with_special_tokens(recipe, in_corpus),
            *mistakes.IN_COUNTING,
            *mistakes.in_splitting(recipe, own_pattern(merges)),
            *mistakes.IN_READING,
        ]
        # Hugging Face's convention allows these, and a file with carriage returns is tried as it is.
        allowed = {"lines"} if recipe.ties == "ids" else set()
        allowed |= {"line-ends"} if self._variants.has_returns else set()
        return [change for change in changes if change.mistake.kind not in allowed]
