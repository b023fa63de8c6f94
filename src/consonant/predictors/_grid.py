"""A contour that can only be evaluated point by point."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from .._common.arrays import Array, just_above, per_row
from ..imprecise._intervals import Intervals
from ..imprecise._levels import exceeds
from ..imprecise._transducer import Steps, Transducer

_REFINEMENTS = 14
# Fits that one region usually adds for each row: two ends.
REFINEMENT_FITS = 2 * _REFINEMENTS


def default_offsets(y: Array) -> Array:
    """Distances from the prediction: dense near it, and out to 100 times the data's range."""
    reach = (float(np.ptp(y)) or abs(float(y[0])) or 1.0) * np.append(
        np.geomspace(0.002, 2, 16), [5, 20, 100]
    )
    return np.concatenate([-reach[::-1], [0.0], reach])


def check_grid(grid: Any) -> Array:
    points = np.unique(np.asarray(grid, dtype=float))
    if np.ndim(grid) != 1 or len(points) < 2 or not np.isfinite(points).all():
        raise ValueError("grid must be a list of at least two different finite numbers")
    return points


@dataclass(frozen=True)
class Grid(Transducer):
    """p-values at rows × points, and the means to compute more.

    What lies between two points is found only when a region's end falls there. Past the last point
    the contour is taken to stay as it is, so a region that reaches the edge is unbounded.
    """

    evaluate: Callable[[Array, Array], Array]  # (rows, one outcome for each) -> p-values
    rows: Array
    points: Array
    values: Array
    approximate = True

    @classmethod
    def searched(cls, evaluate: Callable[[Array, Array], Array], points: Array) -> Self:
        rows = np.arange(len(points))
        values = evaluate(rows.repeat(points.shape[1]), points.ravel())
        return cls(evaluate, rows, points, values.reshape(points.shape))

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, rows: Array) -> Self:
        return replace(
            self, rows=self.rows[rows], points=self.points[rows], values=self.values[rows]
        )

    def peak(self) -> Array:
        return np.asarray(self.values.max(axis=1))

    def at(self, y: Array) -> Array:
        finite = np.where(np.isfinite(y), y, np.clip(y, self.points[:, :1], self.points[:, -1:]))
        return self.evaluate(self.rows.repeat(y.shape[1]), finite.ravel()).reshape(y.shape)

    def steps(self) -> Steps:
        """Between two points it takes the larger of their values."""
        starts = np.stack([self.points, just_above(self.points)], axis=2).reshape(len(self), -1)
        following = np.hstack([self.values[:, 1:], self.values[:, -1:]])
        values = np.stack([self.values, np.maximum(self.values, following)], axis=2).reshape(
            len(self), -1
        )
        edge = np.full((len(self), 1), -np.inf)
        return Steps(np.hstack([edge, starts]), np.hstack([self.values[:, :1], values]))

    def supremum(self, event: Intervals) -> Array:
        best = self.values.max(axis=1, where=event.contains(self.points), initial=0)
        for ends, edge in ((event.low, 0), (event.high, -1)):
            row, piece = np.nonzero(np.isfinite(ends))
            np.maximum.at(best, row, self.evaluate(self.rows[row], ends[row, piece]))
            best = np.where(
                np.isinf(ends).any(axis=1), np.maximum(best, self.values[:, edge]), best
            )
        return np.asarray(best)

    def cut(self, level: Any) -> Intervals:
        inside = np.pad(exceeds(self.values, np.reshape(level, (-1, 1))), [(0, 0), (1, 1)])
        opens, closes = inside[:, 1:-1] & ~inside[:, :-2], inside[:, 1:-1] & ~inside[:, 2:]
        return Intervals.packed(
            opens, self._refined(opens, -1, level), self._refined(closes, 1, level)
        )

    def _refined(self, last_inside: Array, side: int, level: Any) -> Array:
        """Bisect toward each region's end, and answer with the side that errs on being too wide."""
        row, column = np.nonzero(last_inside)
        ends = np.full(len(row), side * np.inf)
        bounded = (column + side >= 0) & (column + side < self.points.shape[1])
        row, column = row[bounded], column[bounded]
        inside, outside = self.points[row, column], self.points[row, column + side]
        for _ in range(_REFINEMENTS):
            middle = inside / 2 + outside / 2
            holds = exceeds(self.evaluate(self.rows[row], middle), per_row(level, row))
            inside, outside = np.where(holds, middle, inside), np.where(holds, outside, middle)
        ends[bounded] = np.nextafter(outside, inside)
        return ends
