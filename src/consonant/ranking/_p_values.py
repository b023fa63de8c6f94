"""The p-value formula, the comparison with a level, and the search for a rank.

Every predictor goes through these three, so regions and p-values agree to the last bit.
"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from .._common.arrays import Array, Integers, Numbers, frozen, last_true


def p_value(as_strange: Numbers, total: Numbers, own_weight: Numbers = 1.0) -> Array:
    """The conformal p-value: the share of a bag that is at least as strange as the candidate.

    The bag is the calibration rows and the candidate itself, which is the "+ 1" in
    (1 + count) / (n + 1).

    Parameters
    ----------
    as_strange : float or array
        How many calibration rows score at least what the candidate does, or their weight.
    total : float or array
        How many calibration rows there are, or their weight.
    own_weight : float or array, default=1.0
        The weight of the candidate's row.

    Returns
    -------
    array
        In the shape to which the arguments broadcast.

    Examples
    --------
    >>> float(p_value(4, 19))
    0.25
    """
    return np.asarray((own_weight + as_strange) / (own_weight + total))


def p_value_with_more_rows(
    values: Array, n_samples: Integers, n_more: Integers, n_as_strange: Integers
) -> Array:
    """Turn p-values among n rows into those among more, of which some count for the candidate."""
    counts = np.rint(values * (n_samples + 1)) - 1  # as a p-value is (1 + count) / (n + 1)
    return p_value(counts + n_as_strange, n_samples + n_more)


def exceeds(value: Numbers, alpha: Numbers) -> Array:
    """Whether a p-value puts its outcome in the region at this level.

    In floats this agrees with the decimal that the user typed, which the textbook's rank,
    ``ceil((n + 1) * (1 - alpha))``, does not.
    """
    return np.asarray(value > alpha)


def rank_needed(p_value_at: Callable[[Integers], Numbers], level: Numbers, most: Integers) -> Array:
    """The least k from 0 to `most` whose p-value exceeds the level; `most` + 1 if none does.

    `p_value_at` must not fall as k grows.
    """
    if not (np.ndim(level) or np.ndim(most) or np.ndim(p_value_at(0))):
        # One search serves all rows, and needs no arrays.
        ranks = range(int(most) + 1)
        return np.asarray(bisect(ranks, False, key=lambda k: bool(exceeds(p_value_at(k), level))))

    def all_below_fall_short(k: Array) -> Array:
        return ~exceeds(p_value_at(np.maximum(k - 1, 0)), level)

    return last_true(all_below_fall_short, 0, most + 1)


def count_needed(level: Numbers, n_samples: Integers) -> Array:
    """How many of n rows of equal weight must be as strange as an outcome to keep it."""
    if np.ndim(level) or np.ndim(n_samples):
        return _count_needed(level, n_samples)
    return _count_needed_for_all(float(level), int(n_samples))


@lru_cache(maxsize=256)
def _count_needed_for_all(level: float, n_samples: int) -> Array:
    """An engine asks this for every new row."""
    return frozen(_count_needed(level, n_samples))


def _count_needed(level: Numbers, n_samples: Integers) -> Array:
    return rank_needed(lambda count: p_value(count, n_samples), level, n_samples)
