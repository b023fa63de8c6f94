"""The k-th largest reach of `_brackets`, for scores in sample and many new rows at once.

One BLAS product orders the reciprocals (1 ∓ c_i) / e_i of the reaches. It is quick, but its
rounding follows the batch, and a region's end must equal that of the contour written out. So it
only picks the k-th row, whose reach is then found as any other is.
"""

from __future__ import annotations

import numpy as np

from ....._common.arrays import Array
from .._affine import reaches
from ._ridge_rows import Batch

GENTLE_SLOPE = 0.5  # under which no row is steep, and 1 ∓ c cancels no digits
_PRODUCT_ERROR_STEPS = 1 << 16  # from one float to the next; rounding takes about one a column


def picked_reaches(batch: Batch, new_rows: Array, old_rows: Array, k: int) -> tuple[Array, Array]:
    """(below, above) × new rows, for gentle slopes; and where two rows are too close to tell."""
    old = batch.old
    coordinates = batch.projection.coordinates.take(new_rows, axis=0)
    growth = 1 + batch.projection.leverage.take(new_rows)
    reciprocals = 1 / old.residuals[old_rows]
    scaled = old.coordinates[old_rows].T * reciprocals
    values = coordinates @ np.hstack([-scaled, scaled])
    values += np.tile(reciprocals, 2)
    # Each new row has a line for each side.
    places, is_close = _places_of_kth_smallest(values.reshape(2 * len(new_rows), -1), k)

    found = np.empty((2, len(new_rows)))
    for side, picked in enumerate(old_rows[places].reshape(-1, 2).T):
        slope = np.einsum("jp,jp->j", coordinates, old.coordinates.take(picked, axis=0))
        found[side] = reaches(old.residuals.take(picked) * growth, slope)[side]
    return found, is_close[0::2] | is_close[1::2]


def _places_of_kth_smallest(values: Array, k: int) -> tuple[Array, Array]:
    """In each row of positive floats, which are overwritten; and whether another comes close.

    Positive floats sort as the integers with the same bits do. So each one's last bits can be given
    over to its place, and a plain sort, which is far quicker than `argsort`, carries that along.
    """
    n_columns = values.shape[1]
    place_bits = (1 << n_columns.bit_length()) - 1
    keys = values.view(np.int64)
    keys &= ~place_bits
    keys |= np.arange(n_columns)
    keys.sort(axis=1)
    kth = keys[:, k - 1]
    is_close = np.zeros(len(keys), dtype=bool)
    for beside in (k - 2, k):
        if 0 <= beside < n_columns:
            is_close |= np.abs(keys[:, beside] - kth) <= place_bits + _PRODUCT_ERROR_STEPS
    return kth & place_bits, is_close
