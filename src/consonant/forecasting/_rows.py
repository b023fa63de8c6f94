"""The rows that a forecaster has been given."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._common.arrays import Array
from .._common.messages import warn
from ..data import Times, read_times
from ._checks import Columns, column_of, numbers_with_gaps
from ._series_names import in_words, names_of_rows, numbered, spelt_as_known
from .tracking._tracking import LARGEST_VALUE


@dataclass(frozen=True)
class Rows:
    """Those with both a time and an outcome, in the order in which they came."""

    names: pd.DataFrame  # a row for each series
    series: Array  # each row's position in `names`
    times: Times
    y: Array

    @classmethod
    def read(
        cls, table: Columns, time: str, target: str, series: list[str], like: Times | None = None
    ) -> Rows:
        """`like` is the times of earlier rows, if these continue a table."""
        times = read_times(column_of(table, time), time, like=like)
        y = numbers_with_gaps(column_of(table, target), repr(target))
        names = names_of_rows(table, series, len(y))
        if n_undated := np.sum(np.isnan(times.values) & ~np.isnan(y)):
            warn(f"rows are left out because they have no {time!r}: {n_undated:,}")
        if n_infinite := np.sum(np.abs(y) > LARGEST_VALUE):
            warn(f"rows are left out because their {target!r} is infinite: {n_infinite:,}")
        every_row = cls(*numbered(names), times, y)
        is_usable = ~np.isnan(times.values) & (np.abs(y) <= LARGEST_VALUE)
        unusable = np.setdiff1d(every_row.series, every_row.series[is_usable])
        if len(unusable) and is_usable.any() and like is None:
            subject = in_words(every_row.names, unusable)
            warn(f"there is no outcome, and so no forecast, for {subject}")
        return every_row.where(is_usable)

    def followed_by(self, later: Rows) -> Rows:
        if not len(later.y):
            return self
        later_names = spelt_as_known(later.names, self.names)
        names, renumbered = numbered(pd.concat([self.names, later_names], ignore_index=True))
        series = np.concatenate([self.series, len(self.names) + later.series])
        times = Times.joined(self.times, later.times)
        return Rows(names, renumbered[series], times, np.concatenate([self.y, later.y]))

    def n_copies_after(self, n_first: int) -> int:
        """How many of the later rows equal one of the first."""
        rows = pd.MultiIndex.from_arrays([self.series, self.times.values, self.y])
        return int(rows[n_first:].isin(rows[:n_first]).sum())

    def where(self, is_kept: Array) -> Rows:
        """A series with no row left loses its name too."""
        remaining, series = np.unique(self.series[is_kept], return_inverse=True)
        names = self.names.iloc[remaining].reset_index(drop=True)
        return Rows(names, series, self.times.take(is_kept), self.y[is_kept])
