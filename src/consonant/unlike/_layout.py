"""A table's columns as numbers and as text, read quickly whichever library holds them."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import narwhals as nw
import numpy as np

from .._common.arrays import Array
from .._common.protocols import TableLike
from ..data import (
    Series,
    as_floats,
    as_frame,
    column_names,
    columns,
    count_rows,
    is_pandas,
    kind_of,
)

MEASURED = ("number", "date", "duration", "time")
IGNORED = "ignored"  # the kind of a column of lists, say

_BLOCK_CELLS = 1 << 21  # 16 MB of floats
_FEWEST_BLOCK_ROWS = 4096  # each block of a wide frame costs a visit to every column
_FEW_ROWS = 64  # up to which a frame is read faster as one table of objects than by column
_UNREADABLE = (TypeError, ValueError, OverflowError)


@dataclass(frozen=True)
class Block:
    """Some rows. `unread` has the positions of the columns that no longer hold their kind."""

    numbers: Array  # rows × measured columns, with times in days and NaN for gaps
    texts: list[Array]
    unread: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Layout:
    """Each column's name, or its position in an array, and its kind."""

    names: list[Hashable]
    kinds: list[str]

    @classmethod
    def of(cls, sample: TableLike) -> Self:
        frame = as_frame(sample)
        if frame is not None:
            return cls(column_names(sample) or [], list(map(_kind_in_frame, frame.iter_columns())))
        kinds = list(
            map(_kind_of_cells, columns(np.asarray(sample) if is_pandas(sample) else sample))
        )
        return cls(list(range(len(kinds))), kinds)

    @cached_property
    def measured(self) -> list[int]:
        return [at for at, kind in enumerate(self.kinds) if kind in MEASURED]

    @cached_property
    def textual(self) -> list[int]:
        return [at for at, kind in enumerate(self.kinds) if kind == "text"]

    @cached_property
    def is_numeric(self) -> bool:
        return all(kind == "number" for kind in self.kinds)

    def blocks(self, X: TableLike) -> Iterator[Block]:
        """All of X, without ever copying much of it."""
        n_rows = count_rows(X)
        size = max(_BLOCK_CELLS // len(self.kinds), _FEWEST_BLOCK_ROWS)
        if n_rows <= size:
            yield self.read(X)
            return
        rows = X.iloc if is_pandas(X) else X
        for start in range(0, n_rows, size):
            yield self.read(rows[start : start + size])

    def read(self, X: TableLike) -> Block:
        """X has these columns, in this order."""
        if self.is_numeric:
            try:
                return Block(_as_matrix(X, len(self.kinds)), [])
            except _UNREADABLE:
                pass
        frame = None if is_pandas(X) and len(X) <= _FEW_ROWS else as_frame(X)
        if frame is None:
            table = np.asarray(X, dtype=None if isinstance(X, np.ndarray) else object)
            return self._read_cells(list(table.reshape(len(table), -1).T), len(table))
        pairs = zip(frame.iter_columns(), self.kinds, strict=True)
        cells = [np.empty(0) if kind == IGNORED else _cells(series) for series, kind in pairs]
        return self._read_cells(cells, len(frame))

    def _read_cells(self, cells: list[Array], n_rows: int) -> Block:
        numbers = np.full((n_rows, len(self.measured)), np.nan, order="F")
        unread = set()
        for column, at in enumerate(self.measured):
            try:
                numbers[:, column] = _as_measured(cells[at], self.kinds[at])
            except _UNREADABLE:
                unread.add(at)
        return Block(numbers, [cells[at] for at in self.textual], frozenset(unread))


def _as_matrix(X: TableLike, n_columns: int) -> Array:
    table = X.to_numpy() if hasattr(X, "to_numpy") else np.asarray(X)
    if table.dtype.kind != "f":
        table = table.astype(float)
    return np.asarray(table.reshape(len(table), n_columns))


def _cells(series: Series) -> Array:
    if series.dtype in (nw.Int128, nw.UInt128):  # which NumPy lacks
        series = series.cast(nw.Float64)
    return np.asarray(series.to_numpy())


def _as_measured(cells: Array, kind: str) -> Array:
    if kind == "number" and cells.dtype.kind not in "mM":
        with suppress(TypeError):  # pandas' NA, which is tidied below
            return cells.astype(float, copy=False)
    [tidied] = columns(cells[:, None])
    is_empty = tidied.dtype.kind == "f" and np.isnan(tidied).all()
    if kind_of(tidied) != kind and not is_empty:
        raise TypeError(f"the column no longer holds a {kind}")
    return as_floats(tidied)


def _kind_in_frame(series: Series) -> str:
    dtype = series.dtype
    if dtype.is_numeric() or dtype == nw.Boolean:
        return "number"
    if dtype in (nw.String, nw.Categorical, nw.Enum):
        return "text"
    if dtype.is_temporal() or dtype == nw.Object:
        return _kind_of_cells(columns(series.to_frame().to_native())[0])
    return IGNORED


def _kind_of_cells(cells: Array) -> str:
    if cells.dtype == object and not all(isinstance(cell, Hashable) for cell in cells):
        return IGNORED
    return kind_of(cells)
