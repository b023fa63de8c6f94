"""Turning a table with text and gaps into numbers."""

from collections import Counter
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from .._common.arrays import Array
from .._common.columns import columns
from .._common.labels import missing, positions
from .._common.rows import column_names, count_rows, with_columns

_WIDEST_DENSE = 2000
_MOST_CODES = 250  # histogram boosting takes up to 255 categories


class TableEncoder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Numbers stay as they are, gaps get the column's median, and text is one-hot encoded.

    It ignores y and row order, so exact transductive engines can use it. Sparse input passes
    through.

    Parameters
    ----------
    standardize : bool
        Whether numeric columns are centred and divided by their standard deviation.
    ordinal : bool
        For trees: text becomes one column of codes for its 250 commonest values, and gaps among
        numbers stay NaN.
    """

    def __init__(self, standardize: bool = False, ordinal: bool = False) -> None:
        self.standardize = standardize
        self.ordinal = ordinal

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn each column's categories, or its median and scale."""
        self.columns_ = column_names(X)
        table = [] if sparse.issparse(X) else columns(X)
        self.categories_ = [
            self._categories(column) if column.dtype == object else None for column in table
        ]
        self.fill_, self.centre_, self.scale_ = (
            np.zeros(len(table)),
            np.zeros(len(table)),
            np.ones(len(table)),
        )
        self.had_gaps_ = False
        for k in (k for k, found in enumerate(self.categories_) if found is None):
            known = np.sort(table[k][~np.isnan(table[k])])
            self.had_gaps_ |= len(known) < len(table[k])
            if len(known):
                self.fill_[k] = (
                    np.nan
                    if self.ordinal
                    else known[(len(known) - 1) // 2 : len(known) // 2 + 1].mean()
                )
            if self.standardize and len(known):
                self.centre_[k], self.scale_[k] = (
                    known.mean(),
                    known.std() if known[0] < known[-1] else 1.0,
                )
        return self

    @property
    def all_numeric(self) -> bool:
        """Whether no column held text."""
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
            return self._scaled(X, slice(None))
        table = columns(with_columns(X, self.columns_))
        if len(table) != len(self.categories_):
            raise ValueError(f"X has {len(table)} columns, but had {len(self.categories_)} in fit")
        width = sum(len(found) for found in self.categories_ if found is not None)
        wide = width > _WIDEST_DENSE and not self.ordinal
        blocks = [self._encode(k, column, wide) for k, column in enumerate(table)]
        if wide:
            return sparse.hstack([sparse.csr_matrix(block) for block in blocks], format="csr")
        return np.hstack(blocks)

    def unchanged_by(self, X: Any) -> Array:
        """For each row, whether a fit that included it would encode it and the old rows alike."""
        same = np.full(count_rows(X), not (self.standardize or self.ordinal or self.had_gaps_))
        if sparse.issparse(X) or self.all_numeric or not same.any():
            return np.asarray(same | sparse.issparse(X))
        for column, categories in zip(
            columns(with_columns(X, self.columns_)), self.categories_, strict=False
        ):
            if categories is not None:
                same &= positions(categories, _as_text(column)) >= 0
        return same

    def _categories(self, column: Array) -> Array:
        counts = Counter(_as_text(column).tolist())
        # Letter case must not reorder them: the order settles a tree's ties.
        found = sorted(counts, key=lambda text: (text.casefold(), text))
        if self.ordinal:
            found = sorted(found, key=lambda text: -counts[text])[:_MOST_CODES]
        return np.array(found, dtype=object)

    def _scaled(self, values: Array, k: Any) -> Array:
        return np.asarray(
            (np.where(np.isnan(values), self.fill_[k], values) - self.centre_[k]) / self.scale_[k]
        )

    def _encode(self, k: int, column: Array, wide: bool) -> Any:
        categories = self.categories_[k]
        if categories is None:
            if column.dtype == object:
                raise ValueError(f"column {k} of X holds text, but held numbers in fit")
            return self._scaled(column, k)[:, None]
        codes = positions(categories, _as_text(column))
        if self.ordinal:
            return np.where(codes < 0, float(len(categories)), codes)[:, None]
        if not wide:
            return (codes[:, None] == np.arange(len(categories))).astype(float)
        rows = np.flatnonzero(codes >= 0)
        return sparse.csr_matrix(
            (np.ones(len(rows)), (rows, codes[rows])), shape=(len(codes), len(categories))
        )


def _as_text(column: Array) -> Array:
    """A gap is a category of its own.

    A batch in which "1" is the only value may bring it as 1.0.
    """
    spell = str if column.dtype == object else lambda value: str(value).removesuffix(".0")
    return np.fromiter(
        map(spell, np.where(missing(column), "", column.astype(object))), dtype=object
    )
