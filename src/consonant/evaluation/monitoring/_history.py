"""What a monitor keeps of each row."""

from __future__ import annotations

from array import array
from typing import NamedTuple

import numpy as np

from ..._common.arrays import Array


class Lines(NamedTuple):
    """One entry for each row. The two counts are running totals, of the rows that count."""

    p_value: Array
    covered: Array
    size: Array
    evidence: Array
    n_counted: Array
    n_covered: Array


class History:
    """A table that takes more lines in a time that does not depend on how many it has."""

    def __init__(self, table: Array | None = None) -> None:
        self._cells = array("d")
        if table is not None:
            self._cells.frombytes(np.asarray(table, dtype=float).tobytes())

    def __len__(self) -> int:
        return len(self._cells) // len(Lines._fields)

    def append(self, lines: Lines) -> None:
        self._cells.frombytes(np.column_stack(lines).astype(float).tobytes())

    def table(self) -> Array:
        """Rows × the fields of `Lines`. It is a copy, since a view would stop the cells growing."""
        return np.array(self._cells).reshape(-1, len(Lines._fields))

    def totals(self) -> tuple[int, int]:
        """How many rows count so far, and how many of those were covered."""
        if not self._cells:
            return 0, 0
        return int(self._cells[-2]), int(self._cells[-1])
