"""The columns within which a conditional promise holds: text as categories, a number as itself."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import narwhals as nw
import numpy as np

from .._common.arrays import Array
from .._common.protocols import TableLike
from .checks._categories import check_categories
from .containers._building import column_values
from .containers._columns import as_floats, columns, kind_of
from .containers._frames import Series, as_frame
from .containers._rows import count_rows, is_sparse
from .values._labels import distinct, listed, positions

# A column's name or position, several of them, or a function of X that gives a table.
ConditionalRule: TypeAlias = Hashable | Sequence[Hashable] | Callable[[TableLike], TableLike]

# The work for one new row grows as the cube of this.
MOST_FEATURES = 64


def conditional_columns(rule: ConditionalRule) -> list[Hashable]:
    """The names or positions that a rule lists; none if it is a function."""
    if rule is None or callable(rule):
        return []
    given = np.atleast_1d(np.asarray(rule, dtype=object))
    keys = [key.item() if isinstance(key, np.generic) else key for key in given]
    if not (keys and all(type(key) in (str, int) for key in keys)):
        raise TypeError(
            "conditional is a column's name, a list of names, or a function of X that gives a"
            " matrix; for an array of categories, use by="
        )
    return list(dict.fromkeys(keys))


@dataclass(frozen=True)
class Covariates:
    """Named columns of some rows. A column of floats holds numbers, and any other categories."""

    names: list[Hashable]
    columns: list[Array]

    @classmethod
    def read(cls, rule: ConditionalRule, X: TableLike) -> Self:
        if not callable(rule):
            return cls._of_table(X, conditional_columns(rule))
        table = rule(X)
        if as_frame(table) is None and not is_sparse(table):
            table = _as_matrix(table)
        shape: tuple[int, ...] = getattr(table, "shape", ())
        n_samples = count_rows(X)
        if len(shape) != 2 or shape[0] != n_samples or not shape[1]:
            raise ValueError(
                f"conditional must give a row of features for each of the {n_samples:,} rows, but"
                f" gave the shape {shape}"
            )
        return cls._of_table(table, None)

    @classmethod
    def _of_table(cls, table: TableLike, keys: list[Hashable] | None) -> Self:
        frame = as_frame(table)
        if frame is None:
            matrix = table.tocsc() if is_sparse(table) else _as_matrix(table)
            available: list[Hashable] = list(range(matrix.shape[1]))
        else:
            available = list(frame.columns)
        names = available if keys is None else keys
        _refuse_too_many(len(names), names)
        if absent := [name for name in names if name not in available]:
            found = listed(available) if frame is not None else f"only {len(available)} positions"
            raise ValueError(f"conditional names {listed(absent)}, but X has {found}")
        places = [available.index(name) for name in names]
        if frame is not None:
            return cls(names, [_series_values(frame[:, place]) for place in places])
        chosen = matrix[:, places].toarray() if is_sparse(matrix) else matrix[:, places]
        return cls(names, [_array_values(column) for column in chosen.T])

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        by_column = zip(*(part.columns for part in parts), strict=True)
        return cls(parts[0].names, [np.concatenate(pieces) for pieces in by_column])

    def column(self, name: Hashable) -> Array:
        return self.columns[self.names.index(name)]

    def take(self, rows: Array) -> Self:
        return type(self)(self.names, [column[rows] for column in self.columns])


@dataclass(frozen=True, eq=False)
class CovariateCoding:
    """How each column becomes features. `categories` is None for a column of numbers."""

    names: list[Hashable]
    categories: list[Array | None]

    @classmethod
    def of(cls, covariates: Covariates) -> Self:
        """Refuses columns that make too many features."""
        categories: list[Array | None] = []
        counts = []
        for column in covariates.columns:
            if column.dtype.kind == "f":
                categories.append(None)
                counts.append(1 + int(np.isnan(column).any()))
            else:
                found = distinct(_as_categories(column))
                categories.append(found)
                counts.append(len(found) - 1)  # the constant stands for the last
        most = int(np.argmax(counts))
        cause = f" ({covariates.names[most]!r} has {counts[most] + 1:,} categories)"
        _refuse_too_many(sum(counts), covariates.names, cause if counts[most] > 2 else "")
        return cls(covariates.names, categories)

    def coded(self, covariates: Covariates) -> Array:
        """Rows × columns: a number or NaN, or a category's position, which is −1 if it is new."""
        if set(covariates.names) != set(self.names):
            raise ValueError(
                f"conditional gave the columns {listed(covariates.names)} for these rows, but"
                f" {listed(self.names)} in calibration; it must always give the same ones"
            )
        coded = [
            _as_numbers(covariates.column(name), name)
            if categories is None
            else positions(categories, _as_categories(covariates.column(name)))
            for name, categories in zip(self.names, self.categories, strict=True)
        ]
        return np.column_stack(coded).astype(float)

    def features(self, coded: Array, calibration: Array) -> Array:
        """An indicator for each category and for a new one; each number, and whether it is a gap.

        A gap is filled with a value from the `calibration` rows, which keeps the column's scale.
        """
        parts = []
        for place, categories in enumerate(self.categories):
            column = coded[:, place, None]
            if categories is None:
                fill = np.nan_to_num(np.fmin.reduce(calibration[:, place]))
                parts += [np.where(np.isnan(column), fill, column), np.isnan(column)]
            else:
                parts.append(column == np.arange(-1, len(categories)))
        return np.hstack(parts, dtype=float)


def _refuse_too_many(n_features: int, names: list[Hashable], cause: str = "") -> None:
    if n_features > MOST_FEATURES:
        raise ValueError(
            f"the conditional columns {listed(names)} make {n_features:,} features{cause}, and the"
            f" limit is {MOST_FEATURES}: use fewer columns, or merge rare categories. One column"
            " with many categories can be calibrated apart instead (mondrian=, or --by)"
        )


def _as_matrix(table: TableLike) -> Array:
    """A list may mix text and numbers, which NumPy would turn all into text."""
    matrix = np.asarray(table, dtype=None if isinstance(table, np.ndarray) else object)
    return matrix[:, None] if matrix.ndim == 1 else matrix


def _series_values(series: Series) -> Array:
    if series.dtype in (nw.Categorical, nw.Enum):  # whose numbers are categories too
        return np.fromiter(column_values(series), dtype=object, count=len(series))
    return _array_values(series.to_numpy())


def _array_values(values: Array) -> Array:
    """Booleans, dates and durations are numbers."""
    (column,) = columns(values[:, None])
    return column if kind_of(column) == "text" else as_floats(column)


def _as_categories(values: Array) -> Array:
    return np.asarray(check_categories(values, len(values), "conditional"))


def _as_numbers(values: Array, name: Hashable) -> Array:
    numbers = _array_values(values)
    if numbers.dtype.kind != "f":
        raise ValueError(f"the conditional column {name!r} held numbers, but now holds text")
    if np.isinf(numbers).any():
        raise ValueError(f"the conditional column {name!r} holds an infinite number")
    return numbers
