"""Distances that are the same in any batch.

scikit-learn finds Euclidean and cosine distances from a matrix product, as in
``|a − b|² = |a|² − 2 a·b + |b|²``. That is fast, but its rounding follows the batch, and equal rows
need not come out at 0. So it only shortlists neighbours, whose distances are then found here.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from sklearn.preprocessing import normalize

from ..._common.arrays import Array, chunks
from ...data import Matrix

# The name of a scikit-learn metric, or a function of two rows.
Metric: TypeAlias = str | Callable[[Array, Array], float]

EUCLIDEAN = ("euclidean", "l2", "minkowski")
BY_PRODUCTS = (*EUCLIDEAN, "cosine")
# How far a product may move a squared distance, as a share of the rows' squared lengths. It is
# some 450 roundings, and the errors of a long sum grow as the square root of its length.
PRODUCT_ERROR = 1e-13

_CHUNK_CELLS = 1 << 16  # both rows of each pair and their difference stay in cache
_SPARSE_CHUNK_FACTOR = 8  # each sparse operation has a high fixed cost, so its chunks are larger


def squared_lengths(features: Matrix) -> Array:
    """Each row's sum of squares."""
    squares = features**2 if isinstance(features, np.ndarray) else features.power(2)
    return np.ravel(squares.sum(axis=1))


def pair_distances(
    metric: Metric, left: Matrix, left_rows: Array, right: Matrix, right_rows: Array
) -> Array:
    """The distance from each ``left[left_rows[i]]`` to ``right[right_rows[i]]``.

    The metric is one of `BY_PRODUCTS`. Equal rows are at exactly 0, and d(a, b) is d(b, a).
    """
    if metric in EUCLIDEAN or not len(left_rows):
        return _euclidean(left, left_rows, right, right_rows)
    # For rows of length 1, |a − b|² = 2 − 2 cos, so the cosine distance 1 − cos is half of it.
    chords = _euclidean(normalize(left), left_rows, normalize(right), right_rows)
    # A row of zeros has no angle. scikit-learn puts it at distance 1 from every row.
    left_is_zero = (squared_lengths(left) == 0)[left_rows]
    right_is_zero = (squared_lengths(right) == 0)[right_rows]
    return np.where(left_is_zero | right_is_zero, 1.0, chords**2 / 2)


def _euclidean(left: Matrix, left_rows: Array, right: Matrix, right_rows: Array) -> Array:
    squares = np.empty(len(left_rows))
    for part in chunks(len(left_rows), cells_per_row(left), cells=_CHUNK_CELLS):
        if isinstance(left, np.ndarray):
            gaps = left.take(left_rows[part], axis=0) - right.take(right_rows[part], axis=0)
            squares[part] = np.einsum("ij,ij->i", gaps, gaps)
        else:
            squares[part] = squared_lengths(left[left_rows[part]] - right[right_rows[part]])
    return np.sqrt(squares)


def cells_per_row(features: Matrix) -> int:
    """What a row counts for in a chunk."""
    if isinstance(features, np.ndarray):
        return int(features.shape[1])
    return int(features.nnz // max(features.shape[0], 1) // _SPARSE_CHUNK_FACTOR)
