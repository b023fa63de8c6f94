"""Predictors for tables with dates, whose new rows may come after all the training rows.

Besides the predictors, this exports what they are made of, so that model files can hold it.
"""

from ._candidates import Candidates
from ._clock import Clock
from ._design import Design
from ._error_scale import ErrorScale
from ._finding import find_time, is_beyond_chance, orders_rows
from ._guarantee import DatedGuarantee
from ._history import SeriesHistory
from ._later_labels import LaterLabels
from ._later_numbers import LaterNumbers
from ._names import is_birth_date, may_hold_times
from ._predictors import DatedClassifier, DatedPredictor, DatedRegressor
from ._series import SeriesNames
from ._subjects import NewSubjects

__all__ = [
    "Candidates",
    "Clock",
    "DatedClassifier",
    "DatedGuarantee",
    "DatedPredictor",
    "DatedRegressor",
    "Design",
    "ErrorScale",
    "LaterLabels",
    "LaterNumbers",
    "NewSubjects",
    "SeriesHistory",
    "SeriesNames",
    "find_time",
    "is_beyond_chance",
    "is_birth_date",
    "may_hold_times",
    "orders_rows",
]
