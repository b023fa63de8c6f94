"""Remembering the training table's columns, so that later rows are read as it was."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np

from ..._common.arrays import Array
from ..._common.parts import learnt_values
from ..._common.protocols import TableLike
from ..._common.saved import Saved
from ..._common.training_table import forget_training_table, training_table_of
from ...data import (
    FrameLayout,
    are_records,
    as_cells_if_underived,
    column_kinds,
    column_names,
    count_rows,
    gap_words_as_values,
    group_codes,
    row_index,
    rows_without_columns,
    with_categories_of,
    with_columns,
)
from ...unlike import ColumnSummary, Findings, compare

if TYPE_CHECKING:
    import pandas as pd


class ColumnsMixin:
    """`mock_rows_` are made-up rows with the table's types, for a model file's check of itself."""

    saved = Saved(
        fitted=("columns_", "column_kinds_", "gap_words_", "mock_rows_"),
        optional=("n_features_in_", "feature_names_in_"),
    )
    columns_: list[Hashable] | None
    mock_rows_: TableLike | None
    _layout: FrameLayout | None = None

    def _remember_columns(self, X: TableLike) -> None:
        vars(self).pop("n_features_in_", None)
        vars(self).pop("feature_names_in_", None)
        vars(self).pop("_layout", None)
        forget_training_table(self)
        self.columns_ = column_names(X)
        self.column_kinds_ = column_kinds(X)
        self.gap_words_ = gap_words_as_values(X)
        self.mock_rows_ = None  # made once the score is trained
        shape = _shape(X)
        if len(shape) == 2:
            self.n_features_in_ = shape[1]
        if self.columns_ and all(isinstance(name, str) for name in self.columns_):
            self.feature_names_in_ = np.array(self.columns_, dtype=object)

    def _remember_gap_words(self, X: TableLike) -> None:
        """For rows that are added later."""
        for name, words in gap_words_as_values(X).items():
            known = self.gap_words_.get(name, [])
            self.gap_words_ = self.gap_words_ | {name: sorted({*known, *words})}

    def _reads_features(self) -> bool:
        """False where X is a model's output, of which one row may come as a vector."""
        return True

    def _as_table(self, X: TableLike) -> TableLike:
        """Dicts, or a series that is one row, as a table like the training one. Others pass."""
        if isinstance(X, np.ndarray) or "columns_" not in vars(self):
            return X
        if self.columns_ is None:
            return rows_without_columns(X, self.mock_rows_, hasattr(self, "n_features_in_"))
        X = as_cells_if_underived(X, self.columns_, self.column_kinds_ or [])
        if are_records(X, self.columns_):
            X = self._layout_of(self.columns_).restored(X)
        table = training_table_of(self)
        return X if table is None else table.respelt_rows(X)

    def _layout_of(self, columns: list[Hashable]) -> FrameLayout:
        if self._layout is None or self._layout.template is not self.mock_rows_:
            kinds = self.column_kinds_ or []
            learnt = learnt_values(self, "categories_")
            self._layout = FrameLayout(columns, kinds, self.mock_rows_, learnt)
        return self._layout

    def _index_of(self, X: TableLike) -> pd.Index | None:
        """What pandas calls the rows, as the user gave them."""
        return None if isinstance(X, np.ndarray) else row_index(X, self.columns_)

    def _aligned(self, X: TableLike) -> TableLike:
        """X with the columns of the training rows, in their order."""
        X = with_columns(X, self.columns_)
        # A categorical column is of the kind "text", whatever its values.
        if self.column_kinds_ is None or "text" in self.column_kinds_:
            X = with_categories_of(self.mock_rows_, X)
        expected = getattr(self, "n_features_in_", None)
        if expected is None:
            return X
        if expected == 1 and isinstance(X, np.ndarray) and X.ndim == 1:
            return X[:, None]
        shape = _shape(X)
        if len(shape) == 2 and shape[1] != expected:
            raise ValueError(
                f"X has {shape[1]} features, but {type(self).__name__} is expecting {expected} "
                "features as input"
            )
        if len(shape) == 1 and shape[0] and self._reads_features():
            raise ValueError(
                "X is a vector, but was a table in fit. Reshape your data: one row is X[[i]], "
                "or X.iloc[[i]] for a pandas frame"
            )
        return X


class ColumnCheckMixin(ColumnsMixin, ABC):
    """For models whose promise needs new rows to be like the old."""

    saved = Saved(fitted=("column_summary_",))
    column_summary_: ColumnSummary | None  # of the last rows that it was fitted or calibrated on

    def check_columns(self, X: TableLike) -> Findings:
        """Name the columns in which new rows are plainly unlike those that the model learnt from.

        It needs no outcomes. It finds values far outside a column's range, gaps where there were
        none or few, new categories, and large shifts. Rows that are like the old almost never raise
        any. The methods that predict make the same check, and give an `UnlikeRowsWarning`.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            New rows, or one row as a dict or a series. Columns are matched by name.

        Returns
        -------
        Findings
            A list to print, with ``to_frame()``. It is always empty for a model that has no
            summary: one from a file older than version 0.9, or for sparse rows or images.

        Examples
        --------
        >>> import consonant as cn
        >>> from sklearn.datasets import load_diabetes
        >>> from sklearn.linear_model import Ridge
        >>> X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
        >>> model = cn.InductiveRegressor(Ridge(), random_state=0).fit(X[:400], y[:400])
        >>> model.check_columns(X[400:])
        No column is plainly unlike the training rows.
        >>> [finding.column for finding in model.check_columns(X[400:].eval("age = 12 * age"))]
        ['age']
        """
        rows = self._checked(X)
        return Findings() if self.column_summary_ is None else compare(self.column_summary_, rows)

    @abstractmethod
    def _checked(self, X: TableLike) -> TableLike:
        """New rows with the training columns. It offers them to the call that is running."""

    def _summarise(self, X: TableLike, groups: Array | None, is_weighted: bool = False) -> None:
        """Weights declare that the rows will shift."""
        summary = ColumnSummary.of(X, group_codes(groups, count_rows(X)))
        if summary is not None and not self._reads_features():
            # Outputs that are all 0 are the usual way to calibrate on bare errors.
            summary = summary.without(summary.constant_columns)
        if summary is not None:
            free = summary.names if is_weighted else self._columns_free_to_shift()
            summary = summary.expecting_shifts(free)
        self.column_summary_ = summary

    def _columns_free_to_shift(self) -> list[Hashable]:
        return []


def _shape(X: TableLike) -> tuple[int, ...]:
    """Empty for a list, which may hold anything."""
    return tuple(getattr(X, "shape", ()))
