"""How often exchangeable rows would differ from the training rows by so much.

Pool the old and the new rows, and mark those in some set of values. If the rows are exchangeable,
the number of marked rows among the new is hypergeometric, whatever the column's distribution. That
is Fisher's exact test, and it allows for few old rows as it does for few new ones.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from .._common.arrays import Array, Numbers

# The share of exchangeable batches that each kind of finding may be made in, over all columns.
FALSE_ALARMS = 0.002
# A plain shift moves at least this share of the rows, as half a standard deviation does.
PLAIN_SHIFT = 0.2


@dataclass(frozen=True)
class Sizes:
    """How many old and new rows a column has, or each of several.

    The rows of one group may all be alike, so they count as one.
    """

    n_old: Numbers
    n_new: Numbers
    rows_per_group: float = 1.0

    def log_chance(self, old_share: Numbers, new_share: Numbers) -> Array:
        """Bound the chance that at least this share of the new rows is marked."""
        n_old = np.maximum(self.n_old / self.rows_per_group, 1)
        n_new = np.maximum(self.n_new / self.rows_per_group, 1)
        old = old_share * n_old
        new = new_share * n_new
        log_mass = _log_ways(n_new, new) + _log_ways(n_old, old)
        log_mass -= _log_ways(n_new + n_old, new + old)
        # Each further term of the tail is a smaller share of the last, so a geometric series with
        # the first of those ratios bounds the sum.
        ratio = (n_new - new) * old / ((new + 1) * (n_old - old + 1))
        falls = ratio < 1
        log_tail = log_mass - np.log1p(-np.where(falls, ratio, 0))
        return np.where(falls, np.minimum(log_tail, 0), 0)


def log_level(n_tests: float) -> float:
    """The chance below which one of so many tests makes a finding."""
    return math.log(FALSE_ALARMS / n_tests)


def _log_ways(n: Numbers, k: Numbers) -> Array:
    return np.asarray(gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1))
