"""Scores in the form that the simplex method needs, and cutoffs back in the scores' own units."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..._common.arrays import Array

# These are shares of the scores' size, so no answer depends on their units.
_JITTER = 1e-10  # parts tied scores, among which the method could cycle
_ROUNDING = 1e-13  # of a weighted sum
_ROUNDING_OF_A_BOUND = 1e-6
_INFINITY = 1e6  # times the farthest finite score
_SHARE_WITHIN_SPREAD = 0.99  # so that a wild score does not set it
_NO_SHARE = 1e-9  # of a score in a weighted sum
_ROUND_STEP = 2.0**-10  # a multiple of this is round
_MOST_ERROR_TO_ROUND = 1e-9  # with more, a sum could be near such a multiple by chance


@dataclass(frozen=True, eq=False)
class SolvableScores:
    """`values` choose the basis. The cutoff is then worked out from the true `scores`."""

    scores: Array

    @cached_property
    def values(self) -> Array:
        """Finite, of about the size 1, and with no ties."""
        infinity = _INFINITY * self._farthest
        scaled = np.clip(self.scores / self._spread, -infinity, infinity)
        jitter = np.random.default_rng(0).random(len(scaled))
        return np.asarray(scaled + _JITTER * jitter * np.maximum(np.abs(scaled), 1))

    def at_most(self, bounds: Array) -> Array:
        """Turn upper bounds on a fit of `values` into upper bounds on a cutoff."""
        ceilings = (bounds + _ROUNDING_OF_A_BOUND * (1 + np.abs(bounds))) * self._spread
        # A fit beyond the finite scores may rest on an infinite one, whose value only stands in.
        may_be_infinite = (bounds > self._farthest) & np.isinf(self.scores).any()
        return np.where(may_be_infinite, np.inf, ceilings)

    def weighted_sums(self, rows: Array, shares: Array) -> Array:
        """For each line of the two tables, Σ share × score, rounded in the candidate's favour."""
        scores = self.scores[rows]
        is_infinite = np.isinf(scores)
        finite = np.where(is_infinite, 0.0, scores)
        magnification = np.abs(shares).sum(axis=1)
        largest = np.abs(finite).max(axis=1)
        rounding = _ROUNDING * magnification * largest
        jitter = _JITTER * (np.abs(shares) * np.maximum(np.abs(finite), self._spread)).sum(axis=1)
        sums = self._settled((shares * finite).sum(axis=1), rounding, jitter)
        # An infinite score stands for a very large one, which decides if it has any share.
        infinite_share = (shares * np.sign(scores) * is_infinite).sum(axis=1)
        is_finite = np.abs(infinite_share) <= _NO_SHARE
        return np.where(is_finite, sums, np.copysign(np.inf, infinite_share))

    def _settled(self, sums: Array, rounding: Array, jitter: Array) -> Array:
        """A candidate that ties with the true sum must be kept, and a round sum stays round."""
        nearest_round = np.round(sums / _ROUND_STEP) * _ROUND_STEP
        is_round = (np.abs(nearest_round - sums) <= rounding) & (rounding < _MOST_ERROR_TO_ROUND)
        settled = np.where(is_round, nearest_round, sums + rounding)
        # The jitter may have reordered scores that are this close, so take the largest of them.
        reach = sums + np.maximum(jitter, rounding)
        largest = self._ordered[np.searchsorted(self._ordered, reach, "right") - 1]
        return np.where(largest >= sums - rounding, largest, settled)

    @cached_property
    def _ordered(self) -> Array:
        return np.append(-np.inf, np.sort(self.scores))

    @cached_property
    def _farthest(self) -> float:
        """The size of the largest finite score, in the units of `values`."""
        scaled = self.scores[np.isfinite(self.scores)] / self._spread
        return float(np.abs(scaled).max(initial=1))

    @cached_property
    def _spread(self) -> float:
        sizes = np.abs(self.scores[np.isfinite(self.scores)])
        if not sizes.any():
            return 1.0
        return float(np.quantile(sizes, _SHARE_WITHIN_SPREAD, method="lower") or sizes.max())
