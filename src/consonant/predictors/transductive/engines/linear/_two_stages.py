"""The ridge fit on the old rows, in the two stages of `_ridge_follower`."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ....._common.arrays import Array
from .....learners import squared_lengths
from .._engine import NoEngineError
from ..preprocessing import Layout
from ._least_squares import (
    ERROR_PER_CONDITION,
    WIDEST_FOR_QR,
    LeastSquares,
    Projection,
    triangular_factor,
    triangular_inverse,
)
from ._moved_gram import WhitenedGram
from ._ridge import RidgeEngine


@dataclass(frozen=True)
class Staged:
    """Rows as the two stages see them."""

    first: Projection
    coordinates: Array  # ρ
    gaps: Array  # γ


class TwoStages:
    """First the columns that stay, and then what they leave of those that move."""

    def __init__(self, engine: RidgeEngine, layout: Layout) -> None:
        model = engine.model
        self.penalty = model.penalty
        self.moving = np.union1d(layout.scaled, layout.filled) if self.penalty else layout.filled
        if len(self.moving) > max(len(engine.y), WIDEST_FOR_QR):
            raise NoEngineError("more columns move than there are rows")
        self.origin = model.origin[self.moving]
        self.root_gap_counts = np.sqrt(layout.gaps.sum(axis=0))

        staying = self._staying(engine.features)
        self.first = LeastSquares.fit(staying, engine.y, self.penalty, model.fit_intercept)
        first = self.first.project(staying)
        table = self._moving_table(engine.features, layout.gaps)
        self.loadings = first.coordinates.T @ table
        left = table - first.coordinates @ self.loadings
        self.gram = self._whitened_gram(left, layout.filled)
        self.old = self._staged(first, left)

        outcomes = engine.y - self.first.outcome_mean
        self.weights = outcomes @ self.old.coordinates
        self.gap_products = outcomes @ self.old.gaps
        self.residuals = engine.y - first.prediction - self.old.coordinates @ self.weights

        # What is left of a column is known to a share of the whole column, which W magnifies.
        sizes = np.sqrt(squared_lengths(table.T[: len(self.moving)]) + self.penalty)
        condition = max(float(np.linalg.norm(sizes * self.gram.row_lengths)), 1.0)
        self.error = condition * (self.first.solution.error + ERROR_PER_CONDITION)

    def project(self, features: Array) -> Staged:
        """For new rows. Where one has a gap, the fill does not move, so it counts as none."""
        first = self.first.project(self._staying(features))
        table = self._moving_table(features, np.zeros((len(features), len(self.root_gap_counts))))
        return self._staged(first, table - first.coordinates @ self.loadings)

    def _staying(self, features: Array) -> Array:
        """A column of zeros stands in, where every column moves."""
        staying = np.delete(features, self.moving, axis=1)
        return staying if staying.shape[1] else np.zeros((len(features), 1))

    def _moving_table(self, features: Array, gaps: Array) -> Array:
        moving = features.take(self.moving, axis=1) - self.origin
        return np.hstack([moving, gaps / self.root_gap_counts])

    def _staged(self, first: Projection, left: Array) -> Staged:
        of_moving, of_gaps = np.hsplit(left, [len(self.moving)])
        return Staged(first, of_moving @ self.gram.whitener, of_gaps)

    def _whitened_gram(self, left: Array, filled: Array) -> WhitenedGram:
        """Ridge is least squares with rows of penalties added, and those have residuals too."""
        n_moving = len(self.moving)
        n_columns = left.shape[1]
        root_penalty = np.sqrt(self.penalty)
        first_penalties = root_penalty * self.first.solution.whitener @ self.loadings[1:]
        own_penalties = root_penalty * np.diag(np.arange(n_columns) < n_moving)
        factor = triangular_factor(np.vstack([left, first_penalties, own_penalties]))
        of_moving = factor[:n_moving, :n_moving]
        if not np.diag(of_moving).all():
            raise NoEngineError("a column with gaps is a sum of others")
        of_gaps = factor[:, n_moving:]
        return WhitenedGram(
            whitener=triangular_inverse(of_moving),
            filled=np.searchsorted(self.moving, filled),
            gap_products=of_gaps[:n_moving].T,
            gap_gram=of_gaps.T @ of_gaps,
        )
