"""What the two dated predictors share: sending each row to the part that answers it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import NoReturn, Self

import numpy as np

from .._common.arrays import Array, per_row
from .._common.protocols import TableLike, VectorLike
from .._common.sides import Side
from ..data import (
    Times,
    count_rows,
    one_per_row,
    take_rows,
)
from ..imprecise import Consonance, Contour, EventLike
from ..predictors import Guarantee, NewRows
from ..ranking import Strata
from ..selection import Evidence
from ..unlike import checks_columns
from ._batch import Batch
from ._finding import is_beyond_chance
from ._fitting import DatedParts
from ._guarantee import DatedGuarantee
from ._later_labels import LaterLabels
from ._later_numbers import LaterNumbers
from ._rows import UNKNOWN_SERIES


class Dated(DatedParts):
    def calibrate(
        self, X: TableLike, y: VectorLike, groups: VectorLike | None = None, **options: VectorLike
    ) -> Self:
        """Calibrate an inductive predictor afresh, for rows within the training dates.

        Later rows keep their backtest. To learn from newer rows, call `fit` again.

        Parameters
        ----------
        X : frame of shape (n_samples, n_features)
            Rows that it has not seen.
        y : array-like of shape (n_samples,)
            Their outcomes, with no gaps.
        groups : array-like of shape (n_samples,), optional
            Repeated subjects.
        **options : dict
            As in `InductiveRegressor.calibrate`.

        Returns
        -------
        self
            The calibrated predictor.
        """
        self.within_.calibrate(self._features(self._as_table(X)), y, groups, **options)
        return self

    def add_calibration(self, *rows: object, **options: object) -> NoReturn:
        """Refuse: later rows are calibrated by a backtest, which only `fit` runs.

        Parameters
        ----------
        *rows : tuple
            Not read.
        **options : dict
            Not read.

        Raises
        ------
        TypeError
            Always.
        """
        raise TypeError(
            "a dated predictor calibrates later rows by a backtest, which takes no more rows: fit"
            " again on all the rows; or, if time does not matter, use recommend(X, y, time=None)"
        )

    def partial_fit(
        self, X: TableLike, y: VectorLike, groups: VectorLike | None = None, **options: VectorLike
    ) -> Self:
        """Add rows to a transductive predictor, for rows within the training dates.

        Later rows keep their backtest. To learn from newer rows, call `fit` again.

        Parameters
        ----------
        X : frame of shape (n_samples, n_features)
            More rows. If nothing is fitted yet, this does what `fit` does.
        y : array-like of shape (n_samples,)
            Their outcomes, with no gaps.
        groups : array-like of shape (n_samples,), optional
            Repeated subjects.
        **options : dict
            As in `TransductiveRegressor.partial_fit`.

        Returns
        -------
        self
            The predictor.
        """
        if not self.__sklearn_is_fitted__():
            return self.fit(X, y, groups, **options)
        self.within_.partial_fit(self._features(self._as_table(X)), y, groups, **options)
        return self

    @checks_columns
    def predict(self, X: TableLike) -> Array:
        return self._predict(X)

    def score_input(self, X: TableLike) -> TableLike:
        return self._features(self._checked(X))

    def routes(self, X: TableLike) -> Array:
        """Tell how each new row is answered.

        Parameters
        ----------
        X : frame of shape (n_samples, n_features)
            New rows, or one row as a dict or a series.

        Returns
        -------
        array of str of shape (n_samples,)
            "within" for a row that is not later, which the wrapped predictor answers. A later row
            is a "forecast", or else is calibrated by a "backtest": for a "new series", by one in
            which whole series were held out.
        """
        return self._new_rows(X, None, None, None).routes

    @property
    def guarantee(self) -> Guarantee:
        """What is said of later rows, and promised of the others; see also `guarantee_for`."""
        has_history = vars(self).get("history_") is not None
        return self.guarantee_for(["within", "forecast" if has_history else "backtest"])

    def guarantee_for(self, routes: Iterable[str]) -> Guarantee:
        """State what holds for some rows that were answered.

        Parameters
        ----------
        routes : iterable of str
            What `routes` gave for them.

        Returns
        -------
        Guarantee
            The wrapped predictor's own if no row is later, and else a `DatedGuarantee`.
        """
        later = set(routes)
        others = None
        if "within" in later or not later:
            others = (self.within_ if self.__sklearn_is_fitted__() else self.predictor).guarantee
            later.discard("within")
            if not later:
                return others
        own = super().guarantee
        return DatedGuarantee(
            kind="over_time" if later == {"forecast"} else "backtest",
            within=own.within,
            grouped=own.grouped,
            conditions=own.conditions,
            pools_rare_labels=own.pools_rare_labels,
            is_forecast="forecast" in later,
            others=others,
        )

    @checks_columns
    def event_evidence(
        self, X: TableLike, event: EventLike, *, by: VectorLike | None = None, clip: bool = True
    ) -> Evidence:
        batch = self._new_rows(X, by, None, None)
        if n_later := np.count_nonzero(batch.routes != "within"):
            raise ValueError(
                f"{n_later:,} rows come after the training dates, and the proof for selection needs"
                " rows that are like the calibration rows: if time does not matter, ask within_,"
                " or recommend(X, y, time=None)"
            )
        evidence = self.within_.event_evidence(batch.X, event, by=by, clip=clip)
        return replace(evidence, index=self._index_of(X))

    def check_options(
        self,
        weights: VectorLike | None = None,
        delta: float | None = None,
        side: Side | None = None,
    ) -> None:
        self.predictor.check_options(weights, delta, side)

    def _new_rows(
        self,
        X: TableLike,
        by: VectorLike | None,
        weights: VectorLike | None,
        delta: float | None,
        side: Side | None = None,
    ) -> Batch:
        self.check_options(weights, delta, side)
        X = self._checked(X)
        times = self.clock_.read(X)
        series = self.series_.codes(X, count_rows(X))
        routes = self._routes(times, series)
        if (weights is not None or delta is not None) and np.any(routes != "within"):
            raise ValueError(
                "weights= and delta= are only for rows within the training dates; to use them on"
                " later rows, ask within_, or recommend(X, y, time=None)"
            )
        categories = None if by is None else one_per_row(by, len(times), "by")
        features = self._features(X)
        return Batch(
            features,
            Strata(),
            weights,
            delta,
            side,
            by=categories,
            times=times,
            series=series,
            routes=routes,
        )

    def _routes(self, times: Times, series: Array) -> Array:
        routes = np.full(len(times), "within", dtype=object)
        is_dated = ~np.isnan(times.values)
        is_later = times.values > self.last_time_
        is_the_time = self.orders_rows_ or is_beyond_chance(
            int(is_later.sum()), int(is_dated.sum()), self.n_dated_
        )
        if not is_the_time:
            is_later = times.values > self.surely_later_
        routes[is_later] = np.where(series[is_later] == UNKNOWN_SERIES, "new series", "backtest")
        # A series that ended early has later rows of its own, before the table's last time.
        candidates = np.flatnonzero(is_dated if is_the_time else is_later)
        if self.history_ is not None and len(candidates):
            horizons = self.history_.horizons(times.take(candidates), series[candidates])
            routes[candidates[horizons > 0]] = "forecast"
        return routes

    def _predict(self, X: TableLike) -> Array:
        batch = self._new_rows(X, None, None, None)
        places, predictions = [], []
        for route, rows in batch.split():
            places.append(rows)
            if route == "within":
                predictions.append(self.within_.predict(take_rows(batch.X, rows)))
            else:
                predictions.append(self._predict_later(batch, rows, route))
        return np.asarray(np.concatenate(predictions)[np.argsort(np.concatenate(places))])

    def _predict_later(self, batch: Batch, rows: Array, route: str) -> Array:
        return self._model_of(route).predict(batch.dated(rows, route))

    def _model_of(self, route: str) -> LaterNumbers | LaterLabels:
        model = self.later_ if route == "backtest" else self.new_series_
        assert model is not None
        return model

    def _contour_within(self, batch: Batch, rows: Array, consonance: Consonance) -> Contour:
        """With `weights` or `delta`, these rows are the whole batch."""
        return self.within_.predict_contour(
            take_rows(batch.X, rows),
            consonance,
            by=per_row(batch.by, rows),
            weights=batch.weights,
            delta=batch.delta,
            side=batch.side,
        )

    def _later_rows(self, batch: Batch, rows: Array) -> NewRows:
        X = take_rows(batch.X, rows)
        return NewRows(X, self._mondrian.new_strata(X, per_row(batch.by, rows)))
