"""The tables that a linear engine takes on, and the error that it may make."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from .....data import Matrix
from .._engine import NoEngineError, TooLargeError

# The square root of a float's precision: an engine that could lose more than half of the digits
# steps aside.
LARGEST_ERROR = 1.5e-8
# How many numbers go into one matrix product: 32 MB, enough for BLAS to run at full speed.
PRODUCT_CELLS = 1 << 22

_BYTES_PER_CELL = 8
_SPARSE_CELL_LIMIT = 200_000_000  # a sparse table that is over 1.6 GB when dense is refitted
_WORKING_CELL_LIMIT = 200_000_000  # 1.6 GB, beside the user's own table
_COPIES_OF_SPARSE = 2  # the dense table, and its coordinates
_COPIES_OF_FACTOR = 8  # an allowance for the factor, its decomposition and LAPACK's workspace
# Between these, squares and their sums stay well within the range of floats, 1e±308.
_SMALLEST_FEATURE = 1e-100
_LARGEST_FEATURE = 1e100


def require_decomposable(features: Matrix) -> None:
    """Refuse a table that is too large to decompose, before any dense copy is made."""
    n_samples, n_features = features.shape
    working_cells = _COPIES_OF_FACTOR * min(n_samples, n_features) * n_features
    if sparse.issparse(features):
        if n_samples * n_features > _SPARSE_CELL_LIMIT:
            raise NoEngineError(f"the sparse features have over {_SPARSE_CELL_LIMIT:,} cells")
        working_cells += _COPIES_OF_SPARSE * n_samples * n_features
    if working_cells > _WORKING_CELL_LIMIT:
        raise TooLargeError(
            f"{n_samples:,} rows of {n_features:,} features (a text column has one for each "
            f"category) need about {_gigabytes(working_cells)} in an exact engine, over its limit "
            f"of {_gigabytes(_WORKING_CELL_LIMIT)}; use the inductive or cross method, or fewer "
            "categories"
        )
    require_ordinary_size(features)


def require_ordinary_size(features: Matrix) -> None:
    """Refuse features whose squares could overflow or underflow."""
    values = features if isinstance(features, np.ndarray) else features.data
    largest = max(values.max(initial=0), -values.min(initial=0))
    if largest > _LARGEST_FEATURE or 0 < largest < _SMALLEST_FEATURE:
        raise NoEngineError(f"the features are as large as {largest:.0e}: scale them")


def _gigabytes(cells: int) -> str:
    return f"{_BYTES_PER_CELL * cells / 1e9:.1f} GB"
