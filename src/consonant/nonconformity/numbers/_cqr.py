"""Conformalised quantile regression."""

from __future__ import annotations

from typing import Self

import numpy as np

from ..._common.protocols import Learner, TableLike, VectorLike
from ..._common.saved import Saved
from ...learners import (
    already_trained,
    for_quantile,
    is_precomputed,
    model_output,
    predictions,
    train,
)
from ..base import RegrNC, require_fitted
from ..summaries import QuantileBand, Summary


class CQR(RegrNC):
    """``max(low − y, y − high)``: how far y lies outside a band of predicted quantiles.

    Use it when you have quantile models already: it widens or narrows their band until the
    promise holds. The contour is valid at every level, and tightest near the one that the band
    was trained for. Where the band is crossed or narrow, the raw region may be empty.

    Parameters
    ----------
    regressor : estimator, pair of estimators, or "precomputed"
        A quantile learner (``HistGradientBoostingRegressor``, ``GradientBoostingRegressor``,
        ``QuantileRegressor``, or LightGBM's, XGBoost's or CatBoost's, alone or ending a
        pipeline), whose loss and quantile are set here; a (lower, upper) pair, used as it is; or
        "precomputed", with X as rows × (low, high).
    alpha : float, default=0.1
        A single learner is trained for the quantiles alpha / 2 and 1 − alpha / 2.

    Attributes
    ----------
    models_ : list of two estimators
        The trained models of the lower and the upper quantile.

    References
    ----------
    Romano, Patterson and Candès (2019), "Conformalized quantile regression".

    Examples
    --------
    >>> CQR("precomputed").nonconformity([[0, 10], [0, 10]], [12, 4])
    array([ 2., -4.])
    """

    saved = Saved(fitted=("models_",))

    def __init__(
        self, regressor: Learner | tuple[Learner, Learner] | list[Learner], *, alpha: float = 0.1
    ) -> None:
        self.regressor = regressor
        self.alpha = alpha

    @property
    def needs_training(self) -> bool:
        return not is_precomputed(self.regressor)

    def fit(
        self, X: TableLike, y: VectorLike, groups: VectorLike | None = None, **fit_params: object
    ) -> Self:
        """Train a model of each quantile.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            The training rows.
        y : array-like of shape (n_samples,)
            Their outcomes.
        groups : array-like of shape (n_samples,), optional
            Repeated subjects. A learner gets them only if it asks, as a grouped search does.
        **fit_params : dict
            Passed to the `fit` of both.

        Returns
        -------
        self
            The trained score.
        """
        if not 0 < self.alpha < 1:
            raise ValueError(f"alpha must lie strictly between 0 and 1, not {self.alpha}")
        if self.needs_training:
            outcomes = np.asarray(y, dtype=float)
            self.models_ = [
                train(learner, X, outcomes, groups=groups, **fit_params)
                for learner in self._learners()
            ]
        return self

    def summarise(self, X: TableLike) -> Summary:
        if self.needs_training:
            band = np.column_stack([predictions(model, X) for model in self._trained_models()])
        else:
            band = model_output(X)
        if band.ndim != 2 or band.shape[1] != 2:
            raise ValueError(f"CQR needs a lower and an upper bound a row, not shape {band.shape}")
        return QuantileBand(band[:, 0], band[:, 1])

    def _learners(self) -> list[Learner]:
        if isinstance(self.regressor, tuple | list):
            return list(self.regressor)
        quantiles = (self.alpha / 2, 1 - self.alpha / 2)
        return [for_quantile(self.regressor, quantile) for quantile in quantiles]

    def _trained_models(self) -> list[Learner]:
        """Those that `fit` made, or a pair that was passed trained."""
        if isinstance(self.regressor, tuple | list) and not hasattr(self, "models_"):
            return [already_trained(model) for model in self.regressor]
        require_fitted(self, "models_")
        return self.models_
