"""Noticing that the errors have collapsed or exploded, so that the old ones should be forgotten.

A fading mean cannot follow such a break: after errors fall by 10⁶, it takes 14 times its memory to
come down. A break shows instead as a run of errors that are all far from the usual size.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..._common.arrays import Array
from ._memory import steps_ahead

_CALM_SHARE = 1 / 8  # of the usual size; about one normal error in twelve is as small
_WILD_MULTIPLE = 10
_SHORTEST_CALM = 20
# Sparse sales and solar power have calm runs all the time. A collapse is a far longer one.
_TIMES_LONGEST_CALM = 3
# One jump in the series makes h wild errors at horizon h, and one typing slip makes two.
_WILD_BEYOND_HORIZON = 3


@dataclass
class Breaks:
    calm_run: Array
    wild_run: Array
    calm_needed: Array

    @classmethod
    def start(cls, horizon: int, n_series: int, season: int) -> Self:
        shape = (horizon, n_series)
        # A quiet part of the season is no collapse.
        calm_needed = np.full(shape, max(_SHORTEST_CALM, season))
        return cls(np.zeros(shape, dtype=int), np.zeros(shape, dtype=int), calm_needed)

    def observe(self, given_errors: Array, errors: Array, usual_size: Array) -> Array:
        """Tell where this period completes a break.

        `given_errors` are those of the forecasts as they were given, and `errors` are from the
        centres. Calm is judged by the first: when a biased model is mended, the centre's own
        correction is the only error left.
        """
        is_seen = ~np.isnan(errors)
        is_calm = np.abs(given_errors) < _CALM_SHARE * usual_size
        is_wild = np.abs(errors) > _WILD_MULTIPLE * usual_size

        ends_calm = is_seen & ~is_calm
        ended_calm = self.calm_run * ends_calm
        self.calm_needed = np.maximum(self.calm_needed, _TIMES_LONGEST_CALM * ended_calm)
        self.calm_run += is_calm
        self.calm_run[ends_calm] = 0
        self.wild_run += is_wild
        self.wild_run[is_seen & ~is_wild] = 0

        is_break = (self.calm_run >= self.calm_needed) | (self.wild_run >= self._wild_needed)
        self.calm_run[is_break] = 0
        self.wild_run[is_break] = 0
        return np.asarray(is_break)

    @cached_property
    def _wild_needed(self) -> Array:
        return steps_ahead(len(self.wild_run)) + _WILD_BEYOND_HORIZON
