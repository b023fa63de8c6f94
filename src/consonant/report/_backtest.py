"""Whether past forecasts met their aim.

Forecasts that are made h periods ahead share h − 1 periods of surprise with the next, so they miss
in runs, and only every h-th is counted as news. The horizons forecast the same outcomes, so
together they count for no more than the mean of them.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import bdtr, bdtrc

from ..evaluation import FALSE_VERDICT, MANY_MORE_MISSES, TELLING_PART

if TYPE_CHECKING:
    import pandas as pd

_MOST_BANDS = 12
# Forecasts are too few to judge if coverage of `TELLING_PART` of the aim would pass for chance,
# unless such coverage would be unlikely to give as many hits as they have.
_UNLIKELY = 0.05


@dataclass(frozen=True)
class Record:
    """The past forecasts at one level, and at some horizons."""

    alpha: float
    horizons: str
    n_forecasts: int
    coverage: float
    error: float
    naive_error: float
    falls_short: bool
    is_conclusive: bool
    is_low: bool  # well under the aim, though the strict test spares it


def records_of(backtest: pd.DataFrame) -> tuple[list[Record], list[Record]]:
    """From the lines that have forecasts: one for each level, and the first level's by horizon."""
    levels = [lines for _, lines in backtest.groupby("alpha", sort=False)]
    if not levels:
        return [], []
    # Half of the chance of a false verdict is for all horizons together, and half for each apart.
    overall = [_record(lines, FALSE_VERDICT / 2 / len(levels)) for lines in levels]
    first = levels[0]
    bands = np.array_split(np.arange(len(first)), min(len(first), _MOST_BANDS))
    return overall, [_record(first.iloc[band], FALSE_VERDICT / 2 / len(bands)) for band in bands]


def _record(lines: pd.DataFrame, chance: float) -> Record:
    alpha = float(lines["alpha"].iloc[0])
    measures = lines[["coverage", "mean_abs_error", "naive_abs_error"]]
    coverage, error, naive_error = np.average(measures, axis=0, weights=lines["forecasts"]).tolist()
    n_independent = math.ceil((lines["forecasts"] / lines["horizon"]).mean())

    def is_too_low(share: float, chance: float = chance) -> bool:
        return bool(bdtr(round(share * n_independent), n_independent, 1 - alpha) < chance)

    serious = TELLING_PART * (1 - alpha)
    as_many_hits = bdtrc(round(coverage * n_independent) - 1, n_independent, serious)
    ends = dict.fromkeys(f"{horizon:,}" for horizon in lines["horizon"].iloc[[0, -1]])
    falls_short = is_too_low(coverage)
    misses_many = 1 - coverage > MANY_MORE_MISSES * alpha
    return Record(
        alpha=alpha,
        horizons=" to ".join(ends),
        n_forecasts=int(lines["forecasts"].sum()),
        coverage=coverage,
        error=error,
        naive_error=naive_error,
        falls_short=falls_short,
        is_conclusive=is_too_low(serious) or bool(as_many_hits < _UNLIKELY),
        is_low=misses_many and not falls_short and is_too_low(coverage, _UNLIKELY),
    )
