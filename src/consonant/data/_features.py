"""A transformer's output as a matrix of numbers."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from scipy import sparse
from sklearn.base import TransformerMixin
from sklearn.frozen import FrozenEstimator

from .._common.arrays import Array
from .._common.protocols import TableLike
from .containers._rows import is_sparse

# Floats of shape (n_samples, n_features).
Matrix: TypeAlias = Array | sparse.csr_matrix


def as_features(table: TableLike) -> Matrix:
    """A transformer's output as a matrix of finite floats."""
    features = table.tocsr() if is_sparse(table) else np.asarray(table)
    if features.dtype.kind == "c":
        raise ValueError("Complex data not supported")
    if features.dtype.kind in "mM":
        raise ValueError("the features hold dates or durations: put a TableEncoder first")
    features = features.astype(float, copy=is_sparse(table))
    if features.ndim != 2:
        raise ValueError(
            f"expected a table of features, not shape {features.shape}. Reshape your data"
        )
    if not features.shape[1]:
        raise ValueError(
            f"X has 0 feature(s) (shape={features.shape}) while a minimum of 1 is required."
        )
    stored_values = features.data if is_sparse(features) else features
    if not np.isfinite(stored_values).all():
        raise ValueError("the features hold NaN or infinity")
    return features


def dense(features: Matrix) -> Array:
    """The features, written out in full if they are sparse."""
    return features if isinstance(features, np.ndarray) else np.asarray(features.toarray())


def fit_features(transformer: TransformerMixin, X: TableLike, y: Array | None) -> Matrix:
    """Fit the transformer in place, and give its output for these rows."""
    if isinstance(transformer, FrozenEstimator):  # which has no `fit_transform`
        return as_features(transformer.transform(X))
    return as_features(transformer.fit_transform(X, y))


def append_features(features: Matrix, columns: Array) -> Matrix:
    """The features, with more columns on their right. Sparse ones stay sparse."""
    if isinstance(features, np.ndarray):
        return np.hstack([features, columns])
    return sparse.hstack([features, columns], format="csr")
