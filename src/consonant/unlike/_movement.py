"""Which columns move with time, so that later rows are expected to differ in them."""

from __future__ import annotations

import numpy as np
from scipy.stats import rankdata

from .._common.arrays import Array
from ..data import missing
from ._layout import Block, Layout

# A correlation counts if it is this large, and this many standard errors from none. To take a
# steady column for a moving one only makes the check of it less keen, so neither is strict.
_LEAST_CORRELATION = 0.12
_STANDARD_ERRORS = 2.5
_CATEGORIES_TRIED = 8


def moving_columns(block: Block, layout: Layout) -> Array:
    """A mask of all the columns, from rows in the order of their times."""
    moves = np.zeros(len(layout.kinds), dtype=bool)
    moves[layout.measured] = _follow_order(block.numbers)
    for at, cells in zip(layout.textual, block.texts, strict=True):
        moves[at] = _follow_order(_indicators(cells)).any()
    return moves


def _indicators(cells: Array) -> Array:
    """Rows × common categories, and then when each row's category is seen in the other rows."""
    code_of: dict[object, int] = {}
    values = np.where(missing(cells), np.array(None), cells).tolist()
    codes = np.array([code_of.setdefault(value, len(code_of)) for value in values])
    counts = np.bincount(codes)
    common = np.argsort(-counts, kind="stable")[:_CATEGORIES_TRIED]
    # Where many categories come and go, as products do, no one of them shows it. But the mean
    # place of a category's odd rows then follows the places of its even ones.
    places = np.arange(len(codes))
    n_odd = np.bincount(codes[1::2], minlength=len(counts))
    sums = np.bincount(codes[1::2], places[1::2], minlength=len(counts))
    mean_places = np.divide(sums, n_odd, out=np.full(len(counts), np.nan), where=n_odd > 0)
    seen_at = np.where(places % 2 == 0, mean_places[codes], np.nan)
    return np.column_stack([codes[:, None] == common, seen_at])


def _follow_order(values: Array) -> Array:
    """Whether each column has a trend, or is like the row before, as one with seasons is."""
    n_rows = len(values)
    ranks = rankdata(values, axis=0, nan_policy="omit")
    is_known = ~np.isnan(ranks)
    middle = (np.count_nonzero(is_known, axis=0) + 1) / 2
    centred = np.where(is_known, ranks - middle, 0)
    norms = np.linalg.norm(centred, axis=0)
    centred /= np.where(norms > 0, norms, 1)
    places = np.arange(n_rows) - (n_rows - 1) / 2
    trend = places @ centred / np.linalg.norm(places)
    persistence = np.sum(centred[1:] * centred[:-1], axis=0)
    least = max(_LEAST_CORRELATION, _STANDARD_ERRORS / np.sqrt(n_rows))
    return np.asarray(np.maximum(np.abs(trend), persistence) > least)
