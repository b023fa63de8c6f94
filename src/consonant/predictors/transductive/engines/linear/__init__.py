"""Engines for the absolute residuals of linear learners.

Read `_rank_one` first: ridge and kernel ridge both rest on it, and the lasso is ridge piece by
piece. `_brackets` makes ridge's regions fast, and `_all_rows` is its slow route for hard tables.
`_ridge_follower` takes ridge behind a scaler.
"""

from ._kernel_ridge import KernelRidgeEngine
from ._lasso import LassoEngine
from ._least_squares import triangular_inverse
from ._limits import LARGEST_ERROR, require_ordinary_size
from ._ridge import RidgeEngine
from ._ridge_follower import RidgeFollower

__all__ = [
    "LARGEST_ERROR",
    "KernelRidgeEngine",
    "LassoEngine",
    "RidgeEngine",
    "RidgeFollower",
    "require_ordinary_size",
    "triangular_inverse",
]
