"""A contour on the line, confined to an outcome space."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..._common.arrays import Array, Numbers, just_above, per_row
from ..._common.intervals import Intervals
from ...ranking import Steps, Transducer, exceeds
from ..outcomes._number_space import NumberSpace

_LARGEST_WHOLE = 2.0**53  # past it, floats skip whole numbers


@dataclass(frozen=True)
class Limited(Transducer):
    """Raw p-values within the space, `beyond` past its learnt limits, and 0 past the given ones.

    `beyond` is the p-value of the strangest outcome there is, so no raw one is smaller.
    """

    raw: Transducer
    space: NumberSpace
    beyond: Numbers
    near_peak: Array  # where the search for each row's best whole number starts

    @property
    def approximate(self) -> bool:
        return self.raw.approximate

    def __len__(self) -> int:
        return len(self.raw)

    def take(self, rows: Array) -> Self:
        beyond = per_row(self.beyond, rows)
        return type(self)(self.raw.take(rows), self.space, beyond, self.near_peak[rows])

    def at(self, y: Array) -> Array:
        inside = self.raw.at(self.space.nearest(y)) if self.space.contains(y).any() else 0.0
        return self.space.plausibility(y, inside, beyond=np.reshape(self.beyond, (-1, 1)))

    def supremum(self, event: Intervals) -> Array:
        inside = self.space.within(event)
        values = (
            self._on_whole_numbers(inside) if self.space.is_whole else self.raw.supremum(inside)
        )
        is_possible = ~self.space.possible.within(event).is_empty
        return np.where(is_possible, np.maximum(values, self.beyond), 0.0)

    def cut(self, level: Numbers) -> Intervals:
        pieces = self.space.within(self.raw.cut(level))
        is_everything = np.full(len(self), exceeds(self.beyond, level))
        if not is_everything.any():
            return pieces
        everything = self.space.possible.within(Intervals.one(-np.inf, np.inf))
        return Intervals.assembled(len(self), [(slice(None), pieces), (is_everything, everything)])

    def steps(self) -> Steps:
        """On whole numbers, a fraction has the value of the whole number below it."""
        raw = self.raw.steps()
        possible = self.space.possible
        first, last = self.space.inward(-np.inf, np.inf)
        past_last = just_above(last)
        starts = np.ceil(raw.starts) if self.space.is_whole else raw.starts

        def column(value: Numbers) -> Array:
            return np.broadcast_to(np.reshape(value, (-1, 1)), (len(self), 1))

        # From the left: impossible, beyond, the raw steps, beyond, impossible. Any may be empty.
        before = [column(-np.inf), column(possible.low)]
        after = [column(past_last), column(just_above(possible.high))]
        beyond = column(self.beyond)
        return Steps(
            np.hstack([*before, np.clip(starts, first, past_last), *after]),
            np.hstack([column(0.0), beyond, raw.values, beyond, column(0.0)]),
        )

    def _on_whole_numbers(self, runs: Intervals) -> Array:
        """The largest raw p-value on the whole numbers of these runs.

        It may be less than that on the runs as intervals, whose peak may lie between two whole
        numbers. So try some whole numbers, and ask where the contour is higher than the best so
        far; if that is on no whole number of the runs, the best is the answer. A contour with one
        peak is settled by the first try, and any other soon after, as each try halves every piece.
        """
        peak = self.near_peak[:, None]
        below = np.clip(np.floor(peak), runs.low, runs.high)
        above = np.clip(np.ceil(peak), runs.low, runs.high)
        above_if_another = np.where(above > below, above, np.nan)
        best = _largest_at(self.raw, np.hstack([below, above_if_another]))
        rows = np.flatnonzero(~runs.is_empty & (best < 1))
        while len(rows):
            part = self.raw.take(rows)
            higher = self.space.within(part.cut(best[rows]) & runs.take(rows))
            ends = np.clip([higher.low, higher.high], -_LARGEST_WHOLE, _LARGEST_WHOLE)
            found = _largest_at(part, np.round(ends.mean(axis=0)))
            has_risen = found > best[rows]
            rows = rows[has_risen]
            best[rows] = found[has_risen]
        return best


def _largest_at(contours: Transducer, points: Array) -> Array:
    """Among rows × points, where NaN is padding; 0 for a row that has none."""
    largest = np.zeros(len(points))
    for column in points.T:
        rows = np.flatnonzero(~np.isnan(column))
        if len(rows):
            values = contours.take(rows).at(column[rows, None])[:, 0]
            largest[rows] = np.maximum(largest[rows], values)
    return largest
