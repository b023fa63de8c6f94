"""What the two inductive predictors share: splitting rows, training and calibrating."""

from __future__ import annotations

import copy
from abc import abstractmethod
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from ..._common.arrays import Array, Integers
from ..._common.parts import detached
from ..._common.protocols import FitParams, Learner, Seed, TableLike, VectorLike
from ..._common.saved import Saved
from ..._common.sides import Side
from ...data import (
    RowHashes,
    TrainedOn,
    are_training_rows,
    check_weights,
    group_codes,
    indexable,
    listed,
    mock_rows,
    split_off,
    take_params,
    warn_if_few_count,
)
from ...learners import is_trained_for_good
from ...nonconformity import AbsError, AdaptedScore, ClassModelNC, Score, adapt
from ...ranking import Ranking, Ranks, Weights, check_delta
from .._calibration import CalibrationRows
from .._held_out import HeldOut
from ..base import (
    UNSEEN_BY_MODEL,
    Examples,
    MondrianRule,
    NewRows,
    Predictor,
    all_or_nothing,
    copy_to_train,
    first_rows,
    holds_trained_model,
    is_dask,
    on_each_partition,
    partitions_together,
    settle_column_order,
)

# Around a trained model, a score's scales need rows as much as calibration does.
_SHARE_LEFT_TO_CALIBRATE = 0.5


class Inductive(Predictor):
    saved = Saved(
        fitted=(
            "nonconformity_",
            "ranking_",
            "largest_weight_",
            "trained_",  # whether `fit` trained the score, as against its coming trained
            "trained_labels_",
            "fit_checksum_",
        )
    )
    _first_call = "fit(X, y), or calibrate(X, y) with a trained model,"

    nonconformity_: Score
    trained_labels_: Array | None
    fit_checksum_: int | None
    _trained_on: TrainedOn | None = None

    def __init__(
        self,
        nonconformity: Score | Learner,
        *,
        calibration_size: float = 0.25,
        mondrian: MondrianRule = False,
        random_state: Seed = None,
    ) -> None:
        self.nonconformity = nonconformity
        self.calibration_size = calibration_size
        self.mondrian = mondrian
        self.random_state = random_state

    def fit(
        self,
        X: TableLike,
        y: VectorLike,
        groups: VectorLike | None = None,
        *,
        by: VectorLike | None = None,
        weights: VectorLike | None = None,
        classes: VectorLike | None = None,
        **fit_params: object,
    ) -> Self:
        """Train a copy of the learner on some of the rows, and calibrate on the others.

        The rows are split at random, by `calibration_size`. Calibrating means scoring how wrong
        the model is on rows that it has not seen, which sets the size of every region. Afterwards,
        call `predict_region`. For a model that is trained already, call `calibrate` instead.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            The rows, in any form that the learner takes. With "precomputed" they are the model's
            output; every row then calibrates, unless the score has more to learn.
        y : array-like of shape (n_samples,)
            Their outcomes, with no gaps.
        groups : array-like of shape (n_samples,), optional
            Repeated subjects, such as patients. Each stays on one side of the split, and the
            promise is for a row of a new subject.
        by : array-like of shape (n_samples,), optional
            Each row's category, to keep the promise within each. New rows then need theirs.
        weights : array-like of shape (n_samples,), optional
            How much each row counts in calibration; see `calibrate`. They do not reach the learner.
        classes : sequence, optional
            For classifiers: the label of each precomputed column, or labels that may occur but
            have not yet. It closes the list, so that no other label is plausible.
        **fit_params : dict
            Passed to the learner's `fit`, such as ``sample_weight``. Those with a value for each
            row are cut to the learner's rows.

        Returns
        -------
        self
            The fitted predictor.

        Examples
        --------
        >>> import consonant as cn
        >>> from sklearn.datasets import load_diabetes
        >>> from sklearn.linear_model import LinearRegression
        >>> X, y = load_diabetes(return_X_y=True)
        >>> model = cn.InductiveRegressor(LinearRegression(), random_state=0).fit(X[1:], y[1:])
        >>> model.predict_region(X[:1], alpha=0.1).contains(y[:1])
        array([ True])
        """
        with all_or_nothing(self):
            X = self._start_learning(X)
            examples = self._training_examples(X, y, by, groups, weights)
            score = copy_to_train(self._given_score())
            if classes is None:
                settle_column_order(score, examples, y, will_train=True)
            self._keep_score(score, trained=score.needs_training)
            if score.needs_training:
                examples = self._train_on_part(examples, fit_params)
            elif fit_params:
                raise TypeError(
                    f"there is no learner to pass {listed(fit_params)} to; calibration takes"
                    " weights="
                )
            self._learn_labels(examples.X, examples.y, classes)
            self._rank(self._scored(examples), classes)
            self.mock_rows_ = mock_rows(X, score)
        return self

    def calibrate(
        self,
        X: TableLike,
        y: VectorLike,
        groups: VectorLike | None = None,
        *,
        by: VectorLike | None = None,
        weights: VectorLike | None = None,
        classes: VectorLike | None = None,
    ) -> Self:
        """Calibrate a trained model on rows that it has not seen, replacing any earlier rows.

        The predictor keeps a copy of the model, so training it again changes nothing here. Rows
        that the predictor's own `fit` trained on are refused. A score that has more to learn around
        the model, as `ScaledError` has, does so on half of the rows.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            The rows; with "precomputed", the model's output for them. It may be a Dask frame,
            with y and the rest as Dask series, and the result is the same.
        y : array-like of shape (n_samples,)
            Their outcomes, with no gaps.
        groups : array-like of shape (n_samples,), optional
            Repeated subjects. The promise is then for a row of a new subject.
        by : array-like of shape (n_samples,), optional
            Each row's category, to keep the promise within each. New rows then need theirs.
        weights : array-like of shape (n_samples,), optional
            How much each row counts: a density ratio under a shift in X, or at most 1 and smaller
            for older rows. New rows get theirs from ``predict_contour(X, weights=)``.
        classes : sequence, optional
            For classifiers: the label of each precomputed column, or labels that may occur but
            have not yet. It closes the list, so that no other label is plausible.

        Returns
        -------
        self
            The calibrated predictor.
        """
        with all_or_nothing(self):
            if is_dask(X):
                rows = self._score_on_cluster(X, y, groups, by, weights, classes)
            else:
                examples = self._get_ready(X, y, by, classes, groups, weights)
                if self.nonconformity_.is_partly_trained:
                    examples = self._finish_training(examples)
                self._learn_labels(examples.X, examples.y, classes)
                rows = self._scored_with_hashes(examples)
            self._refuse_training_rows(rows.hashes, rows.groups)
            self._rank(rows, classes)
        return self

    def check_options(
        self,
        weights: VectorLike | None = None,
        delta: float | None = None,
        side: Side | None = None,
    ) -> None:
        super().check_options(side=side)  # the other two are allowed here

    @property
    def trained_scores_(self) -> list[Score]:
        return [self.nonconformity_]

    @cached_property
    def _adapted(self) -> AdaptedScore[Score]:
        """`fit` sets this. A predictor from a file makes it on first use."""
        return adapt(self.nonconformity_)

    def _keep_score(self, score: Score, trained: bool) -> None:
        self.nonconformity_ = score
        self._adapted = adapt(score)
        self.trained_ = trained
        self.trained_labels_ = None
        self.fit_checksum_ = None
        self._trained_on = None

    def _train_on_part(self, examples: Examples, fit_params: FitParams) -> Examples:
        """Train the score, and give back the rows that it has not seen."""
        groups = group_codes(examples.groups, len(examples))
        fold = split_off(self.calibration_size, examples.y, groups, self.random_state)
        training = examples.take(fold.train)
        params = take_params(fit_params, fold.train, len(examples))
        self._adapted.fit(training.X, training.y, training.groups, params)
        self._learn_outcomes(training, examples.y)
        if _learns_from_its_rows(self.nonconformity_):
            hashes = RowHashes.of(examples.X, examples.y)
            self._trained_on = TrainedOn.of(hashes, fold.train, examples.groups)
            self.fit_checksum_ = hashes.checksum()
        return examples.take(fold.held)

    def _finish_training(self, examples: Examples) -> Examples:
        """Let the score learn from some of the rows, and give back the others."""
        training, held_out = self._halves(examples)
        self.nonconformity_.finish_training(training.X, training.y, training.groups)
        return held_out

    def _halves(self, examples: Examples) -> tuple[Examples, Examples]:
        groups = group_codes(examples.groups, len(examples))
        is_one_group = groups is not None and (groups == 0).all()
        if len(examples) < 2 or is_one_group:
            raise ValueError(
                "the score learns from half of the rows, so it needs at least 2 rows or groups"
            )
        fold = split_off(_SHARE_LEFT_TO_CALIBRATE, examples.y, groups, self.random_state)
        return examples.take(fold.train), examples.take(fold.held)

    def _get_ready(
        self,
        X: TableLike,
        y: VectorLike,
        by: VectorLike | None,
        classes: VectorLike | None,
        groups: VectorLike | None = None,
        weights: VectorLike | None = None,
    ) -> Examples:
        """For `calibrate`. Unless `fit` has trained the score, it is taken as it is now."""
        was_trained = vars(self).get("trained_", False)
        X = indexable(self._as_table(X)) if was_trained else self._start_learning(X)
        examples = self._training_examples(X, y, by, groups, weights)
        if not was_trained:
            score = detached(self._given_score())
            if classes is None:
                settle_column_order(score, examples, y, will_train=False)
            self._keep_score(score, trained=False)
            self.mock_rows_ = mock_rows(X, score)
        return examples

    def _score_on_cluster(
        self,
        X: TableLike,
        y: VectorLike,
        groups: VectorLike | None,
        by: VectorLike | None,
        weights: VectorLike | None,
        classes: VectorLike | None,
    ) -> CalibrationRows:
        partitions = partitions_together(X, y=y, groups=groups, by=by, weights=weights)
        head, head_y, every_label = first_rows(partitions, self._given_space)
        examples = self._get_ready(head, head_y, by=np.zeros(len(head)), classes=classes)
        self.column_summary_ = None  # the first rows need not be like the rest
        if self.nonconformity_.is_partly_trained:
            raise TypeError(
                "the score has yet to learn from rows in memory: call its finish_training(X, y) on"
                " a sample, and then calibrate on the other rows of the Dask frame"
            )
        self._learn_labels(examples.X, examples.y if every_label is None else every_label, classes)
        parts = on_each_partition(Inductive._score_partition, self._for_workers(), partitions)
        rows = CalibrationRows.joined(parts)
        self._learn_categories(rows.categories)
        return rows

    def _score_partition(
        self, X: TableLike, y: VectorLike, by: VectorLike | None = None, **columns: VectorLike
    ) -> CalibrationRows:
        return self._scored_with_hashes(self._examples(X, y, by, **columns))

    def _scored_with_hashes(self, examples: Examples) -> CalibrationRows:
        """By which `calibrate` knows the rows that `fit` trained on."""
        hashes = RowHashes.of(examples.X, examples.y) if self.trained_ else None
        return replace(self._scored(examples), hashes=hashes)

    def _refuse_training_rows(self, hashes: RowHashes | None, groups: Array | None) -> None:
        if hashes is None:
            return
        trained = self._trained_on
        if trained is not None and not np.isin(trained.hashes, hashes.whole).any():
            return  # for a few rows, this is far quicker than the test
        if are_training_rows(hashes, groups, trained, self.fit_checksum_):
            raise ValueError(
                "many of these rows are ones that the predictor trained on, so regions would be too"
                " small. fit has calibrated already, on rows that it held out; calibrate only"
                " with new rows"
            )

    def _scored(self, examples: Examples) -> CalibrationRows:
        return CalibrationRows.of(HeldOut.of(self._adapted, examples.X, examples.y), examples)

    @abstractmethod
    def _learn_outcomes(self, training: Examples, every_outcome: Array) -> None:
        """Fix what the training rows say of the outcome space."""

    def _learn_labels(self, X: TableLike, y: Array, classes: VectorLike | None) -> None:
        self._adapted.learn_labels(X, y, classes)

    def _rank(self, rows: CalibrationRows, classes: VectorLike | None) -> None:
        self.largest_weight_ = None
        if rows.weights is not None:
            warn_if_few_count(rows.weights)
            self.largest_weight_ = float(rows.weights.max())
        groups = group_codes(rows.groups, len(rows))
        self.ranking_ = self._ranking(rows, groups, Weights.of(groups, rows.weights), classes)

    @abstractmethod
    def _ranking(
        self,
        rows: CalibrationRows,
        groups: Array | None,
        weights: Weights,
        classes: VectorLike | None,
    ) -> Ranking:
        """Rank the rows, with those whose outcomes stray from the outcome space set apart."""

    def _ranks(
        self, ranking: Ranking, rows: NewRows, strata: Integers, shape: tuple[int, ...]
    ) -> Ranks:
        """`shape` is that of one number for each new row."""
        if rows.weights is not None and self.largest_weight_ is None:
            raise ValueError("weights= was not given in fit or calibrate, so it cannot be used now")
        if rows.delta is not None:
            ranking = ranking.banded(check_delta(rows.delta))
        if rows.weights is not None:
            # A row of weight 0 in a stratum with no rows would have the p-value 0 / 0.
            weights = np.maximum(check_weights(rows.weights, len(rows)), np.finfo(float).tiny)
            return Ranks(ranking, strata, ranking.own_weight * weights.reshape(shape))
        if (self.largest_weight_ or 0) > 1:
            raise ValueError(
                "the calibration rows have weights, so pass weights= for the new rows too "
                "(it may be left out, and is then 1, only where no calibration weight exceeds 1)"
            )
        return Ranks(ranking, strata, ranking.own_weight)

    def _is_grouped(self) -> bool:
        # Under weights, only the new row's weight tells. Groups of one row each are just rows.
        return self.ranking_.counts == "groups" or self.ranking_.own_weight > 1

    def _is_weighted(self) -> bool:
        return self.largest_weight_ is not None

    def _conditions(self) -> list[str]:
        """`fit` holds rows out from the training that it does, but from no other."""
        if not self.__sklearn_is_fitted__():
            return []
        if self.trained_ and not holds_trained_model(self.nonconformity_):
            return []
        return [UNSEEN_BY_MODEL]

    def _for_workers(self) -> Self:
        """Without the training rows' hashes, or the user's model, of which there is a copy."""
        if not self.__sklearn_is_fitted__():
            return self
        lighter = copy.copy(self)
        lighter.nonconformity = self.nonconformity_
        lighter.__dict__.pop("_trained_on", None)
        return lighter


def _learns_from_its_rows(score: Score) -> bool:
    is_only_its_learner = type(score) is AbsError or isinstance(score, ClassModelNC)
    return not (is_only_its_learner and is_trained_for_good(getattr(score, "learner", None)))
