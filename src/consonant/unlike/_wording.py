"""Findings in plain words, and in the user's own names and units."""

from __future__ import annotations

import datetime
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from .._common.arrays import Array
from ..data import EPOCH, SECONDS_A_DAY
from ._categories import GainedCategories
from ._findings import Finding, FindingKind
from ._shifts import Stretch

_DIGITS = 6
_PLAIN_SIZES = (1e-6, 1e15)  # numbers outside these are written with an exponent
_FINEST = 1e-11  # a share of a number; a float has few sound digits beyond it
_LONGEST_VALUE = 40  # characters
_DAYS_TO_HIDE_HOURS = 10  # the span of a column of dates
_UNITS = {"days": 1, "hours": 24, "minutes": 24 * 60, "seconds": SECONDS_A_DAY}


@dataclass(frozen=True)
class Shown:
    """How a column of the model's table is spoken of.

    Parameters
    ----------
    name : str or int
        What the user calls it.
    kind : {"number", "date", "duration", "time", "text"}
        What it holds for the user. The model may have times as numbers of days.
    scale : float, default=1.0
        What the model's numbers are multiplied by, to give the user's.
    suffix : str, default=""
        What follows a number, such as a percent sign.
    """

    name: Hashable
    kind: str
    scale: float = 1.0
    suffix: str = ""


@dataclass(frozen=True)
class Wording:
    """Writes the findings of one column of `n_new` rows."""

    shown: Shown
    n_new: int

    def gaps(self, n_rows: int, old_share: float, has_infinities: bool) -> Finding:
        what = "has no finite value" if has_infinities else "has no value"
        return self._finding("gaps", n_rows, what, f"against {_of_training(old_share)}")

    def far(self, n_rows: int, farthest: float, edges: Array) -> Finding:
        low, high, value = (self._value(each, edges) for each in (edges[0], edges[-1], farthest))
        usual = f"always {low}" if low == high else f"within {low} to {high}"
        extent = f"at {value}" if n_rows == 1 else f"as far as {value}"
        return self._finding(
            "range", n_rows, "is far out of range", f"{extent}; in training it was {usual}"
        )

    def shifted(self, stretch: Stretch, edges: Array) -> Finding:
        more, less, most, least = _DATE_WORDS if self.shown.kind == "date" else _NUMBER_WORDS
        ends = []
        # The first edge is the least value of the range, and every other the last of a stretch.
        if stretch.start is not None:
            word = more if stretch.start else least
            ends.append(f"{word} {self._value(edges[stretch.start], edges)}")
        if stretch.stop is not None:
            word = most if stretch.stop else less
            ends.append(f"{word} {self._value(edges[stretch.stop], edges)}")
        is_outside = len(ends) == 2 and (stretch.start or 0) > (stretch.stop or 0)
        where = " or ".join(reversed(ends)) if is_outside else " and ".join(ends)
        against = f"against {_of_training(stretch.old_share)}"
        return self._finding("shift", stretch.n_rows, f"has shifted: it is {where}", against)

    def gained(self, gained: GainedCategories) -> Finding:
        values = [_quoted(value) for value in gained.examples]
        against = f"against {_of_training(gained.old_share)}"
        if gained.are_unseen:
            such = f"such as {', '.join(values)}" if gained.has_more else " or ".join(values)
            what = "new or rare" if gained.old_share else "new"
            return self._finding("unseen", gained.n_rows, f"has a {what} value ({such})", against)
        which = f"{', '.join(values)} or the like" if gained.has_more else " or ".join(values)
        return self._finding("shift", gained.n_rows, f"has shifted: it is {which}", against)

    def _finding(self, kind: FindingKind, n_rows: int, what: str, beside: str) -> Finding:
        name = self.shown.name
        subject = repr(name) if isinstance(name, str) else f"column {name}"
        rows = "the one row" if self.n_new == 1 else f"{n_rows:,} of {self.n_new:,} rows"
        return Finding(name, kind, n_rows, f"{subject} {what} in {rows}, {beside}")

    def _value(self, value: float, edges: Array) -> str:
        span = edges[-1] - edges[0]
        if self.shown.kind == "number":
            scale = self.shown.scale
            return _number(value * scale, span * scale) + self.shown.suffix
        if self.shown.kind == "duration":
            return _duration(value)
        try:
            moment = EPOCH + datetime.timedelta(seconds=round(value * SECONDS_A_DAY))
        except OverflowError:
            return "a date beyond the calendar"
        if self.shown.kind == "time":
            return "24:00:00" if value >= 1 else moment.time().isoformat()
        shows_hours = 0 < span < _DAYS_TO_HIDE_HOURS and value % 1
        return moment.isoformat(" ") if shows_hours else moment.date().isoformat()


_NUMBER_WORDS = ("above", "below", "at most", "at least")
_DATE_WORDS = ("after", "before", "no later than", "no earlier than")


def _number(value: float, span: float) -> str:
    """With enough digits to tell the ends of a narrow range apart."""
    size = abs(value)
    if size and not _PLAIN_SIZES[0] <= size < _PLAIN_SIZES[1]:
        return f"{value:.{_DIGITS}g}"
    scale = max(min(size, span) or size, size * _FINEST) or 1
    decimals = max(_DIGITS // 2 - int(np.floor(np.log10(scale))), 0)
    if size > 100 * span:  # a far value needs no more than its own digits, or the range's first
        decimals = max(decimals - 2, 0)
    separator = "," if size >= 10_000 else ""  # a year has none
    text = f"{value:{separator}.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def _duration(days: float) -> str:
    unit = next((unit for unit, a_day in _UNITS.items() if abs(days) * a_day >= 2), "seconds")
    return f"{_number(days * _UNITS[unit], np.inf)} {unit}"


def _quoted(value: object) -> str:
    text = repr(str(value) if isinstance(value, str) else value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"


def _of_training(share: float) -> str:
    if share <= 0:
        return "none in training"
    return f"{'under 1%' if share < 0.005 else format(share, '.0%')} in training"
