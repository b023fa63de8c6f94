"""The cutoff of Gibbs, Cherian and Candès (2023), with no search over the candidate.

Fit the 1 − α quantile regression of the scores on some features φ, with the candidate as row n + 1.
Its dual gives each row a weight in [0, 1], with Σ w_i φ_i = α Σ φ_i, and a row above the fit has
the weight 1. So for any f ≥ 0 that is a weighted sum of the features, the rows above the fit hold
at most a share α of Σ f. All n + 1 rows are treated alike, so if the region keeps a candidate that
is on or under the fit, then E[f(X) (miss − α)] ≤ 0. With f a group's indicator, that is its
coverage.

A candidate above the fit has the weight 1 whatever it scores. So fix that weight, and solve

    maximise Σ s_i w_i   subject to   0 ≤ w_i ≤ 1   and   Σ w_i φ_i = α Σ φ_i − (1 − α) φ(x)

over the n calibration rows. The cutoff is that program's fit at φ(x). If it is infeasible, no
score can put the candidate above the fit, and the cutoff is infinite.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.linalg import qr

from ..._common.arrays import Array, chunks
from ..._common.remembered import remembered
from .._p_values import exceeds, p_value
from ._fit import Fit
from ._scores import SolvableScores

# Several fits may be optimal. A little less weight on the candidate picks the lowest at φ(x),
# which for φ = 1 is the split conformal cutoff.
_WEIGHT_WITHHELD = 1e-7
_FIRST_ROWS_A_FEATURE = 7
# A change of level takes that share of the rows across the fit, and stirs a few times as many.
_ROWS_STIRRED = 4
_FEWEST_TO_BOUND_A_FEATURE = 10  # fewer new rows are as quickly solved
_RADIUS_IN_LENGTHS = 3  # 2 gives a usual row the least bound, but leaves a longer one with none
_MOST_LEVELS_KEPT = 256
_BASIS_CELLS = 1 << 20


@dataclass(frozen=True, eq=False)
class QuantileProgram:
    """Calibration scores, and features whose columns are independent and of like size."""

    features: Array
    scores: Array

    @property
    def n_features(self) -> int:
        return int(self.features.shape[1])

    def cutoffs(self, level: float, new: Array) -> Array:
        """The highest score in the region, for the features of each new row."""
        cutoffs = np.full(len(new), np.inf)
        if exceeds(p_value(0, len(self.scores)), level):  # the candidate alone outweighs the level
            return cutoffs
        fit = self._fit_at(level)
        for part in chunks(len(new), self.n_features**2, _BASIS_CELLS):
            targets = self._target(level) - _candidate_share(level) * new[part]
            bases, is_solved = fit.solve(targets, _FIRST_ROWS_A_FEATURE * self.n_features)
            bases = bases[is_solved]
            # The fit at a new row is a weighted sum of the basis rows' scores.
            transposed = self.features[bases].transpose(0, 2, 1)
            shares = np.linalg.solve(transposed, new[part][is_solved, :, None])[..., 0]
            cutoffs[part][is_solved] = self._solvable.weighted_sums(bases, shares)
        return cutoffs

    def ceilings(self, level: float, new: Array) -> Array:
        """Upper bounds on `cutoffs`, at the cost of 2d programs for any number of rows.

        Let V(v) be the optimum when v is taken from the target, and β the fit for v = 0. V is
        concave, so loss(v) = V(0) − β·v − V(v) is convex, and is 0 at 0. The cutoff is β·φ plus the
        slope of loss(u φ) at u = 1 − α, and so at most β·φ + loss(t φ) / (t − u) for any t > u.
        Choose t so that t φ is a mixture of the 2d points ± radius on each axis. Its loss is then
        at most the same mixture of theirs.
        """
        ceilings = np.full(len(new), np.inf)
        is_worth_it = len(new) >= _FEWEST_TO_BOUND_A_FEATURE * self.n_features
        if not (is_worth_it or level in self._axis_losses):
            return ceilings
        fit = self._fit_at(level)
        share = _candidate_share(level)
        radius = _RADIUS_IN_LENGTHS * share * self._usual_length
        axes = np.eye(self.n_features)
        find_losses = partial(self._losses, fit, level, radius * np.vstack([axes, -axes]))
        losses = remembered(self._axis_losses, level, find_losses, _MOST_LEVELS_KEPT)
        lengths = np.abs(new).sum(axis=1)
        mixture = np.hstack([np.maximum(new, 0), np.maximum(-new, 0)]) / lengths[:, None]
        is_known = np.isfinite(losses)
        room = radius / lengths - share
        has_bound = (room > 0) & ~mixture[:, ~is_known].any(axis=1)
        slopes = mixture[has_bound] @ np.where(is_known, losses, 0) / room[has_bound]
        ceilings[has_bound] = self._solvable.at_most(new[has_bound] @ fit.coefficients + slopes)
        return ceilings

    @cached_property
    def _solvable(self) -> SolvableScores:
        return SolvableScores(self.scores)

    @cached_property
    def _bases(self) -> dict[float, Array]:
        """By level, that of the calibration rows' own quantile regression."""
        return {}

    @cached_property
    def _axis_losses(self) -> dict[float, Array]:
        return {}

    @cached_property
    def _usual_length(self) -> float:
        return float(np.median(np.abs(self.features).sum(axis=1)))

    @cached_property
    def _total(self) -> Array:
        return np.asarray(np.ascontiguousarray(self.features.T).sum(axis=1))  # summed pairwise

    def _target(self, level: float) -> Array:
        return level * self._total

    def _fit_at(self, level: float) -> Fit:
        basis = remembered(self._bases, level, lambda: self._basis_at(level), _MOST_LEVELS_KEPT)
        return Fit(self.features, self._solvable.values, basis)

    def _basis_at(self, level: float) -> Array:
        """From that of the nearest level solved, or else from any rows that are independent."""
        n_samples, n_features = self.features.shape
        if solved := dict(self._bases):
            nearest = min(solved, key=lambda other: abs(other - level))
            start = solved[nearest]
            n_stirred = int(_ROWS_STIRRED * abs(nearest - level) * n_samples)
            n_tried = n_stirred + _FIRST_ROWS_A_FEATURE * n_features
        else:
            start = qr(self.features.T, mode="r", pivoting=True)[1][:n_features]
            n_tried = n_samples
        fit = Fit(self.features, self._solvable.values, start)
        return np.asarray(fit.solve(self._target(level)[None], n_tried)[0][0])

    def _losses(self, fit: Fit, level: float, shifts: Array) -> Array:
        """Infinite where a shift makes the program infeasible."""
        targets = self._target(level) - shifts
        n_rows = _FIRST_ROWS_A_FEATURE * len(shifts)
        bases, is_solved = fit.solve(targets, n_rows)
        # By duality, V = target·β + Σ max(s_i − φ_i·β, 0) at the optimal fit β.
        before = np.maximum(fit.scores - self.features @ fit.coefficients, 0)
        losses = np.full(len(shifts), np.inf)
        for i, after in zip(
            np.flatnonzero(is_solved), fit.coefficients_of(bases[is_solved]), strict=True
        ):
            rows_change = before - np.maximum(fit.scores - self.features @ after, 0)
            losses[i] = targets[i] @ (fit.coefficients - after) + rows_change.sum()
        return losses


def _candidate_share(level: float) -> float:
    """By how much the candidate's weight exceeds the level."""
    return (1 - level) * (1 - _WEIGHT_WITHHELD)
