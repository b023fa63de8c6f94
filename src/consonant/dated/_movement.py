"""Whether a column's values move with time: by a trend, by a season, or by wandering.

If the values are exchangeable, their order in time is a random one. So each statistic below is
compared with its values under shuffling, which gives an exact p-value whatever the distribution.
"""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy.stats import kruskal

from .._common.arrays import Array

# A statistic raises the alarm if at most one shuffle in these matches it, a chance of 2 in 5,000.
# With three statistics, about 1 exchangeable series in 800 does. Long tables get more looks.
_SHUFFLES = 4999
_MOST_MATCHES = 1
_FALSE_ALARMS = (_MOST_MATCHES + 1) / (_SHUFFLES + 1)
_MOST_PERIODS = 600  # are shuffled; whatever they cannot show is too slight to matter
_FEWEST_ROWS_A_PERIOD = 5  # for the χ² approximation of the Kruskal–Wallis test
_ROUNDING = 1e-9


def moves_with_time(y: Array, periods: Array, season: int, series: Array | None = None) -> bool:
    """Tell whether values move with time by more than chance.

    Parameters
    ----------
    y : array of shape (n_samples,)
        The values, in any order.
    periods : array of int of shape (n_samples,)
        Each one's position on a calendar.
    season : int
        The calendar's season.
    series : array of int of shape (n_samples,), optional
        Codes of series, each of which may have a level of its own.

    Returns
    -------
    bool
        True for about 1 exchangeable series in 800, and for at most about 1 in 250.
    """
    series = np.zeros(len(y), dtype=int) if series is None else series
    by_series = pd.Series(y).groupby(series)
    ranks = ((by_series.rank() - 1 / 2) / by_series.transform("size") - 1 / 2).to_numpy()
    distinct, codes, counts = np.unique(periods, return_inverse=True, return_counts=True)
    if not ranks.any() or len(distinct) < 2:
        return False
    # Over the root of its rows, each period's total has the same variance.
    scores = np.bincount(codes, weights=ranks) / np.sqrt(counts)
    views = [(scores[-_MOST_PERIODS:], distinct[-_MOST_PERIODS:])]
    if len(distinct) > _MOST_PERIODS:  # the change may lie further back
        spread = np.linspace(0, len(distinct) - 1, _MOST_PERIODS).astype(int)
        views.append((scores[spread], distinct[spread]))
    if series.any():  # their movements may cancel out, so they are also laid end to end
        rows = np.lexsort((periods, series))[-_MOST_PERIODS:]
        views.append((ranks[rows], periods[rows]))
    if any(_beats_shuffles(values, when, season) for values, when in views):
        return True
    if np.median(counts) < _FEWEST_ROWS_A_PERIOD:
        return False
    groups = np.split(ranks[np.argsort(codes)], np.cumsum(counts)[:-1])
    return bool(kruskal(*groups).pvalue <= _FALSE_ALARMS)


def _beats_shuffles(scores: Array, periods: Array, season: int) -> bool:
    centred = scores - scores.mean()
    shuffles = np.random.default_rng(0).permuted(np.tile(centred, (_SHUFFLES, 1)), axis=1)
    observed = _statistics(centred[np.newaxis], periods, season)
    n_matches = np.sum(_statistics(shuffles, periods, season) >= observed - _ROUNDING, axis=1)
    return bool(n_matches.min() <= _MOST_MATCHES)


def _statistics(scores: Array, periods: Array, season: int) -> Array:
    """For each row of scores: its trend, its likeness to its neighbours, and its season's."""
    trend = np.abs(scores @ np.linspace(-1, 1, scores.shape[1]))
    wandering = np.einsum("ij,ij->i", scores[:, 1:], scores[:, :-1])
    places = pd.get_dummies(periods % season).to_numpy(float)
    between_places = ((scores @ places) ** 2 / places.sum(axis=0)).sum(axis=1)
    return np.array([trend, wandering, between_places])
