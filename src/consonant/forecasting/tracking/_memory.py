"""The two things that a forecast must remember: what it said, and how that went."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..._common.arrays import Array


def steps_ahead(horizon: int) -> Array:
    """1, 2, ... as a column, which broadcasts over (horizons, series)."""
    return np.arange(1.0, horizon + 1)[:, None]


@dataclass
class Pending:
    """What was issued for each horizon, kept until its outcome arrives."""

    ring: Array  # (..., period of issue modulo the horizon, horizons, series)
    n_issued: int = 0

    @classmethod
    def empty(cls, shape: tuple[int, ...]) -> Self:
        *leading, horizon, n_series = shape
        return cls(np.zeros((*leading, horizon, horizon, n_series)))

    def push(self, issued: Array | list[Array]) -> None:
        self.ring[..., self.n_issued % self.ring.shape[-2], :, :] = issued
        self.n_issued += 1

    def due(self) -> Array:
        """For each horizon h, what was issued h periods ago; NaN if that is before the start."""
        horizon = self.ring.shape[-2]
        positions = np.arange(horizon)
        due = self.ring[..., (self.n_issued - 1 - positions) % horizon, positions, :]
        if self.n_issued < horizon:
            due[..., self.n_issued :, :] = np.nan
        return due


@dataclass
class FadingMean:
    """A mean in which each term weighs 1 − 1 / memory times as much as the next.

    `value` may have a leading axis, for several means whose terms arrive together.
    """

    memory: int
    count: Array  # the terms' total weight, which rises towards `memory`
    value: Array

    @classmethod
    def empty(cls, memory: int, shape: tuple[int, ...], n_means: int | None = None) -> Self:
        return cls(memory, np.zeros(shape), np.zeros((n_means, *shape) if n_means else shape))

    def add(self, terms: Array | list[Array], where: Array) -> None:
        np.copyto(self.count, self.count * (1 - 1 / self.memory) + 1, where=where)
        np.copyto(self.value, self.value + (terms - self.value) / self.count, where=where)

    def forget(self, where: Array) -> None:
        np.copyto(self.count, 0.0, where=where)
        np.copyto(self.value, 0.0, where=where)

    def part(self, index: int | tuple[Array, Array]) -> FadingMean:
        """For an integer it is a view, so adding to it changes this."""
        return FadingMean(self.memory, self.count[index], self.value[index])
