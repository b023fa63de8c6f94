"""A table of nothing but dates, series names and a target, which the forecaster answers."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from .._common.arrays import Array
from .._common.saved import Saved
from ..data import Calendar, Times
from ..forecasting import LONGEST_HORIZON, Forecaster
from ..imprecise import Consonance, NumericContour
from ..ranking import Floor
from ._columns import n_distinct
from ._rows import UNKNOWN_SERIES

_FEWEST_OUTCOMES = 4  # that the forecaster needs for an interval
_LEAST_FILLED = 0.5  # of the periods; with fewer, the dates are those of events and not of a series


@dataclass(frozen=True)
class SeriesHistory:
    """The series' outcomes. The forecaster is made when it is asked, so that any lead is served.

    Parameters
    ----------
    times : Times
        Each row's time, with no gaps.
    series : array of int of shape (n_samples,)
        Each row's series.
    y : array of shape (n_samples,)
        Each row's outcome.
    """

    saved: ClassVar[Saved] = Saved()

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
        is_regular = n_distinct(series, periods) == len(y) >= _LEAST_FILLED * n_periods
        return history if is_regular else None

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
        is_long_enough = np.bincount(self.series)[series] >= _FEWEST_OUTCOMES
        is_in_reach = (horizons > 0) & (horizons <= LONGEST_HORIZON)
        return np.where((series != UNKNOWN_SERIES) & is_long_enough & is_in_reach, horizons, 0)

    def contour(self, times: Times, series: Array, consonance: Consonance) -> NumericContour:
        """Forecast new rows, all of which have a horizon.

        Parameters
        ----------
        times : Times
            Each row's time, with no gaps.
        series : array of int of shape (n_samples,)
            Each row's series.
        consonance : {"lift", "scale", None}
            See `Predictor.predict_contour`.

        Returns
        -------
        NumericContour
            One for each row.
        """
        horizons = self.horizons(times, series)
        forecaster = self._forecaster(int(horizons.max()))
        places = np.searchsorted(forecaster.series_["series"], series)
        found = forecaster.predict_contour()[places * forecaster.horizon + horizons - 1]
        return NumericContour(found.transducer, np.asarray(found.best), Floor(), consonance)

    def _forecaster(self, horizon: int) -> Forecaster:
        """The answer at a horizon does not depend on the furthest one, so a longer run serves."""
        made = self._latest[0]
        if made is None or made.horizon < horizon:
            rows = np.flatnonzero(np.bincount(self.series)[self.series] >= _FEWEST_OUTCOMES)
            table = {"time": self.times.take(rows), "series": self.series[rows], "y": self.y[rows]}
            made = Forecaster(horizon).fit(table, time="time", target="y", series="series")
            self._latest[0] = made
        return made

    @cached_property
    def _latest(self) -> list[Forecaster | None]:
        return [None]

    @cached_property
    def _calendar(self) -> Calendar:
        return Calendar.of(self.times, self.series)

    @cached_property
    def _last_periods(self) -> Array:
        periods = self._calendar.positions(self.times)
        last = np.full(self.series.max() + 1, periods.min())
        np.maximum.at(last, self.series, periods)
        return last
