"""Rows to be written."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ..._common.arrays import Array
from .._table import Table
from ..shown._places import NO_LIMITS, Limits

EXACT_INTEGERS = 2**53  # up to here, a float holds every integer


@dataclass(frozen=True)
class Piece:
    """Some rows of a table that is to be written.

    Parameters
    ----------
    header : list of str
        The columns' names.
    columns : list of pandas.Series
        Their cells.
    n_inputs : int, default=0
        How many of the first columns are the user's own.
    is_from_text : bool, default=False
        Whether those came from a text file, which has no types.
    whole : tuple of int, default=()
        The positions of columns of floats that hold whole numbers, or else infinity. They are
        written as integers, except in a format that gives each column one type.
    limits : (float, float), default=(-inf, inf)
        The least and the greatest outcome, which no rounded answer passes.
    """

    header: list[str]
    columns: list[pd.Series]
    n_inputs: int = 0
    is_from_text: bool = False
    whole: tuple[int, ...] = ()
    limits: Limits = NO_LIMITS

    @classmethod
    def of_frame(cls, frame: pd.DataFrame) -> Self:
        """Take a frame's columns.

        Parameters
        ----------
        frame : pandas.DataFrame
            Its index is dropped.

        Returns
        -------
        Piece
            With none of the user's own columns.
        """
        columns = [column.reset_index(drop=True) for _, column in frame.items()]
        return cls(list(frame.columns), columns)

    @classmethod
    def of_answers(
        cls, answers: Mapping[str, Array], whole: Container[str] = (), limits: Limits = NO_LIMITS
    ) -> Self:
        """Take arrays as columns.

        Parameters
        ----------
        answers : mapping of str to array of shape (n_rows,)
            By name. Each keeps its type.
        whole : list of str, default=()
            The names of those whose floats are whole numbers, or else infinite.
        limits : (float, float), default=(-inf, inf)
            The least and the greatest outcome.

        Returns
        -------
        Piece
            With none of the user's own columns.
        """
        columns = [pd.Series(values, dtype=values.dtype) for values in answers.values()]
        positions = tuple(at for at, name in enumerate(answers) if name in whole)
        return cls(list(answers), columns, whole=positions, limits=limits)

    def after(self, table: Table) -> Piece:
        """Put these columns after a table's own.

        Parameters
        ----------
        table : Table
            The rows that they answer.

        Returns
        -------
        Piece
            Where a name clashes, the answer gets another, and the table's notes say so.
        """
        n_inputs = len(table.header)
        names = distinct_names([*table.header, *self.header])[n_inputs:]
        if names != self.header:
            table.notes.add(
                f"the table already has such columns, so the answers are named {', '.join(names)}"
            )
        return Piece(
            [*table.header, *names],
            [*table.columns, *self.columns],
            n_inputs,
            is_from_text=bool(table.delimiter),
            whole=tuple(n_inputs + at for at in self.whole),
            limits=self.limits,
        )

    def __len__(self) -> int:
        return len(self.columns[0])

    def head(self, n_rows: int) -> Self:
        """Give the first rows.

        Parameters
        ----------
        n_rows : int
            How many, at most.

        Returns
        -------
        Piece
            Those rows.
        """
        return replace(self, columns=[column.iloc[:n_rows] for column in self.columns])

    def cells(self) -> list[list[object]]:
        """Give the cells as Python values.

        Returns
        -------
        list of list
            One for each column, with None for gaps.
        """
        return [
            _whole_values(column) if at in self.whole else _values(column)
            for at, column in enumerate(self.columns)
        ]


def distinct_names(names: Iterable[str]) -> list[str]:
    """A repeated name gets _2, _3 and so on."""
    taken: dict[str, None] = {}  # a set that keeps its order
    for name in names:
        candidate = name
        number = 1
        while candidate in taken:
            number += 1
            candidate = f"{name}_{number}"
        taken[candidate] = None
    return list(taken)


def _whole_values(column: pd.Series) -> list[object]:
    values = column.to_numpy(float)
    is_whole = (np.abs(values) < EXACT_INTEGERS) & (values == np.rint(values))
    cells = values.astype(object)
    cells[is_whole] = values[is_whole].astype(np.int64).tolist()
    return list(cells)


def _values(column: pd.Series) -> list[object]:
    cells: list[object]
    if not isinstance(column.dtype, pd.ArrowDtype):
        cells = column.to_numpy(dtype=object, na_value=None).tolist()
        return cells
    import pyarrow as pa

    array = pa.array(column)
    if array.type == pa.time64("ns"):  # Python's times stop at microseconds
        array = array.cast(pa.string())
    try:
        cells = array.to_pylist()
    except OverflowError:  # and its dates at the year 9999
        cells = array.cast(pa.string()).to_pylist()
    return cells
