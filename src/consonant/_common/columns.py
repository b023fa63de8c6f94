"""A table's columns as arrays, and a fingerprint of each row."""

import hashlib
from typing import Any

import numpy as np
from scipy import sparse

from .arrays import Array
from .labels import distinct, missing, positions
from .rows import as_frame


def columns(X: Any) -> list[Array]:
    """Numbers as floats with NaN for gaps; anything else as objects with None for gaps."""
    frame = as_frame(X)
    if frame is not None:
        return [
            _typed(column.to_numpy(), column.dtype.is_numeric()) for column in frame.iter_columns()
        ]
    table = np.asarray(X)
    if table.dtype.kind == "U":
        table = np.asarray(X, dtype=object)
    return [
        _typed(column, False)
        for column in table.reshape(
            len(table), -1 if len(table) else int(np.prod(table.shape[1:]))
        ).T
    ]


def _typed(column: Array, numeric: bool) -> Array:
    if column.dtype.kind in "iufb":
        return column.astype(float)
    gaps = missing(column)
    if column.dtype.kind in "mM":
        seconds = column.astype(f"{column.dtype.kind}8[s]").astype(float)
        return np.where(gaps, np.nan, seconds / 86_400)
    if numeric or all(isinstance(value, int | float | np.number) for value in column[~gaps]):
        return np.where(gaps, np.nan, column).astype(float)
    return np.where(gaps, np.array(None), column.astype(object))


def fingerprints(X: Any, seed: int = 0) -> Array:
    """64 random-looking bits for each row, which depend on its contents and the seed alone."""
    if sparse.issparse(X):
        cells = X.tocoo()
        keys = np.zeros(X.shape[0], dtype=np.uint64)
        terms = _mix(_mix(_bits(cells.data.astype(float))) + cells.col.astype(np.uint64))
        np.add.at(keys, cells.row, terms * (cells.data != 0))
        return _mix(keys + np.uint64(seed))
    keys = np.full(len(X), seed, dtype=np.uint64)
    for column in columns(X):
        keys = _mix(_mix(keys) + _bits(column))
    return keys


def content_order(keys: Array, y: Array) -> Array:
    """An order of rows that their fingerprints and outcomes alone decide."""
    return np.lexsort((y if y.dtype.kind == "f" else positions(distinct(y), y), keys))


def _bits(column: Array) -> Array:
    if column.dtype.kind == "f":
        return np.where(np.isnan(column), 0, (column + 0.0).view(np.uint64) + np.uint64(1))
    digests = (
        bytes(8) if value is None else hashlib.blake2b(str(value).encode(), digest_size=8).digest()
        for value in column
    )
    return np.frombuffer(b"".join(digests), dtype="<u8")


def _mix(keys: Array) -> Array:
    """The SplitMix64 finaliser."""
    keys = keys + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        keys = (keys ^ (keys >> np.uint64(shift))) * np.uint64(factor)
    return np.asarray(keys ^ (keys >> np.uint64(31)))
