"""One stratum's calibration scores as a distribution, with the sums that its CRPS needs."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._common.arrays import Array


@dataclass(frozen=True)
class Masses:
    """Finite scores in rising order, and their shares of the weight."""

    scores: Array
    shares: Array

    @cached_property
    def times_level(self) -> Array:
        """Each share, times the middle of the levels at which its score is the quantile."""
        return np.asarray(self.shares * (np.cumsum(self.shares) - self.shares / 2))

    @cached_property
    def running_sums(self) -> Array:
        """2 × (scores + 1): of the shares, and of share × score, before each position."""
        return self._running(self.shares)

    @cached_property
    def running_sums_times_level(self) -> Array:
        """The same, with `times_level` for the shares."""
        return self._running(self.times_level)

    def _running(self, weights: Array) -> Array:
        return np.pad(np.cumsum([weights, weights * self.scores], axis=1), [(0, 0), (1, 0)])
