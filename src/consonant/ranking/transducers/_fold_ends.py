"""The ends of a cross-conformal region that is one interval.

Call an interval's high end, or minus its low end, its *reach* on that side. Beyond the folds'
anchors, an interval holds y just if it reaches that far. So the region's end is a weighted order
statistic: the largest reach y such that the intervals that reach y weigh enough for the level.

Each fold's reaches fall as the rank rises. Take a *window* of ranks from a to b in each fold, count
ranks 1 to a as reaching everywhere, leave out those past b, and sweep the rest for that statistic.
What comes out, y, is the true one if in every fold

1. rank a reaches y, so that all that was counted at y does reach it; and
2. rank b reaches no further than y, so that nothing that was left out counts beyond it.

Where that fails, the windows are aimed again and widened, at worst until they hold every rank. So
aiming decides only how long the search takes, and may round as it likes. A few rows start with wide
windows and no aiming, which would cost more than it saves.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..._common.arrays import LARGEST_FLOAT, Array, Numbers, chunks, per_row
from .._p_values import exceeds, p_value
from .._ranks import PooledRanks
from ._nested import Nested

# Sweeping this many interval ends costs about what aiming once does, however few the rows.
_CHEAP_CELLS = 4096
# A window holds the ranks within its radius of a centre, and one more.
_LEAST_RADIUS = 1  # which, once aimed, settles most ends
_RADIUS_WITHOUT_AIMING = 48  # about as far as a first guess is off, with some thousands of rows
# A sweep takes this many ends of each fold at once, which is worth the calls and stays in cache.
_CELLS_A_FOLD = 6000
_MOST_CELLS = 1 << 20  # over all the folds; a sweep holds about ten arrays of them
_SLOPE_RANKS = 8  # on each side, over which the slope is measured
_MOST_NEWTON_STEPS = 4
_CLOSE_ENOUGH = 0.5  # ranks, on average
_WIDENING = 4


def region_ends(folds: list[Nested], level: Numbers, start: Array) -> tuple[Array, Array]:
    """The low and the high end of each row's region, which must hold all the folds' anchors.

    `start` is a first guess, as folds × rows, at the rank of the intervals that end there.
    """
    n_samples = len(folds[0])
    both_sides = np.arange(2 * n_samples) % n_samples
    search = _Search(
        [fold.take(both_sides) for fold in folds],
        np.repeat([-1.0, 1.0], n_samples),
        per_row(level, both_sides),
    )
    centres = start[:, both_sides]
    radius = max(_CHEAP_CELLS // (2 * centres.size), _LEAST_RADIUS)
    if radius < min(_RADIUS_WITHOUT_AIMING, search.highest_rank):
        every_end = np.arange(len(search))
        for part in chunks(len(search), 2 * len(folds), _MOST_CELLS):
            centres[:, part] = search.take(every_end[part]).aimed(centres[:, part])
    reach = search.settled(centres, radius)
    # No float lies past the largest, so an interval that holds it never stops.
    high = np.where(reach[n_samples:] == LARGEST_FLOAT, np.inf, reach[n_samples:] + 0.0)
    return -reach[:n_samples], high


@dataclass(frozen=True)
class _Search:
    """For one end of each row's region. Ranks are arrays of folds × rows."""

    folds: list[Nested]
    sign: Array  # −1 for a low end, and 1 for a high one
    level: Numbers

    def __len__(self) -> int:
        return len(self.sign)

    def take(self, rows: Array) -> Self:
        if len(rows) == len(self):  # they come in order, and never twice
            return self
        folds = [fold.take(rows) for fold in self.folds]
        return type(self)(folds, self.sign[rows], per_row(self.level, rows))

    @cached_property
    def ranks(self) -> PooledRanks:
        return PooledRanks([fold.ranks for fold in self.folds])

    @cached_property
    def sizes(self) -> Array:
        """Each fold's highest rank, for all the rows or for each."""
        return np.array([fold.ranks.size for fold in self.folds]).reshape(len(self.folds), -1)

    @cached_property
    def highest_rank(self) -> int:
        return int(self.sizes.max())

    def settled(self, centres: Array, radius: int) -> Array:
        """The reach of each end, from windows that start around these ranks."""
        reach = np.empty(len(self))
        every_row = np.arange(len(self))
        width = min(2 * radius + 1, self.highest_rank) + 1
        cells_a_fold = min(_CELLS_A_FOLD, _MOST_CELLS // len(self.folds))
        for part in chunks(len(self), width, cells_a_fold):
            first = centres[:, part] - radius
            reach[part] = self.take(every_row[part]).swept(first, width)
        unsettled = np.flatnonzero(np.isnan(reach))
        if len(unsettled) and width <= self.highest_rank:
            rest = self.take(unsettled)
            reach[unsettled] = rest.settled(rest.aimed(centres[:, unsettled]), _WIDENING * radius)
        return reach

    def swept(self, first: Array, width: int) -> Array:
        """The reach of each end, or NaN where the windows from these ranks on do not settle it."""
        first = np.maximum(np.minimum(first, self.sizes + 1 - width), 0)
        # Folds × places in the window × rows. A short fold repeats its last rank, with no weight.
        k = np.minimum(first[:, None] + np.arange(width)[:, None], self.sizes[:, None])
        reach = self._reach(k)
        tails = np.array([fold.ranks.tail(k[number]) for number, fold in enumerate(self.folds)])
        base = tails[:, 0].sum(axis=0)
        weights = tails[:, 1:] - tails[:, :-1]
        end = self._furthest(reach[:, 1:], weights, base)

        starts_beyond = (reach[:, 0] >= end) | (first == 0)
        stops_short = (reach[:, -1] <= end) | (k[:, -1] == self.sizes)
        return np.where((starts_beyond & stops_short).all(axis=0), end, np.nan)

    def aimed(self, centres: Array) -> Array:
        """Better ranks for the windows' centres, by Newton's method on the p-value.

        The folds' ends around the present centres give a point to start from, and a slope.
        """
        around = centres[:, None] + np.array([[-_SLOPE_RANKS], [_SLOPE_RANKS]])
        k = np.minimum(np.maximum(around, 1), self.sizes[:, None])
        outer, inner = self._reach(k).swapaxes(0, 1)
        with np.errstate(all="ignore"):
            reach = _finite_mean((outer + inner) / 2)
            reach_per_p_value = _finite_mean((outer - inner) * self.sizes / (k[:, 1] - k[:, 0]))
            for _ in range(_MOST_NEWTON_STEPS):
                y = self.sign * np.where(np.isfinite(reach), reach, 0.0)
                counts = np.array([_rough_count(fold, y) for fold in self.folds])
                shortfall = self.level - self.ranks.p_value(counts)
                moves = shortfall * self.sizes  # by which each fold would make up its share
                if np.abs(moves).mean() < _CLOSE_ENOUGH:
                    break
                reach = reach - shortfall * reach_per_p_value
        # Every count is off in the same direction, if at all, so round away from it.
        return np.asarray(counts + np.copysign(np.ceil(np.abs(moves)), moves).astype(np.intp))

    def _reach(self, k: Array) -> Array:
        """For ranks laid out as folds × any number × rows. An empty interval reaches nowhere."""
        reach = np.empty(k.shape)
        is_high_end = self.sign > 0
        for number, fold in enumerate(self.folds):
            low, high = fold.table_of_ends(k[number])
            reach[number] = np.where(low <= high, np.where(is_high_end, high, -low), -np.inf)
        return reach

    def _furthest(self, reach: Array, weights: Array, base: Array) -> Array:
        """The reach at which the weight, added to `base` from the outside in, becomes enough.

        It is NaN if the weight is enough from the start, or never.
        """
        rows = np.arange(len(self))
        reach = reach.reshape(-1, len(self))
        order = np.argsort(-reach.T, axis=1).T
        cells = order * len(self) + rows
        weight = base + weights.take(cells).cumsum(axis=0)
        is_enough = self._is_enough(weight)
        end = reach.take(cells[is_enough.argmax(axis=0), rows])
        return np.where(is_enough[-1] & ~self._is_enough(base), end, np.nan)

    def _is_enough(self, weight: Array) -> Array:
        return exceeds(p_value(weight, self.ranks.total, self.ranks.own_weight), self.level)


def _rough_count(fold: Nested, y: Array) -> Array:
    """How many intervals hold y, to within rounding. Its score says so without a bisection."""
    try:
        return fold.ranks.count(fold.summary.score(y))
    except Exception:  # a user's score may refuse an outcome that cannot occur
        return fold.count(y, y)


def _finite_mean(values: Array) -> Array:
    """The mean over the folds of the finite values; 0 where there are none."""
    is_finite = np.isfinite(values)
    return np.asarray(values.sum(axis=0, where=is_finite) / np.maximum(is_finite.sum(axis=0), 1))
