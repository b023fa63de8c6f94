"""The cross-conformal contour: the folds' counts of nested intervals, added up.

Each fold gives a row nested intervals around that fold's prediction, its anchor. A fold's count
only falls as y moves away from its anchor. Call the interval from the lowest anchor to the highest
the *span*. Three facts make the answers exact without visiting all n intervals:

1. Outside the span every count falls together, so the sum is monotone there. A maximiser lies in
   the span, and a region's end outside it is an order statistic, which `_fold_ends.py` finds.
2. Inside the span the sum may dip, but never below the weight of the intervals that hold the
   whole span. If that is enough for the level, the region is one interval.
3. Within any window, only the intervals that meet it without holding it have an end there. Since
   they are nested, these are the ranks between two counts, and only they are written out.

Counts below are arrays of folds × rows: how many of each fold's intervals qualify.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..._common.arrays import (
    LARGEST_FLOAT,
    Array,
    Integers,
    Numbers,
    chunks,
    per_row,
    positions_by_code,
    unroll,
)
from ..._common.intervals import Intervals
from .._p_values import exceeds, p_value, rank_needed
from .._ranks import PooledRanks
from ._base import Transducer
from ._fold_ends import region_ends
from ._nested import Nested
from ._steps import Steps

# Scaling a fold's weight rounds, so the bracket from it is widened by this share.
_BRACKET_MARGIN = 1e-9
_EMPTY_FOLD_WEIGHT = 1e-200  # in place of 0, as a divisor
_NARROWEST_WINDOW = 31


@dataclass(frozen=True)
class FoldSum(Transducer):
    """One `Nested` for each fold, all on the same new rows."""

    folds: list[Nested]

    def __len__(self) -> int:
        return len(self.folds[0])

    def take(self, rows: Array) -> Self:
        return type(self)([fold.take(rows) for fold in self.folds])

    @cached_property
    def ranks(self) -> PooledRanks:
        return PooledRanks([fold.ranks for fold in self.folds])

    def maximiser_span(self) -> tuple[Array, Array]:
        return self._span

    def steps(self) -> Steps:
        sizes = np.array([np.broadcast_to(fold.ranks.size, len(self)) for fold in self.folds])
        return _written_out(self, np.zeros_like(sizes), sizes)

    def supremum(self, event: Intervals) -> Array:
        left, right = self._span
        best = np.zeros(len(self))
        for start, end in zip(event.low.T, event.high.T, strict=True):
            # By fact 1, a piece is highest within the span, or else at its end nearest to it.
            low = np.clip(left, start, end)
            high = np.clip(right, start, end)
            best = np.maximum(best, self._highest_between(low, high))
        return best

    def cut(self, level: Numbers) -> Intervals:
        is_whole_line = exceeds(self.ranks.floor().value, level)
        typical = self._typical_ranks(level)
        is_one_interval = self._holds_span(level, typical) & ~is_whole_line
        if len(self) and is_one_interval.all():
            return Intervals.one(*region_ends(self.folds, level, typical))

        whole_line = np.flatnonzero(np.broadcast_to(is_whole_line, len(self)))
        parts = [(whole_line, Intervals.one(-np.inf, np.inf))]
        simple = np.flatnonzero(is_one_interval)
        if len(simple):
            ends = region_ends(self.take(simple).folds, per_row(level, simple), typical[:, simple])
            parts.append((simple, Intervals.one(*ends)))
        rest = np.flatnonzero(~is_one_interval & ~is_whole_line)
        if len(rest):
            parts.append((rest, self.take(rest).swept(per_row(level, rest))))
        return Intervals.assembled(len(self), parts)

    def count(self, start_by: Array, end_from: Array, least: Array | None = None) -> Array:
        """`Nested.count` for each fold."""
        counts = np.empty((len(self.folds), len(self)), dtype=np.intp)
        for k, fold in enumerate(self.folds):
            counts[k] = fold.count(start_by, end_from, 0 if least is None else least[k])
        return counts

    @cached_property
    def _span(self) -> tuple[Array, Array]:
        anchors = np.array([fold.summary.anchor() for fold in self.folds])
        anchors = anchors.clip(-LARGEST_FLOAT, LARGEST_FLOAT)
        return anchors.min(axis=0), anchors.max(axis=0)

    def _highest_between(self, low: Array, high: Array) -> Array:
        """The largest p-value in each row's window; 0 where its ends are NaN."""
        holding = self.count(low, high)
        # On a window that is one point, the intervals that hold it are all that count.
        highest = np.where(low == high, self.ranks.p_value(holding), 0.0)
        wide = np.flatnonzero(low < high)
        if len(wide):
            window = Intervals.one(low[wide], high[wide])
            in_window = _steps_between(self.take(wide), low[wide], high[wide], holding[:, wide])
            for rows, steps in in_window:
                highest[wide[rows]] = steps.supremum(window.take(rows))
        return highest

    def _typical_ranks(self, level: Numbers) -> Array:
        """The ranks at which each fold gives the same share of its weight, and the sum is enough.

        The share is the level itself, which the new row's own weight then tips over.
        """
        typical = np.empty((len(self.folds), len(self)), dtype=np.intp)
        for number, fold in enumerate(self.folds):
            typical[number] = fold.ranks.weighing(level)
        return typical

    def _holds_span(self, level: Numbers, typical: Array) -> Array:
        """Whether the intervals that hold the whole span are enough for the level, as in fact 2."""
        left, right = self._span
        ends = [fold.ends(k) for fold, k in zip(self.folds, typical, strict=True)]
        low, high = np.array(ends).swapaxes(0, 1)
        # In most rows every fold's typical interval holds the span, which needs no search.
        holds = ((low <= left) & (right <= high)).all(axis=0)
        holds &= exceeds(self.ranks.p_value(typical), level)
        unsure = np.flatnonzero(~holds)
        if len(unsure):
            part = self.take(unsure)
            counts = part.count(left[unsure], right[unsure])
            holds[unsure] = exceeds(part.ranks.p_value(counts), per_row(level, unsure))
        return np.asarray(holds)

    def swept(self, level: Numbers) -> Intervals:
        """The region, from every interval's end that may matter."""
        # The sum is a weighted mean of the folds' scaled counts. So an outcome that is outside
        # every fold's own region is outside ours.
        lows, highs = np.stack([self._fold_region(fold, level) for fold in self.folds], axis=1)
        low = np.fmin.reduce(lows)
        high = np.fmax.reduce(highs)
        window = Intervals.one(low, high)
        cuts = (
            (rows, steps.cut(per_row(level, rows)) & window.take(rows))
            for rows, steps in _steps_between(self, low, high, self.count(low, high))
        )
        return Intervals.assembled(len(self), cuts)

    def _fold_region(self, fold: Nested, level: Numbers) -> Array:
        """(low, high) × rows: the region if all the folds were like this one."""
        fold_weight = np.maximum(fold.ranks.total, _EMPTY_FOLD_WEIGHT)
        scale = (1 + _BRACKET_MARGIN) * self.ranks.total / fold_weight

        def scaled_p_value(k: Integers) -> Array:
            return p_value(scale * fold.ranks.tail(k), self.ranks.total, self.ranks.own_weight)

        low, high = fold.ends(rank_needed(scaled_p_value, level, fold.ranks.size))
        return np.where(low <= high, [low, high], np.nan)


def _steps_between(
    contour: FoldSum, low: Array, high: Array, holding: Array
) -> Iterator[tuple[Array, Steps]]:
    """Some rows at a time, with steps that are right within [low, high].

    `holding` counts the intervals that hold that window. Rows whose widths have the same power of 2
    go together, so that little is padding.
    """
    meeting = contour.count(high, low, least=holding)
    widths = (meeting - holding).sum(axis=0)
    powers = np.frexp(np.maximum(widths, _NARROWEST_WINDOW))[1]
    for power, alike in positions_by_code(powers):
        for part in chunks(len(alike), 2**power):
            rows = alike[part]
            yield rows, _written_out(contour.take(rows), holding[:, rows], meeting[:, rows])


def _written_out(contour: FoldSum, holding: Array, meeting: Array) -> Steps:
    """The contour within a window, given how many intervals hold it and how many meet it."""
    lengths = meeting - holding
    offsets = lengths.cumsum(axis=0) - lengths
    shape = (len(contour), lengths.sum(axis=0).max(initial=0))
    low, high, weights = np.full((3, *shape), np.nan)
    for number, fold in enumerate(contour.folds):
        row, place = unroll(lengths[number])
        k = holding[number, row] + place + 1
        cells = row, offsets[number, row] + place
        part = fold.take(row)
        low[cells], high[cells] = part.ends(k)
        weights[cells] = part.ranks.tail(k) - part.ranks.tail(k - 1)
    ranks = contour.ranks
    steps = Steps.weighing(low, high, weights)
    return steps.as_p_values(ranks.total, ranks.own_weight, base=ranks.tail(holding))
