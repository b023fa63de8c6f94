"""Measuring predictors, and testing the assumption behind them."""

from ._evaluate import compare, evaluate
from ._martingale import ALARM, Martingale, martingale
from ._measure_contour import measure
from ._measures import coverage, false_p_value, interval_score, mean_size
from ._reliability import Reliability
from ._results import Comparison, Evaluation
from ._row_measures import has_too_few_rows
from ._scorer import scorer
from ._tally import CoverageTally
from ._time_order import TooFewTimes, evaluate_in_time_order
from ._verdict import (
    CALIBRATION_LUCK,
    FALSE_VERDICT,
    MANY_MORE_MISSES,
    POSITION,
    TELLING_PART,
    TOO_FEW,
    CoverageLine,
    Verdict,
)
from .monitoring._capital import Capital
from .monitoring._change_test import ChangeTest
from .monitoring._monitor import Monitor
from .monitoring._urn import Urn
from .slices._slice import Slice

# The parts that a model file holds, by their names in the format.
STORED_PARTS: dict[str, type] = {
    "MonitorCapital": Capital,
    "MonitorUrn": Urn,
    "MonitorTest": ChangeTest,
}

__all__ = [
    "ALARM",
    "CALIBRATION_LUCK",
    "FALSE_VERDICT",
    "MANY_MORE_MISSES",
    "POSITION",
    "STORED_PARTS",
    "TELLING_PART",
    "TOO_FEW",
    "ChangeTest",
    "Comparison",
    "CoverageLine",
    "CoverageTally",
    "Evaluation",
    "Martingale",
    "Monitor",
    "Reliability",
    "Slice",
    "TooFewTimes",
    "Verdict",
    "compare",
    "coverage",
    "evaluate",
    "evaluate_in_time_order",
    "false_p_value",
    "has_too_few_rows",
    "interval_score",
    "martingale",
    "mean_size",
    "measure",
    "scorer",
]
