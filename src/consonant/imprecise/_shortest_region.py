"""The shortest region that has enough mass under each of several densities."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from .._common.arrays import Array
from ._intervals import Intervals

_FIRST_CELLS = 400
_ROUNDS = 9


def shortest_region(distributions: Sequence[Any], alpha: float) -> Intervals:
    """Choose shares of small cells by linear programming, and subdivide the cells at the region's
    ends.

    The cells' masses come from the distribution functions, so the region is valid on any grid.
    """
    if alpha == 0:
        low, high = np.transpose([one.support() for one in distributions])
        return Intervals.merged(low[None], high[None])
    if alpha == 1:
        return Intervals.one(np.nan, np.nan)
    tail = np.geomspace(min(alpha, 1e-3) * 1e-6, 1 / _FIRST_CELLS, 30)
    middle = np.linspace(0, 1, _FIRST_CELLS + 1)
    edges = np.concatenate(
        [[*one.ppf(tail), *one.ppf(middle), *one.isf(tail)] for one in distributions]
    )
    edges = np.unique(edges[np.isfinite(edges)])
    for _ in range(_ROUNDS):
        share, cells = _shares(distributions, edges, alpha), edges
        mixed = np.abs(np.diff(share, prepend=0, append=0)) > 1e-6
        # Neighbours too, since a finer grid may move an end across a cell's edge.
        near = np.convolve(mixed[:-1] | mixed[1:], np.ones(3), "same") > 0
        edges = np.union1d(edges, np.linspace(edges[:-1][near], edges[1:][near], 6))
    used = share > 1e-9
    return Intervals.merged(cells[None, :-1][:, used], cells[None, 1:][:, used])


def _shares(distributions: Sequence[Any], edges: Array, alpha: float) -> Array:
    """How much of each cell the shortest region takes."""
    widths = np.diff(edges)
    centres = (edges[:-1] + edges[1:]) / 2
    masses = np.array([np.diff(one.cdf(edges)) for one in distributions])
    # In a tiny cell that difference is mostly rounding error, and the density is nearly constant.
    masses = np.where(masses < 1e-5, [widths * one.pdf(centres) for one in distributions], masses)
    # The unknowns are masses, not shares, so that the solver weighs tiny cells as it does large
    # ones.
    most = np.maximum(masses.max(axis=0), 1e-300)
    # On a plateau any cells would do; a slight pull toward the middle keeps the choice in one
    # piece.
    distance = np.abs(centres - np.average(centres, weights=most))
    cost = widths / most * (1 + 1e-6 * distance.argsort().argsort() / len(distance))
    cost = np.minimum(cost / np.median(cost), 1e12)
    result = linprog(
        1e4 * cost,
        A_ub=sparse.csr_matrix(-masses / most),
        b_ub=np.full(len(masses), -1e4 * min(1 - alpha + 1e-10, 1 - alpha * 0.999)),
        bounds=np.column_stack([np.zeros(len(most)), 1e4 * most]),
    )
    if not result.success:
        raise ArithmeticError(f"no shortest region was found: {result.message}")
    return np.asarray(result.x / (1e4 * most))
