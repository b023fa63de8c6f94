"""What is usual among a column's values. No cell here is a gap.

Each class gives the `surprise` of a cell on its own. For `Relations` it also gives the cells'
`features`, and their `misfit` from the residuals of those features, NaN where it cannot judge.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from scipy.special import ndtri

from ..._common.arrays import Array
from ._frequencies import Frequencies
from ._tail import Tail

LARGEST = 1e150  # stands for infinity, so that differences and ratios stay finite
_SHARE_NEAR_ZERO = 0.1  # of the least usual amount; under that, ratios cease to count
_MOST_QUANTILES = 200
_MOST_LEVELS = 10  # with so few values, as in a rating, one between them is new too
_BENDS = (-1.5, -0.75, 0.0, 0.75, 1.5)  # the normal scores at which a relation may bend
# Rarer categories have too few rows to show what goes with them.
_MOST_RELATED_CATEGORIES = 60
_FEWEST_ROWS_OF_RELATED_CATEGORY = 5
# Times may move on, or back, by the largest of three lengths.
_SLACK_IN_SPANS = 3
_SLACK_AS_SHARE = 0.2  # of their size: 11 years for today's dates, which count from 1970
_LEAST_SLACK = 400  # more than the days, weeks or months of a year
_TIME_SCALE_IN_SLACKS = 1e-3


@dataclass(frozen=True, eq=False)
class UsualNumbers:
    """Measurements. They enter relations as normal scores, which no skew or unit changes."""

    upper: Tail
    lower: Tail
    least: float
    levels: Frequencies | None
    quantiles: Array
    normal_scores: Array
    bends: Array

    @classmethod
    def of(cls, cells: Array, may_bend: bool) -> Self:
        rising = np.sort(cells)
        n_samples = len(rising)
        quantiles = np.unique(rising[np.linspace(0, n_samples - 1, _MOST_QUANTILES).astype(int)])
        n_below = np.searchsorted(rising, quantiles)
        n_up_to = np.searchsorted(rising, quantiles, side="right")
        normal_scores = ndtri((n_below + n_up_to) / (2 * n_samples))
        has_levels = len(np.unique(rising)) <= _MOST_LEVELS
        bends = [at for at in _BENDS if may_bend and normal_scores[0] < at < normal_scores[-1]]
        return cls(
            upper=Tail.of(rising),
            lower=Tail.of(_smallness(rising, rising[0])),
            least=float(rising[0]),
            levels=Frequencies.of(rising) if has_levels else None,
            quantiles=quantiles,
            normal_scores=normal_scores,
            bends=np.array(bends if len(quantiles) > 2 else []),
        )

    @property
    def n_features(self) -> int:
        return 1 + len(self.bends)

    def surprise(self, cells: Array) -> Array:
        too_small = self.lower.surprise(_smallness(cells, self.least))
        surprise = np.maximum(self.upper.surprise(cells), too_small)
        if self.levels is not None:
            surprise = np.logaddexp(surprise, self.levels.surprise(cells))
        return np.asarray(surprise)

    def features(self, cells: Array) -> Array:
        """The normal score, and how far it lies outside each bend."""
        scores = np.interp(cells, self.quantiles, self.normal_scores)[:, None]
        outwards = np.where(self.bends < 0, -1, 1)
        return np.hstack([scores, np.maximum(outwards * (scores - self.bends), 0)])

    def misfit(self, cells: Array, residuals: Array) -> Array:
        return np.asarray(np.abs(residuals[:, 0]))


def _smallness(values: Array, least: float) -> Array:
    """Positive amounts are too small by a ratio: a price of 1 is far from one of 100.

    The inverse sinh is a logarithm that goes on through zero.
    """
    if least <= 0:
        return -values
    return np.asarray(-np.arcsinh(values / max(_SHARE_NEAR_ZERO * least, 1 / LARGEST)))


@dataclass(frozen=True, eq=False)
class UsualCategories:
    """Text that repeats."""

    frequencies: Frequencies

    @property
    def n_features(self) -> int:
        n_common = np.sum(self.frequencies.counts >= _FEWEST_ROWS_OF_RELATED_CATEGORY)
        return min(int(n_common), _MOST_RELATED_CATEGORIES)

    def surprise(self, cells: Array) -> Array:
        return self.frequencies.surprise(cells)

    def features(self, cells: Array) -> Array:
        return np.asarray(self.frequencies.codes(cells)[:, None] == np.arange(self.n_features))

    def misfit(self, cells: Array, residuals: Array) -> Array:
        """One minus the fitted chance of the cell's own category."""
        rows, codes = np.nonzero(self.features(cells))
        misfit = np.full(len(cells), np.nan)
        misfit[rows] = residuals[rows, codes]
        return misfit


@dataclass(frozen=True)
class UsualTimes:
    """Dates or periods, which move on. Only a slip, such as the year 1900 or 2205, is strange."""

    middle: float
    slack: float

    @classmethod
    def of(cls, cells: Array) -> Self:
        first_quartile, middle, third_quartile = np.quantile(cells, [0.25, 0.5, 0.75])
        span = 2 * (third_quartile - first_quartile)  # which a slip in training does not stretch
        slack = max(_SLACK_IN_SPANS * span, _SLACK_AS_SHARE * abs(middle), _LEAST_SLACK)
        return cls(float(middle), float(slack))

    def surprise(self, cells: Array) -> Array:
        tail = Tail(np.array([self.slack]), np.zeros(1), _TIME_SCALE_IN_SLACKS * self.slack)
        return tail.surprise(np.abs(cells - self.middle))


Related: TypeAlias = UsualNumbers | UsualCategories
Usual: TypeAlias = Related | UsualTimes
