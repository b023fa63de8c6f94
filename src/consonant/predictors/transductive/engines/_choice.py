"""Which engine, if any, gives the same answer as refitting a score."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import ElasticNet, Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.pipeline import Pipeline

from ...._common.protocols import Learner, Transformer
from ....nonconformity import (
    AbsError,
    AbsErrorKNN,
    ClassModelNC,
    InverseProbability,
    KNNDistance,
    KNNFraction,
    ProbabilityMargin,
    Score,
)
from ._engine import Engine, NoEngineError, UpdatableEngine
from ._follower import Follower
from .linear import KernelRidgeEngine, LassoEngine, RidgeEngine, RidgeFollower
from .logistic import (
    LogisticEngine,
    LogisticFollower,
    LogisticMarginEngine,
    require_plain_settings,
)
from .neighbours import (
    KNNDistanceEngine,
    KNNDistanceFollower,
    KNNFractionEngine,
    KNNFractionFollower,
    KNNRegressionEngine,
    KNNRegressionFollower,
)

# Everything here goes by exact type, since a subclass may fit in its own way.
_ENGINE_FOR_LEARNER: dict[type, type[Engine]] = {
    LinearRegression: RidgeEngine,
    Ridge: RidgeEngine,
    KernelRidge: KernelRidgeEngine,
    Lasso: LassoEngine,
    ElasticNet: LassoEngine,
}
_FOLLOWERS: dict[type[Engine], type[Follower[Engine]]] = {
    RidgeEngine: RidgeFollower,
    LogisticEngine: LogisticFollower,
    LogisticMarginEngine: LogisticFollower,
    KNNDistanceEngine: KNNDistanceFollower,
    KNNFractionEngine: KNNFractionFollower,
    KNNRegressionEngine: KNNRegressionFollower,
}
_DIRECT_SOLVERS = ("auto", "svd", "cholesky")
_ITERATIVE_SOLVERS = ("lsqr", "sparse_cg", "sag", "saga")


@dataclass(frozen=True)
class Match:
    """A score taken apart: the estimator that an engine stands in for, and what comes before it."""

    engine: type[Engine]
    estimator: BaseEstimator
    transformer: Transformer | None
    insisted: bool = False  # whether the user asked for ``method="exact"``

    @property
    def follower(self) -> type[Follower[Engine]] | None:
        return _FOLLOWERS.get(self.engine)


def match_for(score: Score, insisted: bool) -> Match:
    """Raises NoEngineError, with the reason, if no engine applies."""
    match = _match(score)
    if type(score) is AbsError:
        _require_plain_parameters(match.estimator)
    return replace(match, insisted=insisted)


def can_update(score: Score) -> bool:
    """Say whether a score has an engine that takes more rows without starting again.

    Parameters
    ----------
    score : Score
        Fitted or not.

    Returns
    -------
    bool
        True for ridge, least squares, logistic regression, and the neighbour engines.
    """
    try:
        return issubclass(_match(score).engine, UpdatableEngine)
    except NoEngineError:
        return False


def _match(score: Score) -> Match:
    if type(score) is AbsError:
        return _match_learner(score.learner)
    if type(score) is InverseProbability:
        return _match_classifier(score, LogisticEngine)
    if type(score) is ProbabilityMargin:
        return _match_classifier(score, LogisticMarginEngine)
    if type(score) is KNNDistance:
        return Match(KNNDistanceEngine, score, score.preprocessor())
    if type(score) is KNNFraction:
        return Match(KNNFractionEngine, score, score.preprocessor())
    if type(score) is AbsErrorKNN:
        if score.average or score.variance:
            raise NoEngineError("AbsErrorKNN has an engine only without average and variance")
        return Match(KNNRegressionEngine, score, score.preprocessor())
    raise NoEngineError(
        "there are engines for AbsError, AbsErrorKNN, InverseProbability, ProbabilityMargin, "
        f"KNNDistance and KNNFraction, not {type(score).__name__}"
    )


def _match_learner(learner: Learner) -> Match:
    transformer, estimator = _split_pipeline(learner)
    if type(estimator) not in _ENGINE_FOR_LEARNER:
        names = ", ".join(kind.__name__ for kind in _ENGINE_FOR_LEARNER)
        raise NoEngineError(f"AbsError has engines for {names}, not {type(estimator).__name__}")
    if getattr(estimator, "positive", False):
        raise NoEngineError("positive=True constrains the fit")
    return Match(_ENGINE_FOR_LEARNER[type(estimator)], estimator, transformer)


def _match_classifier(score: ClassModelNC, engine: type[Engine]) -> Match:
    transformer, estimator = _split_pipeline(score.learner)
    if type(estimator) is not LogisticRegression:
        raise NoEngineError(
            f"{type(score).__name__} has an engine for LogisticRegression, "
            f"not {type(estimator).__name__}"
        )
    if score.classes is not None:
        raise NoEngineError("no engine takes the score's own classes")
    require_plain_settings(estimator)
    return Match(engine, estimator, transformer)


def _split_pipeline(estimator: BaseEstimator) -> tuple[Transformer | None, BaseEstimator]:
    """All the steps before the last as one transformer, and the last. Pipelines may be nested."""
    steps = []
    while type(estimator) is Pipeline:
        *before, estimator = (step for _, step in estimator.steps)
        steps += [step for step in before if step is not None and step != "passthrough"]
    if not steps:
        return None, estimator
    if len(steps) == 1:
        return steps[0], estimator
    return Pipeline([(str(number), step) for number, step in enumerate(steps)]), estimator


def _require_plain_parameters(learner: BaseEstimator) -> None:
    """Anything else goes to the learner's own `fit`, which knows what to make of it or refuses."""
    penalty = np.ravel(getattr(learner, "alpha", 0.0))
    is_one_number = penalty.dtype.kind in "iuf" and penalty.shape == (1,)
    if not (is_one_number and 0 <= penalty[0] < np.inf):
        raise NoEngineError(f"alpha must be one number of at least 0, not {learner.alpha!r}")
    if not 0 <= getattr(learner, "l1_ratio", 1) <= 1:
        raise NoEngineError(f"l1_ratio must lie between 0 and 1, not {learner.l1_ratio!r}")
    if not isinstance(getattr(learner, "fit_intercept", True), bool | np.bool_):
        raise NoEngineError(f"fit_intercept must be True or False, not {learner.fit_intercept!r}")
    if type(learner) is Ridge and not _solves_in_full(learner):
        raise NoEngineError(f"solver={learner.solver!r} may stop short of the ridge solution")


def _solves_in_full(ridge: Ridge) -> bool:
    if ridge.solver in _ITERATIVE_SOLVERS:
        return ridge.max_iter is None
    return ridge.solver in _DIRECT_SOLVERS
