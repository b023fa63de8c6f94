"""Reading a table by a schema, into what a model takes."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from ..._common.arrays import Array
from ...data import GAP_WORDS, SECONDS_A_DAY
from .._notes import Notes
from .._options import ReadOptions
from .._table import Table
from ..cells._text import LABEL_WORDS, tidy
from ..columns._cells import Cells
from ..columns._conventions import Conventions
from ..columns._percents import Percents
from ._column import Column
from ._schema import Schema

_TICKS_A_DAY = {"s": SECONDS_A_DAY, "ms": 1000 * SECONDS_A_DAY}


class Reader:
    """Reads the pieces of one table by a schema, and remembers the conventions that they show.

    Parameters
    ----------
    schema : Schema
        The training table's.
    options : ReadOptions
        What the user has said of this table. Those of training fill in the rest.
    conventions : Conventions, optional
        The table's own, if some of it has been read already.
    """

    def __init__(
        self, schema: Schema, options: ReadOptions, conventions: Conventions | None = None
    ) -> None:
        self.schema = schema
        self._options = replace(
            options,
            missing=[*options.missing, *schema.missing],
            text=[*options.text, *schema.text],
            decimal=options.decimal or schema.decimal,
            dates=options.dates or schema.dates,
        )
        self._conventions = conventions or Conventions(schema.ways)
        self._percents = Percents(self._conventions)

    def check(self, table: Table) -> None:
        """Raise now what reading a piece would raise later.

        Parameters
        ----------
        table : Table
            The next piece.
        """
        trial = table.with_notes(Notes())
        self.features(trial)
        self.by(trial)
        self.outcomes(trial)
        # A convention is settled and noted once, while the counts come again with the real reading.
        table.notes.include(Notes(trial.notes.texts))

    def features(self, table: Table) -> pd.DataFrame:
        """Give the frame that the model takes.

        Parameters
        ----------
        table : Table
            The next piece.

        Returns
        -------
        frame of shape (n_samples, n_features)
            Floats with NaN for gaps, and categories with None.

        Raises
        ------
        ValueError
            If a column is lacking, or a cell is ambiguous or does not fit its column.
        """
        features = {}
        for column in self.schema.features:
            values = self._read(column, table)
            if self.schema.estimates and column.name in self.schema.estimates.columns:
                self.schema.estimates.check(column.name, values, table)
            if column.complete:
                table.notes.count(
                    f"warning: rows with no {column.name!r}, which every training row had, so the"
                    " promise may not hold for them",
                    pd.isna(values).sum(),
                )
            features[column.name] = values
            if column.kind == "date":
                features |= self._calendar_parts(column.name, values)
        if self.schema.time is not None:
            features[str(self.schema.time_title)] = self._times(self.schema.time, table)
        # Left to itself, pandas would give text a type of its own, with other gaps.
        return pd.DataFrame(
            {name: pd.Series(values, dtype=values.dtype) for name, values in features.items()}
        )

    def without_unreadable(self, table: Table) -> tuple[Table, dict[str, Array]]:
        """Empty the features' cells that `features` would refuse, such as 31 February.

        Parameters
        ----------
        table : Table
            The next piece.

        Returns
        -------
        table : Table
            With gaps in their place.
        unreadable : dict of bool arrays of shape (n_samples,)
            Which rows had one, for each column that had any.
        """
        columns = list(table.columns)
        unreadable = {}
        for column in self.schema.features:
            if column.kind == "text":
                continue
            cells = Cells(table, column.name, self._options, self.schema.exact_times)
            is_unreadable = cells.is_unreadable(column.kind)[cells.codes]
            if is_unreadable.any():
                unreadable[column.name] = is_unreadable
                columns[table.position(column.name)] = table.column(column.name).mask(is_unreadable)
        return replace(table, columns=columns), unreadable

    def by(self, table: Table) -> Array | None:
        """Give each row's category.

        Parameters
        ----------
        table : Table
            The next piece.

        Returns
        -------
        array of shape (n_samples,) or None
            None unless the model calibrates categories apart.
        """
        column = self.schema.by
        if column is None:
            return None
        # If these are a feature's categories too, the unseen ones have been counted already.
        texts = (feature.name for feature in self.schema.features if feature.kind == "text")
        return self._read(column, table.with_notes(Notes()) if column.name in texts else table)

    def groups(self, table: Table) -> Array | None:
        """Give each row's subject, if training had them and this table has too.

        Parameters
        ----------
        table : Table
            The next piece.

        Returns
        -------
        array of shape (n_samples,) or None
            As they are written. A row that has none gets its number in the file.
        """
        name = self.schema.group
        if name is None or not table.has(name):
            return None
        subjects = written(Cells(table, name, self._options))
        return np.where(pd.isna(subjects), table.rows, subjects)

    def outcomes(self, table: Table) -> Array | None:
        """Give the target, if the table has it.

        Parameters
        ----------
        table : Table
            The next piece.

        Returns
        -------
        array of shape (n_samples,) or (n_samples, n_targets), or None
            Numbers with NaN for gaps, or labels with None.
        """
        target = self.schema.target
        if target is None or not all(map(table.has, self.schema.target_names)):
            return None
        if others := self.schema.other_targets:
            return np.column_stack([self._read(column, table) for column in (target, *others)])
        gap_words = GAP_WORDS - LABEL_WORDS if target.categories else GAP_WORDS
        return self._read(target, table, gap_words)

    def _read(self, column: Column, table: Table, gap_words: frozenset[str] = GAP_WORDS) -> Array:
        cells = Cells(table, column.name, self._options, self.schema.exact_times, gap_words)
        return column.read(cells, self._conventions, self._percents)

    def _times(self, column: Column, table: Table) -> Array:
        if column.kind == "text":
            return written(Cells(table, column.name, self._options))
        # If the column is a feature too, its cells have been remarked on already.
        is_feature = column.name in (feature.name for feature in self.schema.features)
        values = self._read(column, table.with_notes(Notes()) if is_feature else table)
        return as_dates(values) if column.kind == "date" else values

    def _calendar_parts(self, name: str, days: Array) -> dict[str, Array]:
        dates = pd.DatetimeIndex(as_dates(days, "ms" if self.schema.exact_times else "s"))
        parts = {"month": dates.month, "weekday": dates.day_of_week, "hour": dates.hour}
        return {f"{name} ({part})": values.to_numpy(float) for part, values in parts.items()}


def as_dates(days: Array, resolution: str = "ms") -> Array:
    """Turn a column of dates, as a model gets it, back into dates.

    Parameters
    ----------
    days : array of shape (n_samples,)
        Counted from 1970, with NaN for gaps.
    resolution : {"ms", "s"}, default="ms"
        What they are rounded to.

    Returns
    -------
    array of shape (n_samples,)
        Of NumPy's ``datetime64``.
    """
    # Rounding keeps a time on the hour from falling just short of it.
    ticks = np.round(days * _TICKS_A_DAY[resolution])
    return np.asarray(ticks.astype(f"datetime64[{resolution}]"))


def written(cells: Cells) -> Array:
    """Each row's text, with None for gaps."""
    texts = np.array([tidy(cell) for cell in cells.distinct], dtype=object)
    return np.asarray(np.where(cells.is_gap, np.array(None), texts)[cells.codes])
