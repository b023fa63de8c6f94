"""What a predictor must supply for a contour on labels."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Generic, Self

import numpy as np

from ..._common.arrays import Array
from .._p_values import exceeds
from .._ranks import Ranks
from ._nested import RanksT


class LabelTransducer(ABC):
    """Raw p-values as rows × labels, which a predictor may put off computing."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def take(self, rows: Array) -> LabelTransducer: ...

    @abstractmethod
    def p_values(self) -> Array: ...

    def cut(self, alpha: float) -> Array:
        """Rows × labels: whether the p-value exceeds the level."""
        return exceeds(self.p_values(), alpha)


@dataclass(frozen=True)
class PValues(LabelTransducer):
    """p-values that are known already."""

    table: Array

    def __len__(self) -> int:
        return len(self.table)

    def take(self, rows: Array) -> PValues:
        return PValues(self.table[rows])

    def p_values(self) -> Array:
        return self.table


@dataclass(frozen=True)
class ScoredLabels(LabelTransducer, Generic[RanksT]):
    """Rows × labels of scores. A region needs only a threshold, so p-values wait to be asked."""

    scores: Array
    ranks: RanksT

    def __len__(self) -> int:
        return len(self.scores)

    def take(self, rows: Array) -> Self:
        return type(self)(self.scores[rows], self.ranks.take(rows))

    def p_values(self) -> Array:
        return self.ranks.p_value(self.ranks.count(self.scores))


class RankedLabels(ScoredLabels[Ranks]):
    """Among sorted calibration scores, whose threshold is the same for all rows of a stratum."""

    def cut(self, alpha: float) -> Array:
        if alpha == 1:
            return np.zeros(self.scores.shape, dtype=bool)
        k = self.ranks.needed(alpha)
        mask = np.asarray(self.ranks.ranking.aligned(self.scores) <= self.ranks.score(k))
        # Rank 0 excludes nothing, not even a pair of scores whose first key is infinite.
        return mask | (k == 0) if (k == 0).any() else mask
