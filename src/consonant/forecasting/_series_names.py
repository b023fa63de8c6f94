"""Which series each row of a table belongs to."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from .._common.arrays import Array
from ..data import listed
from ._checks import Columns, column_of

SeriesColumns: TypeAlias = str | Sequence[str] | None

_NAMED_SERIES = 3


def series_columns(series: SeriesColumns) -> list[str]:
    if series is None:
        return []
    return list(dict.fromkeys(series)) if isinstance(series, list | tuple) else [series]  # type: ignore[list-item]


def names_of_rows(table: Columns, columns: list[str], n_rows: int) -> pd.DataFrame:
    """With no columns, every row is of the one series that has no name."""
    cells = {name: np.asarray(column_of(table, name)) for name in columns}
    return pd.DataFrame(cells, index=range(n_rows))


def numbered(names: pd.DataFrame) -> tuple[pd.DataFrame, Array]:
    """The distinct names in sorted order, and the position among them of each row's."""
    if names.columns.empty:
        return pd.DataFrame(index=range(1)), np.zeros(len(names), dtype=np.intp)
    codes = names.groupby(list(names.columns), dropna=False).ngroup().to_numpy()
    _, first_rows = np.unique(codes, return_index=True)
    return names.iloc[first_rows].reset_index(drop=True), codes


def spelt_as_known(names: pd.DataFrame, known: pd.DataFrame) -> pd.DataFrame:
    """A file gives as text the shop 7 that a frame gave as a number, and it is the same shop."""
    respelt = names.copy()
    for column in names:
        by_text = {str(name): name for name in known[column].dropna()}
        respelt[column] = [by_text.get(str(name), name) for name in names[column]]
    return respelt


def index_names(values: object) -> pd.DataFrame | None:
    """None unless this is a frame whose index is more than a count of its rows."""
    if not isinstance(values, pd.DataFrame) or isinstance(values.index, pd.RangeIndex):
        return None
    return values.index.to_frame(index=False)


def in_order_of(names: pd.DataFrame | None, values: object) -> object:
    """A pandas object is matched by its labels, unless none of them names a series."""
    if names is None or names.columns.empty or not isinstance(values, pd.Series | pd.DataFrame):
        return values
    labels = names.set_index(list(names.columns)).index
    unknown = [label for label in values.index if label not in labels]
    if (
        len(unknown) == len(values)
        or isinstance(values.index, pd.RangeIndex)
        or not labels.is_unique
    ):
        return values
    if unknown:
        raise ValueError(
            f"no series is named {listed(unknown)}; to match by position, pass an array"
        )
    return values.reindex(labels)  # a series that is left out has NaN


def in_words(names: pd.DataFrame, which: Array) -> str:
    """A few of the series, for a message."""
    if names.columns.empty:
        return "the series"
    rows = names.iloc[which[: _NAMED_SERIES + 1]].itertuples(index=False)
    joined: list[Hashable] = [" / ".join(map(str, row)) for row in rows]
    if len(which) == 1:
        return f"the series {joined[0]!r}"
    return f"{len(which):,} series ({listed(joined, _NAMED_SERIES)})"
