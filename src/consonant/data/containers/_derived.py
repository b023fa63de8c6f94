"""The columns that the command line derives from a date, for a row that has only the date.

A model that it trained takes a date as its days since 1970, beside columns such as "sold (month)".
It takes the time that orders the rows once more, as "sold (time)".
"""

from __future__ import annotations

import datetime
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Self

from ..._common.protocols import TableLike
from ..times._dates import date_readings
from ..values._times import EPOCH, SECONDS_A_DAY
from ._column_types import ColumnType
from ._frames import column_names, frame_columns
from ._records import Cells

_PARTS: dict[str, Callable[[datetime.datetime], int]] = {
    "month": attrgetter("month"),
    "weekday": datetime.datetime.weekday,
    "hour": attrgetter("hour"),
}
_TIME_SUFFIX = " (time)"
_MILLISECONDS_A_DAY = 1000 * SECONDS_A_DAY


def derived_names(name: str) -> list[str]:
    """The names of all the columns that may be derived from this one."""
    return [*(f"{name} ({part})" for part in _PARTS), name + _TIME_SUFFIX]


def _read_days(value: object) -> float:
    readings = set(date_readings(value).values())
    if len(readings) != 1:  # the file keeps the order of day and month only for the command line
        raise ValueError
    return readings.pop()


_DAYS = ColumnType("a date that can be read only one way, such as '2024-01-31'", _read_days)


@dataclass(frozen=True)
class DerivedColumns:
    """`dates` have parts. `times` maps each column that orders the rows to whether it has dates."""

    dates: list[str]
    times: dict[str, bool]

    @classmethod
    def among(cls, names: Sequence[Hashable], kinds: Sequence[str]) -> Self:
        kind_of = {
            name: kind for name, kind in zip(names, kinds, strict=False) if isinstance(name, str)
        }
        dates = [
            name
            for name, kind in kind_of.items()
            if kind == "number" and all(f"{name} ({part})" in kind_of for part in _PARTS)
        ]
        times = {
            name.removesuffix(_TIME_SUFFIX): kind == "date"
            for name, kind in kind_of.items()
            if name.endswith(_TIME_SUFFIX)
        }
        return cls(dates, times)

    def are_lacking_from(self, names: Collection[Hashable]) -> bool:
        """Whether a table with these columns has a date or a time, and nothing derived from it."""
        return any(
            name in names and not any(derived in names for derived in derived_names(name))
            for name in (*self.dates, *self.times)
        )

    def added_to(self, cells: Cells) -> Cells:
        """Rows that bring the derived columns themselves keep them."""
        derived: Cells = {}
        for name, has_dates in self.times.items():
            if name in cells and name + _TIME_SUFFIX not in cells:
                values = cells[name]
                moments = _moments(_DAYS.restored(name, values)) if has_dates else values
                derived[name + _TIME_SUFFIX] = list(moments)
        for name in self.dates:
            if name in cells and not any(f"{name} ({part})" in cells for part in _PARTS):
                derived |= _with_parts(name, _DAYS.restored(name, cells[name]))
        return cells | derived


def as_cells_if_underived(
    X: TableLike, names: Sequence[Hashable], kinds: Sequence[str]
) -> TableLike:
    """A frame with the table's own dates as a dict of its columns, to derive from. Others pass."""
    given = column_names(X)
    if given is None or set(given).issuperset(names):
        return X
    if not DerivedColumns.among(names, kinds).are_lacking_from(given):
        return X
    columns: TableLike = {column.name: column.to_native() for column in frame_columns(X)}
    return columns


def _with_parts(name: str, days: list[object]) -> Cells:
    moments = _moments(days)
    cells: Cells = {name: days}
    for part, part_of in _PARTS.items():
        cells[f"{name} ({part})"] = [None if when is None else part_of(when) for when in moments]
    return cells


def _moments(days: list[object]) -> list[datetime.datetime | None]:
    """Rounding keeps a time on the hour from falling just short of it."""
    return [
        EPOCH + datetime.timedelta(milliseconds=round(count * _MILLISECONDS_A_DAY))
        if isinstance(count, float)
        else None
        for count in days
    ]
