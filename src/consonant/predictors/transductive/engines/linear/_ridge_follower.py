"""Ridge behind scalers and imputers.

Stretching a column by d is the same fit as leaving it, with its penalty λ turned into λ / d².
Moving its filled gaps by δ adds δ times their indicator to it. So each new row asks for a slightly
different fit on the n old rows. From that fit, `_rank_one` goes on as ever.

**The columns that stay** are fitted once, and taken out of y, of the q columns that move, and of
the g indicators. By the Frisch–Waugh theorem, what is left of them is a ridge problem of its own,
whose leverages add to those of the first. Let W whiten it, so that its penalised Gram matrix is I
before any move. Write ρ_i for old row i's coordinates in it, and γ_i for what is left of its
indicators, each scaled to length 1.

**A move** turns ρ_i into ρ_i + Vᵀ γ_i, where row j of V is δ_j √(gaps in j) times row j of W. The
Gram matrix becomes I + E, with

    E = Wᵀ diag(λ / d² − λ) W + Vᵀ P + Pᵀ V + Vᵀ Γ V,

where P and Γ hold the indicators' products with the coordinates and with themselves. They have
norms of at most 1 once V is applied, so with v ≥ ‖V‖ in that sense,

    ‖E‖ ≤ Σ_j |λ / d_j² − λ| |W_j|² + 2 v + v².

That is about 1 / n or less, so (I + E)⁻¹ = I − E + E² − … takes few terms, and each is a matrix
product over the whole batch. A row for which the bound is over 1/2 is left out.

Two vectors are needed for each new row: the weights, and (I + E)⁻¹ times its own coordinates. Old
row i's residual and cross leverage are their dot products with (ρ_i, γ_i). So Cauchy–Schwarz bounds
how far every residual moves, and `_brackets` prunes as it does without a move.

An unseen category is a column that only the new row has. It adds novelty² / λ to its leverage.
Without a penalty no stretch changes the fit, and only columns with gaps move.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import solve_triangular

from ....._common.arrays import Array
from ....._common.rounding import EPSILON
from .....learners import squared_lengths
from .....ranking import Bags, Transducer
from .._engine import NoEngineError
from .._follower import NumberFollower
from ..preprocessing import Columnwise, Moves
from ._brackets import bracketed
from ._least_squares import ERROR_PER_CONDITION, LeastSquares, Projection, triangular_factor
from ._limits import LARGEST_ERROR
from ._moved_gram import GramChange, WhitenedGram
from ._ridge import RidgeEngine
from ._ridge_rows import Batch, Leeway, OldRows, Rounding, dot_products

_LARGEST_CHANGE = 0.5  # of the Gram matrix, in norm
_ERROR_GROWTH = (1 + _LARGEST_CHANGE) / (1 - _LARGEST_CHANGE)  # its worst condition number


class RidgeFollower(NumberFollower[RidgeEngine]):
    def __init__(self, engine: RidgeEngine, columnwise: Columnwise) -> None:
        super().__init__(engine, columnwise)
        model = engine.model
        if model.solution.has_fragile_rank:
            raise NoEngineError("what least squares drops depends on the columns' scales")
        self.penalty = model.penalty
        scaled = self.layout.scaled if self.penalty > 0 else self.layout.scaled[:0]
        self.moving = np.union1d(scaled, self.layout.filled)
        self.origin = model.origin[self.moving]
        self.root_gap_counts = np.sqrt(self.layout.gaps.sum(axis=0))

        staying = self._staying(engine.features)
        self.first = LeastSquares.fit(staying, engine.y, self.penalty, model.fit_intercept)
        first = self.first.project(staying)
        table = np.hstack(
            [engine.features[:, self.moving] - self.origin, self.layout.gaps / self.root_gap_counts]
        )
        self.loadings = first.coordinates.T @ table
        left = table - first.coordinates @ self.loadings
        self.gram = self._whitened_gram(left)

        n_moving = len(self.moving)
        second = np.hstack([left[:, :n_moving] @ self.gram.whitener, left[:, n_moving:]])
        products = (engine.y - self.first.outcome_mean) @ second
        self.weights = products[:n_moving]
        self.gap_products = products[n_moving:]

        # What is left of a column is known to a share of the whole column, which W magnifies.
        sizes = np.linalg.norm(table[:, :n_moving], axis=0) + np.sqrt(self.penalty)
        condition = max(float(np.linalg.norm(sizes * self.gram.row_lengths)), 1.0)
        error = _ERROR_GROWTH * condition * (self.first.solution.error + ERROR_PER_CONDITION)
        if not error <= LARGEST_ERROR:
            raise NoEngineError("the columns that move are too nearly collinear")
        self.rounding = Rounding.of(error, engine.y, model.fit_intercept)

        coordinates = second[:, :n_moving]
        residuals = engine.y - first.prediction - coordinates @ self.weights
        leverage = first.leverage + np.einsum("ij,ij->i", coordinates, coordinates)
        slack = np.maximum(1 - leverage, 0)
        self.least_slack = float(slack.min())
        self.second_lengths = np.linalg.norm(second, axis=1)
        # No row's slack falls by a greater share than this times the `leverage_change`.
        self.fragility = float(np.max(self.second_lengths**2 / np.maximum(slack, EPSILON)))
        self.diameter = 2 * float(np.sqrt(squared_lengths(engine.features).max()))
        self.old = OldRows.of(
            residuals,
            np.hstack([first.coordinates, second]),
            slack if engine.leave_one_out else None,
            self.rounding,
        )

    def transducer(self, moves: Moves, bags: Bags) -> tuple[Array, Transducer]:
        change = self._change(moves)
        rows = np.flatnonzero((change.norm <= _LARGEST_CHANGE) & self._keep_rank(moves, change))
        if len(rows) < len(moves):
            moves = moves.take(rows)
            change = change.take(rows)
        batch = self._batch(moves, change, bags.take(rows))
        accurate = np.flatnonzero(batch.is_updatable)
        return rows[accurate], bracketed(batch, accurate, batch.contours)

    def _staying(self, features: Array) -> Array:
        """A column of zeros stands in, where every column moves."""
        staying = np.delete(features, self.moving, axis=1)
        return staying if staying.shape[1] else np.zeros((len(features), 1))

    def _whitened_gram(self, left: Array) -> WhitenedGram:
        """Ridge is least squares with rows of penalties added, and those have residuals too."""
        n_moving = len(self.moving)
        root_penalty = np.sqrt(self.penalty)
        first_penalties = root_penalty * self.first.solution.whitener @ self.loadings[1:]
        own_penalties = root_penalty * np.eye(n_moving, left.shape[1])
        padding = np.zeros((left.shape[1], left.shape[1]))  # so that the factor is square
        factor = triangular_factor(np.vstack([left, first_penalties, own_penalties, padding]))
        of_moving = factor[:n_moving, :n_moving]
        if not np.diag(of_moving).all():
            raise NoEngineError("a column with gaps is a sum of others")
        of_gaps = factor[:, n_moving:]
        return WhitenedGram(
            whitener=solve_triangular(of_moving, np.eye(n_moving)),
            filled=np.searchsorted(self.moving, self.layout.filled),
            gap_products=of_gaps[:n_moving].T,
            gap_gram=of_gaps.T @ of_gaps,
        )

    def _change(self, moves: Moves) -> GramChange:
        with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
            penalties = self.penalty * (1 / moves.stretch[:, self.moving] ** 2 - 1)
        return self.gram.changed_by(penalties, moves.refill * self.root_gap_counts)

    def _keep_rank(self, moves: Moves, change: GramChange) -> Array | bool:
        """Whether least squares keeps the same directions, in the moved table with the new row."""
        if self.penalty > 0:
            return True
        # Stretches and refills can bring the extreme singular values closer by this factor.
        with np.errstate(divide="ignore", invalid="ignore"):
            distortion = _ERROR_GROWTH * moves.stretch.max(axis=1) / moves.stretch.min(axis=1)
        model = self.engine.model
        keeps_rank = model.keeps_rank(model.centred(moves.features), distortion)
        return np.asarray(keeps_rank & (moves.novelty == 0))

    def _least_slack(self, moves: Moves, change: GramChange) -> Array:
        """For each new row, what no old row's slack falls below. Either of two bounds may be best.

        A slack is 1 / (1 + the row's leverage among the others). That leverage is at most 1 for the
        intercept, and the row's squared distance from the others' mean over the penalty.
        """
        if_slight = self.least_slack * (1 - change.leverage_change * self.fragility)
        farthest = (self.diameter + np.linalg.norm(moves.refill, axis=1)) * moves.stretch.max(
            axis=1
        )
        return np.asarray(
            np.fmax(if_slight, self.penalty / (2 * self.penalty + farthest**2 + EPSILON))
        )

    def _batch(self, moves: Moves, change: GramChange, bags: Bags) -> MovedBatch:
        n_moving = len(self.moving)
        first = self.first.project(self._staying(moves.features))
        explained = first.coordinates @ self.loadings
        left = moves.features[:, self.moving] - self.origin - explained[:, :n_moving]
        own = left @ self.gram.whitener - change.from_gaps(explained[:, n_moving:])
        solved = change.solve(own)

        # The weights were w, and solve (I + E) w' = w + Vᵀ t, where t holds γ's products with y.
        weights = np.broadcast_to(self.weights, own.shape)
        step = change.solve(change.from_gaps(self.gap_products) - change.times(weights))
        new_weights = weights + step

        leverage = first.leverage + np.einsum("ij,ij->i", own, solved)
        if self.penalty > 0:
            leverage += moves.novelty**2 / self.penalty
        projection = Projection(
            prediction=first.prediction + np.einsum("ij,ij->i", own, new_weights),
            coordinates=np.hstack([first.coordinates, solved, change.to_gaps(solved)]),
            leverage=leverage,
            keeps_rank=first.keeps_rank,
        )
        least_slack = self._least_slack(moves, change)
        is_accurate = self.rounding.allows_update(leverage, least_slack, self.engine.leave_one_out)
        return MovedBatch(
            old=self.old,
            projection=projection,
            noise=self.rounding.prediction_noise(leverage),
            bags=bags,
            is_updatable=first.keeps_rank & is_accurate,
            change=change,
            weight_changes=np.hstack([step, change.to_gaps(new_weights)]),
            second_lengths=self.second_lengths,
        )


@dataclass(frozen=True, kw_only=True)
class MovedBatch(Batch):
    """Each new row comes with its own fit on the old rows, whose coordinates end in (ρ, γ)."""

    change: GramChange
    weight_changes: Array  # new rows × (q + g)
    second_lengths: Array  # of each old row's (ρ, γ)

    @cached_property
    def squared_lengths(self) -> Array:
        coordinates = self.projection.coordinates
        return np.asarray(np.einsum("ij,ij->i", coordinates, coordinates))

    def leeway(self, new_rows: Array, old_rows: Array) -> Leeway:
        lengths = self.second_lengths[old_rows]
        farthest = self._weight_change_lengths[new_rows].max()
        return replace(
            super().leeway(new_rows, old_rows),
            residual=lengths * farthest + self.old.residual_error,
            slack=lengths**2 * self.change.leverage_change[new_rows].max(),
        )

    def terms(self, new_rows: Array, old_rows: Array | slice) -> tuple[Array, Array | None, Array]:
        raised, slack, cross_leverage = super().terms(new_rows, old_rows)
        n_first = self.old.coordinates.shape[1] - self.weight_changes.shape[1]
        second = np.ascontiguousarray(self.old.coordinates[old_rows, n_first:])
        error = self.old.residual_error
        residuals = raised - error - dot_products(self.weight_changes[new_rows], second)
        np.negative(cross_leverage, out=cross_leverage, where=residuals < 0)
        if slack is not None:
            slack = slack - self.change.take(new_rows).leverage_changes(second)
        return np.abs(residuals) + error, slack, cross_leverage

    @cached_property
    def _weight_change_lengths(self) -> Array:
        return np.asarray(np.linalg.norm(self.weight_changes, axis=1))
