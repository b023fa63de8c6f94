"""A classifier whose threshold keeps a recall or a precision."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags

from .._common.arrays import Array
from .._common.messages import warn
from .._common.protocols import FitParams, Learner, Seed, TableLike, VectorLike
from .._common.saved import Saved
from ..data import (
    check_groups,
    check_label_outcomes,
    count_rows,
    distinct,
    draw_folds,
    group_codes,
    listed,
    positions,
    random_source,
    split_off,
    take_params,
    take_rows,
)
from ..learners import train_classifier, trained_labels
from ..predictors import Examples, all_or_nothing
from ._base import RiskPredictor, require_rows
from ._binomial import choose_start, positives_needed
from ._cut import ScoredRows, cut_for_precision, cut_for_recall
from ._doubts import warn_if_backwards, warn_if_commoner
from ._guarantee import RiskGuarantee
from ._holding_out import one_row_a_group, with_enough_positives
from ._positive_scores import (
    column_for,
    column_labels,
    is_one_score_a_row,
    label_table,
    real_scores,
    with_positive_label,
)
from ._rounding import is_single_precision
from ._targets import Target

_FOLDS_FOR_START = 3


class ThresholdClassifier(ClassifierMixin, RiskPredictor):  # type: ignore[misc]
    """Flag rows so that a recall, or a precision, holds with probability 1 − delta.

    Recall is the share of positive rows that get flagged, and precision the share of flagged rows
    that are positive. The threshold comes from exact binomial tests on held-out rows, with no grid.

    If the rows can vouch for no threshold, there is a warning, and ``shortfall_`` says why. A
    recall is then kept by flagging every row, and a precision by flagging none.

    Parameters
    ----------
    estimator : classifier or "precomputed"
        With ``predict_proba`` or ``decision_function``. With "precomputed", X is a table of
        probabilities, or a vector of any scores that are larger where the positive label is
        likelier.
    recall : float, optional
        The least recall, such as 0.9. Give this or `precision`.
    precision : float, optional
        The least precision. For it, `fit` trains three more models, on parts of the training rows.
    delta : float, default=0.1
        The chance that the calibration rows mislead, so that the target is not met.
    pos_label : label, optional
        The label to flag. The default is the last of two in sorted order, such as 1, True or "yes".
    calibration_size : float or int, default=0.25
        The share, or the number, of rows or groups that `fit` holds out. If a recall needs more
        positive rows than that gives, it holds out up to two thirds of those.
    random_state : int, optional
        Seeds the splits.

    Attributes
    ----------
    threshold_ : float
        A row is flagged if its score is at least this, but for rounding. If there is no such
        threshold, it is −inf for a recall and inf for a precision.
    shortfall_ : str or None
        Why there is no threshold, and what it would take; None if there is one.
    pos_label_ : label
        The label that is flagged.
    classes_ : array of shape (n_classes,)
        Every label, sorted.
    estimator_ : classifier or "precomputed"
        The trained model.

    References
    ----------
    Angelopoulos, Bates, Candès, Jordan and Lei (2021). Learn then test: calibrating predictive
    algorithms to achieve risk control.

    Examples
    --------
    >>> scores = range(200)
    >>> happened = [score >= 100 for score in scores]
    >>> model = ThresholdClassifier("precomputed", recall=0.9).calibrate(scores, happened)
    >>> model.threshold_
    105.0
    >>> model.predict([104, 105])
    array([False,  True])
    """

    saved = Saved(
        fitted=(
            "cut_",
            "claim_",  # what was promised, whatever `set_params` has changed since
            "positive_",  # the position of the positive label in `classes_`
            "column_labels_",  # None where X is the positive label's score
            "one_column_",  # whether the model gives only the last of them
            "start_",  # where the training rows would start the walk for a precision
        )
    )

    column_labels_: Array | None
    start_: float | None

    def __init__(
        self,
        estimator: Learner,
        recall: float | None = None,
        precision: float | None = None,
        delta: float = 0.1,
        *,
        pos_label: Hashable | None = None,
        calibration_size: float = 0.25,
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.recall = recall
        self.precision = precision
        self.delta = delta
        self.pos_label = pos_label
        self.calibration_size = calibration_size
        self.random_state = random_state

    def fit(
        self,
        X: TableLike,
        y: VectorLike,
        groups: VectorLike | None = None,
        *,
        classes: VectorLike | None = None,
        **fit_params: object,
    ) -> Self:
        """Train a copy of the classifier on some of the rows, and set the threshold on the others.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            The rows, in any form that the classifier takes. With "precomputed" they are its
            output, and this is `calibrate`.
        y : array-like of shape (n_samples,)
            Their labels, with no gaps.
        groups : array-like of shape (n_samples,), optional
            Repeated subjects. Each stays on one side of the split. The tests need independent
            rows, so they take one at random from each held-out subject.
        classes : sequence, optional
            The label of each precomputed column, or labels that may occur but have not yet.
        **fit_params : dict
            Passed to the classifier's `fit`. They do not weigh the held-out rows.

        Returns
        -------
        self
            The fitted classifier.
        """
        self._target()
        with all_or_nothing(self):
            if not self._needs_training(fit_params):
                self.trained_ = False
                return self.calibrate(X, y, groups, classes=classes)
            examples = _examples(self._first_rows(X), y, groups)
            self._summarise(examples.X, examples.groups)
            random = random_source(self.random_state)
            held_out = self._train_on_part(examples, classes, fit_params, random)
            self._set_threshold(held_out, random)
        return self

    def calibrate(
        self,
        X: TableLike,
        y: VectorLike,
        groups: VectorLike | None = None,
        *,
        classes: VectorLike | None = None,
    ) -> Self:
        """Set the threshold of a trained model, on rows that it has not seen.

        They replace any earlier rows. Those that `fit` trained on are refused. For a precision with
        no `fit` before it, a random quarter of the rows chooses where the search starts, and the
        rest test it.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            The rows; with "precomputed", the model's output for them.
        y : array-like of shape (n_samples,)
            Their labels, with no gaps.
        groups : array-like of shape (n_samples,), optional
            Repeated subjects, from each of which one row is taken at random.
        classes : sequence, optional
            As in `fit`.

        Returns
        -------
        self
            The calibrated classifier.
        """
        self._target()
        with all_or_nothing(self):
            examples = _examples(self._calibration_rows(X), y, groups)
            self._summarise(examples.X, examples.groups)
            self._refuse_training_rows(examples.X, examples.y, examples.groups)
            if self.trained_:
                known = distinct(self.classes_, examples.y)
            else:
                self.start_ = None
                known = self._learn_columns(examples, classes)
            self._learn_labels(known, classes, examples.y)
            self._set_threshold(examples, random_source(self.random_state))
        return self

    def flag(self, X: TableLike) -> Array:
        """Say which rows reach the threshold.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            New rows, or one row as a dict or a series. Columns are matched by name.

        Returns
        -------
        array of shape (n_samples,)
            True where `predict` gives the positive label.
        """
        scores = self.model_scores(X)
        return self.cut_.flags(scores)

    def predict(self, X: TableLike) -> Array:
        """Give the positive label to each row that reaches the threshold.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            New rows, or one row as a dict or a series. Columns are matched by name.

        Returns
        -------
        array of shape (n_samples,)
            The other rows get the other label, or the likeliest of the others.
        """
        is_flagged = self.flag(X)
        codes = np.where(is_flagged, self.positive_, self._likeliest_others(X))
        return np.asarray(self.classes_[codes])

    @property
    def threshold_(self) -> float:
        """The least score that is flagged; infinite if there is no such threshold."""
        self._require_fitted()
        return self.cut_.threshold

    @property
    def shortfall_(self) -> str | None:
        """Why there is no threshold, and what it would take; None if there is one."""
        self._require_fitted()
        return self.cut_.shortfall

    @property
    def pos_label_(self) -> Hashable:
        """The label that is flagged."""
        self._require_fitted()
        label: Hashable = self.classes_.tolist()[self.positive_]
        return label

    @property
    def guarantee(self) -> RiskGuarantee:
        """What is promised, and what that assumes; print it to read both."""
        is_fitted = self.__sklearn_is_fitted__()
        grouped = is_fitted and self.grouped_
        unit = "groups" if grouped else "rows"
        independence = f"the calibration {unit} were drawn independently of each other"
        return RiskGuarantee(
            kind="risk",
            grouped=grouped,
            conditions=(independence, *self._conditions()),
            claim=self.claim_ if is_fitted else self._target().claim("positive"),
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.classifier_tags.poor_score = True  # it gives up accuracy for its target
        return tags

    def _target(self) -> Target:
        """What the settings ask for. Bad ones are refused."""
        return Target.of(self.recall, self.precision, self.delta)

    def _train_on_part(
        self,
        examples: Examples,
        classes: VectorLike | None,
        fit_params: FitParams,
        random: np.random.RandomState,
    ) -> Examples:
        """Train the model, and give back the rows that it has not seen."""
        _require_two_labels(examples.y, fit_params)
        target = self._target()
        self._learn_labels(distinct(examples.y), classes, examples.y)
        groups = group_codes(examples.groups, len(examples))
        fold = split_off(self.calibration_size, examples.y, groups, random)
        if target.name == "recall" and groups is None:
            n_needed = positives_needed(target.level, target.delta)
            fold = with_enough_positives(fold, self._is_positive(examples.y), n_needed, random)
        training = examples.take(fold.train)
        params = take_params(fit_params, fold.train, len(examples))
        self._keep_model(self._trained(training, params), examples.X, trained=True)
        self._remember_training(examples.X, examples.y, fold.train, examples.groups)
        self._learn_columns(examples, None)
        self.start_ = None
        if target.name == "precision":
            self.start_ = self._start_out_of_fold(training, params, random)
        return examples.take(fold.held)

    def _trained(self, training: Examples, fit_params: FitParams) -> Learner:
        return train_classifier(
            self.estimator, training.X, training.y, groups=training.groups, **fit_params
        )

    def _start_out_of_fold(
        self, training: Examples, fit_params: FitParams, random: np.random.RandomState
    ) -> float | None:
        """Where the walk starts, by scores that are like a new row's. None for too few rows."""
        groups = group_codes(training.groups, len(training))
        if (len(training) if groups is None else groups.max() + 1) < _FOLDS_FOR_START:
            return None
        scores = np.empty(len(training))
        for fold in draw_folds(_FOLDS_FOR_START, training.X, training.y, groups, True, random):
            params = take_params(fit_params, fold.train, len(training))
            model = self._trained(training.take(fold.train), params)
            labels = trained_labels(model)
            table = label_table(model, take_rows(training.X, fold.held), labels)
            scores[fold.held] = column_for(self.pos_label_, table, labels)
        return choose_start(scores, self._is_positive(training.y), self._target().level)

    def _learn_columns(self, examples: Examples, classes: VectorLike | None) -> Array:
        """Match the model's output to the labels, and give all those that are known."""
        seen = distinct(examples.y)
        self.column_labels_ = None
        self.one_column_ = False
        if is_one_score_a_row(self.estimator_, examples.X):
            if len(seen) > 2:
                raise ValueError(
                    f"one score a row is for two labels, but y has {listed(seen)}: give a column"
                    " for each, or make y true where the row is positive"
                )
            return seen
        labels, self.one_column_ = column_labels(self.estimator_, examples.X, seen, classes)
        if (positions(labels, seen) < 0).all():
            raise ValueError(f"the model's labels are {listed(labels)}, but y has {listed(seen)}")
        self.column_labels_ = labels
        return distinct(seen, labels)

    def _learn_labels(self, known: Array, classes: VectorLike | None, y: Array) -> None:
        known = known if classes is None else distinct(known, classes)
        self.classes_, self.positive_ = with_positive_label(known, self.pos_label)
        if self.pos_label is None:
            warn_if_commoner(self.pos_label_, self._is_positive(y))

    def _is_positive(self, y: Array) -> Array:
        return np.asarray(positions(self.classes_, y) == self.positive_)

    def _scores(self, X: TableLike) -> Array:
        labels = self.column_labels_
        if labels is not None:
            table = label_table(self.estimator_, X, labels, self.one_column_)
            return column_for(self.pos_label_, table, labels)
        scores = real_scores(X)
        if scores.size != count_rows(X):
            raise ValueError(
                f"expected one score a row, as in calibration, but got shape {scores.shape}"
            )
        return scores.reshape(-1)

    def _likeliest_others(self, X: TableLike) -> Array:
        """The position in ``classes_`` of the label that each row gets if it is not flagged."""
        others = np.delete(np.arange(len(self.classes_)), self.positive_)
        labels = self.column_labels_
        if len(others) == 1 or labels is None:
            return others[:1]
        rows = self._new_rows(X)
        table = label_table(self.estimator_, rows, labels, self.one_column_)
        columns = [column_for(label, table, labels) for label in self.classes_[others].tolist()]
        return np.asarray(others[np.argmax(columns, axis=0)])

    def _set_threshold(self, examples: Examples, random: np.random.RandomState) -> None:
        groups = group_codes(examples.groups, len(examples))
        rows = one_row_a_group(groups, len(examples), random)
        scores = self._scores(examples.X)
        scored = ScoredRows(
            scores,
            self._is_positive(examples.y),
            is_single=self._reads_features() and is_single_precision(scores),
            label=self.pos_label_,
            unit="rows" if groups is None else "groups",
        ).take(rows)
        warn_if_backwards(scored.label, scored.scores, scored.is_positive)
        target = self._target()
        if target.name == "recall":
            self.cut_ = cut_for_recall(scored, target)
        else:
            self.cut_ = cut_for_precision(scored, target, self.start_, random)
        self.grouped_ = groups is not None
        self.claim_ = target.claim(repr(self.pos_label_))
        if self.cut_.shortfall is not None:
            warn(self.cut_.shortfall)


def _require_two_labels(y: Array, fit_params: FitParams) -> None:
    """In scikit-learn, a row of weight 0 is as good as absent."""
    weights = np.asarray(fit_params.get("sample_weight", 1.0))
    counted = distinct(y[weights != 0] if weights.shape == y.shape else y)
    if len(counted) < 2:
        rows = "" if len(distinct(y)) < 2 else " where sample_weight is not zero"
        raise ValueError(f"y has only one class{rows} ({listed(counted)}), and fit needs two")


def _examples(X: TableLike, y: VectorLike, groups: VectorLike | None) -> Examples:
    labels = check_label_outcomes(y, count_rows(X))
    require_rows(X)
    return Examples(X, labels, groups=check_groups(groups, len(labels)))
