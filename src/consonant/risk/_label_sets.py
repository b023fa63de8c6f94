"""Reading y as a set of labels for each row, in whichever form it comes."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np

from .._common.arrays import Array
from .._common.protocols import TableLike, VectorLike
from ..data import (
    as_labels,
    check_labels,
    column_names,
    distinct,
    is_sparse,
    listed,
    missing,
    positions,
)

_COLLECTIONS = (set, frozenset, list, tuple, np.ndarray)


@dataclass(frozen=True)
class LabelSets:
    """`matrix` is rows × labels, true where the row has the label.

    `is_matrix` says whether y came so, which gives its labels an order. They have no names if it
    was a bare matrix, and are then 0, 1, 2 and so on.
    """

    matrix: Array
    labels: Array
    is_matrix: bool
    has_names: bool = True

    @classmethod
    def of(cls, y: TableLike | VectorLike | None, n_samples: int) -> Self:
        if y is None:
            raise ValueError("this requires y to be passed, but the target y is None")
        cells = _cells(y)
        if cells.dtype.kind == "c":
            raise ValueError("Complex data not supported")
        if len(cells) != n_samples:
            raise ValueError(f"X has {n_samples} rows, but y has {len(cells)}")
        if cells.ndim == 1:
            return cls._of_collections(_collections(cells))
        matrix = _indicators(cells)
        numbers = list(range(matrix.shape[1]))
        names = column_names(y) or numbers
        return cls(matrix, check_labels(names), is_matrix=True, has_names=names != numbers)

    @classmethod
    def _of_collections(cls, sets: list[list[Hashable]]) -> Self:
        members = as_labels(list(chain.from_iterable(sets)))
        if members.ndim != 1 or missing(members).any():
            raise ValueError("each row of y must hold plain labels, such as text, with no gaps")
        labels = distinct(members)
        matrix = np.zeros((len(sets), len(labels)), dtype=bool)
        rows = np.repeat(np.arange(len(sets)), [len(row) for row in sets])
        matrix[rows, positions(labels, members)] = True
        return cls(matrix, labels, is_matrix=False)

    def laid_out_as(self, labels: Array) -> tuple[Array, Array]:
        """The matrix with a column for each of these labels, and the columns that are left over."""
        if not self.has_names:
            if len(self.labels) != len(labels):
                raise ValueError(
                    f"y has {len(self.labels)} columns, but there are {len(labels)} labels"
                )
            return self.matrix, self.matrix[:, :0]
        found = positions(self.labels, labels)
        if self.is_matrix and (found < 0).any():
            raise ValueError(f"y lacks a column for the label {listed(labels[found < 0])}")
        # A label that no row has is at position −1, where this empty column goes.
        padded = np.pad(self.matrix, [(0, 0), (0, 1)])
        return padded[:, found], self.matrix[:, positions(labels, self.labels) < 0]


def _cells(y: TableLike | VectorLike) -> Array:
    """A matrix of indicators, or a vector with an object for each row."""
    if is_sparse(y):
        return np.asarray(y.toarray())
    if hasattr(y, "to_pylist") and column_names(y) is None:
        return _one_a_row(y.to_pylist())
    if hasattr(y, "to_list") and column_names(y) is None:
        return _one_a_row(y.to_list())
    if not isinstance(y, list | tuple):
        return np.atleast_1d(np.asarray(y))
    return _one_a_row(y)


def _one_a_row(rows: Iterable[object]) -> Array:
    """Lists of one length that hold only 0 and 1 are a matrix. Any others hold labels."""
    cells = np.fromiter(rows, dtype=object)
    if all(isinstance(row, list | tuple | np.ndarray) for row in cells):
        widths = {len(row) for row in cells}
        if len(widths) == 1 and 0 not in widths:
            table = np.array(cells.tolist())
            if table.dtype.kind in "biuf" and np.isin(table, (0, 1)).all():
                return table
    return cells


def _collections(cells: Array) -> list[list[Hashable]]:
    n_plain = sum(not isinstance(cell, _COLLECTIONS) for cell in cells)
    if n_plain == len(cells):
        raise ValueError(
            f"y must have a list or a set of labels for each row, not {listed(cells[:1])}: split"
            " text into lists first, or use InductiveClassifier if each row has one label"
        )
    if n_plain:
        raise ValueError(
            f"y holds no list or set in {n_plain} of {len(cells)} rows: give an empty one for a row"
            " with no label, and leave out a row whose labels are unknown"
        )
    return [list(cell) for cell in cells]


def _indicators(cells: Array) -> Array:
    if cells.ndim != 2 or not cells.shape[1]:
        raise ValueError(f"y must have a column for each label, not shape {cells.shape}")
    if cells.dtype == bool:
        return cells
    if cells.dtype.kind not in "iu" and missing(cells.ravel()).any():
        raise ValueError("y has gaps (NaN): fill them with 0 or 1, or leave those rows out")
    is_one = np.asarray(cells == 1)
    if (is_one | (cells == 0)).all():
        return is_one
    # As in scikit-learn, any two whole numbers will do, such as −1 and 1.
    values = distinct(cells.ravel())
    if len(values) != 2 or values.dtype.kind not in "if" or (values % 1).any():
        raise ValueError(
            f"Unknown label type: a matrix y holds 0 and 1, but this has {listed(values)}; labels"
            " by name go in a list, with a set for each row"
        )
    return np.asarray(cells == values[1])
