"""Turning a table with text, dates and gaps into numbers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Self, TypeGuard

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._common.arrays import Array
from .._common.protocols import TableLike
from .._common.saved import Saved
from ._features import Matrix
from .containers._columns import as_floats, columns, kind_of
from .containers._frames import column_names, with_columns
from .containers._rows import count_rows, indexable, is_sparse
from .values._gaps import missing
from .values._labels import positions
from .values._times import split_seconds

_MOST_DENSE_CATEGORIES = 2000  # at which a dense row takes 16 kB, nearly all of it zeros
_MOST_CODES = 250  # histogram boosting takes up to 255 categories


class TableEncoder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Numbers stay as they are, gaps get the column's median, and text is one-hot encoded.

    Dates, durations and times of day become days; a time with a zone counts as its instant in
    UTC. It ignores y and row order, so exact transductive engines can use it. Sparse input passes
    through.

    Parameters
    ----------
    standardize : bool, default=False
        Whether numeric columns are centred and divided by their standard deviation.
    ordinal : bool, default=False
        For trees: text becomes one column of codes for its 250 commonest values, and gaps among
        numbers stay NaN.

    Attributes
    ----------
    categories_ : list of length n_features
        For each column of text, an array of its categories; None for any other column.
    n_features_in_ : int
        The number of columns in `fit`.

    Notes
    -----
    Dates count from 1970, where a float resolves about a microsecond. With `standardize` or
    `ordinal` they count from the column's earliest date, which keeps nanoseconds apart.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"age": [30, None, 50], "town": ["Ely", "Rye", "Ely"]})
    >>> TableEncoder().set_output(transform="pandas").fit_transform(table)
        age  town_Ely  town_Rye
    0  30.0       1.0       0.0
    1  40.0       0.0       1.0
    2  50.0       1.0       0.0
    """

    saved = Saved(
        fitted=(
            "columns_",
            "n_features_in_",
            "categories_",
            "origin_",
            "fill_",
            "centre_",
            "scale_",
            "had_gaps_",
            "whole_seconds_",
        )
    )

    columns_: list[Hashable] | None
    n_features_in_: int | None  # None in some files of format version 1
    categories_: list[Array | None]  # empty after a fit on a sparse matrix
    # One number for each column. A value is encoded as (value or fill − centre) / scale.
    origin_: Array  # what dates count from, in seconds since 1970
    fill_: Array
    centre_: Array
    scale_: Array
    had_gaps_: bool  # among numbers
    whole_seconds_: bool  # true in files of format version 1, which dropped fractions

    def __init__(self, standardize: bool = False, ordinal: bool = False) -> None:
        self.standardize = standardize
        self.ordinal = ordinal

    def fit(self, X: TableLike, y: object = None) -> Self:
        """Learn each column's categories, or its median and scale.

        Parameters
        ----------
        X : frame, array, sparse matrix or list of shape (n_samples, n_features)
            The table.
        y : None
            Ignored.

        Returns
        -------
        self
            The fitted encoder.
        """
        X = indexable(X)
        if _is_numeric_array(X) and X.ndim == 1:
            raise ValueError(
                "X is a vector of numbers. Reshape your data: X[:, None] is one column"
            )
        table = [] if is_sparse(X) else columns(X)
        n_features = X.shape[1] if is_sparse(X) else len(table)
        _refuse_empty(count_rows(X), n_features)
        self.columns_ = column_names(X)
        self.n_features_in_ = n_features
        self.categories_ = [
            self._categories(column) if kind_of(column) == "text" else None for column in table
        ]
        self.origin_ = np.zeros(len(table))
        self.fill_ = np.zeros(len(table))
        self.centre_ = np.zeros(len(table))
        self.scale_ = np.ones(len(table))
        self.had_gaps_ = False
        self.whole_seconds_ = False
        for k, column in enumerate(table):
            if self.categories_[k] is None:
                self._learn_numbers(k, column)
        return self

    def transform(self, X: TableLike) -> Matrix:
        """Encode a table that has the columns of the one in `fit`.

        Parameters
        ----------
        X : frame, array, sparse matrix or list of shape (n_samples, n_features)
            The table. A frame's columns are matched by name.

        Returns
        -------
        array or sparse matrix of shape (n_samples, n_features_out)
            Floats; sparse if there are over 2,000 categories, or a frame after `set_output`.
        """
        return self.encode(X)

    def encode(self, X: TableLike) -> Matrix:
        """Do as `transform` does, but give a matrix whatever `set_output` says.

        Parameters
        ----------
        X : frame, array, sparse matrix or list of shape (n_samples, n_features)
            The table. A frame's columns are matched by name.

        Returns
        -------
        array or sparse matrix of shape (n_samples, n_features_out)
            Floats.
        """
        if "fill_" not in vars(self):  # scikit-learn's check is slow beside encoding one row
            check_is_fitted(self)
        X = indexable(X)
        if is_sparse(X):
            self._check_n_features_match(X.shape[1])
            return X.tocsr().astype(float)
        if _is_numeric_array(X) and X.shape[1:] == self.fill_.shape and self.all_numeric:
            return self._scaled(X, slice(None))
        table = self._checked_columns(X)
        if not self.categories_:
            return np.column_stack(table)
        as_sparse = self._has_sparse_output()
        blocks = [self._encode_column(k, column, as_sparse) for k, column in enumerate(table)]
        if as_sparse:
            return sparse.hstack([sparse.csr_matrix(block) for block in blocks], format="csr")
        return np.hstack(blocks, dtype=float)

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> Array:
        """The name of each column of the output.

        Parameters
        ----------
        input_features : sequence of str, optional
            The input's names. By default those of the frame in `fit`, or x0, x1 and so on.

        Returns
        -------
        array of str of shape (n_features_out,)
            A one-hot column is named ``column_category``.
        """
        check_is_fitted(self)
        input_names = self._input_names(input_features)
        categories_by_column = self.categories_ or [None] * len(input_names)
        names = []
        for name, categories in zip(input_names, categories_by_column, strict=True):
            if categories is None or self.ordinal:
                names.append(str(name))
            else:
                names += [f"{name}_{category}" for category in categories]
        return np.array(names, dtype=object)

    @property
    def feature_names_in_(self) -> Array:
        """The names of the columns in `fit`, if it had a frame whose names are all text."""
        if not self.columns_ or not all(isinstance(name, str) for name in self.columns_):
            raise AttributeError("the table in fit had no column names")
        return np.array(self.columns_, dtype=object)

    @property
    def all_numeric(self) -> bool:
        """Whether no column held text."""
        return all(categories is None for categories in self.categories_)

    def unchanged_by(self, X: TableLike) -> Array:
        """Tell which new rows would leave the encoder as it is, had `fit` seen them too.

        Parameters
        ----------
        X : frame, array, sparse matrix or list of shape (n_samples, n_features)
            New rows, each considered alone.

        Returns
        -------
        array of bool of shape (n_samples,)
            True where the row has no new category, and no statistic of the old rows is in use.
        """
        n_samples = count_rows(X)
        if is_sparse(X):
            return np.ones(n_samples, dtype=bool)
        if self.standardize or self.ordinal or self.had_gaps_:
            return np.zeros(n_samples, dtype=bool)
        is_unchanged = np.ones(n_samples, dtype=bool)
        if self.all_numeric or not n_samples:
            return is_unchanged
        table = columns(with_columns(X, self.columns_))
        for column, categories in zip(table, self.categories_, strict=False):
            if categories is not None:
                is_unchanged &= positions(categories, _as_text(column)) >= 0
        return is_unchanged

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        tags.input_tags.string = True
        return tags

    # Fitting. `k` is a column's position.

    def _categories(self, column: Array) -> Array:
        if isinstance(column[0], complex):
            raise ValueError("Complex data not supported")
        counts = Counter(_as_text(column).tolist())
        # Letter case must not reorder them: the order settles a tree's ties.
        categories = sorted(counts, key=lambda text: (text.casefold(), text))
        if self.ordinal:
            commonest_first = sorted(categories, key=lambda text: -counts[text])
            categories = commonest_first[:_MOST_CODES]
        return np.array(categories, dtype=object)

    def _learn_numbers(self, k: int, column: Array) -> None:
        if (self.standardize or self.ordinal) and kind_of(column) == "date":
            seconds, _ = split_seconds(column)
            self.origin_[k] = np.nan_to_num(np.fmin.reduce(seconds))
        values = as_floats(column, self.origin_[k])
        # Sorted, so that the order of the rows cannot change the last digit of a sum.
        known = np.sort(values[~np.isnan(values)])
        if len(known) < len(values):
            self.had_gaps_ = True
        if not len(known):
            return
        self.fill_[k] = np.nan if self.ordinal else np.median(known)
        if self.standardize:
            self.centre_[k] = known.mean()
            self.scale_[k] = known.std() if known[0] < known[-1] else 1.0

    # Encoding.

    def _checked_columns(self, X: TableLike) -> list[Array]:
        X = with_columns(X, self.columns_)
        is_vector = hasattr(X, "shape") and len(X.shape) == 1
        if is_vector and (self.n_features_in_ or 0) > 1:
            raise ValueError("X is a vector, but was a table in fit. Reshape your data")
        table = columns(X)
        self._check_n_features_match(len(table))
        return table

    def _check_n_features_match(self, n_features: int) -> None:
        if self.n_features_in_ not in (None, n_features):
            raise ValueError(
                f"X has {n_features} features, but TableEncoder is expecting "
                f"{self.n_features_in_} features as input"
            )

    def _has_sparse_output(self) -> bool:
        counts = (len(categories) for categories in self.categories_ if categories is not None)
        return not self.ordinal and sum(counts) > _MOST_DENSE_CATEGORIES

    def _encode_column(self, k: int, column: Array, as_sparse: bool) -> Matrix:
        categories = self.categories_[k]
        if categories is None:
            return self._encode_numbers(k, column)[:, None]
        codes = positions(categories, _as_text(column))
        if self.ordinal:  # all rare or new values share the code after the last
            return np.where(codes < 0, float(len(categories)), codes)[:, None]
        return _one_hot(codes, len(categories), as_sparse)

    def _encode_numbers(self, k: int, column: Array) -> Array:
        if kind_of(column) == "text":
            name = k if self.columns_ is None else repr(self.columns_[k])
            raise ValueError(f"column {name} of X holds text, but held numbers or dates in fit")
        return self._scaled(as_floats(column, self.origin_[k], self.whole_seconds_), k)

    def _scaled(self, values: Array, k: int | slice) -> Array:
        filled = np.where(np.isnan(values), self.fill_[k], values)
        return np.asarray((filled - self.centre_[k]) / self.scale_[k])

    def _input_names(self, input_features: Sequence[str] | None) -> Sequence[Hashable]:
        names = self.columns_ or [f"x{k}" for k in range(self.n_features_in_ or 0)]
        if input_features is None:
            return names
        if self.columns_ is not None and list(input_features) != list(map(str, names)):
            raise ValueError("input_features is not equal to feature_names_in_")
        if len(input_features) != len(names):
            raise ValueError(f"input_features should have length equal to {len(names)}")
        return list(input_features)


def _is_numeric_array(X: object) -> TypeGuard[Array]:
    return isinstance(X, np.ndarray) and X.dtype.kind in "iuf"


def _refuse_empty(n_samples: int, n_features: int) -> None:
    if not n_samples or not n_features:
        raise ValueError(
            f"X has {n_samples} sample(s) and {n_features} feature(s) "
            f"(shape={(n_samples, n_features)}) while a minimum of 1 is required."
        )


def _one_hot(codes: Array, n_categories: int, as_sparse: bool) -> Matrix:
    """A new category has the code -1, and gets a row of zeros."""
    if not as_sparse:
        # Booleans, so that the floats are not held twice while the blocks are joined.
        return np.asarray(codes[:, None] == np.arange(n_categories))
    rows = np.flatnonzero(codes >= 0)
    ones = np.ones(len(rows))
    return sparse.csr_matrix((ones, (rows, codes[rows])), shape=(len(codes), n_categories))


def _as_text(column: Array) -> Array:
    """Each cell's category. A gap is a category of its own, the empty text."""
    cells = np.where(missing(column), "", column.astype(object))
    spell = str if column.dtype == object else _spell_number
    return np.fromiter(map(spell, cells), dtype=object)


def _spell_number(value: object) -> str:
    """A batch in which "1" is the only value may bring it as 1.0."""
    return str(value).removesuffix(".0")
