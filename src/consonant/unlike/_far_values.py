"""Values far outside a column's range.

Say that c of m new values lie r times as far from the centre as any of the n old ones. Among
exchangeable rows, the chance of that is bounded by a product.

- The first factor is the chance that the c farthest of all the rows are new. It assumes nothing.
- The second is the chance that they then lie so far out. Let q be the share of the values beyond
  the old ones that do. The count beyond the old values is about geometric with mean u = m / n, and
  the count so far out with mean uq. So the factor is (q (1 + u) / (1 + uq))^c, which we bound by
  its first power, since strays come in copies.

In a Pareto tail of index a, q is r^-a. Hill's sum S over k values is Gamma(k) / a, and averaging
over that gives q = (1 + log(r) / S)^-k, which allows for how little a short tail tells of a. Real
columns have strays that no tail foretells, so q has a floor too. It is 1 / r up to r = 8, as such
strays are common, and then falls as the cube.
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
_STRAYS = np.minimum(1 / _RUNGS, (4 / _RUNGS) ** 3)
_FAR_IF_MOVING = 6  # reaches, which a trend takes several times the training period to go


@dataclass
class FarValues:
    """Those of one column."""

    counts: Array  # of the values that pass each rung
    farthest: float
    distance: float  # of the farthest, from the centre

    @classmethod
    def of(cls, values: Array, centre: float, reach: float) -> Self:
        offsets = np.abs(values.astype(float) - centre)
        with np.errstate(over="ignore"):  # an infinite distance passes every rung, as it should
            distances = offsets / reach
        counts = len(values) - np.searchsorted(np.sort(distances), _RUNGS, side="right")
        at = np.argmax(offsets)
        return cls(counts, float(values[at]), float(offsets[at]))

    def joined(self, other: FarValues) -> FarValues:
        farther = max(self, other, key=lambda each: each.distance)
        return FarValues(self.counts + other.counts, farther.farthest, farther.distance)

    def n_beyond_chance(
        self, summaries: NumberSummaries, column: int, sizes: Sizes, level: float, moves: bool
    ) -> int:
        """How many pass the nearest rung that chance does not explain; 0 if there is none."""
        by_hill = (1 + np.log(_RUNGS) / summaries.tail_sum[column]) ** -summaries.n_tail[column]
        far_share = np.maximum(by_hill, _STRAYS)
        n_beyond = sizes.n_new / sizes.n_old
        so_far_out = far_share * (1 + n_beyond) / (1 + n_beyond * far_share)
        log_chances = sizes.log_chance(0, self.counts / sizes.n_new) + np.log(so_far_out)
        is_named = (log_chances < level) & (self.counts > 0)
        if moves:
            is_named &= _RUNGS >= _FAR_IF_MOVING
        return int(self.counts[is_named].max(initial=0))
