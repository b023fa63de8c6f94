"""The columns of any X, one at a time, as pandas series."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from ..._common.arrays import Array
from ..._common.protocols import TableLike
from ...data import as_frame, count_rows, is_sparse, missing

_MOST_SPARSE_COLUMNS = 500
# What `pandas.api.types.infer_dtype` calls a column of Python objects.
_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")
_DATES = ("date", "datetime", "datetime64")


@dataclass(frozen=True)
class Column:
    """One feature. It is read when asked for, so that a large table is never copied whole."""

    key: Hashable  # its name in a frame, or else its position
    title: str
    cells: Callable[[], Array]

    def read(self) -> pd.Series:
        """As floats, as times, or as objects with None for gaps."""
        cells = self.cells()
        if cells.ndim > 1:  # polars gives a column of arrays or records as a table
            return pd.Series([None] * len(cells), dtype=object)
        if cells.dtype.kind in "iuf":
            return pd.Series(cells, dtype=float)
        if cells.dtype.kind in "mM":
            return pd.Series(cells)
        objects = pd.Series(np.where(missing(cells), np.array(None), cells), dtype=object)
        kind = pd.api.types.infer_dtype(objects, skipna=True)
        if kind in _NUMBERS:
            return objects.astype(float)
        if kind in _DATES:
            return pd.to_datetime(objects, utc=True, errors="coerce").dt.tz_localize(None)
        return objects if kind in ("string", "boolean") else objects.map(str, na_action="ignore")


def columns_of(X: TableLike) -> list[Column]:
    """Of a sparse matrix, only the fullest."""
    frame = as_frame(X)
    if frame is not None:
        return [Column(name, str(name), frame.get_column(name).to_numpy) for name in frame.columns]
    if is_sparse(X):
        by_column = X.tocsc()
        fullest = np.argsort(-np.diff(by_column.indptr), kind="stable")[:_MOST_SPARSE_COLUMNS]
        return [
            _numbered(position, lambda at: by_column[:, [at]].toarray().ravel())
            for position in sorted(fullest.tolist())
        ]
    cells = X if isinstance(X, np.ndarray) else np.asarray(X, dtype=object)
    table = np.asarray(cells).reshape(count_rows(X), -1)
    return [_numbered(position, lambda at: table[:, at]) for position in range(table.shape[1])]


def _numbered(position: int, cells_at: Callable[[int], Array]) -> Column:
    return Column(position, f"column {position}", partial(cells_at, position))
