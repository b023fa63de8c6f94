"""Unions of intervals, one union for each row."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from .arrays import Array, Numbers, frozen, just_above, just_below, unroll


@dataclass(frozen=True)
class Intervals:
    """For each row, disjoint closed intervals in increasing order.

    Outcomes are floats, so an open end is kept exactly as the closed end one float further in.
    That makes ``|``, ``&`` and ``~`` exact.

    Attributes
    ----------
    low, high : array of shape (n_samples, n_pieces)
        The ends. A row with fewer pieces is padded with NaN, and there is always one column.
    """

    low: Array
    high: Array

    @classmethod
    def one(cls, low: Numbers, high: Numbers) -> Self:
        """One interval a row; none where the ends are crossed or NaN."""
        low = np.array(low, ndmin=1)
        high = np.array(high, ndmin=1)
        # Most often each row has a float at each end and some width, which leaves nothing to mend.
        are_alike = low.shape == high.shape and low.dtype == high.dtype == float
        if not are_alike or np.count_nonzero(low < high) < low.size:
            exists = _holds_a_number(low, high)
            low = np.where(exists, low, np.nan)
            high = np.where(exists, high, np.nan)
        low.setflags(write=False)
        high.setflags(write=False)
        return cls(low[:, None], high[:, None])

    @classmethod
    def packed(cls, keep: Array, low: Array, high: Array) -> Self:
        """From the flat ends of the pieces that the rows × candidates mask `keep` marks."""
        counts = keep.sum(axis=1)
        n_pieces = max(1, counts.max(initial=0))
        padded_low, padded_high = np.full((2, len(keep), n_pieces), np.nan)
        cells = unroll(counts)
        padded_low[cells] = low
        padded_high[cells] = high
        return cls(frozen(padded_low), frozen(padded_high))

    @classmethod
    def merged(cls, low: Array, high: Array) -> Self:
        """The union of each row's intervals, which may overlap or be NaN."""
        order = np.argsort(low, axis=1)  # NaN goes last
        low = np.take_along_axis(low, order, axis=1)
        high = np.take_along_axis(high, order, axis=1)
        reach = np.fmax.accumulate(high, axis=1)
        exists = ~np.isnan(low)
        # An interval opens a piece if some float lies between it and all that came before.
        opens = exists.copy()
        opens[:, 1:] &= low[:, 1:] > just_above(reach[:, :-1])
        closes = exists.copy()
        closes[:, :-1] &= opens[:, 1:] | ~exists[:, 1:]
        return cls.packed(opens, low[opens], reach[closes])

    @classmethod
    def assembled(cls, rows: int, parts: Iterable[tuple[Array | slice, Intervals]]) -> Self:
        """Place each part at its rows; later parts win, and other rows are empty."""
        parts = list(parts)
        n_pieces = max((part.n_pieces for _, part in parts), default=1)
        low, high = np.full((2, rows, n_pieces), np.nan)
        for where, part in parts:
            low[where] = high[where] = np.nan
            low[where, : part.n_pieces] = part.low
            high[where, : part.n_pieces] = part.high
        return cls(frozen(low), frozen(high))

    def __len__(self) -> int:
        return len(self.low)

    @property
    def n_pieces(self) -> int:
        """The number of columns, padding included."""
        return int(self.low.shape[1])

    @property
    def is_empty(self) -> Array:
        """For each row, whether it has no piece."""
        return np.asarray(np.isnan(self.low[:, 0]))

    def take(self, rows: Array | slice) -> Intervals:
        return Intervals(frozen(self.low[rows]), frozen(self.high[rows]))

    def broadcast(self, rows: int) -> Intervals:
        """With this many rows, repeating a lone one."""
        if len(self) not in (1, rows):
            raise ValueError(f"the event has bounds for {len(self)} rows, but there are {rows}")
        shape = (rows, self.n_pieces)
        return Intervals(np.broadcast_to(self.low, shape), np.broadcast_to(self.high, shape))

    def contains(self, y: Array) -> Array:
        """For values laid out as rows × any number, whether each lies in its row's union."""
        y = y[:, :, None]
        in_piece = (self.low[:, None] <= y) & (y <= self.high[:, None])
        return np.asarray(in_piece.any(axis=2))

    def __or__(self, other: Intervals) -> Intervals:
        rows = len(other) if len(self) == 1 else len(self)
        left = self.broadcast(rows)
        right = other.broadcast(rows)
        return self.merged(np.hstack([left.low, right.low]), np.hstack([left.high, right.high]))

    def __invert__(self) -> Intervals:
        # A gap runs from one piece's end to the next one's start. Padding starts at infinity, so
        # that it ends the last gap.
        infinity = np.full((len(self), 1), np.inf)
        before_pieces = np.where(np.isnan(self.low), np.inf, just_below(self.low))
        low = np.hstack([-infinity, just_above(self.high)])
        high = np.hstack([before_pieces, infinity])
        exists = _holds_a_number(low, high)
        return self.packed(exists, low[exists], high[exists])

    def __and__(self, other: Intervals) -> Intervals:
        # Two plain intervals, the usual case, need no sorting of pieces.
        if self.n_pieces == other.n_pieces == 1 and len(self) == len(other):
            low = np.maximum(self.low, other.low)
            return self.one(low[:, 0], np.minimum(self.high, other.high)[:, 0])
        return ~(~self | ~other)


def _holds_a_number(low: Array, high: Array) -> Array:
    """False for crossed ends, for NaN, and for an interval that is only an infinity."""
    return np.asarray((low <= high) & (low < np.inf) & (high > -np.inf))
