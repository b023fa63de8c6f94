"""The base class of scores that read a classifier's probabilities."""

from __future__ import annotations

import copy
from typing import Self

import numpy as np

from ..._common.arrays import Array
from ..._common.protocols import Learner, TableLike, VectorLike
from ..._common.saved import Saved
from ...data import as_labels, count_rows, distinct, positions
from ...learners import call, is_booster, label_columns, probabilities, train_classifier
from ._class_nc import ClassNC
from ._wraps_learner import WrapsLearner


class ClassModelNC(WrapsLearner, ClassNC):
    """Base class of scores that read a classifier's probabilities.

    Define `from_probabilities`. This class trains the classifier, and matches its columns to the
    labels. Or define ``nonconformity(X, y)``, and call the trained `model` yourself.

    Parameters
    ----------
    classifier : estimator or "precomputed"
        With "precomputed", X is the matrix of probabilities. For two labels it may be one
        column, the second label's.
    classes : array-like of shape (n_labels,), optional
        The label of each column, where neither a frame's names nor ``classes_`` say it.

    Attributes
    ----------
    classes_ : ndarray of shape (n_labels,)
        The label of each column.

    Examples
    --------
    >>> class Odds(ClassModelNC):
    ...     def from_probabilities(self, table, X):
    ...         return (1 - table) / np.maximum(table, 1e-9)
    >>> Odds("precomputed", classes=["cat", "dog"]).nonconformity([[0.8, 0.2]], ["dog"])
    array([4.])
    """

    saved = Saved(optional=("model_", "classes_", "one_column_", "seen_"))

    # Until they are learnt:
    one_column_: bool = False  # whether the model gives only the second label's probability
    seen_: VectorLike = ()  # the training rows' labels, where those do not name the columns

    def __init__(self, classifier: Learner, *, classes: VectorLike | None = None) -> None:
        self.classifier = classifier
        self.classes = classes

    def fit(
        self, X: TableLike, y: VectorLike, groups: VectorLike | None = None, **fit_params: object
    ) -> Self:
        """Train a copy of the classifier.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            The training rows.
        y : array-like of shape (n_samples,)
            Their labels.
        groups : array-like of shape (n_samples,), optional
            Repeated subjects. The classifier gets them only if it asks, as a grouped search does.
        **fit_params : dict
            Passed to the classifier's `fit`.

        Returns
        -------
        self
            The trained score.
        """
        labels = as_labels(y)
        self.model_ = train_classifier(self.learner, X, labels, groups=groups, **fit_params)
        self.__dict__.pop("classes_", None)  # an earlier fit's
        if self.has_fixed_columns:
            self.seen_ = distinct(labels)
        else:
            self.known_labels(X, labels)
        return self

    def from_probabilities(self, table: Array, X: TableLike) -> Array:
        """Turn probabilities into scores.

        Parameters
        ----------
        table : ndarray of shape (n_samples, n_columns)
            The probabilities, as a copy that may be overwritten. The columns follow ``classes_``.
            There may be one more, of zeros, for all the labels that the classifier has not seen.
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            The rows that they are for.

        Returns
        -------
        ndarray of shape (n_samples, n_columns)
            The score of each column's label.
        """
        raise NotImplementedError(f"{type(self).__name__} must define nonconformity(X, y)")

    def known_labels(self, X: TableLike, y: Array, classes: VectorLike | None = None) -> Array:
        if classes is None:
            classes = getattr(self, "classes", None)  # a subclass's `__init__` need not set it
        if self.has_fixed_columns or not hasattr(self, "classes_"):
            seen = distinct(y, self.seen_)
            self.classes_, self.one_column_ = label_columns(self.model, X, seen, classes)
        return self.classes_

    def label_scores(self, X: TableLike, labels: Array) -> Array:
        classes, table = self._probabilities(X, labels)
        if np.array_equal(labels, classes):
            return self.from_probabilities(table, X)
        return self.from_probabilities(_with_unseen_label(table), X)[:, positions(classes, labels)]

    def label_probabilities(self, X: TableLike, labels: Array) -> Array:
        """Give the classifier's own probabilities.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            The rows.
        labels : ndarray of shape (n_labels,)
            The labels to rate.

        Returns
        -------
        ndarray of shape (n_samples, n_labels)
            0 for a label that it has not seen.
        """
        classes, table = self._probabilities(X, labels)
        return _with_unseen_label(table)[:, positions(classes, labels)]

    def predict_labels(self, X: TableLike, labels: Array) -> Array:
        """Give the point prediction: the classifier's own, or else its likeliest label.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            The rows.
        labels : ndarray of shape (n_labels,)
            The labels that may occur.

        Returns
        -------
        ndarray of shape (n_samples,)
            One label for each row.
        """
        predicted = self._model_prediction(X, labels)
        if predicted is not None:
            return predicted
        classes, table = self._probabilities(X, labels)
        return np.asarray(classes[table.argmax(axis=1)])

    @property
    def has_fixed_columns(self) -> bool:
        """Whether the columns owe nothing to the training rows, which may lack a label."""
        return not self.needs_training or is_booster(self.learner)

    def _with_labels(self, X: TableLike, labels: Array) -> Self:
        """The score, knowing its labels. Scoring must change nothing, so a copy learns them."""
        if hasattr(self, "classes_"):
            return self
        informed = copy.copy(self)
        informed.known_labels(X, labels)
        return informed

    def _probabilities(self, X: TableLike, labels: Array) -> tuple[Array, Array]:
        """The label of each column, and the table."""
        score = self._with_labels(X, labels)
        return score.classes_, probabilities(score.model, X, score.classes_, score.one_column_)

    def _model_prediction(self, X: TableLike, labels: Array) -> Array | None:
        """None where `predict` is absent, or gives probabilities or codes in place of labels."""
        model = self.model
        has_other_output = hasattr(model, "predict_proba") or hasattr(model, "decision_function")
        if not (has_other_output and hasattr(model, "predict")):
            return None
        predicted = np.ravel(call(model, "predict", X))
        codes = positions(labels, predicted)
        if len(codes) != count_rows(X) or (codes < 0).any():
            return None
        return np.asarray(labels[codes])


def _with_unseen_label(probabilities: Array) -> Array:
    """A label that the classifier has not seen is at position −1, where these zeros go."""
    return np.pad(probabilities, [(0, 0), (0, 1)])
