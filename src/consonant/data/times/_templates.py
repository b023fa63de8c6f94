"""Learning from a column of text how it spells a date, so as to spell others alike.

A template is a format string, such as "{month:Mon}-{year:yy}", whose fields `_write_field` fills.
"""

from __future__ import annotations

import datetime
import re
from collections.abc import Iterator, Sequence
from string import Formatter
from typing import NamedTuple

from ..._common.arrays import Array
from ._clock import closing_time
from ._dates import MONTHS, ORDINAL, WEEKDAY, DateOrder, Parts, parts_by_order
from ._days import as_moments

ISO_DATE = "{year:04}-{month:02}-{day:02}"
ISO_TIME = ISO_DATE + " {hour:02}:{minute:02}:{second:02}"
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_SHORT_NAME = 3  # letters


class _Field(NamedTuple):
    """A span of a cell's text, and what stands for it in the template."""

    start: int
    end: int
    code: str


def template_of(texts: Sequence[str], local_days: Array, order: DateOrder) -> str:
    """The template of one of these cells that writes the most of them as they are.

    No one cell is enough: May may be short or long, and 12/25/2025 shows no padding.
    """
    candidates = dict.fromkeys(filter(None, (_template_of_cell(text, order) for text in texts)))

    def n_matches(template: str) -> int:
        written = write_dates(local_days, template)
        return sum(ours == theirs for ours, theirs in zip(written, texts, strict=True))

    return max(candidates, key=n_matches, default=ISO_DATE)


def write_dates(local_days: Array, template: str) -> list[str]:
    """Each time as text."""
    pieces = list(Formatter().parse(template))
    by_week = any(name == "week" for _, name, _, _ in pieces)
    return [
        "".join(
            literal + (_write_field(moment, name, style or "", by_week) if name else "")
            for literal, name, style, _ in pieces
        )
        for moment in as_moments(local_days).tolist()
    ]


def _write_field(moment: datetime.datetime, name: str, style: str, by_week: bool) -> str:
    match name:
        case "year" | "next_year":
            year = moment.isocalendar().year if by_week else moment.year
            if name == "next_year":
                year += 1
            return f"{year % 100:02}" if style == "yy" else f"{year:04}"
        case "month" if style.isalpha():
            return _styled(MONTHS[moment.month - 1], style)
        case "dayname":
            return _styled(_WEEKDAYS[moment.weekday()], style)
        case "meridiem":
            return _styled("am" if moment.hour < 12 else "pm", style)
        case "ordinal":
            endings = {} if moment.day // 10 == 1 else {1: "st", 2: "nd", 3: "rd"}
            return _styled(endings.get(moment.day % 10, "th"), style)
        case "fraction":
            return f"{moment.microsecond:06}".ljust(int(style), "0")[: int(style)]
    return format(_number(moment, name), style)


def _number(moment: datetime.datetime, name: str) -> int:
    match name:
        case "quarter":
            return (moment.month + 2) // 3
        case "half":
            return (moment.month + 5) // 6
        case "week":
            return moment.isocalendar().week
        case "weekday":
            return moment.isoweekday()
        case "hour12":
            return moment.hour % 12 or 12
    return int(getattr(moment, name))


def _styled(word: str, style: str) -> str:
    """The word in the case of a style such as "MON" or "Month", and cut if that is short."""
    if len(style) == _SHORT_NAME:
        word = word[:_SHORT_NAME]
    if style.isupper():
        return word.upper()
    return word if style.islower() else word.capitalize()


def _style_of(word: str) -> str:
    is_short = len(word) <= _SHORT_NAME or word.casefold() == "sept"
    return _styled("month", word[:_SHORT_NAME] if is_short else word)


def _template_of_cell(text: str, order: DateOrder) -> str | None:
    lowered = text.casefold()
    clock = closing_time(lowered)
    date = lowered[: clock.start()] if clock else lowered
    parts = parts_by_order(date).get(order)
    if parts is None or len(lowered) != len(text):
        return None
    fields = [*_date_fields(text, date, parts), *(_clock_fields(text, clock) if clock else ())]
    template = text
    for field in sorted(fields, reverse=True):
        template = f"{template[: field.start]}{{{field.code}}}{template[field.end :]}"
    return template


def _date_fields(text: str, date: str, parts: Parts) -> Iterator[_Field]:
    end = 0
    if found := WEEKDAY.match(date):
        end = found.end()
        yield _Field(0, end, f"dayname:{_style_of(text[:end])}")
    if found := ORDINAL.search(date):
        yield _Field(*found.span(), f"ordinal:{_style_of(text[found.start() : found.end()])}")
    is_unpadded = any(len(part) == 1 for part in parts.values())
    for name, part in parts.items():
        start = date.index(part, end)
        end = start + len(part)
        if part.isalpha():
            style = _style_of(text[start:end])
        elif name == "year":
            style = "yy" if len(part) == 2 else "04"
        else:
            style = "02" if part.startswith("0") or not is_unpadded else ""
        yield _Field(start, end, f"{name}:{style}")


def _clock_fields(text: str, clock: re.Match[str]) -> Iterator[_Field]:
    """The zone stays as it is written."""
    hour = "hour12" if clock["half"] else "hour"
    yield _Field(*clock.span("hour"), f"{hour}:0{len(clock['hour'])}")
    yield _Field(*clock.span("minute"), "minute:02")
    if clock["second"]:
        start, end = clock.span("second")
        yield _Field(start, start + 2, "second:02")
        if end > start + 2:
            yield _Field(start + 3, end, f"fraction:{end - start - 3}")
    if clock["half"]:
        start, end = clock.span("half")
        yield _Field(start, end, f"meridiem:{_style_of(text[start:end])}")
