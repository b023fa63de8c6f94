"""Looking at a frame's columns, whichever library holds them."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TypeAlias

import narwhals as nw
import numpy as np
import pandas as pd
from narwhals.typing import IntoSeries

from .._common.arrays import Array
from .._common.protocols import TableLike, VectorLike
from ..data import as_frame, column_names, listed, names_time

Columns: TypeAlias = dict[Hashable, Array]

_TIME_TYPES = ("datetime64", "datetime", "date", "period")


def native_column(X: TableLike, name: Hashable) -> VectorLike:
    """In the type of X's own library, which keeps a time zone."""
    frame = as_frame(X)
    if frame is None:
        raise TypeError(f"X must be a frame with the column {name!r}, not {type(X).__name__}")
    if name not in frame.columns:
        raise ValueError(f"X has no column {name!r}; it has {listed(frame.columns)}")
    column: VectorLike = frame[:, frame.columns.index(name)].to_native()
    return column


def values_of(X: TableLike, name: Hashable) -> Array:
    """Floats with NaN for gaps, or else text with the empty text for gaps."""
    column = nw.from_native(native_column(X, name), series_only=True)  # type: ignore[call-overload]
    return _values(column)


def _values(column: nw.Series[IntoSeries]) -> Array:
    if column.dtype.is_numeric():
        return np.asarray(column.cast(nw.Float64).to_numpy(), dtype=float)
    cells = pd.Series(column.to_list(), dtype=object)
    return np.asarray(cells.map(str).where(cells.notna(), ""), dtype=object)


def columns_of(X: TableLike, without: Hashable = None) -> Columns:
    """In one pass, since finding a column by its name takes longer the more there are."""
    frame = as_frame(X)
    if frame is None:
        return {}
    named = zip(frame.columns, frame.iter_columns(), strict=True)
    return {name: _values(column) for name, column in named if name != without}


def is_text(values: Array) -> bool:
    return values.dtype.kind == "O"


def is_whole(values: Array) -> bool:
    """Whether these are whole numbers with no gaps."""
    return not is_text(values) and bool(np.all(np.isfinite(values) & (values == np.round(values))))


def codes_of(*columns: Array) -> Array:
    """Each row's position among the distinct combinations, in their sorted order."""
    codes = np.zeros(len(columns[0]), dtype=np.intp)
    for values in columns:
        own, found = pd.factorize(values, sort=True, use_na_sentinel=False)
        codes, _ = pd.factorize(codes * len(found) + own, sort=True)
    return codes


def n_distinct(*columns: Array) -> int:
    """How many combinations of values occur."""
    return int(codes_of(*columns).max(initial=-1)) + 1


def time_index(X: TableLike) -> Hashable | None:
    """Name the level of a pandas frame's index that holds times, if any does.

    Parameters
    ----------
    X : frame of shape (n_samples, n_features)
        The rows.

    Returns
    -------
    str or None
        Its name, or "index" if it has none.
    """
    level = _level_of_times(X)
    if level is None:
        return None
    name: Hashable = "index" if level.name is None else level.name
    return None if name in (column_names(X) or []) else name


def with_time_column(X: TableLike, time: Hashable) -> TableLike:
    """Make a pandas index of times the column of times, if that is lacking.

    Parameters
    ----------
    X : frame of shape (n_samples, n_features)
        The rows.
    time : str
        The column's name.

    Returns
    -------
    frame
        X itself, unless it has such an index and no such column.
    """
    level = _level_of_times(X)
    if level is None or time is None or time in (column_names(X) or []):
        return X
    assert isinstance(X, pd.DataFrame)
    dated: TableLike = pd.concat([level.to_series(X.index, time), X], axis=1)
    return dated


def _level_of_times(X: TableLike) -> pd.Index | None:
    """Typed as times, or else named so; `find_time` then sees whether it reads as such."""
    if not isinstance(X, pd.DataFrame):
        return None
    levels = map(X.index.get_level_values, range(X.index.nlevels))
    found = (each for each in levels if each.inferred_type in _TIME_TYPES or names_time(each.name))
    return next(found, None)
