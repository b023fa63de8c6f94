"""Telling a typing slip from a jump in the level, and from a peak of the season.

A smoother takes a share of every error into its slope and season, so one wild value would bend its
forecasts for years. A value is wild if its one-step error is many times the usual one. It is then

- a jump in the level, if the value before it was wild in the same direction;
- or else a peak, if the value a season ago was wild too;
- or else a slip, which is treated as unseen.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .._common.arrays import Array
from .tracking._memory import FadingMean

_WILD_MULTIPLE = 10
_EARLY_WILD_MULTIPLE = 30  # in the first season, whose peaks would look like slips
_SHORTEST_EARLY_SPELL = 8
_FEWEST_ERRORS = 3  # before which nothing is wild
_MEMORY = 20


class Sorted(NamedTuple):
    """For each series, what its outcome is. At most one is true."""

    is_jump: Array
    is_peak: Array
    is_slip: Array


class WildValues:
    def __init__(self, n_series: int, season: int) -> None:
        self._expected = np.full(n_series, np.nan)
        self._usual_error = FadingMean.empty(_MEMORY, (n_series,))
        self._n_errors = np.zeros(n_series, dtype=int)
        self._latest_direction = np.zeros(n_series)  # 1 or −1 if the latest value was wild, else 0
        self._was_wild_by_place = np.zeros((season, n_series), dtype=bool)

    def expect(self, forecasts: Array) -> None:
        """Take the one-step forecasts."""
        self._expected = forecasts

    def sort_out(self, y: Array, period: int) -> Sorted:
        season = len(self._was_wild_by_place)
        errors = y - self._expected
        is_seen = ~np.isnan(errors)
        is_early = self._n_errors < max(season, _SHORTEST_EARLY_SPELL)
        reach = np.where(is_early, _EARLY_WILD_MULTIPLE, _WILD_MULTIPLE) * self._usual_error.value
        reach[self._n_errors < _FEWEST_ERRORS] = np.inf
        is_wild = np.abs(errors) > reach

        direction = np.where(is_wild, np.sign(errors), 0)
        was_wild_here = self._was_wild_by_place[period % season]
        is_jump = is_wild & (direction == self._latest_direction)
        is_peak = is_wild & ~is_jump & was_wild_here & (season > 1)

        np.copyto(self._latest_direction, direction, where=is_seen)
        np.copyto(was_wild_here, is_wild, where=is_seen)
        # While the usual error is 0, any error is wild, and cutting it would keep that so.
        counted = np.where(is_wild & (reach > 0), reach, np.abs(errors))
        self._usual_error.add(counted, is_seen)
        self._n_errors += is_seen
        return Sorted(is_jump, is_peak, is_slip=is_wild & ~is_jump & ~is_peak)
