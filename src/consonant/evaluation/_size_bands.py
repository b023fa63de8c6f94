"""Parting regions into bands by their size."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .._common.arrays import Array
from .._common.rounding import EPSILON

if TYPE_CHECKING:
    import pandas as pd

# Intervals of one width differ in size by the rounding of their ends: this share of an end at most.
_END_ROUNDING = 8 * EPSILON
_SIZE_ROUNDING = 1e-9  # for a volume, whose ends are not at hand


def size_bands(rows: pd.DataFrame, n_bands: int) -> Array:
    """Number the band of each line of one level, from the smallest regions up.

    Equal sizes share a band. Unbounded regions have one more, of their own.
    """
    sizes = rows["size"].to_numpy(dtype=float)
    is_bounded = np.isfinite(sizes)
    bands = np.full(len(sizes), n_bands)
    if is_bounded.any():
        ranks = _size_ranks(rows[is_bounded])
        bands[is_bounded] = _even_bands(np.bincount(ranks), n_bands)[ranks]
    return bands


def _size_ranks(rows: pd.DataFrame) -> Array:
    """Each size's place among the different ones. Sizes that only rounding parts are the same."""
    sizes = rows["size"].to_numpy(dtype=float)
    ends = np.abs(rows.filter(["low", "high"]).to_numpy(dtype=float))
    largest_end = np.max(ends, initial=0, where=np.isfinite(ends))
    distinct, ranks = np.unique(sizes, return_inverse=True)
    rounding = np.maximum(_SIZE_ROUNDING * distinct[1:], _END_ROUNDING * largest_end)
    is_step = np.diff(distinct) > rounding
    return np.asarray(np.append(0, np.cumsum(is_step))[ranks])


def _even_bands(counts: Array, n_bands: int) -> Array:
    """The band of each size, given how many rows have it."""
    bands = np.zeros(len(counts), dtype=int)
    start = 0
    for band in range(min(n_bands, len(counts))):
        n_bands_left = n_bands - band
        totals = np.cumsum(counts[start:])
        nearest_to_even = int(np.argmin(np.abs(totals - totals[-1] / n_bands_left))) + 1
        sparing_one_each = max(len(totals) - (n_bands_left - 1), 1)
        bands[start:] = band
        start += min(nearest_to_even, sparing_one_each)
    return bands
