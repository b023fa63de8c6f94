"""Sets of labels with an expected recall, for rows that can have several labels at once."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Self

import numpy as np
from sklearn.utils import ClassifierTags, Tags

from .._common.arrays import Array
from .._common.messages import as_percent, warn
from .._common.protocols import Learner, Seed, TableLike, VectorLike
from .._common.rounding import complement
from .._common.saved import Saved
from ..data import (
    check_groups,
    check_labels,
    count_rows,
    group_codes,
    listed,
    positions,
    split_off,
    take_params,
    take_rows,
)
from ..predictors import all_or_nothing
from ..ranking import exceeds, rows_needed
from ._base import RiskPredictor, require_rows
from ._guarantee import RiskGuarantee
from ._label_models import LabelModels, is_table_a_label, label_scores, presence_columns
from ._label_sets import LabelSets
from ._missed_share import MissedShare
from ._positive_scores import real_scores
from ._rounding import is_single_precision
from ._targets import check_target

# With this share of rows that have no label, the others may miss twice what was asked.
_MANY_EMPTY_ROWS = 0.5


class MultiLabelClassifier(RiskPredictor):
    """Sets that hold, on average, a chosen share of each row's labels.

    It is for rows that can have several labels at once, as a film has genres. A set holds every
    label whose score reaches one threshold, which is the highest that held-out rows can vouch for.
    A row with no label counts as having all of them found.

    Parameters
    ----------
    estimator : classifier or "precomputed"
        With ``predict_proba`` or ``decision_function``. One that takes a single label is trained
        once for each. With "precomputed", X has a column of scores for each label.
    recall : float, default=0.9
        The share of a row's labels that its set holds, on average over rows.
    calibration_size : float or int, default=0.25
        The share, or the number, of rows or groups that `fit` holds out.
    random_state : int, optional
        Seeds the split.

    Attributes
    ----------
    threshold_ : float
        A label is in the set if its score is at least this, but for rounding. With too few rows
        for the recall it is −inf, and every set holds every label.
    classes_ : array of shape (n_classes,)
        The labels, in the order of the columns of `predict`.

    References
    ----------
    Angelopoulos, Bates, Fisch, Lei and Schuster (2022). Conformal risk control.

    Examples
    --------
    >>> scores = [[0.9, 0.6], [0.8, 0.2], [0.5, 0.1], [0.95, 0.35]]
    >>> genres = [{"comedy", "drama"}, {"comedy", "drama"}, {"comedy"}, {"comedy", "drama"}]
    >>> model = MultiLabelClassifier("precomputed", recall=0.7).calibrate(scores, genres)
    >>> model.threshold_
    0.35
    >>> model.predict_sets([[0.3, 0.4]])
    [{'drama'}]
    """

    saved = Saved(fitted=("missed_share_", "recall_"))

    def __init__(
        self,
        estimator: Learner,
        recall: float = 0.9,
        *,
        calibration_size: float = 0.25,
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.recall = recall
        self.calibration_size = calibration_size
        self.random_state = random_state

    def fit(
        self,
        X: TableLike,
        y: TableLike | VectorLike,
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
        y : array, frame or sparse matrix of shape (n_samples, n_classes), or list of sets
            A column of 0 and 1 for each label, or each row's labels as a set or a list. Lists of
            one length that hold only 0 and 1 are read as columns.
        groups : array-like of shape (n_samples,), optional
            Repeated subjects. Each stays on one side of the split, and they all count equally.
        classes : sequence, optional
            The labels in order, where the columns of y or of the model's output have no names. It
            may hold labels that have not occurred yet.
        **fit_params : dict
            Passed to the classifier's `fit`. They do not weigh the held-out rows.

        Returns
        -------
        self
            The fitted classifier.
        """
        check_target("recall", self.recall)
        with all_or_nothing(self):
            if not self._needs_training(fit_params):
                self.trained_ = False
                return self.calibrate(X, y, groups, classes=classes)
            X = self._first_rows(X)
            sets = _label_sets(X, y)
            n_samples = count_rows(X)
            subjects = check_groups(groups, n_samples)
            self._summarise(X, subjects)
            self.classes_ = check_labels(sets.labels if classes is None else classes)
            matrix, unlisted = sets.laid_out_as(self.classes_)
            if unlisted.size:
                lacking = sets.labels[positions(self.classes_, sets.labels) < 0]
                raise ValueError(f"y has the label {listed(lacking)}, which classes= lacks")
            codes = group_codes(subjects, n_samples)
            fold = split_off(self.calibration_size, matrix.sum(axis=1), codes, self.random_state)
            per_row = {"groups": subjects, **fit_params}
            params = take_params(per_row, fold.train, n_samples)
            model = LabelModels(self.estimator)
            model.fit(take_rows(X, fold.train), matrix[fold.train], **params)
            self._keep_model(model, X, trained=True)
            self._remember_training(X, _row_codes(matrix), fold.train, subjects)
            scores = self._scores(take_rows(X, fold.held))
            held_subjects = None if subjects is None else subjects[fold.held]
            self._set_threshold(scores, matrix[fold.held], unlisted[fold.held], held_subjects)
        return self

    def calibrate(
        self,
        X: TableLike,
        y: TableLike | VectorLike,
        groups: VectorLike | None = None,
        *,
        classes: VectorLike | None = None,
    ) -> Self:
        """Set the threshold of a trained model, on rows that it has not seen.

        They replace any earlier rows. Those that `fit` trained on are refused. A label that the
        model has no score for counts as missed.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            The rows; with "precomputed", the model's output for them.
        y : array, frame or sparse matrix of shape (n_samples, n_classes), or list of sets
            As in `fit`.
        groups : array-like of shape (n_samples,), optional
            Repeated subjects, which then all count equally.
        classes : sequence, optional
            The label of each column of the model's output. Without it, they are a precomputed
            frame's columns, or else those of y, or else y's labels in sorted order.

        Returns
        -------
        self
            The calibrated classifier.
        """
        check_target("recall", self.recall)
        with all_or_nothing(self):
            X = self._calibration_rows(X)
            sets = _label_sets(X, y)
            subjects = check_groups(groups, count_rows(X))
            self._summarise(X, subjects)
            scores = self._output(X)
            if not self.trained_:
                self.classes_ = self._column_labels(sets, classes, scores.shape[1])
            matrix, unknown = sets.laid_out_as(self.classes_)
            if self.trained_:
                self._refuse_training_rows(X, _row_codes(matrix), subjects)
            self._set_threshold(scores, matrix, unknown, subjects)
        return self

    def plausibility(self, X: TableLike) -> Array:
        """Rate every label for each row, from 0 to 1.

        The set for a recall r holds the labels rated above 1 − r, so the sets are nested. This is
        no contour: it bounds the share of labels missed, and not the chance of any one of them.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            New rows, or one row as a dict or a series. Columns are matched by name.

        Returns
        -------
        array of shape (n_samples, n_classes)
            One column for each of ``classes_``.
        """
        scores = self.model_scores(X)
        return self.missed_share_.plausibility(scores)

    def predict(self, X: TableLike, recall: float | None = None) -> Array:
        """Say which labels are in each row's set.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            New rows, or one row as a dict or a series. Columns are matched by name.
        recall : float, optional
            A recall other than the predictor's own. It needs no new calibration.

        Returns
        -------
        array of shape (n_samples, n_classes)
            True or False, with one column for each of ``classes_``.
        """
        plausibility = self.plausibility(X)
        if recall is None:
            return exceeds(plausibility, _miss_rate(self.recall_))
        self._warn_if_too_few_rows(recall)
        return exceeds(plausibility, _miss_rate(recall))

    def predict_sets(self, X: TableLike, recall: float | None = None) -> list[set[Hashable]]:
        """Give each row's labels by name.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            New rows, or one row as a dict or a series. Columns are matched by name.
        recall : float, optional
            As in `predict`.

        Returns
        -------
        list of set
            One for each row. It may be empty.
        """
        return [set(self.classes_[kept].tolist()) for kept in self.predict(X, recall)]

    @property
    def threshold_(self) -> float:
        """The least score of a label that is in a set."""
        self._require_fitted()
        return self.missed_share_.threshold(_miss_rate(self.recall_))

    @property
    def guarantee(self) -> RiskGuarantee:
        """What is promised, and what that assumes; print it to read both."""
        is_fitted = self.__sklearn_is_fitted__()
        recall = self.recall_ if is_fitted else check_target("recall", self.recall)
        conditions = self._conditions()
        if is_fitted and self.threshold_ <= self._lowest_score():
            conditions.append("no new row has a label that the predictor never met")
        return RiskGuarantee(
            kind="risk",
            grouped=is_fitted and self.grouped_,
            conditions=tuple(conditions),
            claim=(
                f"On average, a row's set holds at least {as_percent(recall)} of its labels (a row"
                " with none counts as 100%)"
            ),
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        tags.target_tags.single_output = False
        tags.classifier_tags = ClassifierTags(multi_class=False, multi_label=True)
        return tags

    def _lowest_score(self) -> float:
        """What a label gets that no training row had. Only then does a set hold such labels."""
        return 0.0 if self.trained_ and hasattr(self.estimator, "predict_proba") else -np.inf

    def _as_rows(self, X: TableLike) -> TableLike:
        if not self._reads_features() and is_table_a_label(X):
            return presence_columns(X)
        return super()._as_rows(X)

    def _output(self, X: TableLike) -> Array:
        if self._reads_features():
            return label_scores(self.estimator_, X)
        return real_scores(X).reshape(count_rows(X), -1)

    def _scores(self, X: TableLike) -> Array:
        n_labels = len(self.classes_)
        if not count_rows(X):
            return np.empty((0, n_labels))
        scores = self._output(X)
        if scores.shape[1] != n_labels:
            raise ValueError(
                f"expected a table with a column for each of {n_labels} labels, but got"
                f" {scores.shape[1]}"
            )
        return scores

    def _column_labels(self, sets: LabelSets, classes: VectorLike | None, n_columns: int) -> Array:
        """The label of each column of a model that came trained."""
        names = None if self._reads_features() else self.columns_
        labels = sets.labels
        # A frame's columns are 0, 1, 2 unless it is told otherwise. They count if y has them too.
        are_placeholders = names == list(range(n_columns)) and set(names) != set(labels)
        if classes is not None:
            labels = check_labels(classes)
        elif names is not None and not are_placeholders:
            labels = check_labels(names)
        elif not sets.is_matrix and set(labels.tolist()) <= set(range(n_columns)):
            labels = np.arange(n_columns)
        if len(labels) != n_columns:
            raise ValueError(
                f"the model's output has {n_columns} columns, but there are {len(labels)} labels"
                f" ({listed(labels)}): give each column's label with classes="
            )
        if sets.has_names and (positions(labels, sets.labels) < 0).all():
            raise ValueError(
                f"the columns {listed(labels)} are not the labels {listed(sets.labels)}: rename"
                " them, or give each column's label with classes="
            )
        return labels

    def _set_threshold(
        self, scores: Array, matrix: Array, unknown: Array, groups: Array | None
    ) -> None:
        """`unknown` has the labels that the model has no score for, which any threshold misses."""
        n_samples = len(matrix)
        rows, columns = np.nonzero(matrix)
        unknown_rows, _ = np.nonzero(unknown)
        true_scores = np.append(scores[rows, columns], np.full(len(unknown_rows), -np.inf))
        rows = np.append(rows, unknown_rows)
        is_single = self._reads_features() and is_single_precision(true_scores)
        codes = group_codes(groups, n_samples)
        self.missed_share_ = MissedShare.of(true_scores, rows, codes, n_samples, is_single)
        self.recall_ = check_target("recall", self.recall)
        self.grouped_ = groups is not None
        is_short = self._warn_if_too_few_rows(self.recall_)
        if len(unknown_rows) and self.threshold_ == -np.inf and not is_short:
            warn(
                f"the model has no score for so many of y's labels that recall={self.recall_:g} is"
                " out of reach, though every set holds all the others: train it on them too"
            )
        share_empty = np.mean(np.bincount(rows, minlength=n_samples) == 0)
        if share_empty >= _MANY_EMPTY_ROWS:
            warn(
                f"{share_empty:.0%} of the calibration rows have no label and count as fully found,"
                " so the others get a far lower recall: to keep it for those, leave these rows out"
                " of calibrate(X, y)"
            )

    def _warn_if_too_few_rows(self, recall: float) -> bool:
        floor = self.missed_share_.steps[0]  # which is 1 / (n + 1)
        miss_rate = _miss_rate(recall)
        if not exceeds(floor, miss_rate):
            return False
        n_needed = rows_needed(miss_rate)
        things = "groups" if self.grouped_ else "rows"
        warn(
            f"too few rows for recall={recall:g}: it needs at least {n_needed:,} calibration"
            f" {things}, and has {round(1 / floor) - 1:,}; every set holds every label"
        )
        return True


def _miss_rate(recall: float) -> float:
    return float(complement(check_target("recall", recall)))


def _label_sets(X: TableLike, y: TableLike | VectorLike) -> LabelSets:
    require_rows(X)
    sets = LabelSets.of(y, count_rows(X))
    if not len(sets.labels):
        raise ValueError("no row of y has a label")
    return sets


def _row_codes(matrix: Array) -> Array:
    """A number for each row's set of labels, by which a training row is known again."""
    return np.asarray(matrix @ np.arange(1, matrix.shape[1] + 1) ** 2)
