"""A bound on one side, read off a contour that has two."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..._common.arrays import Array, Numbers, just_below
from ..._common.intervals import Intervals
from ..._common.sides import Side
from ._base import Transducer
from ._steps import Steps


@dataclass(frozen=True)
class OneEnd(Transducer):
    """Each region, with its other end moved out to infinity.

    An outcome gets the largest p-value that lies at it or further out. `share` is the part of a
    region's misses that is taken to fall on this side, and a p-value below 1 is multiplied by it.
    """

    raw: Transducer
    side: Side
    share: float

    @property
    def approximate(self) -> bool:
        return self.raw.approximate

    def __len__(self) -> int:
        return len(self.raw)

    def take(self, rows: Array) -> Self:
        return replace(self, raw=self.raw.take(rows))

    def supremum(self, event: Intervals) -> Array:
        low, high = _hull(event)
        outward = (
            Intervals.one(low, np.inf) if self.side == "upper" else Intervals.one(-np.inf, high)
        )
        return self._shared(self.raw.supremum(outward))

    def cut(self, level: Numbers) -> Intervals:
        raw_level = np.minimum(level / self.share, np.maximum(level, just_below(1.0)))
        low, high = _hull(self.raw.cut(raw_level if np.ndim(level) else float(raw_level)))
        return Intervals.one(-np.inf, high) if self.side == "upper" else Intervals.one(low, np.inf)

    def steps(self) -> Steps:
        raw = self.raw.steps()
        values = np.where(raw.starts < raw.stops, raw.values, 0.0)
        inward = slice(None, None, -1 if self.side == "upper" else 1)
        largest = np.maximum.accumulate(values[:, inward], axis=1)[:, inward]
        return Steps(raw.starts, self._shared(largest))

    def _shared(self, p_values: Array) -> Array:
        return np.where(p_values < 1, self.share * p_values, 1.0)


def _hull(pieces: Intervals) -> tuple[Array, Array]:
    return pieces.low[:, 0], np.fmax.reduce(pieces.high, axis=1)
