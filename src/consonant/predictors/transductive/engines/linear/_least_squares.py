"""Penalised least squares with an unpenalised intercept, kept as a triangular factor.

No Gram matrix is formed, since that would square the condition number. With the intercept taken
out by centring, the inverse penalised Gram matrix C of `_rank_one` splits in two:

    x_iᵀ C x = 1 / n + (x_i − mean)ᵀ W Wᵀ (x − mean).

W is the *whitener*, and (1 / √n, Wᵀ (x − mean)) are a row's *coordinates*. Without an intercept
the mean and the first coordinate are 0.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ....._common.arrays import Array, Numbers, chunks
from ....._common.rounding import EPSILON
from ._limits import PRODUCT_CELLS

# A decomposition's relative error is taken to be this times the condition number. The 4 is a rule
# of thumb, which the tests hold to arithmetic in fractions.
ERROR_PER_CONDITION = 4 * EPSILON
# A singular value must stay this many times above the cutoff, to be sure that the learner keeps it.
CUTOFF_MARGIN = 2
_NEAR_CUTOFF = 10  # within this factor of the cutoff, one more row may well change the rank
# The QR route holds columns × columns. For a table with fewer rows, that is cheap only up to here.
WIDEST_FOR_QR = 300


@dataclass(frozen=True)
class Spectrum:
    """Which singular values of a centred table count, and how well rounding leaves them known."""

    is_kept: Array
    error: float  # relative
    is_truncated: bool  # whether the learner's cutoff drops a direction that the rows do span

    @classmethod
    def of(cls, singular_values: Array, longer_side: int, penalty: float, cutoff: float) -> Self:
        largest = singular_values.max(initial=0)
        # The usual level for "zero", which scikit-learn used before it had a cutoff.
        rounding = longer_side * EPSILON * largest
        is_kept = singular_values > max(rounding, cutoff * largest)
        smallest = np.hypot(singular_values[is_kept].min(initial=np.inf), np.sqrt(penalty))
        error = ERROR_PER_CONDITION * largest / smallest
        if penalty > 0 and not is_kept.all():
            # A dropped singular value s should have been fitted by the share s² / (s² + penalty).
            error += (rounding / np.hypot(rounding, np.sqrt(penalty))) ** 2
        is_truncated = (singular_values[~is_kept] > rounding).any()
        return cls(is_kept, float(error), bool(is_truncated))


@dataclass(frozen=True)
class Solution:
    """The weights and the whitener, and what the SVD found out about the rank, if it was used."""

    weights: Array
    whitener: Array
    error: float  # relative: in leverages, and in residuals beside the outcomes' range
    singular_values: Array | None = None  # those kept
    row_space: Array | None = None  # a basis of what the rows span, if that is not everything
    has_fragile_rank: bool = False  # whether a singular value is under the cutoff, or near it


@dataclass(frozen=True)
class Projection:
    """Rows as the fit sees them. A cross leverage is the dot product of two rows' coordinates."""

    prediction: Array
    coordinates: Array
    leverage: Array
    keeps_rank: Array  # if not, the rank-one update does not describe the fit with that row


@dataclass(frozen=True)
class LeastSquares:
    """A fit that can take more rows.

    Parameters
    ----------
    factor : array of shape (at most n_columns, n_columns)
        R in the QR decomposition of [1, X, y], where X and y are taken from `origin`, and the
        ones are there only with an intercept.
    origin : array of shape (n_features + 1,)
        The means of the first rows' X and y; 0 without an intercept. It never moves.
    n_samples : int
        How many rows the factor holds.
    penalty : float
        What the squared length of the weights costs.
    fit_intercept : bool
        Whether there is an intercept.
    cutoff : float
        Singular values under this share of the largest are dropped.
    """

    factor: Array
    origin: Array
    n_samples: int
    penalty: float
    fit_intercept: bool
    cutoff: float

    @classmethod
    def fit(
        cls, X: Array, y: Array, penalty: float, fit_intercept: bool, cutoff: float = 0.0
    ) -> Self:
        origin = np.append(X.mean(axis=0), y.mean())
        n_columns = len(origin)
        if fit_intercept:
            n_columns += 1
        else:
            origin *= 0
        no_rows = np.empty((0, n_columns))
        return cls(no_rows, origin, 0, penalty, bool(fit_intercept), cutoff).updated(X, y)

    def updated(self, X: Array, y: Array) -> Self:
        """With more rows. R stacked on them has the Gram matrix of all the rows, so the same R.

        These are the orthogonal steps of any QR decomposition, so many updates do not drift.
        """
        factor = self.factor
        n_columns = factor.shape[1]
        # Each step decomposes R again, so it takes in at least twice as many rows as R has.
        for part in chunks(len(y), n_columns, max(PRODUCT_CELLS, 2 * n_columns**2)):
            rows = np.column_stack([X[part], y[part]]) - self.origin
            if self.fit_intercept:
                rows = np.hstack([np.ones((len(rows), 1)), rows])
            factor = triangular_factor(np.vstack([factor, rows]))
        return replace(self, factor=factor, n_samples=self.n_samples + len(y))

    @property
    def n_features(self) -> int:
        return len(self.origin) - 1

    @property
    def outcome_mean(self) -> float:
        """0 without an intercept."""
        return float(self.origin[-1] + self._mean_from_origin[-1])

    @property
    def centred_factor(self) -> Array:
        """R for the centred [X, y], since taking out the column of ones is centring."""
        return self.factor[1:, 1:] if self.fit_intercept else self.factor

    def centred(self, X: Array) -> Array:
        """In two steps, since one float cannot hold a mean that is large beside its spread."""
        centred: Array = X - self.origin[:-1]
        centred -= self._mean_from_origin[:-1]
        return centred

    @cached_property
    def solution(self) -> Solution:
        if self.penalty > 0 and self.n_features <= max(self.n_samples, WIDEST_FOR_QR):
            return self._solve_by_qr()
        return self._solve_by_svd()

    def project(self, X: Array) -> Projection:
        solution = self.solution
        prediction = np.empty(len(X))
        coordinates = np.empty((len(X), self._to_coordinates.shape[1]))
        outside = np.zeros(len(X))
        keeps_rank = np.ones(len(X), dtype=bool)
        for part in chunks(len(X), self.n_features, PRODUCT_CELLS):
            centred = self.centred(X[part])
            prediction[part] = self.outcome_mean + centred @ solution.weights
            np.matmul(centred, self._to_coordinates, out=coordinates[part])
            if self.penalty == 0:
                keeps_rank[part] = self.keeps_rank(centred)
            else:
                outside[part] = self._distance_from_span(centred)
        coordinates[:, 0] = 1 / np.sqrt(self.n_samples) if self.fit_intercept else 0
        leverage = np.einsum("ij,ij->i", coordinates, coordinates)
        if self.penalty > 0:
            # Outside the old rows' span C is 1 / penalty. No cross leverage needs this term, since
            # no old row reaches there.
            leverage += outside**2 / self.penalty
        return Projection(prediction, coordinates, leverage, keeps_rank)

    @cached_property
    def _to_coordinates(self) -> Array:
        """The whitener, after a column that leaves room for the first coordinate."""
        return np.pad(self.solution.whitener, [(0, 0), (1, 0)])

    @cached_property
    def _mean_from_origin(self) -> Array:
        """R's first row is ±√n times 1 and the columns' means."""
        if not self.fit_intercept:
            return np.zeros(len(self.origin))
        return np.asarray(self.factor[0, 1:] / self.factor[0, 0])

    def _solve_by_qr(self) -> Solution:
        """Ridge is least squares with the rows √penalty × I added, and then W = R⁻¹.

        Unlike the SVD, this does not mind columns of very different sizes.
        """
        penalty_rows = np.sqrt(self.penalty) * np.eye(self.n_features, self.n_features + 1)
        factor = triangular_factor(np.vstack([self.centred_factor, penalty_rows]))
        of_features = factor[: self.n_features, :-1]
        of_outcomes = factor[: self.n_features, -1]
        whitener = triangular_inverse(of_features)
        # The Frobenius norm of the inverse, once every column is scaled to length 1.
        column_lengths = np.linalg.norm(of_features, axis=0)
        condition = float(np.linalg.norm(column_lengths * np.linalg.norm(whitener, axis=1)))
        return Solution(whitener @ of_outcomes, whitener, ERROR_PER_CONDITION * condition)

    def _solve_by_svd(self) -> Solution:
        """With X = U S Vᵀ and D = S² + penalty, the weights are V S D⁻¹ Uᵀy, and W = V / √D."""
        of_features = self.centred_factor[:, :-1]
        of_outcomes = self.centred_factor[:, -1]
        left, all_values, right = np.linalg.svd(of_features, full_matrices=False)
        longer_side = max(self.n_samples, self.n_features)
        spectrum = Spectrum.of(all_values, longer_side, self.penalty, self.cutoff)
        values = all_values[spectrum.is_kept]
        left = left[:, spectrum.is_kept]
        directions = right[spectrum.is_kept].T
        penalised = values**2 + self.penalty
        is_near_cutoff = values < _NEAR_CUTOFF * self.cutoff * all_values.max(initial=0)
        return Solution(
            weights=directions @ (values / penalised * (of_outcomes @ left)),
            whitener=directions / np.sqrt(penalised),
            error=spectrum.error,
            singular_values=values,
            row_space=directions if len(values) < self.n_features else None,
            has_fragile_rank=spectrum.is_truncated or bool(is_near_cutoff.any()),
        )

    def keeps_rank(self, centred: Array, distortion: Numbers = 1.0) -> Array:
        """Without a penalty: whether each row neither adds a direction nor costs the fit one.

        A row x lowers no singular value, and raises the largest, s, to at most √(s² + |x|²). The
        cutoff rises with it, and may pass the smallest. `distortion` is any factor by which the
        ratio of the two may grow besides.
        """
        if self.solution.has_fragile_rank:
            return np.zeros(len(centred), dtype=bool)
        values = self.solution.singular_values
        assert values is not None, "only the SVD solves without a penalty"
        largest = np.hypot(values.max(initial=0), np.linalg.norm(centred, axis=1))
        rounding = max(self.n_samples, self.n_features + 1) * EPSILON
        adds_none = self._distance_from_span(centred) <= rounding * largest
        threshold = CUTOFF_MARGIN * max(self.cutoff, rounding) * largest * distortion
        drops_none = values.min(initial=np.inf) > threshold
        return np.asarray(adds_none & drops_none)

    def _distance_from_span(self, centred: Array) -> Numbers:
        """How far each row lies from the span of the old ones."""
        basis = self.solution.row_space
        if basis is None:
            return 0.0
        return np.asarray(np.linalg.norm(centred - centred @ basis @ basis.T, axis=1))


def triangular_factor(table: Array) -> Array:
    """R of the QR decomposition."""
    return np.asarray(np.linalg.qr(table, mode="r"))


def triangular_inverse(factor: Array) -> Array:
    """Of an upper triangle, in which `inv` finds nothing to pivot, and only substitutes back.

    SciPy has a routine for this, but also a BLAS of its own. Its threads then spin against NumPy's,
    which makes an update several times as slow.
    """
    return np.asarray(np.linalg.inv(factor))
