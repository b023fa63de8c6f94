"""The training table of `consonant outliers`, and the columns that NEW shares with it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from .._common.status_line import working
from ..data import listed
from ..tables import (
    Notes,
    Reader,
    Table,
    as_dates,
    lacking_columns,
    read_pieces,
    read_table,
    schema_without_target,
)
from ._options import Reading
from ._outlier_options import Screening

_FEWEST_ROWS = 4  # two to learn from, and two to compare with
_WILD_DAY = 100_000  # counted from 1970, so in the 23rd century, which pandas can still hold


@dataclass(frozen=True)
class Tables:
    """The usual rows, and NEW in pieces."""

    usual: pd.DataFrame
    keep: list[str]  # as `usual` spells them
    reader: Reader  # for NEW
    first: Table
    rest: Iterator[Table]


def read_tables(
    new: Path, train: Path, screening: Screening, reading: Reading, notes: Notes
) -> Tables:
    table = read_table(train, [], reading, notes)
    for name in (*screening.drop, *screening.keep, *reading.text):
        if not table.has(name):
            raise table.no_such_column(name)
    if len(table) < _FEWEST_ROWS:
        raise ValueError(
            f"{table.name} needs at least {_FEWEST_ROWS} rows to show what is usual, and has"
            f" {len(table)}"
        )
    with working("Reading the columns"):
        schema = schema_without_target(table, screening.drop, screening.keep, reading)
    if not schema.features:
        raise ValueError(f"no column of {table.name} is left to judge rows by")

    rest = read_pieces(new, schema.expected, reading, notes)
    first = next(rest)
    if lacking := lacking_columns(schema, first):
        notes.add(f"{listed(lacking)} is left out of training: {first.name} has no such column")
        schema = replace(schema, features=[c for c in schema.features if c.name not in lacking])
    kept = set(map(table.position, screening.keep))
    keep = [name for name in schema.names if table.position(name) in kept]
    usual = judged_columns(Reader(schema, reading), table.with_notes(Notes()))
    return Tables(usual, keep, Reader(schema, reading), first, rest)


def judged_columns(reader: Reader, table: Table) -> pd.DataFrame:
    """Each date is one column of dates, without the month and weekday that a learner gets.

    A cell that is no number or date, in a column of those, gets a value far from any real one.
    """
    table, unreadable = reader.without_unreadable(table)
    frame = reader.features(table)[reader.schema.names].copy()
    for column in reader.schema.features:
        if column.name in unreadable:
            wild = _WILD_DAY if column.kind == "date" else np.inf
            frame.loc[unreadable[column.name], column.name] = wild
    dates = {
        column.name: as_dates(frame[column.name].to_numpy(), "s")
        for column in reader.schema.features
        if column.kind == "date"
    }
    return pd.DataFrame({name: dates.get(name, frame[name]) for name in frame.columns})
