"""A table's columns of times: which they are, and what they hold."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd

from ..._common.arrays import Array
from ...data import (
    AmbiguousDates,
    DateOrder,
    Times,
    UnreadableTime,
    date_readings,
    listed,
    names_time,
    read_times,
)
from .._limits import QUOTED_CHARACTERS
from .._notes import Notes
from .._options import ReadOptions
from .._table import Table
from ..cells._numbers import number_readings
from ..cells._text import key, tidy
from ._cells import Cells
from ._conventions import Conventions, note_convention
from ._kinds import column_kind
from ._survey import Survey, proves_convention

_GLANCED_ROWS = 20


class DatesInDoubt(ValueError):
    """A column that only ``--dates`` can settle."""


class StrayTime(ValueError):
    """A column of times has a cell that is none."""


def date_columns(table: Table, options: ReadOptions) -> list[str]:
    """Find the columns that hold dates.

    Parameters
    ----------
    table : Table
        The whole table.
    options : ReadOptions
        What the user has said of the file.

    Returns
    -------
    list of str
        Those that are written as dates; or if there are none, those that are named as times and
        hold years, or numbers such as 202501.
    """
    quiet = table.with_notes(Notes())
    names = [name for name in table.header if len(table.positions[key(name)]) == 1]
    written = [name for name in names if _holds_dates(quiet, name, options)]
    if written:
        return written
    return [
        name
        for name in filter(names_time, names)
        if (times := _times_if_any(quiet, name, options)) is not None and times.is_dated
    ]


def time_column(table: Table, others: Sequence[str], options: ReadOptions) -> str:
    """Find the column of times, when the user has not named it.

    Parameters
    ----------
    table : Table
        The whole table, whose notes get the answer.
    others : sequence of str
        Columns that have another use.
    options : ReadOptions
        What the user has said of the file.

    Returns
    -------
    str
        The only column of dates; or if there is none, the only count that is named as a time.

    Raises
    ------
    ValueError
        If there is none, or there are several.
    """
    taken = set(map(key, others))
    found = [name for name in date_columns(table, options) if key(name) not in taken] or [
        name
        for name in filter(names_time, table.header)
        if key(name) not in taken and _times_if_any(table, name, options) is not None
    ]
    if not found:
        raise ValueError(
            f"{table.name} seems to have no column of dates: name the one that orders its rows with"
            f" --time COL; it has {listed(table.header)}"
        )
    if len(found) > 1:
        raise ValueError(f"{table.name} has times in {listed(found)}: name one with --time COL")
    table.notes.add(f"{tidy(found[0])!r} gives each row's time")
    return found[0]


def _times_if_any(table: Table, name: str, options: ReadOptions) -> Times | None:
    """None for a column that is empty, or that does not read as times."""
    try:
        times = read_time_column(table.with_notes(Notes()), name, options, skips_strays=True)
    except ValueError:
        return None
    return None if np.isnan(times.values).all() else times


def read_time_column(
    table: Table,
    name: str,
    options: ReadOptions,
    like: Times | None = None,
    skips_strays: bool = False,
) -> Times:
    """Read a column of dates, or of numbers that count periods.

    Parameters
    ----------
    table : Table
        The whole table. Its notes get the order of day and month, if that is inferred.
    name : str
        The column.
    options : ReadOptions
        What the user has said of the file.
    like : Times, optional
        Earlier rows of the same column.
    skips_strays : bool, default=False
        Whether a cell that is no date is a gap, and not an error.

    Returns
    -------
    Times
        A time for each row.

    Raises
    ------
    ValueError
        If a cell is no time, or could be either of two.
    """
    column = table.column(name)
    if isinstance(column.dtype, pd.ArrowDtype) and column.dtype.kind == "M":
        return read_times(column, name)
    cells = Cells(table, name, options)
    try:
        return _times_of(cells, cells.is_gap, like)
    except StrayTime:
        if not skips_strays:
            raise
    # Only now, since a column of fiscal years is readable as a whole, and not cell by cell.
    kind = "date" if _mostly(cells, "date") else "number"
    return _times_of(cells, cells.is_gap | cells.is_unreadable(kind), like)


def _mostly(cells: Cells, kind: str) -> bool:
    return bool(cells.is_unreadable(kind)[cells.codes].mean() < 1 / 2)


def _times_of(cells: Cells, is_gap: Array, like: Times | None) -> Times:
    distinct = np.where(is_gap, np.array(None), _plain_cells(cells))
    try:
        times = _in_settled_order(cells, distinct, like)
    except UnreadableTime as error:
        is_at_fault = np.arange(len(distinct)) == error.row
        cited = cells.cite_first(is_at_fault)
        if isinstance(error, AmbiguousDates):
            raise DatesInDoubt(
                f"{cited} could be read in two ways: give --dates dmy or --dates mdy"
            ) from None
        if error.is_stray:
            word = tidy(cells.first(is_at_fault))[:QUOTED_CHARACTERS]
            raise StrayTime(
                f"{cited} {error.fault}: correct it, or give --missing {word!r} to leave its row"
                " out"
            ) from None
        raise ValueError(f"{cited} {error.fault}") from None
    if times.notation is not None and cells.table.delimiter:
        times = replace(times, form="text")
    return times.take(cells.codes)


def _holds_dates(table: Table, name: str, options: ReadOptions) -> bool:
    """A glance at the first cells spares reading a whole column of names or numbers."""
    filled = (cell for cell in table.column(name).dropna() if tidy(cell))
    first = islice(filled, _GLANCED_ROWS)
    if not any(date_readings(cell) and not number_readings(cell) for cell in first):
        return False
    try:
        cells = Cells(table, name, options)
        is_dated_but_for_strays = cells.stated_kind is None and _mostly(cells, "date")
        return is_dated_but_for_strays or column_kind(cells, table.notes) == "date"
    except ValueError:  # it holds lists, or numbers with units
        return False


def _plain_cells(cells: Cells) -> Array:
    """The distinct cells, where numbers such as 1,200 or 1982,25 are read as the file has them."""
    has_marks = any(mark in text for text in cells.texts for mark in ", '\u00a0")
    if not has_marks or not all(map(number_readings, cells.texts)):
        return cells.distinct
    numbers = np.full(len(cells.distinct), np.nan)
    numbers[cells.codes] = Conventions().values(cells, "number")
    return numbers


def _in_settled_order(cells: Cells, distinct: Array, like: Times | None) -> Times:
    """Where the column cannot settle the order of day and month, the file's others may."""
    chosen = cells.options.dates
    try:
        times = read_times(distinct, cells.name, chosen, like)
    except AmbiguousDates:
        proved = Survey(cells.table, cells.options, "date").proved()
        if len(proved) != 1:
            raise
        order: DateOrder = "dmy" if "dmy" in proved else "mdy"
        note_convention(cells, cells.where, order, "as other columns are")
        return read_times(distinct, cells.name, order)
    is_inferred = times.order and not chosen and not proves_convention(cells, "date")
    if times.order and is_inferred and cells.in_doubt("date").any():
        is_inherited = like is not None and like.order is not None
        reason = "as the earlier rows were" if is_inherited else "since its dates are then regular"
        note_convention(cells, cells.where, times.order, reason)
    return times
