"""Predictors that know which rows come after their training rows."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from .._common.arrays import Array, Numbers, per_row
from .._common.protocols import TableLike, VectorLike
from .._common.saved import Saved
from ..data import Times, distinct, take_rows
from ..imprecise import (
    Bounds,
    Consonance,
    Contour,
    Event,
    EventLike,
    Integer,
    LabelContour,
    NumericContour,
    PredictiveDistribution,
    as_event,
    from_equal_tails,
    without_anchor,
)
from ..nonconformity import AbsError, ClassNC, RegrNC, Transformed
from ..predictors import Classifier, InductiveRegressor, NewRows, Regressor, count_labels
from ..unlike import checks_columns
from ._base import Dated
from ._batch import Batch
from ._history import SeriesHistory
from ._joined import joined_labels, joined_numbers
from ._later_labels import LaterLabels
from ._later_numbers import LaterNumbers
from ._rows import Past

_SHARE_OF_MISSES = 0.5  # on each side of a later row's interval


class DatedRegressor(Regressor, Dated):
    """Prediction intervals for a table with dates, whose new rows may come after it.

    A row within the training dates gets the wrapped predictor's answer and promise. A later row
    gets a model that is trained on all the rows, and calibrated on its own errors at the same lead
    from dates in the past. That model blends the wrapped predictor's learner with lines, which can
    follow a trend. Where there are only dates, series names and a target, a `Forecaster` answers.

    Parameters
    ----------
    predictor : inductive, cross or transductive regressor
        It need not be fitted, and is left as it is.
    time : str
        The column of times: dates, years, numbers such as 202501, or a count of periods.
    guessed : bool, default=False
        Whether that column was found and not named. If it then does not order the training rows,
        new rows count as later only where more of a batch are than chance explains.
    time_is_feature : bool, default=True
        Whether the learner gets that column.
    forecast : bool, default=True
        Whether the forecaster may answer.

    Attributes
    ----------
    within_ : Predictor
        The fitted copy of `predictor`.
    orders_rows_ : bool
        Whether every row after the last training time counts as later, whatever its batch.

    See Also
    --------
    recommend : Finds the column, and chooses the predictor.

    Examples
    --------
    >>> import consonant as cn
    >>> import pandas as pd
    >>> from sklearn.tree import DecisionTreeRegressor
    >>> rng = np.random.default_rng(0)
    >>> X = pd.DataFrame({"week": range(110), "price": rng.random(110)})
    >>> y = 2 * X["week"] - 9 * X["price"] + rng.normal(size=110)
    >>> trees = cn.InductiveRegressor(DecisionTreeRegressor(random_state=0), random_state=0)
    >>> model = DatedRegressor(trees, "week").fit(X[:100], y[:100])
    >>> model.routes(X[99:101]).tolist()
    ['within', 'backtest']
    >>> bool(model.predict_region(X[100:]).contains(y[100:]).mean() >= 0.8)
    True
    """

    saved = Saved(fitted=("space_", "later_space_"))

    predictor: Regressor

    @property
    def bounds(self) -> Bounds:  # type: ignore[override]
        """The wrapped predictor's."""
        return self.predictor.bounds

    @property
    def integer(self) -> Integer:  # type: ignore[override]
        """The wrapped predictor's."""
        return self.predictor.integer

    @checks_columns
    def predict(self, X: TableLike) -> Array:
        return self._predict(X)  # each route keeps to its own space

    @checks_columns
    def predict_distribution(
        self, X: TableLike, *, by: VectorLike | None = None, weights: VectorLike | None = None
    ) -> PredictiveDistribution:
        """Give the wrapped predictor's distributions, for rows within the training dates.

        Parameters
        ----------
        X : frame of shape (n_samples, n_features)
            New rows. Later ones have no distribution, but do have ``side=`` and
            `event_probability`.
        by : array-like of shape (n_samples,), optional
            Each row's category, if `fit` got ``by=``.
        weights : array-like of shape (n_samples,), optional
            Each row's weight, if calibration had ``weights=``.

        Returns
        -------
        PredictiveDistribution
            One for each row.
        """
        batch = self._new_rows(X, by, weights, None)
        if n_later := np.count_nonzero(batch.routes != "within"):
            raise ValueError(
                f"{n_later:,} rows come after the training dates, and have no distribution: use"
                " side= or event_probability, or recommend(X, y, time=None)"
            )
        if not isinstance(self.within_, InductiveRegressor):
            raise TypeError(f"a {type(self.within_).__name__} has no predictive distribution")
        return self.within_.predict_distribution(batch.X, by=by, weights=weights)

    @property
    def has_distribution(self) -> bool:
        """Whether the wrapped predictor has signed scores. Later rows never do."""
        return bool(self.within_.has_distribution)

    @checks_columns
    def event_probability(
        self,
        X: TableLike,
        event: EventLike,
        *,
        by: VectorLike | None = None,
        weights: VectorLike | None = None,
        contour: Contour | None = None,
    ) -> Array:
        batch = self._new_rows(X, by, weights, None)
        chances = np.empty(len(batch))
        for route, rows in batch.split():
            of_rows = as_event(event).for_rows(rows, len(batch))
            if route == "within":
                chances[rows] = self.within_.event_probability(
                    take_rows(batch.X, rows), of_rows, by=per_row(batch.by, rows), weights=weights
                )
            else:
                chances[rows] = self._later_probability(batch, rows, route, of_rows)
        return chances

    def _later_probability(self, batch: Batch, rows: Array, route: str, event: Event) -> Numbers:
        if route != "forecast":
            model = self._model_of(route)
            assert isinstance(model, LaterNumbers)
            strata = self._later_rows(batch, rows).strata
            distribution = model.distribution(batch.dated(rows, route), strata, self.later_space_)
            if distribution is not None:
                return distribution.probability(event)
        return from_equal_tails(self._answer(batch, rows, route, None), event)

    def _learn_outcomes(self, y: Array, groups: Array | None, classes: VectorLike | None) -> None:
        self.space_ = self._limit_rule.learnt_from(y, groups)
        self.later_space_ = self.space_
        # A trend may pass a ceiling that outcomes have only come near.
        if y.max() < self.space_.high:
            self.later_space_ = replace(self.space_, high=self.space_.possible.high)

    def _fit_later(self, past: Past, features: list[Hashable]) -> LaterNumbers:
        score = self._given_score()
        transform = None
        if isinstance(score, Transformed):
            transform = Transformed("precomputed", score.func, score.inverse_func)
            score = score.inner
        # Only the point prediction is used, so a score's own scale need not be trained.
        learner = getattr(score, "learner", getattr(score, "regressor", None))
        bare = AbsError(learner) if learner is not None and hasattr(learner, "fit") else score
        assert isinstance(bare, RegrNC)
        return LaterNumbers.fit(past, bare, features, transform)

    def _history(self, times: Times, past: Past) -> SeriesHistory | None:
        if isinstance(self._given_score(), Transformed):
            return None  # the forecaster works in the outcome's own units
        return SeriesHistory.of(times, past.rows.series, past.y)

    def _predict_later(self, batch: Batch, rows: Array, route: str) -> Array:
        if route == "forecast":
            return np.asarray(self._answer(batch, rows, route, None).best)
        return self.later_space_.nearest(super()._predict_later(batch, rows, route))

    def _contour(self, rows: NewRows, consonance: Consonance) -> NumericContour:
        assert isinstance(rows, Batch)
        if rows.side is not None:
            consonance = without_anchor(consonance)
        parts = [(at, self._answer(rows, at, route, consonance)) for route, at in rows.split()]
        if len(parts) == 1:
            return parts[0][1]
        return joined_numbers(parts, consonance, self.later_space_)

    def _answer(
        self, batch: Batch, rows: Array, route: str, consonance: Consonance
    ) -> NumericContour:
        if route == "within":
            contour = self._contour_within(batch, rows, consonance)
            assert isinstance(contour, NumericContour)
            return contour
        contour = self._later_contour(batch, rows, route, consonance)
        if batch.side is not None:
            contour = contour.one_end(batch.side, _SHARE_OF_MISSES)
        return contour.limited(self.later_space_, beyond=contour.floor.value)

    def _later_contour(
        self, batch: Batch, rows: Array, route: str, consonance: Consonance
    ) -> NumericContour:
        if route == "forecast":
            assert self.history_ is not None
            issued = self.history_.contour(batch.times.take(rows), batch.series[rows])
            # It reaches 1 as it is, but may not once it is cut to the limits that were given.
            best = np.asarray(issued.best)
            return NumericContour(issued.transducer, best, issued.floor, consonance)
        model = self._model_of(route)
        assert isinstance(model, LaterNumbers)
        later = self._later_rows(batch, rows)
        return model.contour(batch.dated(rows, route), later.strata, consonance)


class DatedClassifier(Classifier, Dated):
    """Sets of labels for a table with dates, whose new rows may come after it.

    A row within the training dates gets the wrapped predictor's answer and promise. For a later
    row, the same score is trained on all the rows, and ranked among the scores that it gave at the
    same lead from dates in the past.

    Parameters
    ----------
    predictor : inductive, cross or transductive classifier
        It need not be fitted, and is left as it is.
    time : str
        The column of times: dates, years, numbers such as 202501, or a count of periods.
    guessed : bool, default=False
        See `DatedRegressor`.
    time_is_feature : bool, default=True
        Whether the learner gets that column.
    forecast : bool, default=True
        It has no effect, since labels are never forecast.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
        Every label seen.
    within_ : Predictor
        The fitted copy of `predictor`.

    Examples
    --------
    >>> import consonant as cn
    >>> import pandas as pd
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X = pd.DataFrame({"year": np.arange(2000, 2020).repeat(10), "size": [1, 2, 8, 9] * 50})
    >>> y = np.where(X["size"] > 5, "large", "small")
    >>> model = DatedClassifier(cn.InductiveClassifier(GaussianNB()), "year").fit(X, y)
    >>> model.predict_region(pd.DataFrame({"year": [2020], "size": [9]})).sets
    [{'large'}]
    """

    saved = Saved(fitted=("label_plan_",))

    predictor: Classifier

    @property
    def pool_rare(self) -> bool:  # type: ignore[override]
        """The wrapped predictor's."""
        return self.predictor.pool_rare

    @property
    def has_probabilities(self) -> bool:
        return self.within_.has_probabilities

    @checks_columns
    def label_probabilities(self, X: TableLike) -> Array:
        return self._calibrated(self.score_input(X))

    def _calibrated(self, X: TableLike) -> Array:
        """The wrapped predictor's, for later rows too, so it knows of no drift."""
        return np.asarray(self.within_.label_probabilities(X))

    def _learn_outcomes(self, y: Array, groups: Array | None, classes: VectorLike | None) -> None:
        self.classes_ = distinct(y) if classes is None else distinct(y, classes)
        counts = count_labels(self.classes_, y, groups)
        tested = counts // 2  # a backtest ranks about half of the rows
        self.label_plan_ = self._plan_for(
            tested, training=counts - tested, listed=classes, foreknown=classes
        )

    def _fit_later(self, past: Past, features: list[Hashable]) -> LaterLabels:
        score = self._given_score()
        assert isinstance(score, ClassNC)
        by_label = self._calibrates_by_label
        return LaterLabels.fit(past, score, self.classes_, by_label, self.label_plan_)

    def _contour(self, rows: NewRows, consonance: Consonance) -> LabelContour:
        assert isinstance(rows, Batch)
        routes = list(rows.split())
        if len(routes) == 1:
            route, at = routes[0]
            return self._answer(rows, at, route, consonance)
        parts = [(at, self._answer(rows, at, route, None)) for route, at in routes]
        return joined_labels(parts, consonance)

    def _answer(
        self, batch: Batch, rows: Array, route: str, consonance: Consonance
    ) -> LabelContour:
        if route == "within":
            contour = self._contour_within(batch, rows, consonance)
            assert isinstance(contour, LabelContour)
            return contour
        model = self._model_of(route)
        assert isinstance(model, LaterLabels)
        strata = self._candidate_strata(self.label_plan_, self._later_rows(batch, rows))
        return model.contour(batch.dated(rows, route), strata, self.label_plan_, consonance)


DatedPredictor: TypeAlias = DatedRegressor | DatedClassifier
