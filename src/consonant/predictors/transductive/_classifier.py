"""Transductive (full) conformal prediction of labels."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from ..._common.arrays import Array, Integers
from ..._common.protocols import Learner, Seed, TableLike, VectorLike
from ..._common.saved import Saved
from ...data import distinct, draw_folds, positions
from ...imprecise import Consonance, LabelContour
from ...nonconformity import AdaptedLabelScore, ClassNC, Score
from ...ranking import Bags, PValues, Ranks, Weights, p_value, p_value_with_more_rows
from ..base import (
    Classifier,
    Examples,
    LabelPlan,
    LabelTallies,
    MondrianRule,
    NewRows,
    count_labels,
    rank_strays,
)
from ._base import Method, Transductive
from ._refit import LabelRefit, Refit
from ._training_rows import Route

_FOLDS_FOR_PROBABILITIES = 5


class _Folds(NamedTuple):
    scores: list[AdaptedLabelScore]
    tallies: LabelTallies


class TransductiveClassifier(Classifier, Transductive):
    """Sets of labels by full conformal prediction, which holds no row out.

    This is the paper's own method, and suits small tables. Each candidate label joins the
    training rows, the score is fitted on all n + 1, and π is the share of their scores that are
    at least the candidate's.

    Parameters
    ----------
    nonconformity : estimator or score
        A classifier with ``predict_proba``, which gets the score `InverseProbability`; or any
        score for labels. ``LogisticRegression``, `KNNDistance` and `KNNFraction` have exact
        engines, which need no refit, even behind the usual scalers, imputers and encoders.
    method : {"auto", "exact", "refit"}, default="auto"
        "auto" takes an exact engine where it gives the same answer as refitting. "exact" says
        why, if none applies.
    mondrian : bool, column name or function of X, default=False
        True keeps the promise within each label. A column, or a function that gives each row a
        category, keeps it within each category.
    pool_rare : bool, default=False
        With ``mondrian=True``, labels with too few rows share one stratum. And where many labels
        occur only once, every set includes an unseen label, in return for fewer of the others.
    n_jobs : int, optional
        How many refits run at once.
    random_state : int, optional
        Seeds any unseeded learner, and the draw from `groups`.
    leave_one_out : bool, default=False
        Whether each row is scored by a fit without it. Refitting then costs n + 1 times as much.
    max_fits : int, default=1_000_000
        A job of more fits is refused at once.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
        Every label seen.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from consonant.nonconformity import KNNDistance
    >>> X, y = load_iris(return_X_y=True)
    >>> model = TransductiveClassifier(KNNDistance(k=3)).fit(X[1:], y[1:])
    >>> model.method_, model.predict_region(X[:1]).sets
    ('exact', [{0}])
    """

    saved = Saved(fitted=("listed_", "version_3_list_"))

    listed_: Array | None  # the labels given as `classes`
    version_3_list_: bool  # whether it is from a file whose labels were closed, with no strays

    def __init__(
        self,
        nonconformity: Score | Learner,
        *,
        method: Method = "auto",
        mondrian: MondrianRule = False,
        pool_rare: bool = False,
        n_jobs: int | None = None,
        random_state: Seed = None,
        leave_one_out: bool = False,
        max_fits: float = 1_000_000,
    ) -> None:
        super().__init__(
            nonconformity,
            method=method,
            mondrian=mondrian,
            n_jobs=n_jobs,
            random_state=random_state,
            leave_one_out=leave_one_out,
            max_fits=max_fits,
        )
        self.pool_rare = pool_rare

    @property
    def label_plan_(self) -> LabelPlan:  # type: ignore[override]
        """How each label is ranked. It follows the rows, which `partial_fit` adds to."""
        return self._plan_on(self.y_)

    @property
    def has_probabilities(self) -> bool:
        return isinstance(self._on_folds, _Folds)

    @property
    def _why_no_probabilities(self) -> str:
        return f"its score cannot be trained on folds of the rows ({self._on_folds})"

    def _calibrated(self, X: TableLike) -> Array:
        assert isinstance(self._on_folds, _Folds)
        scores, tallies = self._on_folds
        return tallies.calibrated(score.uncalibrated(X, self.classes_) for score in scores)

    @cached_property
    def _on_folds(self) -> _Folds | str:
        """Probabilities need held-out rows, so the score is trained on folds when first asked.

        A learner may refuse a fold's rows though it takes them all, and the sets must not fail for
        that. This is then the reason.
        """
        try:
            return self._trained_on_folds(self._rows.rows())
        except Exception as error:
            return str(error)

    def _trained_on_folds(self, rows: Examples) -> _Folds:
        n_folds = min(_FOLDS_FOR_PROBABILITIES, len(rows))
        folds = draw_folds(n_folds, rows.X, rows.y, None, stratify=False, random_state=self.seed_)
        scores = []
        for fold in folds:
            training = rows.take(fold.train)
            score = AdaptedLabelScore(cast(ClassNC, self.nonconformity_)).untrained()
            score.fit(training.X, training.y, fit_params=self.fit_params_)
            score.learn_labels(rows.X, rows.y)
            scores.append(score)
        held_out = self._out_of_fold(rows.X, scores, [fold.held for fold in folds])
        return _Folds(scores, self._tallied(held_out, positions(self.classes_, rows.y), Weights()))

    def _plan_on(self, y: Array) -> LabelPlan:
        if self.version_3_list_:
            return LabelPlan.closed(len(self.classes_))
        # The score is fitted on the rows alone, so it can rate no label beforehand.
        return self._plan_for(count_labels(self.classes_, y), listed=self.listed_, foreknown=None)

    def _learn_labels(self, y: Array, classes: VectorLike | None) -> None:
        self.version_3_list_ = False
        self.classes_ = distinct(y)
        self.listed_ = None
        self._add_labels(y, classes)

    def _add_labels(self, y: Array, classes: VectorLike | None) -> None:
        self.__dict__.pop("_on_folds", None)  # of the rows before these
        if classes is not None:
            self.listed_ = distinct(classes)
        self.classes_ = distinct(self.classes_, y, [] if classes is None else classes)

    def _refit_class(self) -> Callable[..., Refit]:
        return LabelRefit

    def _contour(self, rows: NewRows, consonance: Consonance) -> LabelContour:
        training, route = self._rows.current()
        plan = self._plan_on(training.y)
        values, sizes = self._ranked(plan, training, route, rows)
        # A label may have a stratum of its own only as a candidate. That takes other bags.
        is_moved = plan.candidate_strata != plan.row_strata
        if is_moved.any():
            moved = replace(plan, row_strata=plan.candidate_strata)
            moved_values, moved_sizes = self._ranked(moved, training, route, rows)
            values = np.where(is_moved, moved_values, values)
            sizes = np.where(is_moved, moved_sizes, sizes)

        is_stray = plan.is_stray[positions(self.classes_, training.y)]
        ranking = rank_strays(is_stray, self._mondrian.strata(training.categories), Weights())
        strays = Ranks(ranking, rows.strata.codes)
        return plan.contour(PValues(values), self.classes_, self._floor(sizes), strays, consonance)

    def _ranked(
        self, plan: LabelPlan, training: Examples, route: Route, rows: NewRows
    ) -> tuple[Array, Integers]:
        """Rows × labels of p-values, and how many training rows each was ranked among."""
        strata = self._strata_by(plan, training.categories, training.y)
        bags = Bags(strata, len(training), self._candidate_strata(plan, rows))
        codes = positions(self.classes_, training.y)
        # Rows whose score is overruled are left out of the bags, and then counted back in.
        ranked = bags.without(plan.is_overruled[codes])

        # A label that no row has cannot be tried. It is the strangest in its stratum.
        is_seen = np.bincount(codes, minlength=len(self.classes_)) > 0
        seen = ranked
        if self._calibrates_by_label:
            seen = replace(ranked, new=np.asarray(ranked.new)[:, is_seen])
        values = np.empty((len(rows), len(self.classes_)))
        values[:] = p_value(0, ranked.sizes)
        values[:, is_seen] = route.p_values(rows.X, seen)

        n_overruled = bags.sizes - ranked.sizes
        n_as_strange = n_overruled if plan.overruled_score == np.inf else 0
        return p_value_with_more_rows(values, ranked.sizes, n_overruled, n_as_strange), bags.sizes
