"""p-values from cutoffs on a grid: the lowest level whose region leaves the outcome out, or 1."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..._common.arrays import Array, Integers, Numbers, has_axes
from ..._common.messages import warn
from .._levels import Floor
from .._p_values import exceeds
from ..transducers._labels import LabelTransducer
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
        self.cutoffs.solve_every_rank(self.queries)
        counts = np.zeros(scores.shape, dtype=np.intp)
        for k in range(1, self.size + 1):
            counts += scores <= self.score(k)
        return counts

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
        effect = (
            "some label cannot be ruled out" if is_by_label else "the region is the whole space"
        )
        warn(
            f"too few rows for alpha={alpha:g}: too few calibration rows are like {n_short:,} of"
            f" the new rows in the conditional columns, so {effect} there"
        )


@dataclass(frozen=True)
class ConditionalLabels(LabelTransducer):
    """Rows × labels of scores. A region needs only one cutoff, so p-values wait to be asked."""

    scores: Array
    ranks: ConditionalRanks

    def __len__(self) -> int:
        return len(self.scores)

    def take(self, rows: Array) -> Self:
        return type(self)(self.scores[rows], self.ranks.take(rows))

    def p_values(self) -> Array:
        return self.ranks.p_value(self.ranks.count(self.scores))

    def cut(self, alpha: float) -> Array:
        if alpha == 1:
            return np.zeros(self.scores.shape, dtype=bool)
        return np.asarray(self.scores <= self.ranks.score(self.ranks.needed(alpha)))
