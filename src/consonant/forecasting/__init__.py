"""Intervals for what comes next in a series, with a bound on their misses over time."""

from ._backtest import Backtest
from ._checks import LONGEST_HORIZON
from ._chosen import forecast_chosen
from ._fan import Fan
from ._forecaster import Forecaster
from ._guarantee import ForecastGuarantee
from ._lately import recent_failure
from ._placing import RepeatedTimes
from ._replay import Replay
from ._rows import Rows
from ._run import FEWEST_OUTCOMES
from ._tracker import ForecastTracker
from .tracking._breaks import Breaks
from .tracking._centre import Centre
from .tracking._debt import Debt
from .tracking._limits import Limits
from .tracking._memory import FadingMean, Pending
from .tracking._scale import Scale
from .tracking._tracking import Tracking

# What the two classes are made of, by their names in model files. Each stores its fields.
STORED_PARTS: dict[str, type] = {
    "ForecastBacktest": Backtest,
    "ForecastFan": Fan,
    "ForecastRows": Rows,
    "Tracking": Tracking,
    "TrackingBreaks": Breaks,
    "TrackingCentre": Centre,
    "TrackingDebt": Debt,
    "TrackingFadingMean": FadingMean,
    "TrackingLimits": Limits,
    "TrackingPending": Pending,
    "TrackingScale": Scale,
}

__all__ = [
    "FEWEST_OUTCOMES",
    "LONGEST_HORIZON",
    "STORED_PARTS",
    "ForecastGuarantee",
    "ForecastTracker",
    "Forecaster",
    "RepeatedTimes",
    "Replay",
    "forecast_chosen",
    "recent_failure",
]
