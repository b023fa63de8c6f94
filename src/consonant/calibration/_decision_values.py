"""The score of a classifier that has a ``decision_function`` and no probabilities."""

from __future__ import annotations

import numpy as np

from .._common.arrays import Array
from .._common.protocols import TableLike, VectorLike
from ..data import count_rows, positions
from ..learners import call, decision_table, model_output, trained_labels
from ..nonconformity import ClassModelNC


class DecisionValues(ClassModelNC):
    """Minus each label's decision value, as of a support vector machine."""

    def known_labels(self, X: TableLike, y: Array, classes: VectorLike | None = None) -> Array:
        self.classes_ = trained_labels(self.model)
        return self.classes_

    def label_scores(self, X: TableLike, labels: Array) -> Array:
        classes = trained_labels(self.model)
        if len(classes) == 1:  # there is no boundary
            values = np.zeros((count_rows(X), 1))
        else:
            values = model_output(call(self.model, "decision_function", X))
        values = decision_table(values, len(classes))
        # A label that the classifier has not seen is at position −1, where this column goes.
        scores = np.pad(-values, [(0, 0), (0, 1)], constant_values=np.inf)
        return scores[:, positions(classes, labels)]

    def predict_labels(self, X: TableLike, labels: Array) -> Array:
        return np.asarray(labels[self.label_scores(X, labels).argmin(axis=1)])
