"""Transductive (full) conformal prediction of numbers."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ..._common.arrays import Array, Integers
from ..._common.protocols import Learner, Seed, TableLike, VectorLike
from ...data import as_numbers, count_rows, indexable, snapshot
from ...imprecise import Bounds, Consonance, Integer, NumberSpace, NumericContour
from ...nonconformity import Score
from ...ranking import Bags, WithStrays, p_value, p_value_with_more_rows
from ...unlike import checks_columns
from ..base import MondrianRule, NewRows, Regressor
from ._base import Method, Transductive
from ._refit import NumberRefit, Refit
from ._training_rows import Route


class TransductiveRegressor(Regressor, Transductive):
    """Regions for numbers by full conformal prediction, which holds no row out.

    `AbsError` with ``LinearRegression``, ``Ridge``, ``KernelRidge``, ``Lasso`` or ``ElasticNet``,
    and the plain `AbsErrorKNN`, have exact engines, which stay quick behind the usual scalers,
    imputers and encoders. Any other score is refitted on a grid, and its results say that they
    are `approximate`.

    Parameters
    ----------
    nonconformity : estimator or score
        A regressor, which gets the score `AbsError`; or any score for numbers.
    method : {"auto", "exact", "refit"}, default="auto"
        "auto" takes an exact engine where it gives the same answer as refitting. "exact" says
        why, if none applies.
    mondrian : column name or function of X, optional
        Gives each row a category, and keeps the promise within each.
    bounds : (low, high) or "auto", optional
        The limits of the outcome, with None for an open end. "auto", for both ends or for one,
        learns whether it is never negative, and whether it is a share or a percentage.
    integer : bool or "auto", default=False
        Whether outcomes are whole numbers. "auto" learns that.
    n_jobs : int, optional
        How many refits run at once.
    random_state : int, optional
        Seeds any unseeded learner, and the draw from `groups`.
    grid : sequence of numbers, optional
        The outcomes to try when refitting; by default 39 around each prediction. A region's ends
        are then refined by bisection, and a region that reaches the grid's edge is unbounded.
    leave_one_out : bool, default=False
        Whether each row is scored by a fit without it. Refitting then costs n + 1 times as much.
    max_fits : int, default=1_000_000
        A job of more fits is refused at once.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import Ridge
    >>> X, y = load_diabetes(return_X_y=True)
    >>> TransductiveRegressor(Ridge(0.1)).fit(X[1:], y[1:]).predict_region(X[:1])[0]
    NumericRegion([1..., 2...])
    """

    def __init__(
        self,
        nonconformity: Score | Learner,
        *,
        method: Method = "auto",
        mondrian: MondrianRule = False,
        bounds: Bounds = None,
        integer: Integer = False,
        n_jobs: int | None = None,
        random_state: Seed = None,
        grid: ArrayLike | None = None,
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
        self.bounds = bounds
        self.integer = integer
        self.grid = grid

    @property
    def space_(self) -> NumberSpace:  # type: ignore[override]
        """The outcome space. It follows the rows, which `partial_fit` adds to."""
        rule = self._limit_rule
        return rule.learnt_from(self.y_) if rule.learns else rule.given

    @checks_columns
    def p_values(
        self,
        X: TableLike,
        y: VectorLike,
        *,
        by: VectorLike | None = None,
        weights: VectorLike | None = None,
        delta: float | None = None,
    ) -> Array:
        # When refitting, one fit a row gives these exactly, where a contour would need a grid.
        self._require_ready_for(X)
        X = self._as_table(X)
        route = self._rows.route()
        outcomes = as_numbers(y)
        if not isinstance(route, NumberRefit) or outcomes.shape != (count_rows(indexable(X)),):
            return super().p_values(X, y, by=by, weights=weights, delta=delta)
        rows = self._new_rows(X, by, weights, delta)
        _, bags, n_strays = self._route_and_bags(rows)
        space = self.space_
        ranked = route.at(rows.X, bags, np.arange(len(rows)), space.nearest(outcomes))
        inside = p_value_with_more_rows(ranked, bags.sizes, n_strays, n_strays)
        return space.plausibility(outcomes, inside, beyond=p_value(n_strays, bags.sizes + n_strays))

    def _refit_class(self) -> Callable[..., Refit]:
        return partial(NumberRefit, grid=self.grid)

    def _conditions(self) -> list[str]:
        """An engine's rare resort to the grid shows in that region's `approximate`."""
        if self.__sklearn_is_fitted__() and self.method_ == "refit":
            return ["the grid is fine enough to find every piece of a region"]
        return []

    def _route_and_bags(self, rows: NewRows) -> tuple[Route, Bags, Integers]:
        """Also how many strays, rows that alone break a limit, were left out of each bag."""
        training, route = self._rows.current()
        strata = self._strata(training.categories, training.y)
        bags = Bags(strata, len(training), rows.strata.codes)
        ranked = bags.without(self._limit_rule.lone_breakers(training.y))
        return route, ranked, bags.sizes - ranked.sizes

    def _contour(self, rows: NewRows, consonance: Consonance) -> NumericContour:
        route, bags, n_strays = self._route_and_bags(rows)
        predict = partial(route.predict, snapshot(rows.X))
        transducer = route.transducer(rows.X, bags)
        if np.any(n_strays):
            transducer = WithStrays(transducer, bags.sizes, n_strays)
        n_rows = bags.sizes + n_strays
        contour = NumericContour(transducer, predict, self._floor(n_rows), consonance)
        return self._limited(contour, lambda: p_value(n_strays, n_rows))
