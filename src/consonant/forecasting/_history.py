"""The rows that a forecaster has been given, and their place on a calendar."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self, TypeAlias

import numpy as np
import pandas as pd

from .._common.arrays import Array, unroll
from .._common.messages import warn
from ..data import Calendar, Times, read_times
from ._checks import LONGEST_HORIZON, LONGEST_SERIES, Columns, column_of, numbers_with_gaps
from ._series_names import in_words, names_of_rows, numbered, spelt_as_known
from .tracking._tracking import LARGEST_VALUE

Gaps: TypeAlias = Literal["unseen", "zero"]
Repeats: TypeAlias = Literal["error", "sum"]


class RepeatedTimes(ValueError):
    """A series has several rows for one period.

    Parameters
    ----------
    fault : str
        Which series and period. The message adds the remedy.
    """

    def __init__(self, fault: str) -> None:
        super().__init__(fault)
        self.fault = fault

    def __str__(self) -> str:
        return (
            f"{self.fault}: if they are different series, name the column that tells them apart in"
            ' series=; to add them up, use repeats="sum"'
        )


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
    ) -> Self:
        times = read_times(column_of(table, time), time, like=like)
        y = numbers_with_gaps(column_of(table, target), repr(target))
        names = names_of_rows(table, series, len(y))
        if n_undated := np.sum(np.isnan(times.values) & ~np.isnan(y)):
            warn(f"rows are left out because they have no {time!r}: {n_undated:,}")
        if n_infinite := np.sum(np.abs(y) > LARGEST_VALUE):
            warn(f"rows are left out because their {target!r} is infinite: {n_infinite:,}")
        kept = np.flatnonzero(~np.isnan(times.values) & (np.abs(y) <= LARGEST_VALUE))
        return cls(*numbered(names.iloc[kept]), times.take(kept), y[kept])

    def followed_by(self, later: Rows) -> Rows:
        if not len(later.y):
            return self
        later_names = spelt_as_known(later.names, self.names)
        names, renumbered = numbered(pd.concat([self.names, later_names], ignore_index=True))
        series = np.concatenate([self.series, len(self.names) + later.series])
        times = Times.joined(self.times, later.times)
        return Rows(names, renumbered[series], times, np.concatenate([self.y, later.y]))


@dataclass(frozen=True)
class Panel:
    """One outcome for each series and period that has any, sorted by series and then by period."""

    names: pd.DataFrame
    series: Array
    periods: Array  # positions on the calendar
    y: Array
    n_repeats: int  # rows that were added to another
    n_zeros: int = 0  # that were filled in

    @classmethod
    def of(cls, rows: Rows, calendar: Calendar, repeats: Repeats) -> Self:
        periods = calendar.positions(rows.times)
        # By outcome too, so that the order of the rows cannot change the last digit of a sum.
        order = np.lexsort([rows.y, periods, rows.series])
        series = rows.series[order]
        periods = periods[order]
        is_repeat = np.append(False, (np.diff(series) == 0) & (np.diff(periods) == 0))
        if repeats == "error" and is_repeat.any():
            first = np.flatnonzero(is_repeat)[:1]
            (label,) = calendar.labels(periods[first]).astype(str)
            raise RepeatedTimes(
                f"{in_words(rows.names, series[first])} has more than one row for {label}, on a"
                f" calendar that is {calendar.name} (repeated rows in all: {is_repeat.sum():,})"
            )
        starts = np.flatnonzero(~is_repeat)
        totals = np.add.reduceat(rows.y[order], starts)
        return cls(rows.names, series[starts], periods[starts], totals, int(is_repeat.sum()))

    @cached_property
    def n_outcomes(self) -> Array:
        """For each series."""
        return np.bincount(self.series)

    @property
    def first_periods(self) -> Array:
        return np.asarray(self.periods[self._starts])

    @property
    def last_periods(self) -> Array:
        return self._last_of_each(self.periods)

    def with_zeros(self, calendar: Calendar) -> Panel:
        """Zero in each period that has no row, from a series' first to the table's last."""
        lengths = self.periods.max() - self.first_periods + 1
        self._check_lengths(lengths, calendar)
        series, steps = unroll(lengths)
        y = np.zeros(len(series))
        starts = np.cumsum(lengths) - lengths
        y[starts[self.series] + self.periods - self.first_periods[self.series]] = self.y
        periods = self.first_periods[series] + steps
        return Panel(self.names, series, periods, y, self.n_repeats, len(y) - len(self.y))

    def steps(self, season: int, calendar: Calendar) -> Array:
        """Each outcome's number of periods since its series began.

        Once a gap is longer than any horizon, more of it changes next to nothing, so whole seasons
        are cut from it. One mistyped year then costs no time.
        """
        gaps = np.diff(self.periods, prepend=0)
        gaps[self._starts] = 0
        seasons_cut = np.maximum(gaps - (LONGEST_HORIZON + 1), 0) // season
        elapsed = np.cumsum(gaps - season * seasons_cut)
        steps = elapsed - elapsed[self._starts][self.series]
        self._check_lengths(self._last_of_each(steps) + 1, calendar)
        return np.asarray(steps)

    def blocks(self, steps: Array, most_series: int) -> Iterator[tuple[Array, Array]]:
        """Some series, and their outcomes as (steps, series) with NaN for gaps and after the end.

        Within a block, no series is under half as long as another, which bounds the padding.
        """
        lengths = self._last_of_each(steps) + 1
        waiting = np.argsort(-lengths, kind="stable")
        while len(waiting):
            longest = lengths[waiting[0]]
            block = waiting[:most_series]
            block = block[2 * lengths[block] >= longest]
            waiting = waiting[len(block) :]
            columns, offsets = unroll(self.n_outcomes[block])
            rows = self._starts[block][columns] + offsets
            outcomes = np.full((longest, len(block)), np.nan)
            outcomes[steps[rows], columns] = self.y[rows]
            yield block, outcomes

    def _check_lengths(self, lengths: Array, calendar: Calendar) -> None:
        too_long = np.flatnonzero(lengths > LONGEST_SERIES)
        if len(too_long):
            raise ValueError(
                f"{in_words(self.names, too_long[:1])} runs for {lengths[too_long[0]]:,} periods on"
                f" a calendar that is {calendar.name}, over the limit of {LONGEST_SERIES:,}: check"
                " its first and last dates, or add it up by a longer period"
            )

    def _last_of_each(self, values: Array) -> Array:
        return np.asarray(values[self._starts + self.n_outcomes - 1])

    @cached_property
    def _starts(self) -> Array:
        return np.asarray(np.cumsum(self.n_outcomes) - self.n_outcomes)
