"""Point forecasts from a blend of damped Holt-Winters smoothers.

Nothing is fitted. Each smoother has fixed gains, and the blend leans towards those whose past
forecasts were good. So one pass gives honest forecasts from every origin, which is a backtest.

With e the one-step error, each period does

    level += damping × slope + a e;   slope = damping × slope + a b e;   season += g (1 − 0.9 a) e

and the forecast h steps ahead is level + slope × (damping + ... + damping^h) + season.
The constants are tuning, which benchmarks/forecast.py measures.
"""

from __future__ import annotations

from itertools import product

import numpy as np

from .._common.arrays import Array
from ._wild_values import Sorted, WildValues
from .tracking._memory import Pending, steps_ahead

_LEVEL_GAINS = (0.01, 0.1, 0.3, 0.6, 1.0)  # a
_SLOPE_GAINS = (0.0, 0.03, 0.2)  # b
_SEASON_GAINS = (0.0, 0.15, 0.5)  # g; at 0 there is no season
_DAMPING = 0.98
_LEVEL_PRECEDENCE = 0.9  # the season gets little of an error that the level has taken
# Each smoother runs on the outcomes, and on their cube roots. There a season grows with the level,
# much as it would on the log scale, but zeros and negative values do no harm.
_N_SCALES = 2

_LOSS_MEMORY = 70
_SQUARINGS = 4  # a smoother's weight is (least loss / its loss) to the power 2⁴


def n_smoothers(season: int) -> int:
    return _N_SCALES * len(_gains(season))


class SmootherBlend:
    """Forecasts for some series that start in the same period.

    The smoothers' states have the axes (scales, gains, series).
    """

    def __init__(self, horizon: int, n_series: int, season: int) -> None:
        gains = _gains(season)
        self._level_gain, self._slope_gain, self._season_gain = gains.T[:, :, None]
        self._season = season
        self._period = 0
        self._damped_steps = np.cumsum(_DAMPING ** steps_ahead(horizon), axis=0)

        shape = (_N_SCALES, len(gains), n_series)
        self._level = np.zeros(shape)
        self._slope = np.zeros(shape)
        self._seasonal = np.zeros((_N_SCALES, len(gains), season, n_series))
        self._n_seen = np.zeros((season, n_series))  # at each place in the season
        self._opening = np.full((_N_SCALES, 2 * season, n_series), np.nan)  # the first two seasons
        self._latest = np.zeros(n_series)

        self._losses = np.zeros((n_smoothers(season), horizon, n_series))
        self._pending = Pending.empty(self._losses.shape)
        self._wild_values = WildValues(n_series, season)

    # NaN stands for a gap, and 0 / 0 for a mean of nothing.
    @np.errstate(all="ignore")
    def step(self, y: Array) -> Array:
        """Take each series' outcome, or NaN, and give forecasts as (horizons, series).

        The first outcomes must be known.
        """
        wild = self._wild_values.sort_out(y, self._period)
        y = np.where(wild.is_slip, np.nan, y)
        self._judge(y, wild)
        self._smooth(y, wild)
        self._period += 1

        changes = self._foreseen_changes()
        self._pending.push(changes + self._latest)
        weights = self._weights()
        forecasts = self._latest + (weights * changes).sum(axis=0) / weights.sum(axis=0)
        self._wild_values.expect(forecasts[0])
        return np.asarray(forecasts)

    def _judge(self, y: Array, wild: Sorted) -> None:
        # No smoother could have foreseen a jump, so the forecasts from before it are not judged.
        self._pending.ring[..., wild.is_jump] = np.nan
        errors = np.fmax(np.abs(self._pending.due() - y), 0)  # NaN adds nothing
        # A peak counts only against the smoothers that have no season to learn it in.
        has_no_season = np.tile(self._season_gain == 0, (_N_SCALES, 1))[:, :, None]
        errors[..., wild.is_peak] *= has_no_season
        self._losses *= 1 - 1 / _LOSS_MEMORY
        self._losses += errors

    def _smooth(self, y: Array, wild: Sorted) -> None:
        is_seen = ~np.isnan(y)
        place = self._period % self._season
        self._n_seen[place] += is_seen
        np.copyto(self._latest, y, where=is_seen)
        scaled = _on_each_scale(y)

        seasonal = self._seasonal[:, :, place]
        self._slope *= _DAMPING
        self._level += self._slope
        errors = np.where(is_seen, scaled[:, None] - self._level - seasonal, 0)
        # A jump goes whole into the level, and a peak into the season. Neither bends the slope.
        self._level += errors * wild.is_jump
        seasonal += errors * wild.is_peak * (self._season_gain > 0)
        errors[..., wild.is_jump | wild.is_peak] = 0
        # While there are few outcomes, a gain of 1 / n makes each estimate their mean.
        self._level += np.maximum(self._level_gain, 1 / self._n_seen.sum(axis=0)) * errors
        if self._period > 0:
            self._slope += self._level_gain * self._slope_gain * errors
        if self._season == 1:
            return
        if self._period >= self._season:
            gain = np.maximum(self._season_gain, 1 / np.maximum(self._n_seen[place], 1))
            share = (self._season_gain > 0) * (1 - _LEVEL_PRECEDENCE * self._level_gain)
            seasonal += gain * share * errors
        if self._period < 2 * self._season:
            self._opening[:, self._period] = scaled
            if place == self._season - 1:
                self._start_season()

    def _start_season(self) -> None:
        """Set the seasonal smoothers from the first season, and once more from the first two.

        One season cannot tell a slope from the season's own shape. Two can: the slope is the mean
        change from one to the next.
        """
        seasons = self._opening.reshape(_N_SCALES, 2, self._season, -1)
        slope = _known_mean(seasons[:, 1] - seasons[:, 0], axis=1) / self._season
        periods_ago = self._period - np.arange(2 * self._season)[:, None]
        as_of_now = self._opening + slope[:, None] * periods_ago
        level = _known_mean(as_of_now, axis=1)
        deviations = (as_of_now - level[:, None]).reshape(seasons.shape)
        shape = _known_mean(deviations, axis=1)
        latest_error = np.nan_to_num(as_of_now[:, self._period] - level - shape[:, -1])

        is_seasonal = self._season_gain > 0
        new_level = level[:, None] + self._level_gain * latest_error[:, None]
        np.copyto(self._level, new_level, where=is_seasonal)
        np.copyto(self._slope, slope[:, None] * (self._slope_gain > 0), where=is_seasonal)
        np.copyto(self._seasonal, shape[:, None], where=is_seasonal[:, :, None])

    def _foreseen_changes(self) -> Array:
        """(smoothers, horizons, series): each forecast, less the latest outcome.

        As changes, the forecasts of a constant series are exact, whatever the roots round to.
        """
        places = (self._period + np.arange(len(self._damped_steps))) % self._season
        forecasts = self._seasonal.take(places, axis=2)
        forecasts += self._level[:, :, None]
        forecasts += self._slope[:, :, None] * self._damped_steps
        plain, roots = forecasts
        plain -= self._latest
        roots[:] = _cube(roots) - _cube(np.cbrt(self._latest))
        return forecasts.reshape(self._losses.shape)

    def _weights(self) -> Array:
        # One-step errors come soonest and overlap least, so they have a say at every horizon.
        losses = self._losses + self._losses[:, :1]
        weights = np.fmin(losses.min(axis=0) / losses, 1)  # 1 at a loss of 0
        for _ in range(_SQUARINGS):
            weights *= weights
        return np.asarray(weights)


def _gains(season: int) -> Array:
    season_gains = _SEASON_GAINS if season > 1 else (0.0,)
    return np.array(list(product(_LEVEL_GAINS, _SLOPE_GAINS, season_gains)))


def _on_each_scale(y: Array) -> Array:
    return np.array([y, np.cbrt(y)])


def _cube(values: Array) -> Array:
    return np.asarray(values * values * values)  # far quicker than a power


def _known_mean(values: Array, axis: int) -> Array:
    """0 where no value is known. Taken from the largest, so that equal values give it exactly."""
    largest = np.fmax.reduce(values, axis=axis, keepdims=True)
    shortfall = np.nansum(values - largest, axis=axis) / np.sum(~np.isnan(values), axis=axis)
    return np.asarray(np.nan_to_num(largest.squeeze(axis) + shortfall))
