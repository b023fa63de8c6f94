"""A training table, understood: its target, its task, and the columns worth learning from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..._common.arrays import Array
from ...data import missing
from .._notes import Notes
from .._options import ReadOptions, Roles
from .._read import read_table
from .._table import Table
from ..cells._text import key, tidy
from ..columns._cells import Cells
from ..columns._conventions import Conventions
from ._column import Column
from ._estimated_table import EstimateColumns
from ._features import TimeFinder, choose_columns
from ._guards import gives_away
from ._reader import Reader
from ._schema import Schema
from ._target import Target, read_targets

_FEWEST_ROWS = 3
_LISTED_CATEGORIES = 8


@dataclass(frozen=True)
class Dataset:
    """A training table in the form that a model takes.

    Parameters
    ----------
    schema : Schema
        How it was read, and so how later tables are to be.
    X : pandas.DataFrame of shape (n_samples, n_features)
        The features.
    y : array of shape (n_samples,) or (n_samples, n_targets)
        The outcomes.
    groups : array of shape (n_samples,) or None
        Each row's subject, where subjects repeat.
    by : array of shape (n_samples,) or None
        Each row's category, where categories are calibrated apart.
    is_by_label : bool
        Whether the labels are calibrated apart.
    rows : array of shape (n_samples,)
        Each row's number in its file.
    time : str, optional
        The column of `X` that holds the times.
    within : sequence of str, default=()
        The columns of `X` that the promise is to hold within.
    """

    schema: Schema
    X: pd.DataFrame
    y: Array
    groups: Array | None
    by: Array | None
    is_by_label: bool
    rows: Array
    time: str | None = None
    within: Sequence[str] = ()

    @property
    def time_is_feature(self) -> bool:
        """Whether a learner should get `time`. It need not, where that only repeats a feature."""
        return self.schema.time is None or not self.schema.features

    @property
    def features(self) -> pd.DataFrame:
        """The columns of `X` that a learner gets."""
        if self.schema.estimates is not None:
            return self.schema.estimates.model_input(self.X)
        return self.X if self.time_is_feature else self.X.drop(columns=self.time)

    @property
    def named_outcomes(self) -> Array | pd.DataFrame:
        """`y` as a predictor takes it. Several targets are a frame, so that it has their names."""
        return (
            self.y if self.y.ndim == 1 else pd.DataFrame(self.y, columns=self.schema.target_names)
        )

    @property
    def n_independent(self) -> int:
        """The number of groups, or else of rows. There can be no more folds than that."""
        return len(self.y) if self.groups is None else len(set(self.groups))

    @property
    def is_classification(self) -> bool:
        """Whether the outcomes are labels."""
        return self.schema.labels is not None


def read_training_table(path: Path, roles: Roles, options: ReadOptions, notes: Notes) -> Table:
    """Read a whole table, and check that it has the columns that the user has named.

    Parameters
    ----------
    path : Path
        As for `read_table`.
    roles : Roles
        What its columns are for.
    options : ReadOptions
        What the user has said of the file.
    notes : Notes
        Gets whatever is guessed.

    Returns
    -------
    Table
        For `dataset_of`.
    """
    table = read_table(path, [roles.target, *roles.other_targets], options, notes)
    for name in (*roles.drop, *roles.keep, *roles.within, *options.text):
        if not table.has(name):
            raise table.no_such_column(name)
    return table


def dataset_of(
    table: Table, roles: Roles, options: ReadOptions, find_time: TimeFinder | None = None
) -> Dataset:
    """Settle the type of each column of a training table, and read it.

    Parameters
    ----------
    table : Table
        The whole table. Its notes get the task, and each row and column that is left out.
    roles : Roles
        What its columns are for.
    options : ReadOptions
        What the user has said of the file.
    find_time : callable, optional
        Unless `roles` names the time, this gets a frame of the columns and the outcomes, and names
        it or gives None.

    Returns
    -------
    Dataset
        The rows that have a target.

    Raises
    ------
    ValueError
        If a cell is ambiguous or does not fit its column, or nothing is left to learn from.
    """
    conventions = Conventions()
    within = list(dict.fromkeys(tidy(table.title(name)) for name in roles.within))
    roles = replace(roles, within=within, keep=[*roles.keep, *within])
    estimated = EstimateColumns.of(table, roles, options)
    table = estimated.rows_with_estimates(table, options)
    target, *others = targets = read_targets(table, roles, options, conventions, _FEWEST_ROWS)
    table = target.table
    if estimated.names:
        features = estimated.features(target, roles, options, conventions)
        time = None
    else:
        features, time = choose_columns(table, target.y, roles, options, conventions, find_time)
    names = [column.name for column in features]
    if unused := [name for name in within if name not in names]:
        raise ValueError(
            f"--within {unused[0]!r} needs a feature that the new rows have too, and that column is"
            " the target, empty or left out"
        )
    is_time_plain = time is None or (time.kind == "number" and time.name in names)
    is_by_label = roles.by is not None and any(
        key(roles.by) == key(each.column.name) for each in targets
    )
    if is_by_label and target.column.kind != "text":
        raise ValueError(
            "--by the target calibrates each label apart, and this target holds numbers"
        )
    by = None if roles.by is None or is_by_label else _as_categories(table, roles.by, options)
    schema = Schema(
        features,
        target.column,
        by,
        ways=conventions.to_inherit(options),
        missing=options.missing,
        text=options.text,
        decimal=options.decimal,
        dates=options.dates,
        has_header=options.header,
        header=table.header,
        exact_times=True,
        time=None if is_time_plain or time is None else replace(time, categories=None),
        other_targets=[other.column for other in others],
        group=roles.group,
    )
    reader = Reader(schema, options, conventions)
    X = reader.features(table)
    if estimated.names:  # the other columns then only set the widths
        schema = replace(schema, estimates=estimated.settled(X, features, target, roles))
    else:
        # A steady trend follows the time as closely as a copy would.
        suspects = X[[name for name in names if time is None or name != time.name]]
        for each in targets:
            _note_giveaways(suspects, each)
    categories = reader.by(table)
    if roles.by is not None:
        _note_category_sizes(roles.by, target.y if categories is None else categories, table.notes)
    groups = None if roles.group is None else _groups(table, roles.group, options)
    time_in_frame = None if time is None else schema.time_title or time.name
    y = np.column_stack([each.y for each in targets]) if others else target.y
    return Dataset(schema, X, y, groups, categories, is_by_label, table.rows, time_in_frame, within)


def _as_categories(table: Table, name: str, options: ReadOptions) -> Column:
    cells = Cells(table, tidy(table.title(name)), options)
    return Column.of_text(cells.as_training_text())


def _groups(table: Table, name: str, options: ReadOptions) -> Array:
    groups = _as_categories(table, name, options).read_categories(Cells(table, name, options))
    gaps = missing(groups)
    if gaps.any():
        raise ValueError(
            f"{table.name}, row {table.rows[gaps.argmax()]:,} has no {name!r}, which --group needs"
        )
    return groups


def _note_giveaways(X: pd.DataFrame, target: Target) -> None:
    for name, values in X.items():
        if gives_away(values.to_numpy(), target.y, is_classification=target.column.kind == "text"):
            target.table.notes.add(
                f"warning: {name!r} gives {target.column.name!r} away; if it is not known"
                f" beforehand, use --drop {name!r}"
            )


def _note_category_sizes(name: str, categories: Array, notes: Notes) -> None:
    rarest_first = Counter(categories.tolist()).most_common()[::-1]
    sizes = [
        f"{'(missing)' if category is None else category}: {count:,} rows"
        for category, count in rarest_first[:_LISTED_CATEGORIES]
    ]
    if len(rarest_first) > _LISTED_CATEGORIES:
        sizes.append("...")
    notes.add(f"the promise holds within each {name!r} ({', '.join(sizes)})")
