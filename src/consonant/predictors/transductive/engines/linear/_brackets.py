"""Ridge's regions, from a few of the old rows in place of them all.

Unless some old row is steep, each counts on one interval around the prediction. A region needs k
of them, so on each side it ends at the k-th largest reach, a / (1 ∓ b). In the terms of
`_rank_one`, with e_i ≥ 0, that reach is

    in sample        e_i / (1 ∓ c_i), times 1 + h, which is the same for every i
    leave-one-out    e_i / (s_i + (c_i² ∓ c_i) / (1 + h)).

Only the cross leverage c_i is costly. It is a dot product of coordinates, so by Cauchy–Schwarz
|c_i| ≤ B_i = √(h_i H) for any new row with h ≤ H. That brackets the divisor, on both sides and for
all such rows at once:

    in sample        from 1 − B_i      to 1 + B_i
    leave-one-out    from s_i − B_i    to s_i + B_i² + B_i.

A row whose least reach exceeds the k-th largest of the greatest reaches lies beyond the region's
end, and takes one off k. A row whose greatest reach is under the k-th largest of the least ones
falls short of it. Only the rest need their c_i, and in a long table they are few.

Behind a scaler, each new row moves the e_i and s_i a little too. The brackets widen by as much.

A row can be steep only if its least divisor is not positive. Such rows are always kept, so that
steepness is seen, and the new row that meets it is swept in full.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ....._common.arrays import CHUNK_CELLS, Array, Numbers, chunks, per_row, positions_by_code
from ....._common.intervals import Intervals
from ....._common.remembered import remembered
from .....ranking import Recomputed, Transducer, count_needed
from .._affine import SLOPE_TOLERANCE, ends, is_steep, reaches
from ._picking import GENTLE_SLOPE, picked_reaches
from ._ridge_rows import Batch, Leeway, OldRows

# Rounding can take a dot product past Cauchy–Schwarz by about 1e-16 for each column.
_BOUND_MARGIN = 1 + 1e-9
_LEAST_LEVERAGE = 1e-300  # in place of 0, whose binary exponent is that of 0.5
_NO_STRATUM = -1
_MOST_REMEMBERED = 32
_FEWEST_ROWS_FOR_A_GROUP = 200
_FEWEST_PAIRS_TO_PICK = 5000  # with fewer, picking costs more than it saves
# Writing contours out holds several arrays of new × old rows, which should stay in cache together.
_SWEPT_CELLS = CHUNK_CELLS // 4


def bracketed(batch: Batch, rows: Array, build: Callable[[Array], Transducer]) -> Bracketed:
    """For some rows of a batch. `build` writes out the contours of any of them."""
    rows_at_once = _SWEPT_CELLS // len(batch.old.residuals)
    return Bracketed(build, rows, rows_at_once, reaches_one=True, batch=batch)


@dataclass(frozen=True, kw_only=True)
class Bracketed(Recomputed):
    """Contours that are written out for every question but a region at one level."""

    batch: Batch

    def cut(self, level: Numbers) -> Intervals:
        if not np.ndim(level):
            return self._regions(float(level))
        levels = np.unique(level)
        return self._regions(levels[0]) if len(levels) == 1 else super().cut(level)

    def _regions(self, level: float) -> Intervals:
        below, above = self._region_reaches(level)
        centre = self.batch.projection.prediction[self.rows]
        low, high = ends(centre, below, above, self.batch.noise[self.rows])
        regions = Intervals.one(low, high)
        rest = np.flatnonzero(np.isnan(below))
        if not len(rest):
            return regions
        swept = Recomputed(self.build, self.rows[rest], self.rows_at_once).cut(level)
        return Intervals.assembled(len(self), [(slice(None), regions), (rest, swept)])

    def _region_reaches(self, level: float) -> Array:
        """(below, above) × rows; NaN for a row that needs the full sweep."""
        bags = self.batch.bags
        found = np.full((2, len(self)), np.nan)
        is_updatable = self.batch.is_updatable[self.rows]
        strata = np.where(is_updatable, per_row(bags.new, self.rows), _NO_STRATUM)
        for stratum, positions in positions_by_code(strata):
            old_rows = bags.members(stratum)
            k = int(count_needed(level, len(old_rows)))
            if 0 < k <= len(old_rows):
                found[:, positions] = self._reaches_in_bag(self.rows[positions], old_rows, k)
        return found

    def _reaches_in_bag(self, new_rows: Array, old_rows: Array, k: int) -> Array:
        """New rows go in groups within a factor of 2 in leverage, from the largest down.

        The brackets then only narrow, so each group starts from what the last left undecided.
        """
        batch = self.batch
        found = np.empty((2, len(new_rows)))
        _, exponents = np.frexp(batch.squared_lengths[new_rows] + _LEAST_LEVERAGE)
        if batch.keeps_fit and not batch.bags.is_stratified:
            old_rows, k = _undecided_among_all(batch.old, k, int(exponents.max()))
        for group, rest in _groups(exponents):
            leeway = batch.leeway(new_rows[rest], old_rows)
            old_rows, k = _undecided(batch.old, old_rows, k, leeway)
            is_gentle = leeway.cross_leverage.max() < GENTLE_SLOPE
            can_pick = is_gentle and batch.keeps_fit and batch.old.slack is None
            for part in chunks(len(group), len(old_rows)):
                positions = group[part]
                is_many = len(positions) * len(old_rows) > _FEWEST_PAIRS_TO_PICK
                find = self._picked_reaches if can_pick and is_many else self._kth_reaches
                found[:, positions] = find(new_rows[positions], old_rows, k)
        return found

    def _picked_reaches(self, new_rows: Array, old_rows: Array, k: int) -> Array:
        found, is_close = picked_reaches(self.batch, new_rows, old_rows, k)
        if is_close.any():
            found[:, is_close] = self._kth_reaches(new_rows[is_close], old_rows, k)
        return found

    def _kth_reaches(self, new_rows: Array, old_rows: Array, k: int) -> Array:
        offset, slope = self.batch.offsets_and_slopes(new_rows, old_rows)
        below, above = reaches(offset, slope)
        below.sort()
        above.sort()
        found = np.array([below[:, -k], above[:, -k]])
        steepest = max(slope.max(), -slope.min())
        if is_steep(steepest):  # seldom, and this test is the cheaper
            found[:, is_steep(slope).any(axis=1)] = np.nan
        return found


def _groups(exponents: Array) -> Iterator[tuple[Array, Array]]:
    """From the largest exponent down: the positions that have it, and all that are still to do.

    The last few rows gain less from narrower brackets than those cost, so they join the last group.
    """
    rest = np.arange(len(exponents))
    while len(rest):
        has_largest = exponents[rest] == exponents[rest].max()
        later = rest[~has_largest]
        if len(later) < _FEWEST_ROWS_FOR_A_GROUP and len(later) < len(rest) / 2:
            yield rest, rest
            return
        yield rest[has_largest], rest
        rest = later


def _undecided_among_all(old: OldRows, k: int, exponent: int) -> tuple[Array, int]:
    """For any new row whose leverage is under 2 to this power. Later calls need not look again."""

    def find() -> tuple[Array, int]:
        leeway = Leeway(old.root_leverage * np.sqrt(2.0) ** exponent)
        return _undecided(old, np.arange(len(old.residuals)), k, leeway)

    return remembered(old.undecided, (k, exponent), find, _MOST_REMEMBERED)


def _undecided(old: OldRows, rows: Array, k: int, leeway: Leeway) -> tuple[Array, int]:
    """Those of `rows` that may have the k-th largest reach, and its rank among them."""
    # The last term keeps the rows that are steep only within the tolerance.
    bound = leeway.cross_leverage * _BOUND_MARGIN + 2 * SLOPE_TOLERANCE
    if old.slack is None:
        least_divisor = 1 - bound
        greatest_divisor = 1 + bound
    else:
        slack = old.slack[rows]
        least_divisor = slack - leeway.slack - bound
        greatest_divisor = slack + leeway.slack + bound**2 + bound
    is_bounded = least_divisor > 0

    residuals = old.residuals[rows]
    least = np.maximum(residuals - leeway.residual, 0) / greatest_divisor
    greatest = np.full(len(rows), np.inf)
    np.divide(residuals + leeway.residual, least_divisor, out=greatest, where=is_bounded)
    is_beyond = is_bounded & (least > np.partition(greatest, -k)[-k])
    falls_short = greatest < np.partition(least, -k)[-k]
    return rows[~(is_beyond | falls_short)], k - int(np.count_nonzero(is_beyond))
