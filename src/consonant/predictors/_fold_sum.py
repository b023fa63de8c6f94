"""The cross-conformal contour: the folds' counts of nested intervals, added up."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from .._common.arrays import (
    Array,
    chunks,
    just_above,
    just_below,
    last_true,
    per_row,
    positions_by_code,
    unroll,
)
from ..imprecise._intervals import Intervals
from ..imprecise._levels import exceeds
from ..imprecise._transducer import Steps, Transducer
from ._nested import Nested

_LARGEST = np.finfo(float).max


@dataclass(frozen=True)
class FoldSum(Transducer):
    """Outside the span of the folds' predictions the sum is monotone; inside, it may dip.

    Counts below are folds × rows arrays of how many of each fold's intervals qualify.
    """

    folds: list[Nested]

    def __len__(self) -> int:
        return len(self.folds[0])

    def take(self, rows: Array) -> Self:
        return type(self)([fold.take(rows) for fold in self.folds])

    def summit_span(self) -> tuple[Array, Array]:
        return self._span

    def steps(self) -> Steps:
        sizes = np.array([np.broadcast_to(fold.ranks.size, len(self)) for fold in self.folds])
        return self._written_out(np.zeros_like(sizes), sizes)

    def supremum(self, event: Intervals) -> Array:
        best = np.zeros(len(self))
        for start, end in zip(event.low.T, event.high.T, strict=True):
            low, high = (np.clip(edge, start, end) for edge in self._span)
            window = Intervals.one(low, high)
            holding = self._count(low, high)
            for rows, steps in self._windows(holding, self._count(high, low, holding)):
                best[rows] = np.maximum(best[rows], steps.supremum(window.take(rows)))
        return best

    def cut(self, level: Any) -> Intervals:
        left, right = self._span
        # Beyond every fold's own region at this level lies none of ours; within all of them, all.
        outer, inner = self._fold_regions(level, 1 + 1e-9), self._fold_regions(level, 1 - 1e-9)
        far_left, far_right = np.fmin.reduce(outer[0]), np.fmax.reduce(outer[1])
        near_left, near_right = (
            np.fmin(inner[0].max(axis=0), left),
            np.fmax(inner[1].min(axis=0), right),
        )
        no_dip = exceeds(self._p_value(self._count(left, right)), level)
        plain = no_dip & np.isfinite(far_left) & np.isfinite(far_right)
        whole = np.broadcast_to(exceeds(self._own / self._total, level), len(self))
        rows, rest = np.flatnonzero(plain), np.flatnonzero(~plain & ~whole)
        part, part_level = self.take(rows), per_row(level, rows)
        low = part._boundary(near_left[rows], just_below(far_left[rows]), part_level, -1)
        high = part._boundary(near_right[rows], just_above(far_right[rows]), part_level, 1)
        swept = self.take(rest)._sweep(far_left[rest], far_right[rest], per_row(level, rest))
        line = Intervals.one(-np.inf, np.inf).broadcast(int(whole.sum()))
        return Intervals.assembled(
            len(self), [(rows, Intervals.one(low, high)), (rest, swept), (whole, line)]
        )

    @property
    def _own(self) -> Any:
        return self.folds[0].ranks.own

    @cached_property
    def _total(self) -> Any:
        return self._own + sum(fold.ranks.total for fold in self.folds)

    @cached_property
    def _span(self) -> tuple[Array, Array]:
        anchors = np.clip([fold.summary.anchor() for fold in self.folds], -_LARGEST, _LARGEST)
        return anchors.min(axis=0), anchors.max(axis=0)

    def _count(
        self, start_by: Array, end_from: Array, least: Any = None, most: Any = None
    ) -> Array:
        return np.array(
            [
                fold.count(
                    start_by,
                    end_from,
                    0 if least is None else least[k],
                    None if most is None else most[k],
                )
                for k, fold in enumerate(self.folds)
            ]
        )

    def _weight(self, counts: Array) -> Any:
        return self._own + sum(
            fold.ranks.tail(k) for fold, k in zip(self.folds, counts, strict=True)
        )

    def _p_value(self, counts: Array) -> Any:
        return self._weight(counts) / self._total

    def _fold_regions(self, level: Any, margin: float) -> Array:
        """(low, high) × folds × rows: the region if all folds were like this one."""

        def region(fold: Nested) -> Any:
            scale = margin * (self._total - self._own) / np.maximum(fold.ranks.total, 1e-200)

            def too_few(k: Array) -> Array:
                weight = self._own + scale * fold.ranks.tail(np.maximum(k - 1, 0))
                return ~exceeds(weight / self._total, level)

            low, high = fold.ends(last_true(too_few, 0, fold.ranks.size + 1))
            return np.where(low <= high, [low, high], np.nan)

        return np.stack([region(fold) for fold in self.folds], axis=1)

    def _boundary(self, near: Array, far: Array, level: Any, side: int) -> Array:
        """The region's end, between a point inside it and one outside, on a monotone stretch."""
        inside = self._count(near, near)
        outside = self._count(far, far, None, inside)
        rows = np.arange(len(self))
        for attempt in range(100):
            # Close in until few breakpoints are left, then snap to the right one.
            rows = rows[(inside[:, rows] - outside[:, rows]).sum(axis=0) > 2 * len(self.folds)]
            if not len(rows):
                break
            part, many, few = self.take(rows), inside[:, rows], outside[:, rows]
            above, below, wanted = part._p_value(many), part._p_value(few), per_row(level, rows)
            share = (above - wanted) / (above - below)
            # Aim a little past the estimate, away from the closer side, so that both sides move.
            share += np.where(share < 0.5, 1, -1) / np.sqrt((many - few).sum(axis=0)) / 2
            share = np.clip(share, 0.01, 0.99) if attempt < 6 else 0.5
            point = near[rows] * (1 - share) + far[rows] * share
            counts = part._count(point, point, few, many)
            holds = exceeds(part._p_value(counts), wanted)
            near[rows[holds]], inside[:, rows[holds]] = point[holds], counts[:, holds]
            far[rows[~holds]], outside[:, rows[~holds]] = point[~holds], counts[:, ~holds]
        end = np.empty(len(self))
        for rows, steps in self._windows(outside, inside):
            found = steps.cut(per_row(level, rows))
            end[rows] = np.fmax.reduce(found.high, axis=1) if side > 0 else found.low[:, 0]
        return end

    def _sweep(self, low: Array, high: Array, level: Any) -> Intervals:
        """The region within [low, high], from every breakpoint there."""
        window, holding = Intervals.one(low, high), self._count(low, high)
        cuts = (
            (rows, steps.cut(per_row(level, rows)) & window.take(rows))
            for rows, steps in self._windows(holding, self._count(high, low, holding))
        )
        return Intervals.assembled(len(self), cuts)

    def _windows(self, holding: Array, meeting: Array) -> Iterator[tuple[Array, Steps]]:
        """`_written_out` for a few rows at a time, grouped so that little of it is padding."""
        widths = (meeting - holding).sum(axis=0)
        for bits, alike in positions_by_code(np.frexp(np.maximum(widths, 31))[1]):
            for part in chunks(len(alike), 2**bits):
                rows = alike[part]
                yield rows, self.take(rows)._written_out(holding[:, rows], meeting[:, rows])

    def _written_out(self, holding: Array, meeting: Array) -> Steps:
        """The contour within a window, given how many intervals hold it and how many meet it."""
        lengths = meeting - holding
        low, high, weight = np.full((3, len(self), lengths.sum(axis=0).max(initial=0)), np.nan)
        offsets = lengths.cumsum(axis=0) - lengths
        for fold, skipped, length, offset in zip(
            self.folds, holding, lengths, offsets, strict=True
        ):
            row, place = unroll(length)
            part, k, cell = fold.take(row), skipped[row] + place + 1, (row, offset[row] + place)
            low[cell], high[cell] = part.ends(k)
            weight[cell] = part.ranks.tail(k) - part.ranks.tail(k - 1)
        return Steps.counting(low, high, weight, self._weight(holding), self._total)
