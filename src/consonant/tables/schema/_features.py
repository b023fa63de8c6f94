"""The columns of a training table that are worth learning from, and the one that is its time."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import pandas as pd

from ..._common.arrays import Array
from ...data import listed, read_times
from .._options import ReadOptions, Roles
from .._table import Table
from ..cells._text import key, tidy
from ..columns._cells import Cells
from ..columns._conventions import Conventions
from ..columns._kinds import column_kind, note_possible_codes
from ..columns._percents import Percents
from ._column import Column
from ._guards import identifies_rows
from ._reader import as_dates, written
from ._schema import Schema

# Given all the columns that may be learnt from, and the outcomes, it names the time.
TimeFinder: TypeAlias = Callable[[pd.DataFrame, Array], Hashable | None]


class Chosen(NamedTuple):
    features: list[Column]
    time: Column | None


@dataclass(frozen=True)
class _Read:
    """A column that is not empty."""

    column: Column
    cells: Cells
    values: Array

    def as_series(self) -> pd.Series:
        if self.column.kind == "text":
            return pd.Series(written(self.cells), dtype=object)
        return pd.Series(as_dates(self.values) if self.column.kind == "date" else self.values)


def choose_columns(
    table: Table,
    y: Array,
    roles: Roles,
    options: ReadOptions,
    conventions: Conventions,
    find_time: TimeFinder | None,
) -> Chosen:
    kept = set(map(key, roles.keep))
    others = (roles.target, *roles.other_targets, roles.group, *roles.drop)
    usable = _usable_columns(table, others, roles.keep, options, conventions)
    time = None
    if roles.time is not None:
        time = _named_time(table, roles, options, conventions)
    elif find_time is not None:
        possible = {name: read for name, read in usable.items() if read.column.kind != "duration"}
        columns = pd.DataFrame({name: read.as_series() for name, read in possible.items()})
        found = find_time(columns, y)
        time = None if found is None else usable[str(found)].column

    features = []
    for name, read in usable.items():
        is_time = time is not None and name == time.name
        is_kept = key(name) in kept or (is_time and read.column.kind == "number")
        if is_kept or not identifies_rows(name, read.column.kind, read.values):
            features.append(_feature(read))
        elif not is_time:
            table.notes.add(f"{name!r} is left out: it only identifies rows (--keep uses it)")
    if not features and time is None:
        raise ValueError(
            "no column is left to learn from; `consonant next` predicts from the target alone"
        )
    return Chosen(features, time)


def schema_without_target(
    table: Table, drop: Sequence[str], keep: Sequence[str], options: ReadOptions
) -> Schema:
    """Settle the type of each column of a training table that has no target.

    Parameters
    ----------
    table : Table
        The whole table. Its notes get each column that is left out.
    drop : sequence of str
        Columns to leave out.
    keep : sequence of str
        Columns to use even if the file says that they are not features.
    options : ReadOptions
        What the user has said of the file.

    Returns
    -------
    Schema
        Every other column that is not empty is a feature, and any may have gaps in new rows.
    """
    conventions = Conventions()
    usable = _usable_columns(table, drop, keep, options, conventions)
    return Schema(
        [replace(_feature(read), complete=False) for read in usable.values()],
        ways=conventions.to_inherit(options),
        header=table.header,
        exact_times=True,
    )


def _usable_columns(
    table: Table,
    others: Sequence[str | None],
    keep: Sequence[str],
    options: ReadOptions,
    conventions: Conventions,
) -> dict[str, _Read]:
    excluded = {key(name) for name in others if name is not None}
    kept = set(map(key, keep))
    usable = {}
    # In the order of their names, so that the file's own order cannot sway a seeded learner.
    for name in map(tidy, sorted(table.header, key=key)):
        if key(name) in excluded:
            continue
        unused_because = table.declaration(name).unused_because
        if unused_because and key(name) not in kept:
            table.notes.add(f"{name!r} is left out: {unused_because} (--keep uses it)")
        elif read := _read(Cells(table, name, options), conventions):
            usable[name] = read
        else:
            table.notes.add(f"{name!r} is left out: it is empty")
    return usable


def _named_time(
    table: Table, roles: Roles, options: ReadOptions, conventions: Conventions
) -> Column:
    name = tidy(table.title(str(roles.time)))
    if key(name) == key(roles.target):
        raise ValueError("--time and --target must be different columns")
    read = _read(Cells(table, name, options), conventions)
    if read is None or read.as_series().nunique() < 2:
        raise ValueError(f"{name!r} cannot be the time: it needs two different values")
    read_times(read.as_series(), name)  # so that a fault is told under the column's own name
    return read.column


def _read(cells: Cells, conventions: Conventions) -> _Read | None:
    """None for an empty column."""
    kind = column_kind(cells, cells.notes)
    if kind == "text":
        cells = cells.as_training_text()
    if cells.gaps.all():
        return None
    column = Column.of_text(cells) if kind == "text" else Column.of_values(cells, kind, conventions)
    return _Read(column, cells, column.read(cells, conventions, Percents(conventions)))


def _feature(read: _Read) -> Column:
    if read.column.kind == "number":
        note_possible_codes(read.cells, read.values)
    elif read.column.kind == "text":
        _note_merged_gaps(read.cells)
    return replace(read.column, complete=not read.cells.gaps.any())


def _note_merged_gaps(cells: Cells) -> None:
    """One spelling of a gap stays a category of its own, but several become one."""
    spellings = sorted({tidy(cells.distinct[code]) for code in set(cells.codes[cells.gaps])})
    if len(spellings) > 1:
        cells.notes.add(
            f"in {cells.name!r}, {listed(spellings)} are all read as gaps; --text {cells.name!r}"
            " keeps them apart"
        )
