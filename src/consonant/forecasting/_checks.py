"""Checks of what a user gives a tracker or a forecaster."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from numbers import Integral
from typing import TypeAlias

import numpy as np
import pandas as pd

from .._common.arrays import Array
from .._common.protocols import TableLike, VectorLike
from ..data import Times, are_records, cells_of_rows, column_names, is_vector, listed, refuse_times
from .tracking._tracking import LARGEST_VALUE

Columns: TypeAlias = TableLike | Mapping[str, VectorLike | Times]

# What is pending grows with the square of the horizon: here, to about 1 GB for one series.
LONGEST_HORIZON = 1000
LONGEST_SERIES = 500_000  # periods: 57 years of hours, which take a few minutes
_LONGEST_SEASON = 10_000  # a year of hours fits


def check_horizon(horizon: object) -> int:
    return _checked_count(horizon, "the horizon", LONGEST_HORIZON)


def check_season(season: object) -> int:
    return _checked_count(season, "the season", _LONGEST_SEASON)


def column_of(table: Columns, name: Hashable) -> VectorLike | Times:
    """In a pandas frame it may be a level of the index."""
    names = names_in(table)
    if names.count(name) > 1:
        raise ValueError(f"the table has several columns named {name!r}")
    if name in names:
        return table[name]  # type: ignore[index]
    if isinstance(table, pd.DataFrame) and name in table.index.names:
        level: VectorLike = table.index.get_level_values(name)
        return level
    raise ValueError(f"the table has no column {name!r}; it has {listed(names)}")


def as_columns(rows: Columns, names: list[str]) -> Columns:
    """One row as a dict or a series, or a list of such, as a frame. Any table passes."""
    is_dict_of_columns = isinstance(rows, Mapping) and any(
        is_vector(rows.get(name)) or isinstance(rows.get(name), Times) for name in names
    )
    if is_dict_of_columns or not are_records(rows, names):
        return rows
    cells = cells_of_rows(rows, names)
    if lacking := [name for name in names if name not in cells]:
        raise ValueError(f"the new rows lack the column {listed(lacking)}")
    table: Columns = pd.DataFrame(cells)
    return table


def names_in(table: Columns) -> list[Hashable]:
    names = list(table) if isinstance(table, Mapping) else column_names(table)
    if names is None:
        raise TypeError(f"expected a frame with named columns, not {type(table).__name__}")
    return list(names)


def numbers_with_gaps(values: object, name: str) -> Array:
    """Floats of any shape, with NaN for every kind of gap."""
    array = np.asarray(values)
    refuse_times(array, name)
    if array.dtype == object:
        array = np.where(pd.isna(array), np.nan, array)
    try:
        return array.astype(float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers: {error}") from None


def finite_or_missing(values: object, name: str) -> Array:
    numbers = numbers_with_gaps(values, name)
    if (np.abs(numbers) > LARGEST_VALUE).any():
        raise ValueError(f"{name} has a value that is infinite, or over {LARGEST_VALUE:g} in size")
    return numbers


def _checked_count(count: object, name: str, most: int) -> int:
    if isinstance(count, bool) or not isinstance(count, Integral):
        raise TypeError(f"{name} must be a whole number of periods, not {count!r}")
    if not 1 <= int(count) <= most:
        raise ValueError(f"{name} must be from 1 to {most:,} periods, not {int(count):,}")
    return int(count)
