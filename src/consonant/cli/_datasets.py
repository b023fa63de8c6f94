"""The training table as the options describe it, and as the new rows show it to be."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from .._common.arrays import Array
from .._common.status_line import working
from ..data import listed
from ..ranking import exceeds, p_value
from ..tables import (
    Dataset,
    Notes,
    Reader,
    Table,
    dataset_of,
    lacking_columns,
    read_pieces,
    read_training_table,
)
from ._limits import GivenLimits
from ._options import Reading, Training

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Tables:
    """For `predict --train`. `training` has gained the options that NEW showed to be needed."""

    data: Dataset
    training: Training
    first: Table  # NEW's first piece
    rest: Iterator[Table]
    has_found_groups: bool
    too_few_groups: (
        str | None
    )  # a column of new subjects, of which training has too few to calibrate


def read_dataset(path: Path, training: Training, reading: Reading, notes: Notes) -> Dataset:
    return checked_dataset(
        read_training_table(path, training.roles(), reading, notes), training, reading
    )


def read_both(
    new: Path, train: Path, training: Training, reading: Reading, alpha: float, notes: Notes
) -> Tables:
    train_reading = reading
    if reading.header is False and not training.roles().target.isdecimal():
        train_reading = replace(reading, header=None)  # a target with a name: only NEW has none
    table = read_training_table(train, training.roles(), train_reading, notes)

    def understood(options: Training) -> tuple[Dataset, Notes]:
        """Each thing that NEW shows has the table read again, which voids the earlier notes."""
        own_notes = Notes()
        return checked_dataset(table.with_notes(own_notes), options, train_reading), own_notes

    data, data_notes = understood(training)
    rest = read_pieces(new, data.schema.expected, reading, notes)
    first = next(rest)
    if lacking := lacking_columns(data.schema, first):
        if training.roles().time is not None and not first.has(training.time):
            raise first.no_such_column(training.time)
        if needed := [name for name in data.within if name in lacking]:
            raise first.no_such_column(needed[0])
        notes.add(f"{listed(lacking)} is left out of training: {first.name} has no such column")
        training = replace(training, drop=[*training.drop, *lacking])
        data, data_notes = understood(training)

    if training.finds_time and (time := _other_time(data, first, reading)):
        training = replace(training, time=time)
        data, data_notes = understood(training)

    group = None if training.group else _new_subjects(data, first, training, reading)
    too_few_groups = None
    if group is not None and not _are_enough(data.X[group].nunique(), alpha):
        notes.add(
            f"warning: every new row has a {group!r} that training lacks, and training has only"
            f" {data.X[group].nunique():,} of them: too few to tell how much a new one may differ"
        )
        too_few_groups = group
    elif group is not None:
        notes.add(
            f"every new row has a {group!r} that training lacks, so it is treated as --group"
            f" {group!r}, and the regions are for new ones (--keep {group!r} turns this off)"
        )
        training = replace(training, group=group)
        if len(data.schema.names) > 1:
            data, data_notes = understood(training)
        else:  # a learner needs some column, though this one tells nothing of the new rows
            schema = replace(data.schema, group=group)
            data = replace(data, schema=schema, groups=data.X[group].to_numpy())
    notes.include(data_notes)
    has_found_groups = group is not None and too_few_groups is None
    return Tables(data, training, first, rest, has_found_groups, too_few_groups)


def _are_enough(n_groups: int, alpha: float) -> bool:
    return not exceeds(p_value(0, n_groups), alpha)


@working("Reading the columns")
def checked_dataset(table: Table, training: Training, reading: Reading) -> Dataset:
    finder = _find_time if training.finds_time else None
    data = dataset_of(table, training.roles(), reading, finder)
    _check_options(data, training)
    if training.time == "auto" and not training.finds_time:
        _note_times_not_followed(data, table.notes)
    return replace(data, schema=replace(data.schema, ignores_time=training.time == "none"))


def _check_options(data: Dataset, training: Training) -> None:
    name = data.schema.target_name
    if not data.is_classification:
        limits = GivenLimits.of(training.limits, data.schema)
        for target, y in zip(data.schema.target_names, np.atleast_2d(data.y.T), strict=True):
            limits.check(y, data.rows, target)
    if training.pooled and not data.is_classification:
        raise ValueError(f"--pooled is for labels, and {name!r} is read as a number: see --task")
    if training.pooled and data.is_by_label:
        raise ValueError(f"--pooled calibrates all labels together, and --by {name!r} each apart")


def _note_times_not_followed(data: Dataset, notes: Notes) -> None:
    if times := [column.name for column in data.schema.features if column.may_be_time]:
        what = "several targets" if data.schema.other_targets else "estimates"
        notes.add(
            f"{what} cannot be backtested along {listed(times)}, so what is promised or measured"
            " is for rows within the table's dates"
        )


def _find_time(columns: pd.DataFrame, y: Array) -> Hashable | None:
    from ..dated import find_time

    return find_time(columns, y)


def _quietly_read(piece: Table, reader: Reader) -> pd.DataFrame:
    return reader.features(piece.with_notes(Notes()))


def _other_time(data: Dataset, first: Table, reading: Reading) -> str | None:
    """Of several columns of dates, NEW may lie beyond one that was not taken for the time."""
    from ._later_rows import columns_passed, time_name

    passed = columns_passed(data.schema, _quietly_read(first, Reader(data.schema, reading)))
    taken = time_name(data.schema, data.time)
    if not passed or taken in passed or _is_ordered(data):
        return None
    return next((name for name in passed if data.X[name].nunique() > 1), None)


def _is_ordered(data: Dataset) -> bool:
    from ..dated import orders_rows

    return data.time is not None and orders_rows(data.X, data.time)


def _new_subjects(data: Dataset, first: Table, training: Training, reading: Reading) -> str | None:
    """A column of subjects in which every row of NEW has a value that training lacks."""
    from ..dated import Clock, NewSubjects
    from ._later_rows import time_name

    named = (*training.keep, *training.within, training.by, *data.schema.estimate_names)
    spoken_for = [name for name in named if name is not None]
    titles = {first.title(name) for name in spoken_for if first.has(name)}
    names = [
        column.name
        for column in data.schema.features
        if column.kind in ("number", "text") and first.title(column.name) not in titles
    ]
    times = None if data.time is None else Clock.of(data.X, data.time).read(data.X).values
    subjects = NewSubjects.among(data.X[names], times)
    subjects.new_values.pop(time_name(data.schema, data.time), None)

    reader = Reader(data.schema, reading)
    # The first piece nearly always rules every column out, so that NEW is read only once.
    others = islice(first.with_notes(Notes()).whole_file(), 1, None)
    for piece in chain([first], others):
        subjects.see(_quietly_read(piece, reader))
        if not subjects.new_values:
            break
    return None if subjects.column is None else str(subjects.column)
