"""Which column is the time, and whether new rows really come after the training rows."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
from scipy.stats import hypergeom

from .._common.arrays import Array
from .._common.protocols import TableLike, VectorLike
from ..data import (
    Calendar,
    Times,
    as_labels,
    column_kinds,
    column_names,
    count_rows,
    is_birth_date,
    is_place_in_year,
    label_codes,
    names_period,
    names_time,
    read_times,
    take_rows,
)
from ._clock import Clock, rows_with_a_time
from ._columns import columns_of, n_distinct, native_column
from ._movement import moves_with_time
from ._series import series_columns

# Of the changes from one row to the next, the share that go one way in a sorted table. The rest
# allow for late entries, and for a table that starts again with each shop.
_MOSTLY = 0.9
_FEWEST_IN_ORDER = 5  # rows; fewer may be in order by chance
_NEARLY_EVERY_PERIOD = 0.95
_MOST_PERIODS = 0.6  # which a panel's times fill, though some of their steps may be longer
_LEAST_OF_PANEL = 0.25  # the share of series × times that have a row
_ROWS_TRIED_FIRST = 20  # of a text column, most of which hold no times at all
_NO_CHANCE = 1e-6
_LATEST_GAPS = 10
_TIMES_THEIR_SPAN = 3


class _Merit(NamedTuple):
    """Of a column as the time. The fields are in the order in which they decide."""

    orders_rows: bool
    is_dated: bool
    is_named: bool
    is_sorted: bool
    n_times: int


def find_time(X: TableLike, y: VectorLike | None = None) -> Hashable | None:
    """Find the column that says when each row was recorded.

    It holds dates, or numbers that order the rows under a name such as "year", "period" or "trend".
    A date of birth, a duration and a month of the year are passed over.

    Parameters
    ----------
    X : frame of shape (n_samples, n_features)
        The training rows. Anything but a frame has no such column.
    y : array-like of shape (n_samples,), optional
        Their outcomes. If those move with a year or a period, it need not order the rows.

    Returns
    -------
    str or None
        The column's name.

    Examples
    --------
    >>> import pandas as pd
    >>> find_time(pd.DataFrame({"year built": range(1990, 2000), "year": range(2010, 2020)}))
    'year'
    """
    merits = {}
    for name, kind in zip(column_names(X) or [], column_kinds(X) or [], strict=True):
        times = _as_times(X, name, kind)
        if times is not None and (merit := _merit(X, y, name, times)):
            merits[name] = merit
    return max(merits, key=merits.__getitem__, default=None)


def _as_times(X: TableLike, name: Hashable, kind: str) -> Times | None:
    if kind == "boolean" or is_birth_date(name) or (kind == "number" and not names_time(name)):
        return None
    try:
        if kind == "text":
            first_rows = take_rows(X, np.arange(min(count_rows(X), _ROWS_TRIED_FIRST)))
            _try_reading(first_rows, name)
        times = Clock.of(X, name).read(X)
    except ValueError:
        return None
    is_number = times.notation is not None or not times.is_dated
    return None if is_number and not names_time(name) else times


def _try_reading(X: TableLike, name: Hashable) -> None:
    """With either order, since a few rows may not show which is meant."""
    try:
        read_times(native_column(X, name), str(name), "dmy")
    except ValueError:
        read_times(native_column(X, name), str(name), "mdy")


def _merit(X: TableLike, y: VectorLike | None, name: Hashable, times: Times) -> _Merit | None:
    """None if the column cannot be the time."""
    is_known = ~np.isnan(times.values)
    known = times.take(is_known)
    n_times = len(np.unique(known.values))
    if n_times < 2 or is_known.mean() < _MOSTLY:
        return None
    if not times.is_dated and is_place_in_year(name, known.values.max()):
        return None
    is_ordering = orders_rows(X, name)
    if _is_plain_number(times) and not is_ordering:
        could_be_shuffled = y is not None and names_period(name) and n_times > 2
        if not (could_be_shuffled and outcomes_move(X, y, name)):
            return None
    # A table may be sorted by a duration too, but durations do not keep to a step.
    may_be_duration = not times.is_dated and not names_period(name)
    if may_be_duration and not (_fills_calendar(known) or _forms_panel(X, name, times)):
        return None
    return _Merit(is_ordering, times.is_dated, names_time(name), _is_sorted(known.values), n_times)


def _is_plain_number(times: Times) -> bool:
    """A year or a count, which may describe a row where a date would place it."""
    return not times.is_dated or times.notation == "year"


def orders_rows(X: TableLike, time: Hashable) -> bool:
    """Tell whether a table is sorted by a column of times, or is laid out on it as series are.

    Parameters
    ----------
    X : frame of shape (n_samples, n_features)
        The training rows.
    time : str
        The column, which must hold two different times.

    Returns
    -------
    bool
        False for a column such as the day on which each customer joined.
    """
    times = Clock.of(X, time).read(X)
    known = times.take(~np.isnan(times.values))
    n_times = len(np.unique(known.values))
    # Two batches, one under the other, are sorted by whatever tells them apart.
    if _is_sorted(known.values) and (n_times > 2 or not _is_plain_number(times)):
        return True
    # Numbers that fill a range may be any measurement, unless each occurs just once.
    may_fill = n_times == len(known) or not _is_plain_number(times)
    return (may_fill and _fills_calendar(known)) or _forms_panel(X, time, times)


def _fills_calendar(times: Times) -> bool:
    return Calendar.of(times).filled_share(times) >= _NEARLY_EVERY_PERIOD


def _forms_panel(X: TableLike, time: Hashable, times: Times) -> bool:
    """Whether series come back at regular times. Any column may part a few ties by chance."""
    is_known = ~np.isnan(times.values)
    known = times.take(is_known)
    if Calendar.of(known).filled_share(known) < _MOST_PERIODS:
        return False
    others = {name: values[is_known] for name, values in columns_of(X, time).items()}
    series = [others[name] for name in series_columns(others, known.values)]
    if not series:
        return False
    return len(known) >= _LEAST_OF_PANEL * n_distinct(*series) * n_distinct(known.values)


def outcomes_move(X: TableLike, y: VectorLike | None, time: Hashable) -> bool:
    """Tell whether the outcomes change along a column of times, by more than chance.

    Parameters
    ----------
    X : frame of shape (n_samples, n_features)
        The training rows, in any order.
    y : array-like of shape (n_samples,)
        Their outcomes, which may be labels.
    time : str
        The column.

    Returns
    -------
    bool
        True if they trend, wander or have a season.
    """
    times = Clock.of(X, time).read(X)
    rows = rows_with_a_time(times.values)
    times = times.take(rows)
    calendar = Calendar.of(times)
    ranks = label_codes(as_labels(y).ravel())[rows]
    return moves_with_time(ranks, calendar.positions(times), calendar.season)


def _is_sorted(times: Array) -> bool:
    steps = np.diff(times)
    rises = steps[steps != 0] > 0
    is_one_way = max(rises.mean(), 1 - rises.mean()) >= _MOSTLY
    return len(times) >= _FEWEST_IN_ORDER and bool(is_one_way)


def is_beyond_chance(n_later: int, n_new: int, n_old: int) -> bool:
    """Tell whether new rows lie after the training rows by more than chance.

    If all the rows were drawn alike, some new ones would still pass the latest old one. That k of
    them do so means that the k latest of all are new, which has a hypergeometric chance.

    Parameters
    ----------
    n_later : int
        How many of the new rows are after every training row.
    n_new : int
        The number of new rows.
    n_old : int
        The number of training rows.

    Returns
    -------
    bool
        True if every new row is later, or if the chance of so many is under one in a million.

    Examples
    --------
    >>> is_beyond_chance(2, 100, 500), is_beyond_chance(20, 100, 500)
    (False, True)
    """
    if n_later in (0, n_new):
        return n_later > 0
    return bool(hypergeom.pmf(n_later, n_old + n_new, n_new, n_later) < _NO_CHANCE)


def beyond_chance_after(times: Array) -> float:
    """The time past which even a lone row is later, in a column that does not order the rows.

    A new draw passes the latest old one by about the gaps among the latest few. To pass it by three
    times the span of the last ten gaps is very rare, even if the tail is exponential.
    """
    latest = np.unique(times)[-(_LATEST_GAPS + 1) :]
    return float(latest[-1] + _TIMES_THEIR_SPAN * np.ptp(latest))
