"""Rows with their times, as the models for later rows take them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from .._common.arrays import Array, per_row
from .._common.protocols import FitParams, TableLike
from ..data import take_params, take_rows
from ..ranking import Strata

UNKNOWN_SERIES = -1


@dataclass(frozen=True)
class DatedRows:
    """Each field has one value a row. X is as the score takes it, and no time is a gap."""

    X: TableLike
    times: Array
    seasons: Array  # rows × parts: the month, weekday and hour, or no columns for a plain count
    series: Array  # codes from 0, which are all 0 in a table of one series

    def __len__(self) -> int:
        return len(self.times)

    def take(self, rows: Array) -> Self:
        return type(self)(
            take_rows(self.X, rows), self.times[rows], self.seasons[rows], self.series[rows]
        )


@dataclass(frozen=True)
class Past:
    """Dated rows with their outcomes."""

    rows: DatedRows
    y: Array
    strata: Strata = field(default_factory=Strata)
    groups: Array | None = None  # codes, where the rows to predict are of other groups
    fit_params: FitParams = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: Array) -> Self:
        return type(self)(
            self.rows.take(rows),
            self.y[rows],
            self.strata.take(rows),
            per_row(self.groups, rows),
            take_params(self.fit_params, rows, len(self)),
        )

    def sample(self, most: int) -> Self:
        """At most so many rows, spread evenly through the table."""
        return self if len(self) <= most else self.take(spread(np.arange(len(self)), most))


def spread(rows: Array, most: int) -> Array:
    """At most so many of the rows. They are drawn at random, since a stride may follow a cycle."""
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
