"""What an exercise is, and the words that exercises are made of."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

# The words of a family overlap, so that pairs recur and pieces compete.
_FAMILIES = [
    "cold colder older oldest bold fold folder",
    "rain train trains rail trail tails grain",
    "read reads lead leads dread deal real",
    "band bands sand hand hands stand land",
    "late later plate plates rate rates slate",
    "pink sink sinks link links blink inks",
    "heat seat seats eats heats cheat wheat",
    "ring rings sing sting string king bring",
    "light night lights right bright sight tight",
    "fast faster last lasts master mast blast",
    "park parks spark dark darker mark marker",
    "nest nests rest rests test tests crest",
]


class Blank(NamedTuple):
    """`accepts` raises `ExplorerError` for an unreadable answer, which is neither right nor wrong."""

    label: str
    hint: str
    solutions: list[str]  # every right answer, in markup
    accepts: Callable[[str], bool]


@dataclass(frozen=True)
class Exercise:
    question: str  # in markup
    given: str  # HTML
    blanks: list[Blank]
    working: str  # HTML
    problem: dict[str, Any]  # what `given` shows, as plain data, for solving it another way


def pick_family(random: Random) -> list[str]:
    """A family's words, shuffled."""
    words = random.choice(_FAMILIES).split()
    return random.sample(words, len(words))
