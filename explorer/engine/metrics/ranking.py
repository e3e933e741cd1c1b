"""The tokenizers in a comparison, and which of them is cheapest."""

from collections.abc import Hashable, Sequence
from typing import Literal, NamedTuple

from explorer.engine.metrics.intervals import Bootstrap, Estimate
from explorer.engine.metrics.scorecard import Score
from explorer.engine.settings import Settings
from explorer.engine.tokenizer import Tokenizer

# "outside" was trained elsewhere, on text unknown to us; "seen" is known to have trained on the test text.
Origin = Literal["trained", "baseline", "outside", "seen"]


class Entry(NamedTuple):
    label: str  # plain text, which may hold a file's name
    tokenizer: Tokenizer
    origin: Origin
    settings: Settings | None = None  # if this engine can train it again
    key: Hashable = None  # stands for this tokenizer in a cache
    reference: str = ""  # its name outside the comparison, if it has one


class Ranking(NamedTuple):
    order: list[int]  # the entries that can win, cheapest first
    lossy: list[int]  # those that cannot because they change the text and others do not, cheapest first
    relative: list[Estimate | None]  # each entry's cost over that of the winner

    def level(self, is_sample: bool) -> list[int]:
        """The entries that cost what the winner does or, on a sample of the text, may do so."""
        gaps = (gap or Estimate(1) for gap in self.relative)
        return [i for i, gap in enumerate(gaps) if gap.value == 1 or (is_sample and gap.could_be_chance)]


def rank(entries: Sequence[Entry], scores: Sequence[Score], bootstrap: Bootstrap) -> Ranking:
    """Cost charges for lost text, but not for lower-casing or for forgetting where spaces were.

    Both save tokens, so a tokenizer that changes the text can win only if all of them do.
    """
    competing = [index for index, entry in enumerate(entries) if entry.origin in ("trained", "outside")]
    competing.sort(key=lambda index: scores[index].total("cost"))
    order = [index for index in competing if not scores[index].total("changed")] or competing
    if not order:
        return Ranking([], [], [None] * len(entries))
    relative = [bootstrap.ratio(score.costs, scores[order[0]].costs) for score in scores]
    return Ranking(order, [index for index in competing if index not in order], relative)
