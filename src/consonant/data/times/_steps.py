"""The step from one time of a series to the next, as most of the series have it.

Each series is judged alone and then has a vote, so that one with odd dates changes nothing.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..._common.arrays import Array
from ._days import (
    DAYS_A_MONTH,
    DAYS_A_WEEK,
    MILLISECONDS_A_DAY,
    MONTHS_A_YEAR,
    day_of_month,
    month_of,
)

_FULL_VOTE = 5  # steps; a shorter series has less of a say, and a longer one no more
_MAJORITY = 0.6  # of the votes; half of all lone steps are even by chance
_MOST = 2 / 3  # of a series' steps; one date that a holiday has moved spoils two of them
_NEARLY_ALL = 0.9
_JITTER = 0.1  # of a step, by which a logger's clock may be early or late
_ROUNDING = 1e-9  # so that a count of exactly two thirds, or a half, is enough

_MINUTE = 60_000
# The steps that loggers are set to, in milliseconds.
_CLOCK_STEPS = np.array(
    [1000 * seconds for seconds in (1, 2, 5, 10, 15, 20, 30)]
    + [_MINUTE * minutes for minutes in (1, 2, 3, 5, 6, 10, 12, 15, 20, 30)]
    + [60 * _MINUTE * hours for hours in (1, 2, 3, 4, 6, 8, 12)]
)
# Times that all fall on these were put there, however sparse. Any log may fall on whole minutes.
_ROUND_STEPS = (60 * _MINUTE, 30 * _MINUTE, 15 * _MINUTE)
_SPARSEST_COUNT = 1000  # periods for each row; beyond that, numbers are instants and count nothing


@dataclass(frozen=True)
class Steps:
    """Each pair of consecutive distinct times within a series."""

    earlier: Array
    later: Array
    series: Array

    @classmethod
    def of(cls, times: Array, series: Array) -> Self:
        """From rows in any order, with repeats."""
        order = np.lexsort((times, series))
        times = times[order]
        series = series[order]
        is_step = (series[1:] == series[:-1]) & (times[1:] != times[:-1])
        return cls(times[:-1][is_step], times[1:][is_step], series[1:][is_step])

    def __len__(self) -> int:
        return len(self.series)

    @cached_property
    def lengths(self) -> Array:
        """In the unit of the times."""
        return np.asarray(self.later - self.earlier)

    @cached_property
    def _counts(self) -> Array:
        return np.bincount(self.series)

    def agree(self, holds: Array, share: float = _MOST) -> bool:
        """Whether, in most series, something holds of at least this share of the steps."""
        votes = np.minimum(self._counts, _FULL_VOTE)
        is_for = np.bincount(self.series, weights=holds) >= share * self._counts - _ROUNDING
        return bool(votes[is_for].sum() > _MAJORITY * votes.sum())

    def typical(self, lengths: Array) -> float:
        """The lower median, where each series weighs as much as its vote."""
        weights = (np.minimum(self._counts, _FULL_VOTE) / np.maximum(self._counts, 1))[self.series]
        order = np.argsort(lengths, kind="stable")
        passed = np.cumsum(weights[order])
        return float(lengths[order[np.searchsorted(passed, passed[-1] / 2 - _ROUNDING)]])

    def keep_to(self, lengths: Array, step: int) -> bool:
        """Whether the lengths are mostly multiples of the step, and hardly ever crowd together."""
        return self.agree(lengths % step == 0) and self.agree(lengths > step / 2, _NEARLY_ALL)

    def usual_step(self, lengths: Array) -> int | None:
        """A length that recurs, and that the others are multiples of."""
        step = int(self.typical(lengths))
        is_usual = len(self) > 1 and step > 0 and self.agree(lengths == step, 1 / 2)
        return step if is_usual and self.keep_to(lengths, step) else None


def clock_step(steps: Steps) -> int | None:
    """The milliseconds between times, if they are regular and under a day apart."""
    lengths = steps.lengths
    typical = steps.typical(lengths)
    nearest = int(_CLOCK_STEPS[np.abs(np.log(_CLOCK_STEPS / typical)).argmin()])
    usual = steps.usual_step(lengths)
    if usual is not None and abs(usual - nearest) > _JITTER * nearest:
        return usual if usual < MILLISECONDS_A_DAY else None
    is_near = np.abs(lengths - nearest) <= _JITTER * nearest
    if steps.agree(is_near) and steps.agree(lengths > nearest / 2, _NEARLY_ALL):
        return nearest
    if usual is not None or typical >= MILLISECONDS_A_DAY * (1 - _JITTER):
        return usual
    return next((step for step in _ROUND_STEPS if steps.agree(lengths % step == 0, 1)), None)


def month_step(steps: Steps) -> int | None:
    """The months between whole days, if they come at most once a month."""
    if not steps.agree(steps.lengths > DAYS_A_MONTH / 2):
        return None
    months = month_of(steps.later) - month_of(steps.earlier)
    are_ends = (day_of_month(steps.earlier + 1) == 1) & (day_of_month(steps.later + 1) == 1)
    keeps_day = steps.agree(are_ends | (day_of_month(steps.earlier) == day_of_month(steps.later)))
    if not keeps_day:
        # Last working days, say. Every fourth week comes close to that, but drifts.
        step = int(steps.typical(months))
        is_by_weeks = step == 1 and steps.agree(steps.lengths % (4 * DAYS_A_WEEK) == 0, 1)
        is_near = np.abs(steps.lengths - step * DAYS_A_MONTH) < DAYS_A_MONTH / 2
        is_regular = step > 0 and steps.agree(is_near & (months == step))
        if is_by_weeks or not is_regular or not steps.agree(months > 0, _NEARLY_ALL):
            return None
    usual = steps.usual_step(months)
    if usual and (usual % MONTHS_A_YEAR == 0 or MONTHS_A_YEAR % usual == 0):
        return usual
    return next((step for step in (MONTHS_A_YEAR, 3) if steps.keep_to(months, step)), 1)


def day_step(steps: Steps) -> int:
    """The days between whole days."""
    usual = steps.usual_step(steps.lengths)
    # Mondays, Wednesdays and Fridays are mostly two days apart, but not every second day.
    if usual and (usual % DAYS_A_WEEK == 0 or steps.agree(steps.lengths % usual == 0, 1)):
        return usual
    return DAYS_A_WEEK if steps.keep_to(steps.lengths, DAYS_A_WEEK) else 1


def count_step(steps: Steps) -> float:
    """The step of a plain count, which may be a fraction, and rounded."""
    lengths = steps.lengths
    typical = steps.typical(lengths)
    if np.all(lengths == np.rint(lengths)):
        whole = lengths.astype(np.int64)
        if steps.agree(whole % int(typical) == 0, 1):
            return typical
        divisor = float(np.gcd.reduce(whole))
        return divisor if typical <= _SPARSEST_COUNT * divisor else typical
    for guess in (typical, lengths.min()):
        # Rounding errors cancel along a series, so the mean of single steps is far more exact.
        step = lengths[np.rint(lengths / guess) <= 1].mean()
        multiples = np.maximum(np.rint(lengths / step), 1)
        step = lengths.sum() / multiples.sum()
        is_fine = typical > _SPARSEST_COUNT * step
        if not is_fine and steps.agree(np.abs(lengths / step - multiples) < 1 / 2, 1):
            return float(step)
    return typical
