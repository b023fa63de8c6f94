"""Cross-conformal prediction of labels."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ..._common.arrays import Array, Numbers
from ..._common.pairs import first_key
from ..._common.protocols import Folds, Learner, Seed, TableLike, VectorLike
from ..._common.saved import Saved
from ...data import distinct, positions
from ...imprecise import Consonance, LabelContour
from ...nonconformity import AdaptedLabelScore, Score
from ...ranking import PValues, Ranking, Ranks, Weights, p_value
from ..base import (
    Classifier,
    Examples,
    LabelTallies,
    MondrianRule,
    NewRows,
    count_labels,
    rank_strays,
)
from ._base import Cross, ScoredFold


class CrossClassifier(Classifier, Cross):
    """Sets of labels by cross-conformal prediction, in which every row trains and calibrates.

    π(y) = (1 + the number of rows whose out-of-fold score is at least y's score under that same
    fold's model) / (n + 1). The share of misses stays near alpha in practice, but with K folds
    it is proved only to be at most 2α + 2(1 − α)(K − 1) / (n + K).

    Parameters
    ----------
    nonconformity : estimator or score
        A classifier with ``predict_proba``, which gets the score `InverseProbability`; or any
        score for labels.
    cv : int or splitter, default=5
        A number of shuffled folds (of groups, if there are groups), or a scikit-learn splitter
        that holds each row out once. The proof does not cover a stratified one.
    mondrian : bool, column name or function of X, default=False
        True calibrates each label apart. A column, or a function that gives each row a category,
        calibrates each category apart.
    pool_rare : bool, default=False
        With ``mondrian=True``, labels with too few rows share one stratum. And where many labels
        occur only once, every set includes an unseen label, in return for fewer of the others.
    n_jobs : int, optional
        How many folds are fitted at once.
    random_state : int, optional
        Seeds the folds when `cv` is a number.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
        Every label seen.
    nonconformities_ : list of scores
        The score that was trained without each fold.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = load_iris(return_X_y=True)
    >>> model = CrossClassifier(GaussianNB(), random_state=0).fit(X[1:], y[1:])
    >>> model.predict_region(X[:1]).sets
    [{0}]
    """

    saved = Saved(fitted=("label_plan_", "strays_", "tallies_"))

    _adapted: Sequence[AdaptedLabelScore]
    strays_: Ranking | None
    tallies_: LabelTallies | None

    def __init__(
        self,
        nonconformity: Score | Learner,
        cv: Folds = 5,
        *,
        mondrian: MondrianRule = False,
        pool_rare: bool = False,
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        super().__init__(
            nonconformity, cv, mondrian=mondrian, n_jobs=n_jobs, random_state=random_state
        )
        self.pool_rare = pool_rare

    @property
    def has_probabilities(self) -> bool:
        return self.tallies_ is not None

    def _uncalibrated(self, X: TableLike) -> Iterator[Array]:
        return (score.uncalibrated(X, self.classes_) for score in self._adapted)

    def _calibrated(self, X: TableLike) -> Array:
        assert self.tallies_ is not None
        return self.tallies_.calibrated(self._uncalibrated(X))

    def _keep_tallies(
        self, scores: Array, codes: Array, weights: Weights, folds: list[Array]
    ) -> None:
        """All the folds together. One fold's few rows would draw every probability to a half."""
        self.tallies_ = self._tallied(scores, codes, weights)

    def _rankings(
        self,
        examples: Examples,
        groups: Array | None,
        folds: list[ScoredFold],
        classes: VectorLike | None,
    ) -> list[Ranking]:
        known = self._adapted[0].learn_labels(examples.X, examples.y)
        self.classes_ = distinct(examples.y, known, [] if classes is None else classes)
        counts = count_labels(self.classes_, examples.y, groups)
        plan = self.label_plan_ = self._plan_for(
            counts, listed=classes, foreknown=classes, are_plain_rows=groups is None
        )

        codes = positions(self.classes_, examples.y)
        weights = Weights.of(groups)
        self.tallies_ = None
        if self._can_tally(self._adapted[0]):
            held = [fold.rows for fold in folds]
            scores = self._out_of_fold(examples.X, self._adapted, held)
            self._keep_tallies(scores, codes, weights, held)
        categories = self._mondrian.strata(examples.categories)
        self.strays_ = rank_strays(plan.is_stray[codes], categories, weights)
        strata = self._strata(examples.categories, examples.y)
        return [
            plan.ranking(scores, codes[rows], strata.take(rows), weights.take(rows))
            for rows, scores in folds
        ]

    def _predict(self, X: TableLike) -> Array:
        total = sum(first_key(score.label_scores(X, self.classes_)) for score in self._adapted)
        return self._best_labels(total)

    def _best_labels(self, total_scores: Numbers) -> Array:
        return np.asarray(self.classes_[np.argmin(total_scores, axis=1)])

    def _contour(self, rows: NewRows, consonance: Consonance) -> LabelContour:
        ranks = self._ranks(self._candidate_strata(self.label_plan_, rows))
        as_strange: Numbers = 0.0
        total_scores: Numbers = 0.0
        for score, fold in zip(self._adapted, ranks.folds, strict=True):
            scores = score.label_scores(rows.X, self.classes_)
            as_strange = as_strange + fold.tail(fold.count(scores))
            if consonance == "anchor":  # so that the models need not run again for the prediction
                total_scores = total_scores + first_key(scores)
        raw = PValues(p_value(as_strange, ranks.total, ranks.own_weight))
        strays = None
        if self.strays_ is not None:
            strays = Ranks(self.strays_, rows.strata.codes, self.strays_.own_weight)
        contour = self.label_plan_.contour(raw, self.classes_, ranks.floor(), strays, consonance)
        if consonance == "anchor":
            return contour.anchored(self._best_labels(total_scores))
        return contour

    def _anchored(self, X: TableLike, contour: LabelContour) -> LabelContour:
        """`_contour` has anchored it already."""
        return contour
