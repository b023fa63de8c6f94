"""Outcomes by series and period."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from .._common.arrays import Array, unroll
from ..data import Calendar
from ._checks import LONGEST_HORIZON, LONGEST_SERIES
from ._series_names import in_words


@dataclass(frozen=True)
class Panel:
    """One outcome for each series and period that has any, sorted by series and then by period."""

    names: pd.DataFrame
    series: Array
    periods: Array  # positions on the calendar
    y: Array
    calendar: Calendar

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

    def with_zeros(self) -> Panel:
        """Zero in each period that has no row, from a series' first to the table's last."""
        lengths = self.periods.max() - self.first_periods + 1
        self._check_lengths(lengths)
        series, steps = unroll(lengths)
        y = np.zeros(len(series))
        starts = np.cumsum(lengths) - lengths
        y[starts[self.series] + self.periods - self.first_periods[self.series]] = self.y
        periods = self.first_periods[series] + steps
        return Panel(self.names, series, periods, y, self.calendar)

    def blocks(self, season: int, most_series: int) -> Iterator[tuple[Array, Array]]:
        """Some series, and their outcomes as (steps, series) with NaN for gaps and after the end.

        Within a block, no series is under half as long as another, which bounds the padding.
        """
        steps = self._steps(season)
        lengths = self._last_of_each(steps) + 1
        self._check_lengths(lengths)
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

    def _steps(self, season: int) -> Array:
        """Each outcome's number of periods since its series began.

        Once a gap is longer than any horizon, more of it changes next to nothing, so whole seasons
        are cut from it. One mistyped year then costs no time.
        """
        gaps = np.diff(self.periods, prepend=0)
        gaps[self._starts] = 0
        seasons_cut = np.maximum(gaps - (LONGEST_HORIZON + 1), 0) // season
        elapsed = np.cumsum(gaps - season * seasons_cut)
        return np.asarray(elapsed - elapsed[self._starts][self.series])

    def _check_lengths(self, lengths: Array) -> None:
        too_long = np.flatnonzero(lengths > LONGEST_SERIES)
        if len(too_long):
            raise ValueError(
                f"{in_words(self.names, too_long[:1])} runs for {lengths[too_long[0]]:,} periods on"
                f" a calendar that is {self.calendar.name}, over the limit of"
                f" {LONGEST_SERIES:,}: check its first and last dates, or add it up by a longer"
                " period"
            )

    def _last_of_each(self, values: Array) -> Array:
        return np.asarray(values[self._starts + self.n_outcomes - 1])

    @cached_property
    def _starts(self) -> Array:
        return np.asarray(np.cumsum(self.n_outcomes) - self.n_outcomes)
