"""How many misses chance may give a sound model.

Chance has two sources. The new rows are a sample. And so were the n calibration rows: given them,
the miss rate is at most a draw from Beta(α(n + 1), (1 − α)(n + 1)). The misses among m new rows are
therefore at most beta-binomial. A binomial test would convict a sound model, once the new rows
outnumber the calibration rows.

Strata have their own calibration rows, so their misses are independent, and their laws convolve.
One beta-binomial with the same variance would lack the long tail of a stratum that has few.
"""

from __future__ import annotations

import math

import numpy as np
from scipy.stats import betabinom, binom

from .._common.arrays import Array

# More rows get the allowance of this many, which is at most half a percentage point too kind.
_MOST_ROWS_SUMMED = 200_000
# The luck of more calibration rows is negligible, and SciPy's beta-binomial loses its digits there.
_LEAST_STEP = 1e-9


def most_misses(n_units: int, alpha: float, sizes: Array, steps: Array, chance: float) -> int:
    """The count of misses that a sound model exceeds with at most this chance.

    The units fall into strata in proportion to `sizes`. Each stratum's step is 1 / (n + 1) for n
    calibration rows, and 0 if their luck does not count.
    """
    n_summed = min(n_units, _MOST_ROWS_SUMMED)
    ends = np.rint(n_summed * np.cumsum(sizes) / np.sum(sizes)).astype(int)
    counts = np.diff(ends, prepend=0)
    laws = [_law_of_misses(count, alpha, step) for count, step in zip(counts, steps, strict=True)]
    at_least = np.cumsum(_law_of_sum(laws)[::-1])[::-1]
    allowed = int(np.count_nonzero(at_least > chance)) - 1
    return math.ceil(allowed * n_units / n_summed)


def _law_of_misses(n_rows: int, alpha: float, step: float) -> Array:
    """The chance of each count from 0 to `n_rows`."""
    counts = np.arange(n_rows + 1)
    if step < _LEAST_STEP or alpha in (0, 1):
        return np.asarray(binom.pmf(counts, n_rows, alpha))
    return np.asarray(betabinom.pmf(counts, n_rows, alpha / step, (1 - alpha) / step))


def _law_of_sum(laws: list[Array]) -> Array:
    """By halves, so that many strata take hardly longer than two."""
    if len(laws) == 1:
        return laws[0]
    half = len(laws) // 2
    first = _law_of_sum(laws[:half])
    second = _law_of_sum(laws[half:])
    length = len(first) + len(second) - 1
    return np.fft.irfft(np.fft.rfft(first, length) * np.fft.rfft(second, length), length)
