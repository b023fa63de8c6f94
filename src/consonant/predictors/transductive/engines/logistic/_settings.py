"""The settings under which `LogisticRegression` seeks the optimum that the engine finds."""

from __future__ import annotations

import warnings

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from .._engine import NoEngineError
from ._engine import LogisticEngine

# liblinear penalises the intercept too, and the stochastic solvers stop far from the optimum.
_SOLVERS = ("lbfgs", "newton-cg", "newton-cholesky")
_DEFAULT_TOLERANCE = 1e-4
# On average over the probabilities. A solver that converges is usually within 0.001, though it may
# be far off for the few rows of a rare category.
_LARGEST_SHORTFALL = 0.01


def require_plain_settings(learner: LogisticRegression) -> None:
    """Up to scikit-learn 1.7 `penalty` names the penalty, and from 1.8 `l1_ratio` does."""
    is_ridge = getattr(learner, "penalty", "l2") in ("l2", "deprecated") and not learner.l1_ratio
    if not (is_ridge and isinstance(learner.C, float | int | np.number) and 0 < learner.C < np.inf):
        raise NoEngineError("LogisticRegression has an engine only with an L2 penalty")
    if learner.solver not in _SOLVERS:
        raise NoEngineError(f"solver must be one of {', '.join(_SOLVERS)}, not {learner.solver!r}")
    if learner.class_weight is not None:
        raise NoEngineError("no engine takes class_weight")
    if getattr(learner, "multi_class", "auto") not in ("auto", "deprecated"):
        raise NoEngineError("no engine takes multi_class")
    if learner.tol > _DEFAULT_TOLERANCE:
        raise NoEngineError(f"tol={learner.tol} stops short of the optimum")


def require_optimum(engine: LogisticEngine) -> None:
    """Refuse if the learner's own fit on the old rows does not reach the engine's optimum."""
    learner = clone(engine.estimator)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        learner.fit(engine.features, engine.optimum.problem.codes)
    shortfall = np.abs(learner.predict_proba(engine.features) - engine.optimum.probabilities).mean()
    if np.max(learner.n_iter_) >= learner.max_iter or shortfall > _LARGEST_SHORTFALL:
        raise NoEngineError(
            "LogisticRegression stops short of its optimum: scale the features, or raise max_iter"
        )
