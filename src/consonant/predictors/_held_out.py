"""Scoring rows that a score was not trained on."""

from typing import Any

import numpy as np

from .._common.arrays import Array
from .._common.rows import count_rows
from ..nonconformity._base import checked, overridden, score_labels, summarise


def held_out_scores(score: Any, X: Any, y: Array, labels: bool) -> Array:
    """Each row's score, in the form that new rows are later compared with."""
    scores = checked(score.nonconformity(X, y) if labels else summarise(score, X).covering_score(y))
    if scores.shape != y.shape:
        raise ValueError(f"nonconformity must give one score a row, not shape {scores.shape}")
    return scores


def best_labels(score: Any, X: Any, labels: Array) -> Array:
    """The point prediction. Under a user's own formula, that is the best-scoring label."""
    if overridden(score, "predict_labels") or not count_rows(X):
        return np.asarray(labels[score_labels(score, X, labels).argmin(axis=1)])
    return np.asarray(score.predict_labels(X, labels))
