"""The summary of most scores: a distance from a prediction, over a scale."""

from __future__ import annotations

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np

from ..._common.arrays import Array, Numbers, has_axes, per_row
from ._signed import BrokenLine, Signed
from ._summary import Summary


@dataclass(frozen=True)
class Band(Summary):
    """The score ``offset + max((low − y) / scale_below, (y − high) / scale_above)``.

    That is how far y lies outside the band from `low` to `high`, over the scale on its side.
    Inside the band the distance is negative. Most scores have a band of no width, which is a
    centre and a scale: see `around`.

    Parameters
    ----------
    low, high : ndarray of shape (n_samples,)
        The edges of each row's band.
    scale_below, scale_above : float or ndarray of shape (n_samples,), default=1.0
        The positive divisors on each side.
    offset : float or ndarray of shape (n_samples,), default=0.0
        The score on an edge.

    Examples
    --------
    >>> centre = np.array([10.0, 20.0])
    >>> band = Band(centre, centre, scale_below=1.0, scale_above=3.0)
    >>> band.score(np.array([8.0, 26.0]))
    array([2., 2.])
    >>> band.ends(1.0)
    (array([ 9., 19.]), array([13., 23.]))
    """

    low: Array
    high: Array
    scale_below: Numbers = 1.0
    scale_above: Numbers = 1.0
    offset: Numbers = 0.0

    @classmethod
    def around(cls, centre: Array, scale: Numbers = 1.0, offset: Numbers = 0.0) -> Self:
        """Make the score ``offset + |y − centre| / scale``.

        Parameters
        ----------
        centre : ndarray of shape (n_samples,)
            The point predictions.
        scale : float or ndarray of shape (n_samples,), default=1.0
            The positive divisor of each row's error.
        offset : float or ndarray of shape (n_samples,), default=0.0
            The score of the centre.

        Returns
        -------
        Band
            One of no width.

        Examples
        --------
        >>> Band.around(np.array([10.0, 20.0]), scale=np.array([1.0, 5.0])).ends(2.0)
        (array([ 8., 10.]), array([12., 30.]))
        """
        return cls(centre, centre, scale, scale, offset)

    def score(self, y: Array) -> Array:
        below = (self.low - y) / self.scale_below
        above = (y - self.high) / self.scale_above
        return np.asarray(np.maximum(below, above) + self.offset)

    def ends(self, nc: Numbers) -> tuple[Array, Array]:
        reach = nc - self.offset
        # Where the band has no width, nothing scores below the offset. The sign of the reach must
        # decide that, since a tiny one is lost when it is added to the centre.
        if not self._has_width:
            if has_axes(reach) or reach < 0:
                reach = np.where(reach < 0, np.nan, reach)
            return self._widened(reach)
        low, high = self._widened(reach)
        best = self.best()
        holds_best = (low <= best) & (best <= high)
        if self._n_wide_rows < np.broadcast(self.low, self.high).size:
            holds_best &= (reach >= 0) | (self.low != self.high)
        return np.where(holds_best, low, np.nan), np.where(holds_best, high, np.nan)

    @property
    def broadcasts(self) -> bool:
        return type(self).ends is Band.ends

    def best(self) -> Array:
        if not self._has_width:
            return self.low
        # The two sides' lines cross where (y − low) / scale_below = (high − y) / scale_above.
        share = self.scale_below / (self.scale_below + self.scale_above)
        return np.asarray(self.low + share * (self.high - self.low))

    def signed(self) -> Signed:
        return BrokenLine.around(self.best(), self.scale_below, self.scale_above)

    def magnitude(self, scores: Array) -> Array:
        # The score comes from y − edge, and |y| ≤ |y − edge| + |edge|.
        edge = np.maximum(np.abs(self.low), np.abs(self.high))
        scale = np.minimum(self.scale_below, self.scale_above)
        is_the_outcome_itself = (edge == 0) & (scale == 1)  # so nothing was rounded
        return np.where(is_the_outcome_itself, 0.0, np.abs(scores) + edge / scale)

    def take(self, rows: Array) -> Self:
        names = [field.name for field in fields(self) if field.name != "high"]
        taken = {name: per_row(getattr(self, name), rows) for name in names}
        high = per_row(self.high, rows) if self._has_width else taken["low"]
        return type(self)(high=high, **taken)

    @property
    def _has_width(self) -> bool:
        """In any row. If not, the same answers take less work."""
        # `around` passes one array twice, which need not be compared with itself.
        return self.low is not self.high and self._n_wide_rows > 0

    @cached_property
    def _n_wide_rows(self) -> int:
        return int(np.count_nonzero(self.low != self.high))

    @np.errstate(over="ignore")
    def _widened(self, reach: Numbers) -> tuple[Array, Array]:
        return self.low - reach * self.scale_below, self.high + reach * self.scale_above


class QuantileBand(Band):
    """A band between two quantiles, from each of which its own side is measured."""

    def signed(self) -> Signed:
        """From −1 to 1 across the band, and then on by the distance from it."""
        middle = self.best()  # where crossed quantiles meet
        edges = np.column_stack([np.minimum(self.low, middle), np.maximum(self.high, middle)])
        scales = self.scale_below, self.scale_above
        return BrokenLine.through(np.array([-1.0, 1.0]), edges, outer_slopes=scales)
