"""The lasso and the elastic net, whose residuals are piecewise linear in the candidate outcome.

Solve the lasso on the n old rows, with the penalty that n + 1 rows would have. Call its weights w₀,
its residuals e_i, and its prediction for the new row the *centre*. A candidate at the centre has
residual 0, so w₀ is the solution with that candidate too.

Now put the candidate t above the centre. Take all rows from the old rows' means, and let
ρ = n / (n + 1), or 1 without an intercept. Centring all n + 1 rows, the new row x adds ρ x xᵀ to
the Gram matrix, and Xᵀy moves by ρ x t. So the weights w follow a path of `_lasso_path`. With

    d = t − xᵀ(w − w₀),

the intercept moves by (1 − ρ) d, and the residuals are

    ρ d                               for the candidate,
    e_i − x_iᵀ(w − w₀) − (1 − ρ) d    for old row i.

Below the centre, negate x, t and d. On either side d only grows from 0, so row i counts where its
residual, or minus its residual, is at least ρ d. Both differences are linear on each piece.

The path is that of J. Lei, "Fast exact conformalization of the lasso using piecewise linear
homotopy", Biometrika (2019), doi:10.1093/biomet/asz046.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from sklearn.linear_model import ElasticNet

from ....._common.arrays import Array, Numbers
from ....._common.intervals import Intervals
from ....._common.rounding import EPSILON, rounding_noise
from .....data import Matrix, dense, outcome_scale
from .....ranking import Bags, Counted, Recomputed, Transducer, count_needed
from .._affine import SLOPE_TOLERANCE
from .._engine import NoEngineError, NumberEngine
from ._lasso_path import Minimum, Piece, lasso_path, refuse_near_collinearity, solve_lasso
from ._least_squares import LeastSquares
from ._limits import LARGEST_ERROR, require_decomposable

_COLUMN_LIMIT = 5000  # the Gram matrix then takes 200 MB
# The check for collinearity is an SVD. Wider tables skip it, and the path finds out as it goes.
_WIDEST_CHECKED = 1000
# The leverages behind a stopping point may be off by LARGEST_ERROR. This allows about 70 times
# that, which covers it unless the divisor 1 − √(h_i h) is under about 0.015.
_STOPPING_MARGIN = 1 + 1e-6
_BELOW = -1
_ABOVE = 1


class LassoEngine(NumberEngine):
    name = "lasso"
    features: Array

    def __init__(
        self, estimator: ElasticNet, features: Matrix, y: Array, leave_one_out: bool
    ) -> None:
        n_samples, n_features = features.shape
        if leave_one_out:
            raise NoEngineError("the lasso's path has no leave-one-out form")
        if n_features > _COLUMN_LIMIT:
            raise NoEngineError(f"the lasso engine is limited to {_COLUMN_LIMIT:,} columns")
        require_decomposable(features)
        super().__init__(estimator, dense(features), y, leave_one_out)

        # scikit-learn's penalty is for each row, and a fit with a candidate has n + 1 rows.
        penalty = estimator.alpha * (n_samples + 1)
        self.l1_penalty = penalty * estimator.l1_ratio
        l2_penalty = penalty * (1 - estimator.l1_ratio)
        if self.l1_penalty <= 0:
            raise NoEngineError("with no L1 penalty, use Ridge or LinearRegression")

        # The fit without the L1 penalty gives the means, and the leverages that stop a path early.
        self.ridge = LeastSquares.fit(self.features, y, l2_penalty, estimator.fit_intercept)
        if l2_penalty == 0 and n_features <= _WIDEST_CHECKED:
            refuse_near_collinearity(self.ridge.centred_factor[:, :-1], n_samples)
        centred = self.ridge.centred(self.features)
        outcomes = y - self.ridge.outcome_mean
        self.gram = centred.T @ centred + l2_penalty * np.eye(n_features)
        self._require_visible_penalty(outcomes)

        products = centred.T @ outcomes
        weights = solve_lasso(self.gram, self.l1_penalty, products)
        self.residuals = outcomes - centred @ weights
        self.at_centre = Minimum(weights, centred.T @ self.residuals - l2_penalty * weights)
        # Point predictions are scikit-learn's own, with the penalty of n rows.
        self.predicting_weights = solve_lasso(
            self.gram - l2_penalty / (n_samples + 1) * np.eye(n_features),
            self.l1_penalty * n_samples / (n_samples + 1),
            products,
        )
        self.centred = np.ascontiguousarray(centred)  # laid out as a copy of some rows would be
        self.root_leverage = np.sqrt(self.ridge.project(self.features).leverage)
        self.noise = rounding_noise(y)
        self.rho = n_samples / (n_samples + 1) if estimator.fit_intercept else 1.0

    def predict(self, features: Matrix) -> Array:
        centred = self.ridge.centred(dense(features))
        return np.asarray(self.ridge.outcome_mean + centred @ self.predicting_weights)

    def transducer(self, features: Matrix, bags: Bags) -> Transducer:
        features = dense(features)
        projection = self.ridge.project(features)
        is_known = projection.keeps_rank & (self.ridge.solution.error <= LARGEST_ERROR)
        leverage = np.where(is_known, projection.leverage, np.inf)
        build_above = partial(self._contour, self.ridge.centred(features), leverage, bags)
        return _StoppingEarly(
            build=partial(build_above, 0.0),
            rows=np.arange(len(features)),
            rows_at_once=1,
            reaches_one=True,
            build_above=build_above,
        )

    def _require_visible_penalty(self, outcomes: Array) -> None:
        """A correlation is compared with the penalty, but is a difference of far larger numbers."""
        longest_column = np.sqrt(np.diag(self.gram).max())
        largest_product = longest_column * (np.linalg.norm(outcomes) or outcome_scale(self.y))
        if EPSILON * largest_product / self.l1_penalty > LARGEST_ERROR:
            raise NoEngineError(
                "the penalty is lost in rounding: scale the columns, or raise alpha"
            )

    def _contour(
        self, centred: Array, leverage: Array, bags: Bags, level: float, rows: Array
    ) -> Counted:
        """One new row's contour, which is right wherever it exceeds `level`."""
        (row,) = rows
        old_rows = bags.members(bags.take(rows).new)
        last_residual = self._last_residual(leverage[row], old_rows, level)
        centre = self.ridge.outcome_mean + centred[row] @ self.at_centre.weights
        # Without strata the bag is all the rows, and needs no copy.
        bag = old_rows if bags.is_stratified else slice(None)
        below = self._counting_distances(centred[row], _BELOW, bag, last_residual)
        above = self._counting_distances(centred[row], _ABOVE, bag, last_residual)
        # An old row's intervals may touch or overlap, and it must count only once.
        intervals = Intervals.merged(
            np.hstack([centre - below.high, centre + above.low]),
            np.hstack([centre - below.low, centre + above.high]),
        )
        exists = ~np.isnan(intervals.low)
        return Counted(intervals.low[exists][None], intervals.high[exists][None], len(old_rows))

    def _last_residual(self, leverage: float, old_rows: Array, level: float) -> float:
        """A residual of the candidate past which no outcome is in the region at this level.

        On each piece the lasso moves as ridge on the active columns does. By `_rank_one`, row i's
        residual then moves c_i times as fast as the candidate's. Dropping columns raises no
        leverage, so |c_i| ≤ √(h_i h) with the leverages of all the columns. When the candidate's
        residual is r, row i's is therefore at most |e_i| + r √(h_i h), and it can count only while

            r ≤ |e_i| / (1 − √(h_i h)).

        The region needs k rows to count, so it ends by the k-th largest of these.
        """
        k = int(count_needed(level, len(old_rows)))
        if not (0 < k <= len(old_rows) and np.isfinite(leverage)):
            return np.inf
        divisor = 1 - self.root_leverage[old_rows] * np.sqrt(leverage)
        limits = np.full(len(old_rows), np.inf)
        np.divide(np.abs(self.residuals[old_rows]), divisor, out=limits, where=divisor > 0)
        # Residuals within the noise tie, so a row may count a little past its limit.
        return float(np.partition(limits, -k)[-k] * _STOPPING_MARGIN + 2 * self.noise)

    def _counting_distances(
        self, centred_row: Array, side: int, old_rows: Array | slice, last_residual: float
    ) -> _Stretches:
        """For each old row, the distances from the centre, on one side, at which it counts."""
        x = side * centred_row
        pieces = self._pieces(x, last_residual)
        starts, lengths, weights, slopes = map(np.array, zip(*pieces, strict=True))
        old = self.centred[old_rows]

        # How far the residuals have moved by the start of each piece, and how fast along it.
        old_moves, candidate = self._residual_moves(
            old, x, side, starts, weights - self.at_centre.weights
        )
        old_slopes, candidate_slopes = self._residual_moves(
            old, x, side, np.ones(len(pieces)), slopes
        )
        residuals = old_moves + self.residuals[old_rows]

        # Each old row has two leads over the candidate: of its residual, and of minus its residual.
        leads = np.hstack([residuals, -residuals]) - candidate[:, None]
        lead_slopes = np.hstack([old_slopes, -old_slopes]) - candidate_slopes[:, None]
        found = _where_nonnegative(leads.T + self.noise, lead_slopes.T, starts, lengths)
        n_old = len(old)
        return _Stretches(
            low=np.hstack([found.low[:n_old], found.low[n_old:]]),
            high=np.hstack([found.high[:n_old], found.high[n_old:]]),
        )

    def _pieces(self, x: Array, last_residual: float) -> list[Piece]:
        """The path, up to the piece on which the candidate's residual passes `last_residual`."""
        extra_row = x * self.rho**0.5
        pieces = []
        for piece in lasso_path(
            self.gram, extra_row, self.l1_penalty, self.at_centre, self.rho * x
        ):
            pieces.append(piece)
            if last_residual < np.inf and piece.length < np.inf:
                weight_move = piece.weights + piece.length * piece.slope - self.at_centre.weights
                if self.rho * (piece.end - x @ weight_move) > last_residual:
                    break
        return pieces

    def _residual_moves(
        self, old: Array, x: Array, side: int, distances: Array, weight_moves: Array
    ) -> tuple[Array, Array]:
        """What moves of t and w do to the old rows' residuals, and to the size of the candidate's.

        The results are moves × old rows, and one for each move.
        """
        # einsum, unlike BLAS, rounds alike however far the path was followed.
        d = distances - np.einsum("kp,p->k", weight_moves, x)
        intercept_moves = side * (1 - self.rho) * d[:, None]
        old_moves = -np.einsum("kp,ip->ki", weight_moves, old) - intercept_moves
        return old_moves, self.rho * d


@dataclass(frozen=True)
class _Stretches:
    """Old rows × any number of intervals, in no order, padded with NaN."""

    low: Array
    high: Array


@dataclass(frozen=True, kw_only=True)
class _StoppingEarly(Recomputed):
    """For a region, a contour need be right only above the level, so its paths can stop early."""

    build_above: Callable[[float, Array], Transducer]

    def cut(self, level: Numbers) -> Intervals:
        build = partial(self.build_above, float(np.min(level, initial=1)))
        return Recomputed(build, self.rows, self.rows_at_once).cut(level)


def _where_nonnegative(values: Array, slopes: Array, starts: Array, lengths: Array) -> Intervals:
    """Where each of some continuous, piecewise linear functions is at least 0.

    `values`, at the start of each piece, and `slopes` are functions × pieces. A function crosses 0
    within a piece just when its sign differs at the two ends. Each joint's sign is read once, for
    both of its pieces, so rounding cannot open an interval without closing it.
    """
    last_value = values[:, -1]
    last_slope = slopes[:, -1]
    if lengths[-1] < np.inf:
        holds_at_end = last_value + lengths[-1] * last_slope >= 0
    else:
        is_flat = np.abs(last_slope) <= SLOPE_TOLERANCE
        holds_at_end = np.where(is_flat, last_value >= 0, last_slope > 0)
    # With False before and after, an interval opens and closes at the path's own ends too.
    outside = np.zeros((len(values), 1), dtype=bool)
    holds = np.hstack([outside, values >= 0, holds_at_end[:, None], outside])
    opens = holds[:, 1:] & ~holds[:, :-1]
    closes = holds[:, :-1] & ~holds[:, 1:]

    crossings = np.empty_like(opens, dtype=float)
    crossings[:, 0] = starts[0]
    with np.errstate(divide="ignore", invalid="ignore"):
        crossings[:, 1:-1] = starts + np.fmin(np.fmax(-values / slopes, 0), lengths)
    crossings[:, -1] = starts[-1] + lengths[-1]
    return Intervals.packed(opens, crossings[opens], crossings[closes])
