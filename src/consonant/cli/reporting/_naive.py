"""The yardstick for forecasts: how wide an interval around the naive forecast has to be."""

from __future__ import annotations

import math

import numpy as np

from ..._common.arrays import Array
from ..._common.sides import Side
from ...forecasting import Forecaster
from ._no_columns import n_to_hold

_MOST_SERIES = 100
_MOST_LAGS = 30
_RECENT_ERRORS = 200  # of each series, since its scale long ago is no guide


def naive_sizes(forecaster: Forecaster, alpha: float, side: Side | None) -> Array:
    """Series × horizons, with NaN where the errors are too few, and for series beyond a sample.

    The naive forecast repeats the latest outcome that is a whole number of seasons earlier.
    """
    season = forecaster.season_
    lags = season * np.ceil(np.arange(1, forecaster.horizon + 1) / season).astype(int)
    n_series = len(forecaster.series_)
    sizes = np.full((n_series, forecaster.horizon), np.nan)
    history = forecaster.history()
    codes = np.zeros(len(history), dtype=int)
    if columns := forecaster.series_columns_:  # the history is sorted by them
        codes = history.groupby(columns, sort=False, dropna=False).ngroup().to_numpy()
    starts = np.searchsorted(codes, np.arange(n_series + 1))
    first_period = forecaster.calendar_.positions(forecaster.rows_.times).min()
    for series in _spread(np.arange(n_series), _MOST_SERIES):
        end = forecaster.origins_[series] + 1
        periods = np.arange(max(end - _RECENT_ERRORS - lags[-1], first_period), end)
        rows = history.iloc[starts[series] : starts[series + 1]].tail(len(periods))
        outcomes = dict(zip(rows[forecaster.time_], rows[forecaster.target_], strict=True))
        y = np.array([outcomes.get(time, np.nan) for time in forecaster.calendar_.labels(periods)])
        for lag in _spread(np.unique(lags), _MOST_LAGS):
            sizes[series, lags == lag] = _size((y[lag:] - y[:-lag])[-_RECENT_ERRORS:], alpha, side)
    return sizes


def _spread(values: Array, most: int) -> Array:
    return values[:: math.ceil(len(values) / most)]


def _size(errors: Array, alpha: float, side: Side | None) -> float:
    errors = errors[~np.isnan(errors)]
    count = n_to_hold(len(errors), alpha)
    if not count:
        return math.nan
    if side is None:
        return float(2 * np.sort(np.abs(errors))[count - 1])
    return abs(float(np.sort(errors if side == "upper" else -errors)[count - 1]))
