"""The column to predict: its rows, and whether it holds labels or numbers."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..._common.arrays import Array
from ..._common.tasks import Task
from ...data import are_numbered_labels, listed
from .. import _limits
from .._notes import Notes
from .._options import ReadOptions, Roles
from .._table import Table
from ..cells._text import key, tidy
from ..cells._units import shared_unit
from ..columns._cells import Cells
from ..columns._conventions import Conventions
from ..columns._kinds import column_kind, note_possible_codes
from ..columns._percents import Percents
from ._column import Column
from ._guards import NEARLY_ALL

_FEWEST_UNREPEATED = 10  # fewer labels than this may all differ by chance
# Up to the 15 digits that a float keeps.
_WHOLE_NUMBER = re.compile(r"(?P<whole>-?(?:0|[1-9]\d{0,14}))(?P<zeros>\.0+)?")
_UNPREDICTABLE = {
    "date": "write them as a number of days",
    "duration": "write them as numbers in the unit that you want, such as minutes",
}


class Target(NamedTuple):
    table: Table  # only the rows that have a target
    column: Column  # whose kind is "text" for labels
    y: Array


def read_targets(
    table: Table, roles: Roles, options: ReadOptions, conventions: Conventions, min_rows: int
) -> list[Target]:
    """Each on the same rows: those that have them all."""
    names = [roles.target, *roles.other_targets]
    if roles.other_targets:
        titles = [tidy(table.title(name)) for name in names]
        if len(set(titles)) < len(titles):
            raise ValueError(f"--target names one column twice: {listed(titles)}")
        for title in titles:
            cells = Cells(table, title, options)
            if column_kind(cells, Notes(), may_name_periods=False) == "text":
                raise ValueError(f"several targets must all be numbers, and {title!r} holds text")
            table = _without_gaps(cells, min_rows).table
    return [read_target(table, name, roles.task, options, conventions, min_rows) for name in names]


def read_target(
    table: Table,
    name: str,
    task: Task | None,
    options: ReadOptions,
    conventions: Conventions,
    min_rows: int,
) -> Target:
    name = tidy(table.title(name))
    cells = Cells(table, name, options)
    kind = _kind(cells, task)
    if kind == "text":
        cells = cells.as_training_text(is_target=True)
        _note_gap_words(cells)
    cells = _without_gaps(cells, min_rows)
    if kind == "text":
        return _labels(cells, numbers=None)
    column = Column.of_values(cells, kind, conventions)
    y = column.read(cells, conventions, Percents(conventions))
    if task is None and not cells.stated_kind and are_numbered_labels(y):
        return _labels(cells, y, hint="; --task regression makes it a number")
    if task == "classification":
        return _labels(cells, y)
    note_possible_codes(cells, y)
    cells.notes.add(f"{name!r} is predicted as a number (regression), from {len(y):,} rows")
    return Target(cells.table, column, y)


def _kind(cells: Cells, task: Task | None) -> str:
    """How the cells are read. Labels may be read as numbers, so that 1.0 is the label 1."""
    if task == "classification" and shared_unit(cells.texts):
        return "text"
    reasons = Notes()  # which are beside the point if the user overrules them
    kind = column_kind(cells, reasons, may_name_periods=False)  # 2025 Q1 serves as a label
    if task == "regression" and kind == "text":
        return "number"
    cells.notes.include(reasons)
    if task == "classification" and not (kind == "number" and cells.fitting_conventions(kind)):
        return "text"
    if kind in _UNPREDICTABLE:
        raise ValueError(
            f"{cells.name!r} holds {kind}s, which cannot be predicted; {_UNPREDICTABLE[kind]}"
        )
    return kind


def _note_gap_words(cells: Cells) -> None:
    intended = {"", *map(key, cells.options.missing)}
    words = [
        tidy(cell)
        for cell in cells.distinct[cells.is_gap]
        if isinstance(cell, str) and key(cell) not in intended
    ]
    if words:
        cells.notes.add(
            f"in {cells.name!r}, {listed(words)} is read as a gap; --text {cells.name!r} makes it a"
            " label"
        )


def _without_gaps(cells: Cells, min_rows: int) -> Cells:
    cells.notes.count(f"rows left out because they have no {cells.name!r}", cells.gaps.sum())
    table = cells.table.where(~cells.gaps)
    if len(table) < min_rows:
        raise ValueError(
            f"{table.name} has {len(table)} rows with a {cells.name!r}: too few to learn from"
        )
    return Cells(table, cells.name, cells.options, gap_words=cells.gap_words)


def _labels(cells: Cells, numbers: Array | None, hint: str = "") -> Target:
    """`numbers` are the cells' values, if they have any."""
    column = Column.of_text(cells)
    labels = [str(label) for label in column.categories or []]
    n_rows = len(cells.table)
    if len(labels) >= max(_FEWEST_UNREPEATED, NEARLY_ALL * n_rows):
        raise ValueError(
            f"nearly every {cells.name!r} is different ({len(labels):,} in {n_rows:,} rows), so"
            " these are not labels to predict"
        )
    _limits.check(len(labels), _limits.LABELS, "labels", repr(cells.name))
    is_declared = cells.stated_kind is not None and not cells.is_verbatim
    integers = _as_integers(labels, numbers, is_declared)
    if integers:
        column = replace(column, categories=list(integers))
    cells.notes.add(
        f"{cells.name!r} is predicted as a label (classification: {listed(integers or labels)}),"
        f" from {n_rows:,} rows{hint}"
    )
    y = column.read_categories(cells)
    return Target(cells.table, column, y.astype(int) if integers else y)


def _as_integers(labels: list[str], numbers: Array | None, is_declared: bool) -> list[int]:
    """The labels as integers, or none if that would merge codes or change a value."""
    matches = [found for found in map(_WHOLE_NUMBER.fullmatch, labels) if found]
    if len(matches) < len(labels):
        return []
    integers = sorted({int(found["whole"]) for found in matches})
    with_zeros = [found["whole"] for found in matches if found["zeros"]]
    if numbers is None:
        return integers if is_declared and not with_zeros else []
    # Programs write 250 as 250.0, but 250.0 beside 250.00 is a code.
    if len(set(with_zeros)) < len(with_zeros):
        return []
    # And 1.000 may have been read as a thousand.
    return integers if integers == np.unique(numbers).tolist() else []
