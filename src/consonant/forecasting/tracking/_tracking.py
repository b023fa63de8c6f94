"""One period: judge what was issued for it, learn from the errors, and issue new intervals."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ..._common.arrays import Array
from ._breaks import Breaks
from ._centre import Centre
from ._debt import Debt
from ._limits import Limits
from ._memory import Pending
from ._scale import Scale

# It leaves room for an interval a million times as wide as the outcomes are large.
LARGEST_VALUE = 1e300


class Issued(NamedTuple):
    predictions: Array  # (horizons, series)
    ends: Array  # (low and high, levels, horizons, series); NaN where there is no interval
    limits: Array  # (least and greatest possible outcome, series)


class Verdict(NamedTuple):
    """How the intervals that were issued for one period fared."""

    ends: Array
    misses: Array  # in the shape of the ends
    is_judged: Array  # (horizons, series): whether there was both an interval and an outcome


@dataclass
class Tracking:
    """All that is known of some series. Each period takes a call of `learn`, then of `issue`."""

    limits: Limits
    centre: Centre
    scale: Scale
    breaks: Breaks
    debt: Debt
    points: Pending  # the forecasts; the centres; and what the errors to learn from are taken from
    ends: Pending

    @classmethod
    def start(cls, horizon: int, season: int, levels: Array, limits: Limits) -> Self:
        n_series = len(limits.is_whole)
        return cls(
            limits,
            Centre.start(horizon, n_series),
            Scale.start(horizon, n_series, season),
            Breaks.start(horizon, n_series, season),
            Debt.start(horizon, n_series, levels),
            Pending.empty((3, horizon, n_series)),
            Pending.empty((2, len(levels), horizon, n_series)),
        )

    @property
    def horizon(self) -> int:
        return len(self.debt.record)

    @property
    def n_series(self) -> int:
        return len(self.limits.is_whole)

    # NaN stands for whatever is not known, and 0 / 0 for a ratio that says nothing.
    @np.errstate(all="ignore")
    def learn(self, y: Array) -> Verdict:
        """From each series' outcome in this period, which is NaN if it was not seen."""
        forecasts, centres, baselines = self.points.due()
        verdict = self._judge(y)
        self.debt.learn(verdict.misses, verdict.is_judged, y - centres)
        self.limits.learn(y)

        is_break = self.breaks.observe(y - forecasts, y - baselines, self.scale.usual_size)
        if is_break.any():
            self._forget(is_break)
            baselines = np.where(is_break, forecasts, baselines)
        errors = self.scale.learn(y - baselines, forecasts)
        self.centre.learn(errors + (baselines - forecasts))
        return verdict

    @np.errstate(all="ignore")
    def issue(self, forecasts: Array, is_withheld: Array | None = None) -> Issued:
        """Around (horizons, series) of forecasts. The series that are withheld get no interval."""
        scales = self.scale.issue(forecasts)
        centres = self.limits.clipped(self.centre.issue(forecasts, scales))
        if is_withheld is not None:
            scales = np.where(is_withheld, np.nan, scales)
        below, above = self.debt.radii(scales)
        ends = np.array([centres - below, centres + above])
        predictions, ends = self.limits.kept_within(centres, ends)
        self.points.push([forecasts, centres, centres])
        self.ends.push(ends)
        return Issued(predictions, ends, self.limits.span.copy())

    def expect_other_errors(self) -> None:
        """The forecasts are made in a new way from now on, so the errors so far say little.

        Those still pending are judged as ever, but not learnt from.
        """
        self.scale.discount()
        self.centre.forget(np.ones((self.horizon, self.n_series), dtype=bool))
        _, _, baselines = self.points.ring
        baselines[:] = np.nan

    def _forget(self, where: Array) -> None:
        self.scale.forget(where)
        self.centre.forget(where)
        # The centres still pending were moved by what has just been forgotten.
        forecasts, _, baselines = self.points.ring
        np.copyto(baselines, forecasts, where=where)

    def _judge(self, y: Array) -> Verdict:
        """By the ends as they were issued, and never by any worked out later."""
        ends = self.ends.due()
        low, high = ends
        return Verdict(ends, np.array([y < low, y > high]), ~np.isnan(y - low[0]))
