"""Rows of X, whatever X is: an array, a frame, a sparse matrix or a list. The type is kept."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sized
from typing import TypeGuard, TypeVar, overload

import numpy as np
from scipy import sparse

from ..._common.arrays import Array
from ..._common.protocols import FitParams, TableLike
from ._frames import as_frame
from ._pandas import is_pandas

T = TypeVar("T")


def is_sparse(X: object) -> TypeGuard[sparse.csr_matrix]:
    """``scipy.sparse.issparse``, in a form that a type checker can follow."""
    return bool(sparse.issparse(X))


def indexable(X: object) -> TableLike:
    """X in a form whose rows can be selected."""
    if isinstance(X, np.ndarray):  # the commonest case, without the slower tests
        return X
    if is_sparse(X):
        compressed: TableLike = X.tocsr()
        return compressed
    if isinstance(X, tuple | range):
        return list(X)
    if isinstance(X, str | bytes | dict) or not (hasattr(X, "__len__") or hasattr(X, "__array__")):
        raise ValueError(f"X must be an array, a frame or a list of rows, not {type(X).__name__}")
    return X if _is_subscriptable(X) else np.asarray(X)


def _is_subscriptable(X: object) -> TypeGuard[TableLike]:
    return hasattr(X, "__getitem__")


def count_rows(X: Sized) -> int:
    """``len``, which a sparse matrix refuses."""
    return int(X.shape[0]) if hasattr(X, "shape") else len(X)


@overload
def take_rows(X: Array, rows: Array) -> Array: ...
@overload
def take_rows(X: TableLike, rows: Array) -> TableLike: ...
def take_rows(X: TableLike, rows: Array) -> TableLike:
    """The rows at these positions."""
    taken: TableLike
    if is_pandas(X):
        taken = X.iloc[rows]
    elif isinstance(X, list):
        taken = [X[row] for row in rows]
    else:
        frame = as_frame(X)
        taken = X[rows] if frame is None else frame[rows].to_native()
    return taken


def snapshot(X: T) -> T:
    """A copy that later changes to the caller's X do not reach."""
    copied: T = X.copy() if hasattr(X, "copy") else copy.copy(X)
    return copied


def take_params(fit_params: Mapping[str, object], rows: Array, n_samples: int) -> FitParams:
    """Fit parameters, with those that hold one value a row cut to `rows`."""
    return {
        name: take_rows(indexable(value), rows) if is_per_row(value, n_samples) else value
        for name, value in fit_params.items()
    }


def is_per_row(value: object, n_samples: int) -> bool:
    """Whether a fit parameter holds one value for each row."""
    if not isinstance(value, Sized) or isinstance(value, str | dict):
        return False
    return len(value) == n_samples
