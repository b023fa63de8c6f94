"""From rows to one outcome for each series and period, with a note on each thing that is done."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, TypeAlias, get_args

import numpy as np

from .._common.arrays import Array
from .._common.messages import check_choice
from ..data import Calendar, are_far_off, read_times
from ._panel import Panel
from ._rows import Rows
from ._series_names import in_words

Gaps: TypeAlias = Literal["unseen", "zero"]
Repeats: TypeAlias = Literal["error", "sum"]


class RepeatedTimes(ValueError):
    """A series has several rows for one period.

    Parameters
    ----------
    fault : str
        Which series and period. The message adds the remedy.
    """

    def __init__(self, fault: str) -> None:
        super().__init__(fault)
        self.fault = fault

    def __str__(self) -> str:
        return (
            f"{self.fault}: if they are different series, name the column that tells them apart in"
            ' series=; to add them up, use repeats="sum"'
        )


@dataclass(frozen=True)
class Placing:
    """A forecaster's settings for that. `panel` fills in the notes and the warnings."""

    frequency: str | None
    gaps: Gaps
    repeats: Repeats
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # of rows that are left out

    def panel(self, rows: Rows) -> Panel:
        check_choice("gaps", self.gaps, get_args(Gaps))
        check_choice("repeats", self.repeats, get_args(Repeats))
        calendar = Calendar.of(rows.times, rows.series, self.frequency)
        rows = self._without_far_off_dates(rows, calendar)
        if self.repeats == "sum" and self.frequency is not None:
            rows = self._in_whole_periods(rows, calendar)
        panel = self._one_for_each_period(rows, calendar)
        if self.gaps == "unseen":
            return panel
        filled = panel.with_zeros()
        if n_zeros := len(filled.y) - len(panel.y):
            self.notes.append(f"missing periods, which are taken as zero: {n_zeros:,}")
        return filled

    def _without_far_off_dates(self, rows: Rows, calendar: Calendar) -> Rows:
        """2204 for 2024 would move a series' forecasts two centuries on, and with zeros, all."""
        periods = calendar.positions(rows.times)
        is_slip = are_far_off(periods)
        if not is_slip.any():
            return rows
        (example,) = calendar.labels(periods[is_slip].max(keepdims=True)).astype(str)
        self.warnings.append(
            "rows are left out because their dates lie far from all the others:"
            f" {is_slip.sum():,}, of {in_words(rows.names, np.unique(rows.series[is_slip]))}, such"
            f" as {example}; correct them, or if they are right, add the rows that follow"
        )
        return rows.where(~is_slip)

    def _in_whole_periods(self, rows: Rows, calendar: Calendar) -> Rows:
        """A daily log that stops on the 10th would give that month a third of its total."""
        periods = calendar.positions(rows.times)
        is_partial = np.isin(periods, _periods_just_outside(rows, calendar))
        if not is_partial.any() or is_partial.all():
            return rows
        labels = calendar.labels(np.unique(periods[is_partial])).astype(str)
        self.notes.append(
            "periods that the rows cover only in part are left out, since their totals would be"
            f" short: {' and '.join(labels)}"
        )
        return rows.where(~is_partial)

    def _one_for_each_period(self, rows: Rows, calendar: Calendar) -> Panel:
        periods = calendar.positions(rows.times)
        # Within a period, the row at the period's own date comes first. Then by time and outcome,
        # so that the order of the rows cannot change the last digit of a sum.
        distances = np.abs(rows.times.local - calendar.values(periods))
        order = np.lexsort([rows.y, rows.times.values, distances, periods, rows.series])
        rows = Rows(rows.names, rows.series[order], rows.times.take(order), rows.y[order])
        periods = periods[order]
        is_repeat = _is_as_before(rows.series) & _is_as_before(periods)
        firsts = np.flatnonzero(~is_repeat)
        totals = np.add.reduceat(rows.y, firsts) if self.repeats == "sum" else rows.y[firsts]
        if is_repeat.any() and self.repeats == "sum":
            self.notes.append(f"rows added to another of the same period: {is_repeat.sum():,}")
        elif is_repeat.any():
            self._refuse_or_warn(rows, periods, is_repeat, calendar)
        return Panel(rows.names, rows.series[firsts], periods[firsts], totals, calendar)

    def _refuse_or_warn(
        self, rows: Rows, periods: Array, is_repeat: Array, calendar: Calendar
    ) -> None:
        """For sorted rows, some of which share a period with the one before."""
        # A few series may keep to other dates than the rest, and must not fail the table.
        odd_series = np.unique(rows.series[is_repeat])
        are_few = self.frequency is None and 2 * len(odd_series) <= len(rows.names)
        is_fault = is_repeat & _is_as_before(rows.times.values) if are_few else is_repeat
        if is_fault.any():
            first = np.flatnonzero(is_fault)[:1]
            (label,) = calendar.labels(periods[first]).astype(str)
            raise RepeatedTimes(
                f"{in_words(rows.names, rows.series[first])} has more than one row for {label}, on"
                f" a calendar that is {calendar.name} (repeated rows in all: {is_fault.sum():,})"
            )
        self.warnings.append(
            f"{is_repeat.sum():,} rows of {in_words(rows.names, odd_series)} are left out,"
            f" since they fall between the dates of the others' calendar ({calendar.name});"
            " to use them, forecast such series apart"
        )


def _periods_just_outside(rows: Rows, calendar: Calendar) -> Array:
    """Where one more row would have fallen, before the first and after the last."""
    own_calendar = Calendar.of(rows.times, rows.series)
    ticks = np.unique(own_calendar.positions(rows.times))
    usual_step = round(np.ptp(ticks) / max(len(ticks) - 1, 1))
    labels = own_calendar.labels(np.array([ticks[0] - usual_step, ticks[-1] + usual_step]))
    return calendar.positions(read_times(labels, "time", like=rows.times))


def _is_as_before(values: Array) -> Array:
    return np.append(False, values[1:] == values[:-1])
