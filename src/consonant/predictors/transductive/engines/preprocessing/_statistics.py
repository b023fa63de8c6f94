"""What scalers and imputers learn from a column, and what one more row makes of it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ....._common.arrays import Array


@dataclass(frozen=True)
class Statistics:
    """Of the known values in each column. With new rows, each field is new rows × columns."""

    n_known: Array
    n_gaps: Array
    mean: Array
    squares: Array  # the sum of the squared deviations from the mean
    least: Array
    greatest: Array
    median: Array

    @property
    def deviation(self) -> Array:
        """The standard deviation."""
        return np.asarray(np.sqrt(self.squares / self.n_known))

    def filled(self, fill: Array) -> Self:
        """With the gaps as values too, wherever `fill` is not NaN. The median is left as it is."""
        n_filled = np.where(np.isnan(fill), 0, self.n_gaps)
        if not n_filled.any():
            return self
        return self.joined_by(fill, n_filled, self.n_gaps - n_filled, self.median)

    def joined_by(self, value: Array, count: Array, n_gaps: Array, median: Array) -> Self:
        """With `count` more copies of `value`, by Chan's formula for merging two samples."""
        value = np.where(count > 0, value, self.mean)
        n_known = self.n_known + count
        from_mean = value - self.mean
        step = from_mean * count / n_known
        return type(self)(
            n_known=n_known,
            n_gaps=n_gaps,
            mean=self.mean + step,
            squares=self.squares + from_mean * step * self.n_known,
            least=np.minimum(self.least, value),
            greatest=np.maximum(self.greatest, value),
            median=median,
        )


class OldColumns:
    """Some columns of the old rows, with NaN for gaps. Each has a known value."""

    def __init__(self, values: Array) -> None:
        self.n_rows = len(values)
        self.n_known = np.count_nonzero(~np.isnan(values), axis=0)
        self.ordered = np.sort(values.T, axis=1)  # NaN goes last

    @cached_property
    def statistics(self) -> Statistics:
        least = self._of_rank(0 * self.n_known)
        greatest = self._of_rank(self.n_known - 1)
        # Rounding must not take a constant column's mean off its one value.
        mean = np.clip(np.nansum(self.ordered, axis=1) / self.n_known, least, greatest)
        lower_middle = self._of_rank((self.n_known - 1) // 2)
        upper_middle = self._of_rank(self.n_known // 2)
        return Statistics(
            n_known=self.n_known,
            n_gaps=self.n_rows - self.n_known,
            mean=mean,
            squares=np.nansum((self.ordered - mean[:, None]) ** 2, axis=1),
            least=least,
            greatest=greatest,
            median=(lower_middle + upper_middle) / 2,
        )

    def with_each_of(self, new: Array) -> Statistics:
        """New rows × columns: the statistics once that row alone has joined."""
        old = self.statistics
        is_gap = np.isnan(new)
        lower_middle, upper_middle = (np.clip(new, *limits) for limits in self._middle_limits)
        median = np.where(is_gap, old.median, (lower_middle + upper_middle) / 2)
        return old.joined_by(new, 1 - is_gap, old.n_gaps + is_gap, median)

    @cached_property
    def _middle_limits(self) -> list[tuple[Array, Array]]:
        """Once v has joined, rank r holds v clipped between the old values of ranks r − 1 and r."""
        middle_ranks = (self.n_known // 2, (self.n_known + 1) // 2)
        return [(self._of_rank(rank - 1), self._of_rank(rank)) for rank in middle_ranks]

    def _of_rank(self, rank: Array) -> Array:
        """Each column's value of this rank, counted from 0; infinite beyond its ends."""
        found = self.ordered[np.arange(len(rank)), np.clip(rank, 0, self.n_known - 1)]
        return np.select([rank < 0, rank >= self.n_known], [-np.inf, np.inf], found)
