"""Evening out skewed columns for extra trees.

Extra trees draw each split uniformly over a column's range, so in a skewed column most splits fall
among a few large values. Here a column is mapped to about its ranks, by straight lines between a
few of its quantiles, the *knots*. Sparse tables stay as they are.
"""

from __future__ import annotations

import numpy as np

from .._common.arrays import Array
from ..data import Matrix, dense

_N_QUANTILES = 8
_RANKS = (np.arange(_N_QUANTILES) + 0.5) / _N_QUANTILES
# A further knot lies a whole range beyond each outer quantile. So far-off values stay far off, and
# trees can still set them apart.
_TAIL_LENGTH = 0.5
_HEIGHTS = np.concatenate([[_RANKS[0] - _TAIL_LENGTH], _RANKS, [_RANKS[-1] + _TAIL_LENGTH]])


def column_knots(features: Matrix) -> Array | None:
    """Columns × knots, which `evened` takes."""
    if not isinstance(features, np.ndarray):
        return None
    return np.array([_knots_of(column[np.isfinite(column)]) for column in features.T])


def evened(features: Matrix, knots: Array | None) -> Matrix:
    """Each column on its even scale. Gaps stay gaps."""
    if knots is None:
        return features
    table = dense(features)
    pairs = zip(table.T, knots, strict=True)
    return np.column_stack([np.interp(column, own, _HEIGHTS) for column, own in pairs])


def _knots_of(values: Array) -> Array:
    if not len(values):
        return np.zeros(len(_HEIGHTS))
    quantiles = np.quantile(values, _RANKS)
    span = np.ptp(values)
    return np.concatenate([[quantiles[0] - span], quantiles, [quantiles[-1] + span]])
