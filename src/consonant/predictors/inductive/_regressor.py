"""Split conformal prediction of numbers."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..._common.arrays import Array
from ..._common.protocols import Learner, Seed, TableLike, VectorLike
from ..._common.saved import Saved
from ..._common.sides import Side, check_side
from ...data import ConditionalRule
from ...imprecise import (
    Bounds,
    Consonance,
    Contour,
    EventLike,
    Integer,
    NumericContour,
    PredictiveDistribution,
    without_anchor,
)
from ...nonconformity import (
    AdaptedNumberScore,
    OneSided,
    Score,
    Signed,
    Summary,
    is_kept_whole,
    keepable,
)
from ...ranking import ConditionalNested, Nested, Ranking, Ranks, SignedRanking, Weights, overruled
from ...selection import NumberProfiles
from ...unlike import checks_columns
from .._calibration import CalibrationRows
from .._held_out import HeldOut
from .._signed_scores import SignedScores
from ..base import Examples, MondrianRule, NewRows
from ._adding_numbers import AddingNumbers
from ._conditioning import Conditioning


class InductiveRegressor(AddingNumbers):
    """Prediction intervals around any regressor, by split conformal prediction.

    The regressor is trained once, and its errors on held-out rows set the intervals' width. A 90%
    interval reaches as far as the error that 90% of those rows stayed within.

    Parameters
    ----------
    nonconformity : estimator, score or "precomputed"
        A regressor, which gets the score `AbsError` and so one width for all rows; or any score
        for numbers, such as `ScaledError`. With "precomputed", X is a model's predictions.
    calibration_size : float or int, default=0.25
        The share, or the number, of rows or groups that `fit` holds out.
    mondrian : column name or function of X, optional
        Gives each row a category, and keeps the promise within each.
    conditional : list of column names, or function of X, optional
        Keeps the promise within groups that may overlap. A text column stands for each of its
        categories. A number stands for itself, and the promise then survives a linear shift in it.
        A function gives a matrix of such columns. They may make up to 64 features.
    bounds : (low, high) or "auto", optional
        The limits of the outcome, with None for an open end. "auto", for both ends or for one,
        learns whether it is never negative, and whether it is a share or a percentage.
    integer : bool or "auto", default=False
        Whether outcomes are whole numbers. "auto" learns that.
    random_state : int, optional
        Seeds the split.

    Attributes
    ----------
    nonconformity_ : score
        The trained score.

    See Also
    --------
    CrossRegressor : Uses every row to train, for a weaker promise.
    TransductiveRegressor : Holds no row out, for small tables.

    Examples
    --------
    >>> model = InductiveRegressor("precomputed").calibrate([0] * 19, range(1, 20))
    >>> model.predict_region([100], alpha=0.1).intervals
    [[(82.0, 118.0)]]
    """

    saved = Saved(fitted=("space_", "signed_"))

    _adapted: AdaptedNumberScore
    signed_: SignedRanking | None

    def __init__(
        self,
        nonconformity: Score | Learner,
        *,
        calibration_size: float = 0.25,
        mondrian: MondrianRule = False,
        conditional: ConditionalRule = None,
        bounds: Bounds = None,
        integer: Integer = False,
        random_state: Seed = None,
    ) -> None:
        super().__init__(
            nonconformity,
            calibration_size=calibration_size,
            mondrian=mondrian,
            random_state=random_state,
        )
        self.conditional = conditional
        self.bounds = bounds
        self.integer = integer

    @checks_columns
    def predict_distribution(
        self, X: TableLike, *, by: VectorLike | None = None, weights: VectorLike | None = None
    ) -> PredictiveDistribution:
        """Give each row's whole distribution: its quantiles, and the chance of any threshold.

        It comes from the same calibration rows as the contour, with the sign of each error kept.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            New rows. A frame's columns are matched by name.
        by : array-like of shape (n_samples,), optional
            Each row's category, if `fit` got ``by=`` to keep the promise within each.
        weights : array-like of shape (n_samples,), optional
            Each row's weight, if calibration had ``weights=``.

        Returns
        -------
        PredictiveDistribution
            One for each row.

        Examples
        --------
        >>> model = InductiveRegressor("precomputed").calibrate([0] * 5, [-3, -1, 0, 2, 6])
        >>> model.predict_distribution([10, 20]).quantile(0.5)
        array([10., 20.])
        """
        rows = self._new_rows(X, by, weights, None)
        if self.conditioning_ is not None:
            raise ValueError(
                "a distribution is an average over all rows, so it cannot keep the promise of"
                " conditional=; a bound from predict_region(X, side=...) does"
            )
        signed, ranking = self._signed(self._adapted.summarise(rows.X))
        upper = self._ranks_of(ranking.upper, rows)
        lower = self._ranks_of(ranking.lower, rows)
        distribution = PredictiveDistribution(signed, upper, lower, self.outcome_space, len(rows))
        return distribution.with_index(self._index_of(X))

    @property
    def has_distribution(self) -> bool:
        return self.signed_ is not None and self.conditioning_ is None

    def event_probability(
        self,
        X: TableLike,
        event: EventLike,
        *,
        by: VectorLike | None = None,
        weights: VectorLike | None = None,
        contour: Contour | None = None,
    ) -> Array:
        self._require_ready_for(X)
        if not self.has_distribution:
            return super().event_probability(X, event, by=by, weights=weights, contour=contour)
        return np.asarray(self.predict_distribution(X, by=by, weights=weights).probability(event))

    def check_options(
        self,
        weights: VectorLike | None = None,
        delta: float | None = None,
        side: Side | None = None,
    ) -> None:
        check_side(side)  # which is allowed here
        super().check_options(weights, delta)

    def _scored(self, examples: Examples) -> CalibrationRows:
        summary = self._adapted.summarise(examples.X)
        scored = self._adapted.score_summary(summary, examples.y)
        held_out = HeldOut.of(self._adapted, examples.X, examples.y, scored)
        profiles = NumberProfiles(keepable(summary, len(examples)))
        rows = replace(
            CalibrationRows.of(held_out, examples),
            profiles=(profiles,),
            follow_from_profiles=is_kept_whole(summary),
        )
        signed = summary.signed()
        return rows if signed is None else replace(rows, signed=SignedScores.of(signed, held_out))

    def _learn_outcomes(self, training: Examples, every_outcome: Array) -> None:
        self.space_ = self._limit_rule.learnt_from(training.y)

    def _ranking(
        self,
        rows: CalibrationRows,
        groups: Array | None,
        weights: Weights,
        classes: VectorLike | None,
    ) -> Ranking:
        y = rows.held_out.y
        # The limits that `fit` learnt stand, unless others have been given since.
        if self.trained_ and self._limit_rule.allows(self.space_):
            is_stray = ~self.space_.contains(y)
            self._keep_rows(rows, y.copy(), space=self.space_)
        else:
            self.space_ = self._limit_rule.learnt_from(y, groups)
            is_stray = self._limit_rule.lone_breakers(y, groups)
            self._keep_rows(rows, y.copy(), space=self.space_.possible)
        scores = overruled(rows.held_out.for_ranking(), is_stray, np.inf)
        strata = self._strata(rows.categories, y)
        self.signed_ = (
            None if rows.signed is None else rows.signed.ranked(is_stray, strata, weights)
        )
        if rows.covariates is not None:
            signed = {} if rows.signed is None else rows.signed.by_side(is_stray)
            self.conditioning_ = Conditioning.of(rows.covariates, strata.codes, scores, signed)
        return Ranking.build(scores, strata, weights)

    def _predict(self, X: TableLike) -> Array:
        return self._adapted.predict(X)

    def _contour(self, rows: NewRows, consonance: Consonance) -> NumericContour:
        summary = self._adapted.summarise(rows.X)
        best = summary.best
        ranking = self.ranking_
        if rows.side is not None:
            signed, rankings = self._signed(summary)
            summary = OneSided(signed, rows.side)
            ranking = rankings.on(rows.side)
            consonance = without_anchor(consonance)
        if self.conditioning_ is not None:
            cutoffs = self.conditioning_.ranks(rows, np.full(len(rows), rows.strata.codes))
            floor = cutoffs.floor()
            raw = ConditionalNested(summary, cutoffs, len(rows))
            contour = NumericContour(raw, best, floor, consonance)
            return self._limited(contour, lambda: floor.value)
        ranks = self._ranks_of(ranking, rows)
        contour = NumericContour(Nested(summary, ranks, len(rows)), best, ranks.floor(), consonance)
        return self._limited(contour, lambda: ranks.p_value(ranks.strangest()))

    def _ranks_of(self, ranking: Ranking, rows: NewRows) -> Ranks:
        return self._ranks(ranking, rows, rows.strata.codes, shape=(-1,))

    def _signed(self, summary: Summary) -> tuple[Signed, SignedRanking]:
        signed = summary.signed()
        if signed is None:
            raise TypeError(
                f"{type(self.nonconformity_).__name__} has no centre to take a side from; a score"
                " of your own gets one by returning a Band from summarise(X)"
            )
        if self.signed_ is None:
            raise ValueError(
                "this model is from a file older than version 0.6, which lacks the signs of its"
                " errors: calibrate or fit it again"
            )
        return signed, self.signed_
