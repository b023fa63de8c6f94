"""Times that are written as numbers: years, 202501, 20250131, 1982.25, or a plain count."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..._common.arrays import Array
from ._dates import DAY_COUNT_OF_EPOCH
from ._days import (
    DAYS_A_WEEK,
    EPOCH_YEAR,
    FIRST_MONDAY,
    MONTHS_A_YEAR,
    day_of_month,
    first_day,
    milliseconds,
    month_of,
    whole_days,
    year_of,
)

COUNT = "count"
DECIMAL_YEAR = "decimal year"
_MOST_DECIMALS = 10

# Numbers outside these are counts. A count from 1 passes through them, but does not stay there.
_FIRST_YEAR = 1500
_LAST_YEAR = 2200
# Those that `date_readings` takes for a spreadsheet's days.
_FIRST_DAY_COUNT = 20_000
_LAST_DAY_COUNT = 70_000
_FEWEST_TELLING = 3  # distinct cells, for a pattern among them to be no accident
_MILLISECONDS_AN_HOUR = 3_600_000
_DECIMALS_OF_A_DAY = 3  # of a year: enough to tell one day from the next


class _Notation(NamedTuple):
    """`read` may give any day for a number that is no time: `write` then gives another number."""

    read: Callable[[Array], Array]
    write: Callable[[Array], Array]


def notation_of(numbers: Array) -> str:
    """The first notation in which all of a column's distinct numbers are times."""
    if not len(numbers):
        return COUNT
    for notation in _NOTATIONS:
        days = read_numbers(numbers, notation)
        if not np.isnan(days).any() and _is_likely(notation, numbers, days):
            return notation
    return COUNT


def read_numbers(numbers: Array, notation: str) -> Array:
    """Days since 1970, or the count itself; NaN for a number that is no time in this notation."""
    if notation == COUNT:
        return numbers
    read, write = _NOTATIONS[notation]
    least, greatest = write(_new_years_day(np.array([_FIRST_YEAR, _LAST_YEAR])))
    within = np.clip(numbers, least, greatest)
    days = read(within)
    is_time = np.abs(write(days) - numbers) <= _tolerance(notation, numbers)
    return np.where(is_time, days, np.nan)


def write_numbers(values: Array, notation: str) -> Array:
    """The inverse of `read_numbers`."""
    return values if notation == COUNT else _NOTATIONS[notation].write(values)


def decimals_of(numbers: Array) -> int:
    """The fewest that write all of them."""
    for decimals in range(_MOST_DECIMALS):
        if np.allclose(np.round(numbers, decimals), numbers, rtol=1e-15, atol=0):
            return decimals
    return _MOST_DECIMALS


def _tolerance(notation: str, numbers: Array) -> float:
    """How far rounding, or cutting off, may have moved a number."""
    if notation == DECIMAL_YEAR:
        return 1e-6
    if notation == "decimal month":
        return 0.0101 if decimals_of(numbers) == 2 else 0.00101
    if notation == "decimal quarter":
        return 0.0501 if decimals_of(numbers) == 1 else 0.0
    return 0.0


def _is_likely(notation: str, numbers: Array, days: Array) -> bool:
    """Whether numbers that can be read so are not rather a count, or finer times."""
    if notation == "yyyyq":
        return len(np.unique(numbers // 10)) > 1 and len(numbers) >= _FEWEST_TELLING
    if notation == "spreadsheet":
        # Only months need it. Days and weeks are as regular when they are counted.
        is_within = numbers.min() >= _FIRST_DAY_COUNT and numbers.max() < _LAST_DAY_COUNT
        dates = whole_days(days)
        are_monthly = np.ptp(day_of_month(dates)) == 0 or np.all(day_of_month(dates + 1) == 1)
        return bool(is_within and are_monthly and len(numbers) >= _FEWEST_TELLING)
    if notation in ("decimal quarter", "decimal month"):
        return len(np.unique(days)) == len(np.unique(numbers.round(_DECIMALS_OF_A_DAY)))
    return True


def _new_years_day(years: Array) -> Array:
    return first_day((years.astype(np.int64) - EPOCH_YEAR) * MONTHS_A_YEAR)


def _parts_of_year(per_year: int, base: int) -> _Notation:
    """A year, followed by the number of a month or a quarter, from 1."""
    length = MONTHS_A_YEAR // per_year

    def read(numbers: Array) -> Array:
        year, part = np.divmod(numbers.astype(np.int64), base)
        return first_day((year - EPOCH_YEAR) * MONTHS_A_YEAR + (part - 1) * length)

    def write(days: Array) -> Array:
        part = month_of(whole_days(days)) % MONTHS_A_YEAR // length + 1
        return np.asarray(year_of(days) * base + part)

    return _Notation(read, write)


def _fractions_of_year(per_year: int) -> _Notation:
    """As R writes them: each month is a twelfth of the year, whatever its length."""
    length = MONTHS_A_YEAR // per_year

    def read(numbers: Array) -> Array:
        return first_day(np.rint((numbers - EPOCH_YEAR) * per_year).astype(np.int64) * length)

    return _Notation(read, lambda days: EPOCH_YEAR + month_of(whole_days(days)) / MONTHS_A_YEAR)


_YYYYMM = _parts_of_year(MONTHS_A_YEAR, base=100)


def _read_yyyymmdd(numbers: Array) -> Array:
    month, day = np.divmod(numbers.astype(np.int64), 100)
    return np.asarray(_YYYYMM.read(month) + day - 1)


def _write_yyyymmdd(days: Array) -> Array:
    return np.asarray(_YYYYMM.write(days) * 100 + day_of_month(whole_days(days)))


def _read_yyyymmddhh(numbers: Array) -> Array:
    date, hour = np.divmod(numbers.astype(np.int64), 100)
    return np.asarray(_read_yyyymmdd(date) + hour / 24)


def _write_yyyymmddhh(days: Array) -> Array:
    hour = milliseconds(days) // _MILLISECONDS_AN_HOUR % 24
    return np.asarray(_write_yyyymmdd(days) * 100 + hour)


def _monday_of(days: Array) -> Array:
    return np.asarray(days - (days - FIRST_MONDAY) % DAYS_A_WEEK)


def _read_yyyyww(numbers: Array) -> Array:
    year, week = np.divmod(numbers.astype(np.int64), 100)
    # By ISO 8601, the first week is the one with 4 January in it.
    return np.asarray(_monday_of(_new_years_day(year) + 3) + (week - 1) * DAYS_A_WEEK)


def _write_yyyyww(days: Array) -> Array:
    thursday = _monday_of(whole_days(days)) + 3  # a week belongs to its Thursday's year
    year = year_of(thursday)
    return np.asarray(year * 100 + (thursday - _new_years_day(year)) // DAYS_A_WEEK + 1)


def days_of_decimal_years(numbers: Array) -> Array:
    """Where the fraction is a share of the days of that year."""
    year, fraction = np.divmod(numbers, 1)
    start = _new_years_day(year)
    return np.asarray(start + fraction * (_new_years_day(year + 1) - start))


def _write_decimal_year(days: Array) -> Array:
    year = year_of(days)
    start = _new_years_day(year)
    return np.asarray(year + (days - start) / (_new_years_day(year + 1) - start))


_NOTATIONS = {
    "year": _Notation(_new_years_day, year_of),
    "decimal quarter": _fractions_of_year(4),
    "decimal month": _fractions_of_year(MONTHS_A_YEAR),
    DECIMAL_YEAR: _Notation(days_of_decimal_years, _write_decimal_year),
    "yyyyq": _parts_of_year(4, base=10),
    "yyyymm": _YYYYMM,
    "yyyyww": _Notation(_read_yyyyww, _write_yyyyww),
    "yyyymmdd": _Notation(_read_yyyymmdd, _write_yyyymmdd),
    "yyyymmddhh": _Notation(_read_yyyymmddhh, _write_yyyymmddhh),
    "spreadsheet": _Notation(
        lambda numbers: np.floor(numbers) - DAY_COUNT_OF_EPOCH,
        lambda days: days + DAY_COUNT_OF_EPOCH,
    ),
}
