"""Round numbers that stand for a column's values, and are no one row's own."""

from __future__ import annotations

import numpy as np

from .._common.arrays import Array

SHARED_BY = 5  # so many rows make a value nobody's own
_FEWEST_STEPS = 5  # across a column's range, which is therefore known to a twelfth at best
_SMALLEST_STEP = 1e-300  # a power of ten much below it is 0 as a float


def roundest_between(low: Array, high: Array) -> Array:
    """The number with the fewest digits from `low` to `high`, or nearly so."""
    width = np.where(high > low, high - low, 1.0)
    step = _power_of_ten(width)
    coarse = np.ceil(low / (10 * step)) * (10 * step)
    rounded = np.where(coarse <= high, coarse, np.ceil(low / step) * step)
    return np.where(high > low, rounded, low)


def range_step(low: Array, high: Array) -> Array:
    """The largest of 1, 2 or 5 times a power of ten that cuts the range in enough steps."""
    most = np.where(high > low, high - low, 1.0) / _FEWEST_STEPS
    power = _power_of_ten(most)
    return np.asarray(power * np.select([most >= 5 * power, most >= 2 * power], [5, 2], 1))


def rounded_up(end: Array, step: Array, is_shared: Array) -> Array:
    """The next multiple of the step beyond a range's end, unless many rows share that end."""
    return np.where(is_shared, end, (np.floor(end / step) + 1) * step)


def _power_of_ten(values: Array) -> Array:
    return np.asarray(10 ** np.floor(np.log10(np.maximum(values, _SMALLEST_STEP))))
