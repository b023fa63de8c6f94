"""p-values from cutoffs on a grid: the lowest level whose region leaves the outcome out, or 1."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..._common.arrays import Array, Integers, Numbers, has_axes
from ..._common.messages import warn
from .._levels import Floor
from .._p_values import exceeds
from ._cutoffs import Cutoffs


@dataclass(frozen=True)
class ConditionalRanks:
    """What `Ranks` is to sorted scores. The rank k is the region at the k-th lowest level.

    `queries` names the cutoffs of each new row, or of each row and label.
    """

    cutoffs: Cutoffs
    queries: Array

    @property
    def size(self) -> int:
        return len(self.cutoffs.levels)

    def take(self, rows: Array) -> Self:
        return replace(self, queries=self.queries[rows])

    def score(self, k: Integers) -> Array:
        """The highest score in that region, which is infinite for k = 0."""
        if has_axes(k):
            return self.cutoffs.at_ranks(np.asarray(k), self.queries)
        return self.cutoffs.at_rank(int(k), self.queries)

    def p_value(self, k: Integers) -> Array:
        """That of an outcome which the next region leaves out."""
        return np.asarray(np.append(self.cutoffs.levels, 1.0)[k])

    def needed(self, level: Numbers) -> Array:
        """The least rank whose p-value exceeds the level; `size` + 1 where none does."""
        return np.asarray(np.searchsorted(self.p_value(np.arange(self.size + 1)), level, "right"))

    def count(self, scores: Array) -> Array:
        """How many of the regions hold each score."""
        flat = scores.ravel()
        queries = np.broadcast_to(self.queries, scores.shape).ravel()
        ranks = self.cutoffs.last_rank_that(lambda cells, cutoffs: flat[cells] <= cutoffs, queries)
        return ranks.reshape(scores.shape)

    def floor(self) -> Floor:
        """The p-value of the strangest outcome there is."""
        return _FloorByRow(self.p_value(self.cutoffs.last_infinite_rank()[self.queries]), "weights")


class _FloorByRow(Floor):
    """No one number of rows would be enough, since it depends on each row's features."""

    def warn_if_above(self, alpha: float, labels: Array | None = None) -> None:
        is_short = exceeds(self.value, alpha)
        n_short = np.count_nonzero(is_short if is_short.ndim < 2 else is_short.any(axis=1))
        if alpha == 0 or not n_short:
            return
        is_by_label = is_short.ndim == 2 and (is_short != is_short[:, :1]).any()
        effect = "the region is the whole space there. Their group is small"
        if is_by_label:
            effect = "some label cannot be ruled out there. It is rare in their group"
        warn(
            f"too few rows for alpha={alpha:g}: too few calibration rows are like {n_short:,} of"
            f" the new rows in the conditional columns, so {effect}, or their numbers lie far out"
        )
