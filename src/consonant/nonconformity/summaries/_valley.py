"""The summary of a weighted sum of distances, f(y) = Σ wᵢ |y − vᵢ|.

f is convex and piecewise linear, with a *knot* at each vᵢ. Sort the knots, and write W for their
total weight. Just right of knot j, the terms up to j rise and the others fall, so the slope is

    sⱼ = (w₁ + … + wⱼ) − (W − w₁ − … − wⱼ) = 2 (w₁ + … + wⱼ) − W.

It runs from −W, left of all the knots, to W. So f is least at the first knot with sⱼ ≥ 0, a
weighted median. The height there is summed directly, and the others follow from

    f(vⱼ₊₁) = f(vⱼ) + sⱼ (vⱼ₊₁ − vⱼ).

The heights fall to that knot and then rise, so an end is found by bisection on its side.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..._common.arrays import Array, Numbers, last_true, positions_by_code
from ._signed import BrokenLine, Signed
from ._summary import Summary

# The weights sum to about 1, so this is a little coarser than their rounding. It makes the slope
# exactly 0 where half the weight lies on each side.
_SLOPE_DECIMALS = 14


@dataclass(frozen=True)
class Valley(Summary):
    """All the rows' knots, laid end to end. Row i has those from ``first[i]`` to ``last[i]``."""

    # For each knot:
    knots: Array
    heights: Array
    slopes: Array  # on its right
    # For each row:
    first: Array
    last: Array
    bottom: Array  # the first lowest knot

    @classmethod
    def of(cls, values: Array, weights: Array, lengths: Array) -> Self:
        """From each row's vᵢ and wᵢ in any order, laid end to end, and how many each row has."""
        first = np.cumsum(lengths) - lengths
        knots = np.empty(len(values))
        heights = np.empty(len(values))
        slopes = np.empty(len(values))
        bottom = first.copy()
        # Rows with the same number of knots make a table.
        for length, rows in positions_by_code(lengths):
            cells = first[rows, None] + np.arange(length)
            order = np.argsort(values[cells], axis=1, kind="stable")
            sorted_cells = np.take_along_axis(cells, order, axis=1)
            table = values[sorted_cells]
            knots[cells] = table
            heights[cells], slopes[cells], lowest = _profile(table, weights[sorted_cells])
            bottom[rows] += lowest
        return cls(knots, heights, slopes, first, first + lengths - 1, bottom)

    def score(self, y: Array) -> Array:
        # The last knot that is not right of y, or else the first.
        knot = last_true(lambda k: self.knots[k] <= y, self.first, self.last)
        run = y - self.knots[knot]
        slope = np.where(run < 0, self._leftmost_slope(), self.slopes[knot])
        scores = self.heights[knot] + run * slope
        # Rounding must not take a score below the bottom, where its interval would be empty.
        return np.asarray(np.maximum(scores, self.heights[self.bottom]))

    def ends(self, nc: Numbers) -> tuple[Array, Array]:
        height = np.where(nc < self.heights[self.bottom], np.nan, nc)
        # Each end is reached from the outermost knot that is no higher. Rounding must not carry
        # it past the next knot, or the intervals would not nest.
        with np.errstate(divide="ignore", invalid="ignore"):
            return self._low_end(height), self._high_end(height)

    def best(self) -> Array:
        is_flat = self.slopes[self.bottom] == 0
        last_lowest = np.where(is_flat, self.bottom + 1, self.bottom)
        return np.asarray(self.knots[self.bottom] / 2 + self.knots[last_lowest] / 2)

    def signed(self) -> Signed:
        return BrokenLine.around(self.best())

    def magnitude(self, scores: Array) -> Array:
        return np.asarray(np.abs(scores) + np.abs(self.knots[self.bottom]))

    def take(self, rows: Array) -> Self:
        return replace(self, first=self.first[rows], last=self.last[rows], bottom=self.bottom[rows])

    def _leftmost_slope(self) -> Array:
        return np.asarray(-self.slopes[self.last])

    def _low_end(self, height: Array) -> Array:
        # Positions are negated, so that the search runs leftwards.
        knot = -last_true(lambda k: self.heights[-k] <= height, -self.bottom, -self.first)
        is_first = knot == self.first
        slope = np.where(is_first, self._leftmost_slope(), self.slopes[knot - 1])
        limit = np.where(is_first, -np.inf, self.knots[knot - 1])
        end = self.knots[knot] + (height - self.heights[knot]) / slope
        return np.asarray(np.maximum(end, limit))

    def _high_end(self, height: Array) -> Array:
        knot = last_true(lambda k: self.heights[k] <= height, self.bottom, self.last)
        next_knot = np.minimum(knot + 1, self.last)
        limit = np.where(knot == self.last, np.inf, self.knots[next_knot])
        end = self.knots[knot] + (height - self.heights[knot]) / self.slopes[knot]
        return np.asarray(np.minimum(end, limit))


def _profile(knots: Array, weights: Array) -> tuple[Array, Array, Array]:
    """For rows × sorted knots: their heights and slopes, and each row's first lowest knot."""
    slopes = 2 * weights.cumsum(axis=1) - weights.sum(axis=1, keepdims=True)
    slopes = np.round(slopes, _SLOPE_DECIMALS)
    lowest = (slopes >= 0).argmax(axis=1, keepdims=True)
    median = np.take_along_axis(knots, lowest, axis=1)
    least_height = (weights * np.abs(knots - median)).sum(axis=1, keepdims=True)
    rises = slopes[:, :-1] * np.diff(knots)
    above_first = np.pad(rises.cumsum(axis=1), [(0, 0), (1, 0)])
    above_lowest = above_first - np.take_along_axis(above_first, lowest, axis=1)
    return least_height + above_lowest, slopes, lowest[:, 0]
