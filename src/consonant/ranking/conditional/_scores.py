"""Scores in the form that the simplex method needs, and cutoffs back in the scores' own units."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..._common.arrays import Array

# All of these are shares of the scores' spread, so no answer depends on their units.
_JITTER = 1e-10  # parts tied scores, among which the method could cycle
_ROUNDING = 1e-13  # of a weighted sum
_ROUNDING_OF_A_BOUND = 1e-6
_INFINITY = 1e6  # times the farthest finite score
_SHARE_WITHIN_SPREAD = 0.99  # so that a wild score does not set it
_NO_SHARE = 1e-9
_ROUND_STEP = 2.0**-10


@dataclass(frozen=True, eq=False)
class SolvableScores:
    """`values` choose the basis. The cutoff is then worked out from the true `scores`."""

    scores: Array

    @cached_property
    def values(self) -> Array:
        """Finite, of about the size 1, and with no ties."""
        scaled = self.scores / self._spread
        infinity = _INFINITY * np.abs(scaled[np.isfinite(scaled)]).max(initial=1)
        scaled = np.clip(scaled, -infinity, infinity)
        jitter = np.random.default_rng(0).random(len(scaled))
        return np.asarray(scaled + _JITTER * jitter * np.maximum(np.abs(scaled), 1))

    def at_most(self, bounds: Array) -> Array:
        """Turn upper bounds on a fit of `values` into upper bounds on a cutoff."""
        return np.asarray((bounds + _ROUNDING_OF_A_BOUND * (1 + np.abs(bounds))) * self._spread)

    def weighted_sums(self, rows: Array, shares: Array) -> Array:
        """For each line of the two tables, Σ share × score, rounded in the candidate's favour."""
        scores = self.scores[rows]
        is_infinite = np.isinf(scores)
        finite = np.where(is_infinite, 0.0, scores)
        sizes = (np.abs(shares) * np.maximum(np.abs(finite), self._spread)).sum(axis=1)
        sums = self._settled((shares * finite).sum(axis=1), sizes)
        # An infinite score stands for a very large one, which decides if it has any share.
        infinite_share = (shares * np.sign(scores) * is_infinite).sum(axis=1)
        is_finite = np.abs(infinite_share) <= _NO_SHARE
        return np.where(is_finite, sums, np.copysign(np.inf, infinite_share))

    def _settled(self, sums: Array, sizes: Array) -> Array:
        """A candidate that ties with the true sum must be kept, and a round sum stays round."""
        rounding = _ROUNDING * sizes
        nearest_round = np.round(sums / _ROUND_STEP) * _ROUND_STEP
        is_round = (np.abs(nearest_round - sums) <= rounding) & (rounding < _ROUND_STEP**3)
        settled = np.where(is_round, nearest_round, sums + rounding)
        # The jitter may have reordered scores that are this close, so take the largest of them.
        reach = _JITTER * sizes
        below = self._ordered[np.searchsorted(self._ordered, sums + reach, "right") - 1]
        return np.where(below >= sums - rounding, below, settled)

    @cached_property
    def _ordered(self) -> Array:
        return np.append(-np.inf, np.sort(self.scores))

    @cached_property
    def _spread(self) -> float:
        sizes = np.abs(self.scores[np.isfinite(self.scores)])
        if not sizes.any():
            return 1.0
        return float(np.quantile(sizes, _SHARE_WITHIN_SPREAD, method="lower") or sizes.max())
