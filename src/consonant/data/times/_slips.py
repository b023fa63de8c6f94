"""Times that lie far from all the others, such as 2204 for 2024."""

from __future__ import annotations

import numpy as np

from ..._common.arrays import Array

# Interquartile ranges beyond the quartiles of the distinct times. An unbroken run reaches a half.
_FAR_OFF = 3
_LEAST_RANGE = 12  # usual steps, so that a pause in a short table is no slip
# Any more than both of these are a stretch of history in its own right.
_MOST_SLIPS = 3
_MOST_SHARE = 0.01
_FEWEST_TIMES = 4  # of which most can be told from the rest


def are_far_off(times: Array) -> Array:
    """Which of these times, as numbers with NaN for gaps, are taken for slips."""
    distinct = np.unique(times[~np.isnan(times)])
    if len(distinct) < _FEWEST_TIMES:
        return np.zeros(len(times), dtype=bool)
    lower, upper = np.quantile(distinct, [0.25, 0.75], method="nearest")
    reach = _FAR_OFF * max(upper - lower, _LEAST_RANGE * np.median(np.diff(distinct)))
    slips = distinct[(distinct < lower - reach) | (distinct > upper + reach)]
    are_few = len(slips) <= max(_MOST_SLIPS, _MOST_SHARE * len(distinct))
    return np.isin(times, slips if are_few else [])
