"""The regular periods that a column's times stand for."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Self

import numpy as np

from ..._common.arrays import Array
from ..values._labels import listed
from ._days import DAYS_A_WEEK, FIRST_MONDAY, MILLISECONDS_A_DAY, MONTHS_A_YEAR, day_in
from ._grids import HOUR, Grid, find_grid, on_scale
from ._numbered import DECIMAL_YEAR, days_of_decimal_years
from ._opening import WORKING_DAYS
from ._times import Spelling, Times

if TYPE_CHECKING:
    import pandas as pd

# The periods that a user may ask for. Weeks start on Monday, and quarters in January.
_GRIDS = {
    "hourly": Grid(scale="instants", step=HOUR),
    "daily": Grid(scale="days", step=1),
    "working-days": Grid(scale="days", step=1, origin=FIRST_MONDAY, slots=WORKING_DAYS),
    "weekly": Grid(scale="days", step=DAYS_A_WEEK, origin=FIRST_MONDAY),
    "monthly": Grid(scale="months", step=1),
    "quarterly": Grid(scale="months", step=3),
    "yearly": Grid(scale="months", step=MONTHS_A_YEAR),
}
FREQUENCIES = tuple(_GRIDS)

_NAMES = {
    "months": {1: "monthly", 3: "quarterly", 6: "half-yearly", MONTHS_A_YEAR: "yearly"},
    "days": {1: "daily", DAYS_A_WEEK: "weekly", 2 * DAYS_A_WEEK: "fortnightly"},
}
_CLOCK_UNITS = {"hour": HOUR, "minute": 60_000, "second": 1000, "millisecond": 1}
_WEEKS_A_YEAR = 52
_LONGEST_SEASON = 24 * 12  # a day of five-minute steps; finer ones get the hour as their season
# R counts seasons, so a count that goes up by one of these fractions has that season.
_SEASONS_OF_COUNTS = (4, 7, 12, 24, 48, 52, 365)


@dataclass(frozen=True, kw_only=True, eq=False)
class Calendar(Spelling, Grid):
    """Consecutive periods, numbered, with the way in which their column writes them.

    Examples
    --------
    >>> from consonant.data import read_times
    >>> times = read_times(["Oct-24", "Dec-24", "Nov-24"], "month")
    >>> calendar = Calendar.of(times)
    >>> calendar.name, calendar.season
    ('monthly', 12)
    >>> calendar.labels(calendar.positions(times) + 2).tolist()
    ['Dec-24', 'Feb-25', 'Jan-25']
    """

    @classmethod
    def of(cls, times: Times, series: Array | None = None, frequency: str | None = None) -> Self:
        """Find the calendar from the steps within each series.

        Parameters
        ----------
        times : Times
            In any order, with any gaps and repeats.
        series : ndarray of int of shape (n_rows,), optional
            A code for each row's series.
        frequency : str, optional
            One of `FREQUENCIES`, in place of the one that is found.

        Returns
        -------
        Calendar
            Daily, if dates keep to no step.
        """
        if frequency is not None and frequency not in _GRIDS:
            raise ValueError(
                f"frequency must be one of {listed(FREQUENCIES, 7)}, not {frequency!r}"
            )
        if frequency is not None and not times.is_dated:
            raise ValueError(f"a plain count of periods has no dates, so it cannot be {frequency}")
        is_known = ~np.isnan(times.values)
        if not is_known.any():
            raise ValueError("no row has a time")
        codes = np.zeros(len(times), dtype=int) if series is None else np.asarray(series)
        codes = np.unique(codes[is_known], return_inverse=True)[1]
        times = times.take(is_known)

        found = cls._on(find_grid(times, codes), times)
        if frequency is None or found.name == frequency.replace("-", " "):
            return found
        return cls._on(_asked_grid(frequency, times), times)

    @classmethod
    def _on(cls, grid: Grid, spelling: Spelling) -> Self:
        of_grid = {field.name: getattr(grid, field.name) for field in fields(Grid)}
        of_spelling = {field.name: getattr(spelling, field.name) for field in fields(Spelling)}
        return cls(**of_grid, **of_spelling)

    @property
    def name(self) -> str:
        """The frequency in words, such as "monthly" or "working days"."""
        if self.scale == "numbers":
            if self.notation == DECIMAL_YEAR:
                return f"{1 / self.step:.4g} a year"
            return "numbered periods" if self.step == 1 else f"in steps of {self.step:.4g}"
        step = int(self.step)
        if self.scale in _NAMES:
            if self.slots is None:
                return _NAMES[self.scale].get(step) or self._every(step)
            is_working = np.array_equal(self.slots, WORKING_DAYS)
            return "working days" if is_working else f"{len(self.slots)} days a week"
        name = "hourly" if step == HOUR else self._every(step)
        return name if self.slots is None else f"{name} in opening hours"

    @property
    def season(self) -> int:
        """The periods in a day, a week or a year, whichever is the next longer; or else 1."""
        if self.scale == "numbers":
            per_unit = max(round(1 / self.step), 1)
            return (
                per_unit if self.notation == DECIMAL_YEAR or per_unit in _SEASONS_OF_COUNTS else 1
            )
        step = int(self.step)
        if self.scale == "months":
            return _times_in(MONTHS_A_YEAR, step)
        if self.scale == "days":
            if step == 1:
                return DAYS_A_WEEK if self.slots is None else len(self.slots)
            return _times_in(_WEEKS_A_YEAR * DAYS_A_WEEK, step) if step % DAYS_A_WEEK == 0 else 1
        per_day = _times_in(MILLISECONDS_A_DAY, step)
        if self.slots is not None:
            return len(np.unique(self.slots % per_day))
        seasons = (per_day, _times_in(HOUR, step))
        return next((season for season in seasons if season <= _LONGEST_SEASON), 1)

    def positions(self, times: Times) -> Array:
        """The number of the period that holds each time, none of which may be a gap."""
        ticks = ((on_scale(times, self.scale) - self.origin) // self.step).astype(np.int64)
        if self.slots is None:
            return np.asarray(ticks)
        weeks, slots = np.divmod(ticks, self._slots_a_week())
        return np.asarray(weeks * len(self.slots) + np.searchsorted(self.slots, slots, "right") - 1)

    def filled_share(self, times: Times) -> float:
        """The share of the periods, from the first time's to the last's, that hold any of them."""
        positions = np.unique(self.positions(times))
        return float(len(positions) / (np.ptp(positions) + 1))

    def values(self, positions: Array) -> Array:
        """The time that stands for each period: a count, or days since 1970.

        The days are by the local clock, except that hours with a zone are in UTC.
        """
        ticks = np.asarray(positions, dtype=np.int64)
        if self.slots is not None:
            weeks, slots = np.divmod(ticks, len(self.slots))
            ticks = weeks * self._slots_a_week() + self.slots[slots]
        marks = self.origin + self.mark + ticks * self.step
        if self.scale == "numbers":
            return days_of_decimal_years(marks) if self.notation == DECIMAL_YEAR else marks
        if self.scale == "months":
            marks = day_in(marks.astype(np.int64), self.day, self.roll)
        if self.scale in ("months", "days"):
            return np.asarray(marks + self.time_of_day / MILLISECONDS_A_DAY)
        return np.asarray(marks / MILLISECONDS_A_DAY)

    def labels(self, positions: Array) -> pd.Series:
        """Those periods, in the column's own type or spelling."""
        from ._labels import write_times

        distinct, codes = np.unique(positions, return_inverse=True)
        labels = write_times(self.values(distinct), self, are_instants=self.scale == "instants")
        return labels.take(codes.ravel()).reset_index(drop=True)

    def _slots_a_week(self) -> int:
        return DAYS_A_WEEK * (1 if self.scale == "days" else MILLISECONDS_A_DAY // int(self.step))

    def _every(self, step: int) -> str:
        if self.scale == "months":
            units = {"year": MONTHS_A_YEAR, "month": 1}
        else:
            units = {"week": DAYS_A_WEEK, "day": 1} if self.scale == "days" else _CLOCK_UNITS
        unit = next(unit for unit, length in units.items() if step % length == 0)
        count = step // units[unit]
        return f"every {unit}" if count == 1 else f"every {count} {unit}s"


def _asked_grid(frequency: str, times: Times) -> Grid:
    if frequency == "hourly" and times.offsets is not None:
        # Some zones are half an hour off, and their hours start then.
        ahead = round(times.offsets[0] * MILLISECONDS_A_DAY)
        return Grid(scale="instants", step=HOUR, origin=-ahead % HOUR)
    return _GRIDS[frequency]


def _times_in(cycle: int, step: int) -> int:
    """How many steps make the cycle; 1 if they do not make it exactly."""
    return cycle // step if cycle % step == 0 else 1
