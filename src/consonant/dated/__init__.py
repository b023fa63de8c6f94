"""Predictors for tables with dates, whose new rows may come after all the training rows."""

from ._candidates import Candidates
from ._clock import Clock
from ._columns import time_index, with_time_column
from ._design import Design
from ._error_scale import ErrorScale
from ._finding import find_time, is_beyond_chance, orders_rows, outcomes_move
from ._guarantee import DatedGuarantee
from ._history import SeriesHistory
from ._later_labels import LaterLabels
from ._later_numbers import LaterNumbers
from ._movement import moves_with_time
from ._predictors import DatedClassifier, DatedPredictor, DatedRegressor
from ._series import SeriesNames
from ._subjects import NewSubjects

# What the predictors are made of, by their names in model files. Each stores its fields.
STORED_PARTS: dict[str, type] = {
    "LaterCandidates": Candidates,
    "LaterClock": Clock,
    "LaterDesign": Design,
    "LaterErrorScale": ErrorScale,
    "LaterLabels": LaterLabels,
    "LaterNumbers": LaterNumbers,
    "LaterSeriesHistory": SeriesHistory,
    "LaterSeriesNames": SeriesNames,
}

__all__ = [
    "STORED_PARTS",
    "Clock",
    "DatedClassifier",
    "DatedGuarantee",
    "DatedPredictor",
    "DatedRegressor",
    "NewSubjects",
    "find_time",
    "is_beyond_chance",
    "moves_with_time",
    "orders_rows",
    "outcomes_move",
    "time_index",
    "with_time_column",
]
