"""The fit of one basis, from which the programs of `_simplex.py` are solved on few rows.

One more row moves a quantile regression only a little, so few rows change side. Each program is
solved on the rows nearest the fit, with all others held on their sides. The answer stands if none
of those others has in fact changed side. If one has, it is solved again on more rows.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..._common.arrays import Array, chunks
from ._simplex import optimal_bases

_GROWTH = 3
# A row that is on the wrong side by less than this share of the fit's size lies on the fit.
_RESIDUAL_TOLERANCE = 1e-14
_CELLS_AT_ONCE = 1 << 16  # programs × rows, of which a pivot holds about ten tables


@dataclass(frozen=True, eq=False)
class Fit:
    """The plane through the scores of d rows, which `basis` lists."""

    features: Array
    scores: Array
    basis: Array

    @cached_property
    def coefficients(self) -> Array:
        return np.asarray(self.coefficients_of(self.basis[None])[0])

    def coefficients_of(self, bases: Array) -> Array:
        return np.linalg.solve(self.features[bases], self.scores[bases][..., None])[..., 0]

    def solve(self, targets: Array, n_rows: int) -> tuple[Array, Array]:
        """Give each target's optimal basis, and whether it has one. The first try has `n_rows`."""
        bases = np.tile(self.basis, (len(targets), 1))
        is_solved = np.zeros(len(targets), dtype=bool)
        waiting = np.arange(len(targets))
        while len(waiting):
            for part in chunks(len(waiting), min(n_rows, len(self.scores)), _CELLS_AT_ONCE):
                asked = waiting[part]
                bases[asked], is_solved[asked] = self._solve_on_nearest(targets[asked], n_rows)
            if n_rows >= len(self.scores):
                break
            waiting = waiting[~is_solved[waiting]]
            n_rows *= _GROWTH
        return bases, is_solved

    @cached_property
    def _residuals(self) -> Array:
        return np.asarray(self.scores - self.features @ self.coefficients)

    @cached_property
    def _distances(self) -> Array:
        """The least change of the coefficients that takes the fit to each row."""
        distances = np.abs(self._residuals) / np.sqrt(np.einsum("rf,rf->r", *[self.features] * 2))
        distances[self.basis] = -np.inf
        return np.asarray(distances)

    @cached_property
    def _nearest_first(self) -> Array:
        return np.argsort(self._distances)

    @cached_property
    def _sum_above(self) -> Array:
        return np.asarray((self._residuals > 0) @ self.features)

    def _solve_on_nearest(self, targets: Array, n_rows: int) -> tuple[Array, Array]:
        rows = self._nearest_first[:n_rows]
        features = self.features[rows]
        residuals = self._residuals[rows]
        is_above = residuals > 0
        held_above = self._sum_above - is_above @ features
        places, is_solved = optimal_bases(features, residuals, is_above, targets - held_above)
        bases = rows[places]
        is_solved[is_solved] = self._keeps_far_sides(bases[is_solved], n_rows)
        return bases, is_solved

    def _keeps_far_sides(self, bases: Array, n_near: int) -> Array:
        """Whether each basis leaves all but the nearest rows on the sides where they are."""
        changes = self.coefficients_of(bases) - self.coefficients
        reaches = np.linalg.norm(changes, axis=1)
        tolerance = _RESIDUAL_TOLERANCE * np.linalg.norm(self.coefficients)
        keeps_sides = np.ones(len(bases), dtype=bool)
        start = n_near
        while start < len(self.scores):
            rows = self._nearest_first[start : _GROWTH * start]
            in_doubt = np.flatnonzero(keeps_sides & (reaches >= self._distances[rows[0]]))
            if not len(in_doubt):
                break
            sides = np.where(self._residuals[rows] > 0, 1.0, -1.0)
            towards = self.features[rows].T * sides
            room = np.abs(self._residuals[rows]) + tolerance
            for part in chunks(len(in_doubt), len(rows)):
                asked = in_doubt[part]
                keeps_sides[asked] = (changes[asked] @ towards <= room).all(axis=1)
            start *= _GROWTH
        return keeps_sides
