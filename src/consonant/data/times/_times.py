"""One column of times, and what is known of how it was written."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from ..._common.arrays import Array
from ._dates import DateOrder


class UnreadableTime(ValueError):
    """A cell that is no time. `row` is its position, and `fault` says what is wrong with it.

    It `is_stray` if the rest of its column are times.
    """

    def __init__(
        self, name: str, cell: object, row: int, fault: str, is_stray: bool = False
    ) -> None:
        super().__init__(f"in {name!r}, {str(cell)[:80]!r} {fault}")
        self.row = row
        self.fault = fault
        self.is_stray = is_stray


class AmbiguousDates(UnreadableTime):
    """A column that could be read day first or month first."""

    def __init__(self, name: str, cell: object, row: int) -> None:
        fault = (
            "could be read day first or month first: convert the column, as with"
            " pd.to_datetime(column, dayfirst=True)"
        )
        super().__init__(name, cell, row, fault)


@dataclass(frozen=True, kw_only=True, eq=False)
class Spelling:
    """How a column writes its times.

    Parameters
    ----------
    form : str, default="datetime"
        The cells' type: "datetime", "date", "period", "text", "integer" or "float".
    notation : str, optional
        How a number stands for a time, such as "count" or "yyyymm". None if the cells are dates.
    template : str, default=""
        For text and numbers, a format string; for datetimes, their unit; for periods, their
        frequency.
    zone : str, optional
        The time zone, by its name or as "UTC+01:00".
    """

    form: str = "datetime"
    notation: str | None = None
    template: str = ""
    zone: str | None = None

    def __eq__(self, other: object) -> bool:
        """Field by field, where a field may be an array with gaps."""
        names = [field.name for field in fields(self)]
        return type(other) is type(self) and all(
            _are_equal(getattr(self, name), getattr(other, name)) for name in names
        )


@dataclass(frozen=True, eq=False)
class Times(Spelling):
    """One column of times, as `read_times` gives it.

    Parameters
    ----------
    values : ndarray of shape (n_rows,)
        Floats that rise with time, with NaN for gaps: days since 1970 if `is_dated`, in UTC where
        there is a zone, and otherwise the plain count.
    is_dated : bool
        True also for years, 202501, 20250131 and decimal years.
    offsets : ndarray of shape (n_rows,), optional
        The days by which each row's clock is ahead of UTC, if any is.
    order : {"dmy", "mdy"}, optional
        The order of day and month, if it mattered.
    """

    values: Array
    is_dated: bool
    offsets: Array | None = None
    order: DateOrder | None = None

    def __len__(self) -> int:
        return len(self.values)

    @property
    def local(self) -> Array:
        """`values` by each row's own clock."""
        return self.values if self.offsets is None else self.values + self.offsets

    def take(self, rows: Array | slice) -> Self:
        """These rows, given as positions, a mask or a slice."""
        offsets = None if self.offsets is None else self.offsets[rows]
        return replace(self, values=self.values[rows], offsets=offsets)

    @classmethod
    def joined(cls, first: Times, second: Times) -> Times:
        """The rows of both, in the spelling of the first."""
        if first.is_dated != second.is_dated:
            raise ValueError("dates cannot be joined with a plain count of periods")
        values = np.concatenate([first.values, second.values])
        if not len(values) or (first.offsets is None and second.offsets is None):
            return replace(first, values=values)
        offsets = [
            np.zeros(len(times)) if times.offsets is None else times.offsets
            for times in (first, second)
        ]
        both = replace(first, values=values, offsets=np.concatenate(offsets))
        is_second_later = np.nan_to_num(values, nan=-np.inf).argmax() >= len(first)
        if first.form == second.form == "text" and is_second_later:
            # An offset from UTC holds only until the clocks change.
            return replace(both, template=second.template, zone=second.zone)
        return both


def zone_at(offset: float) -> str:
    """The name of the zone that is always so many days ahead of UTC."""
    hours, minutes = divmod(round(abs(offset) * 24 * 60), 60)
    return f"UTC{'-' if offset < 0 else '+'}{hours:02}:{minutes:02}"


def _are_equal(first: object, second: object) -> bool:
    if isinstance(first, np.ndarray) and isinstance(second, np.ndarray):
        return np.array_equal(first, second, equal_nan=True)
    return np.isscalar(first) == np.isscalar(second) and bool(np.all(first == second))
