"""A training table, understood: its target, its task, and the columns worth learning from."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from .._common.arrays import Array
from .._common.labels import listed, missing
from . import _limits
from ._cells import key, tidy
from ._columns import Cells, Conventions
from ._guards import MOSTLY, gives_away, identifies_rows
from ._notes import notes
from ._options import Reading, Training
from ._schema import Column, Reader, Schema
from ._tables import Table, read_table

_MOST_NUMBERED_LABELS = 10


@dataclass(frozen=True)
class Dataset:
    schema: Schema
    X: Any
    y: Array
    labels: bool
    groups: Array | None
    by: Array | None
    by_label: bool
    rows: Array


def read_dataset(path: Path, training: Training, reading: Reading) -> Dataset:
    if training.target is None:
        raise ValueError("--target COL is needed: the column to predict")
    table = read_table(path, [training.target], reading)
    for name in (*training.drop, *training.keep, *reading.text):
        if not table.has(name):
            table.position(name)
    conventions = Conventions()
    table, target, y = read_target(table, training.target, training.task, reading, conventions)
    excluded = {
        key(name) for name in (target.name, training.group, *training.drop) if name is not None
    }
    # In the order of their names, so that the file's own order cannot sway a seeded learner.
    names = [tidy(name) for name in sorted(table.header, key=key) if key(name) not in excluded]
    features = _worth_using([Cells(table, name, reading) for name in names], conventions, training)
    by_label = training.by is not None and key(training.by) == key(target.name)
    if by_label and target.kind != "text":
        raise ValueError(
            "--by the target calibrates each label apart, and this target holds numbers"
        )
    by = None if training.by is None or by_label else _as_categories(table, training.by, reading)
    schema = Schema(
        features, target, by, ways=ways_of(conventions, reading), missing=reading.missing
    )
    reader = Reader(schema, reading)
    X = reader.features(table)
    for name in (
        name for name in schema.names if gives_away(X[name].to_numpy(), y, target.kind == "text")
    ):
        notes.add(
            f"warning: {name!r} gives {target.name!r} away; if it is not known beforehand, use"
            f" --drop {name!r}"
        )
    categories = reader.by(table)
    if training.by is not None:
        counts = Counter(y.tolist() if categories is None else categories.tolist()).most_common()
        sizes = [
            f"{'(missing)' if name is None else name}: {count:,} rows"
            for name, count in counts[::-1]
        ]
        notes.add(
            f"the promise holds within each {training.by!r}"
            f" ({', '.join(sizes[:8])}{', ...' * (len(sizes) > 8)})"
        )
    groups = None if training.group is None else _groups(table, training.group, reading)
    return Dataset(schema, X, y, target.kind == "text", groups, categories, by_label, table.rows)


def ways_of(conventions: Conventions, reading: Reading) -> dict[str, str | None]:
    return {
        "number": reading.decimal or conventions.way("number"),
        "date": reading.dates or conventions.way("date"),
    }


def read_target(
    table: Table,
    name: str,
    task: str | None,
    reading: Reading,
    conventions: Conventions,
    fewest: int = 3,
) -> tuple[Table, Column, Array]:
    """The rows that have a target; its column, whose kind is "text" for labels; and its values."""
    name = tidy(table.header[table.position(name)])
    kind = "number" if task == "regression" else Cells(table, name, reading).kind()
    if task == "classification" and not (
        kind == "number" and Cells(table, name, reading).fitting_ways(kind)
    ):
        kind = "text"
    if kind == "date":
        raise ValueError(f"{name!r} holds dates, which cannot be predicted; use a number of days")
    gaps = Cells(table, name, reading, as_labels=kind == "text").gaps
    notes.count(f"rows left out because they have no {name!r}", gaps.sum())
    table = table.where(~gaps)
    if len(table) < fewest:
        raise ValueError(
            f"{table.name} has {len(table)} rows with a {name!r}: too few to learn from"
        )
    cells, whole = Cells(table, name, reading, as_labels=kind == "text"), False
    if kind == "number":
        y = cells.values(kind, conventions)
        whole = bool((y % 1 == 0).all())
        # A few whole numbers that keep repeating are labels.
        few = whole and 1 < len(np.unique(y)) <= min(_MOST_NUMBERED_LABELS, len(y) / 5)
        if task == "regression" or (task is None and not few):
            notes.add(f"{name!r} is predicted as a number (regression), from {len(y):,} rows")
            return table, Column.learnt(cells, kind, conventions), y
    target = Column.learnt(cells, "text", conventions)
    labels = target.categories or []
    if len(labels) >= 10 and len(labels) >= MOSTLY * len(table):
        raise ValueError(
            f"nearly every {name!r} is different ({len(labels):,} in {len(table):,} rows), so these"
            " are not labels to predict"
        )
    _limits.check(len(labels), _limits.LABELS, "labels", repr(name))
    if whole and all(re.fullmatch(r"-?\d{1,15}", key(label)) for label in labels):
        target = replace(target, categories=sorted({int(key(label)) for label in labels}))
    hint = "; --task regression makes it a number" * (kind == "number" and task is None)
    notes.add(
        f"{name!r} is predicted as a label (classification: {listed(target.categories)}), from"
        f" {len(table):,} rows{hint}"
    )
    if merged := cells.merged_spellings():
        notes.add(
            f"warning: letter case does not count in {name!r}, so {listed(merged)} join the labels"
            " above"
        )
    y = target.read(cells, conventions)
    return table, target, y if isinstance(y[0], str) else y.astype(int)


def _worth_using(cells: list[Cells], conventions: Conventions, training: Training) -> list[Column]:
    features = []
    for found in cells:
        kind = found.kind()
        column = Column.learnt(found, kind, conventions)
        if found.gaps.all():
            notes.add(f"{found.name!r} is left out: it is empty")
        elif key(found.name) not in map(key, training.keep) and identifies_rows(
            found.name, kind, column.read(found, conventions)
        ):
            notes.add(f"{found.name!r} is left out: it only identifies rows (--keep uses it)")
        else:
            features.append(column)
    if not features:
        raise ValueError(
            "no column is left to learn from; `consonant next` predicts from the target alone"
        )
    return features


def _as_categories(table: Table, name: str, reading: Reading) -> Column:
    return Column.learnt(
        Cells(table, tidy(table.header[table.position(name)]), reading), "text", Conventions()
    )


def _groups(table: Table, name: str, reading: Reading) -> Array:
    groups = _as_categories(table, name, reading).read(Cells(table, name, reading), Conventions())
    if (gaps := missing(groups)).any():
        raise ValueError(
            f"{table.name}, row {table.rows[gaps.argmax()]:,} has no {name!r}, which --group needs"
        )
    return groups
