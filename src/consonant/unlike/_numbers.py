"""What is kept of the columns of numbers and times, all of them in one set of arrays."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np

from .._common.arrays import Array
from ._rounding import SHARED_BY, range_step, rounded_up, roundest_between

FEWEST_VALUES = 2 * SHARED_BY  # of fewer, nothing can be kept that is not some row's own
# How many reaches from its centre a value must lie to be far outside a column's range.
FAR = 2.0

_QUANTILES = np.array([0.01, 0.05, 0.15, 0.25, 0.375, 0.5, 0.625, 0.75, 0.85, 0.95, 0.99])
_MEDIAN = 1 + len(_QUANTILES) // 2  # its place among the edges
_QUANTILE_PLAY = 0.008  # a share of the rows, by which an edge may miss its quantile to be round
_SAME_VALUE = 2e-7  # a share of a value, by which single precision may have moved it
_LONGEST_TAIL = 200
_LARGEST = 1e150  # beyond which a range is not kept, as sums of it could overflow


@dataclass(frozen=True)
class NumberSummaries:
    """Each field has an entry, or a column of them, for each column of the table.

    `edges` are the low end of the range, some quantiles, and the high end, all rounded. `shares`
    say how many of the `n_sampled` values lie below the first edge, and up to each of the others.
    A column of which nothing is kept has `n_sampled` 0.

    `tail_sum` is the numerator of Hill's estimate, over the `n_tail` values that lie farthest from
    the centre: the sum of the logs of their distances, each divided by the next value's.
    """

    edges: Array
    shares: Array
    n_sampled: Array
    n_tail: Array
    tail_sum: Array

    @classmethod
    def of(cls, sample: Array, least: Array, greatest: Array, n_shared: int) -> Self:
        """`least` and `greatest` are of all the rows. `n_shared` rows make a value common."""
        values = np.where(np.isfinite(sample), sample, np.nan).astype(float, copy=False)
        n_known = np.count_nonzero(~np.isnan(values), axis=0)
        is_kept = (n_known >= max(FEWEST_VALUES, n_shared)) & (np.fmax(-least, greatest) < _LARGEST)
        ordered = np.sort(np.where(is_kept, values, 0).T, axis=1)  # a column a row, gaps last
        n_known = np.where(is_kept, n_known, len(values))
        ends = np.where(is_kept, [least, greatest], 0)

        low, high = _rounded_range(ordered, n_known, ends, n_shared)
        quantiles = np.clip(_rounded_quantiles(ordered, n_known, n_shared), low, high)
        edges = np.vstack([low, np.maximum.accumulate(quantiles), high]) + 0.0  # no minus zero
        pairs = zip(ordered, _cuts(edges).T, strict=True)
        counts = np.array([np.searchsorted(column, cuts, side="right") for column, cuts in pairs])
        shares = counts.reshape(edges.T.shape).T / n_known
        n_tail, tail_sum = _tail(np.abs(ordered - edges[_MEDIAN, :, None]), n_known)
        return cls(edges, shares, np.where(is_kept, n_known, 0), n_tail, tail_sum)

    def without(self, is_dropped: Array) -> Self:
        return self._with_each(lambda values: np.where(is_dropped, 0, values))

    def take(self, is_kept: Array) -> Self:
        return self._with_each(lambda values: values[..., is_kept])

    def _with_each(self, change: Callable[[Array], Array]) -> Self:
        return type(self)(*(change(getattr(self, field.name)) for field in fields(self)))

    @cached_property
    def cuts(self) -> Array:
        """What values are compared with, in the place of each edge."""
        return _cuts(self.edges)

    @property
    def centre(self) -> Array:
        return np.asarray(self.edges[_MEDIAN])

    @cached_property
    def reach(self) -> Array:
        """From the centre to the farther end. A constant has none, so its size stands in."""
        reach = np.maximum(self.edges[-1] - self.centre, self.centre - self.edges[0])
        reach = np.where(reach > 0, reach, np.maximum(np.abs(self.centre), 1))
        return np.where(self.n_sampled > 0, reach, _LARGEST)

    @cached_property
    def fences(self) -> tuple[Array, Array]:
        """A value between these is neither a gap nor far outside the range."""
        return self.centre - FAR * self.reach, self.centre + FAR * self.reach


def _cuts(edges: Array) -> Array:
    """Just above each edge, and just below the first."""
    margin = _SAME_VALUE * np.abs(edges)
    cuts: Array = edges + margin
    cuts[0] = np.nextafter(edges[0] - margin[0], -np.inf)
    return cuts


def _at_ranks(ordered: Array, ranks: Array) -> Array:
    return np.asarray(ordered[np.arange(len(ordered)), ranks])


def _rounded_range(
    ordered: Array, n_known: Array, ends: Array, n_shared: int
) -> tuple[Array, Array]:
    least, greatest = ends
    n_shared_here = np.minimum(n_shared, n_known)
    step = range_step(least, greatest)
    is_whole = ~np.any(np.abs(ordered - np.rint(ordered)) > 0, axis=1)
    step = np.where(is_whole, np.maximum(step, 1), step)
    low = -rounded_up(-least, step, _at_ranks(ordered, n_shared_here - 1) == least)
    high = rounded_up(greatest, step, _at_ranks(ordered, n_known - n_shared_here) == greatest)
    return np.where(least >= 0, np.maximum(low, 0), low), high


def _rounded_quantiles(ordered: Array, n_known: Array, n_shared: int) -> Array:
    """Each is a round number within a window of many values, so it is real only if all are it."""
    last = n_known - 1
    width = np.maximum(n_shared - 1, 2 * _QUANTILE_PLAY * n_known).astype(np.intp)
    width = np.minimum(width, last)
    middle = np.rint(_QUANTILES[:, None] * last).astype(np.intp)
    first = np.clip(middle - width // 2, 0, last - width)
    return roundest_between(_at_ranks(ordered, first), _at_ranks(ordered, first + width))


def _tail(distances: Array, n_known: Array) -> tuple[Array, Array]:
    """The sum is rounded up, which makes the tail a little heavier, and hides its values."""
    farthest = -np.sort(-distances, axis=1)[:, : _LONGEST_TAIL + 1]  # gaps last
    n_off_centre = np.count_nonzero(farthest > 0, axis=1)
    n_tail = np.minimum(2 * np.sqrt(n_known), np.maximum(n_off_centre - 1, 0)).astype(np.intp)
    logs = np.log(np.where(farthest > 0, farthest, 1))
    excess = logs - _at_ranks(logs, n_tail)[:, None]
    is_in_tail = np.arange(farthest.shape[1]) < n_tail[:, None]
    return n_tail, np.floor(np.sum(excess, axis=1, where=is_in_tail)) + 1
