"""Rows that name their own columns, as a service gets them: dicts and pandas series."""

from __future__ import annotations

import sys
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, TypeAlias, TypeGuard

import numpy as np

from ..values._labels import listed
from ._pandas import as_index, is_pandas
from ._rows import is_sparse

if TYPE_CHECKING:
    import pandas as pd

Record: TypeAlias = Mapping[Hashable, object]
Cells: TypeAlias = dict[Hashable, list[object]]  # each column's values


def is_series(X: object) -> TypeGuard[pd.Series]:
    """Whether X is pandas' own series."""
    return isinstance(X, getattr(sys.modules.get("pandas"), "Series", ()))


def is_named_row(X: object, names: Sequence[Hashable]) -> bool:
    """Whether X is a series that is labelled by a table's columns, as ``frame.iloc[i]`` is."""
    if not (names and is_series(X)):
        return False
    if any(isinstance(name, str) and name in X.index for name in names):
        return True
    # Numbers may as well label the rows of one column, so these must match exactly.
    return len(X) == len(names) and set(X.index) == set(names)


def are_records(X: object, names: Sequence[Hashable]) -> bool:
    """Whether X is a dict, a series with these labels, or a list of either.

    An empty list is, if there are columns to give it.
    """
    if isinstance(X, list | tuple) and not X:
        return bool(names)
    first = X[0] if isinstance(X, list | tuple) else X
    if isinstance(first, Mapping):
        return not is_sparse(first)  # one format of sparse matrix is a dict
    return is_named_row(first, names)


def row_index(X: object, names: Sequence[Hashable] | None) -> pd.Index | None:
    """What pandas calls each row of X, for a model with these columns; None if nothing."""
    if not (names and are_records(X, names)):
        return X.index if is_pandas(X) else None
    if isinstance(X, Mapping):
        return _shared_index(named_values(X, names))
    rows = X if isinstance(X, list | tuple) else [X]
    labels = [row.name for row in rows if is_series(row) and row.name is not None]
    return as_index(labels) if rows and len(labels) == len(rows) else None


def _shared_index(columns: Record) -> pd.Index | None:
    """Columns are paired by position, so series that pandas would pair otherwise are refused."""
    indexes = [column.index for column in columns.values() if is_series(column)]
    if not indexes or not all(map(is_vector, columns.values())):
        return None
    if not all(index.equals(indexes[0]) for index in indexes):
        raise ValueError(
            "X's columns are series with different indexes: give pandas.DataFrame(X) to pair them"
            " by those, or lists to pair them by position"
        )
    return indexes[0]


def named_values(X: Record, names: Sequence[Hashable]) -> Record:
    """What X has for each of these columns, under the column's own name."""
    return {name: X[key] for name in names if (key := _key_for(name, X)) in X}


def is_vector(value: object) -> TypeGuard[Sequence[object]]:
    """Whether this is a list, an array or any library's series."""
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, list | tuple | range) or hasattr(value, "to_list")


def cells_of_rows(X: object, names: Sequence[Hashable]) -> Cells:
    """The named columns of one record or a list of them, without any that all the rows lack."""
    given = X if isinstance(X, list | tuple) else [X]
    rows = [_as_record(row, position) for position, row in enumerate(given)]
    cells = {}
    for name in names:
        key = _key_for(name, rows[0]) if rows else name
        values = [row[key] for row in rows if key in row]
        if len(values) == len(rows):
            cells[name] = values
        elif values:
            position = next(at for at, row in enumerate(rows) if key not in row)
            raise ValueError(
                f"row {position} lacks the column {name!r}, which X had in fit; give None for a gap"
            )
    return cells


def cells_of_columns(X: Record, names: Sequence[Hashable]) -> Cells:
    """The named columns of a dict of vectors."""
    given = named_values(X, names)
    cells = {name: list(vector) for name, vector in given.items() if is_vector(vector)}
    lengths = sorted({len(values) for values in cells.values()})
    if len(lengths) > 1:
        raise ValueError(f"X's columns must be equally long, but have {listed(lengths)} values")
    return cells


def _key_for(name: Hashable, row: Record) -> Hashable:
    """JSON's keys are text, even for a frame whose columns are numbered."""
    return str(name) if name not in row and str(name) in row else name


def _as_record(row: object, position: int) -> Record:
    if isinstance(row, Mapping):
        return row
    if not is_series(row):
        raise ValueError(
            f"row {position} must be a dict, as the first is, not {type(row).__name__}"
        )
    record = dict(zip(row.index.tolist(), row.tolist(), strict=True))
    if len(record) < len(row):
        repeated = row.index[row.index.duplicated()].unique()
        raise ValueError(f"row {position} has more than one value for {listed(repeated)}")
    return record
