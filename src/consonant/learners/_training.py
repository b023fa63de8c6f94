"""Training the user's learners."""

from __future__ import annotations

import copy
from typing import Self, TypeVar

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.utils.validation import check_is_fitted

from .._common.arrays import Array
from .._common.parts import library_of
from .._common.protocols import Learner, TableLike
from .._common.saved import Saved
from ..data import count_rows, distinct, positions
from ._routing import fit_arguments

LearnerT = TypeVar("LearnerT", bound=Learner)

# What the boosting libraries' `train` functions return.
_BOOSTERS = {("lightgbm", "Booster"), ("xgboost", "Booster"), ("catboost", "CatBoost")}


class OneLabel(BaseEstimator):  # type: ignore[misc]
    """What any classifier should learn from rows that all have one label."""

    saved = Saved(fitted=("classes_",))

    def fit(self, X: TableLike, y: Array) -> Self:
        self.classes_ = y[:1]
        return self

    def predict_proba(self, X: TableLike) -> Array:
        return np.ones((count_rows(X), 1))


class Renumbered(BaseEstimator):  # type: ignore[misc]
    """Any labels, for a classifier that takes only 0, 1, 2 and so on, such as XGBoost's."""

    saved = Saved(fitted=("classes_", "model_"))

    def __init__(self, classifier: BaseEstimator) -> None:
        self.classifier = classifier

    def fit(self, X: TableLike, y: Array, **fit_params: object) -> Self:
        self.classes_ = distinct(y)
        self.model_ = train(self.classifier, X, positions(self.classes_, y), **fit_params)
        return self

    def predict_proba(self, X: TableLike) -> Array:
        return np.asarray(self.model_.predict_proba(X))

    def predict(self, X: TableLike) -> Array:
        codes = np.ravel(self.model_.predict(X)).astype(np.intp)
        return np.asarray(self.classes_[codes])


def is_precomputed(learner: object) -> bool:
    """Whether the learner is "precomputed", so that X is its output. Other text is refused."""
    if isinstance(learner, str) and learner != "precomputed":
        raise ValueError(f'expected an estimator or "precomputed", not {learner!r}')
    return isinstance(learner, str)


def is_booster(learner: object) -> bool:
    """Whether this is a trained LightGBM, XGBoost or CatBoost model that is not an estimator."""
    return (library_of(learner), type(learner).__name__) in _BOOSTERS


def is_trained_for_good(learner: object) -> bool:
    """Whether `train` leaves the learner as it is."""
    return isinstance(learner, FrozenEstimator) or is_booster(learner)


def untrained_copy(learner: LearnerT) -> LearnerT:
    """A clone, or a deep copy of what cannot be cloned."""
    try:
        untrained: LearnerT = clone(learner, safe=False)
    except RuntimeError:  # CatBoost changes `cat_features` as it stores them, which clone forbids
        return copy.deepcopy(learner)
    return untrained


def train(learner: LearnerT, X: TableLike, y: Array, **fit_params: object) -> LearnerT:
    """A fitted copy of the learner. Of the `fit_params`, it gets `groups` only if it asks."""
    if is_precomputed(learner) or is_booster(learner):
        return learner
    if not hasattr(learner, "fit"):
        raise TypeError(
            f"{type(learner).__name__} has no fit method; "
            "for a model that is trained already, call calibrate(X, y) in place of fit"
        )
    model = untrained_copy(learner)
    model.fit(X, y, **fit_arguments(model, fit_params))
    return model


def train_classifier(learner: Learner, X: TableLike, y: Array, **fit_params: object) -> Learner:
    """As `train`, for any labels: just one, or ones that the learner cannot take as they are."""
    if is_trained_for_good(learner) or not hasattr(learner, "fit"):
        return train(learner, X, y, **fit_params)
    if (y == y[0]).all():
        return OneLabel().fit(X, y)
    # The labels themselves go first, since settings such as `class_weight` name them.
    try:
        return train(learner, X, y, **fit_params)
    except Exception as refusal:  # libraries differ in what they raise
        if are_codes(distinct(y)):
            raise
        try:
            return Renumbered(learner).fit(X, y, **fit_params)
        except Exception as failure:
            raise failure from refusal


def are_codes(labels: Array) -> bool:
    """Whether the labels are 0, 1, 2 and so on, in that order."""
    return bool(labels.tolist() == list(range(len(labels))))


def already_trained(learner: LearnerT) -> LearnerT:
    """The learner itself, for `calibrate` without `fit`."""
    if is_surely_untrained(learner):
        raise not_trained(learner)
    return learner


def is_surely_untrained(learner: object) -> bool:
    """Only scikit-learn's own estimators are sure to show it. Others have to be tried."""
    return library_of(learner) == "sklearn" and looks_untrained(learner)


def looks_untrained(learner: object) -> bool:
    """Whether this is an estimator in scikit-learn's style that shows no sign of a fit."""
    if not (hasattr(learner, "__sklearn_tags__") and hasattr(learner, "fit")):
        return False
    # What `check_is_fitted` most often goes by, found without first building the estimator's tags.
    has_learnt = "n_features_in_" in getattr(learner, "__dict__", ())
    if has_learnt and not hasattr(learner, "__sklearn_is_fitted__"):
        return False
    try:
        check_is_fitted(learner)
    except NotFittedError:
        return True
    return False


def not_trained(learner: object) -> NotFittedError:
    return NotFittedError(
        f"{type(learner).__name__} is not trained: call fit(X, y) first, or pass a trained model"
    )
