"""Inductive (split) conformal prediction: one model, ranked on rows that it has not seen."""

from ._classifier import InductiveClassifier
from ._conditional_labels import ForeignLabels
from ._conditioning import Conditioning
from ._joint import JointRegressor
from ._record import CalibrationRecord
from ._regressor import InductiveRegressor

__all__ = [
    "CalibrationRecord",
    "Conditioning",
    "ForeignLabels",
    "InductiveClassifier",
    "InductiveRegressor",
    "JointRegressor",
]
