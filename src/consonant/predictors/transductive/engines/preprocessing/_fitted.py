"""Any transformer that ignores y, fitted again for each new row that may change it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from sklearn.base import clone

from ....._common.arrays import Array
from ....._common.protocols import TableLike, Transformer
from .....data import (
    Matrix,
    TableEncoder,
    as_features,
    count_rows,
    fingerprints,
    fit_features,
    is_sparse,
    stack_rows,
    take_rows,
)
from .._engine import NoEngineError
from ._columnwise import Columnwise
from ._fixed import is_fixed


@dataclass(frozen=True)
class Preprocessing:
    """A transformer that ignores y, or none at all.

    Parameters
    ----------
    unfitted : transformer, optional
        As it was given.
    fitted : transformer, optional
        A copy, fitted on the old rows.
    columnwise : Columnwise, optional
        Its stand-in, if it has one.
    """

    unfitted: Transformer | None = None
    fitted: Transformer | None = None
    columnwise: Columnwise | None = None

    @classmethod
    def fit(
        cls, transformer: Transformer | None, X: TableLike, y: Array, keeps_sparse: bool = False
    ) -> tuple[Self, Matrix]:
        """Also gives the features of X. Raises NoEngineError if they depend on y.

        `keeps_sparse` is that of the engine that they are for.
        """
        if transformer is None:
            return cls(), as_features(X)
        fitted, features = _fit_transform(transformer, X, y)
        if is_fixed(transformer):
            return cls(transformer, fitted), features
        try:
            columnwise = Columnwise.of(fitted, X, features, keeps_sparse)
        except NoEngineError:
            columnwise = None
        if columnwise is None and not _is_known_to_be_fair(transformer):
            _require_same_without_y(transformer, X, features)
        return cls(transformer, fitted, columnwise), features

    def refitted(self, X: TableLike, columnwise: Columnwise) -> tuple[Self, Matrix]:
        """As `fit`, for rows whose stand-in is known."""
        assert self.unfitted is not None, "only a transformer has one"
        fitted, features = _fit_transform(self.unfitted, X, None)
        return type(self)(self.unfitted, fitted, columnwise), features

    @cached_property
    def is_fixed(self) -> bool:
        """Whether it learns nothing from the rows."""
        return is_fixed(self.unfitted)

    @property
    def depends_on_rows(self) -> bool:
        """Whether leaving an old row out could change any feature."""
        if type(self.fitted) is TableEncoder:
            return self.fitted.standardize or self.fitted.had_gaps_ or not self.fitted.all_numeric
        return not self.is_fixed

    def unchanged_by(self, X: TableLike) -> Array:
        """For each new row, whether fitting with it would leave all features as they are."""
        moves = None if self.columnwise is None else self.columnwise.moves(X)
        if moves is not None:
            return moves.change_nothing
        if type(self.fitted) is TableEncoder:
            return self.fitted.unchanged_by(X)
        return np.full(count_rows(X), self.is_fixed)

    def transform(self, X: TableLike, n_features: int) -> Matrix:
        features = as_features(X if self.fitted is None else self.fitted.transform(X))
        if features.shape[1] != n_features:
            raise ValueError(f"X has {features.shape[1]} features, but had {n_features} in fit")
        return features

    def transform_jointly(self, old: TableLike, row: TableLike) -> tuple[Matrix, Matrix]:
        """The features of the old rows and of a new one, from a fit on them all."""
        assert self.unfitted is not None, "no row changes the lack of a transformer"
        _, features = _fit_transform(self.unfitted, stack_rows(old, row), None)
        return features[:-1], features[-1:]


def _is_known_to_be_fair(transformer: Transformer) -> bool:
    """Whether it surely ignores both y and the order of the rows."""
    return is_fixed(transformer) or type(transformer) is TableEncoder


def _fit_transform(
    transformer: Transformer, X: TableLike, y: Array | None
) -> tuple[Transformer, Matrix]:
    fitted = clone(transformer)
    if _is_known_to_be_fair(transformer):
        return fitted, fit_features(fitted, X, y)
    # In an order set by content, a transformer that samples rows cannot single out the new one.
    order = np.argsort(fingerprints(X))
    features = fit_features(fitted, take_rows(X, order), None if y is None else y[order])
    return fitted, features[np.argsort(order)]


def _require_same_without_y(transformer: Transformer, X: TableLike, features: Matrix) -> None:
    try:
        _, without_y = _fit_transform(transformer, X, None)
    except Exception as error:  # however it fails, it wanted y
        raise NoEngineError(f"the preprocessing needs y ({error})") from None
    if not are_equal(without_y, features):
        raise NoEngineError("the preprocessing depends on y, or is random and has no seed")


def are_equal(left: Matrix, right: Matrix) -> bool:
    """Unlike ``np.array_equal``, this takes sparse matrices."""
    is_alike = left.shape == right.shape and is_sparse(left) == is_sparse(right)
    return is_alike and bool(abs(left - right).max() == 0)
