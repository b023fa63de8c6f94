"""What a predictor does differently when its outcomes are numbers."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from sklearn.base import RegressorMixin

from ..._common.arrays import Array, Numbers
from ..._common.protocols import TableLike, VectorLike
from ...imprecise import (
    Bounds,
    Contour,
    EventLike,
    Integer,
    NumberSpace,
    NumericContour,
    NumericRegion,
    from_equal_tails,
)
from ._limits import LimitRule
from ._predictor import Predictor
from ._rows import Examples


class Regressor(RegressorMixin, Predictor[NumericContour, NumericRegion]):  # type: ignore[misc]
    """Base class of predictors whose outcomes are numbers."""

    bounds: Bounds
    integer: Integer
    space_: NumberSpace

    @property
    def outcome_space(self) -> NumberSpace:
        """The values that y may take, by the limits that were given or, after `fit`, learnt."""
        return self.space_ if self.__sklearn_is_fitted__() else self._given_space

    def predict(self, X: TableLike) -> Array:
        """Give the point prediction.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            New rows, or one row as a dict or a series. Columns are matched by name.

        Returns
        -------
        array of shape (n_samples,)
            The outcome with the best score, which for most scores is the learner's own prediction.
            It is clipped to `bounds`, and rounded if outcomes are whole.
        """
        best = super().predict(X)
        return self.outcome_space.nearest(best)

    def p_values(
        self,
        X: TableLike,
        y: VectorLike,
        *,
        by: VectorLike | None = None,
        weights: VectorLike | None = None,
        delta: float | None = None,
    ) -> Array:
        """Give the conformal p-value of one outcome for each row, with no consonance repair.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            New rows, or one row as a dict or a series.
        y : array-like of shape (n_samples,)
            The outcomes to rate.
        by : array-like of shape (n_samples,), optional
            Each row's category, if `fit` got ``by=`` to keep the promise within each.
        weights : array-like of shape (n_samples,), optional
            Each row's weight, if calibration had ``weights=``. For inductive predictors.
        delta : float, optional
            See `predict_contour`. For inductive predictors.

        Returns
        -------
        array of shape (n_samples,)
            A small value says that the outcome is strange for its row.
        """
        contour = self.predict_contour(X, None, by=by, weights=weights, delta=delta)
        return np.asarray(contour(y))

    @property
    def has_distribution(self) -> bool:
        """Whether it has signed scores, for ``side=`` and a predictive distribution."""
        return False

    def event_probability(
        self,
        X: TableLike,
        event: EventLike,
        *,
        by: VectorLike | None = None,
        weights: VectorLike | None = None,
        contour: Contour | None = None,
    ) -> Array:
        if not isinstance(contour, NumericContour):
            contour = self.predict_contour(X, by=by, weights=weights)
        return from_equal_tails(contour, event)

    def point_prediction(self, X: TableLike, contour: Contour) -> Array:
        assert isinstance(contour, NumericContour)
        return np.asarray(contour.best)

    @property
    def _limit_rule(self) -> LimitRule:
        return LimitRule(self.bounds, self.integer)

    @property
    def _given_space(self) -> NumberSpace:
        return self._limit_rule.given

    def _limited(self, contour: NumericContour, strangest: Callable[[], Numbers]) -> NumericContour:
        """`strangest` gives the p-value of an outcome that breaks a learnt limit."""
        space = self.outcome_space
        if self._limit_rule.learns:
            return contour.limited(space, beyond=strangest())
        return contour if space.is_unlimited else contour.limited(space)

    def _examples(
        self,
        X: TableLike,
        y: VectorLike,
        by: VectorLike | None,
        groups: VectorLike | None = None,
        weights: VectorLike | None = None,
    ) -> Examples:
        shape: tuple[int, ...] = getattr(y, "shape", ())
        if len(shape) == 2 and shape[1] > 1:
            raise ValueError(f"y should be a 1d array, not {shape}: JointRegressor takes several")
        return super()._examples(X, y, by, groups, weights)

    def _learn_categories(self, categories: Array | None) -> None:
        super()._learn_categories(categories)
        if self.mondrian is True and categories is None:
            raise ValueError(
                "mondrian=True calibrates by label, and numbers have none: "
                "give a column name, a function of X, or by="
            )
