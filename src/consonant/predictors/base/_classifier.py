"""What a predictor does differently when its outcomes are labels."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from sklearn.base import ClassifierMixin

from ..._common.arrays import Array, Integers
from ..._common.protocols import TableLike, VectorLike
from ..._common.saved import Saved
from ...data import positions, take_rows
from ...imprecise import Contour, EventLike, LabelContour, LabelRegion, LabelSpace, as_event
from ...nonconformity import AdaptedLabelScore
from ...ranking import Strata, Weights
from ...unlike import checks_columns
from ._label_counts import LabelCounts
from ._label_plan import LabelPlan
from ._label_rules import plan_labels
from ._label_tallies import COARSE_STEP, LabelTallies, log_odds
from ._mondrian import is_by_label
from ._predictor import Predictor
from ._rows import NewRows


class Classifier(ClassifierMixin, Predictor[LabelContour, LabelRegion]):  # type: ignore[misc]
    """Base class of predictors whose outcomes are labels."""

    saved = Saved(fitted=("classes_",))
    classes_: Array
    label_plan_: LabelPlan
    pool_rare: bool

    _log_odds_step: ClassVar[float] = COARSE_STEP
    # Probabilities need every label's score. With more, a plain score would slow `fit` down a lot.
    _most_labels_scored_in_turn: ClassVar[float] = 10

    @property
    def outcome_space(self) -> LabelSpace:
        """The labels that are known, which are ``classes_``, and whether others may occur."""
        if "classes_" not in vars(self):
            return LabelSpace()
        plan = self.label_plan_
        return LabelSpace(self.classes_, plan.is_closed, plan.has_strays)

    @property
    def rare_labels_(self) -> Array:
        """The labels that `pool_rare` found too rare to be calibrated apart."""
        is_pooling = self._calibrates_by_label and self.pool_rare
        return np.asarray(self.classes_[self.label_plan_.is_rare & is_pooling])

    def p_values(
        self,
        X: TableLike,
        *,
        by: VectorLike | None = None,
        weights: VectorLike | None = None,
        delta: float | None = None,
    ) -> Array:
        """Give the conformal p-value of every label, with no consonance repair.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            New rows, or one row as a dict or a series.
        by : array-like of shape (n_samples,), optional
            Each row's category, if `fit` got ``by=`` to keep the promise within each.
        weights : array-like of shape (n_samples,), optional
            Each row's weight, if calibration had ``weights=``. For inductive predictors.
        delta : float, optional
            See `predict_contour`. For inductive predictors.

        Returns
        -------
        array of shape (n_samples, n_classes)
            One column for each of ``classes_``. A small value rules the label out.
        """
        contour = self.predict_contour(X, None, by=by, weights=weights, delta=delta)
        return np.array(contour.values)

    def event_probability(
        self,
        X: TableLike,
        event: EventLike,
        *,
        by: VectorLike | None = None,
        weights: VectorLike | None = None,
        contour: Contour | None = None,
    ) -> Array:
        table = self.label_probabilities(X)
        asked = as_event(event)
        is_in = asked.on_labels(self.classes_)
        if len(is_in) not in (1, len(table)):
            raise ValueError(f"the event has {len(is_in)} rows, but there are {len(table)}")
        # Labels that occur only once show how often a row has one that was never seen.
        is_in = is_in | (self.label_plan_.is_stray & (asked.on_unseen()[:, None] == 1))
        return np.asarray(np.minimum((table * is_in).sum(axis=1), 1))

    @checks_columns
    def label_probabilities(self, X: TableLike) -> Array:
        """Estimate the chance of every label, as `event_probability` does for a set of them.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            New rows, or one row as a dict or a series.

        Returns
        -------
        array of shape (n_samples, n_classes)
            One column for each of ``classes_``. Each row adds up to 1.
        """
        rows = self.score_input(X)
        if not self.has_probabilities:
            raise ValueError(f"this model gives no probabilities: {self._why_no_probabilities}")
        return self._calibrated(rows)

    def point_prediction(self, X: TableLike, contour: Contour) -> Array:
        assert isinstance(contour, LabelContour)
        anchors = contour.prediction
        return self._predict_beside(X, contour) if anchors is None else anchors

    @abstractmethod
    def _calibrated(self, X: TableLike) -> Array:
        """`label_probabilities`, with X as the score takes it."""

    @property
    def _why_no_probabilities(self) -> str:
        return (
            "either it is from a file older than version 0.6, so calibrate or fit it again; or its"
            f" score defines no label_scores, and there are over {self._most_labels_scored_in_turn}"
            " labels"
        )

    def _can_tally(self, score: AdaptedLabelScore) -> bool:
        are_few = len(self.classes_) <= self._most_labels_scored_in_turn
        return are_few or not score.scores_labels_in_turn

    def _log_odds(self, score: AdaptedLabelScore, X: TableLike) -> Array:
        return log_odds(score.uncalibrated(X, self.classes_), self._log_odds_step)

    def _out_of_fold(
        self, X: TableLike, scores: Sequence[AdaptedLabelScore], folds: list[Array]
    ) -> Array:
        """Each row's log odds, by the score that was trained without its fold."""
        parts = [
            self._log_odds(score, take_rows(X, rows))
            for score, rows in zip(scores, folds, strict=True)
        ]
        return np.asarray(np.concatenate(parts)[np.argsort(np.concatenate(folds))])

    def _tallied(self, scores: Array, codes: Array, weights: Weights) -> LabelTallies:
        return LabelTallies.of(scores, codes, len(self.classes_), self._log_odds_step, weights)

    def _predict_beside(self, X: TableLike, contour: LabelContour) -> Array:
        # A learner may predict by a rule of its own, such as a tuned threshold.
        return self.predict(X)

    def _anchored(self, X: TableLike, contour: LabelContour) -> LabelContour:
        return contour.anchored(self.point_prediction(X, contour))

    def _with_label_promises(self, contour: LabelContour) -> LabelContour:
        return contour.calibrated_apart(self.rare_labels_) if self._calibrates_by_label else contour

    @property
    def _given_space(self) -> LabelSpace:
        return LabelSpace()

    @property
    def _calibrates_by_label(self) -> bool:
        return is_by_label(self.mondrian)

    def _pools_rare_labels(self) -> bool:
        if not self.__sklearn_is_fitted__():
            return self._calibrates_by_label and self.pool_rare
        return len(self.rare_labels_) > 0

    def _conditions(self) -> list[str]:
        conditions = super()._conditions()
        if self.outcome_space.is_closed:
            conditions.append("no new row has a label that the predictor never met")
        return conditions

    def _plan_for(
        self,
        calibration: Array,
        *,
        training: Array | None = None,
        listed: VectorLike | None,
        foreknown: VectorLike | None,
        are_plain_rows: bool = True,
    ) -> LabelPlan:
        """The two counts are for each of ``classes_``, as in `LabelCounts`."""
        is_listed = None if listed is None else positions(listed, self.classes_) >= 0
        is_foreknown = positions([] if foreknown is None else foreknown, self.classes_) >= 0
        counts = LabelCounts(calibration, training, is_foreknown, is_listed, are_plain_rows)
        return plan_labels(counts, self._calibrates_by_label, self.pool_rare)

    def _strata_by(self, plan: LabelPlan, categories: Array | None, y: Array) -> Strata:
        """The stratum of each calibration row."""
        strata = self._mondrian.strata(categories)
        if not self._calibrates_by_label:
            return strata
        return strata.split_by(plan.row_strata[positions(self.classes_, y)], len(self.classes_))

    def _strata(self, categories: Array | None, y: Array) -> Strata:
        return self._strata_by(self.label_plan_, categories, y)

    def _candidate_strata(self, plan: LabelPlan, rows: NewRows) -> Integers:
        """The stratum of each new row and candidate label, in a shape that broadcasts over both."""
        of_labels = plan.candidate_strata if self._calibrates_by_label else None
        return rows.strata.for_candidates(len(rows), of_labels).codes
