"""The score of `JointRegressor`: the distance of a vector of outcomes from its prediction."""

from __future__ import annotations

from typing import Self

import numpy as np
from sklearn.utils import get_tags

from ..._common.arrays import Array, per_row
from ..._common.protocols import FitParams, Learner, TableLike, VectorLike
from ..._common.saved import Saved
from ...data import (
    count_rows,
    draw_folds,
    group_codes,
    groups_or_rows,
    listed,
    one_per_row,
    take_params,
    take_rows,
)
from ...learners import (
    already_trained,
    call,
    is_precomputed,
    is_surely_untrained,
    is_trained_for_good,
    model_output,
    predictions,
    train,
)
from ..base import RegrNC, require_fitted
from ._difficulty import Difficulty
from ._distances import Distances
from ._shapes import RegionShape, ShapeName

# The parts that a model file holds, by their names in the format.
STORED_PARTS: dict[str, type] = {"JointDifficulty": Difficulty, "JointShape": RegionShape}

_N_FOLDS = 5
_LEAST_REACH = 1e-9  # as a share of a target's size: far above rounding, far below any real error


class JointError(RegrNC):
    """The distance of several outcomes from their predictions, in a shape that is learnt.

    `JointRegressor` makes this score, and no other predictor takes it.

    Parameters
    ----------
    regressor : estimator or "precomputed"
        As `JointRegressor`'s ``estimator``.
    shape : {"box", "ellipsoid"}, default="box"
        As there.
    adaptive : bool, default=False
        As there.
    alpha : float, default=0.1
        The miss rate at which the shape is made small.

    Attributes
    ----------
    models_ : list of estimators
        One for all the targets, or one for each.
    """

    saved = Saved(fitted=("models_", "shape_", "difficulty_", "limits_"))

    difficulty_: Difficulty | None

    def __init__(
        self,
        regressor: Learner,
        shape: ShapeName = "box",
        adaptive: bool = False,
        alpha: float = 0.1,
    ) -> None:
        self.regressor = regressor
        self.shape = shape
        self.adaptive = adaptive
        self.alpha = alpha

    @property
    def learner(self) -> Learner:
        """The regressor as it was passed, which `fit` never changes."""
        return self.regressor

    @property
    def is_partly_trained(self) -> bool:
        return not hasattr(self, "shape_") and not is_surely_untrained(self.regressor)

    def fit(
        self, X: TableLike, y: VectorLike, groups: VectorLike | None = None, **fit_params: object
    ) -> Self:
        """Train the regressor, and learn the shape from its errors on folds that it was spared.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            The training rows.
        y : array-like of shape (n_samples, n_targets)
            Their outcomes.
        groups : array-like of shape (n_samples,), optional
            Repeated subjects, each of which stays in one fold.
        **fit_params : dict
            Passed to the regressor's `fit`.

        Returns
        -------
        self
            The trained score.
        """
        if is_precomputed(self.regressor) or is_trained_for_good(self.regressor):
            if fit_params:
                raise TypeError(f"there is no learner to train with {listed(fit_params)}")
            return self.finish_training(X, y, groups)
        outcomes = np.asarray(y, dtype=float)
        subjects = None if groups is None else one_per_row(groups, len(outcomes), "groups")
        self.models_ = self._trained(X, outcomes, {"groups": subjects, **fit_params})
        codes = groups_or_rows(group_codes(groups, len(outcomes)), len(outcomes))
        n_folds = min(_N_FOLDS, codes.max() + 1)
        if n_folds < 2:
            return self.keep_units(outcomes.shape[1])
        held_out = np.empty(outcomes.shape)
        for fold in draw_folds(int(n_folds), X, outcomes, codes, stratify=False, random_state=0):
            params = take_params(fit_params, fold.train, len(outcomes))
            params["groups"] = per_row(subjects, fold.train)
            models = self._trained(take_rows(X, fold.train), outcomes[fold.train], params)
            held_out[fold.held] = _predictions(models, take_rows(X, fold.held), outcomes.shape[1])
        return self._learn_shape(X, held_out, outcomes, codes)

    def finish_training(
        self, X: TableLike, y: VectorLike, groups: VectorLike | None = None
    ) -> Self:
        outcomes = np.asarray(y, dtype=float)
        self.models_ = [already_trained(self.regressor)]
        predicted = _predictions(self.models_, X, outcomes.shape[1])
        codes = groups_or_rows(group_codes(groups, len(outcomes)), len(outcomes))
        return self._learn_shape(X, predicted, outcomes, codes)

    def keep_units(self, n_targets: int) -> Self:
        """Learn no shape, and weigh a unit of every target alike.

        Parameters
        ----------
        n_targets : int
            The number of targets.

        Returns
        -------
        self
            The score, ready to calibrate.
        """
        if not hasattr(self, "models_"):
            self.models_ = [already_trained(self.regressor)]
        self.shape_ = RegionShape.unit(self.shape, n_targets)
        self.difficulty_ = None
        self.limits_ = np.full((2, n_targets), [[-np.inf], [np.inf]])
        return self

    def summarise(self, X: TableLike) -> Distances:
        if not hasattr(self, "models_"):
            already_trained(self.regressor)  # an untrained one gets the error that names it
        require_fitted(self, "shape_")
        n_targets = len(self.shape_.shift)
        if not count_rows(X):
            return Distances(np.empty((0, n_targets)), np.empty(0), self.shape_)
        predicted = _predictions(self.models_, X, n_targets)
        scale = np.ones(len(predicted))
        if self.difficulty_ is not None:
            scale = self.difficulty_.of(X, predicted)
        centre = predicted + scale[:, None] * self.shape_.shift
        return Distances(centre.clip(*self.limits_), scale, self.shape_)

    def _trained(self, X: TableLike, y: Array, fit_params: FitParams) -> list[Learner]:
        regressor = self.regressor
        has_tags = hasattr(regressor, "__sklearn_tags__")
        if has_tags and get_tags(regressor).target_tags.multi_output and y.shape[1] > 1:
            return [train(regressor, X, y, **fit_params)]
        return [train(regressor, X, target, **fit_params) for target in y.T]

    def _learn_shape(self, X: TableLike, predicted: Array, y: Array, groups: Array) -> Self:
        self.keep_units(y.shape[1])
        errors = y - predicted
        sizes = np.abs(y).max(axis=0)
        least_reach = _LEAST_REACH * np.where(sizes > 0, sizes, 1.0)
        self.shape_ = RegionShape.learnt(self.shape, errors, self.alpha, least_reach)
        if self.adaptive:
            distances = self.shape_.distance(errors - self.shape_.shift)
            self.difficulty_, scales = Difficulty.learnt(
                X, predicted, distances, groups, self.alpha
            )
            self.shape_ = RegionShape.learnt(
                self.shape, errors / scales[:, None], self.alpha, least_reach
            )
        return self


def _predictions(models: list[Learner], X: TableLike, n_targets: int) -> Array:
    if len(models) == n_targets:
        return np.column_stack([predictions(model, X) for model in models])
    [model] = models
    table = model_output(X if is_precomputed(model) else call(model, "predict", X))
    if table.shape != (count_rows(X), n_targets):
        raise ValueError(
            f"expected a prediction of each of {n_targets} targets for each row, but got shape"
            f" {table.shape}"
        )
    return table
