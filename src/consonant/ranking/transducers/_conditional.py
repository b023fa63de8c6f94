"""The contours of ``conditional=``, where each row has a cutoff of its own at each level."""

from __future__ import annotations

import numpy as np

from ..._common.arrays import Array, Integers
from ..conditional._ranks import ConditionalRanks
from ._labels import ScoredLabels
from ._nested import Nested


class ConditionalNested(Nested[ConditionalRanks]):
    """A bisection would solve every level of every row, so this counts from the top down."""

    def count(self, start_by: Array, end_from: Array, least: Integers = 0) -> Array:
        def reaches(rows: Array, cutoffs: Array) -> Array:
            low, high = self.summary.take(rows).ends(cutoffs)
            return np.asarray((low <= start_by[rows]) & (high >= end_from[rows]) & (low <= high))

        return self.ranks.cutoffs.last_rank_that(reaches, self.ranks.queries)


class ConditionalLabels(ScoredLabels[ConditionalRanks]):
    """Each row has a threshold of its own."""

    def cut(self, alpha: float) -> Array:
        if alpha == 1:
            return np.zeros(self.scores.shape, dtype=bool)
        return np.asarray(self.scores <= self.ranks.score(self.ranks.needed(alpha)))
