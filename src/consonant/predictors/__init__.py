"""Predictors turn scores into contours."""

from ..data import CovariateCoding
from ..imprecise import JointSpace, NumberSpace
from ..ranking import SignedRanking
from ._best import Best
from ._next_value import transduce
from ._shift import DensityRatio
from .base import (
    FINE_STEP,
    UNSEEN_BY_MODEL,
    Classifier,
    ColumnCheckMixin,
    ColumnsMixin,
    Examples,
    Guarantee,
    LabelPlan,
    LabelTallies,
    MondrianRule,
    MonitorMixin,
    NewRows,
    Predictor,
    Regressor,
    all_or_nothing,
    as_score,
    count_labels,
    is_dask,
    rank_strays,
)
from .cross import CrossClassifier, CrossRegressor
from .inductive import (
    CalibrationRecord,
    Conditioning,
    ForeignLabels,
    InductiveClassifier,
    InductiveRegressor,
    JointRegressor,
)
from .transductive import Transductive, TransductiveClassifier, TransductiveRegressor, seeded

# The parts that a model file holds, by their names in the format.
STORED_PARTS: dict[str, type] = {
    "CalibrationRecord": CalibrationRecord,
    "Conditioning": Conditioning,
    "CovariateCoding": CovariateCoding,
    "ForeignLabels": ForeignLabels,
    "JointSpace": JointSpace,
    "LabelPlan": LabelPlan,
    "LabelTallies": LabelTallies,
    "NumberSpace": NumberSpace,
    "SignedRanking": SignedRanking,
}

__all__ = [
    "FINE_STEP",
    "STORED_PARTS",
    "UNSEEN_BY_MODEL",
    "Best",
    "Classifier",
    "ColumnCheckMixin",
    "ColumnsMixin",
    "CrossClassifier",
    "CrossRegressor",
    "DensityRatio",
    "Examples",
    "Guarantee",
    "InductiveClassifier",
    "InductiveRegressor",
    "JointRegressor",
    "LabelPlan",
    "LabelTallies",
    "MondrianRule",
    "MonitorMixin",
    "NewRows",
    "Predictor",
    "Regressor",
    "Transductive",
    "TransductiveClassifier",
    "TransductiveRegressor",
    "all_or_nothing",
    "as_score",
    "count_labels",
    "is_dask",
    "rank_strays",
    "seeded",
    "transduce",
]
