"""A table of nothing but dates, series names and a target, which the forecaster answers."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from .._common.arrays import Array
from ..data import Calendar, Times
from ..forecasting import FEWEST_OUTCOMES, LONGEST_HORIZON, forecast_chosen
from ..imprecise import NumericContour
from ._columns import n_distinct
from ._rows import UNKNOWN_SERIES

_LEAST_FILLED = 0.5  # of the periods; with fewer, the dates are those of events and not of a series


@dataclass(frozen=True)
class SeriesHistory:
    """The series' outcomes. They are forecast when that is asked for, so that any lead is served.

    Parameters
    ----------
    times : Times
        Each row's time, with no gaps.
    series : array of int of shape (n_samples,)
        Each row's series.
    y : array of shape (n_samples,)
        Each row's outcome.
    """

    times: Times
    series: Array
    y: Array

    @classmethod
    def of(cls, times: Times, series: Array, y: Array) -> Self | None:
        """Keep a table's series, if they are regular enough to forecast.

        Parameters
        ----------
        times : Times
            Each row's time, with no gaps.
        series : array of int of shape (n_samples,)
            Each row's series.
        y : array of shape (n_samples,)
            Each row's outcome.

        Returns
        -------
        SeriesHistory or None
            None unless each series has at most one row in a period, and one in most of them.
        """
        history = cls(times, series, y)
        periods = history._calendar.positions(times)
        first_periods = np.full(series.max() + 1, periods.max())
        np.minimum.at(first_periods, series, periods)
        n_periods = np.sum(history._last_periods - first_periods + 1)
        has_repeats = n_distinct(series, periods) < len(y)
        is_sparse = len(y) < _LEAST_FILLED * n_periods
        return None if has_repeats or is_sparse else history

    def horizons(self, times: Times, series: Array) -> Array:
        """Count the periods from the last outcome of each new row's series.

        Parameters
        ----------
        times : Times
            Each row's time, with no gaps.
        series : array of int of shape (n_samples,)
            Each row's series.

        Returns
        -------
        array of int of shape (n_samples,)
            0 where the forecaster cannot answer.
        """
        horizons = self._calendar.positions(times) - self._last_periods[series]
        is_long_enough = np.bincount(self.series)[series] >= FEWEST_OUTCOMES
        is_in_reach = (horizons > 0) & (horizons <= LONGEST_HORIZON)
        return np.where((series != UNKNOWN_SERIES) & is_long_enough & is_in_reach, horizons, 0)

    def contour(self, times: Times, series: Array) -> NumericContour:
        """Forecast new rows, all of which have a horizon.

        Parameters
        ----------
        times : Times
            Each row's time, with no gaps.
        series : array of int of shape (n_samples,)
            Each row's series.

        Returns
        -------
        NumericContour
            One for each row.
        """
        history = (self.series, self._calendar.positions(self.times), self.y)
        return forecast_chosen(history, self._calendar, series, self.horizons(times, series))

    @cached_property
    def _calendar(self) -> Calendar:
        return Calendar.of(self.times, self.series)

    @cached_property
    def _last_periods(self) -> Array:
        periods = self._calendar.positions(self.times)
        last = np.full(self.series.max() + 1, periods.min())
        np.maximum.at(last, self.series, periods)
        return last
