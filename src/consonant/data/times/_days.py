"""Arithmetic on arrays of days since 1970, and of months since 1970."""

from __future__ import annotations

import numpy as np

from ..._common.arrays import Array

# A float of days holds a time of this century to a third of a microsecond, so this unit is exact.
MILLISECONDS_A_DAY = 86_400_000
DAYS_A_WEEK = 7
MONTHS_A_YEAR = 12
DAYS_A_MONTH = 365.2425 / MONTHS_A_YEAR
LONGEST_MONTH = 31
EPOCH_YEAR = 1970
FIRST_MONDAY = 4  # 5 January 1970


def milliseconds(days: Array) -> Array:
    """To the nearest, as integers."""
    return np.asarray(np.rint(days * MILLISECONDS_A_DAY), dtype=np.int64)


def whole_days(days: Array) -> Array:
    """The day that holds each time."""
    return milliseconds(days) // MILLISECONDS_A_DAY


def as_moments(days: Array) -> Array:
    """NumPy's datetimes."""
    return milliseconds(days).astype("datetime64[ms]")


def days_of(moments: Array) -> Array:
    """The floats that `date_readings` gives for the same times, with NaN for NaT."""
    dates = moments.astype("datetime64[D]")
    if np.datetime_data(moments.dtype)[0] in ("Y", "M"):  # such units cannot be divided by a day
        moments = dates
    return np.asarray(dates.astype(np.int64) + (moments - dates) / np.timedelta64(1, "D"))


def month_of(days: Array) -> Array:
    """The month that holds each whole day."""
    return days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)


def year_of(days: Array) -> Array:
    """The year that holds each time."""
    return np.asarray(EPOCH_YEAR + month_of(whole_days(days)) // MONTHS_A_YEAR)


def first_day(months: Array) -> Array:
    """The day on which each month begins."""
    return months.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)


def day_of_month(days: Array) -> Array:
    """From 1."""
    return np.asarray(days - first_day(month_of(days)) + 1)


def day_in(months: Array, day: int | Array, roll: int = 0) -> Array:
    """That day of each month, or its last. A `roll` of 1 or -1 moves it that way off a weekend."""
    days = np.minimum(first_day(months) + day, first_day(months + 1)) - 1
    if not roll:
        return np.asarray(days)
    dates = days.astype("datetime64[D]")
    if roll > 0:
        return np.asarray(np.busday_offset(dates, 0, roll="forward").astype(np.int64))
    return np.asarray(np.busday_offset(dates, 0, roll="backward").astype(np.int64))


def commonest(values: Array) -> int:
    """Among integers; the least of those that tie."""
    distinct, counts = np.unique(values, return_counts=True)
    return int(distinct[counts.argmax()])


def filled_share(days: Array) -> float:
    """The share of a regular calendar that these whole days fill, from the first to the last."""
    days = np.unique(days)
    if len(days) < 2:
        return 1.0
    if len(np.unique(day_of_month(days))) == 1:
        differences = np.diff(month_of(days))
        step = np.gcd.reduce(differences, initial=MONTHS_A_YEAR)
    else:
        differences = np.diff(days)
        step = np.gcd.reduce(differences, initial=DAYS_A_WEEK)
    return float(len(days) / (differences.sum() / step + 1))
