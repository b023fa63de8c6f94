"""Turning a table with text and gaps into numbers."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from .._common.arrays import Array
from .._common.columns import columns
from .._common.labels import distinct, is_missing, positions
from .._common.rows import count_rows

_WIDEST_DENSE = 2000


class TableEncoder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Numbers stay as they are, gaps get the column's median, and text is one-hot encoded.

    It ignores y and row order, so exact transductive engines can use it. Sparse input
    passes through.

    Parameters
    ----------
    standardize : bool
        Whether numeric columns are centred and divided by their standard deviation.
    categorical : sequence of int
        The positions of numeric columns that hold category codes.
    """

    def __init__(self, standardize: bool = False, categorical: Any = ()) -> None:
        self.standardize = standardize
        self.categorical = categorical

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn each column's categories, or its median and scale."""
        table = [] if sparse.issparse(X) else columns(X)
        self.categories_: list[Array | None] = []
        self.fill_, self.centre_, self.scale_ = (
            np.zeros(len(table)),
            np.zeros(len(table)),
            np.ones(len(table)),
        )
        self.had_gaps_ = False
        for k, column in enumerate(table):
            if column.dtype == object or k in self.categorical:
                self.categories_.append(distinct(_as_categories(column, column.dtype == object)))
                continue
            self.categories_.append(None)
            known = np.sort(column[~np.isnan(column)])
            self.had_gaps_ |= len(known) < len(column)
            if len(known):
                self.fill_[k] = (known[len(known) // 2] + known[(len(known) - 1) // 2]) / 2
            if self.standardize and len(known):
                self.centre_[k] = known.mean()
                self.scale_[k] = known.std() if known[0] < known[-1] else 1.0
        return self

    @property
    def all_numeric(self) -> bool:
        return all(found is None for found in self.categories_)

    def transform(self, X: Any) -> Any:
        """A matrix of floats; sparse if it has over 2,000 columns of categories."""
        if sparse.issparse(X):
            return X.tocsr().astype(float)
        if (
            isinstance(X, np.ndarray)
            and X.dtype.kind in "iuf"
            and X.shape[1:] == self.fill_.shape
            and self.all_numeric
        ):
            return (np.where(np.isnan(X), self.fill_, X) - self.centre_) / self.scale_
        table = columns(X)
        if len(table) != len(self.categories_):
            raise ValueError(f"X has {len(table)} columns, but had {len(self.categories_)} in fit")
        wide = sum(len(found) for found in self.categories_ if found is not None) > _WIDEST_DENSE
        blocks = [self._encode(k, column, wide) for k, column in enumerate(table)]
        if wide:
            return sparse.hstack([sparse.csr_matrix(block) for block in blocks], format="csr")
        return np.hstack(blocks)

    def unchanged_by(self, X: Any) -> Array:
        """For each row, whether a fit that included it would encode it and the old rows alike."""
        same = np.full(count_rows(X), not (self.standardize or self.had_gaps_))
        if sparse.issparse(X) or self.all_numeric or not same.any():
            return same | sparse.issparse(X)
        for column, categories in zip(columns(X), self.categories_, strict=False):
            if categories is not None:
                same &= (
                    positions(categories, _as_categories(column, categories.dtype == object)) >= 0
                )
        return same

    def _encode(self, k: int, column: Array, wide: bool) -> Any:
        categories = self.categories_[k]
        if categories is None:
            if column.dtype == object:
                raise ValueError(f"column {k} of X holds text, but held numbers in fit")
            filled = np.where(np.isnan(column), self.fill_[k], column)
            return ((filled - self.centre_[k]) / self.scale_[k])[:, None]
        codes = positions(categories, _as_categories(column, categories.dtype == object))
        if not wide:
            return (codes[:, None] == np.arange(len(categories))).astype(float)
        rows = np.flatnonzero(codes >= 0)
        shape = (len(codes), len(categories))
        return sparse.csr_matrix((np.ones(len(rows)), (rows, codes[rows])), shape=shape)


def _as_categories(column: Array, text: bool) -> Array:
    """A gap is a category of its own."""
    if not text:
        return np.where(np.isnan(column), -np.inf, column)
    return np.array(["" if is_missing(value) else str(value) for value in column], dtype=object)
