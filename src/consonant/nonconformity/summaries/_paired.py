"""The summary of `TieBreak`, whose scores are pairs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..._common.arrays import Array, Numbers, just_above, just_below
from ..._common.pairs import first_key, is_paired, paired, second_key
from ..._common.rounding import MERGED_ERRORS, SUM_ERROR
from ._signed import Signed
from ._summary import Summary

# How far below a calibration row's first key a score may lie and still tie with it, as a share of
# its magnitude. Call e = SUM_ERROR × magnitude. `ranking.calibration_keys` raises the row's score
# by e, and may then merge it with a key up to 2e higher. A new row that truly has the same score
# may come out e lower. In all that is 4e. A tie that lies further down, as after several merges,
# counts as a lower score, which only adds the outcome to the region.
_TIE_WIDTH = (1 + MERGED_ERRORS + 1) * SUM_ERROR


@dataclass(frozen=True)
class Paired(Summary):
    """Outcomes are ordered by `first`, and those that tie by `second`."""

    first: Summary
    second: Summary

    def score(self, y: Array) -> Array:
        return paired(self.first.score(y), self.second.score(y))

    def covering_score(self, y: Array) -> Array:
        return paired(self.first.covering_score(y), self.second.covering_score(y))

    def calibration_score(self, y: Array) -> Array:
        return paired(self.first.calibration_score(y), self.second.calibration_score(y))

    def magnitude(self, scores: Array) -> Array:
        first = self.first.magnitude(first_key(scores))
        second = self.second.magnitude(second_key(scores))
        return paired(first, second)

    def ends(self, nc: Numbers) -> tuple[Array, Array]:
        """The hull of the outcomes whose pair is at most `nc`. A plain `nc` bounds the first key.

        For scores (s, t) and a bound (a, b), those are the outcomes with s < a, and the ones with
        s ≤ a and t ≤ b. Each of the two sets is an interval.
        """
        low, high = self.first.ends(first_key(nc))
        if not is_paired(nc):
            return low, high
        below_low, below_high = self._surely_below(first_key(nc), low, high)
        second_low, second_high = self.second.ends(second_key(nc))
        tied_low, tied_high = _nan_if_empty(
            np.maximum(low, second_low), np.minimum(high, second_high)
        )
        hull_low = np.fmin(below_low, tied_low)
        hull_high = np.fmax(below_high, tied_high)
        # An unbounded side has no end at which to tie.
        return np.where(np.isinf(low), low, hull_low), np.where(np.isinf(high), high, hull_high)

    def best(self) -> Array:
        """The second score's best, among the outcomes that share the first one's lowest score."""
        lowest = self.first.covering_score(self.first.best())
        low, high = self.first.ends(lowest)
        return np.clip(self.second.best(), low, high)

    def signed(self) -> Signed | None:
        return self.first.signed()

    def take(self, rows: Array) -> Self:
        return type(self)(self.first.take(rows), self.second.take(rows))

    def _surely_below(self, bound: Array, low: Array, high: Array) -> tuple[Array, Array]:
        """Where the first score is below `bound` beyond rounding, given its ends at `bound`."""
        finite_bound = np.where(np.isfinite(bound), bound, 0.0)
        tie_width = _TIE_WIDTH * self.first.magnitude(finite_bound)
        lower_bound = just_below(bound - tie_width)
        inner_low, inner_high = self.first.ends(lower_bound)
        # So small a step in the score may not move the ends at all. They then tie with the bound,
        # unless they rest on an outcome that entered earlier, as a `Ladder`'s may.
        first_untied = np.where(self._scores_below(low, lower_bound), low, just_above(low))
        last_untied = np.where(self._scores_below(high, lower_bound), high, just_below(high))
        return _nan_if_empty(
            np.maximum(inner_low, first_untied), np.minimum(inner_high, last_untied)
        )

    def _scores_below(self, end: Array, bound: Array) -> Array:
        is_finite = np.isfinite(end)
        scores = self.first.score(np.where(is_finite, end, self.first.best()))
        return np.asarray(is_finite & (scores < bound))


def _nan_if_empty(low: Array, high: Array) -> tuple[Array, Array]:
    has_outcomes = low <= high
    return np.where(has_outcomes, low, np.nan), np.where(has_outcomes, high, np.nan)
