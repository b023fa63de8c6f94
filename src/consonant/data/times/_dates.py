"""Dates and durations as people write them, in days."""

from __future__ import annotations

import datetime
import re
from typing import Literal, TypeAlias

from ..values._text import tidy
from ._clock import DAY, SECOND, duration, in_days, split_clock

DateOrder: TypeAlias = Literal["dmy", "mdy"]
# The parts of a date as they are written, and in that order, by the names of the groups below.
Parts: TypeAlias = dict[str, str]

ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy")
# `calendar` would name them in the process's locale.
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
FIRST_SHORT_YEAR = 1930  # as in spreadsheets, a year of two digits lies in the century from here
_EPOCH = datetime.date(1970, 1, 1)
_LONGEST_TIME = 80  # characters

# A spreadsheet's count of days since 1900, for the years 1954 to 2091.
_DAY_COUNT = re.compile(r"[2-6]\d{4}(\.\d+)?", re.ASCII)
DAY_COUNT_OF_EPOCH = 25_569

_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*(?=,? )")
ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")
_WEEKDAY_OR_ORDINAL = re.compile(f"{WEEKDAY.pattern},? |{ORDINAL.pattern}")

_NAME = r"(?P<month>[a-z]{3,9})"
_DAY = r"(?P<day>\d\d?)"
_UNAMBIGUOUS = [
    re.compile(pattern)
    for pattern in (
        rf"(?P<year>\d{{4}})[-/.](?P<month>\d\d?|[a-z]{{3,9}})[-/.]{_DAY}",  # 2025-03-04
        r"(?P<year>\d{4})-(?P<month>\d\d)",  # 2025-03
        rf"{_DAY}\.?[- /]?{_NAME}\.?,?[- /]?(?P<year>\d{{4}}|\d\d)",  # 4 mar 2025
        rf"{_NAME}\.?[- ]{_DAY},?[- ](?P<year>\d{{4}}|\d\d)",  # march 4, 2025
        rf"{_NAME}\.?[- ](?P<year>\d{{4}})",  # march 2025
    )
]

# Codes have these shapes too, so the year must be a likely one.
_YEAR = r"(?P<year>(?:1[6-9]|2[01])\d\d)"
_ANY_YEAR = r"'?(?P<year>(?:1[6-9]|2[01])?\d\d)"
_PERIODS = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        rf"{_NAME}\.?,?[-/ ]?{_ANY_YEAR}",  # jan-25
        rf"{_YEAR},?[-/ ]?{_NAME}\.?",  # 2025 jan
        rf"(?P<year>\d\d)-{_NAME}",  # 25-jan
        rf"(?P<month>\d\d?)[-/]{_YEAR}",  # 01/2025
        rf"{_YEAR}(?:[-/]|[- ]?m)(?P<month>\d\d?)",  # 2025/01, 2025m01
        rf"{_YEAR}[-/ .:]?q(?P<quarter>[1-4])",  # 2025 q1
        rf"q(?P<quarter>[1-4])[-/ ]?{_ANY_YEAR}",  # q1 2025
        rf"(?P<quarter>[1-4])q[- ]?{_ANY_YEAR}",  # 1q25
        rf"{_YEAR}[-/ ]?[hs](?P<half>[12])",  # 2025 h1
        rf"h(?P<half>[12])[-/ ]{_YEAR}",  # h1 2025
        rf"{_YEAR}[- ]?w(?P<week>\d\d?)(?:-(?P<weekday>[1-7]))?",  # 2025-w05, of ISO 8601
        rf"w(?P<week>\d\d?)[-/ ]{_YEAR}",  # w05 2025
    )
]


def date_readings(cell: object, exact: bool = True) -> dict[str, float]:
    """The cell's days since 1970 with each order ("dmy", "mdy") under which it is a date.

    A month, a quarter or a week is its first day. A time with a zone is its instant in UTC. Unless
    `exact`, zones and fractions of a second are dropped, as they were in the training tables of
    older models.

    >>> date_readings("2 Jan 1970"), date_readings("01/31/1970 14:00+02:00")
    ({'dmy': 1.0, 'mdy': 1.0}, {'mdy': 30.5})
    """
    return readings_and_offset(tidy(cell).casefold(), exact)[0]


def readings_and_offset(
    text: str, exact: bool = True, first_short_year: int = FIRST_SHORT_YEAR
) -> tuple[dict[str, float], float]:
    """`date_readings` of tidy text in lower case, and the days that its zone is ahead."""
    if len(text) > _LONGEST_TIME:
        return {}, 0.0
    if _DAY_COUNT.fullmatch(text):
        return dict.fromkeys(ORDERS, float(text) - DAY_COUNT_OF_EPOCH), 0.0
    text, clock = split_clock(text)
    time = clock.time - clock.offset if exact else clock.time - clock.time % SECOND
    readings: dict[str, float] = {}
    for order, parts in parts_by_order(text).items():
        if date := _date_of(parts, first_short_year):
            readings[order] = in_days(DAY * (date - _EPOCH).days + time)
    return readings, clock.offset / DAY


def date_guess(cell: object) -> str | None:
    """What `date_readings` assumes of this cell, beyond the order of day and month."""
    text = tidy(cell).casefold()
    if _DAY_COUNT.fullmatch(text):
        return "a spreadsheet's count of days"
    if has_short_year(text):
        return f"a date from {FIRST_SHORT_YEAR} to {FIRST_SHORT_YEAR + 99}"
    return None


def has_short_year(text: str) -> bool:
    """Whether a date in lower case has a year of two digits."""
    text, _ = split_clock(text)
    return any(len(parts["year"]) == 2 for parts in parts_by_order(text).values())


def spells_period(cell: object) -> bool:
    """Whether the cell is spelt like Jan-25, 01/2025 or 2025 Q1, as codes and titles may be."""
    text = tidy(cell).casefold()
    return _first_match(_PERIODS, text) is not None and _first_match(_UNAMBIGUOUS, text) is None


def duration_reading(cell: object) -> float | None:
    """The cell's length in days, if it is a duration or a time of day."""
    text = tidy(cell).casefold()
    nanoseconds = duration(text) if len(text) <= _LONGEST_TIME else None
    return None if nanoseconds is None else nanoseconds / DAY


def parts_by_order(text: str) -> dict[DateOrder, Parts]:
    """The parts of a date in lower case that has no time of day. They may name no real day."""
    if found := _YEAR_LAST.fullmatch(text):
        first, separator, second, year = found.groups()
        by_order: dict[DateOrder, Parts] = {"dmy": {"day": first, "month": second, "year": year}}
        if separator != ".":  # those who write dots put the day first
            by_order["mdy"] = {"month": first, "day": second, "year": year}
        return by_order
    bare = _WEEKDAY_OR_ORDINAL.sub("", text)
    # "Jan 25th" and "Sat, Jan 25" are days, so a period is sought in the text as it came.
    parts = _first_match(_UNAMBIGUOUS, bare) or _first_match(_PERIODS, text)
    return dict.fromkeys(ORDERS, parts) if parts else {}


def month_number(text: str) -> int:
    """From digits or the start of a name; 0 for any other word."""
    if text.isdigit():
        return int(text)
    return next((number for number, name in enumerate(MONTHS, 1) if name.startswith(text)), 0)


def _first_match(patterns: list[re.Pattern[str]], text: str) -> Parts | None:
    for pattern in patterns:
        if found := pattern.fullmatch(text):
            return {name: part for name, part in found.groupdict().items() if part}
    return None


def _date_of(parts: Parts, first_short_year: int) -> datetime.date | None:
    """None if the calendar has no such day."""
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year = first_short_year + (year - first_short_year) % 100
    try:
        if "week" in parts:
            weekday = int(parts.get("weekday", 1))
            return datetime.date.fromisocalendar(year, int(parts["week"]), weekday)
        return datetime.date(year, _first_month(parts), int(parts.get("day", 1)))
    except ValueError:
        return None


def _first_month(parts: Parts) -> int:
    if "quarter" in parts:
        return 3 * int(parts["quarter"]) - 2
    if "half" in parts:
        return 6 * int(parts["half"]) - 5
    return month_number(parts["month"])
