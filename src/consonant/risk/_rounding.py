"""Letting a new row reach a threshold that it misses only by rounding.

A model's sums differ between one row and a batch. Where many rows share the threshold's score, all
the new ones could otherwise fall just short of it.
"""

from __future__ import annotations

import numpy as np

from .._common.arrays import Array
from ..ranking import lowered

# How far a single-precision model's output may move between batches, as a share of its size.
_SINGLE_ROUNDING = 64 * float(np.finfo(np.float32).eps)


def is_single_precision(scores: Array) -> bool:
    """Whether these doubles seem to have come from a model that works in single precision."""
    with np.errstate(over="ignore"):
        return bool(np.array_equal(scores, scores.astype(np.float32)))


def least_tied(thresholds: Array | float, is_single: bool) -> Array:
    """The least score that ties with each threshold."""
    if not is_single:
        return lowered(thresholds)
    return np.asarray(thresholds * (1 - np.sign(thresholds) * _SINGLE_ROUNDING))
