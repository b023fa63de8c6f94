"""Taking rows in: from what users pass, to rows that a score and a ranking can take."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Hashable
from dataclasses import replace
from typing import ClassVar

import numpy as np
from sklearn.exceptions import NotFittedError

from ..._common.arrays import Array
from ..._common.protocols import Learner, TableLike, VectorLike
from ..._common.saved import Saved
from ..._common.sides import Side, check_side
from ..._common.training_table import training_table_of
from ...data import (
    ConditionalRule,
    Covariates,
    categories_of,
    check_groups,
    check_weights,
    column_names,
    conditional_columns,
    count_rows,
    distinct,
    in_known_types,
    indexable,
    select_columns,
)
from ...imprecise import LabelSpace, OutcomeSpace
from ...nonconformity import Score, Transformed
from ...ranking import Strata
from ...unlike import offer_rows
from ._columns import ColumnCheckMixin
from ._dask import is_dask
from ._mondrian import Mondrian, MondrianRule
from ._rows import Examples, NewRows
from ._scores import as_score


class IntakeMixin(ColumnCheckMixin):
    """A predictor is fitted once it has learnt its Mondrian categories, or that it has none."""

    saved = Saved(fitted=("categories_",))
    _first_call: ClassVar[str] = "fit(X, y)"

    nonconformity: Score | Learner
    mondrian: MondrianRule
    conditional: ConditionalRule = None  # only inductive predictors take it

    @property
    @abstractmethod
    def outcome_space(self) -> OutcomeSpace:
        """The values that y may take: a `LabelSpace` or a `NumberSpace`."""

    @property
    @abstractmethod
    def _given_space(self) -> OutcomeSpace:
        """The outcome space before anything is learnt."""

    def score_input(self, X: TableLike) -> TableLike:
        """Put new rows in the form in which the score gets them.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            New rows, or one row as a dict or a series.

        Returns
        -------
        array, frame, sparse matrix or list
            X with the columns that it had in `fit`, in their order.
        """
        return self._without_grouping_columns(self._checked(X))

    def categories_for(self, X: TableLike, by: VectorLike | None = None) -> Array | None:
        """Tell in which Mondrian category each new row is ranked.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            New rows, or one row as a dict or a series.
        by : array-like of shape (n_samples,), optional
            Each row's category, if `fit` got ``by=``.

        Returns
        -------
        array of shape (n_samples,) or None
            None if the predictor has no categories.
        """
        rows = self._checked(X)
        if self.categories_ is None:
            return None
        return categories_of(self.mondrian, rows, by, count_rows(rows), self.categories_)

    def check_options(
        self,
        weights: VectorLike | None = None,
        delta: float | None = None,
        side: Side | None = None,
    ) -> None:
        """Refuse the options of `predict_contour` that this method has no guarantee for.

        It needs no fit, so a long job can ask first.

        Parameters
        ----------
        weights : array-like of shape (n_samples,), optional
            As in `predict_contour`.
        delta : float, optional
            As in `predict_contour`.
        side : {"upper", "lower"}, optional
            As in `predict_contour`.

        Raises
        ------
        TypeError
            If any is given to a predictor that is not inductive, or `side` is not for one number.
        """
        check_side(side)
        if side is not None:
            raise TypeError(
                f"{type(self).__name__} takes no side=, which is for InductiveRegressor; any"
                " contour of one number has one_end(side), for a wider bound"
            )
        if weights is not None or delta is not None:
            name = "delta" if weights is None else "weights"
            raise TypeError(
                f"{type(self).__name__} takes no {name}=; weights= and delta= are for"
                " inductive predictors"
            )

    def __sklearn_is_fitted__(self) -> bool:
        return "categories_" in vars(self)

    def _strata(self, categories: Array | None, y: Array) -> Strata:
        """The stratum of each calibration row."""
        return self._mondrian.strata(categories)

    def _check_classes(self, classes: VectorLike | None) -> None:
        if classes is not None and not isinstance(self._given_space, LabelSpace):
            raise TypeError("classes= is for classifiers")

    def _given_score(self) -> Score:
        return as_score(self.nonconformity, self._given_space)

    def _reads_features(self) -> bool:
        return self._given_score().needs_training

    @property
    def _mondrian(self) -> Mondrian:
        return Mondrian(self.mondrian, self.categories_)

    def _start_learning(self, X: TableLike) -> TableLike:
        if is_dask(X):
            raise TypeError(
                "fit needs rows in memory: fit on a sample, and calibrate on the Dask frame"
            )
        X = indexable(X)
        self._remember_columns(X)
        return X

    def _examples(
        self,
        X: TableLike,
        y: VectorLike,
        by: VectorLike | None,
        groups: VectorLike | None = None,
        weights: VectorLike | None = None,
    ) -> Examples:
        X = indexable(self._as_table(X))
        if (table := training_table_of(self)) is not None:
            y = table.respelt_outcomes(y)
        outcomes = self._given_space.check(y, count_rows(X))
        n_samples = len(outcomes)
        X = self._aligned(X)
        covariates = self._covariates(X)
        return Examples(
            self._without_grouping_columns(X),
            outcomes,
            categories_of(self.mondrian, X, by, n_samples),
            check_groups(groups, n_samples),
            None if weights is None else check_weights(weights, n_samples),
            covariates,
        )

    def _added_examples(
        self,
        X: TableLike,
        y: VectorLike,
        by: VectorLike | None,
        groups: VectorLike | None = None,
        weights: VectorLike | None = None,
    ) -> Examples:
        """Rows that join those it has, so a category is spelt as it is in them."""
        examples = self._examples(X, y, by, groups, weights)
        if by is None:
            return examples
        return replace(examples, categories=in_known_types(examples.categories, self.categories_))

    def _training_examples(
        self,
        X: TableLike,
        y: VectorLike,
        by: VectorLike | None,
        groups: VectorLike | None = None,
        weights: VectorLike | None = None,
    ) -> Examples:
        """`_examples`, whose categories become the predictor's."""
        X = self._as_table(X)
        if not count_rows(X):
            self._given_space.check(y, 0)
            raise ValueError("there are no rows (0 samples) to learn from")
        examples = self._examples(X, y, by, groups, weights)
        score = self._given_score()
        if isinstance(score, Transformed):
            score.on_scale(examples.y)  # before the split, so that an error counts all the rows
        self._learn_categories(examples.categories)
        table = self._aligned(indexable(X))
        self._summarise(table, examples.groups, is_weighted=weights is not None)
        return examples

    def _columns_free_to_shift(self) -> list[Hashable]:
        """A promise within each category holds for any mix of them."""
        return [self.mondrian] if isinstance(self.mondrian, str) else []

    def _learn_categories(self, categories: Array | None) -> None:
        self.categories_ = None if categories is None else distinct(categories)

    def _new_rows(
        self,
        X: TableLike,
        by: VectorLike | None,
        weights: VectorLike | None,
        delta: float | None,
        side: Side | None = None,
    ) -> NewRows:
        self.check_options(weights, delta, side)
        X = self._checked(X)
        strata = self._mondrian.new_strata(X, by)
        covariates = self._covariates(X)
        return NewRows(self._without_grouping_columns(X), strata, weights, delta, side, covariates)

    def _covariates(self, X: TableLike) -> Covariates | None:
        return None if self.conditional is None else Covariates.read(self.conditional, X)

    def _checked(self, X: TableLike) -> TableLike:
        self._require_ready_for(X)
        rows = self._aligned(indexable(self._as_table(X)))
        offer_rows(self.column_summary_, rows)
        return rows

    def _require_ready_for(self, X: TableLike) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(
                f"this {type(self).__name__} is not fitted: call {self._first_call} first"
            )
        if is_dask(X):
            raise TypeError("for a Dask frame use predict_frame(X), which stays lazy")

    def _without_grouping_columns(self, X: TableLike) -> TableLike:
        """A model's precomputed output does not include the columns that name a row's groups."""
        grouping = conditional_columns(self.conditional)
        if grouping and isinstance(X, np.ndarray | list) and not self._reads_features():
            rows = X if isinstance(X, np.ndarray) else np.array(X, dtype=object)
            return np.delete(rows, np.array(grouping), axis=1)
        if isinstance(self.mondrian, str):
            grouping.append(self.mondrian)
        names = column_names(X) if grouping else None
        if names is None or self._reads_features():
            return X
        return select_columns(X, [name for name in names if name not in grouping])
