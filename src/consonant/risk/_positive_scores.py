"""One score for each row from any classifier, larger where the positive label is likelier."""

from __future__ import annotations

from collections.abc import Collection, Hashable

import numpy as np
from numpy.typing import ArrayLike

from .._common.arrays import Array
from .._common.protocols import Learner, TableLike, VectorLike
from ..data import as_labels, count_rows, distinct, is_sparse, listed, positions, refuse_times
from ..learners import (
    call,
    decision_table,
    is_precomputed,
    label_columns,
    probabilities,
    trained_labels,
)


def has_only_decision_values(model: object) -> bool:
    return hasattr(model, "decision_function") and not hasattr(model, "predict_proba")


def real_scores(output: ArrayLike | TableLike) -> Array:
    """As floats, which may be infinite but not missing."""
    if is_sparse(output):
        output = output.toarray()
    refuse_times(output, "the model's output")
    try:
        scores = np.array(output, dtype=float, ndmin=1)
    except (TypeError, ValueError) as error:
        raise ValueError(f"expected the model's scores, as numbers with no gaps: {error}") from None
    is_missing = np.isnan(scores)
    if is_missing.any():
        n_missing = np.count_nonzero(is_missing.reshape(len(scores), -1).any(axis=1))
        raise ValueError(f"the model's output is NaN for {n_missing} of {len(scores)} rows")
    return scores


def is_one_score_a_row(model: Learner, X: TableLike) -> bool:
    """Whether X is precomputed, and holds only the positive label's score."""
    return is_precomputed(model) and np.asarray(X).shape[1:] in ((), (1,))


def column_labels(
    model: Learner, X: TableLike, seen: Array, classes: VectorLike | None
) -> tuple[Array, bool]:
    """The label of each of the model's columns, and whether it gives only the last one's."""
    if has_only_decision_values(model):
        return trained_labels(model), False
    return label_columns(model, X, seen, classes)


def label_table(model: Learner, X: TableLike, labels: Array, one_column: bool = False) -> Array:
    """Rows × the model's `labels`: its probabilities, or else its decision values."""
    if not count_rows(X):
        return np.empty((0, len(labels)))
    if not has_only_decision_values(model):
        return probabilities(model, X, labels, one_column)
    return decision_table(real_scores(call(model, "decision_function", X)), len(labels))


def column_for(label: Hashable, table: Array, labels: Array) -> Array:
    """A label that the model has not seen gets the lowest score there is."""
    [position] = positions(labels, [label])
    return table[:, position] if position >= 0 else np.full(len(table), -np.inf)


def with_positive_label(known: Array, pos_label: Hashable | None) -> tuple[Array, int]:
    """All the labels, sorted, and the position of the positive one.

    The rows may lack one of two labels, as when the positive one is rare.
    """
    if known.tolist() in ([0], [1]):
        known = np.array([0, 1]).astype(known.dtype)
    if len(known) == 1 and pos_label is not None:
        known = distinct(known, as_labels([pos_label]))
    if len(known) == 1:
        raise ValueError(f"y has only one class, {listed(known)}: name both labels with classes=")
    if pos_label is None:
        if len(known) > 2:
            raise ValueError(
                f"Only binary classification is supported, but the labels are {listed(known)}:"
                " name one with pos_label=, to flag it against the rest"
            )
        return known, 1
    if isinstance(pos_label, Collection) and not isinstance(pos_label, str | bytes):
        raise TypeError(f"pos_label is one label, not {pos_label!r}: for several, give y.isin(...)")
    [position] = positions(known, [pos_label])
    if position < 0:
        raise ValueError(f"pos_label={pos_label!r} is not among the labels {listed(known)}")
    return known, int(position)
