"""An interval for coverage that holds at all times at once, even while coverage drifts.

Let S of t rows be covered, and let μ be the mean of their chances of that, each given the rows
before. For any λ, the product of exp(λ hit) / (1 + chance (e^λ − 1)) over the rows is a martingale.
The logarithm is concave, so exp(λ S) / (1 + μ (e^λ − 1))^t is at most that product. By Ville's
inequality it stays under c for all t, except with a chance of 1 / c. For λ > 0 that says

    μ > (exp((λ S − log c) / t) − 1) / (e^λ − 1).

Each λ is best for one t, so several share the chance of error, and the highest bound is taken. The
same for the misses gives the other end.
"""

from __future__ import annotations

import numpy as np

from ..._common.arrays import Array

_ERROR = 0.05
# The best λ is about 12 / √t at a coverage of 90%, so these serve up to 100 million rows.
_LAMBDAS = 4.0 / 2 ** np.arange(13)
_LOG_THRESHOLD = np.log(2 * len(_LAMBDAS) / _ERROR)


def coverage_bounds(n_covered: Array, n_rows: Array) -> tuple[Array, Array]:
    """The two ends, after each of these numbers of rows."""
    return _least_rate(n_covered, n_rows), 1 - _least_rate(n_rows - n_covered, n_rows)


def _least_rate(n_hits: Array, n_rows: Array) -> Array:
    least = np.zeros(len(n_rows))
    for tilt in _LAMBDAS:
        bound = np.expm1((tilt * n_hits - _LOG_THRESHOLD) / n_rows) / np.expm1(tilt)
        least = np.maximum(least, bound)
    return least
