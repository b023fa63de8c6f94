"""Reading rows as raw columns: numbers with their gaps, and an indicator for each category.

Each column of text also gets a *spare* indicator, for a category that the old rows lack. It is 0
for all of those. It is infinite if such a category would do more than add a column.
"""

from __future__ import annotations

import copy
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils import _safe_indexing, check_array

from ....._common.arrays import Array
from ....._common.protocols import TableLike, Transformer
from .....data import TableEncoder, dense


class Reader(ABC):
    @abstractmethod
    def read(self, X: TableLike) -> tuple[Array, Array]:
        """The raw columns, in the order of the transformer's output; and the spare indicators."""

    @property
    def room(self) -> float:
        """How many rows of the known categories may be added, before it might read otherwise."""
        return np.inf


class NumberReader(Reader):
    def read(self, X: TableLike) -> tuple[Array, Array]:
        numbers = check_array(X, accept_sparse=True, dtype=float, ensure_all_finite="allow-nan")
        values = dense(numbers)
        return values, np.empty((len(values), 0))


class CategoryReader(Reader):
    """For a `OneHotEncoder` that was fitted on X, and lumps no categories together."""

    def __init__(self, encoder: OneHotEncoder, X: TableLike) -> None:
        self.encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False).fit(X)
        self.encoder.set_output(transform="default")
        counts = np.array([len(categories) for categories in self.encoder.categories_])
        self.starts = np.cumsum(counts) - counts
        dropped = [] if encoder.drop_idx_ is None else encoder.drop_idx_
        self.dropped = [
            start + place
            for start, place in zip(self.starts, dropped, strict=False)
            if place is not None
        ]
        # A new category may take the place of the one that is dropped.
        self.if_unseen = 1.0 if encoder.drop is None else np.inf

    def read(self, X: TableLike) -> tuple[Array, Array]:
        indicators = self.encoder.transform(X)
        is_unseen = np.add.reduceat(indicators, self.starts, axis=1) == 0
        return np.delete(indicators, self.dropped, axis=1), np.where(is_unseen, self.if_unseen, 0.0)


class TableReader(Reader):
    """For a fitted `TableEncoder`."""

    def __init__(self, encoder: TableEncoder) -> None:
        n_columns = len(encoder.categories_)
        self.encoder = copy.copy(encoder)
        self.encoder.fill_ = np.full(n_columns, np.nan)
        self.encoder.centre_ = np.zeros(n_columns)
        self.encoder.scale_ = np.ones(n_columns)
        self.is_text = np.array([found is not None for found in encoder.categories_])
        counts = np.array([1 if found is None else len(found) for found in encoder.categories_])
        self.starts = np.cumsum(counts) - counts

    @property
    def numeric_columns(self) -> Array:
        """Their positions in the output."""
        return np.asarray(self.starts[~self.is_text])

    def read(self, X: TableLike) -> tuple[Array, Array]:
        values = dense(self.encoder.encode(X))
        if not self.is_text.any():
            return values, np.empty((len(values), 0))
        n_matches = np.add.reduceat(values, self.starts, axis=1)[:, self.is_text]
        return values, 1 - n_matches


@dataclass(frozen=True)
class ReaderAfter(Reader):
    """Reads the output of a fitted transformer that no new row changes."""

    transformer: Transformer
    own_room: float
    reader: Reader

    def read(self, X: TableLike) -> tuple[Array, Array]:
        return self.reader.read(self.transformer.transform(X))

    @property
    def room(self) -> float:
        return min(self.own_room, self.reader.room)


@dataclass(frozen=True)
class SideBySide(Reader):
    """Each reader comes with its columns, in any form that a `ColumnTransformer` takes."""

    parts: list[tuple[object, Reader]]

    def read(self, X: TableLike) -> tuple[Array, Array]:
        found = [reader.read(chosen_columns(X, selector)) for selector, reader in self.parts]
        values, spares = zip(*found, strict=True)
        return np.hstack(values), np.hstack(spares)

    @property
    def room(self) -> float:
        return min(reader.room for _, reader in self.parts)


def chosen_columns(X: TableLike, selector: object) -> TableLike:
    """As a `ColumnTransformer` selects them."""
    table = np.asarray(X, dtype=object) if isinstance(X, list) else X
    columns: TableLike = _safe_indexing(table, selector, axis=1)
    return columns
