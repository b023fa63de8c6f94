"""How the forecasts from past origins fared, added up over series."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from .._common.arrays import Array
from .._common.sides import Side
from ._fan import levels_on
from .tracking._memory import Pending, steps_ahead
from .tracking._tracking import Verdict

_SIDES_JUDGED = {None: [0, 1], "lower": [0], "upper": [1]}
# The forecasts made while a series is this young are worse and vaguer than the next will be.
_SEASONS_OF_WARM_UP = 2
_SHORTEST_WARM_UP = 12


def first_counted_steps(lengths: Array, horizon: int, season: int) -> Array:
    """(horizons, series): the first step whose outcome counts in the backtest.

    The warm-up is left out, but never over half of a horizon's forecasts.
    """
    steps = steps_ahead(horizon)
    warm_up = max(_SEASONS_OF_WARM_UP * season, _SHORTEST_WARM_UP)
    first_origins = np.minimum(warm_up - 1, (lengths - steps) // 2)
    return np.asarray(first_origins + steps)


@dataclass
class Backtest:
    """Totals, whose last axis is the horizon."""

    levels: Array
    n_forecasts: Array
    misses: Array  # (low and high side, levels, horizons)
    widths: Array  # (levels, horizons)
    errors: Array  # (ours and the seasonal naive forecast's, horizons)

    @classmethod
    def empty(cls, levels: Array, horizon: int) -> Self:
        by_level = (len(levels), horizon)
        misses = np.zeros((2, *by_level), dtype=int)
        return cls(
            levels, np.zeros(horizon, dtype=int), misses, np.zeros(by_level), np.zeros((2, horizon))
        )

    def add(self, verdict: Verdict, errors: Array, where: Array) -> None:
        """`errors` are ours and the naive forecast's, each as (horizons, series)."""
        is_counted = verdict.is_judged & where
        low, high = verdict.ends
        self.n_forecasts += is_counted.sum(axis=-1)
        self.misses += (verdict.misses & is_counted).sum(axis=-1)
        self.widths += (high - low).sum(axis=-1, where=is_counted)
        self.errors += np.abs(errors).sum(axis=-1, where=is_counted)

    def to_frame(self, levels: list[float], side: Side | None) -> pd.DataFrame:
        return pd.concat([self._at(alpha, side) for alpha in levels], ignore_index=True)

    @np.errstate(divide="ignore", invalid="ignore")  # a horizon with no forecasts has no means
    def _at(self, alpha: float, side: Side | None) -> pd.DataFrame:
        tracked = levels_on(side, self.levels)
        if not tracked[0] <= alpha < 1:
            raise ValueError(
                f"a backtest takes alpha from {tracked[0]:g} to under 1, not {alpha:g}"
            )
        nearest = np.searchsorted(tracked, alpha, side="right") - 1
        misses = self.misses[_SIDES_JUDGED[side], nearest].sum(axis=0)
        widths = self.widths[nearest] if side is None else np.inf
        our_errors, naive_errors = self.errors
        columns = {
            "alpha": alpha,
            "horizon": np.arange(1, len(self.n_forecasts) + 1),
            "forecasts": self.n_forecasts,
            "coverage": 1 - misses / self.n_forecasts,
            "mean_width": widths / self.n_forecasts,
            "mean_abs_error": our_errors / self.n_forecasts,
            "naive_abs_error": naive_errors / self.n_forecasts,
            "relative_error": our_errors / naive_errors,
        }
        return pd.DataFrame(columns)


class BesideNaive:
    """Gives the errors of our predictions, and of the seasonal naive forecast made with them.

    That is the latest outcome at the same place in the season, or else the latest of all.
    """

    def __init__(self, horizon: int, n_series: int, season: int) -> None:
        self._latest = np.full(n_series, np.nan)
        self._latest_by_place = np.full((season, n_series), np.nan)
        self._pending = Pending.empty((2, horizon, n_series))

    def step(self, y: Array, predictions: Array) -> Array:
        """Take this period's outcomes and new predictions; give the errors of those now due."""
        errors = y - self._pending.due()
        season = len(self._latest_by_place)
        period = self._pending.n_issued
        is_seen = ~np.isnan(y)
        np.copyto(self._latest, y, where=is_seen)
        np.copyto(self._latest_by_place[period % season], y, where=is_seen)
        naive = self._latest_by_place[(period + 1 + np.arange(len(predictions))) % season]
        self._pending.push([predictions, np.where(np.isnan(naive), self._latest, naive)])
        return np.asarray(errors)
