"""A backtest as a table, taken through a tracker period by period."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from .._common.arrays import Array
from .._common.sides import Side
from ..data import Calendar, Times, listed, read_times
from ..imprecise import EventLike, NumericContour
from ..ranking import Levels, check_levels
from ._checks import LONGEST_SERIES, Columns, column_of, finite_or_missing, names_in
from ._fan import Fan
from ._series_names import in_words, names_of_rows, numbered
from .tracking._tracking import Tracking

_INTERVAL_END = re.compile(r".*-(lo|hi)-[\d.]+")  # as statsforecast names its own


class Replay:
    """The intervals that each row of a backtest had at its cutoff.

    `ForecastTracker.replay` makes these.

    Parameters
    ----------
    table : frame or dict of columns
        The backtest.
    past : PastForecasts
        Its rows, as they were understood.
    fan : Fan
        Each row's intervals.
    """

    def __init__(self, table: Columns, past: PastForecasts, fan: Fan) -> None:
        if isinstance(table, pd.DataFrame):
            self._table = table.copy()
        else:
            columns = {name: np.asarray(column_of(table, name)) for name in names_in(table)}
            self._table = pd.DataFrame(columns)
        self._past = past
        self._fan = fan

    def predict_contour(self, side: Side | None = None) -> NumericContour:
        """Rate how plausible every outcome was, for each row.

        Parameters
        ----------
        side : {"upper", "lower"}, optional
            For a bound on one side.

        Returns
        -------
        NumericContour
            In the table's order. A row issued before any error was known rules nothing out.
        """
        return self._fan.contour(side)

    def predict_frame(
        self, alpha: Levels = 0.1, event: EventLike | None = None, side: Side | None = None
    ) -> pd.DataFrame:
        """Give the table with its intervals.

        Parameters
        ----------
        alpha : float or sequence of float, default=0.1
            The miss rate, or several.
        event : event, optional
            An event to rate, such as ``cn.above(100)``.
        side : {"upper", "lower"}, optional
            For a bound on one side.

        Returns
        -------
        pandas.DataFrame
            The table's rows and columns, then ``horizon`` and those of `Forecaster.predict_frame`.
            Where the table has such a name already, the new column's ends in ``_2``.
        """
        table = self._table.copy()
        answers = {"horizon": self._past.horizons, **self._fan.columns(alpha, event, side)}
        for name, column in answers.items():
            table[f"{name}_2" if name in table else name] = column
        return table

    def backtest(self, alpha: Levels = 0.1, side: Side | None = None) -> pd.DataFrame:
        """Tell how the rows that had both an interval and an outcome fared.

        Parameters
        ----------
        alpha : float or sequence of float, default=0.1
            The miss rate, or several.
        side : {"upper", "lower"}, optional
            For a bound on one side.

        Returns
        -------
        pandas.DataFrame
            A line for each ``alpha`` and ``horizon``, with the number of ``forecasts``, and their
            ``coverage`` and ``mean_width``.
        """
        widest_lows = self._fan.ends[0, 0]
        rows = np.flatnonzero(~np.isnan(self._past.y - widest_lows))
        contour = self.predict_contour(side)[rows]
        tables = []
        for level in check_levels(alpha):
            region = contour.region(level)
            columns = {"coverage": region.contains(self._past.y[rows]), "mean_width": region.size}
            tables.append(
                pd.DataFrame({"alpha": level, "horizon": self._past.horizons[rows], **columns})
            )
        lines = pd.concat(tables).groupby(["alpha", "horizon"])
        return pd.concat([lines.size().rename("forecasts"), lines.mean()], axis=1).reset_index()


@dataclass(frozen=True)
class PastForecasts:
    """A backtest's rows, with their times as positions on a calendar."""

    names: pd.DataFrame
    series: Array
    cutoffs: Array
    horizons: Array
    y: Array
    forecasts: Array

    @classmethod
    def read(
        cls,
        table: Columns,
        series_columns: list[str],
        cutoff: str,
        time: str,
        target: str,
        forecast: str | None,
    ) -> Self:
        y = finite_or_missing(column_of(table, target), repr(target))
        if not len(y):
            raise ValueError("the table has no rows")
        names, series = numbered(names_of_rows(table, series_columns, len(y)))
        cutoffs, periods = _positions(table, cutoff, time, series, y)
        if forecast is None:
            forecast = _only_model(table, [*series_columns, cutoff, time, target])
        forecasts = finite_or_missing(column_of(table, forecast), repr(forecast))
        past = cls(names, series, cutoffs, periods - cutoffs, y, forecasts)
        past._check_rows_agree()
        return past

    def replayed_on(self, tracking: Tracking) -> tuple[Fan, Fan]:
        """Each row's intervals, and those of the last step, in which every series ends."""
        self._check_horizons(tracking.horizon)
        tracking.limits.check(self.y)
        issued_at, seen_at = self._steps()
        n_steps = max(issued_at.max(), seen_at.max()) + 1
        every_row = Fan.blank(tracking.debt.levels, len(self.y))
        for issuing, seen in zip(
            _by_step(issued_at, n_steps), _by_step(seen_at, n_steps), strict=True
        ):
            y = np.full(len(self.names), np.nan)
            y[self.series[seen]] = self.y[seen]
            tracking.learn(y)
            cells = (self.horizons[issuing] - 1, self.series[issuing])
            forecasts = np.full((tracking.horizon, len(self.names)), np.nan)
            forecasts[cells] = self.forecasts[issuing]
            issued = tracking.issue(forecasts)
            every_row.put(issuing, Fan.of_cells(every_row.levels, issued, *cells))
        return every_row, Fan.of(tracking.debt.levels, issued)

    def _steps(self) -> tuple[Array, Array]:
        """When each row is issued, and when its outcome is seen, which is −1 if it never is."""
        is_known = ~np.isnan(self.y)
        periods = self.cutoffs + self.horizons
        latest = pd.Series(np.where(is_known, periods, self.cutoffs))
        ends = latest.groupby(self.series).transform("max").to_numpy()
        longest = np.max(ends - self.cutoffs)
        if longest >= LONGEST_SERIES:
            raise ValueError(
                f"{in_words(self.names, self.series[[np.argmax(ends - self.cutoffs)]])} runs for"
                f" over {LONGEST_SERIES:,} periods, which is the limit: check its dates"
            )
        starts = ends - longest
        return self.cutoffs - starts, np.where(is_known, periods - starts, -1)

    def _check_horizons(self, horizon: int) -> None:
        if self.horizons.min() < 1:
            raise ValueError(
                f"{np.sum(self.horizons < 1):,} rows are for a time that is not after their cutoff,"
                " so their forecasts have seen their outcomes"
            )
        if self.horizons.max() > horizon:
            raise ValueError(
                f"the table has forecasts up to {self.horizons.max():,} periods ahead, but the"
                f" tracker's horizon is {horizon:,}"
            )

    def _check_rows_agree(self) -> None:
        rows = pd.DataFrame(
            {"series": self.series, "period": self.cutoffs + self.horizons, "cutoff": self.cutoffs}
        )
        outcomes = rows[["series", "period"]].assign(y=self.y).dropna().drop_duplicates()
        faults = {
            "two forecasts for one cutoff and time": rows[rows.duplicated()],
            "two different outcomes for one time": outcomes[
                outcomes.duplicated(["series", "period"])
            ],
        }
        for fault, found in faults.items():
            if len(found):
                subject = in_words(self.names, found["series"].to_numpy()[:1])
                raise ValueError(f"{subject} has {fault}, at position {found.index[0]:,}")


def _positions(
    table: Columns, cutoff: str, time: str, series: Array, y: Array
) -> tuple[Array, Array]:
    """Of each row's cutoff and time."""
    times = read_times(column_of(table, time), time)
    if n_undated := np.isnan(times.values).sum():
        raise ValueError(f"{n_undated:,} rows have no {time!r}")
    cutoffs = read_times(column_of(table, cutoff), cutoff, like=times)
    given = np.flatnonzero(~np.isnan(cutoffs.values))
    both = Times.joined(times, cutoffs.take(given))
    calendar = Calendar.of(both, np.concatenate([series, series[given]]))
    periods, given_cutoffs = np.split(calendar.positions(both), [len(y)])

    # With no cutoff, a row is from its series' last outcome, or else from just before it starts.
    by_series = pd.DataFrame({"known": np.where(np.isnan(y), np.nan, periods), "any": periods})
    grouped = by_series.groupby(series)
    origins = grouped["known"].transform("max").fillna(grouped["any"].transform("min") - 1)
    positions = origins.to_numpy(dtype=np.int64, copy=True)
    positions[given] = given_cutoffs
    return positions, periods


def _only_model(table: Columns, taken: list[str]) -> str:
    others = [str(name) for name in names_in(table) if name not in taken]
    models = [name for name in others if not _INTERVAL_END.fullmatch(name)]
    if not models:
        raise ValueError("the table has no column of forecasts")
    if len(models) > 1:
        raise ValueError(f"name the column of forecasts in forecast=: one of {listed(models)}")
    return models[0]


def _by_step(steps: Array, n_steps: int) -> list[Array]:
    """The rows of each step from 0."""
    order = np.argsort(steps, kind="stable")
    return np.split(order, np.searchsorted(steps[order], np.arange(n_steps)))[1:]
