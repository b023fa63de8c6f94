"""How surprising a large value is, also beyond the largest that was seen."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..._common.arrays import Array

_MOST_KNOTS = 64
# The tail is the largest values: enough to measure its length, and at most a share of them all.
_TAIL_ROWS = 20
_MOST_TAIL_SHARE = 0.2
# The tail is taken to be generalised Pareto, with the chance (1 + shape × excess / scale) ^
# (−1 / shape) of a greater excess. This shape is about a lognormal's, so skew is no surprise.
_SHAPE = 0.2
_MEDIAN_IN_SCALES = (2**_SHAPE - 1) / _SHAPE
# Where the whole tail is one value, as at the top of a rating, that is a limit. The scale is then
# this share of the range, so that a step over it is a great surprise, and a rounding error none.
_SCALE_AT_A_LIMIT = 1e-3
# Misfits are in standard deviations or in chances. Less than this is noise, however rare.
_LEAST_MISFIT_SCALE = 0.03


@dataclass(frozen=True, eq=False)
class Tail:
    """The share of values at or above some `knots`, and a curve that goes on after the last."""

    knots: Array
    surprises: Array
    scale: float

    @classmethod
    def of_misfits(cls, misfits: Array) -> Self:
        """A column's rare values make a few large misfits, which a median would overlook."""
        tail = cls.of(misfits)
        mean_excess = np.mean(misfits[misfits >= tail.knots[-1]] - tail.knots[-1])
        return replace(tail, scale=float(max(tail.scale, mean_excess, _LEAST_MISFIT_SCALE)))

    @classmethod
    def of(cls, values: Array) -> Self:
        """The scale comes from a median, so a few wild training values hide no new one."""
        rising = np.sort(values)
        n_samples = len(rising)
        n_in_tail = min(_TAIL_ROWS, int(_MOST_TAIL_SHARE * n_samples))
        before_tail = rising[-n_in_tail - 1]
        tail = rising[rising > before_tail]
        if len(tail):
            scale = np.median(tail - before_tail) / _MEDIAN_IN_SCALES
        else:
            scale = _SCALE_AT_A_LIMIT * (np.ptp(rising) or abs(before_tail) or 1.0)
        from_the_top = np.geomspace(max(len(tail), 1), n_samples, _MOST_KNOTS).round().astype(int)
        knots = np.unique(rising[-from_the_top])
        n_at_least = n_samples - np.searchsorted(rising, knots)
        return cls(knots, np.log(n_samples / n_at_least), float(scale))

    def surprise(self, values: Array) -> Array:
        excess = np.maximum(values - self.knots[-1], 0)
        # This is log(1 + shape × excess / scale), without a quotient that could overflow.
        beyond = np.log(self.scale + _SHAPE * excess) - np.log(self.scale)
        return np.asarray(np.interp(values, self.knots, self.surprises) + beyond / _SHAPE)
