"""The conformal predictive distribution of a number (Vovk, Shen, Manokhin and Xie 2017).

Each calibration row's signed score gives a new row one *point*: the outcome at which it would have
that score. A new outcome is as likely to fall in any one of the n + 1 gaps between the points as in
any other. So P(Y ≤ y) lies between k / (n + 1) and (k + 1) / (n + 1), where k points are at most y.

Under limits, each point moves to the nearest outcome in the space. That keeps their order and moves
no outcome, so every bound that held still does.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from ..._common.arrays import (
    Array,
    Numbers,
    just_above,
    just_below,
    last_true,
    per_row,
    positions_by_code,
)
from ..._common.rounding import complement
from ..._common.sides import Side
from ...ranking import Ranks
from ..outcomes._number_space import NumberSpace
from ._crps import crps

if TYPE_CHECKING:  # which would load scikit-learn
    from ...nonconformity import Signed


@dataclass(frozen=True)
class PBox:
    """The points of a batch of rows. They are never stored, but computed as a search asks for them.

    Each method takes one value for each row.
    """

    signed: Signed
    upper: Ranks  # the calibration rows' signed scores
    lower: Ranks  # their negatives
    space: NumberSpace
    n_samples: int

    def take(self, rows: Array) -> Self:
        signed = self.signed.take(rows)
        upper = self.upper.take(rows)
        return type(self)(signed, upper, self.lower.take(rows), self.space, len(rows))

    def lower_cdf(self, y: Array) -> Array:
        return self._as_share(self.upper.total - self._weight_above(y), y)

    def upper_cdf(self, y: Array) -> Array:
        return self._as_share(self._weight_up_to(y) + self.lower.own_weight, y)

    def middle_cdf(self, y: Array, named: Array) -> Array:
        """The new row and the strays count half.

        Points within rounding of y may be many. They are at most y if it is one of the numbers that
        an event `named`. Otherwise it is the float just before one, as in ``below(3)``, and they
        are above it. Among whole numbers, they lie halfway between two, and count half for each.
        """
        strays = self.upper.tail(self.upper.strangest())
        with_ties = self._weight_up_to(y) - strays
        without_ties = self.upper.total - self._weight_above(y)
        if self.space.is_whole:
            weight = (with_ties + without_ties) / 2
        else:
            weight = np.where(np.isin(y, named), with_ties, without_ties)
        return self._as_share(weight + (strays + self.upper.own_weight) / 2, y)

    def lower_quantile(self, q: Array) -> Array:
        return self._point("lower", self.lower.needed(just_below(q)))

    def upper_quantile(self, q: Array) -> Array:
        return self._point("upper", self.upper.needed(np.minimum(complement(q), just_below(1.0))))

    def quantile(self, q: Array) -> Array:
        ranks = self.upper
        n_strays = ranks.strangest()
        known = ranks.total - ranks.tail(n_strays)

        def reaches_q(k: Array) -> Array:
            with np.errstate(invalid="ignore"):
                return np.asarray((ranks.total - ranks.tail(np.maximum(k - 1, 0))) / known >= q)

        k = last_true(reaches_q, np.minimum(n_strays + 1, ranks.size), ranks.size)
        return np.where(known > 0, self._point("upper", np.broadcast_to(k, len(q))), np.nan)

    def crps(self, y: Array) -> Array:
        scores = np.full(len(y), np.nan)
        for stratum, rows in self._rows_by_stratum():
            masses = self.upper.ranking.masses(stratum)
            if len(masses.scores):
                scores[rows] = crps(self.signed.take(rows), masses, self.space, y[rows])
        return scores

    def _rows_by_stratum(self) -> Iterable[tuple[int, Array]]:
        strata = self.upper.stratum
        if np.ndim(strata):
            return positions_by_code(np.asarray(strata))
        return [(int(strata), np.arange(self.n_samples))]

    def _point(self, side: Side, k: Array) -> Array:
        """The k-th distinct point from that side. At 0, and for strays, it is as far as can be."""
        scores = self.upper.score(k) if side == "upper" else -self.lower.score(k)
        points = self.signed.outcomes(scores)
        if not self.space.is_learnt:
            return self.space.nearest(points)
        possible = self.space.possible
        return np.where(np.isinf(scores), possible.nearest(points), self.space.nearest(points))

    def _weight_above(self, y: Array) -> Numbers:
        return self.upper.tail(self._n_beyond("upper", y))

    def _weight_up_to(self, y: Array) -> Numbers:
        return self.lower.tail(self._n_beyond("lower", y))

    def _n_beyond(self, side: Side, y: Array) -> Array:
        """How many distinct points are above y, or for the lower side, at most y.

        y's own score tells that, but for rounding and limits. So it is a guess, which the points
        themselves confirm, and only the rows where they do not are searched.
        """
        ranks = self.upper if side == "upper" else self.lower
        _, scores = self.signed.scores(np.floor(y) + 0.5 if self.space.is_whole else y)
        counts = ranks.count(just_above(scores) if side == "upper" else -scores)
        is_too_many = (counts > 0) & ~self.is_beyond(side, counts, y)
        one_more = np.minimum(counts + 1, ranks.size)
        is_too_few = (counts < ranks.size) & self.is_beyond(side, one_more, y)
        rows = np.flatnonzero(is_too_many | is_too_few)
        if len(rows):
            unsure = self.take(rows)
            most = per_row(ranks.size, rows)
            counts[rows] = last_true(lambda k: unsure.is_beyond(side, k, y[rows]), 0, most)
        return counts

    def is_beyond(self, side: Side, k: Array, y: Array) -> Array:
        points = self._point(side, k)
        return np.asarray(points > y if side == "upper" else points <= y)

    def _as_share(self, weight: Numbers, y: Array) -> Array:
        """Of the calibration rows and the new one; but 0 or 1 past a limit that was given."""
        possible = self.space.possible
        shares = weight / (self.upper.total + self.upper.own_weight)
        is_under = (y < possible.low) | (y == -np.inf)
        return np.select([is_under, y >= possible.high], [0.0, 1.0], shares)
