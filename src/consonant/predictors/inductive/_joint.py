"""Split conformal prediction of several numbers at once."""

from __future__ import annotations

import copy
from dataclasses import replace
from typing import NoReturn, Self, get_args

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils import Tags

from ..._common.arrays import Array
from ..._common.messages import check_choice, warn
from ..._common.protocols import Learner, Seed, TableLike, VectorLike
from ..._common.rounding import are_round
from ..._common.saved import Saved
from ...data import column_names, distinct, select_columns
from ...imprecise import (
    Bounds,
    Consonance,
    Contour,
    EventLike,
    JointContour,
    JointRegion,
    JointSpace,
)
from ...learners import is_precomputed
from ...nonconformity import JointError, Score, ShapeName
from ...ranking import Ranking, Weights, check_alpha, overruled
from .._calibration import CalibrationRows
from ..base import Examples, Guarantee, LimitRule, MondrianRule, NewRows, Predictor, as_score
from ._adding import Adding

# With fewer rows or groups, half of them would be too few to calibrate a 95% region.
_FEWEST_TO_SPARE_HALF = 40
_UNLIKE_ERRORS = 10  # times, from one target's mean error to another's


class _JointGuarantee(Guarantee):
    def _scope(self) -> str:
        return f", for all the targets at once{super()._scope()}"


class _OfSeveralTargets(RegressorMixin, Predictor[JointContour, JointRegion]):  # type: ignore[misc]
    """It says which contours and regions a `JointRegressor` gives."""


class JointRegressor(_OfSeveralTargets, Adding):
    """One region for several numbers, which holds them all at once.

    Three 90% intervals may all hold in only 70% of rows. This ranks one distance for the whole
    vector of errors, so a 90% region holds every target in 90% of rows. It is smaller than what
    dividing alpha among the targets gives, and one calibration serves every level.

    `fit`, `calibrate` and the rest are those of `InductiveRegressor`, with y as a table of shape
    (n_samples, n_targets). `fit` learns the region's shape from errors on 5 folds of the training
    rows. Around a trained model, `calibrate` learns it from half of its rows; under 40 rows it
    spares none, and weighs a unit of every target alike.

    Parameters
    ----------
    estimator : regressor or "precomputed"
        If it takes only one target, a copy is trained for each. With "precomputed", X is a model's
        predictions, with a column for each target: under its name, or in the order of y's.
    shape : {"box", "ellipsoid"}, default="box"
        A box is an interval for each target, which a person can read. An ellipsoid follows how the
        errors go together, and so is smaller.
    adaptive : bool, default=False
        Whether each row's region grows with its difficulty, which a forest learns from X.
    alpha : float, default=0.1
        The miss rate at which the shape is made small. Every other level keeps its promise too.
    calibration_size : float or int, default=0.25
        The share, or the number, of rows or groups that `fit` holds out.
    mondrian : column name or function of X, optional
        Gives each row a category, and keeps the promise within each.
    bounds : (low, high) or "auto", optional
        The limits of every target, with None for an open end. "auto" learns each one's own.
    random_state : int, optional
        Seeds the split.

    Attributes
    ----------
    nonconformity_ : JointError
        The trained score.

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(2000, 2))
    >>> Y = X + rng.normal(size=(2000, 1)) + 0.3 * rng.normal(size=(2000, 2))
    >>> model = JointRegressor(LinearRegression(), "ellipsoid", random_state=0)
    >>> region = model.fit(X[:1000], Y[:1000]).predict_region(X[1000:], alpha=0.1)
    >>> region.low.shape, float(region.contains(Y[1000:]).mean().round(1))
    ((1000, 2), 0.9)
    """

    saved = Saved(fitted=("space_",))

    nonconformity_: JointError
    space_: JointSpace

    def __init__(
        self,
        estimator: Learner,
        shape: ShapeName = "box",
        *,
        adaptive: bool = False,
        alpha: float = 0.1,
        calibration_size: float = 0.25,
        mondrian: MondrianRule = False,
        bounds: Bounds = None,
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.shape = shape
        self.adaptive = adaptive
        self.alpha = alpha
        self.calibration_size = calibration_size
        self.mondrian = mondrian
        self.bounds = bounds
        self.random_state = random_state

    @property
    def nonconformity(self) -> JointError:  # type: ignore[override]
        """The untrained score that the parameters describe."""
        return JointError(self.estimator, self.shape, self.adaptive, self.alpha)

    @property
    def guarantee(self) -> Guarantee:
        """What the regions promise, and what that assumes; print it to read both."""
        return _JointGuarantee(**vars(super().guarantee))

    @property
    def outcome_space(self) -> JointSpace:
        """The targets, and the limits of each."""
        return self.space_ if self.__sklearn_is_fitted__() else JointSpace(self._limit_rule.given)

    @property
    def has_probabilities(self) -> bool:
        return False

    def event_probability(
        self,
        X: TableLike,
        event: EventLike,
        *,
        by: VectorLike | None = None,
        weights: VectorLike | None = None,
        contour: Contour | None = None,
    ) -> NoReturn:
        raise TypeError("an event's probability is for one target: fit an InductiveRegressor on it")

    def point_prediction(self, X: TableLike, contour: Contour) -> Array:
        assert isinstance(contour, JointContour)
        return contour.best

    def score(self, X: TableLike, y: VectorLike, sample_weight: VectorLike | None = None) -> float:
        """Give the point predictions' R², averaged over the targets.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            The rows.
        y : array-like of shape (n_samples, n_targets)
            Their outcomes. A frame's columns are matched by name.
        sample_weight : array-like of shape (n_samples,), optional
            How much each row counts.

        Returns
        -------
        float
            1 is perfect.
        """
        return float(super().score(X, self.outcome_space.in_order(y), sample_weight))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        tags.target_tags.single_output = False
        return tags

    @property
    def _limit_rule(self) -> LimitRule:
        return LimitRule(self.bounds, integer=False)

    @property
    def _given_space(self) -> JointSpace:
        """Once the targets are known, it matches later tables of y to them."""
        known: JointSpace = vars(self).get("space_", JointSpace())
        return replace(known, given=self._limit_rule.given)

    def _given_score(self) -> JointError:
        check_choice("shape", self.shape, get_args(ShapeName))
        if not 0 < check_alpha(self.alpha) < 1:
            raise ValueError("alpha must lie strictly between 0 and 1")
        if self.mondrian is True:
            raise ValueError("mondrian=True is for labels: give a column name, or a function of X")
        if isinstance(self.estimator, Score):
            raise TypeError("JointRegressor has a score of its own, and takes a plain regressor")
        as_score(self.estimator, self._limit_rule.given)  # which refuses a classifier, or a class
        return self.nonconformity

    def _score_on_cluster(self, *columns: object) -> NoReturn:
        raise TypeError(
            "JointRegressor calibrates on rows in memory: give it a sample of the frame"
        )

    def _start_learning(self, X: TableLike) -> TableLike:
        self.__dict__.pop("space_", None)
        return super()._start_learning(X)

    def _training_examples(
        self,
        X: TableLike,
        y: VectorLike,
        by: VectorLike | None,
        groups: VectorLike | None = None,
        weights: VectorLike | None = None,
    ) -> Examples:
        examples = super()._training_examples(X, y, by, groups, weights)
        if "space_" not in vars(self):
            targets = column_names(y) or range(examples.y.shape[1])
            given = self._limit_rule.given
            self.space_ = JointSpace(given, list(targets), [given] * len(targets))
        return replace(examples, X=self._without_grouping_columns(examples.X))

    def _without_grouping_columns(self, X: TableLike) -> TableLike:
        """Precomputed predictions that have the targets' names go by them."""
        targets = self._given_space.targets
        are_named = bool(targets) and set(targets) <= set(column_names(X) or [])
        return select_columns(X, targets) if are_named and is_precomputed(self.estimator) else X

    def _learn_outcomes(self, training: Examples, every_outcome: Array) -> None:
        spaces = [self._limit_rule.learnt_from(target) for target in training.y.T]
        self.space_ = replace(self.space_, spaces=spaces)
        self.nonconformity_.limits_ = self.space_.limits()

    def _finish_training(self, examples: Examples) -> Examples:
        n_units = len(examples if examples.groups is None else distinct(examples.groups))
        if n_units < _FEWEST_TO_SPARE_HALF:
            self.nonconformity_.keep_units(examples.y.shape[1]).limits_ = self.space_.limits()
            self._warn_of_unlike_units(examples)
            return examples
        training, held_out = self._halves(examples)
        self.nonconformity_.finish_training(training.X, training.y, training.groups)
        self._learn_outcomes(training, examples.y)
        return held_out

    def _warn_of_unlike_units(self, examples: Examples) -> None:
        errors = np.abs(examples.y - self._predict(examples.X)).mean(axis=0)
        if errors.max() > _UNLIKE_ERRORS * errors.min():
            warn(
                f"under {_FEWEST_TO_SPARE_HALF} rows, none is spared to learn each target's scale,"
                " so all are as wide as the widest: put them in like units, or give more rows"
            )

    def _scored(self, examples: Examples) -> CalibrationRows:
        """The limits are fixed by now, so the outcomes are done with, and are not recorded.

        The tie rule asks only whether they are all round. A 0 or a NaN stands in for them there.
        """
        rows = super()._scored(examples)
        scores = overruled(rows.held_out.scores, ~self.space_.contains(examples.y), np.inf)
        stand_ins = np.full(len(rows), 0.0 if are_round(examples.y) else np.nan)
        return replace(rows, held_out=replace(rows.held_out, scores=scores, y=stand_ins))

    def _ranking(
        self,
        rows: CalibrationRows,
        groups: Array | None,
        weights: Weights,
        classes: VectorLike | None,
    ) -> Ranking:
        strata = self._mondrian.strata(rows.categories)
        return Ranking.build(rows.held_out.for_ranking(), strata, weights)

    def _predict(self, X: TableLike) -> Array:
        return self.nonconformity_.summarise(X).best()

    def _contour(self, rows: NewRows, consonance: Consonance) -> JointContour:
        """It is 1 at the prediction as it is, so no repair changes it."""
        ranks = self._ranks(self.ranking_, rows, rows.strata.codes, shape=(-1,))
        return JointContour(self.nonconformity_.summarise(rows.X), ranks, self.space_)

    def _for_workers(self) -> Self:
        lighter = copy.copy(self)
        for name in ("_trained_on", "_rows_at_hand", "record_"):
            lighter.__dict__.pop(name, None)
        return lighter
