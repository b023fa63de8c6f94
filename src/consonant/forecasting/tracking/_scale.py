"""How large the next error is likely to be. It decides sharpness, and cannot break the promise.

The scale is the long-run mean size of this horizon's errors, times a factor. There are six
candidates for the factor: 1, how large the latest errors were, and how large the forecast is; each
alone, and times how large errors are at that place in the season. They are averaged, with more
weight on those that have foretold the errors' sizes well.

The constants are tuning, which benchmarks/forecast.py measures.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..._common.arrays import Array
from ._memory import FadingMean, Pending, steps_ahead

LONG_MEMORY = 400  # errors
_SHORT_MEMORY = 10
_SEASONS_REMEMBERED = 20
_N_CANDIDATES = 6

_CEILING = 10  # times the usual size: one wild error counts as no more than this
# Errors far ahead come late and overlap. So horizon h starts as if it had seen 4h errors of a size
# borrowed from the shorter horizons; but never so many that its own could not outweigh them.
_BORROWED_PER_STEP = 4
_MOST_BORROWED = 48
_CAUTION = 4  # with n errors, its own and borrowed, the scale is 1 + 4 / n times its estimate
_WORTH_OF_A_GUESS = 2  # errors
_UNSURPRISING = 2  # times the largest size that was expected
_SCALE_OF_SURPRISE = 0.8
_FACTOR_LIMITS = (0.05, 20)
_LEVEL_OFFSET = 0.1  # so that a forecast of zero does not mean an error of zero
_SEASON_PRIOR = 5  # each place in the season starts as if this many errors had been of usual size
_LARGEST_SEASON_RATIO = 4
_LARGEST_LOSS = 8
_LEARNING_RATE = 0.15


@dataclass
class Scale:
    lasting: FadingMean  # of the errors' sizes, and of the forecasts'
    recent: FadingMean  # of the errors' sizes
    seasonal: FadingMean  # of each size over the recent one, for each place in the season
    losses: FadingMean  # of each candidate
    candidates: Pending
    surprise: Array  # for each series, how far the latest one-step error exceeded expectations

    @classmethod
    def start(cls, horizon: int, n_series: int, season: int) -> Self:
        shape = (horizon, n_series)
        return cls(
            FadingMean.empty(LONG_MEMORY, shape, n_means=2),
            FadingMean.empty(_SHORT_MEMORY, shape),
            FadingMean.empty(_SEASONS_REMEMBERED, (season, *shape)),
            FadingMean.empty(LONG_MEMORY, shape, _N_CANDIDATES),
            Pending.empty((_N_CANDIDATES, *shape)),
            np.zeros(n_series),
        )

    @property
    def usual_size(self) -> Array:
        """The long-run mean size of an error; NaN until there is one."""
        sizes, _ = self.lasting.value
        return np.where(self.lasting.count > 0, sizes, np.nan)

    def learn(self, errors: Array, forecasts: Array) -> Array:
        """From this period's errors, and the forecasts that made them.

        Gives the errors as cut to a ceiling, so that a typing slip does not widen hundreds of
        intervals. It widens only the next, by way of `surprise`.
        """
        is_seen = ~np.isnan(errors)
        usual, _ = self.lasting.value
        usual = np.maximum(usual, self.recent.value)
        sizes = np.minimum(np.abs(errors), np.where(usual > 0, _CEILING * usual, np.inf))
        candidates = self.candidates.due()
        unsurprising = _UNSURPRISING * np.fmax(candidates[:, 0].max(axis=0), usual[0])
        np.copyto(self.surprise, np.abs(errors[0]) - unsurprising, where=is_seen[0])

        plain = candidates[0]
        # The negative log-likelihood of a Laplace error, in a form that has no units.
        losses = np.log(candidates / plain) + np.minimum(sizes / candidates, _LARGEST_LOSS)
        self.losses.add(losses, is_seen & (plain > 0))
        if self._season > 1:
            ratios = np.minimum(sizes / self.recent.value, _LARGEST_SEASON_RATIO)
            this_place = self.seasonal.part(self._period % self._season)
            this_place.add(ratios, is_seen & (self.recent.value > 0))
        self.recent.add(sizes, is_seen)
        self.lasting.add([sizes, np.abs(forecasts)], is_seen)
        return np.asarray(np.copysign(sizes, errors))

    def forget(self, where: Array) -> None:
        """The season's pattern has no units, and so is kept."""
        for mean in (self.lasting, self.recent, self.losses):
            mean.forget(where)

    def discount(self) -> None:
        """Keep what has been learnt only as a first guess."""
        for mean in (self.lasting, self.recent, self.losses, self.seasonal):
            np.minimum(mean.count, _WORTH_OF_A_GUESS, out=mean.count)

    def issue(self, forecasts: Array) -> Array:
        """The scale of each new forecast's error; NaN for a series with no error yet."""
        own_sizes, _ = self.lasting.value
        # The borrowed errors fade as the oldest of its own would.
        n_borrowed = self._n_borrowed_at_first * (1 - self.lasting.count / LONG_MEMORY)
        count = self.lasting.count + n_borrowed
        sizes = own_sizes + (self._borrowed_sizes() - own_sizes) * (n_borrowed / count)

        candidates = sizes * self._factors(forecasts)
        self.candidates.push(candidates)
        # Errors h steps ahead overlap, so each says less than one that stands alone.
        rate = _LEARNING_RATE * self.losses.count / self._root_steps
        weights = np.exp(rate * (self.losses.value.min(axis=0) - self.losses.value))
        estimate = (weights * candidates).sum(axis=0) / weights.sum(axis=0)
        estimate *= 1 + _CAUTION / count
        # A wild error may be a slip or the start of a new level, so the interval reaches both.
        return np.asarray(np.maximum(estimate, _SCALE_OF_SURPRISE * self.surprise))

    def _borrowed_sizes(self) -> Array:
        """What the horizons up to each suggest for it, if errors grow as a random walk's: as √h."""
        sizes, _ = self.lasting.value
        counts = self.lasting.count
        one_step_sizes = (counts * sizes / self._root_steps).cumsum(axis=0) / counts.cumsum(axis=0)
        # A backtest may have no forecasts at the shortest horizons. Those borrow from the longer.
        one_step_sizes = np.where(np.isnan(one_step_sizes), one_step_sizes[-1], one_step_sizes)
        return np.asarray(self._root_steps * one_step_sizes)

    def _factors(self, forecasts: Array) -> Array:
        sizes, levels = self.lasting.value
        factors = np.ones((_N_CANDIDATES, *forecasts.shape))
        alone, with_season = factors.reshape(2, -1, *forecasts.shape)
        _, by_recent_errors, by_level = alone
        by_recent_errors[:] = self.recent.value[0] / sizes[0]
        by_level[:] = (np.abs(forecasts) / levels + _LEVEL_OFFSET) / (1 + _LEVEL_OFFSET)
        alone[~np.isfinite(alone)] = 1
        alone.clip(*_FACTOR_LIMITS, out=alone)
        with_season[:] = alone if self._season == 1 else alone * self._season_factors()
        return factors

    def _season_factors(self) -> Array:
        positions = np.arange(len(self._root_steps))
        places = (self._period + 1 + positions) % self._season
        ratios = self.seasonal.part((places, positions))
        total = ratios.value * ratios.count + _SEASON_PRIOR
        return np.asarray(total / (ratios.count + _SEASON_PRIOR))

    @property
    def _period(self) -> int:
        return self.candidates.n_issued

    @cached_property
    def _season(self) -> int:
        return len(self.seasonal.count)

    @cached_property
    def _root_steps(self) -> Array:
        return np.asarray(np.sqrt(steps_ahead(len(self.recent.count))))

    @cached_property
    def _n_borrowed_at_first(self) -> Array:
        steps = steps_ahead(len(self.recent.count))
        return np.asarray(np.minimum(_BORROWED_PER_STEP * steps, _MOST_BORROWED))
