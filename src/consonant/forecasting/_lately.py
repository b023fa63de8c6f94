"""Whether the latest forecasts have failed, which a long and sound record would hide."""

from __future__ import annotations

from typing import TYPE_CHECKING

from scipy.special import bdtr

from .._common.sides import Side

if TYPE_CHECKING:
    from ._forecaster import Forecaster

_FALSE_FINDING = 0.01
# Many series move together, so among thousands a slight excess of misses means nothing.
_TIMES_THE_MISSES_ALLOWED = 2


def recent_failure(forecaster: Forecaster, alpha: float, side: Side | None) -> str | None:
    """Say so, if the last few one-step forecasts have missed far more often than they should.

    Parameters
    ----------
    forecaster : Forecaster
        A fitted one.
    alpha : float
        The miss rate.
    side : {"upper", "lower"} or None
        For a bound on one side.

    Returns
    -------
    str or None
        A clause with the counts; None if all is well.
    """
    if forecaster.recent_backtest_ is None:
        return None
    one_step = forecaster.recent_backtest_.to_frame([alpha], side).iloc[0]
    n_forecasts = int(one_step["forecasts"])
    if not n_forecasts:
        return None
    n_held = round(one_step["coverage"] * n_forecasts)
    misses_many = n_forecasts - n_held > _TIMES_THE_MISSES_ALLOWED * alpha * n_forecasts
    if misses_many and bdtr(n_held, n_forecasts, 1 - alpha) < _FALSE_FINDING:
        return f"only {n_held:,} of the last {n_forecasts:,} forecasts for the next period held"
    return None
