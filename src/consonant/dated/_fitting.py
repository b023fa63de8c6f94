"""Fitting the parts of a dated predictor, all at once or as new rows need them."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from .._common.arrays import Array
from .._common.messages import warn
from .._common.parts import parts_of
from .._common.protocols import FitParams, Learner, TableLike, VectorLike
from .._common.saved import Saved
from ..data import (
    Times,
    column_names,
    group_codes,
    is_pandas,
    label_codes,
    mock_rows,
    select_columns,
    snapshot,
)
from ..learners import is_trained_for_good
from ..nonconformity import Score
from ..predictors import MondrianRule, Predictor, Transductive, all_or_nothing
from ..ranking import Strata
from ._clock import Clock, rows_with_a_time, seasons_of, telling_columns
from ._columns import n_distinct, with_time_column
from ._finding import beyond_chance_after, orders_rows
from ._history import SeriesHistory
from ._later_labels import LaterLabels
from ._later_numbers import LaterNumbers
from ._rows import DatedRows, Past
from ._series import SeriesNames

_PARTS = ("within_", "later_", "new_series_")


@dataclass(frozen=True)
class _Training:
    """All that the parts are fitted from."""

    X: TableLike
    y: VectorLike
    arguments: FitParams  # of the wrapped predictor's `fit`
    past: Past
    features: list[Hashable]  # those that neither repeat the time nor name the series


class DatedParts(Predictor):
    saved = Saved(
        fitted=(
            *_PARTS,
            "clock_",
            "last_time_",
            "surely_later_",
            "n_dated_",
            "orders_rows_",
            "series_",
            "history_",
            "grouped_",
        )
    )

    history_: SeriesHistory | None
    _training: _Training  # kept only until every part is fitted

    def __init__(
        self,
        predictor: Predictor,
        time: Hashable,
        *,
        guessed: bool = False,
        time_is_feature: bool = True,
        forecast: bool = True,
    ) -> None:
        self.predictor = predictor
        self.time = time
        self.guessed = guessed
        self.time_is_feature = time_is_feature
        self.forecast = forecast

    @property
    def nonconformity(self) -> Score | Learner:  # type: ignore[override]
        """The wrapped predictor's."""
        return self.predictor.nonconformity

    @property
    def mondrian(self) -> MondrianRule:  # type: ignore[override]
        """The wrapped predictor's."""
        return self.predictor.mondrian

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
        """Fit the wrapped predictor, and train and backtest the model for later rows.

        Parameters
        ----------
        X : frame of shape (n_samples, n_features)
            The rows, in any order. Those with no time serve only the wrapped predictor.
        y : array-like of shape (n_samples,)
            Their outcomes, with no gaps.
        groups : array-like of shape (n_samples,), optional
            Repeated subjects. Later rows are then calibrated as rows of new subjects.
        by : array-like of shape (n_samples,), optional
            Each row's category, to calibrate each apart. New rows then need theirs.
        weights : array-like of shape (n_samples,), optional
            For an inductive predictor's calibration. They do not reach later rows.
        classes : sequence, optional
            For a classifier: labels that may occur but have not yet. It closes the list.
        **fit_params : dict
            Passed to the learner's `fit`, such as ``sample_weight``.

        Returns
        -------
        self
            The fitted predictor.
        """
        with all_or_nothing(self):
            self.fit_lazily(X, y, groups, by=by, weights=weights, classes=classes, **fit_params)
            self._fit_every_part()
        return self

    def fit_lazily(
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
        """Do as `fit` does, but keep the rows, and fit each part only when a new row needs it.

        Parameters
        ----------
        X : frame of shape (n_samples, n_features)
            See `fit`.
        y : array-like of shape (n_samples,)
            See `fit`.
        groups : array-like of shape (n_samples,), optional
            See `fit`.
        by : array-like of shape (n_samples,), optional
            See `fit`.
        weights : array-like of shape (n_samples,), optional
            See `fit`.
        classes : sequence, optional
            See `fit`.
        **fit_params : dict
            See `fit`.

        Returns
        -------
        self
            It gives the same answers as after `fit`.
        """
        with all_or_nothing(self):
            self._check_predictor()
            for part in _PARTS:
                self.__dict__.pop(part, None)
            X = snapshot(self._start_learning(with_time_column(X, self.time)))
            self.clock_ = Clock.of(X, self.time)
            examples = self._training_examples(X, y, by, groups)
            codes = group_codes(examples.groups, len(examples))
            self._learn_outcomes(examples.y, codes, classes)
            self.grouped_ = groups is not None
            self.mock_rows_ = mock_rows(X, self.predictor)

            strata = self._strata(examples.categories, examples.y)
            past, features = self._learn_times(X, examples.y, strata, codes, fit_params)
            self._expect_movement(X, weights)
            given = {"groups": groups, "by": by, "weights": weights, "classes": classes}
            arguments = {key: snapshot(item) for key, item in given.items() if item is not None}
            self._training = _Training(
                self._features(X), snapshot(y), arguments | fit_params, past, features
            )
        return self

    @cached_property
    def within_(self) -> Predictor:
        """The fitted copy of the wrapped predictor."""
        training = self._rows_to_fit()
        fitted: Predictor = clone(self.predictor).fit(training.X, training.y, **training.arguments)
        return fitted

    @cached_property
    def later_(self) -> LaterNumbers | LaterLabels:
        """The model for later rows."""
        training = self._rows_to_fit()
        return self._fit_later(training.past, training.features)

    @cached_property
    def new_series_(self) -> LaterNumbers | LaterLabels | None:
        """The model for later rows of series that training lacked; None if it had no series."""
        training = self._rows_to_fit()
        if not self.series_.columns:
            return None
        rows = training.past.rows
        nameless = replace(rows, series=np.zeros_like(rows.series))
        past = replace(training.past, rows=nameless, groups=rows.series)
        return self._fit_later(past, training.features)

    @property
    def trained_scores_(self) -> list[Score]:
        """Those of the model for later rows, and then the wrapped predictor's."""
        # A transductive predictor keeps its rows, and is valid whatever is trained on them.
        within = [] if isinstance(self.within_, Transductive) else self.within_.trained_scores_
        return [*self.later_.scores, *within]

    def __getstate__(self) -> dict[str, object]:
        """A copy or a file must stand without the training rows."""
        if "_training" in vars(self):
            self._fit_every_part()
        state: dict[str, object] = super().__getstate__()
        return state

    @abstractmethod
    def _fit_later(self, past: Past, features: list[Hashable]) -> LaterNumbers | LaterLabels: ...

    @abstractmethod
    def _learn_outcomes(self, y: Array, groups: Array | None, classes: VectorLike | None) -> None:
        """Learn the outcome space from all the rows."""

    def _history(self, times: Times, past: Past) -> SeriesHistory | None:
        """Labels are never forecast."""
        return None

    def _check_predictor(self) -> None:
        if not isinstance(self.predictor, Predictor) or isinstance(self.predictor, DatedParts):
            raise TypeError("predictor must be an inductive, cross or transductive predictor")
        score = self._given_score()
        if not score.needs_training or any(map(is_trained_for_good, parts_of(score))):
            raise TypeError(
                "a backtest trains the learner again at each origin, so it cannot be precomputed or"
                " frozen; ForecastTracker goes around forecasts that are made elsewhere"
            )

    def _learn_times(
        self, X: TableLike, y: Array, strata: Strata, groups: Array | None, params: FitParams
    ) -> tuple[Past, list[Hashable]]:
        """Gives the rows that have a time, in its order, and the features that add to it."""
        times = self.clock_.read(X)
        dated = rows_with_a_time(times.values)
        if n_distinct(times.values[dated]) < 2:
            raise ValueError(f"{self.time!r} cannot be the time: it needs two different values")
        known = times.take(dated)
        columns = telling_columns(X, self.time, dated, known)
        self.last_time_ = float(known.values.max())
        self.surely_later_ = beyond_chance_after(known.values)
        self.n_dated_ = len(dated)
        self.orders_rows_ = not self.guessed or orders_rows(X, self.time)
        n_far_off = np.sum(~np.isnan(times.values)) - len(dated)
        if n_far_off and self.orders_rows_:
            warn(
                "rows stay out of the backtest because their time lies far from all the others:"
                f" {n_far_off:,}"
            )
        self.series_ = SeriesNames.of({} if self.grouped_ else columns, known.values)

        series = self.series_.codes(X, len(y))
        order = dated[np.lexsort((label_codes(y)[dated], series[dated], known.values))]
        rows = DatedRows(self._features(X), times.values, seasons_of(times), series)
        past = Past(rows, y, strata, groups, params).take(order)
        # What is the same throughout each series, such as its region, only names it again.
        n_series = n_distinct(series[dated])
        are_names = (n_distinct(series[dated], part) == n_series for part in columns.values())
        is_bare = self.forecast and not self.grouped_ and all(are_names)
        self.history_ = self._history(times.take(order), past) if is_bare else None
        return past, [name for name in columns if name not in self.series_.columns]

    def _expect_movement(self, X: TableLike, weights: VectorLike | None) -> None:
        """Later rows differ in their time, in what moves with it, and in which series they have."""
        summary = self.column_summary_
        if summary is not None:
            summary = summary.along(X, self.clock_.read(X).values).ignoring(self.time)
            shifting = self.series_.columns if weights is None else summary.names
            self.column_summary_ = summary.expecting_shifts(shifting)

    def _rows_to_fit(self) -> _Training:
        if "_training" not in vars(self):
            raise NotFittedError(f"this {type(self).__name__} is not fitted: call fit(X, y) first")
        return self._training

    def _fit_every_part(self) -> None:
        for part in _PARTS:
            getattr(self, part)
        self.__dict__.pop("_training", None)

    def _checked(self, X: TableLike) -> TableLike:
        X = with_time_column(self._as_table(X), self.time)
        # The user did not ask for a guessed time, and the learner does not need this one.
        is_optional = self.guessed and not self.time_is_feature
        if is_optional and is_pandas(X) and self.time not in X.columns:
            warn(f"X has no {self.time!r}, so its rows are taken to lie within the training dates")
            X = X.reindex(columns=[*X.columns, self.time])
        return super()._checked(X)

    def _features(self, X: TableLike) -> TableLike:
        if self.time_is_feature:
            return X
        return select_columns(X, [name for name in column_names(X) or [] if name != self.time])

    def _is_grouped(self) -> bool:
        return self.grouped_

    def _for_workers(self) -> Self:
        if self.__sklearn_is_fitted__():
            self._fit_every_part()
        return self
