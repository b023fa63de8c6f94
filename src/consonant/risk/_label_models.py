"""A score for every label of a row, from any classifier."""

from __future__ import annotations

from typing import Self, TypeGuard

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import get_tags

from .._common.arrays import Array
from .._common.parts import parts_of
from .._common.protocols import Learner, TableLike
from .._common.saved import Saved
from ..data import count_rows
from ..learners import call, is_booster, train
from ._positive_scores import has_only_decision_values, real_scores


class LabelModels(BaseEstimator):  # type: ignore[misc]
    """The classifier, trained on all labels at once if it can be, and otherwise once for each.

    A label that every training row has, or none, is kept from it, since many refuse such a label.
    """

    saved = Saved(fitted=("models_", "varies_", "constants_"))

    def __init__(self, classifier: Learner) -> None:
        self.classifier = classifier

    def fit(self, X: TableLike, matrix: Array, **fit_params: object) -> Self:
        self.varies_ = matrix.any(axis=0) & ~matrix.all(axis=0)
        columns = matrix[:, self.varies_].astype(int)
        n_columns = columns.shape[1]
        targets = list(columns.T)
        if n_columns and _takes_a_matrix(self.classifier):
            # One column would be read as a vector, so it goes in twice.
            targets = [columns if n_columns > 1 else np.tile(columns, 2)]
        self.models_ = [train(self.classifier, X, target, **fit_params) for target in targets]
        never, always = 0.0, 1.0
        if any(map(has_only_decision_values, self.models_)):
            never, always = -np.inf, np.inf
        self.constants_ = np.where(matrix[0], always, never)
        return self

    def predict_proba(self, X: TableLike) -> Array:
        """Rows × labels. They are decision values if the classifier has only those."""
        table = np.tile(self.constants_, (count_rows(X), 1))
        parts = [label_scores(model, X) for model in self.models_]
        if _takes_a_matrix(self.classifier) and parts:
            table[:, self.varies_] = parts[0][:, : np.count_nonzero(self.varies_)]
        elif parts:
            table[:, self.varies_] = np.column_stack([part[:, -1] for part in parts])
        return table


def _takes_a_matrix(classifier: Learner) -> bool:
    """A search does not pass on the tags of a model that takes nothing else."""
    if not hasattr(classifier, "__sklearn_tags__"):
        return False
    tags = get_tags(classifier)
    if tags.classifier_tags is not None and tags.classifier_tags.multi_label:
        return True
    estimators = (part for part in parts_of(classifier) if isinstance(part, BaseEstimator))
    return any(not get_tags(part).target_tags.single_output for part in estimators)


def label_scores(model: Learner, X: TableLike) -> Array:
    """A trained model's output, as rows × columns."""
    if has_only_decision_values(model):
        method = "decision_function"
    elif hasattr(model, "predict_proba"):
        method = "predict_proba"
    elif is_booster(model) or not hasattr(model, "fit"):
        method = "predict"
    else:
        raise TypeError(
            f"{type(model).__name__} has neither predict_proba nor decision_function; if it wraps"
            " a classifier that has one, pass that classifier itself"
        )
    output = call(model, method, X)
    if is_table_a_label(output):
        output = presence_columns(output, getattr(model, "classes_", None))
    return real_scores(output).reshape(count_rows(X), -1)


def is_table_a_label(output: object) -> TypeGuard[list[Array]]:
    """Whether it is a list of tables, one for each label, as a forest's `predict_proba` gives."""
    return isinstance(output, list) and len(output) > 0 and np.ndim(output[0]) == 2


def presence_columns(tables: list[Array], classes: list[Array] | None = None) -> Array:
    """Rows × labels, from each label's table of (absent, present).

    A table of one column is for a label that was constant in training. The model's `classes` say
    at which value; without them it is taken as never present.
    """
    columns = []
    for position, table in enumerate(map(np.asarray, tables)):
        if table.shape[1] > 2:
            raise ValueError(
                f"a label is present or absent, but one has {table.shape[1]} columns of"
                " probabilities"
            )
        has_presence = table.shape[1] == 2 or (classes is not None and classes[position][0] == 1)
        columns.append(table[:, -1] if has_presence else np.zeros(len(table)))
    return np.column_stack(columns)
