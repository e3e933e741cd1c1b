"""How far a ratio would move on other text of the same kind: a bootstrap over passages."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer.engine.metrics.holdout import DataSplit

DRAWS = 1_000
FEWEST_PASSAGES = 4


class Estimate(NamedTuple):
    """A value, with its 95% interval where there is one."""

    value: float
    low: float | None = None
    high: float | None = None

    @property
    def could_be_chance(self) -> bool:
        """For a ratio that was measured on a sample: whether it might really be 1."""
        return self.low is None or self.high is None or self.low <= 1 <= self.high


class Bootstrap:
    """Every quantity is resampled with the same draws, so a ratio between tokenizers is a paired one."""

    def __init__(self, split: DataSplit) -> None:
        self._split = split
        self._weights = []
        for index, group in enumerate(split.groups if split.is_sample else ()):
            # Drawing n - 1 of n and scaling up undoes the bootstrap's bias towards narrow intervals.
            n, random = len(group.passages), np.random.default_rng(0 if split.parallel else index)
            drawn = max(n - 1, 1)
            self._weights.append(
                (random.multinomial(drawn, [1 / n] * n, DRAWS) * n / drawn).astype(np.float32)
            )

    def ratio(
        self, above: Sequence[np.ndarray], below: Sequence[np.ndarray], groups: Sequence[int] | None = None
    ) -> Estimate | None:
        """Σ above / Σ below, given a value for each passage of each of `groups`. None if Σ below is 0."""
        total = sum(float(values.sum()) for values in below)
        if not total:
            return None
        value = sum(float(values.sum()) for values in above) / total
        if not self._split.is_sample or sum(map(np.count_nonzero, below)) < FEWEST_PASSAGES:
            return Estimate(value)
        weights = self._weights if groups is None else [self._weights[group] for group in groups]
        tops, bottoms = (
            np.sum([w @ values for w, values in zip(weights, side, strict=True)], axis=0)
            for side in (above, below)
        )
        low, high = np.quantile(tops[bottoms > 0] / bottoms[bottoms > 0], [0.025, 0.975])
        return Estimate(value, min(float(low), value), max(float(high), value))
