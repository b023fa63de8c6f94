"""Forecasts for chosen series and horizons, each costing no more than it needs."""

from __future__ import annotations

import numpy as np
import pandas as pd

from .._common.arrays import Array
from ..data import Calendar
from ..imprecise import NumericContour
from ._fan import Fan, tracked_levels
from ._panel import Panel
from ._run import Run


def forecast_chosen(
    history: tuple[Array, Array, Array], calendar: Calendar, series: Array, horizons: Array
) -> NumericContour:
    """Give a `Forecaster`'s default answers, for just some series and horizons.

    Parameters
    ----------
    history : three arrays of shape (n_outcomes,)
        The series, the period and the outcome of each past row. No period repeats in a series.
    calendar : Calendar
        That of the periods.
    series : array of int of shape (n_samples,)
        The series of each forecast.
    horizons : array of int of shape (n_samples,)
        How many periods it lies after that series' last outcome.

    Returns
    -------
    NumericContour
        One for each forecast.
    """
    owners, periods, y = history
    order = np.lexsort([periods, owners])
    levels = tracked_levels(())
    answers = Fan.blank(levels, len(series))
    # An answer does not depend on the furthest horizon, so series go together where their
    # furthest lie within a factor of two: an octave.
    furthest = pd.Series(horizons).groupby(series).transform("max").to_numpy()
    octaves = np.log2(furthest).astype(int)
    for octave in np.unique(octaves):
        rows = np.flatnonzero(octaves == octave)
        chosen = np.unique(series[rows])
        past = order[np.isin(owners[order], chosen)]
        codes = np.searchsorted(chosen, owners[past])
        panel = Panel(pd.DataFrame(index=chosen), codes, periods[past], y[past], calendar)
        run = Run(int(horizons[rows].max()), calendar.season, levels, "auto", "auto")
        fan, *_ = run.over(panel)
        places = np.searchsorted(chosen, series[rows]) * run.horizon + horizons[rows] - 1
        answers.put(rows, fan.take(places))
    return answers.contour(side=None)
