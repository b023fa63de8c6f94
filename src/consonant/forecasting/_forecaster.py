"""From a table of series to forecasts with intervals."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from .._common.arrays import Array, unroll
from .._common.messages import warn
from .._common.plottable import draw
from .._common.saved import Saved
from .._common.sides import Side
from .._common.training_table import forget_training_table
from ..imprecise import Bounds, EventLike, Integer, NumericContour
from ..ranking import Levels, check_levels
from ._backtest import Backtest
from ._checks import Columns, as_columns, check_horizon, check_season
from ._fan import tracked_levels
from ._findings import findings
from ._guarantee import ForecastGuarantee
from ._placing import Gaps, Placing, Repeats
from ._rows import Rows
from ._run import FEWEST_OUTCOMES, Run
from ._series_names import SeriesColumns, in_words, series_columns
from .tracking._limits import Limits

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Forecaster(BaseEstimator):  # type: ignore[misc]
    """Forecasts with intervals for one series or many, from a table of their past.

    The dates give the frequency and the season. The point forecasts are a blend of exponential
    smoothers, and the intervals are those of `ForecastTracker`, so `guarantee` is a bound on misses
    over time. Each series is forecast alone, from its own last outcome.

    Parameters
    ----------
    horizon : int
        How many periods ahead to forecast, up to 1,000. The answer for one does not depend on it.
    season : int, optional
        The number of periods after which the pattern repeats; 1 for none. By default it follows the
        frequency: 24 for hours, 7 for days, 12 for months, and so on.
    frequency : str, optional
        "hourly", "daily", "working-days", "weekly", "monthly", "quarterly" or "yearly". By default
        it is found from the dates.
    gaps : {"unseen", "zero"}, default="unseen"
        What a period with no row means. Use "zero" for a log that lists only days with sales; every
        series then runs to the table's last date.
    repeats : {"error", "sum"}, default="error"
        What to do with several rows for one series and period. When a log is added up by a longer
        `frequency`, a first or last period that it covers only in part is left out.
    bounds : "auto", None or (low, high), default="auto"
        The least and greatest possible outcome, with None for an open end. With "auto", a series
        that has never been negative stays so.
    integer : "auto" or bool, default="auto"
        Whether predictions and ends are whole. With "auto" they are if the series always has been.
    alpha : float or sequence of float, default=()
        Miss rates to track besides the usual ones; see `ForecastTracker`.

    Attributes
    ----------
    series_ : pandas.DataFrame of shape (n_series, n_series_columns)
        The series' names, sorted. Answers come in this order.
    calendar_ : Calendar
        The periods; its ``name`` is the frequency.
    season_ : int
        The season that was used.
    origins_ : array of shape (n_series,)
        The position on the calendar from which each series is forecast.
    time_, target_ : str
        The columns that `fit` was given.

    See Also
    --------
    ForecastTracker : The same intervals, around your own forecasts.

    Examples
    --------
    >>> months = pd.date_range("2021-01-01", periods=48, freq="MS")
    >>> noise = np.random.default_rng(1).integers(-5, 6, size=48)
    >>> sales = pd.DataFrame({"month": months, "units": 100 + 40 * (months.month == 1) + noise})
    >>> Forecaster(horizon=2).fit(sales, time="month", target="units").predict_frame()
           month  horizon  prediction  low_90  high_90
    0 2025-01-01        1       141.0   130.0    153.0
    1 2025-02-01        2        99.0    89.0    108.0
    """

    saved = Saved(
        fitted=(
            "time_",
            "target_",
            "rows_",
            "series_",
            "calendar_",
            "season_",
            "origins_",
            "fan_",
            "backtest_",
            "recent_backtest_",
            "findings_",
        )
    )

    def __init__(
        self,
        horizon: int,
        *,
        season: int | None = None,
        frequency: str | None = None,
        gaps: Gaps = "unseen",
        repeats: Repeats = "error",
        bounds: Bounds = "auto",
        integer: Integer = "auto",
        alpha: Levels = (),
    ) -> None:
        self.horizon = horizon
        self.season = season
        self.frequency = frequency
        self.gaps = gaps
        self.repeats = repeats
        self.bounds = bounds
        self.integer = integer
        self.alpha = alpha

    @property
    def guarantee(self) -> ForecastGuarantee:
        """What the intervals promise, and what they do not; print it to read both."""
        return ForecastGuarantee("over_time", horizon=self.horizon)

    @property
    def series_columns_(self) -> list[str]:
        """The columns that name the series; none if there is just one."""
        return list(self.series_.columns)

    def fit(self, frame: Columns, *, time: str, target: str, series: SeriesColumns = None) -> Self:
        """Go through each series from its start, forecasting from every period.

        Parameters
        ----------
        frame : pandas or polars frame, Arrow table, or dict of columns
            A row for each series and period, in any order. Rows with no target are left out.
        time : str
            The column of dates, months, quarters, years or period numbers, typed or as text.
        target : str
            The column of numbers to forecast.
        series : str or list of str, optional
            The columns that tell the series apart.

        Returns
        -------
        self
            The fitted forecaster.

        Raises
        ------
        ValueError
            If a series has several rows for one period, and `repeats` is "error".

        Warns
        -----
        ConformalWarning
            If a series has under 4 outcomes, so that its intervals are unbounded; or if rows are
            left out, as for a date that lies far from all the others.
        """
        names = series_columns(series)
        _check_roles(time, target, names)
        rows = Rows.read(frame, time, target, names)
        if not len(rows.y):
            raise ValueError(f"no row has both a {time!r} and a {target!r}")
        self._forecast(rows)
        self.time_ = time
        self.target_ = target
        forget_training_table(self)
        return self

    def update(self, frame: Columns) -> Self:
        """Take in new rows, and forecast from there.

        The answers are those of one `fit` on all the rows, and take as long. So the rows may be
        late, or of a new series.

        Parameters
        ----------
        frame : pandas or polars frame, Arrow table, or dict of columns
            Rows that it has not had, with the columns named in `fit`. It may also be one row, as a
            dict or a series, or a list of dicts.

        Returns
        -------
        self
            The updated forecaster. After an error it is as it was.
        """
        self._require_fitted()
        table = as_columns(frame, [self.time_, self.target_, *self.series_columns_])
        later = Rows.read(table, self.time_, self.target_, self.series_columns_, self.rows_.times)
        rows = self.rows_.followed_by(later)
        if self.repeats == "sum" and (n_again := rows.n_copies_after(len(self.rows_.y))):
            warn(
                f"{n_again:,} of the new rows equal rows that the forecaster has had, and are added"
                " to them; give it each row only once"
            )
        self._forecast(rows)
        return self

    def predict_contour(self, side: Side | None = None) -> NumericContour:
        """Rate how plausible every outcome is, for each series and horizon.

        Parameters
        ----------
        side : {"upper", "lower"}, optional
            For a bound on one side. With "upper", ``region(0.05).high`` is the stock that runs out
            5% of the time.

        Returns
        -------
        NumericContour
            A row for each series and horizon, series first, as in `predict_frame`.
        """
        self._require_fitted()
        return self.fan_.contour(side)

    def predict_frame(
        self, alpha: Levels = 0.1, event: EventLike | None = None, side: Side | None = None
    ) -> pd.DataFrame:
        """Give forecasts and intervals as a table, the one that ``consonant forecast`` prints.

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
            The series and time columns; ``horizon`` and ``prediction``; ``low_90`` and ``high_90``
            for each level; and for an event, ``lower_probability``, ``upper_probability``
            and ``probability``, an estimate that is read off the intervals.
        """
        self._require_fitted()
        n_series = len(self.series_)
        series, steps = unroll(np.full(n_series, len(self.fan_.predictions) // n_series))
        table = self._named(series, self.origins_[series] + steps + 1)
        answers = pd.DataFrame({"horizon": steps + 1, **self.fan_.columns(alpha, event, side)})
        return pd.concat([table, answers], axis=1)

    def backtest(self, alpha: Levels = 0.1, side: Side | None = None) -> pd.DataFrame:
        """Tell how the forecasts from past periods fared, over all the series.

        None of those forecasts had seen its outcome, so this is a fair guide to the next ones.
        Those made in a series' first two seasons (or 12 periods) are left out, up to half of them.

        Parameters
        ----------
        alpha : float or sequence of float, default=0.1
            The miss rate, or several.
        side : {"upper", "lower"}, optional
            For a bound on one side.

        Returns
        -------
        pandas.DataFrame
            A line for each ``alpha`` and ``horizon``, with these columns:

            - ``forecasts``: how many had an interval, and have since had their outcome.
            - ``coverage``, ``mean_width``: of those intervals.
            - ``mean_abs_error``: of the predictions.
            - ``naive_abs_error``: of the seasonal naive forecast, which repeats the last season.
            - ``relative_error``: the first over the second. Below 1 is better than naive.
        """
        self._require_fitted()
        return self.backtest_.to_frame(check_levels(alpha), side)

    def history(self) -> pd.DataFrame:
        """Give the past as it was understood.

        Returns
        -------
        pandas.DataFrame
            The series, time and target columns, sorted, with repeats added up and zeros filled in
            if that was asked for.
        """
        self._require_fitted()
        panel = self._placing().panel(self.rows_)
        table = self._named(panel.series, panel.periods)
        table[self.target_] = panel.y
        return table

    def describe(self) -> list[str]:
        """Say what was found in the table: its frequency, season, gaps and limits.

        Returns
        -------
        list of str
            The notes that ``consonant forecast`` prints.
        """
        self._require_fitted()
        return list(self.findings_)

    def plot(
        self, ax: Axes | None = None, *, series: object = None, alpha: Levels | None = None
    ) -> Axes:
        """Draw a fan chart: the history, then the intervals. This needs the ``plot`` extra.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, on a new figure.
        series : name, optional
            The series to draw.
        alpha : float or sequence of float, optional
            The miss rates of the intervals to shade.

        Returns
        -------
        matplotlib.axes.Axes
            The axes drawn on.
        """
        self._require_fitted()
        return draw(self, ax, series=series, alpha=alpha)

    def __sklearn_is_fitted__(self) -> bool:
        return "fan_" in vars(self)

    def _require_fitted(self) -> None:
        check_is_fitted(self, msg="this %(name)s is not fitted: call fit(frame, ...) first")

    def _forecast(self, rows: Rows) -> None:
        """Nothing is kept until all has been worked out."""
        horizon = check_horizon(self.horizon)
        placing = self._placing()
        panel = placing.panel(rows)
        season = check_season(panel.calendar.season if self.season is None else self.season)
        Limits.start(1, self.bounds, self.integer).check(panel.y)

        run = Run(horizon, season, tracked_levels(self.alpha), self.bounds, self.integer)
        fan, backtest, recent = run.over(panel)
        for message in placing.warnings:
            warn(message)
        too_short = np.flatnonzero(panel.n_outcomes < FEWEST_OUTCOMES)
        if len(too_short):
            warn(
                f"an interval needs {FEWEST_OUTCOMES} outcomes, so it is unbounded for"
                f" {in_words(panel.names, too_short)}"
            )
        self.findings_ = findings(panel, run, placing.notes)
        self.rows_ = rows
        self.series_ = panel.names
        self.calendar_ = panel.calendar
        self.season_ = season
        self.origins_ = panel.last_periods
        self.fan_ = fan
        self.backtest_ = backtest
        self.recent_backtest_: Backtest | None = recent  # older files have none

    def _placing(self) -> Placing:
        return Placing(self.frequency, self.gaps, self.repeats)

    def _named(self, series: Array, periods: Array) -> pd.DataFrame:
        table = self.series_.iloc[series].reset_index(drop=True)
        table[self.time_] = self.calendar_.labels(periods).array
        return table


def _check_roles(time: str, target: str, series: list[str]) -> None:
    if len({time, target, *series}) < 2 + len(series):
        raise ValueError("the time, the target and the series must be different columns")
    for name in {"horizon", "prediction"} & {time, *series}:
        raise ValueError(f"the answers have a column {name!r} of their own, so rename the table's")
