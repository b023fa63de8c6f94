"""The named columns of a pandas, polars or Arrow frame, through narwhals."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import Any, TypeAlias

import narwhals as nw
import numpy as np

from ..._common.protocols import TableLike
from ..values._labels import listed
from ._pandas import is_pandas, is_true_pandas_frame

# The parameter is the wrapped library's own type.
Frame: TypeAlias = nw.DataFrame[Any]
Series: TypeAlias = nw.Series[Any]


def as_frame(X: object) -> Frame | None:
    """X as a narwhals frame, or None when it is not a frame."""
    if isinstance(X, np.ndarray | list):  # the commonest cases, without narwhals' slower search
        return None
    wrapped = nw.from_native(X, eager_only=True, pass_through=True)
    return wrapped if isinstance(wrapped, nw.DataFrame) else None


def require_frame(X: object) -> Frame:
    """`as_frame`, where nothing but a frame will do."""
    frame = as_frame(X)
    if frame is None:
        raise TypeError(f"expected a frame, not {type(X).__name__}")
    return frame


def frame_columns(X: object) -> Iterator[Series]:
    """Each column of a frame; none if X is not a frame."""
    frame = as_frame(X)
    return iter(()) if frame is None else frame.iter_columns()


def column_names(X: object) -> list[Hashable] | None:
    """The names of a frame's columns, which in pandas need not be text."""
    # Wrapping costs more than a small model's answer. It is what refuses a repeated name, though.
    if is_true_pandas_frame(X) and X.columns.is_unique:
        return list(X.columns.tolist())
    frame = as_frame(X)
    return None if frame is None else list(frame.columns)


def column_kinds(X: object) -> list[str] | None:
    """For each column of a frame: "number", "date", "boolean" or "text"."""
    frame = as_frame(X)
    return None if frame is None else [_kind(dtype) for dtype in frame.schema.dtypes()]


def _kind(dtype: nw.dtypes.DType) -> str:
    if dtype == nw.Boolean:
        return "boolean"
    if dtype.is_numeric():
        return "number"
    return "date" if dtype.is_temporal() else "text"


def select_columns(X: TableLike, names: Sequence[Hashable]) -> TableLike:
    """A frame of X's own type, with these columns in this order."""
    selected: TableLike
    if is_pandas(X):
        selected = X[list(names)]
    else:
        selected = require_frame(X).select([str(name) for name in names]).to_native()
    return selected


def with_columns(X: TableLike, expected: Sequence[Hashable] | None) -> TableLike:
    """A frame with the columns that it had in fit, in their order.

    Anything else is left as it is.
    """
    if expected is None:
        return X
    names = column_names(X)
    if names is None or names == expected:
        return X
    absent = sorted(set(expected) - set(names), key=str)
    if absent:
        raise ValueError(f"X lacks the column {listed(absent)}, which it had in fit")
    return select_columns(X, expected)
