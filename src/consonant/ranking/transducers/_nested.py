"""The contour of one model and one ranking: a count of nested intervals."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, Self

import numpy as np
from typing_extensions import TypeVar

from ..._common.arrays import Array, Integers, Numbers, last_true, last_true_of_few
from ..._common.intervals import Intervals
from .._ranks import Ranks
from ..conditional._ranks import ConditionalRanks
from ._base import Transducer
from ._steps import Steps

if TYPE_CHECKING:  # which would load scikit-learn, and a contour needs none
    from ...nonconformity import Summary

# Up to this many rows, a round of search costs about the same for one rank as for many.
_FEW_ROWS = 32

RanksT = TypeVar("RanksT", Ranks, ConditionalRanks, default=Ranks)


@dataclass(frozen=True)
class Nested(Transducer, Generic[RanksT]):
    """Each calibration score gives each row an interval, and π(y) counts those that hold y.

    The interval is where the row scores no more than that score, so a larger score gives a wider
    one. They are never stored: the k-th widest is computed when a bisection asks for it.
    """

    summary: Summary
    ranks: RanksT
    n_samples: int

    def __len__(self) -> int:
        return self.n_samples

    def take(self, rows: Array) -> Self:
        return type(self)(self.summary.take(rows), self.ranks.take(rows), len(rows))

    def ends(self, k: Integers) -> tuple[Array, Array]:
        """The k-th widest interval: the whole line at 0, and NaN past the last."""
        is_past_last = k > self.ranks.size
        if not np.count_nonzero(is_past_last):
            return self.summary.ends(self.ranks.score(k))
        low, high = self.summary.ends(self.ranks.score(np.minimum(k, self.ranks.size)))
        return np.where(is_past_last, np.nan, low), np.where(is_past_last, np.nan, high)

    def table_of_ends(self, k: Array) -> tuple[Array, Array]:
        """The intervals at several ranks for each row, laid out as any number × rows.

        No rank may be past the last.
        """
        scores = self.ranks.score(k)
        if self.summary.broadcasts:
            return self.summary.ends(scores)
        repeated = self.summary.take(np.tile(np.arange(self.n_samples), len(k)))
        low, high = repeated.ends(np.ravel(scores))
        return low.reshape(k.shape), high.reshape(k.shape)

    def count(self, start_by: Array, end_from: Array, least: Integers = 0) -> Array:
        """How many intervals start by one point and end at another or later.

        With (a, b) it counts those that hold all of [a, b]; with (b, a), those that meet it.
        `least` is what is known of the count already.
        """

        def reaches(k: Array) -> Array:
            low, high = self.summary.ends(self.ranks.score(k))
            return np.asarray((low <= start_by) & (high >= end_from) & (low <= high))

        is_few = self.n_samples <= _FEW_ROWS and self.summary.broadcasts
        counts = (last_true_of_few if is_few else last_true)(reaches, least, self.ranks.size)
        return np.full(self.n_samples, counts)

    def supremum(self, event: Intervals) -> Array:
        # Nested intervals that all meet a piece share a point of it.
        pieces = zip(event.low.T, event.high.T, strict=True)
        most = np.max([self.count(high, low) for low, high in pieces], axis=0)
        return np.where(event.is_empty, 0.0, self.ranks.p_value(most))

    def peak(self) -> Array:
        low, high = self.ends(self.ranks.size)
        return np.ones(self.n_samples) if np.all(low <= high) else super().peak()

    def cut(self, level: Numbers) -> Intervals:
        return Intervals.one(*self.ends(self.ranks.needed(level)))

    def steps(self) -> Steps:
        rows = np.arange(self.n_samples)
        every_rank = np.arange(1, np.max(self.ranks.size) + 1)
        low, high = self.take(rows.repeat(len(every_rank))).ends(np.tile(every_rank, len(rows)))
        counted = Steps.weighing(low.reshape(len(rows), -1), high.reshape(len(rows), -1))
        k = counted.values.astype(np.intp)
        values = self.ranks.take(rows.repeat(k.shape[1])).p_value(k.ravel())
        return Steps(counted.starts, values.reshape(k.shape))
