"""Predictors turn scores into contours."""

from ._best import Best
from ._cross import CrossClassifier, CrossRegressor
from ._inductive import InductiveClassifier, InductiveRegressor
from ._shift import DensityRatio
from ._transduce import transduce
from ._transductive import TransductiveClassifier, TransductiveRegressor

__all__ = [
    "Best",
    "CrossClassifier",
    "CrossRegressor",
    "DensityRatio",
    "InductiveClassifier",
    "InductiveRegressor",
    "TransductiveClassifier",
    "TransductiveRegressor",
    "transduce",
]
