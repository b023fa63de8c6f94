"""The last decimal place that an interval's width supports.

A place is a power of ten: 2 for hundreds, and -1 for tenths. Half the width gets two significant
digits, as an uncertainty usually does. So the width is from 20 to 200 units of the last place, and
rounding both ends outward adds less than a tenth to it.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from ..._common.arrays import Array

Limits: TypeAlias = tuple[float, float]
NO_LIMITS: Limits = (-np.inf, np.inf)

_DIGITS_OF_HALF_WIDTH = 2
_NOISE = 1e-11  # a width below this share of its ends is only the rounding of floats
_SLACK = 1e-6  # so that 0.9999999 and 1.0000001, one width as two rows round it, have one place


def leading_places(values: Array) -> Array:
    """The place of each value's first digit. It is not finite for zero, infinity or a gap."""
    with np.errstate(divide="ignore"):
        return np.asarray(np.floor(np.log10(np.abs(values)) + _SLACK))


def last_places(
    prediction: Array, intervals: Sequence[tuple[Array, Array]], limits: Limits
) -> Array:
    """Each row's last place, by its narrowest interval. It is NaN if none has a width to go by."""
    narrowest = np.full(len(prediction), np.nan)
    for low, high in intervals:
        narrowest = np.fmin(narrowest, _half_width(prediction, low, high, limits))
    return np.asarray(leading_places(narrowest) - (_DIGITS_OF_HALF_WIDTH - 1))


def _half_width(prediction: Array, low: Array, high: Array, limits: Limits) -> Array:
    """An end at a limit says nothing of the error, so the other's distance from ŷ may stand in.

    "At most 301.2 K", around 299.5, deserves its decimal although the interval starts at zero.
    """
    least, greatest = limits
    is_open_below = (low == least) | (low == 0) | (low == -np.inf)
    is_open_above = (high == greatest) | (high == 0) | (high == np.inf)
    with np.errstate(invalid="ignore", over="ignore"):
        half = _above_noise(high / 2 - low / 2, high)
        below = _above_noise(np.abs(prediction - low), low)
        above = _above_noise(np.abs(high - prediction), high)
    half = np.where(is_open_below & ~is_open_above, np.fmin(half, above), half)
    return np.where(is_open_above & ~is_open_below, np.fmin(half, below), half)


def _above_noise(distance: Array, end: Array) -> Array:
    is_telling = np.isfinite(distance) & (distance > _NOISE * np.abs(end))
    return np.where(is_telling, distance, np.nan)
