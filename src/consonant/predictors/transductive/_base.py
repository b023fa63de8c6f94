"""What the two transductive predictors share: keeping rows, and choosing a route."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Literal, Self, TypeAlias, get_args

import numpy as np
from sklearn.utils.metaestimators import available_if

from ..._common.arrays import Array, Integers
from ..._common.messages import warn
from ..._common.protocols import FitParams, Learner, Seed, TableLike, VectorLike
from ..._common.saved import Saved
from ...data import (
    distinct,
    group_codes,
    is_per_row,
    random_source,
    rows_that_show_each_column,
    snapshot,
    take_rows,
)
from ...nonconformity import Score, adapt
from ...ranking import Floor, p_value
from ..base import (
    Examples,
    MondrianRule,
    Predictor,
    all_or_nothing,
    copy_to_train,
    settle_column_order,
)
from ._refit import Refit, seeded
from ._training_rows import Route, TrainingRows
from .engines import Exact, NoEngineError, TooLargeError, can_update, exact_route

Method: TypeAlias = Literal["auto", "exact", "refit"]

_MOCK_ROWS = 24
_SEEDS = 2**31


class Transductive(Predictor):
    """Base class of `TransductiveClassifier` and `TransductiveRegressor`."""

    saved = Saved(
        fitted=("nonconformity_", "X_", "y_", "row_categories_", "fit_params_", "grouped_", "seed_")
    )

    def __init__(
        self,
        nonconformity: Score | Learner,
        *,
        method: Method = "auto",
        mondrian: MondrianRule = False,
        n_jobs: int | None = None,
        random_state: Seed = None,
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

    def fit(
        self,
        X: TableLike,
        y: VectorLike,
        groups: VectorLike | None = None,
        *,
        by: VectorLike | None = None,
        classes: VectorLike | None = None,
        **fit_params: object,
    ) -> Self:
        """Keep the rows, and prepare an exact engine if one applies.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            The rows, in any form that the learner takes.
        y : array-like of shape (n_samples,)
            Their outcomes, with no gaps.
        groups : array-like of shape (n_samples,), optional
            Repeated subjects. One row of each is drawn at random and kept, since only those are
            exchangeable with a row of a new subject.
        by : array-like of shape (n_samples,), optional
            Each row's category, to keep the promise within each. New rows then need theirs.
        classes : sequence, optional
            For classifiers: the labels that may occur. It closes the list, so that no other label
            is plausible.
        **fit_params : dict
            Passed to the learner's `fit`, which rules out an exact engine. None may have a value
            for each row, since a new row would have none.

        Returns
        -------
        self
            The fitted predictor.
        """
        if self.method not in get_args(Method):
            raise ValueError(f'method must be "auto", "exact" or "refit", not {self.method!r}')
        with all_or_nothing(self):
            X = self._start_learning(X)
            examples = self._training_examples(X, y, by, groups)
            self._check_classes(classes)
            _refuse_values_for_each_row(fit_params, len(examples))
            self.fit_params_ = fit_params
            self.grouped_ = groups is not None

            random = random_source(self.random_state)
            self.seed_ = int(random.randint(_SEEDS))
            score = copy_to_train(self._given_score())
            settle_column_order(score, examples, y, will_train=True)
            self.nonconformity_ = seeded(score, self.seed_)

            rows = _one_of_each_group(examples, random)
            kept = Examples(examples.X, examples.y, examples.categories).take(rows)
            self._learn_labels(kept.y, classes)
            choose = self._route_chooser()
            route = choose(kept, may_refuse=True)
            self._rows = TrainingRows(kept, choose, route)

            # The rows are kept anyway, so real ones will do.
            first = np.arange(min(len(rows), _MOCK_ROWS))
            shown = np.union1d(rows_that_show_each_column(kept.X), first)
            self.mock_rows_ = take_rows(X, rows[shown])
            if route.interpolates():
                warn(
                    "the learner reproduces its training rows, so their scores say nothing and "
                    "regions will be the whole space; set leave_one_out=True, or regularise it"
                )
        return self

    def _can_update(self) -> bool:
        return self.method != "refit" and can_update(self._given_score())

    @available_if(_can_update)  # type: ignore[untyped-decorator]
    def partial_fit(
        self,
        X: TableLike,
        y: VectorLike,
        *,
        by: VectorLike | None = None,
        classes: VectorLike | None = None,
    ) -> Self:
        """Add observed rows without starting again, for ridge, logistic and neighbour engines.

        The answers equal those of one `fit` on all the rows.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            The rows to add.
        y : array-like of shape (n_samples,)
            Their outcomes.
        by : array-like of shape (n_samples,), optional
            Each row's category, if `fit` got ``by=``.
        classes : sequence, optional
            As in `fit`. It is not needed: a label joins when it is first seen.

        Returns
        -------
        self
            The predictor, with the rows added.
        """
        if not self.__sklearn_is_fitted__():
            return self.fit(X, y, by=by, classes=classes)
        self._require_ready_for(X)
        self._check_classes(classes)
        added = self._added_examples(X, y, by)
        if (added.categories is None) != (self.categories_ is None):
            raise ValueError("by= must be given in every call to fit and partial_fit, or in none")
        if not len(added):
            return self
        categories = None if added.categories is None else added.categories.copy()
        self._rows.add(Examples(snapshot(added.X), added.y.copy(), categories))
        if categories is not None:
            self.categories_ = distinct(self.categories_, categories)
        self._add_labels(added.y, classes)
        self._remember_gap_words(added.X)
        # Only each time that the rows have doubled, so that an update costs no more as they grow.
        if (
            self.column_summary_ is not None
            and self._rows.n_rows >= 2 * self.column_summary_.n_rows
        ):
            self._summarise(self.X_, None)
        return self

    @property
    def X_(self) -> TableLike:
        """The rows that new ones are ranked among."""
        return self._rows.rows().X

    @property
    def y_(self) -> Array:
        """The outcomes of those rows."""
        return self._rows.rows().y

    @property
    def method_(self) -> str:
        """Either "exact" or "refit"."""
        return "refit" if self.engine_ is None else "exact"

    @property
    def engine_(self) -> str | None:
        """One of "ridge", "kernel ridge", "lasso", "logistic" and "neighbours"; or None."""
        route = self._rows.route()
        return route.engine.name if isinstance(route, Exact) else None

    @property
    def trained_scores_(self) -> list[Score]:
        route = self._rows.route()
        return [route.trained.score] if isinstance(route, Refit) else route.trained_scores

    def __getstate__(self) -> dict[str, object]:
        """The rows without the engine, which is set up again when it is next needed."""
        state = dict(vars(self))
        if "_rows" in state:
            rows = state.pop("_rows").rows()
            state.update(X_=rows.X, y_=rows.y, row_categories_=rows.categories)
        return state

    def __setstate__(self, state: dict[str, object]) -> None:
        attributes = self.__dict__
        attributes.update(state)
        if "X_" in state and "nonconformity_" in state:
            X = attributes.pop("X_")
            y = attributes.pop("y_")
            categories = attributes.pop("row_categories_")
            self._rows = TrainingRows(Examples(X, y, categories), self._route_chooser())

    def _learn_labels(self, y: Array, classes: VectorLike | None) -> None:
        """Numbers have none."""

    def _add_labels(self, y: Array, classes: VectorLike | None) -> None:
        """Numbers have none."""

    @abstractmethod
    def _refit_class(self) -> Callable[..., Refit]: ...

    def _route_chooser(self) -> partial[Route]:
        refit_on = partial(
            self._refit_class(),
            adapted=adapt(self.nonconformity_),
            leave_one_out=self.leave_one_out,
            fit_params=self.fit_params_,
            n_jobs=self.n_jobs,
            max_fits=self.max_fits,
            grouped=self.grouped_,
        )
        return partial(_choose_route, refit_on, self.method)

    def _predict(self, X: TableLike) -> Array:
        return np.asarray(self._rows.route().predict(X))

    def _is_grouped(self) -> bool:
        return self.grouped_

    def _floor(self, bag_sizes: Integers) -> Floor:
        return Floor(p_value(0, bag_sizes), "groups" if self.grouped_ else "rows")


def _choose_route(
    refit_on: Callable[..., Refit], method: Method, rows: Examples, may_refuse: bool = False
) -> Route:
    """Only `fit` may refuse. Rows that are added or loaded later get refitting if need be."""
    refit = refit_on(X=rows.X, y=rows.y)
    try:
        if method == "refit" or refit.fit_params:
            raise NoEngineError("no engine takes fit parameters")
        return exact_route(refit, insisted=method == "exact")
    except NoEngineError as reason:
        if may_refuse and isinstance(reason, TooLargeError):
            raise ValueError(str(reason)) from None
        if may_refuse and method == "exact":
            raise ValueError(f"no exact engine applies: {reason}") from None
        return refit


def _refuse_values_for_each_row(fit_params: FitParams, n_samples: int) -> None:
    for name, value in fit_params.items():
        if is_per_row(value, n_samples):
            raise ValueError(
                f"{name} has a value for each training row but none for a new row, so "
                "they would not be treated alike; use an inductive or cross predictor"
            )


def _one_of_each_group(examples: Examples, random: np.random.RandomState) -> Array:
    """Positions in order; without groups, those of all the rows."""
    rows = np.arange(len(examples))
    groups = group_codes(examples.groups, len(examples))
    if groups is None:
        return rows
    shuffled = random.permutation(rows)
    first_of_each = np.unique(groups[shuffled], return_index=True)[1]
    return np.sort(shuffled[first_of_each])
