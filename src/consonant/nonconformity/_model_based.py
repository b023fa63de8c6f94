"""Base classes of the scores that wrap one learner."""

from typing import Any, Self

import numpy as np

from .._common.arrays import Array
from .._common.labels import as_labels, distinct, positions
from ._base import ClassNC, RegrNC, Score
from ._learners import (
    already_trained,
    is_precomputed,
    name_columns,
    predictions,
    probabilities,
    train,
    train_classifier,
)
from ._summaries import Band, Summary


class WrapsLearner(Score):
    classifier: Any

    @property
    def learner(self) -> Any:
        """The untrained learner."""
        return self.classifier

    @property
    def model(self) -> Any:
        """The trained learner: the copy that `fit` made, or one that was passed trained."""
        return self.model_ if "model_" in vars(self) else already_trained(self.learner)

    @model.setter
    def model(self, model: Any) -> None:
        self.model_ = model

    @property
    def needs_training(self) -> bool:
        return not is_precomputed(self.learner)


class ClassModelNC(WrapsLearner, ClassNC):
    """Base class of scores that read a classifier's probabilities.

    Define `from_probabilities`, or ``nonconformity(X, y)`` with the help of `model`.

    Parameters
    ----------
    classifier : estimator or "precomputed"
        With "precomputed", X is the matrix of probabilities.
    classes : sequence, optional
        The label of each column, where neither a frame's names nor ``classes_`` say it.
    """

    def __init__(self, classifier: Any, *, classes: Any = None) -> None:
        self.classifier = classifier
        self.classes = classes

    def fit(self, X: Any, y: Any, **fit_params: Any) -> Self:
        """Train a copy of the classifier."""
        y = as_labels(y)
        self.model_ = train_classifier(self.learner, X, y, **fit_params)
        self.__dict__.pop("classes_", None)
        if self.needs_training:
            self.known_labels(X, y)
        else:
            self.seen_ = distinct(y)
        return self

    def from_probabilities(self, table: Array, X: Any) -> Array:
        """Rows × labels of scores, from rows × labels of probabilities."""
        raise NotImplementedError(f"{type(self).__name__} must define nonconformity(X, y)")

    def known_labels(self, X: Any, y: Array, classes: Any = None) -> Array:
        classes = getattr(self, "classes", None) if classes is None else classes
        if "classes_" not in vars(self) or not self.needs_training:
            self.classes_ = name_columns(
                self.model, X, distinct(y, vars(self).get("seen_", [])), classes
            )
        return self.classes_

    def label_scores(self, X: Any, labels: Array) -> Array:
        """Rows × labels. A label that the classifier has not seen has probability 0."""
        classes = self.classes_ if "classes_" in vars(self) else self.known_labels(X, labels)
        table = probabilities(self.model, X, classes)
        if np.array_equal(labels, classes):
            return self.from_probabilities(table, X)
        padded = np.pad(table, [(0, 0), (0, 1)])
        return self.from_probabilities(padded, X)[:, positions(classes, labels)]

    def predict_labels(self, X: Any, labels: Array) -> Array:
        """The classifier's own prediction."""
        if hasattr(self.model, "predict"):
            return np.asarray(self.model.predict(X))
        return np.asarray(self.classes_[probabilities(self.model, X, self.classes_).argmax(axis=1)])


class RegrModelNC(WrapsLearner, RegrNC):
    """Base class of scores ``|y − ŷ| / norm(x)`` around a regressor's prediction ŷ.

    Define `norm`, or ``nonconformity(X, y)`` and ``predict(X, nc)`` with the help of `model`.

    Parameters
    ----------
    classifier : estimator or "precomputed"
        The regressor. With "precomputed", X is the vector of predictions.
    """

    def __init__(self, classifier: Any) -> None:
        self.classifier = classifier

    def fit(self, X: Any, y: Any, **fit_params: Any) -> Self:
        """Train a copy of the regressor."""
        self.model_ = train(self.learner, X, np.asarray(y, dtype=float), **fit_params)
        return self

    def norm(self, X: Any) -> Any:
        """The positive divisor of each row's error."""
        return 1.0

    def summarise(self, X: Any) -> Summary:
        return Band.around(predictions(self.model, X), self.norm(X))
