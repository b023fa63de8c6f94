"""Ridge and ordinary least squares.

A new row updates the fit on the old ones (`_rank_one`). Where that could lose too many digits,
all n + 1 rows are decomposed afresh (`_all_rows`).
"""

from __future__ import annotations

from functools import partial
from typing import Self

import numpy as np
import sklearn
from scipy import sparse
from sklearn.linear_model import LinearRegression, Ridge

from ....._common.arrays import Array
from ....._common.versions import release_of
from .....data import Matrix, dense
from .....ranking import Bags, Counted, Transducer
from .._affine import affine_contour
from .._engine import NumberEngine, UpdatableEngine
from ._all_rows import residuals_from_all_rows
from ._brackets import bracketed
from ._least_squares import LeastSquares
from ._limits import require_decomposable
from ._ridge_rows import Batch, OldRows, Rounding

# A leverage of 1 but for rounding. It decides only whether to warn.
_FULL_ROOT_LEVERAGE = 1 - 1e-9


class RidgeEngine(NumberEngine, UpdatableEngine):
    """`model` is the fit on these rows, where the caller has it already."""

    name = "ridge"
    features: Array

    def __init__(
        self,
        estimator: Ridge | LinearRegression,
        features: Matrix,
        y: Array,
        leave_one_out: bool,
        model: LeastSquares | None = None,
    ) -> None:
        require_decomposable(features)
        super().__init__(estimator, dense(features), y, leave_one_out)
        if model is None:
            penalty = float(np.ravel(getattr(estimator, "alpha", 0.0))[0])
            cutoff = _rank_cutoff(estimator, features)
            model = LeastSquares.fit(self.features, y, penalty, estimator.fit_intercept, cutoff)
        self.model = model
        self.rounding = Rounding.of(model.solution.error, y, model.fit_intercept)

        projection = model.project(self.features)
        slack = np.maximum(1 - projection.leverage, 0)
        self.least_slack = float(slack.min())
        self.old = OldRows.of(
            y - projection.prediction,
            projection.coordinates,
            slack if leave_one_out else None,
            self.rounding,
        )
        self._require_a_route()

    def extended(self, features: Matrix, y: Array) -> Self:
        added = dense(features)
        every_row = np.concatenate([self.features, added])
        every_y = np.concatenate([self.y, y])
        model = self.model.updated(added, y)
        return type(self)(self.estimator, every_row, every_y, self.leave_one_out, model)

    def interpolates(self) -> bool:
        if self.leave_one_out or self.model.penalty > 0:
            return False
        return bool(self.old.root_leverage.min() > _FULL_ROOT_LEVERAGE)

    def predict(self, features: Matrix) -> Array:
        return self.model.project(dense(features)).prediction

    def transducer(self, features: Matrix, bags: Bags) -> Transducer:
        table = dense(features)
        projection = self.model.project(table)
        batch = Batch(
            old=self.old,
            projection=projection,
            noise=self.rounding.prediction_noise(projection.leverage),
            bags=bags,
            is_updatable=projection.keeps_rank & self._is_update_accurate(projection.leverage),
        )
        hard_rows = {row: table[row].copy() for row in np.flatnonzero(~batch.is_updatable).tolist()}
        build = partial(self._contours, batch, hard_rows) if hard_rows else batch.contours
        return bracketed(batch, np.arange(len(table)), build)

    def _require_a_route(self) -> None:
        """If no new row could use the update, try the slow route now, with an old row as new."""
        is_ever_accurate = self._is_update_accurate(leverage=np.zeros(1))[0]
        if len(self.y) > 1 and (self.model.solution.has_fragile_rank or not is_ever_accurate):
            residuals_from_all_rows(self.model, self.features, self.y[:-1], self.leave_one_out)

    def _is_update_accurate(self, leverage: Array) -> Array:
        return self.rounding.allows_update(leverage, self.least_slack, self.leave_one_out)

    def _contours(self, batch: Batch, hard_rows: dict[int, Array], rows: Array) -> Counted:
        """Write out some rows' contours. `hard_rows` has the features of those not updatable."""
        rounding = self.rounding
        offset, slope, offset_error = np.empty((3, len(rows), len(self.y)))
        centre = batch.projection.prediction[rows]
        noise = batch.noise[rows]
        is_easy = batch.is_updatable[rows]

        offset[is_easy], slope[is_easy], offset_error[is_easy] = batch.for_all_old_rows(
            rows[is_easy]
        )

        for position in np.flatnonzero(~is_easy):
            table = np.vstack([self.features, hard_rows[rows[position]]])
            found = residuals_from_all_rows(self.model, table, self.y, self.leave_one_out)
            size = np.abs(found.offset) + rounding.outcome_range
            error = found.error * size + rounding.outcome_spacing
            offset[position] = np.abs(found.offset) + error
            slope[position] = np.where(found.offset < 0, -found.slope, found.slope)
            offset_error[position] = 2 * error
            centre[position] = found.centre
            size_of_terms = rounding.outcome_range + abs(found.centre - self.model.outcome_mean)
            noise[position] = rounding.least_noise + found.error * size_of_terms

        bags = batch.bags.take(rows)
        return affine_contour(offset, slope, centre, bags, noise=noise, offset_error=offset_error)


def _rank_cutoff(estimator: Ridge | LinearRegression, features: Matrix) -> float:
    """`LinearRegression.tol` drops weak directions only for dense X, from scikit-learn 1.9."""
    has_cutoff = isinstance(estimator, LinearRegression) and not sparse.issparse(features)
    if has_cutoff and release_of(sklearn.__version__) >= (1, 9):
        return float(estimator.tol)
    return 0.0
