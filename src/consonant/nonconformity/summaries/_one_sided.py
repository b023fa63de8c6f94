"""The summary of a score that minds errors on one side only."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..._common.arrays import Array, Numbers
from ..._common.rounding import EPSILON
from ..._common.sides import Side
from ._signed import Signed
from ._summary import Summary

_MOST_RAISES = 64  # each doubles the step, so the last is thousands of times the magnitude


@dataclass(frozen=True)
class OneSided(Summary):
    """A signed score for an upper bound, or its negative for a lower one. Regions are half lines.

    Parameters
    ----------
    both_sides : Signed
        The rows' signed score.
    side : {"upper", "lower"}
        The side on which an outcome is strange.
    """

    both_sides: Signed
    side: Side

    def score(self, y: Array) -> Array:
        least, greatest = self.both_sides.scores(y)
        return least if self.side == "upper" else -greatest

    def covering_score(self, y: Array) -> Array:
        scores = np.array(self.score(y))
        rows = np.flatnonzero(_is_outside(self, y, scores))
        if not len(rows):
            return scores
        # The steps start from the score's magnitude, since an outcome may be on another scale.
        magnitudes = self.take(rows).magnitude(scores[rows])
        steps = EPSILON * np.where(magnitudes > 0, magnitudes, 1.0)
        for _ in range(_MOST_RAISES - 1):
            scores[rows] += steps
            is_outside = _is_outside(self.take(rows), y[rows], scores[rows])
            if not is_outside.any():
                return scores
            rows = rows[is_outside]
            steps = 2 * steps[is_outside]
        scores[rows] = np.inf  # which holds any outcome
        return scores

    def ends(self, nc: Numbers) -> tuple[Array, Array]:
        if self.side == "upper":
            high = self.both_sides.outcomes(nc)
            return np.full(high.shape, -np.inf), high
        low = self.both_sides.outcomes(-nc)
        return low, np.full(low.shape, np.inf)

    def best(self) -> Array:
        return self.both_sides.outcomes(0.0)

    def magnitude(self, scores: Array) -> Array:
        return self.both_sides.magnitude(scores if self.side == "upper" else -scores)

    def take(self, rows: Array) -> Self:
        return replace(self, both_sides=self.both_sides.take(rows))


def _is_outside(summary: Summary, y: Array, scores: Array) -> Array:
    low, high = summary.ends(scores)
    return np.asarray((y < low) | (y > high))
