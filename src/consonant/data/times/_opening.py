"""The days of the week and the times of day at which a table has no rows, because it is closed."""

from __future__ import annotations

import numpy as np

from ..._common.arrays import Array
from ._days import DAYS_A_WEEK

WORKING_DAYS = np.arange(5)
# How unlikely the empty slots must be by chance. A weekend is expected, so it needs little proof.
_CHANCE = 0.001
_CHANCE_OF_WEEKEND = 0.1
_MOST_BREAKS = 2
_SHORTEST_NIGHT = 0.25  # of a day
_FEWEST_TO_OUTVOTE = 3  # series that are closed on a day when a single other one is open


def open_slots(ticks: Array, series: Array, per_day: int) -> Array | None:
    """The slots of a week that are open, or None if all are.

    `ticks` count slots from the start of some Monday, and each day has `per_day` of them.
    """
    week = DAYS_A_WEEK * per_day
    distinct = np.unique(ticks)
    span = int(distinct[-1] - distinct[0]) + 1
    if span == len(distinct) and series.min() == series.max():
        return None
    # How often each slot of the week comes round, from the first row to the last.
    chances = span // week + ((np.arange(week) - distinct[0]) % week < span % week)
    chances = chances.reshape(DAYS_A_WEEK, per_day)
    seen = np.bincount(distinct % week, minlength=week).reshape(DAYS_A_WEEK, per_day)

    open_days = _kept_days(ticks // per_day % DAYS_A_WEEK, series) | (chances.sum(axis=1) == 0)
    open_times = seen.any(axis=0) | (chances.sum(axis=0) == 0)
    if not _are_opening_hours(open_times, chances.sum(axis=0)):
        open_times[:] = True
    is_open = np.outer(open_days, open_times)
    # Were a closed slot like the open ones, it would be empty this often. The ones added are
    # Laplace's rule of succession, so that a few rows never make it certain.
    empty_share = 1 - (seen[is_open].sum() + 1) / (chances[is_open].sum() + 2)

    is_weekend = np.array_equal(np.flatnonzero(open_days), WORKING_DAYS)
    n_on_closed_days = chances[~open_days][:, open_times].sum()
    if empty_share**n_on_closed_days > (_CHANCE_OF_WEEKEND if is_weekend else _CHANCE):
        open_days[:] = True
    n_at_closed_times = chances[open_days][:, ~open_times].sum()
    if empty_share**n_at_closed_times > _CHANCE:
        open_times[:] = True
    is_open = np.outer(open_days, open_times)
    return None if is_open.all() else np.flatnonzero(is_open)


def _are_opening_hours(is_open: Array, chances: Array) -> bool:
    """Whether the empty times of day are a night and perhaps a lunch, and not scattered gaps."""
    n_breaks = np.count_nonzero(is_open & ~np.roll(is_open, 1))
    recur = np.all(chances[~is_open] > 1)
    return bool(n_breaks <= _MOST_BREAKS and (recur or np.mean(~is_open) >= _SHORTEST_NIGHT))


def _kept_days(weekdays: Array, series: Array) -> Array:
    """For each day of the week, whether any series has a row on it, but for one odd series."""
    has_day = np.zeros((series.max() + 1, DAYS_A_WEEK), dtype=bool)
    has_day[series, weekdays] = True
    n_series = has_day.sum(axis=0)
    return np.asarray(n_series > (1 if n_series.max() > _FEWEST_TO_OUTVOTE else 0))
