"""A column of dates that are written out, with what only the whole column can settle."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..._common.arrays import Array
from ..values._text import tidy
from ._dates import (
    FIRST_SHORT_YEAR,
    ORDERS,
    DateOrder,
    has_short_year,
    month_number,
    readings_and_offset,
)
from ._days import (
    DAYS_A_WEEK,
    EPOCH_YEAR,
    LONGEST_MONTH,
    MONTHS_A_YEAR,
    day_of_month,
    days_of,
    filled_share,
    first_day,
    month_of,
    whole_days,
    year_of,
)
from ._templates import template_of
from ._times import AmbiguousDates, Times, UnreadableTime, zone_at

# Searches a whole column at once, with a line for each cell.
_ISO_LINES = re.compile(
    r"(?:[1-9]\d{3}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?Z?)?\n)*+", re.ASCII
)
_NAME_AND_NUMBER = re.compile(r"([a-z]{3,9})\.?[-/ ]?(\d\d?)|(\d\d?)-([a-z]{3,9})", re.ASCII)
_FISCAL_YEAR = re.compile(
    r"(?P<word>(?:FY ?)?)(?P<year>[12]\d{3})(?P<dash>[-/–])(?P<next>\d{4}|\d\d)", re.ASCII
)
_SHORTEST_MONTH = 28
_CENTURY = 100
_SAMPLE = 40  # cells from which the spelling is learnt
_DAYS_A_LEAP_YEAR = 366
_FIRST_MONTH_OF_A_LEAP_YEAR = 24  # January 1972


class DistinctCells(NamedTuple):
    """A column's distinct cells that are no gaps, as tidy text, and the first row of each."""

    name: str
    texts: list[str]
    rows: Array

    def unreadable(self, marked: Array, fault: str) -> UnreadableTime:
        """The error for the first of the marked cells."""
        first = int(marked.argmax())
        row = int(self.rows[first])
        return UnreadableTime(self.name, self.texts[first], row, fault, is_stray=not marked.all())


class _Readings(NamedTuple):
    by_order: dict[DateOrder, Array]
    offsets: Array


def read_written(cells: DistinctCells, order: DateOrder | None, like: Times | None) -> Times:
    """A time for each distinct cell."""
    if like is None and lack_years(cells.texts):
        raise cells.unreadable(np.array([True]), "seems to be a day without a year: add the years")
    readings = _read_iso(cells.texts) or _read_in_best_century(cells.texts, like)
    order = _settle_order(cells, readings, order or (like.order if like is not None else None))
    values = readings.by_order[order or "dmy"]
    offsets = readings.offsets

    # Only cells with the latest offset from UTC show how later ones will be written.
    latest_offset = offsets[values.argmax()]
    latest_first = np.argsort(-values)
    latest_first = latest_first[offsets[latest_first] == latest_offset]
    spread = np.linspace(0, len(latest_first) - 1, _SAMPLE).astype(int)
    sample = latest_first[np.union1d(spread, np.arange(min(_SAMPLE, len(latest_first))))]
    texts = [cells.texts[index] for index in sample]
    return Times(
        values,
        is_dated=True,
        offsets=offsets if offsets.any() else None,
        order=order,
        form="text",
        template=template_of(texts, values[sample] + latest_offset, order or "dmy"),
        zone=zone_at(latest_offset) if offsets.any() else None,
    )


def read_fiscal_years(cells: DistinctCells, like: Times | None) -> Times | None:
    """None unless every cell is two years running, such as 2024-25. Each stands for the first."""
    years = []
    for text in cells.texts:
        found = _FISCAL_YEAR.fullmatch(text)
        if not found or not str(int(found["year"]) + 1).endswith(found["next"]):
            return None
        years.append(int(found["year"]))
    assert found is not None
    could_be_month = len(years) == 1 and int(found["next"]) <= MONTHS_A_YEAR  # 2011-12
    if could_be_month and (like is None or "next_year" not in like.template):
        return None
    style = "yy" if len(found["next"]) == 2 else "04"
    template = f"{found['word']}{{year:04}}{found['dash']}{{next_year:{style}}}"
    days = first_day((np.array(years) - EPOCH_YEAR) * MONTHS_A_YEAR)
    return Times(days.astype(float), is_dated=True, form="text", template=template)


def lack_years(cells: Iterable[object]) -> bool:
    """Whether distinct cells such as Jan-25 are days of some year, and not months of 2025.

    They are if one has a single digit, or if they fill a calendar of days better than one of
    months.

    >>> lack_years(["Jan-30", "Jan-31", "Feb-01"]), lack_years(["Nov-24", "Dec-24", "Jan-25"])
    (True, False)
    """
    pairs = []
    for cell in cells:
        found = _NAME_AND_NUMBER.fullmatch(tidy(cell).casefold())
        month = month_number(found[1] or found[4]) if found else 0
        if not found or not month:
            return False
        digits = found[2] or found[3]
        if len(digits) == 1:
            return True
        pairs.append((month - 1, int(digits)))
    if len(set(pairs)) < 2:
        return False
    months, numbers = np.unique(pairs, axis=0).T
    days = first_day(_FIRST_MONTH_OF_A_LEAP_YEAR + months) + numbers - 1
    if numbers.max() > LONGEST_MONTH or np.any(month_of(days) % MONTHS_A_YEAR != months):
        return False
    if np.ptp(months) == 0 and len(days) >= _SHORTEST_MONTH:  # one whole month
        return True
    # The days may run over New Year, so the widest gap on the year's circle is left out.
    days = np.sort(days)
    gaps = np.sort(np.diff(days, append=days[0] + _DAYS_A_LEAP_YEAR))[:-1]
    step = DAYS_A_WEEK if np.median(gaps) == DAYS_A_WEEK else 1
    filled_as_days = min(len(days) / (gaps.sum() / step + 1), 1.0)
    return bool(filled_as_days > filled_share(first_day(numbers * MONTHS_A_YEAR + months)))


def _read_iso(texts: list[str]) -> _Readings | None:
    """All at once, if they are as programs write them. A log may have a million distinct times."""
    lines = "\n".join(texts) + "\n"
    if not _ISO_LINES.fullmatch(lines):
        return None
    try:
        days = days_of(np.array(lines.replace("Z", "").splitlines(), dtype="datetime64[us]"))
    except ValueError:
        return None
    return _Readings(dict.fromkeys(ORDERS, days), np.zeros(len(days)))


def _read_each(texts: list[str], first_short_year: int) -> _Readings:
    read = [readings_and_offset(text.casefold(), True, first_short_year) for text in texts]
    by_order = {order: np.array([days.get(order, np.nan) for days, _ in read]) for order in ORDERS}
    return _Readings(by_order, np.array([offset for _, offset in read]))


def _read_in_best_century(texts: list[str], like: Times | None) -> _Readings:
    """Years of two digits lie as close together as they can: Jan-30 follows Dec-29."""
    if like is not None and like.is_dated and not np.isnan(like.values).all():
        latest = year_of(np.nanmax(like.values, keepdims=True))[0]
        earliest = year_of(np.nanmin(like.values, keepdims=True))[0]
        return _read_each(texts, int(earliest + latest - _CENTURY) // 2 + 1)
    readings = _read_each(texts, FIRST_SHORT_YEAR)
    days = np.fmin(*readings.by_order.values())
    years = np.unique(year_of(days[~np.isnan(days)]))
    if len(years) < 2 or not has_short_year(texts[0].casefold()):
        return readings
    gaps = np.diff(years)
    if gaps.max() <= _CENTURY / 2:
        return readings
    return _read_each(texts, int(years[gaps.argmax() + 1]))


def _settle_order(
    cells: DistinctCells, readings: _Readings, chosen: DateOrder | None
) -> DateOrder | None:
    """By the cells, then as chosen, then by which reading is regular. None if it is all one."""
    by_order = readings.by_order
    fitting = [order for order in ORDERS if not np.isnan(by_order[order]).any()]
    if not fitting:
        strays = min((np.isnan(days) for days in by_order.values()), key=np.count_nonzero)
        if strays.all():
            raise cells.unreadable(strays, "is no date or number of a period")
        raise cells.unreadable(strays, "is not a date like the rest")
    if len(fitting) == 1:
        return fitting[0]
    in_doubt = by_order["dmy"] != by_order["mdy"]
    if chosen or not in_doubt.any():
        return chosen
    if regular := _regular_order(readings):
        return regular
    first = int(in_doubt.argmax())
    raise AmbiguousDates(cells.name, cells.texts[first], int(cells.rows[first]))


def _regular_order(readings: _Readings) -> DateOrder | None:
    """The order under which the dates fill a calendar far better than under the other."""
    days = {order: whole_days(readings.by_order[order] + readings.offsets) for order in ORDERS}
    shares = {order: filled_share(days[order]) for order in ORDERS}
    worse, better = sorted(ORDERS, key=shares.__getitem__)
    is_far_better = shares[better] >= max(2 * shares[worse], 1 / 2)
    if all(np.ptp(month_of(days[order])) for order in ORDERS):
        return better if is_far_better else None
    # The months of one year are also some days of one month. They are taken for months only if
    # each is the 1st, and they are all twelve or make far less sense as days.
    for order in ORDERS:
        are_first_days = np.all(day_of_month(days[order]) == 1)
        is_whole_year = len(np.unique(days[order])) == MONTHS_A_YEAR
        if are_first_days and (is_whole_year or (is_far_better and order == better)):
            return order
    return None
