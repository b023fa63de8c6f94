"""Times of day, time zones and durations as they are written, in exact nanoseconds."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import NamedTuple

SECOND = 10**9
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR

_TIME_OF_DAY = (
    r"(?P<hour>[01]?\d|2[0-4]):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>(?:[0-5]\d|60)(?:[.,]\d+)?))? ?(?P<half>[ap]m)?"
)
_ZONE = (
    r" ?(?:z|utc|gmt)?"
    r"(?:(?P<sign>[+-])(?P<zone_hour>[01]?\d)"
    r"(?::?(?P<zone_minute>[0-5]\d)(?::(?P<zone_second>[0-5]\d))?)?"
    r"(?: ?\[[\w/+-]+\]| [a-z]{3,4})?)?"  # the zone's name adds nothing to its offset
)
_CLOSING_TIME = re.compile(rf"(?:[ t]|, ){_TIME_OF_DAY}{_ZONE}$", re.ASCII)
_TIME_ALONE = re.compile(_TIME_OF_DAY, re.ASCII)

# As Python, pandas and spreadsheets print durations: "-1 day, 23:00:00", "2 days", "36:00:00".
_DAYS_AND_TIME = re.compile(
    r"(?:(?P<day>-?\d{1,9}) days?,? ?)?"
    r"(?:(?P<sign>[+-]?)(?P<hour>\d{1,9}):(?P<minute>[0-5]\d):(?P<second>[0-5]\d(?:[.,]\d+)?))?",
    re.ASCII,
)
_LAP_TIME = re.compile(r"(?P<minute>\d{1,3}):(?P<second>[0-5]\d[.,]\d+)", re.ASCII)
# ISO 8601, without months and years, which have no fixed length.
_ISO_DURATION = re.compile(
    r"(?P<sign>-?)p(?=t?\d)(?:(?P<day>\d+)d)?"
    r"(?:t(?:(?P<hour>\d+)h)?(?:(?P<minute>\d+)m)?(?:(?P<second>\d+(?:[.,]\d+)?)s)?)?",
    re.ASCII,
)


class Clock(NamedTuple):
    """Nanoseconds since midnight, and how many the time zone is ahead of UTC."""

    time: int = 0
    offset: int = 0


def split_clock(text: str) -> tuple[str, Clock]:
    """Take a closing time, with its zone, off a date in lower case."""
    found = closing_time(text)
    if not found:
        return text, Clock()
    offset = _nanoseconds(found["zone_hour"], found["zone_minute"], found["zone_second"])
    if found["sign"] == "-":
        offset = -offset
    return text[: found.start()], Clock(_time_of_day(found), offset)


def closing_time(text: str) -> re.Match[str] | None:
    """Where the parts of that time stand in the text."""
    return _CLOSING_TIME.search(text)


def duration(text: str) -> int | None:
    """The nanoseconds in a duration in lower case. A time of day is the time since midnight.

    >>> duration("1:00:00.5") / SECOND, duration("pt2m") / SECOND, duration("soon")
    (3600.5, 120.0, None)
    """
    if found := _TIME_ALONE.fullmatch(text):
        return _time_of_day(found)
    if found := _LAP_TIME.fullmatch(text):
        return _nanoseconds(None, found["minute"], found["second"])
    found = _DAYS_AND_TIME.fullmatch(text) or _ISO_DURATION.fullmatch(text)
    if not text or not found:
        return None
    days = DAY * int(found["day"] or 0)
    time = _nanoseconds(found["hour"], found["minute"], found["second"])
    return -(days + time) if found["sign"] == "-" else days + time


def in_days(nanoseconds: int) -> float:
    """Whole days stay exact, and one instant always gives one float."""
    days, rest = divmod(nanoseconds, DAY)
    return days + rest / DAY


def _time_of_day(found: re.Match[str]) -> int:
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"] == "pm" else 0)
    return HOUR * hour + _nanoseconds(None, found["minute"], found["second"])


def _nanoseconds(hours: str | None, minutes: str | None, seconds: str | None) -> int:
    """Fractions of a second go through `Fraction`, since a float would lose their last digits."""
    total = HOUR * int(hours or 0) + MINUTE * int(minutes or 0)
    if seconds is None or seconds.isdigit():
        return total + SECOND * int(seconds or 0)
    return total + round(SECOND * Fraction(seconds.replace(",", ".")))
