"""Values far outside a column's range.

Say that c new values lie beyond every old one, and r times as far from the centre as any. Among
exchangeable rows, which rows are the new ones is independent of the sorted values, so the chance of
that is a product:

- that the c farthest of all the rows are new, which needs no assumption;
- that the sorted distances have a step of a factor r just there. In a Pareto tail of index a, that
  is at most r^-a. Hill's sum S over k values is Gamma(k) / a, and averaging over it gives
  (1 + log(r) / S)^-k, which allows for how little a short tail tells of a.

Real columns have strays that no tail foretells, so the second is never taken as less than r^-2.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np

from .._common.arrays import Array
from ._chance import Sizes
from ._numbers import FAR, NumberSummaries

# Values are counted by the last of these that they pass, in reaches from the centre.
_RUNGS = FAR * np.sqrt(2) ** np.arange(64)
_LIGHTEST_TAIL = 2
_FAR_IF_MOVING = 6  # reaches, which a trend takes several times the training period to go


@dataclass
class FarValues:
    """Those of one column."""

    counts: Array  # of the values that pass each rung
    farthest: float
    distance: float  # of the farthest, in reaches

    @classmethod
    def of(cls, values: Array, centre: float, reach: float) -> Self:
        distances = np.abs(values.astype(float) - centre) / reach
        counts = len(values) - np.searchsorted(np.sort(distances), _RUNGS, side="right")
        at = np.argmax(distances)
        return cls(counts, float(values[at]), float(distances[at]))

    def joined(self, other: FarValues) -> FarValues:
        farther = max(self, other, key=lambda each: each.distance)
        return FarValues(self.counts + other.counts, farther.farthest, farther.distance)

    def n_beyond_chance(
        self, summaries: NumberSummaries, column: int, sizes: Sizes, level: float, moves: bool
    ) -> int:
        """How many lie beyond the nearest rung that chance does not explain; 0 if it explains all."""
        log_rungs = np.log(_RUNGS)
        of_tail = -summaries.n_tail[column] * np.log1p(log_rungs / summaries.tail_sum[column])
        of_step = np.maximum(of_tail, -_LIGHTEST_TAIL * log_rungs)
        log_chances = sizes.log_chance(0, self.counts / sizes.n_new) + of_step
        is_named = (log_chances < level) & (self.counts > 0)
        if moves:
            is_named &= _RUNGS >= _FAR_IF_MOVING
        return int(self.counts[is_named].max(initial=0))
