"""Split conformal prediction of labels."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..._common.arrays import Array
from ..._common.pairs import first_key
from ..._common.parts import parts_of
from ..._common.protocols import Learner, Seed, TableLike, VectorLike
from ..._common.saved import Saved
from ...data import ConditionalRule, distinct, group_codes, listed, positions
from ...imprecise import Consonance, LabelContour
from ...nonconformity import AdaptedLabelScore, InverseProbability, Score
from ...ranking import (
    ConditionalLabels,
    Floor,
    LabelTransducer,
    RankedLabels,
    Ranking,
    Strata,
    Weights,
)
from .._calibration import CalibrationRows
from ..base import (
    Examples,
    LabelTallies,
    MondrianRule,
    NewRows,
    count_labels,
    log_odds,
    rank_strays,
)
from ._adding_labels import AddingLabels
from ._conditional_labels import ForeignLabels, sparing_strays
from ._conditioning import Conditioning


class InductiveClassifier(AddingLabels):
    """Sets of labels around any classifier, by split conformal prediction.

    The classifier is trained once. A label's plausibility is then the share of held-out rows that
    the classifier got at least as wrong as it would have got this row, had that been its label:
    π(y) = (1 + the number of calibration scores at least y's score) / (n + 1).

    Parameters
    ----------
    nonconformity : estimator, score or "precomputed"
        A classifier with ``predict_proba``, which gets the score `InverseProbability`; or any
        score for labels. With "precomputed", X is a model's probabilities.
    calibration_size : float or int, default=0.25
        The share, or the number, of rows or groups that `fit` holds out.
    mondrian : bool, column name or function of X, default=False
        True keeps the promise within each label. A column, or a function that gives each row a
        category, keeps it within each category.
    conditional : list of column names, or function of X, optional
        Keeps the promise within groups that may overlap. A text column stands for each of its
        categories. A number stands for itself, and the promise then survives a linear shift in it.
        A function gives a matrix of such columns. They may make up to 64 features.
    pool_rare : bool, default=False
        With ``mondrian=True``, labels with too few rows share one stratum. And where many labels
        occur only once, every set includes an unseen label, in return for fewer of the others.
    random_state : int, optional
        Seeds the split.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
        Every label seen in training or calibration.
    nonconformity_ : score
        The trained score.

    See Also
    --------
    CrossClassifier : Uses every row to train, for a weaker promise.
    TransductiveClassifier : Holds no row out, for small tables.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = load_iris(return_X_y=True)
    >>> model = InductiveClassifier(GaussianNB(), random_state=0).fit(X[1:], y[1:])
    >>> model.predict_region(X[:1], alpha=0.1).sets
    [{0}]
    """

    saved = Saved(fitted=("label_plan_", "strays_", "trained_counts_", "tallies_", "foreign_"))

    _adapted: AdaptedLabelScore
    strays_: Ranking | None
    foreign_: ForeignLabels | None  # for `conditional=`, where labels are ranked together
    tallies_: LabelTallies | None
    trained_counts_: Array | None  # how many training rows have each of `trained_labels_`

    def __init__(
        self,
        nonconformity: Score | Learner,
        *,
        calibration_size: float = 0.25,
        mondrian: MondrianRule = False,
        conditional: ConditionalRule = None,
        pool_rare: bool = False,
        random_state: Seed = None,
    ) -> None:
        super().__init__(
            nonconformity,
            calibration_size=calibration_size,
            mondrian=mondrian,
            random_state=random_state,
        )
        self.conditional = conditional
        self.pool_rare = pool_rare

    @property
    def has_probabilities(self) -> bool:
        return self.tallies_ is not None

    def _uncalibrated(self, X: TableLike) -> list[Array]:
        return [self._adapted.uncalibrated(X, self.classes_)]

    def _calibrated(self, X: TableLike) -> Array:
        assert self.tallies_ is not None
        return self.tallies_.calibrated(self._uncalibrated(X))

    def _scored(self, examples: Examples) -> CalibrationRows:
        rows = self._scored_with_profiles(examples)
        if not self._can_tally(self._adapted):
            return rows
        [table] = self._uncalibrated(examples.X)
        # Of two labels only the second is tallied, but a third may come with later rows.
        parts = [table[:, :1], table[:, 1:]] if table.shape[1] == 2 else [table]
        every_label = np.hstack([log_odds(part, self._log_odds_step) for part in parts])
        return replace(rows, log_odds=every_label)

    def _predict_beside(self, X: TableLike, contour: LabelContour) -> Array:
        score = self.nonconformity_
        ranked = contour.transducer
        has_no_own_rule = type(score) is InverseProbability and hasattr(
            score.model, "predicts_likeliest"
        )
        if has_no_own_rule and isinstance(ranked, RankedLabels):
            return np.asarray(self.classes_[ranked.scores.argmin(axis=1)])
        return self.predict(X)

    def _keep_score(self, score: Score, trained: bool) -> None:
        super()._keep_score(score, trained)
        self.trained_counts_ = None

    def _learn_outcomes(self, training: Examples, every_outcome: Array) -> None:
        self.trained_labels_ = distinct(every_outcome)
        groups = group_codes(training.groups, len(training))
        self.trained_counts_ = count_labels(self.trained_labels_, training.y, groups)

    def _learn_labels(self, X: TableLike, y: Array, classes: VectorLike | None) -> None:
        known = self._adapted.learn_labels(X, y, classes)
        seen = distinct(y)
        if self.trained_labels_ is None and (positions(known, seen) < 0).all():
            raise ValueError(f"the model's labels are {listed(known)}, but y has {listed(seen)}")
        others = [labels for labels in (self.trained_labels_, classes) if labels is not None]
        self.classes_ = distinct(y, known, *others)

    def _predict(self, X: TableLike) -> Array:
        return self._adapted.predict(X, self.classes_)

    def _ranking(
        self,
        rows: CalibrationRows,
        groups: Array | None,
        weights: Weights,
        classes: VectorLike | None,
    ) -> Ranking:
        y = rows.held_out.y
        if classes is None:
            classes = getattr(self.nonconformity_, "classes", None)
        foreknown = distinct(self._models_labels(), [] if classes is None else classes)
        plan = self._plan_for(
            count_labels(self.classes_, y, groups),
            training=self._training_counts(),
            listed=classes,
            foreknown=foreknown,
            are_plain_rows=weights.counts == "rows",
        )
        codes = positions(self.classes_, y)
        if rows.covariates is not None and self._calibrates_by_label:
            plan = sparing_strays(plan, codes)
        self.label_plan_ = plan
        self._keep_labels(rows, codes)
        self.tallies_ = None
        if rows.log_odds is not None and len(rows.log_odds) == len(rows):
            tallied = rows.log_odds[:, 1:] if len(self.classes_) == 2 else rows.log_odds
            self.tallies_ = self._tallied(tallied, codes, weights)
        categories = self._mondrian.strata(rows.categories)
        self.strays_ = rank_strays(plan.is_stray[codes], categories, weights)
        strata = self._strata(rows.categories, y)
        self.foreign_ = None
        if rows.covariates is not None:
            self._condition(rows, codes, strata, foreknown)
        return plan.ranking(rows.held_out.for_ranking(), codes, strata, weights)

    def _condition(
        self, rows: CalibrationRows, codes: Array, strata: Strata, foreknown: Array
    ) -> None:
        assert rows.covariates is not None
        plan = self.label_plan_
        scores = rows.held_out.for_ranking()
        if not self._calibrates_by_label:
            self.foreign_ = ForeignLabels(self._are_foreign(foreknown), plan.expects_unseen)
            scores = self.foreign_.overruled(scores, codes)
        members, strata = plan.memberships(codes, strata)
        covariates = rows.covariates.take(members)
        self.conditioning_ = Conditioning.of(covariates, strata.codes, scores[members])

    def _are_foreign(self, foreknown: Array) -> Array:
        is_known = positions(foreknown, self.classes_) >= 0
        counts = self._training_counts()
        if counts is not None:
            is_known |= counts > 0
        # A score of the user's own may not say which labels it knows.
        return np.asarray(~is_known if is_known.any() else self.label_plan_.is_stray)

    def _training_counts(self) -> Array | None:
        if self.trained_counts_ is None:
            return None
        counts = np.zeros(len(self.classes_), dtype=int)
        counts[positions(self.classes_, self.trained_labels_)] = self.trained_counts_
        return counts

    def _models_labels(self) -> Array:
        """Those that the score, or one inside it, knows of and did not learn from `fit`'s rows."""
        scores = (part for part in parts_of(self.nonconformity_) if isinstance(part, Score))
        labels = distinct([], *(getattr(score, "classes_", []) for score in scores))
        if self.trained_labels_ is None or self.trained_counts_ is None:
            return labels
        learnt = self.trained_labels_[self.trained_counts_ > 0]
        return np.asarray(labels[positions(learnt, labels) < 0])

    def _contour(self, rows: NewRows, consonance: Consonance) -> LabelContour:
        scores = self._adapted.label_scores(rows.X, self.classes_)
        strata = self._candidate_strata(self.label_plan_, rows)
        if self.conditioning_ is None:
            ranks = self._ranks(self.ranking_, rows, strata, shape=(-1, 1))
            return self._planned(RankedLabels(scores, ranks), ranks.floor(), rows, consonance)
        cutoffs = self.conditioning_.ranks(rows, strata + np.zeros((len(rows), 1), dtype=int))
        if self.foreign_ is not None:
            return self.foreign_.contour(scores, cutoffs, self.outcome_space, consonance)
        raw = ConditionalLabels(first_key(scores), cutoffs)
        return self._planned(raw, cutoffs.floor(), rows, consonance)

    def _planned(
        self, raw: LabelTransducer, floor: Floor, rows: NewRows, consonance: Consonance
    ) -> LabelContour:
        strays = None
        if self.strays_ is not None:
            strays = self._ranks(self.strays_, rows, rows.strata.codes, shape=(-1,))
        return self.label_plan_.contour(raw, self.classes_, floor, strays, consonance)
