"""What scalers and imputers learn from a column, and what one more row makes of it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np

from ....._common.arrays import Array

# A scaled column's spread must be this share of its size. Under that, a scaler's own rounding
# shows in its output, and at last it takes the column to be constant.
_LEAST_SPREAD = 1e-7
_LEAST_DEVIATION = 1e-140  # whose square is still a float with all its digits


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

    @property
    def are_well_spread(self) -> Array:
        """Whether every column is either constant or far from it; with new rows, for each."""
        deviation = self.deviation
        least_deviation = np.maximum(_LEAST_SPREAD * np.abs(self.mean), _LEAST_DEVIATION)
        is_spread = (least_deviation < deviation) & (deviation < np.inf)
        return np.asarray((is_spread | (self.least == self.greatest)).all(axis=-1))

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


@dataclass(frozen=True)
class OldColumns:
    """Some columns of the old rows, as far as one more row's statistics depend on them.

    Once v has joined, rank r holds v clipped between the old values of ranks r − 1 and r.
    `middle_limits` has those two, for each of the ranks that the median is the mean of.
    """

    statistics: Statistics
    middle_limits: list[tuple[Array, Array]]

    @classmethod
    def of(cls, values: Array) -> Self:
        """From rows × columns, with NaN for gaps. Each column has a known value."""
        n_known = np.count_nonzero(~np.isnan(values), axis=0)
        ordered = np.sort(values.T, axis=1)  # NaN goes last

        def of_rank(rank: Array) -> Array:
            """Each column's value of this rank, counted from 0; infinite beyond its ends."""
            found = ordered[np.arange(len(ordered)), np.clip(rank, 0, n_known - 1)]
            return np.select([rank < 0, rank >= n_known], [-np.inf, np.inf], found)

        least = ordered[:, 0].copy()
        greatest = of_rank(n_known - 1)
        # Values too large to square are noticed by `are_well_spread`.
        with np.errstate(over="ignore", invalid="ignore"):
            # Rounding must not take a constant column's mean off its one value.
            mean = np.clip(np.nansum(ordered, axis=1) / n_known, least, greatest)
            squares = np.nansum((ordered - mean[:, None]) ** 2, axis=1)
        median = (of_rank((n_known - 1) // 2) + of_rank(n_known // 2)) / 2
        statistics = Statistics(
            n_known, len(values) - n_known, mean, squares, least, greatest, median
        )
        middle_ranks = (n_known // 2, (n_known + 1) // 2)
        return cls(statistics, [(of_rank(rank - 1), of_rank(rank)) for rank in middle_ranks])

    def with_each_of(self, new: Array) -> Statistics:
        """New rows × columns: the statistics once that row alone has joined."""
        old = self.statistics
        is_gap = np.isnan(new)
        lower_middle, upper_middle = (np.clip(new, *limits) for limits in self.middle_limits)
        median = np.where(is_gap, old.median, (lower_middle + upper_middle) / 2)
        return old.joined_by(new, 1 - is_gap, old.n_gaps + is_gap, median)
