"""Comparing a candidate's score with those of its own bag."""

from typing import Any

import numpy as np

from .._common.arrays import Array

TIE_TOLERANCE = 1e-11


def lowered(own: Any, noise: float = 0.0) -> Array:
    """The least score that counts as a tie. Equal scores reached by different sums must tie."""
    own = np.asarray(own)
    return np.asarray(own * (1 - np.sign(own) * TIE_TOLERANCE) - noise)


def at_least(scores: Array, own: Any, noise: float = 0.0) -> Array:
    """Which scores are at least the candidate's, up to rounding."""
    if not np.iscomplexobj(scores):
        return np.asarray(scores >= lowered(own, noise))
    tied_or_above = at_least(scores.real, np.real(own), noise)
    above = ~at_least(np.real(own), scores.real, noise)
    return np.asarray(above | (tied_or_above & at_least(scores.imag, np.imag(own), noise)))
