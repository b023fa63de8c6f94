"""Raw contours on the real line: what a predictor must supply for a `NumericContour`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from .._common.arrays import Array, just_above, just_below, per_row
from .._common.messages import progress
from ._intervals import Intervals
from ._levels import exceeds


class Transducer(ABC):
    """The p-value of every real outcome, for each row of a batch."""

    approximate = False

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def take(self, rows: Array) -> "Transducer": ...

    @abstractmethod
    def supremum(self, event: Intervals) -> Array:
        """The largest p-value on each row's intervals; 0 where there are none."""

    @abstractmethod
    def cut(self, level: Any) -> Intervals:
        """Where the p-value exceeds `level`: one number, or one for each row."""

    @abstractmethod
    def steps(self) -> "Steps":
        """Written out in full. This takes rows × calibration size, so ask for few rows."""

    def peak(self) -> Array:
        return self.supremum(Intervals.one(-np.inf, np.inf).broadcast(len(self)))

    def summit_span(self) -> tuple[Array, Array] | None:
        """Where finding the peak is costly: for each row, an interval that holds a maximiser."""
        return None

    def at(self, y: Array) -> Array:
        """The p-values of outcomes laid out as rows × any number."""
        rows, width = y.shape
        repeated = self if width == 1 else self.take(np.repeat(np.arange(rows), width))
        points = np.clip(y, -np.finfo(float).max, np.finfo(float).max).ravel()
        return repeated.supremum(Intervals.one(points, points)).reshape(y.shape)


@dataclass(frozen=True)
class Steps(Transducer):
    """Step functions: ``values[:, j]`` holds from ``starts[:, j]`` until the next start."""

    starts: Array
    values: Array

    @classmethod
    def counting(cls, low: Array, high: Array, weight: Any, base: Any, total: Any) -> Self:
        """``(base + the weight of the intervals that hold y) / total``, for rows × intervals.

        Intervals with NaN or crossed ends are ignored.
        """
        real = low <= high
        weight = np.where(real, weight, 0.0)
        changes = np.where(np.tile(real, 2), np.hstack([low, just_above(high)]), np.inf)
        order = np.argsort(changes, axis=1)
        first = np.full((len(low), 1), -np.inf)
        jumps = np.take_along_axis(np.hstack([weight, -weight]), order, axis=1)
        counts = np.hstack([np.zeros_like(first), jumps.cumsum(axis=1)])
        values = (np.reshape(base, (-1, 1)) + counts) / np.reshape(total, (-1, 1))
        return cls(np.hstack([first, np.take_along_axis(changes, order, axis=1)]), values)

    @cached_property
    def stops(self) -> Array:
        """The first value past each step. Where it equals the start, the step is empty."""
        return np.hstack([self.starts[:, 1:], np.full((len(self), 1), np.inf)])

    def __len__(self) -> int:
        return len(self.starts)

    def take(self, rows: Array) -> "Steps":
        return Steps(self.starts[rows], self.values[rows])

    def steps(self) -> "Steps":
        return self

    def first_row(self) -> tuple[Array, Array, Array]:
        """The closed ends and the value of each step of the first row."""
        real = self.starts[0] < self.stops[0]
        return self.starts[0, real], _closed(self.stops[0, real]), self.values[0, real]

    def at(self, y: Array) -> Array:
        y = np.minimum(y, np.finfo(float).max)
        found = [
            np.searchsorted(starts, row, "right")
            for starts, row in zip(self.starts, y, strict=True)
        ]
        return np.take_along_axis(
            self.values, np.array(found, np.intp).reshape(y.shape) - 1, axis=1
        )

    def supremum(self, event: Intervals) -> Array:
        met = np.zeros(self.starts.shape, dtype=bool)
        for low, high in zip(event.low.T, event.high.T, strict=True):
            met |= (self.starts <= high[:, None]) & (self.stops > low[:, None])
        return np.asarray(
            self.values.max(axis=1, where=met & (self.starts < self.stops), initial=0)
        )

    def cut(self, level: Any) -> Intervals:
        inside = exceeds(self.values, np.reshape(level, (-1, 1))) & (self.starts < self.stops)
        # Steps that touch make one piece, whatever empty steps lie between them.
        row, column = np.nonzero(inside)
        starts, stops = self.starts[row, column], self.stops[row, column]
        opens = np.ones(len(row), dtype=bool)
        opens[1:] = (row[1:] != row[:-1]) | (starts[1:] != stops[:-1])
        inside[row, column] = opens
        return Intervals.packed(inside, starts[opens], _closed(stops[np.roll(opens, -1)]))


def _closed(stops: Array) -> Array:
    return np.where(stops == np.inf, np.inf, just_below(stops))


@dataclass(frozen=True)
class Recomputed(Transducer):
    """A transducer too large to store, built again a few rows at a time for each question."""

    build: Callable[[Array], Transducer]
    rows: Array
    rows_at_once: int
    reaches_one: bool = False

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, rows: Array) -> Self:
        return replace(self, rows=self.rows[rows])

    def steps(self) -> Steps:
        return self.build(self.rows).steps()

    def peak(self) -> Array:
        return np.ones(len(self)) if self.reaches_one else super().peak()

    def at(self, y: Array) -> Array:
        return np.concatenate(
            [np.empty((0, y.shape[1])), *(part.at(y[rows]) for rows, part in self._parts())]
        )

    def supremum(self, event: Intervals) -> Array:
        return np.concatenate(
            [[], *(part.supremum(event.take(rows)) for rows, part in self._parts())]
        )

    def cut(self, level: Any) -> Intervals:
        cuts = ((rows, part.cut(per_row(level, rows))) for rows, part in self._parts())
        return Intervals.assembled(len(self), cuts)

    def _parts(self) -> Iterator[tuple[slice, Transducer]]:
        step = max(self.rows_at_once, 1)
        starts = range(0, len(self), step)
        for start in progress(starts, len(starts), "Computing contours"):
            rows = slice(start, start + step)
            yield rows, self.build(self.rows[rows])
