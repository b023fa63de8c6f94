"""The rows with the largest keys, out of any number of pieces."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..._common.arrays import Array
from ...report import Rows


class Leaders:
    """Keeps so many rows, the largest key first. Of equal keys, the earlier row wins.

    With random keys, that is an even sample of all the rows.
    """

    def __init__(self, count: int) -> None:
        self._count = count
        self._keys = np.zeros(0)
        self.rows: Rows | None = None

    def offer(self, keys: Array, rows_at: Callable[[Array], Rows]) -> None:
        """A key of NaN keeps its row out. `rows_at` is asked only for rows that get in."""
        is_full = len(self._keys) == self._count
        entering = np.flatnonzero(keys > self._keys[-1] if is_full else ~np.isnan(keys))
        if not len(entering):
            return
        entering = entering[largest(keys[entering], self._count)]
        rows = rows_at(entering)
        if self.rows is not None:
            rows = self.rows.followed_by(rows)
        together = np.concatenate([self._keys, keys[entering]])
        kept = np.lexsort((rows.numbers, -together))[: self._count]
        self._keys = together[kept]
        self.rows = rows.take(kept)


def largest(keys: Array, count: int) -> Array:
    """The positions of the largest keys that are not NaN, in order."""
    order = np.argsort(-keys, kind="stable")[:count]
    return np.asarray(order[~np.isnan(keys[order])])
