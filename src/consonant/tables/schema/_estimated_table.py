"""A training table that comes with the user's own estimates."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ...data import listed, names_period, names_time
from .._notes import Notes
from .._options import ReadOptions, Roles
from .._table import Table
from ..cells._text import key, tidy
from ..columns._cells import Cells
from ..columns._conventions import Conventions
from ..columns._kinds import column_kind
from ..columns._times import date_columns
from ._column import Column
from ._estimated_labels import labels_of_columns
from ._estimates import PERCENT, Estimates
from ._features import choose_columns
from ._target import Target

# Widths are learnt on half of the rows. Up to this many, all are better spent on calibration.
_SMALL_TABLE = 80
_FEW_GROUPS = 40  # half of fewer could not bound a 95% interval


@dataclass(frozen=True)
class EstimateColumns:
    """The columns that ``--estimate`` names, and the labels that it gives some of them."""

    names: list[str]
    stated_labels: dict[str, str]

    @classmethod
    def of(cls, table: Table, roles: Roles, options: ReadOptions) -> Self:
        names: list[str] = []
        stated_labels = {}
        others = (roles.target, roles.group, roles.by, *roles.drop, *options.text)
        spoken_for = {key(name) for name in others if name is not None}
        for text in roles.estimates:
            column, label = _column_and_label(table, text)
            name = tidy(table.title(column))
            if name in names:
                raise ValueError(f"--estimate names {name!r} twice")
            if key(name) in spoken_for:
                raise ValueError(
                    f"{name!r} cannot be the --estimate and also --target, --by, --group, --drop or"
                    " --text"
                )
            names.append(name)
            if label is not None:
                stated_labels[name] = label
        return cls(names, stated_labels)

    def rows_with_estimates(self, table: Table, options: ReadOptions) -> Table:
        for name in self.names:
            cells = Cells(table, name, options)
            if cells.gaps.all():
                raise ValueError(f"{table.name} has no row with a {name!r}, the --estimate")
            if column_kind(cells, Notes()) != "number":
                raise ValueError(
                    f"--estimate takes a column of numbers, or for labels their probabilities, and"
                    f" {name!r} holds such cells as {tidy(cells.distinct[~cells.is_gap][0])!r}"
                )
            table.notes.count(f"rows left out because they have no {name!r}", cells.gaps.sum())
            table = table.where(~cells.gaps)
        return table

    def features(
        self, target: Target, roles: Roles, options: ReadOptions, conventions: Conventions
    ) -> list[Column]:
        """Where only the estimates count, times are still read, to tell which rows are later."""
        table = target.table
        roles = replace(roles, keep=[*roles.keep, *self.names])
        if not _is_alone(target, roles):
            return choose_columns(table, target.y, roles, options, conventions, None).features
        named_as_times = [name for name in table.header if names_time(name) or names_period(name)]
        needed = (*self.names, *roles.within)
        wanted = {key(name) for name in (*needed, *date_columns(table, options), *named_as_times)}
        unused = [name for name in table.header if key(name) not in wanted]
        roles = replace(roles, drop=[*roles.drop, *unused])
        columns = choose_columns(table, target.y, roles, options, conventions, None).features
        return [column for column in columns if column.name in needed or column.may_be_time]

    def settled(
        self, X: pd.DataFrame, features: list[Column], target: Target, roles: Roles
    ) -> Estimates:
        """What the columns hold, now that they are read. The table's notes are told."""
        if target.column.categories is None:
            estimates = self._of_numbers(X, target, _is_alone(target, roles))
        else:
            has_signs = any(column.percents for column in features if column.name in self.names)
            estimates = self._of_labels(X, target, has_signs)
        target.table.notes.add(
            f"the promise holds only if {listed(self.names)} was made without seeing these rows'"
            f" {target.column.name!r}, and is made in the same way for new rows"
        )
        if estimates.is_alone and roles.within:
            taken = {*self.names, *map(str, estimates.labels or ())}
            if clashes := [name for name in roles.within if name in taken]:
                raise ValueError(
                    f"--within {clashes[0]!r} has the name of an --estimate or of a label: copy the"
                    " column under another name"
                )
            return replace(estimates, within=list(roles.within))
        return estimates

    def _of_numbers(self, X: pd.DataFrame, target: Target, is_alone: bool) -> Estimates:
        name = target.column.name
        if len(self.names) > 1 or self.stated_labels:
            raise ValueError(
                f"{name!r} is read as a number, so --estimate takes one column and no label; if it"
                " holds labels, add --task classification"
            )
        if np.array_equal(X[self.names[0]], target.y):
            target.table.notes.add(
                f"warning: {self.names[0]!r} equals {name!r} in every row, so it seems to be a copy"
            )
        return Estimates(self.names, is_alone)

    def _of_labels(self, X: pd.DataFrame, target: Target, has_signs: bool) -> Estimates:
        values = X[self.names]
        labels = target.column.categories or []
        certainty = PERCENT if has_signs or values.max(axis=None) > 1 else 1.0
        if certainty == PERCENT and not has_signs:
            _refuse_estimated_numbers(values, target)
        unmatched = Estimates(self.names, is_alone=True, labels=[], certainty=certainty)
        for name in self.names:
            unmatched.check(name, values[name].to_numpy(), target.table)

        matched = labels_of_columns(values / certainty, self.stated_labels, target.y, labels)
        pairs = [f"{name!r} of {label!r}" for name, label in zip(self.names, matched, strict=True)]
        pairs[0] = f"{self.names[0]!r} is taken as the probability of {matched[0]!r}"
        unit = ", in percent" if certainty == PERCENT else ""
        target.table.notes.add(f"{', '.join(pairs)}{unit} (--estimate COL=LABEL says otherwise)")
        return replace(unmatched, labels=matched)


def _column_and_label(table: Table, text: str) -> tuple[str, str | None]:
    """COL or COL=LABEL, either of which may hold an equals sign itself."""
    if not table.has(text):
        for at, character in enumerate(text):
            if character == "=" and table.has(text[:at]):
                return text[:at], text[at + 1 :]
    return text, None


def _is_alone(target: Target, roles: Roles) -> bool:
    """Whether the model gets the estimates only, and no other column to learn widths from."""
    if target.column.categories is not None:
        return True
    if roles.widths_adapt is not None:
        return not roles.widths_adapt
    if roles.group is not None:
        subjects = Cells(target.table, roles.group, ReadOptions()).distinct
        if len(subjects) < _FEW_GROUPS:
            return True
    return len(target.y) <= _SMALL_TABLE


def _refuse_estimated_numbers(values: pd.DataFrame, target: Target) -> None:
    """A rating from 1 to 5 is read as labels, and its estimate is then no percentage."""
    if target.y.dtype.kind != "i" or values.shape[1] > 1:
        return
    if values.max(axis=None) <= target.y.max() + np.ptp(target.y):
        raise ValueError(
            f"{target.column.name!r} is read as labels, but {values.columns[0]!r} does not look"
            " like a probability; if it estimates the number itself, add --task regression"
        )
