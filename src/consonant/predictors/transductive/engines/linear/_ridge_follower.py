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

where P and Γ hold the products of γ with ρ and with itself. Over all the old rows, the change γ V
is a sum of g outer products, each of a column of γ, no longer than 1, and a row of V. So its norm
is at most v, the sum of the lengths of V's rows. The table of the ρ_i has a norm of at most 1. So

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

from ....._common.arrays import Array
from ....._common.rounding import EPSILON
from .....learners import squared_lengths
from .....ranking import Bags, Joined, Transducer
from .._engine import NoEngineError
from .._follower import NumberFollower
from ..preprocessing import Columnwise, Layout, Moves
from ._brackets import bracketed
from ._least_squares import Projection
from ._limits import LARGEST_ERROR
from ._moved_gram import GramChange
from ._ridge import RidgeEngine
from ._ridge_rows import Batch, Leeway, OldRows, Rounding, dot_products
from ._two_stages import TwoStages

_LARGEST_CHANGE = 0.5  # of the Gram matrix, in norm
_ERROR_GROWTH = (1 + _LARGEST_CHANGE) / (1 - _LARGEST_CHANGE)  # its worst condition number


class RidgeFollower(NumberFollower[RidgeEngine]):
    def __init__(self, engine: RidgeEngine, columnwise: Columnwise) -> None:
        super().__init__(engine, columnwise)
        if engine.model.solution.has_fragile_rank:
            raise NoEngineError("what least squares drops depends on the columns' scales")

    def transducer(self, moves: Moves, bags: Bags) -> tuple[Array, Transducer]:
        if self._fit is None:
            return np.empty(0, dtype=np.intp), Joined.of([])
        return self._fit.transducer(moves, bags)

    @cached_property
    def _fit(self) -> _MovableFit | None:
        """It costs as much as the engine does, so it waits for a row that moves something."""
        try:
            return _MovableFit(self.engine, self.layout)
        except NoEngineError:
            return None


class _MovableFit:
    """The fit on the old rows, in the form from which any slight move can be worked out."""

    def __init__(self, engine: RidgeEngine, layout: Layout) -> None:
        self.engine = engine
        self.stages = TwoStages(engine, layout)
        self.penalty = self.stages.penalty
        error = _ERROR_GROWTH * self.stages.error
        if not error <= LARGEST_ERROR:
            raise NoEngineError("the columns that move are too nearly collinear")
        self.rounding = Rounding.of(error, engine.y, engine.model.fit_intercept)

        old = self.stages.old
        second_leverage = squared_lengths(old.coordinates)
        slack = np.maximum(1 - old.first.leverage - second_leverage, 0)
        self.old = OldRows.of(
            self.stages.residuals,
            np.hstack([old.first.coordinates, old.coordinates, old.gaps]),
            slack if engine.leave_one_out else None,
            self.rounding,
        )
        self.second_lengths = np.sqrt(second_leverage + squared_lengths(old.gaps))
        self.least_slack = float(slack.min())
        # No row's slack falls by a greater share than this times the `most_leverage_change`.
        self.fragility = float(np.max(self.second_lengths**2 / np.maximum(slack, EPSILON)))
        self.diameter = 2 * float(np.sqrt(squared_lengths(engine.features).max()))

    def transducer(self, moves: Moves, bags: Bags) -> tuple[Array, Transducer]:
        change = self._change(moves)
        rows = np.flatnonzero((change.norm <= _LARGEST_CHANGE) & self._keep_rank(moves))
        if len(rows) < len(moves):
            moves = moves.take(rows)
            change = change.take(rows)
        batch = self._batch(moves, change, bags.take(rows))
        accurate = np.flatnonzero(batch.is_updatable)
        return rows[accurate], bracketed(batch, accurate, batch.contours)

    def _change(self, moves: Moves) -> GramChange:
        with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
            penalties = self.penalty * (1 / moves.stretch[:, self.stages.moving] ** 2 - 1)
        return self.stages.gram.changed_by(penalties, moves.refill * self.stages.root_gap_counts)

    def _keep_rank(self, moves: Moves) -> Array | bool:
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
        if_slight = self.least_slack * (1 - change.most_leverage_change * self.fragility)
        moved_diameter = self.diameter + np.linalg.norm(moves.refill, axis=1)
        farthest = moved_diameter * moves.stretch.max(axis=1)
        # That is 1 / (2 + farthest² / penalty), in a form that is 0 without a penalty.
        by_penalty = self.penalty / (2 * self.penalty + farthest**2 + EPSILON)
        return np.asarray(np.fmax(if_slight, by_penalty))

    def _batch(self, moves: Moves, change: GramChange, bags: Bags) -> MovedBatch:
        staged = self.stages.project(moves.features)
        first = staged.first
        own = staged.coordinates + change.from_gaps(staged.gaps)
        solved = change.solve(own)

        # The weights were w, and solve (I + E) w' = w + Vᵀ t, where t holds γ's products with y.
        weights = np.broadcast_to(self.stages.weights, own.shape)
        step = change.solve(change.from_gaps(self.stages.gap_products) - change.times(weights))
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

    keeps_fit = False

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
            slack=lengths**2 * self.change.most_leverage_change[new_rows].max(),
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
