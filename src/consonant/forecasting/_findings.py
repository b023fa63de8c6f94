"""What a user should be told of how their series were understood."""

from __future__ import annotations

import numpy as np

from .._common.arrays import Array
from ._panel import Panel
from ._run import FEWEST_OUTCOMES, Run
from ._series_names import in_words

_ENOUGH_SEASONS = 3  # two to find the pattern, and one to see how well it forecasts
_ENOUGH_OUTCOMES = 12  # for a series with no season, or a short one


def findings(panel: Panel, run: Run, of_placing: list[str]) -> list[str]:
    notes = [_calendar(panel, run.season), *of_placing, *_gaps(panel)]
    enough = max(_ENOUGH_SEASONS * run.season, _ENOUGH_OUTCOMES)
    short = np.flatnonzero((panel.n_outcomes >= FEWEST_OUTCOMES) & (panel.n_outcomes < enough))
    if len(short):
        notes.append(
            f"warning: with under {enough:,} outcomes to learn from, the intervals are rough for"
            f" {in_words(panel.names, short)}"
        )
    if run.bounds == "auto":
        notes += _unless_broken("the forecasts stay at 0 or above", panel.y < 0, panel)
    if run.integer == "auto":
        notes += _unless_broken("the forecasts are whole numbers", panel.y % 1 > 0, panel)
    return notes


def _calendar(panel: Panel, season: int) -> str:
    calendar = panel.calendar
    first, last = calendar.labels(np.array([panel.periods.min(), panel.periods.max()])).astype(str)
    pattern = f"a season of {season:,} periods" if season > 1 else "no season"
    return f"{len(panel.names):,} series from {first} to {last}: {calendar.name}, with {pattern}"


def _gaps(panel: Panel) -> list[str]:
    notes = []
    n_unseen = np.sum(panel.last_periods - panel.first_periods + 1 - panel.n_outcomes)
    if n_unseen:
        notes.append(f"missing periods, which are taken as unseen and not as zero: {n_unseen:,}")
    ending_early = np.flatnonzero(panel.last_periods < panel.periods.max())
    if len(ending_early):
        notes.append(
            "each series is forecast from its own last outcome, which is before the table's for"
            f" {in_words(panel.names, ending_early)}"
        )
    return notes


def _unless_broken(rule: str, breaks_rule: Array, panel: Panel) -> list[str]:
    """A note on the series in which no outcome breaks a rule, if there are any."""
    n_keeping = np.sum(np.bincount(panel.series, weights=breaks_rule) == 0)
    scope = "" if n_keeping == len(panel.names) else f" in {n_keeping:,} of the series"
    return [f"{rule}{scope}, like all the outcomes so far"] if n_keeping else []
