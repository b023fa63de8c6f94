"""Answered rows, and the lists of those that matter."""

from __future__ import annotations

from dataclasses import dataclass, field, fields, replace
from typing import Literal, Self, TypeAlias

import numpy as np
import pandas as pd

from .._common.arrays import Array
from ..tables import Piece

LISTED_ROWS = 6
ALL_LISTED_UP_TO = 25  # rows, which are then shown in their own order

ListKind: TypeAlias = Literal[
    "all", "selected", "flagged", "likeliest", "furthest", "widest", "missed", "next", "soonest"
]


@dataclass(frozen=True)
class Rows:
    """Some rows with their answers, at one level. Several targets have a column each.

    Parameters
    ----------
    numbers : array of shape (n_rows,)
        Each row's number in its file.
    cells : Piece
        The user's own columns.
    prediction : array of shape (n_rows,) or (n_rows, n_targets)
        The best guess.
    size : array of shape (n_rows,)
        The interval's width, the number of labels, or the volume; for a bound on one side, its
        distance from the prediction.
    low, high : array of shape (n_rows,) or (n_rows, n_targets), optional
        For numbers, the ends.
    sets : array of shape (n_rows,), optional
        For labels, the sets as a file has them.
    y : array of shape (n_rows,) or (n_rows, n_targets), optional
        The outcomes, with gaps.
    covered : array of shape (n_rows,), optional
        1 where the region holds the outcome, 0 where it does not, and NaN where that is not known.
    probability : array of shape (n_rows,), optional
        That of the event.
    ruling : array of shape (n_rows,), optional
        Whether the region rules the event in or out, in words.
    marks : dict of str to bool array, optional
        Whether each row is ``selected``, and whether it is ``flagged``.
    """

    numbers: Array
    cells: Piece
    prediction: Array
    size: Array
    low: Array | None = None
    high: Array | None = None
    sets: Array | None = None
    y: Array | None = None
    covered: Array | None = None
    probability: Array | None = None
    ruling: Array | None = None
    marks: dict[str, Array] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, positions: Array) -> Self:
        """Pick rows.

        Parameters
        ----------
        positions : array of int
            Which of them, in their new order.

        Returns
        -------
        Rows
            A copy of those.
        """
        columns = [column.iloc[positions].reset_index(drop=True) for column in self.cells.columns]
        return replace(
            self,
            cells=replace(self.cells, columns=columns),
            marks={name: mask[positions] for name, mask in self.marks.items()},
            **{name: values[positions] for name, values in self._arrays().items()},
        )

    def followed_by(self, other: Rows) -> Self:
        """Add rows of the same table.

        Parameters
        ----------
        other : Rows
            They go last.

        Returns
        -------
        Rows
            With only the answers that both have.
        """
        pairs = zip(self.cells.columns, other.cells.columns, strict=True)
        columns = [pd.concat(pair, ignore_index=True) for pair in pairs]
        ours = self._arrays()
        theirs = other._arrays()
        both = {name: np.concatenate([ours[name], theirs[name]]) for name in ours.keys() & theirs}
        marks = {name: np.append(mask, other.marks[name]) for name, mask in self.marks.items()}
        return type(self)(cells=replace(self.cells, columns=columns), marks=marks, **both)

    def _arrays(self) -> dict[str, Array]:
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}


@dataclass(frozen=True)
class RowList:
    """A few rows that matter for one reason.

    Parameters
    ----------
    kind : str
        The reason: "all", "selected", "flagged", "widest" or "missed"; "likeliest", by the event;
        "furthest", by how high the range reaches, or how low for a lower bound; "next", for each
        series' first forecast; or "soonest", for the first of a single series.
    rows : Rows
        The most telling first.
    label : object, optional
        The rare label, whose misses come first. Without an event, "likeliest" is about it.
    """

    kind: ListKind
    rows: Rows
    label: object = None


def by_target(values: Array) -> Array:
    """Targets × rows, even for one target."""
    return np.atleast_2d(values.T)
