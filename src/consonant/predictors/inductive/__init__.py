"""Inductive (split) conformal prediction: one model, ranked on rows that it has not seen."""

from ._classifier import InductiveClassifier
from ._joint import JointRegressor
from ._regressor import InductiveRegressor

__all__ = ["InductiveClassifier", "InductiveRegressor", "JointRegressor"]
