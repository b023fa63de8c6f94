"""Forecasting every series of a panel from each of its periods in turn."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .._common.arrays import Array, unroll
from .._common.messages import progress
from ..imprecise import Bounds, Integer
from ._backtest import Backtest, BesideNaive, first_counted_steps
from ._fan import Fan
from ._panel import Panel
from ._smoothers import SmootherBlend, n_smoothers
from .tracking._limits import Limits
from .tracking._tracking import Tracking

FEWEST_OUTCOMES = 4  # for an interval; two errors say too little of the third
_RECENT_PERIODS = 6  # few enough for a change to fill them, and enough for one series to show it
# Series go through together, in blocks whose smoothers × horizons × series stay in cache.
_BLOCK_CELLS = 1 << 16


@dataclass(frozen=True)
class Run:
    horizon: int
    season: int
    levels: Array
    bounds: Bounds
    integer: Integer

    def over(self, panel: Panel) -> tuple[Fan, Backtest, Backtest]:
        """Intervals from each series' last period; how the earlier ones fared; and the latest."""
        fan = Fan.blank(self.levels, len(panel.names) * self.horizon)
        backtest = Backtest.empty(self.levels, self.horizon)
        recent = Backtest.empty(self.levels, self.horizon)
        most_series = max(_BLOCK_CELLS // (n_smoothers(self.season) * self.horizon), 1)
        for series, outcomes in progress(
            panel.blocks(self.season, most_series), None, "Forecasting"
        ):
            self._over_block(series, outcomes, fan, backtest, recent)
        return fan, backtest, recent

    def _over_block(
        self, series: Array, outcomes: Array, fan: Fan, backtest: Backtest, recent: Backtest
    ) -> None:
        smoothers = SmootherBlend(self.horizon, len(series), self.season)
        limits = Limits.start(len(series), self.bounds, self.integer)
        tracking = Tracking.start(self.horizon, self.season, self.levels, limits)
        beside_naive = BesideNaive(self.horizon, len(series), self.season)
        n_seen = np.cumsum(~np.isnan(outcomes), axis=0)
        last_steps = n_seen.argmax(axis=0)
        first_counted = first_counted_steps(last_steps + 1, self.horizon, self.season)

        for step, y in enumerate(outcomes):
            verdict = tracking.learn(y)
            if self.season > 1 and step == self.season - 1:  # the smoothers now have a season
                tracking.expect_other_errors()
            issued = tracking.issue(smoothers.step(y), is_withheld=n_seen[step] < FEWEST_OUTCOMES)
            errors = beside_naive.step(y, issued.predictions)
            backtest.add(verdict, errors, where=step >= first_counted)
            is_recent = step > last_steps - _RECENT_PERIODS
            if is_recent.any():
                recent.add(verdict, errors, where=is_recent & (step >= first_counted))
            ending = np.flatnonzero(last_steps == step)
            if len(ending):
                which, horizons = unroll(np.full(len(ending), self.horizon))
                rows = series[ending][which] * self.horizon + horizons
                fan.put(rows, Fan.of_cells(self.levels, issued, horizons, ending[which]))
