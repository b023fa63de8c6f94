"""Nested intervals at fixed levels, and the contour that they make."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .._common.arrays import Array, Numbers
from .._common.intervals import Intervals
from .._common.messages import warn
from .._common.sides import Side, check_side
from ..imprecise import EventLike, NumericContour, answer_columns, from_equal_tails
from ..ranking import Floor, Levels, Steps, Transducer, check_levels
from .tracking._tracking import Issued

_USUAL_LEVELS = (
    *(0.001, 0.002, 0.005, 0.01, 0.02, 0.05),
    *(0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9),
)


def tracked_levels(alpha: Levels) -> Array:
    """The usual levels and those named, rising. A one-sided bound is an end at twice its level."""
    named = check_levels(alpha) if np.size(alpha) else []
    levels = np.unique([*_USUAL_LEVELS, *named, *(2 * level for level in named)])
    return np.asarray(levels[(levels > 0) & (levels < 1)])


def levels_on(side: Side | None, levels: Array) -> Array:
    """The miss rates of the intervals, or of their ends on one side."""
    check_side(side)
    return levels if side is None else levels / 2


@dataclass(frozen=True)
class Fan:
    """For each row, a point prediction and an interval at each level."""

    levels: Array  # rising, so that the intervals narrow
    predictions: Array  # (rows,)
    ends: Array  # (low and high, levels, rows); NaN where a row has no interval
    limits: Array  # (least and greatest possible outcome, rows)

    @classmethod
    def blank(cls, levels: Array, n_rows: int) -> Self:
        """To be filled in by `put`."""
        ends = np.empty((2, len(levels), n_rows))
        return cls(levels, np.empty(n_rows), ends, np.empty((2, n_rows)))

    @classmethod
    def of(cls, levels: Array, issued: Issued) -> Self:
        """With a row for each series and horizon, series first."""
        ends = issued.ends.swapaxes(-1, -2).reshape(2, len(levels), -1)
        limits = issued.limits.repeat(len(issued.predictions), axis=1)
        return cls(levels, issued.predictions.T.ravel(), ends, limits)

    @classmethod
    def of_cells(cls, levels: Array, issued: Issued, horizons: Array, series: Array) -> Self:
        """With a row for each pair of a horizon's position and a series'."""
        ends = issued.ends[..., horizons, series]
        return cls(levels, issued.predictions[horizons, series], ends, issued.limits[:, series])

    def take(self, rows: Array) -> Fan:
        return Fan(self.levels, self.predictions[rows], self.ends[..., rows], self.limits[:, rows])

    def put(self, rows: Array, part: Fan) -> None:
        self.predictions[rows] = part.predictions
        self.ends[..., rows] = part.ends
        self.limits[:, rows] = part.limits

    def contour(self, side: Side | None) -> NumericContour:
        levels = levels_on(side, self.levels)
        low, high = self.ends
        least, greatest = self.limits
        # An end that was not issued, or not asked for, rules out only the impossible.
        low = np.broadcast_to(least, low.shape) if side == "upper" else np.fmax(low, least)
        high = np.broadcast_to(greatest, high.shape) if side == "lower" else np.fmin(high, greatest)
        transducer = LevelIntervals(levels, low, high)
        return NumericContour(transducer, self.predictions, _StrictestLevel(levels[0]), None)

    def columns(
        self, alpha: Levels, event: EventLike | None, side: Side | None
    ) -> dict[str, Array]:
        contour = self.contour(side)
        regions = {level: contour.region(level) for level in check_levels(alpha)}
        probability = None if event is None else from_equal_tails(self.contour(None), event)
        return answer_columns(contour, self.predictions, regions, event, probability)


@dataclass(frozen=True)
class LevelIntervals(Transducer):
    """π(y) is the smallest level whose interval leaves y out, or 1 if none does.

    So π(y) > alpha just when no level up to alpha leaves y out. The region at any alpha is thus the
    interval of the nearest level at or below it, and has that level's promise.
    """

    levels: Array
    low: Array  # (levels, rows)
    high: Array

    def __len__(self) -> int:
        return int(self.low.shape[1])

    def take(self, rows: Array) -> Self:
        return replace(self, low=self.low[:, rows], high=self.high[:, rows])

    def peak(self) -> Array:
        return np.ones(len(self))

    def supremum(self, event: Intervals) -> Array:
        meets = np.zeros(self.low.shape, dtype=bool)
        for low, high in zip(event.low.T, event.high.T, strict=True):
            meets |= (self.low <= high) & (self.high >= low)
        return np.where(event.is_empty, 0.0, self._value_inside(meets.sum(axis=0)))

    def cut(self, level: Numbers) -> Intervals:
        nearest = np.searchsorted(self.levels, level, side="right") - 1
        rows = np.arange(len(self))
        low = np.where(nearest < 0, -np.inf, self.low[nearest, rows])
        high = np.where(nearest < 0, np.inf, self.high[nearest, rows])
        return Intervals.one(np.where(level < 1, low, np.nan), high)

    def steps(self) -> Steps:
        counted = Steps.weighing(self.low.T, self.high.T)
        return Steps(counted.starts, self._value_inside(counted.values.astype(np.intp)))

    def _value_inside(self, n_intervals: Array) -> Array:
        """π within so many intervals, which are the widest: the next one leaves it out."""
        return np.asarray(np.append(self.levels, 1.0)[n_intervals])


class _StrictestLevel(Floor):
    def warn_if_above(self, alpha: float, labels: Array | None = None) -> None:
        if 0 < alpha < self.value:
            warn(
                f"alpha={alpha:g} is stricter than any level that the forecasts track, so the"
                " region is the whole line; a forecaster or a tracker takes more levels as alpha="
            )
