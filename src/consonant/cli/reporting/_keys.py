"""How much each row matters, for each of the report's lists. NaN keeps a row off a list."""

from __future__ import annotations

import numpy as np

from ..._common.arrays import Array
from ..._common.sides import Side
from ...report import Rows

_ALIKE = 0.02  # sizes within this share of each other single out no row


def sizes_of(prediction: Array, low: Array, high: Array, side: Side | None) -> Array:
    """As `Rows.size` has them."""
    if side is not None:
        return np.asarray(np.abs((high if side == "upper" else low) - prediction))
    widths = high - low
    return np.asarray(widths if widths.ndim == 1 else widths.prod(axis=1))


def reach(rows: Rows, side: Side | None) -> Array:
    """Without an event, the risk in a number is how far it may go. No limit is no news."""
    assert rows.low is not None and rows.high is not None
    ends = -rows.low if side == "lower" else rows.high
    return np.where(np.isfinite(ends), ends, np.nan)


def distance_missed(rows: Rows) -> Array:
    """With several targets, the largest as a share of its range."""
    assert rows.low is not None and rows.high is not None and rows.y is not None
    distances = np.maximum(rows.low - rows.y, rows.y - rows.high)
    if distances.ndim > 1:
        with np.errstate(divide="ignore", invalid="ignore"):
            distances = (distances / (rows.high - rows.low)).max(axis=1)
    return np.where(distances > 0, distances, np.nan)


def stand_out(widest: Rows, least_size: float) -> bool:
    """Whether the widest regions are any wider than the narrowest."""
    return bool(widest.size[0] > least_size * (1 + _ALIKE))
