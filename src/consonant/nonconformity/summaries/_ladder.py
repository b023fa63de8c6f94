"""The summary of a whole distribution: nested intervals at a ladder of scores."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..._common.arrays import Array, Numbers, last_true
from ._signed import BrokenLine, Signed
from ._summary import Summary


@dataclass(frozen=True)
class Ladder(Summary):
    """Each row has an interval at each *rung*, and an outcome scores the rung at which it enters.

    The first rung is 0, and its interval is one point. Between two rungs each end moves in a
    straight line, and past the last it keeps going. An end may stand still, but not on the last
    step, so every outcome has a finite score.

    Low ends are kept negated. Both ends then rise along the ladder, and one rule serves for both.
    """

    rungs: Array  # rising scores
    edges: Array  # (−low, high) × rows × rungs
    rows: Array  # the rows of `edges` that are meant, so that `take` copies no table
    # Outcomes that a calibration row may score higher than a candidate does, with that score for
    # each row of `edges`. Raising a calibration score can only widen a region.
    raised: tuple[tuple[float, Array], ...] = ()

    def score(self, y: Array) -> Array:
        is_above = y > self.best()
        side = is_above.astype(np.intp)
        target = np.where(is_above, y, -y)
        # The last step that starts short of y, or else the first.
        step = last_true(lambda k: self.edges[side, self.rows, k] < target, 0, self._last_step)
        start = self.edges[side, self.rows, step]
        stop = self.edges[side, self.rows, step + 1]
        with np.errstate(over="ignore", invalid="ignore"):
            share = np.where(target == start, 0.0, (target - start) / (stop - start))
            return np.asarray(self.rungs[step] + share * np.diff(self.rungs)[step])

    def ends(self, nc: Numbers) -> tuple[Array, Array]:
        # Step k runs from rung k to the next. The first and last also take what lies beyond.
        step = np.asarray(np.searchsorted(self.rungs[1:-1], nc, side="right"))
        share = (nc - self.rungs[step]) / np.diff(self.rungs)[step]
        share = np.where(share < 0, np.nan, share)
        negated_low, high = (self._along(edges, step, share) for edges in self.edges)
        return 0.0 - negated_low, high  # which, unlike a minus sign, never gives −0.0

    def best(self) -> Array:
        return np.asarray(self.edges[1, self.rows, 0])

    def take(self, rows: Array) -> Self:
        return replace(self, rows=self.rows[rows])

    def signed(self) -> Signed:
        negated_low, high = self.edges[:, self.rows]
        knots = np.concatenate([-self.rungs[:0:-1], self.rungs])
        return BrokenLine.through(knots, np.hstack([0.0 - negated_low[:, :0:-1], high]))

    def magnitude(self, scores: Array) -> Array:
        # As in a `Band`, with the mean slope of the ends for the scale.
        width = self.edges[:, self.rows, -1].sum(axis=0)
        slope = width / (2 * self.rungs[-1])
        return np.asarray(np.abs(scores) + np.abs(self.best()) / slope)

    def calibration_score(self, y: Array) -> Array:
        scores = self.covering_score(y)
        for outcome, least in self.raised:
            scores = np.where(y == outcome, np.maximum(scores, least[self.rows]), scores)
        return scores

    @property
    def _last_step(self) -> int:
        return len(self.rungs) - 2

    def _along(self, edges: Array, step: Array, share: Array) -> Array:
        """One side's end, this share of the way along this step."""
        cells = self.rows * len(self.rungs) + step
        start = edges.take(cells)
        stop = edges.take(cells + 1)
        with np.errstate(over="ignore"):
            end = start + share * (stop - start)
        # Rounding must not carry it into the next step, or the intervals would not nest.
        return np.asarray(np.where(step < self._last_step, np.minimum(end, stop), end))
