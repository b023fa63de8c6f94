"""The contour of one model and one ranking: a count of nested intervals."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .._common.arrays import Array, last_true
from ..imprecise._intervals import Intervals
from ..imprecise._transducer import Steps, Transducer
from ..nonconformity._summaries import Summary
from ._ranking import Ranks


@dataclass(frozen=True)
class Nested(Transducer):
    """Each calibration score gives each row an interval, and π(y) counts those that hold y.

    They are never stored: the k-th widest is computed when a bisection asks for it.
    """

    summary: Summary
    ranks: Ranks
    rows: int

    def __len__(self) -> int:
        return self.rows

    def take(self, rows: Array) -> Self:
        return type(self)(self.summary.take(rows), self.ranks.take(rows), len(rows))

    def ends(self, k: Any) -> tuple[Array, Array]:
        """The k-th widest interval: the whole line at 0, and NaN past the last."""
        low, high = self.summary.ends(self.ranks.score(np.minimum(k, self.ranks.size)))
        gone = k > self.ranks.size
        return (
            (np.where(gone, np.nan, low), np.where(gone, np.nan, high))
            if np.any(gone)
            else (low, high)
        )

    def count(self, start_by: Any, end_from: Any, least: Any = 0, most: Any = None) -> Array:
        """How many intervals start by one point and end at another or later.

        With (a, b) it counts those that hold all of [a, b]; with (b, a), those that meet it.
        """

        def reaches(k: Array) -> Any:
            low, high = self.summary.ends(self.ranks.score(k))
            return (low <= start_by) & (high >= end_from) & (low <= high)

        found = last_true(reaches, least, self.ranks.size if most is None else most)
        return np.broadcast_to(found, self.rows)

    def supremum(self, event: Intervals) -> Array:
        pieces = zip(event.low.T, event.high.T, strict=True)
        most = np.max([self.count(high, low) for low, high in pieces], axis=0)
        return np.where(event.is_empty, 0.0, self.ranks.p_value(most))

    def peak(self) -> Array:
        low, high = self.ends(self.ranks.size)
        return np.ones(self.rows) if np.all(low <= high) else super().peak()

    def cut(self, level: Any) -> Intervals:
        return Intervals.one(*self.ends(self.ranks.needed(level)))

    def steps(self) -> Steps:
        k = np.arange(1, np.max(self.ranks.size) + 1)
        wide = self.take(np.arange(self.rows).repeat(len(k)))
        k = np.tile(k, self.rows)
        low, high = (end.reshape(self.rows, -1) for end in wide.ends(k))
        counts = Steps.counting(low, high, 1.0, 0.0, 1.0)
        values = self.take(np.arange(self.rows).repeat(counts.values.shape[1])).ranks.p_value(
            counts.values.astype(np.intp).ravel()
        )
        return Steps(counts.starts, values.reshape(counts.values.shape))
