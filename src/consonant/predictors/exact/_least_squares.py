"""Penalised least squares with an unpenalised intercept, kept as a triangular factor."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.linalg import solve_triangular

from ..._common.arrays import Array
from ._affine import rounding_noise

_RANK_TOLERANCE = 1e-13
_WIDEST_SQUARE = 300
_NO_SLACK = 1e-10


@dataclass(frozen=True)
class Projection:
    """Rows as the fit sees them. With C the penalised inverse Gram matrix, x_iᵀCx is the dot
    product of `coordinates` and xᵀCx is `leverage`, wherever a row is `regular`."""

    prediction: Array
    coordinates: Array
    leverage: Array
    regular: Array


@dataclass(frozen=True)
class LeastSquares:
    """`factor` is R in the QR decomposition of [1, X, y] less a fixed origin.

    New rows are rotated into it, which is as accurate as starting again and so cannot drift.
    """

    factor: Array
    origin: Array
    rows: int
    penalty: float
    intercept: bool
    cutoff: float

    @classmethod
    def of(cls, X: Array, y: Array, penalty: float, intercept: bool, cutoff: float = 0.0) -> Self:
        origin = np.append(X.mean(axis=0), y.mean()) * intercept
        empty = np.empty((0, X.shape[1] + 1 + intercept))
        return cls(
            empty, origin, 0, penalty, bool(intercept), max(cutoff, _RANK_TOLERANCE)
        ).updated(X, y)

    def updated(self, X: Array, y: Array) -> Self:
        table = np.hstack(
            [np.ones((len(y), int(self.intercept))), np.column_stack([X, y]) - self.origin]
        )
        factor: Any = np.linalg.qr(np.vstack([self.factor, table]), mode="r")
        return replace(self, factor=factor, rows=self.rows + len(y))

    @cached_property
    def mean(self) -> Array:
        """Of the columns of X, and then of y; 0 without an intercept."""
        return (
            self.origin + self.factor[0, 1:] / self.factor[0, 0] if self.intercept else self.origin
        )

    @cached_property
    def solution(self) -> "_Solution":
        centred = self.factor[int(self.intercept) :, int(self.intercept) :]
        width = centred.shape[1] - 1
        if self.penalty > 0 and width <= max(self.rows, _WIDEST_SQUARE):
            # Unlike the SVD below, this does not mind columns of very different sizes.
            ridge = np.sqrt(self.penalty) * np.eye(width, width + 1)
            factor: Any = np.linalg.qr(np.vstack([centred, ridge]), mode="r")[:width]
            whitener = solve_triangular(factor[:, :-1], np.eye(width))
            return _Solution(whitener, whitener @ factor[:, -1], None, np.ones(1), False)
        left, strengths, directions = np.linalg.svd(centred[:, :-1], full_matrices=False)
        strongest = strengths.max(initial=0)
        kept = strengths > _RANK_TOLERANCE * max(strongest, np.abs(self.mean[:-1]).max() / 100)
        fragile = self.penalty == 0 and bool((strengths[kept] < 10 * self.cutoff * strongest).any())
        kept &= (strengths > self.cutoff * strongest) | (self.penalty > 0)
        left, strengths, directions = left[:, kept], strengths[kept], directions[kept].T
        shrunk = strengths**2 + self.penalty
        weights = directions @ (strengths / shrunk * (centred[:, -1] @ left))
        span = directions if len(strengths) < width else None
        return _Solution(directions / np.sqrt(shrunk), weights, span, strengths, fragile)

    def project(self, X: Array) -> Projection:
        found, centred = self.solution, X - self.mean[:-1]
        coordinates = np.empty((len(X), found.whitener.shape[1] + 1))
        coordinates[:, 0] = self.intercept / np.sqrt(self.rows)
        coordinates[:, 1:] = centred @ found.whitener
        leverage, stray = np.einsum("ij,ij->i", coordinates, coordinates), np.zeros(len(X))
        if found.span is not None:
            stray = np.linalg.norm(centred - centred @ found.span @ found.span.T, axis=1)
        if self.penalty > 0:
            leverage, regular = leverage + stray**2 / self.penalty, np.ones(len(X), dtype=bool)
        else:
            strongest = np.hypot(found.strengths.max(initial=0), np.linalg.norm(centred, axis=1))
            keeps_rank = found.strengths.min(initial=np.inf) > 2 * self.cutoff * strongest
            regular = (stray <= 1e-11 * strongest) & keeps_rank & (not found.fragile)
        return Projection(self.mean[-1] + centred @ found.weights, coordinates, leverage, regular)


@dataclass(frozen=True)
class _Solution:
    whitener: Array
    weights: Array
    span: Array | None  # the directions that the rows span, if they are not all
    strengths: Array
    fragile: bool  # whether a direction is so near the cutoff that one more row may change the rank


def refitted_terms(
    fit: LeastSquares, table: Array, y: Array, centre: float, leave_one_out: bool
) -> tuple[Array, Array, float]:
    """a, b and the centre for the last row of `table`, by a decomposition of all n + 1 rows.

    This serves unpenalised fits in which a row has a direction to itself. Such a row's residual is
    0, and its leave-one-out residual is the limit as the penalty vanishes: the minimum-norm fit.
    """
    centred = table - table.mean(axis=0) * fit.intercept
    basis, strengths, _ = np.linalg.svd(centred, full_matrices=False)
    kept = strengths > max(fit.cutoff * strengths.max(), 1e-15 * np.abs(table).max())
    basis, strengths = basis[:, kept], strengths[kept]
    # One column for the outcomes with the candidate at the centre, one for moving the candidate.
    outcomes = np.column_stack([np.append(y, centre), np.arange(len(table)) == len(y)])
    outcomes -= outcomes.mean(axis=0) * fit.intercept
    residuals = outcomes - basis @ (basis.T @ outcomes)
    slack = 1 - fit.intercept / len(table) - np.einsum("ij,ij->i", basis, basis)
    alone = slack < _NO_SLACK
    if leave_one_out:
        scaled = basis / strengths
        residuals[alone] = (scaled @ (scaled.T @ outcomes))[alone]
        residuals /= np.where(alone, np.einsum("ij,ij->i", scaled, scaled), slack)[:, None]
    elif alone[-1]:
        return np.zeros(len(y)), np.full(len(y), 2.0), centre  # every row counts everywhere
    else:
        residuals[alone] = 0
    level, slope = residuals.T
    shift = -level[-1] / slope[-1]
    level = level[:-1] + slope[:-1] * shift
    level[np.abs(level) <= rounding_noise(y)] = 0
    return level / slope[-1], -slope[:-1] / slope[-1], centre + shift
