"""Finding the grid that a column's times lie on."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ..._common.arrays import Array
from ._days import (
    DAYS_A_WEEK,
    FIRST_MONDAY,
    LONGEST_MONTH,
    MILLISECONDS_A_DAY,
    MONTHS_A_YEAR,
    commonest,
    day_in,
    day_of_month,
    milliseconds,
    month_of,
    whole_days,
)
from ._numbered import DECIMAL_YEAR, write_numbers
from ._opening import open_slots
from ._steps import Steps, clock_step, count_step, day_step, month_step
from ._times import Times

HOUR = MILLISECONDS_A_DAY // 24
_MOST_SLOTS_A_DAY = 24 * 60  # opening hours are sought down to the minute
_MOST_DRIFT = 0.25  # of a step, by which an exact fraction may drift from the estimate


@dataclass(frozen=True, kw_only=True, eq=False)
class Grid:
    """Periods of equal length on some scale. Period k starts at ``origin + k * step``.

    Parameters
    ----------
    scale : str
        "months" or "days" by the local date, milliseconds by the "clock" or as "instants", or the
        column's own "numbers".
    step : float
        The length of a period.
    origin : float, default=0
        The start of period 0.
    mark : float, default=0
        How far into a period the time lies that stands for it.
    slots : ndarray, optional
        Which periods of a week are open, where period 0 begins a week. Only those are counted,
        and each holds the closed ones that follow it.
    day : int, default=1
        For months, the day that stands for one; 31 is always the last.
    roll : {0, 1, -1}, default=0
        The way in which that day moves off a weekend.
    time_of_day : int, default=0
        For months and days, in milliseconds.
    """

    scale: str
    step: float
    origin: float = 0
    mark: float = 0
    slots: Array | None = None
    day: int = 1
    roll: int = 0
    time_of_day: int = 0


def on_scale(times: Times, scale: str) -> Array:
    """Each time in the units of a grid's scale."""
    if scale == "numbers":
        return write_numbers(times.values, DECIMAL_YEAR) if times.is_dated else times.values
    if scale == "instants":
        return milliseconds(times.values)
    if scale == "clock":
        return milliseconds(times.local)
    days = whole_days(times.local)
    return days if scale == "days" else month_of(days)


def find_grid(times: Times, series: Array) -> Grid:
    """For times without gaps, and codes of their series from 0."""
    if not times.is_dated or times.notation == DECIMAL_YEAR:
        return _grid_of_numbers(on_scale(times, "numbers"), series)
    days, time_of_day = np.divmod(on_scale(times, "clock"), MILLISECONDS_A_DAY)
    if np.ptp(time_of_day) and (grid := _grid_within_days(times, series)):
        return grid
    steps = _steps_of(days, series)
    if not len(steps):
        grid = _grid_of_one_day(times, days)
    elif step := month_step(steps):
        grid = _grid_of_months(days, step)
    else:
        grid = _grid_of_days(days, series, day_step(steps))
    usual_time = commonest(time_of_day)
    is_kept = np.mean(time_of_day == usual_time) > 1 / 2
    return replace(grid, time_of_day=usual_time if is_kept else 0)


def _steps_of(ticks: Array, series: Array) -> Steps:
    """Where no series has two times, the table as a whole may."""
    steps = Steps.of(ticks, series)
    return steps if len(steps) else Steps.of(ticks, np.zeros_like(series))


def _grid_of_numbers(numbers: Array, series: Array) -> Grid:
    steps = _steps_of(numbers, series)
    step = count_step(steps) if len(steps) else 1.0
    if np.all(numbers == np.rint(numbers)):
        return Grid(scale="numbers", step=step, origin=commonest(numbers % step))
    # A step that is nearly a seventh is a seventh, unless the series would drift away from that.
    exact = 1 / round(1 / step) if step < 1 else round(step, 2)
    if abs(exact / step - 1) * np.ptp(numbers) < _MOST_DRIFT * step:
        step = exact
    phase = _phase(numbers, step)
    return Grid(scale="numbers", step=step, origin=phase - step / 2, mark=step / 2)


def _phase(values: Array, step: float) -> float:
    """The typical remainder of values that lie near a grid, though some wrap round to 0."""
    rough = np.angle(np.exp(2j * np.pi * (values % step) / step).sum()) / (2 * np.pi) * step
    return float(rough + np.median((values - rough + step / 2) % step - step / 2))


def _grid_within_days(times: Times, series: Array) -> Grid | None:
    instants = on_scale(times, "instants")
    steps = _steps_of(instants, series)
    step = clock_step(steps) if len(steps) else None
    if step is None or step >= MILLISECONDS_A_DAY:
        return None
    by_clock = _grid_of_clock("clock", on_scale(times, "clock"), step)
    per_day, rest = divmod(MILLISECONDS_A_DAY, step)
    if not rest and per_day <= _MOST_SLOTS_A_DAY:
        ticks = (on_scale(times, "clock") - int(by_clock.origin)) // step
        by_clock = replace(by_clock, slots=open_slots(ticks, series, per_day))
    # When the clocks change, hours run on; but opening hours, or shifts at 6 and 18, move too.
    moves_with_clock = len(np.unique(instants % step)) > len(
        np.unique(on_scale(times, "clock") % step)
    )
    if times.offsets is None or by_clock.slots is not None or moves_with_clock:
        return by_clock
    return _grid_of_clock("instants", instants, step)


def _grid_of_clock(scale: str, ticks: Array, step: int) -> Grid:
    monday = FIRST_MONDAY * MILLISECONDS_A_DAY
    remainders = (ticks - monday) % step
    if not np.ptp(remainders):
        return Grid(scale=scale, step=step, origin=monday + int(remainders[0]))
    # Times that are a little early or late belong to the nearest mark.
    phase = round(_phase(remainders, step))
    if abs(phase) < step / 20:
        phase = 0
    return Grid(scale=scale, step=step, origin=monday + phase % step - step // 2, mark=step // 2)


def _grid_of_days(days: Array, series: Array, step: int) -> Grid:
    if step == 1:
        slots = open_slots(days - FIRST_MONDAY, series, per_day=1)
        return Grid(scale="days", step=1, origin=FIRST_MONDAY, slots=slots)
    # The usual day is the middle of its period, since a holiday may move it either way.
    mark = step // 2
    return Grid(scale="days", step=step, origin=commonest(days % step) - mark, mark=mark)


def _grid_of_months(days: Array, step: int) -> Grid:
    distinct, counts = np.unique(days, return_counts=True)
    months = month_of(distinct)
    usual_day = commonest(np.repeat(day_of_month(distinct), counts))

    def n_matches(rule: tuple[int, int]) -> int:
        roll, day = rule
        return int(counts[day_in(months, day, roll) == distinct].sum())

    roll, day = max(product((0, -1, 1), (LONGEST_MONTH, 1, usual_day)), key=n_matches)
    mark = commonest(np.repeat(months % step, counts))
    return Grid(scale="months", step=step, mark=mark, day=day, roll=roll)


def _grid_of_one_day(times: Times, days: Array) -> Grid:
    """Only the spelling can speak."""
    spelling = f"{times.notation} {times.template}"
    if times.notation == "year" or "next_year" in spelling:
        return _grid_of_months(days, MONTHS_A_YEAR)
    if "quarter" in spelling:
        return _grid_of_months(days, 3)
    if "{week:" in spelling:
        return _grid_of_days(days, days, DAYS_A_WEEK)
    if day_of_month(days[:1])[0] == 1:
        return _grid_of_months(days, 1)
    return Grid(scale="days", step=1, origin=FIRST_MONDAY)
