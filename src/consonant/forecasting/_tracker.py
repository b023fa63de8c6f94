"""Intervals around a user's own point forecasts."""

from __future__ import annotations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from .._common.arrays import Array
from .._common.saved import Saved
from .._common.sides import Side, check_side
from ..imprecise import Bounds, Integer, NumericContour
from ..ranking import Levels
from ._checks import Columns, check_horizon, check_season, finite_or_missing
from ._fan import Fan, tracked_levels
from ._guarantee import ForecastGuarantee
from ._replay import PastForecasts, Replay
from ._series_names import SeriesColumns, in_order_of, index_names, series_columns
from .tracking._limits import Limits
from .tracking._tracking import Tracking


class ForecastTracker(BaseEstimator):  # type: ignore[misc]
    """Intervals around any point forecasts, for many series and horizons at once.

    Each period, give `step` the new outcomes and your new forecasts. It learns how large each
    horizon's errors are, and widens any interval that has missed too often. So `guarantee` is a
    bound on misses over time, on any sequence. That is not the promise of the other predictors, and
    on a short series it says little.

    Parameters
    ----------
    horizon : int
        How many periods ahead the forecasts reach, up to 1,000.
    season : int, default=1
        The number of periods after which the errors' sizes may repeat, such as 24 for hours.
    alpha : float or sequence of float, default=()
        Miss rates to track besides 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.25, and
        the tenths to 0.9. A region at any other has the width of the nearest stricter one.
    bounds : None, "auto" or (low, high), default=None
        The least and greatest possible outcome, with None for an open end. With "auto", a series
        that has never been negative stays so.
    integer : bool or "auto", default=False
        Whether predictions and ends are whole. With "auto" they are if the series always has been.

    Attributes
    ----------
    series_ : pandas.DataFrame or None
        The series' names, in the order of the answers: from `replay`, or from the index of the
        first step's frame of forecasts. pandas objects with these labels may come in any order.

    See Also
    --------
    Forecaster : Makes the point forecasts too.

    Examples
    --------
    >>> tracker = ForecastTracker(horizon=2)
    >>> for y in np.random.default_rng(0).normal(10, 1, size=300):
    ...     contour = tracker.step(y, forecasts=[10, 10])
    >>> region = contour.region(0.1)
    >>> region.low.round(1), region.high.round(1)
    (array([8.3, 8.3]), array([11.7, 11.7]))
    """

    saved = Saved(fitted=("tracking_", "fan_", "series_"))

    tracking_: Tracking
    series_: pd.DataFrame | None

    def __init__(
        self,
        horizon: int,
        season: int = 1,
        *,
        alpha: Levels = (),
        bounds: Bounds = None,
        integer: Integer = False,
    ) -> None:
        self.horizon = horizon
        self.season = season
        self.alpha = alpha
        self.bounds = bounds
        self.integer = integer

    @property
    def guarantee(self) -> ForecastGuarantee:
        """What the intervals promise, and what they do not; print it to read both."""
        return ForecastGuarantee("over_time", horizon=self.horizon)

    def step(
        self, y: ArrayLike | None, forecasts: ArrayLike, side: Side | None = None
    ) -> NumericContour:
        """Move on one period: take its outcomes, and the forecasts made after seeing them.

        Call it once for every period, even if nothing was seen or forecast in it.

        Parameters
        ----------
        y : float or array-like of shape (n_series,)
            This period's outcomes. NaN or None is one that was not seen.
        forecasts : array-like of shape (n_series, horizon), or (horizon,) for one series
            For 1, 2, ... periods ahead. They must not have seen their outcomes. NaN is none.
        side : {"upper", "lower"}, optional
            For a bound on one side; see `predict_contour`.

        Returns
        -------
        NumericContour
            A row for each series and horizon, series first. Its ``best`` is the forecast, less any
            clear bias. Until a series has an error, its regions are the whole line.

        Raises
        ------
        ValueError
            If a shape does not fit, or a value is infinite. The tracker is then as it was.
        """
        check_side(side)
        names = self.series_ if self.__sklearn_is_fitted__() else index_names(forecasts)
        table = self._as_table(in_order_of(names, forecasts))
        outcomes = _as_outcomes(in_order_of(names, y), len(table))
        tracking = self.tracking_ if self.__sklearn_is_fitted__() else self._start(len(table))
        if len(table) != tracking.n_series:
            raise ValueError(
                f"there are forecasts for {len(table):,} series, but {tracking.n_series:,} are"
                " being tracked; give NaN for a series that has none"
            )
        tracking.limits.check(outcomes)

        tracking.learn(outcomes)
        self.fan_ = Fan.of(tracking.debt.levels, tracking.issue(table.T))
        self.tracking_ = tracking
        self.series_ = names
        return self.fan_.contour(side)

    def predict_contour(self, side: Side | None = None) -> NumericContour:
        """Give the latest step's contour again, or its bounds on one side.

        Parameters
        ----------
        side : {"upper", "lower"}, optional
            For a bound on one side. With "upper", ``region(0.05).high`` is the stock that runs out
            5% of the time.

        Returns
        -------
        NumericContour
            A row for each series and horizon, series first.
        """
        if not self.__sklearn_is_fitted__():
            raise NotFittedError("this ForecastTracker has no forecasts: call step or replay first")
        return self.fan_.contour(side)

    def replay(
        self,
        table: Columns,
        *,
        series: SeriesColumns = "unique_id",
        cutoff: str = "cutoff",
        time: str = "ds",
        target: str = "y",
        forecast: str | None = None,
    ) -> Replay:
        """Start afresh, and go through a whole backtest in the order of time.

        Each row gets the interval that it would have had at its cutoff. A row with no cutoff is a
        forecast from its series' last outcome, so append your real forecasts to get their
        intervals. Afterwards, `step` goes on from each series' last period.

        Parameters
        ----------
        table : pandas or polars frame, Arrow table, or dict of columns
            A row for each series, cutoff and time, in any order. The default names are those of
            ``cross_validation`` in statsforecast and mlforecast.
        series : str, list of str or None, default="unique_id"
            The columns that tell the series apart; None if there is only one.
        cutoff : str, default="cutoff"
            The column with the last period that the forecast had seen.
        time : str, default="ds"
            The column with the period that it is for.
        target : str, default="y"
            The column of outcomes, with gaps where they are not known.
        forecast : str, optional
            The column of point forecasts. It is needed if there are several models.

        Returns
        -------
        Replay
            Call its ``predict_frame``, ``predict_contour`` or ``backtest``.

        Examples
        --------
        >>> days = np.arange(1, 101)
        >>> y = np.random.default_rng(0).normal(10, 1, size=100)
        >>> past = pd.DataFrame({"cutoff": days - 1, "ds": days, "y": y, "model": 10.0})
        >>> table = pd.concat([past, pd.DataFrame({"ds": [101], "model": [10.0]})])
        >>> ForecastTracker(1).replay(table, series=None).predict_frame().tail(1).round(1)
           cutoff   ds   y  model  horizon  prediction  low_90  high_90
        0     NaN  101 NaN   10.0        1        10.0     8.3     11.9
        """
        past = PastForecasts.read(table, series_columns(series), cutoff, time, target, forecast)
        tracking = self._start(len(past.names))
        every_row, self.fan_ = past.replayed_on(tracking)
        self.tracking_ = tracking
        self.series_ = past.names
        return Replay(table, past, every_row)

    def __sklearn_is_fitted__(self) -> bool:
        return "tracking_" in vars(self)

    def _start(self, n_series: int) -> Tracking:
        return Tracking.start(
            check_horizon(self.horizon),
            check_season(self.season),
            tracked_levels(self.alpha),
            Limits.start(n_series, self.bounds, self.integer),
        )

    def _as_table(self, forecasts: object) -> Array:
        horizon = check_horizon(self.horizon)
        given = finite_or_missing(forecasts, "forecasts")
        table = given.reshape(-1, 1) if horizon == 1 and given.ndim == 1 else np.atleast_2d(given)
        if table.shape[1:] != (horizon,) or not len(table):
            raise ValueError(
                f"forecasts must have the shape (series, {horizon}), or ({horizon},) for one"
                f" series, not {given.shape}"
            )
        return table


def _as_outcomes(y: object, n_series: int) -> Array:
    if y is None:
        return np.full(n_series, np.nan)
    outcomes = np.atleast_1d(finite_or_missing(y, "y"))
    if outcomes.shape != (n_series,):
        raise ValueError(
            f"y must have one outcome for each of the {n_series:,} series that have forecasts, not"
            f" the shape {outcomes.shape}"
        )
    return outcomes
