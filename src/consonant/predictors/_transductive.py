"""Transductive (full) conformal prediction."""

from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.utils.metaestimators import available_if

from .._common.arrays import Array
from .._common.labels import distinct, positions
from .._common.messages import warn
from .._common.rows import count_rows, is_per_row, snapshot, stack_rows, take_rows
from ..imprecise import LabelContour, NumericContour
from ..imprecise._batch import as_numbers
from ..imprecise._levels import Consonance, Floor
from ._base import Classifier, Predictor, Regressor
from ._folds import random_source
from ._inputs import categories_of, check_outcomes, group_codes
from ._peers import Peers
from ._refit import Refit, seeded
from .exact import Exact, NoEngineError, can_update, exact_route


class Transductive(Predictor):
    classes_: Array
    engine_: str | None

    def __init__(
        self,
        nonconformity: Any,
        *,
        method: str = "auto",
        mondrian: Any = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        leave_one_out: bool = False,
        max_fits: float = 1_000_000,
    ) -> None:
        self.nonconformity = nonconformity
        self.method = method
        self.mondrian = mondrian
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.leave_one_out = leave_one_out
        self.max_fits = max_fits

    def fit(self, X: Any, y: Any, groups: Any = None, *, by: Any = None, **fit_params: Any) -> Self:
        """Keep the rows, and prepare an exact engine if one applies.

        With `groups`, one row of each is drawn at random, since only those are exchangeable with
        a row of a new subject. `by` gives Mondrian categories directly.
        """
        if self.method not in ("auto", "exact", "refit"):
            raise ValueError(f'method must be "auto", "exact" or "refit", not {self.method!r}')
        with self._all_or_nothing():
            X, y, category = self._training_rows(X, y, by)
            if per_row := [name for name, value in fit_params.items() if is_per_row(value, len(y))]:
                raise ValueError(
                    f"{per_row[0]} has a value for each training row but none for a new row, so "
                    "they would not be treated alike; use an inductive or cross predictor"
                )
            random, rows = random_source(self.random_state), np.arange(len(y))
            self.seed_, self.grouped_ = int(random.randint(2**31)), groups is not None
            if (codes := group_codes(groups, len(y))) is not None:
                rows = random.permutation(rows)
                rows = np.sort(rows[np.unique(codes[rows], return_index=True)[1]])
            self.X_, self.y_, self.fit_params_ = take_rows(X, rows), y[rows], fit_params
            self.row_categories_ = (
                None if self.categories_ is None else self.categories_[category[rows]]
            )
            self._prepare()
            if self._route.interpolates():
                warn(
                    "the learner reproduces its training rows, so their scores say nothing and "
                    "regions will be the whole space; set leave_one_out=True, or regularise it"
                )
        return self

    @available_if(lambda self: self.method != "refit" and can_update(self._score()))  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Any, y: Any, *, by: Any = None, classes: Any = None) -> Self:
        """Add observed rows without starting again, for the ridge and neighbour engines.

        The answers equal those of one `fit` on all the rows. `classes` is accepted as in
        scikit-learn, but not needed: a label joins when it is first seen.
        """
        if not self.__sklearn_is_fitted__():
            return self.fit(X, y, by=by)
        X = self._new_rows(X)
        y = check_outcomes(y, count_rows(X), self._labels)
        categories = categories_of(self.mondrian, X, by, len(y))
        if (categories is None) != (self.categories_ is None):
            raise ValueError("by= must be given in every call to fit and partial_fit, or in none")
        if not isinstance(self._route, Exact):
            raise ValueError(
                "partial_fit needs an exact engine; fit with method='exact' to see why there is"
                " none"
            )
        if len(y):
            X = snapshot(self._model_input(X))
            self._route.check_rows(X)
            if categories is not None:
                self.categories_ = distinct(self.categories_, categories)
            if self._labels:
                self.classes_ = distinct(self.classes_, y)
            # Rows wait until an answer is needed, so that a run of updates costs one.
            self._waiting.append((X, y.copy(), None if categories is None else categories.copy()))
        return self

    def _prepare(self) -> None:
        """Choose the route for the stored rows."""
        score = seeded(self._score(), self.seed_)
        self._waiting: list[tuple[Any, Array, Any]] = []
        if self._labels:
            self.classes_ = distinct(self.y_)
        try:
            if self.method == "refit" or self.fit_params_:
                raise NoEngineError("no engine takes fit parameters")
            route = exact_route(score, self.X_, self.y_, self.leave_one_out, self.method == "exact")
            self._route: Exact | Refit = route
            self.method_, self.engine_ = "exact", route.engine.name
        except NoEngineError as reason:
            if self.method == "exact":
                raise ValueError(f"no exact engine applies: {reason}") from None
            self._route = Refit(
                score,
                self.X_,
                self.y_,
                self._labels,
                self.leave_one_out,
                self.fit_params_,
                self.n_jobs,
                self.max_fits,
                getattr(self, "grid", None),
            )
            self.method_, self.engine_ = "refit", None

    def _current(self) -> Any:
        """The route, with any waiting rows taken in."""
        if self._waiting and isinstance(self._route, Exact):
            rows, outcomes, categories = zip(*self._waiting, strict=True)
            self._route = self._route.extended(stack_rows(*rows), np.concatenate(outcomes))
            self.X_, self.y_, self._waiting = self._route.X, self._route.y, []
            if self.row_categories_ is not None:
                self.row_categories_ = np.concatenate(
                    [self.row_categories_, *categories], dtype=object
                )
        return self._route

    def _predict(self, X: Any) -> Array:
        return np.asarray(self._current().predict(X))

    def _peers(self, new: Any) -> tuple[Peers, Floor]:
        self._current()
        category = (
            0 if self.categories_ is None else positions(self.categories_, self.row_categories_)
        )
        train, count = self._strata(category, self.y_)
        peers = Peers(train, new, count, len(self.y_))
        return peers, Floor(1 / peers.total, "groups" if self.grouped_ else "rows")


class TransductiveClassifier(Classifier, Transductive):
    """Full conformal prediction for labels, the paper's own method. No row is spent on calibration.

    Each candidate label joins the training rows, the score is fitted on all n + 1, and π is the
    share of their scores that are at least the candidate's.

    Parameters
    ----------
    nonconformity : score or estimator
        A bare estimator gets `InverseProbability`. `KNNDistance` and `KNNFraction` have exact
        engines, which need no refit.
    method : {"auto", "exact", "refit"}
        "auto" takes an exact engine where it gives the same answer as refitting. "exact" says
        why, if none applies.
    mondrian : bool, column name or function of X
        True ranks each label apart; a column or a function ranks each category apart.
    n_jobs : int, optional
        How many refits run at once.
    random_state : int, optional
        Seeds any unseeded learner, and the draw from `groups`.
    leave_one_out : bool
        Whether each row is scored by a fit without it. Refitting then costs n + 1 times as much.
    max_fits : int
        A job of more fits is refused at once.

    Attributes
    ----------
    method_ : {"exact", "refit"}
    engine_ : str or None
        "ridge", "kernel ridge", "lasso" or "neighbours".

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from consonant.nonconformity import KNNDistance
    >>> X, y = load_iris(return_X_y=True)
    >>> model = TransductiveClassifier(KNNDistance(k=3)).fit(X[1:], y[1:])
    >>> model.method_, model.predict_region(X[:1]).sets
    ('exact', [{0}])
    """

    def _contour(
        self, X: Any, category: Any, consonance: Consonance, **options: Any
    ) -> LabelContour:
        peers, floor = self._peers(self._candidate_strata(category, count_rows(X)))
        return LabelContour(
            self._route.p_values(X, peers), self.classes_, consonance=consonance, _floor=floor
        )


class TransductiveRegressor(Regressor, Transductive):
    """Full conformal prediction for numbers.

    `AbsError` with ``LinearRegression``, ``Ridge``, ``KernelRidge``, ``Lasso`` or ``ElasticNet``,
    and the plain `AbsErrorKNN`, have exact engines. Any other score is refitted on a grid, and its
    results say that they are `approximate`. The other parameters are those of
    `TransductiveClassifier`.

    Parameters
    ----------
    grid : sequence of numbers, optional
        The outcomes to try when refitting; by default 39 around each prediction. A region's ends
        are then refined by bisection, and a region that reaches the grid's edge is unbounded.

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
        nonconformity: Any,
        *,
        method: str = "auto",
        mondrian: Any = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        grid: Any = None,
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
        self.grid = grid

    def p_values(self, X: Any, y: Any, **options: Any) -> Array:
        """The raw p-value of each row's outcome.

        It is exact even when refitting, with one fit a row.
        """
        X = self._new_rows(X)
        if (
            not isinstance(self._route, Refit)
            or set(options) - {"by"}
            or np.shape(y) != (count_rows(X),)
        ):
            return super().p_values(X, y, **options)
        peers, _ = self._peers(self._category_codes(X, options.get("by")))
        return self._route.at(self._model_input(X), peers, np.arange(count_rows(X)), as_numbers(y))

    def _contour(
        self, X: Any, category: Any, consonance: Consonance, **options: Any
    ) -> NumericContour:
        peers, floor = self._peers(category)
        best = partial(self._route.predict, snapshot(X))
        return NumericContour(self._route.transducer(X, peers), best, floor, consonance)
