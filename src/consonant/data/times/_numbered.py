"""Times that are written as numbers: years, 202501, 20250131, 1982.25, or a plain count."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..._common.arrays import Array
from ._dates import DAY_COUNT_OF_EPOCH, date_readings
from ._days import (
    DAYS_A_WEEK,
    EPOCH_YEAR,
    FIRST_MONDAY,
    MILLISECONDS_A_DAY,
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
_FIRST_STAMPED_DAY = 7305  # in 1990; smaller numbers of seconds are counts
_USUAL_DAY_COUNTS = (36_526, 54_789)  # the years 2000 and 2050
_NEARLY_ALL = 0.9
_FEWEST_TELLING = 3  # distinct cells, for a pattern among them to be no accident
_MILLISECONDS_AN_HOUR = 3_600_000
_DECIMALS_OF_A_DAY = 3  # of a year: enough to tell one day from the next


class _Notation(NamedTuple):
    """`read` may give any day for a number that is no time: `write` then gives another number.

    `is_likely` says whether distinct numbers that can be read so are not rather something else.
    """

    read: Callable[[Array], Array]
    write: Callable[[Array], Array]
    is_likely: Callable[[Array], bool] = lambda numbers: True


def notation_of(numbers: Array) -> str:
    """The first notation in which all of a column's distinct numbers are times.

    Failing that, one in which nearly all are, so that a slip such as 202513 is an error, and does
    not make a count of the whole column.
    """
    are_times = {notation: ~np.isnan(read_numbers(numbers, notation)) for notation in _NOTATIONS}
    for notation, is_time in are_times.items():
        if is_time.all() and _NOTATIONS[notation].is_likely(numbers):
            return notation
    for notation in ("yyyymm", "yyyymmdd"):
        is_time = are_times[notation]
        if is_time.mean() >= _NEARLY_ALL and np.ptp(numbers[is_time] // 100):
            return notation
    return COUNT


def read_numbers(numbers: Array, notation: str) -> Array:
    """Days since 1970, or the count itself; NaN for a number that is no time in this notation."""
    if notation == COUNT:
        return numbers
    read, write, _ = _NOTATIONS[notation]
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
    if notation in ("yyyy.q", "yyyy.mm"):
        return 1e-4  # as in a column that was once of 32-bit floats
    if notation == "decimal month":
        return 0.0101 if decimals_of(numbers) == 2 else 0.00101
    if notation == "decimal quarter":
        return 0.0501 if decimals_of(numbers) == 1 else 0.0
    return 0.0


def _span_years(numbers: Array) -> bool:
    """20251, 20252 and 20253 may be a count, but not 20244, 20251 and 20252."""
    return len(numbers) >= _FEWEST_TELLING and bool(np.ptp(numbers // 10))


def _outrun_months(numbers: Array) -> bool:
    return bool(np.mean(numbers % 100 > MONTHS_A_YEAR) > 1 - _NEARLY_ALL)


def _are_day_counts(numbers: Array) -> bool:
    """As a spreadsheet counts days: those of this century's first half, or any that are monthly."""
    if numbers.min() >= _USUAL_DAY_COUNTS[0] and numbers.max() < _USUAL_DAY_COUNTS[1]:
        return True
    if len(numbers) < _FEWEST_TELLING:
        return False
    days = numbers.astype(np.int64) - DAY_COUNT_OF_EPOCH
    keep_day = np.ptp(day_of_month(days)) == 0 or np.all(day_of_month(days + 1) == 1)
    return bool(keep_day) and bool(date_readings(numbers.min()) and date_readings(numbers.max()))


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

    def are_apart(numbers: Array) -> bool:
        return len(np.unique(read(numbers))) == len(np.unique(numbers.round(_DECIMALS_OF_A_DAY)))

    def write(days: Array) -> Array:
        return EPOCH_YEAR + month_of(whole_days(days)) / MONTHS_A_YEAR

    return _Notation(read, write, are_apart)


def _after_point(whole: _Notation, base: int) -> _Notation:
    """With a point before the month or the quarter, as in 1947.01 and 1947.4."""
    return _Notation(
        lambda numbers: whole.read(np.rint(numbers * base)),
        lambda days: whole.write(days) / base,
        lambda numbers: len(numbers) >= _FEWEST_TELLING and whole.is_likely(numbers * base),
    )


def _ticks_since_1970(per_day: int) -> _Notation:
    """As programs stamp their logs."""
    return _Notation(
        lambda numbers: numbers / per_day,
        lambda days: np.rint(days * per_day),
        lambda numbers: bool(numbers.min() >= _FIRST_STAMPED_DAY * per_day),
    )


_YYYYMM = _parts_of_year(MONTHS_A_YEAR, base=100)
_YYYYQ = _parts_of_year(4, base=10)._replace(is_likely=_span_years)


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
    "yyyy.q": _after_point(_YYYYQ, base=10),
    "yyyy.mm": _after_point(_YYYYMM, base=100),
    "decimal quarter": _fractions_of_year(4),
    "decimal month": _fractions_of_year(MONTHS_A_YEAR),
    DECIMAL_YEAR: _Notation(days_of_decimal_years, _write_decimal_year),
    "yyyyq": _YYYYQ,
    "yyyymm": _YYYYMM,
    "yyyyww": _Notation(_read_yyyyww, _write_yyyyww, _outrun_months),
    "yyyymmdd": _Notation(_read_yyyymmdd, _write_yyyymmdd),
    "yyyymmddhh": _Notation(_read_yyyymmddhh, _write_yyyymmddhh),
    "spreadsheet": _Notation(
        lambda numbers: np.floor(numbers) - DAY_COUNT_OF_EPOCH,
        lambda days: days + DAY_COUNT_OF_EPOCH,
        _are_day_counts,
    ),
    "seconds": _ticks_since_1970(MILLISECONDS_A_DAY // 1000),
    "milliseconds": _ticks_since_1970(MILLISECONDS_A_DAY),
}
