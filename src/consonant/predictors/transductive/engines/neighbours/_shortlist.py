"""For each old row, the few others that may be its neighbours once the features have moved."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from sklearn.utils.sparsefuncs import mean_variance_axis

from ....._common.arrays import Array, unroll
from .....data import Matrix, is_sparse
from ._distortion import Allowance, Distortion

# One usual row among n stretches a column by a few parts in n, and moves a filled gap by as many
# standard deviations. This many leaves room for an unusual row, or for a run of added ones.
_PARTS_IN_N = 20
_FACTOR_LIMITS = (1.02, 1.5)
_SHARE_OF_RADIUS = 0.25
_MARGIN_PER_SHIFT = 4  # one move takes a little over 2
# Where very many rows tie, the lists are no shorter than a search. These are pairs, in all.
_MOST_PAIRS_FOR_A_NEIGHBOUR = 50  # for each old row
_MOST_PAIRS_IN_ANY_TABLE = 1 << 20


def allowance_limits(features: Matrix, radius: Array) -> tuple[Allowance, Allowance]:
    """The least that is worth a search, and the most that keeps the lists short."""
    share = _PARTS_IN_N / len(radius)
    factor = np.clip(1 + share, *_FACTOR_LIMITS)
    variances = mean_variance_axis(features, 0)[1] if is_sparse(features) else features.var(axis=0)
    margin = share * np.sqrt(variances.max())
    typical_radius = np.median(np.where(np.isfinite(radius), radius, 0.0))
    return Allowance(factor, margin), Allowance(factor, margin + _SHARE_OF_RADIUS * typical_radius)


def allowance_for(distortion: Distortion, limits: tuple[Allowance, Allowance]) -> Allowance | None:
    """Enough for each distortion that the limits allow; None if they allow none.

    A median of rounded values moves by whole steps, which may be far more than a mean does.
    """
    least, most = limits
    is_allowed = most.left_after(distortion).suffices
    if not is_allowed.any():
        return None
    shift = np.max(distortion.shift / distortion.least, where=is_allowed, initial=0)
    return Allowance(least.factor, min(least.margin + _MARGIN_PER_SHIFT * shift, most.margin))


@dataclass(frozen=True)
class Shortlist:
    """Pairs of a row and one on its list, sorted by the first. They keep no distances."""

    rows: Array
    others: Array
    n_rows: int
    allowance: Allowance  # what is left of it

    @classmethod
    def collected(
        cls, parts: Iterable[tuple[Array, Array]], n_rows: int, k: int, allowance: Allowance
    ) -> Self | None:
        """From pairs in any order; None if there are too many."""
        room = max(_MOST_PAIRS_FOR_A_NEIGHBOUR * k * n_rows, _MOST_PAIRS_IN_ANY_TABLE)
        kept = []
        for part in parts:
            room -= len(part[0])
            if room < 0:
                return None
            kept.append(part)
        rows, others = map(np.concatenate, zip(*kept, strict=True))
        order = np.argsort(rows, kind="stable")
        return cls(rows[order], others[order], n_rows, allowance)

    @cached_property
    def lengths(self) -> Array:
        return np.bincount(self.rows, minlength=self.n_rows)

    def of(self, rows: Array) -> tuple[Array, Array]:
        """For each entry in these rows' lists: the row's position in `rows`, and the other row."""
        owner, place = unroll(self.lengths[rows])
        return owner, self.others[self._starts[rows][owner] + place]

    @cached_property
    def _starts(self) -> Array:
        return np.asarray(np.cumsum(self.lengths) - self.lengths)
