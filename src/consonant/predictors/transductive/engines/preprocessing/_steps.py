"""Scalers and imputers, as rules for what becomes of a column's raw values.

However many of them follow one another, a raw value ends up as (value or fill − centre) / scale.
Each step sets some of those three from the raw column's statistics. It may do so because means,
medians and extremes move with the values under any earlier scaling.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from ....._common.arrays import Array
from ....._common.rounding import EPSILON
from ._statistics import Statistics

_LEAST_RANGE = 10 * EPSILON  # under which `MinMaxScaler` takes a column to be constant


@dataclass(frozen=True)
class Scaling:
    """In the raw values' units. The fill is NaN while gaps stay gaps."""

    fill: Array
    centre: Array
    scale: Array

    @classmethod
    def none(cls, n_columns: int) -> Self:
        return cls(np.full(n_columns, np.nan), np.zeros(n_columns), np.ones(n_columns))

    def applied_to(self, raw: Array) -> Array:
        filled = np.where(np.isnan(raw), self.fill, raw)
        return np.asarray((filled - self.centre) / self.scale)


class Step(ABC):
    @abstractmethod
    def after(self, scaling: Scaling, statistics: Statistics) -> Scaling:
        """The scaling once this step has been fitted on the output of the earlier ones."""

    @property
    def rescales(self) -> bool:
        return False

    @property
    def recentres(self) -> bool:
        return False


@dataclass(frozen=True)
class Fill(Step):
    """`value` is a statistic, or a number in the units of the steps before."""

    value: Literal["mean", "median"] | float

    def after(self, scaling: Scaling, statistics: Statistics) -> Scaling:
        if isinstance(self.value, str):
            fill = statistics.mean if self.value == "mean" else statistics.median
        else:
            fill = scaling.centre + scaling.scale * self.value
        return replace(scaling, fill=np.where(np.isnan(scaling.fill), fill, scaling.fill))


@dataclass(frozen=True)
class Standardize(Step):
    with_mean: bool = True
    with_std: bool = True

    def after(self, scaling: Scaling, statistics: Statistics) -> Scaling:
        seen = statistics.filled(scaling.fill)
        if self.with_mean:
            scaling = replace(scaling, centre=seen.mean)
        if self.with_std:
            scale = np.where(seen.least < seen.greatest, seen.deviation, scaling.scale)
            scaling = replace(scaling, scale=scale)
        return scaling

    @property
    def rescales(self) -> bool:
        return self.with_std

    @property
    def recentres(self) -> bool:
        return self.with_mean


@dataclass(frozen=True)
class FitInRange(Step):
    low: float
    high: float

    def after(self, scaling: Scaling, statistics: Statistics) -> Scaling:
        seen = statistics.filled(scaling.fill)
        width = seen.greatest - seen.least
        width = np.where(width < _LEAST_RANGE * scaling.scale, scaling.scale, width)
        scale = width / (self.high - self.low)
        return replace(scaling, centre=seen.least - self.low * scale, scale=scale)

    @property
    def rescales(self) -> bool:
        return True

    @property
    def recentres(self) -> bool:
        return True
