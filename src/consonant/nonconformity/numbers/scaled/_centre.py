"""The centre of `ScaledError`: a blend of three learners, or a trained model's own prediction.

All but the user's regressor learn from standardised outcomes, so nothing follows the target's
units.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.tree import ExtraTreeRegressor

from ...._common.arrays import Array, per_row
from ...._common.protocols import Learner, TableLike
from ...._common.saved import Saved
from ....data import Matrix, TableEncoder, outcome_scale, take_params, take_rows
from ....learners import (
    FlatForest,
    column_knots,
    evened,
    extra_trees,
    is_precomputed,
    predictions,
    train,
)
from ...base import RegrNC
from ._rows import Shuffled

# The last bits of a standardised outcome do follow the units, and must not sway a tree.
_DECIMALS = 9
_FURTHEST = 1e30  # a centre is a feature of trees, which work in single precision

# These sizes are tuning, which benchmarks/tightness.py measures. None affects coverage.
_N_FOLDS = 3  # each costs one fit of the regressor, and one call of it for every batch
_TREES_PER_FOLD = 12
_MOST_LEAVES = 3000  # in one of those trees
_SHARE_TRIED = 1.0  # of the columns, at a split
_FEATURES_PER_PENALTY = 30  # the ridge penalty grows with the table's width
_BLEND_STEPS = 10  # the three weights are tenths, which are too coarse to overfit

_ALL_FOLDS = slice(None)
_LATEST_FOLD = slice(-1, None)


class Centred(NamedTuple):
    """Rows as the forests see them. A training row's centre was predicted without it."""

    features: Matrix
    centre: Array  # standardised
    own_prediction: Array | None = None  # a trained model's, in the target's units

    def take(self, part: slice) -> Centred:
        return Centred(self.features[part], self.centre[part], per_row(self.own_prediction, part))


class _Sample(NamedTuple):
    for_trees: Matrix
    for_line: Matrix
    y: Array  # standardised


class LearnsCentre(RegrNC):
    """The half of `ScaledError` that encodes rows and predicts their centres."""

    saved = Saved(
        fitted=(
            "origin_",
            "outcome_scale_",
            "span_",
            "encoder_",
            "line_encoder_",
            "models_",
            "companions_",
            "lines_",
            "blend_",
        ),
        optional=("knots_", "keeps_prediction_"),
    )

    regressor: Learner
    random_state: int

    models_: list[Learner]
    companions_: list[FlatForest]  # before format version 6, `Trees` or scikit-learn's forests
    lines_: list[Ridge]
    # Files before format version 4 have neither of these.
    knots_: Array | None = None
    keeps_prediction_ = False

    def _fit_blended_centre(self, rows: Shuffled) -> Centred:
        """Train the three learners, and give the sample with its out-of-fold centres."""
        self.keeps_prediction_ = False
        sample = self._fit_encoders(rows)
        out_of_fold = self._fit_folds(rows, sample)
        self._fit_blend(out_of_fold, sample.y)
        return Centred(sample.for_trees, self.blend_ @ out_of_fold)

    def _keep_own_centre(self, rows: Shuffled) -> Centred:
        """Take the regressor as it is, and give the sample with its predictions."""
        prediction = predictions(self.regressor, take_rows(rows.X, rows.sampled))
        sample = self._fit_encoders(rows)
        self.keeps_prediction_ = True
        self.models_ = [self.regressor]
        self.companions_ = []
        self.lines_ = []
        self.blend_ = np.array([1.0, 0.0, 0.0])
        return Centred(sample.for_trees, self._standardised(prediction), prediction)

    def _centred(self, X: TableLike) -> Centred:
        """New rows, with their centres."""
        features = evened(self.encoder_.encode(self._as_table(X)), self.knots_)
        if self.keeps_prediction_:
            prediction = predictions(self.models_[0], X)
            return Centred(features, self._standardised(prediction), prediction)
        centres = self._centres(X, features, _ALL_FOLDS)
        # Not a matrix product, whose rounding would follow the batch.
        return Centred(features, (self.blend_[:, None] * centres).sum(axis=0))

    def _standardised(self, y: Array) -> Array:
        standardised = (y - self.origin_) / self.outcome_scale_
        return np.round(standardised.clip(-_FURTHEST, _FURTHEST), _DECIMALS)

    def _in_units(self, standardised: Array) -> Array:
        return self.origin_ + self.outcome_scale_ * standardised

    def _as_table(self, X: TableLike) -> TableLike:
        """Precomputed predictions are the one feature that there is."""
        if not is_precomputed(self.regressor):
            return X
        return self._standardised(predictions(self.regressor, X))[:, None]

    def _fit_encoders(self, rows: Shuffled) -> _Sample:
        self.origin_ = float(np.median(rows.y))
        self.outcome_scale_ = outcome_scale(rows.y)
        table = self._as_table(rows.X)
        self.encoder_ = TableEncoder(ordinal=True).fit(table)
        X = take_rows(table, rows.sampled)
        y = self._standardised(rows.y[rows.sampled])
        self.line_encoder_ = TableEncoder(standardize=True).fit(X)
        self.span_ = (float(y.min()), float(y.max()))
        features = self.encoder_.encode(X)
        self.knots_ = column_knots(features)
        return _Sample(evened(features, self.knots_), self.line_encoder_.encode(X), y)

    def _fit_folds(self, rows: Shuffled, sample: _Sample) -> Array:
        """Train the three learners without each fold, and give their `_centres` for its rows."""
        self.models_ = []
        self.companions_ = []
        self.lines_ = []
        folds = rows.group_codes % _N_FOLDS
        sample_folds = folds[: len(sample.y)]
        out_of_fold = np.empty((3, len(sample.y)))
        all_trees = []
        for fold in np.unique(sample_folds).tolist():
            self.models_.append(self._trained_regressor(rows, np.flatnonzero(folds != fold)))
            training = np.flatnonzero(sample_folds != fold)
            trees = _trained_trees(sample, training, self.random_state + fold)
            all_trees.extend(trees)
            self.companions_.append(FlatForest.of(trees, keep_values=True))
            self.lines_.append(_trained_line(sample, training))
            held = np.flatnonzero(sample_folds == fold)
            X = take_rows(rows.X, held)
            out_of_fold[:, held] = self._centres(X, sample.for_trees[held], _LATEST_FOLD)
        # The folds have as many trees each, so one forest of them all gives their mean, and sooner.
        self.companions_ = [FlatForest.of(all_trees, keep_values=True)]
        return out_of_fold

    def _trained_regressor(self, rows: Shuffled, training: Array) -> Learner:
        params = take_params(rows.fit_params, training, len(rows.y))
        return train(self.regressor, take_rows(rows.X, training), rows.y[training], **params)

    def _fit_blend(self, out_of_fold: Array, y: Array) -> None:
        # A tie goes to the first, so the list starts with the regressor alone.
        blends = [
            np.array([_BLEND_STEPS - trees - line, trees, line])
            for trees in range(_BLEND_STEPS + 1)
            for line in range(_BLEND_STEPS + 1 - trees)
        ]
        errors = [np.abs(_BLEND_STEPS * y - blend @ out_of_fold).sum() for blend in blends]
        self.blend_ = blends[np.argmin(errors)] / _BLEND_STEPS
        # A learner with no weight need be neither run nor saved.
        _, trees_weight, line_weight = self.blend_
        if trees_weight == 0:
            self.companions_ = []
        if line_weight == 0:
            self.lines_ = []

    def _centres(self, X: TableLike, features: Matrix, folds: slice) -> Array:
        """3 × rows: the mean over these folds of the regressor, the trees and the line."""
        centres = np.zeros((3, features.shape[0]))
        of_regressor, of_trees, of_line = centres
        outputs = [predictions(model, X) for model in self.models_[folds]]
        of_regressor[:] = self._standardised(np.mean(outputs, axis=0))
        if self.companions_:
            outputs = [np.ravel(trees.predict(features)) for trees in self.companions_[folds]]
            of_trees[:] = np.mean(outputs, axis=0)
        if self.lines_:
            line_features = self.line_encoder_.encode(X)
            # The checks in a line's `predict` take far longer than the product.
            outputs = [line_features @ line.coef_ + line.intercept_ for line in self.lines_[folds]]
            # Far from the training rows, a line would run off beyond any outcome seen.
            of_line[:] = np.mean(outputs, axis=0).clip(*self.span_)
        return centres.round(_DECIMALS)


def _trained_trees(sample: _Sample, training: Array, seed: int) -> list[ExtraTreeRegressor]:
    leaf_size = 1 + len(sample.y) // _MOST_LEAVES
    trees = extra_trees(sample.for_trees.shape[1], _TREES_PER_FOLD, leaf_size, seed, _SHARE_TRIED)
    return list(trees.fit(sample.for_trees[training], sample.y[training]).estimators_)


def _trained_line(sample: _Sample, training: Array) -> Ridge:
    line = Ridge(alpha=sample.for_line.shape[1] / _FEATURES_PER_PENALTY)
    return line.fit(sample.for_line[training], sample.y[training])
