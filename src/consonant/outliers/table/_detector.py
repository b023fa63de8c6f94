"""The detector that `OutlierDetector` uses unless it is given another."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Self

import narwhals as nw
import numpy as np
from scipy.special import logsumexp
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from ..._common.arrays import Array, chunks
from ..._common.protocols import TableLike
from ..._common.saved import Saved
from ...data import (
    as_frame,
    column_names,
    columns,
    count_rows,
    indexable,
    is_sparse,
    listed,
    with_columns,
)
from ._column import JudgedColumn
from ._relations import Relations
from ._roles import learn_column
from ._tail import Tail

# These two bound the features of the relations at 160 MB, and their fit at a few seconds.
_MOST_RELATED_FEATURES = 2000
_MOST_RELATED_ROWS = 10_000
_FEWEST_RELATED_ROWS = 10
_ROWS_A_COLUMN_TO_BEND = 30  # a shorter table can show only straight relations
# A misfit is seen from each column that has a part in it. Those near the worst are named with it.
_SHARE_OF_WORST = 0.75
_MOST_NAMED = 3


class TableDetector(BaseEstimator):  # type: ignore[misc]
    """An outlier detector for tables with numbers, text, dates and gaps.

    It judges each cell twice. On its own, a cell is strange if it is a number far out in its
    column's tail, a rare or new category, or a gap where there are few. Beside the rest of its row,
    it is strange if a regression on the other columns predicts something else. A row is about as
    strange as its strangest cell.

    Identifiers and free text are judged only by their gaps. Dates, and columns with names such as
    "year", may move on: only one that is far off is strange.

    Parameters
    ----------
    keep : sequence of str, default=()
        Columns to judge as plain numbers or categories, though they seem to be identifiers or
        times.

    Attributes
    ----------
    ignored_ : list
        The columns that are judged only by their gaps.
    n_features_in_ : int
        The number of columns in `fit`.

    Examples
    --------
    >>> import pandas as pd
    >>> usual = pd.DataFrame({"age": [31, 45, 38, 52] * 25, "town": ["Ely", "Rye"] * 50})
    >>> new = pd.DataFrame({"age": [450, 38], "town": ["Rye", "Hull"]})
    >>> TableDetector().fit(usual).strange_columns(new)
    [['age'], ['town']]
    """

    saved = Saved(
        fitted=("columns_", "n_features_in_", "judged_", "related_", "relations_", "misfits_")
    )

    judged_: list[JudgedColumn]
    related_: list[int]  # the positions of the columns that are predicted from each other
    relations_: Relations | None
    misfits_: list[Tail]  # one for each of those

    def __init__(self, keep: Sequence[Hashable] = ()) -> None:
        self.keep = keep

    def fit(self, X: TableLike, y: object = None) -> Self:
        """Learn what is usual in each column, and what goes together.

        Parameters
        ----------
        X : frame, array or list of shape (n_samples, n_features)
            Usual rows.
        y : None
            Ignored.

        Returns
        -------
        self
            The fitted detector.
        """
        table = _checked_columns(X)
        if not table or not len(table[0]):
            shape = (count_rows(indexable(X)), len(table))
            raise ValueError(
                f"X has {shape[0]} sample(s) and {shape[1]} feature(s) (shape={shape}) while a"
                " minimum of 1 is required."
            )
        names = column_names(X) or list(range(len(table)))
        kept = [self.keep] if isinstance(self.keep, str) else list(self.keep)
        if unknown := [name for name in kept if name not in names]:
            raise ValueError(f"keep names {listed(unknown)}, but X has only {listed(names)}")
        categorical = _categorical_names(X)
        may_bend = len(table[0]) >= _ROWS_A_COLUMN_TO_BEND * len(table)
        self.columns_ = column_names(X)
        self.n_features_in_ = len(table)
        self.judged_ = [
            learn_column(
                name,
                cells,
                is_categorical=name in categorical,
                is_kept=name in kept,
                may_bend=may_bend,
            )
            for name, cells in zip(names, table, strict=True)
        ]
        self._learn_relations(self._read(table))
        return self

    def score_samples(self, X: TableLike) -> Array:
        """Say how usual each row is.

        Parameters
        ----------
        X : frame, array or list of shape (n_samples, n_features)
            The rows. A frame's columns are matched by name.

        Returns
        -------
        array of shape (n_samples,)
            The lower, the stranger, as for scikit-learn's detectors.
        """
        surprises = np.hstack(self._surprises(X))
        return np.asarray(-logsumexp(surprises, axis=1)) if len(surprises) else np.empty(0)

    def strange_columns(self, X: TableLike) -> list[list[Hashable]]:
        """Name the columns that do most to make each row strange.

        Parameters
        ----------
        X : frame, array or list of shape (n_samples, n_features)
            The rows. A frame's columns are matched by name.

        Returns
        -------
        list of list
            For each row, up to three names, or positions if the columns have no names.
        """
        alone, in_row = self._surprises(X)
        # A surprise is −ln(chance). A wild cell is too rare to be expected among all of training's,
        # and makes other cells misfit, which is no fault of theirs.
        n_training_cells = self.judged_[0].n_samples * len(self.judged_)
        is_wild = alone >= np.log(n_training_cells)
        has_wild = is_wild.any(axis=1, keepdims=True)
        blame = np.where(has_wild, alone, np.maximum(alone, in_row))
        is_near_worst = blame >= _SHARE_OF_WORST * blame.max(axis=1, keepdims=True)
        is_named = np.where(has_wild, is_wild, is_near_worst & (blame > 0))
        worst_first = np.argsort(-blame, axis=1, kind="stable")[:, :_MOST_NAMED]
        return [
            [self.judged_[k].name for k in order if named[k]]
            for order, named in zip(worst_first, is_named, strict=True)
        ]

    @property
    def ignored_(self) -> list[Hashable]:
        """The columns that are judged only by their gaps."""
        return [column.name for column in self.judged_ if column.usual is None]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags

    def _read(self, table: list[Array]) -> list[Array]:
        return [column.read(cells) for column, cells in zip(self.judged_, table, strict=True)]

    def _learn_relations(self, table: list[Array]) -> None:
        widths = np.array([column.n_features for column in self.judged_])
        narrowest_first = np.argsort(widths, kind="stable")
        fitting = narrowest_first[np.cumsum(widths[narrowest_first]) <= _MOST_RELATED_FEATURES]
        self.related_ = sorted(int(k) for k in fitting if widths[k])
        self.misfits_ = []
        n_samples = len(table[0])
        if len(self.related_) < 2 or n_samples < _FEWEST_RELATED_ROWS:
            self.related_ = []
            self.relations_ = None
            return
        rows = np.linspace(0, n_samples - 1, min(n_samples, _MOST_RELATED_ROWS)).astype(np.intp)
        self.relations_, left_out = Relations.fit(self._features(table, rows))
        for k, residuals in zip(self.related_, left_out, strict=True):
            misfits = self.judged_[k].misfit(table[k][rows], residuals)
            # A cell that cannot be judged counts as one that fits.
            self.misfits_.append(Tail.of_misfits(np.nan_to_num(misfits)))

    def _features(self, table: list[Array], rows: Array | slice) -> list[Array]:
        return [self.judged_[k].features(table[k][rows]) for k in self.related_]

    def _surprises(self, X: TableLike) -> tuple[Array, Array]:
        """Two tables of rows × columns: for each cell on its own, and beside its row."""
        check_is_fitted(self)
        table = _checked_columns(with_columns(X, self.columns_))
        if len(table) != self.n_features_in_:
            raise ValueError(
                f"X has {len(table)} features, but TableDetector is expecting"
                f" {self.n_features_in_} features as input"
            )
        table = self._read(table)
        pairs = zip(self.judged_, table, strict=True)
        alone = np.column_stack([column.surprise(cells) for column, cells in pairs])
        in_row = np.zeros_like(alone)
        if self.relations_ is None:
            return alone, in_row
        for rows in chunks(len(alone), len(self.relations_.means)):
            residuals = self.relations_.residuals(self._features(table, rows))
            for k, tail, own in zip(self.related_, self.misfits_, residuals, strict=True):
                misfits = self.judged_[k].misfit(table[k][rows], own)
                in_row[rows, k] = tail.surprise(np.nan_to_num(misfits))
        return alone, in_row


def _checked_columns(X: TableLike) -> list[Array]:
    X = indexable(X)
    if is_sparse(X):
        raise TypeError(
            "the default detector takes no sparse matrix: make it dense, or give a detector such as"
            " IsolationForest"
        )
    if isinstance(X, np.ndarray) and X.dtype.kind == "c":
        raise ValueError("Complex data not supported")
    if isinstance(X, np.ndarray) and X.ndim == 1:
        raise ValueError("X is a vector. Reshape your data: X[:, None] is one column")
    return columns(X)


def _categorical_names(X: TableLike) -> set[Hashable]:
    """Such columns hold categories even if those are numbers."""
    frame = as_frame(X)
    if frame is None:
        return set()
    return {name for name, dtype in frame.schema.items() if dtype in (nw.Categorical, nw.Enum)}
