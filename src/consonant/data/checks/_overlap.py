"""Noticing calibration rows that are the training rows again.

Equal rows prove nothing, since rows of counts and categories repeat by chance. What tells is
where the repeats fall. Take the rows that occur exactly twice among the n training rows and the m
new ones together. If the new rows are fresh, all n + m are exchangeable, so such a pair is as
likely to be any two of them, and nm of the (n + m)(n + m − 1) / 2 choices have one row on each
side. That share is about a half at most. If the training rows have come again, nearly every pair
has one row on each side.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import bdtrc

from ..._common.arrays import Array
from ..._common.protocols import TableLike
from .._fingerprints import extended_by, fingerprints
from ..containers._columns import plain_columns
from ..containers._rows import is_sparse

_FALSE_ALARM_RATE = 1e-5  # an alarm is an error, so fresh rows must all but never raise it
_FEWEST_ROWS_IN_A_COPY = 5  # a smaller table may come again whole by chance
_MOST_COLUMNS = 64  # enough to tell rows apart, and quick to hash in a wide table
# A copy of a row has its outcome. This share of other outcomes shows a design that was run again.
_SHARE_OF_NEW_OUTCOMES = 0.02


@dataclass(frozen=True)
class RowHashes:
    """For each row, a hash of its features, and one of the whole row with its outcome."""

    features: Array
    whole: Array

    @classmethod
    def of(cls, X: TableLike, y: Array) -> Self:
        if is_sparse(X):
            features = fingerprints(X.astype(np.float32))
        else:
            table = map(_in_single_precision, plain_columns(X, _MOST_COLUMNS))
            features = extended_by(np.zeros(len(y), dtype=np.uint64), table)
        outcomes = map(_in_single_precision, plain_columns(y, 1))
        return cls(features, extended_by(features, outcomes))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        features = np.concatenate([part.features for part in parts])
        whole = np.concatenate([part.whole for part in parts])
        return cls(features, whole)

    def take(self, rows: Array) -> Self:
        return type(self)(self.features[rows], self.whole[rows])

    def without_repeats(self, groups: Array | None) -> Self:
        """A group's equal rows count once, as do those of a table that is all doubled."""
        keys = self.whole if groups is None else extended_by(self.whole, plain_columns(groups, 1))
        _, first, counts = np.unique(keys, return_index=True, return_counts=True)
        if groups is None and counts.min() < counts.max():
            return self  # these repeat by chance, which the test allows for
        return self.take(first)

    def checksum(self) -> int | None:
        """Of the whole table in any order, which gives no row away. None if rows mostly repeat."""
        _, counts = np.unique(self.whole, return_counts=True)
        is_telling = np.count_nonzero(counts == 1) >= _FEWEST_ROWS_IN_A_COPY
        return int(self.whole.sum()) if is_telling else None


def _in_single_precision(column: Array) -> Array:
    """The same rows may come again as float32."""
    if column.dtype.kind != "f":
        return column
    with np.errstate(over="ignore"):
        return column.astype(np.float32).astype(float)


@dataclass(frozen=True)
class TrainedOn:
    """What a predictor remembers of its training rows.

    It is never saved: a row of a few categories could be found again by trying them all.
    """

    hashes: Array  # of whole rows
    unique_features: Array  # hashes of the training features that no other row in `fit` had

    @classmethod
    def of(cls, every_row: RowHashes, train: Array, groups: Array | None) -> Self:
        _, codes, counts = np.unique(every_row.features, return_inverse=True, return_counts=True)
        is_unique = counts[codes[train]] == 1
        training_groups = None if groups is None else groups[train]
        training_rows = every_row.take(train).without_repeats(training_groups)
        return cls(training_rows.whole, every_row.features[train[is_unique]])

    def comes_again_in(self, new: RowHashes) -> bool:
        if self._is_a_repeated_design(new):
            return False
        n_old = len(self.hashes)
        n_new = len(new.whole)
        n_pairs, n_split = _count_pairs(self.hashes, new.whole)
        if n_split == n_old and n_old >= _FEWEST_ROWS_IN_A_COPY:
            return True
        if not n_split:
            return False
        n_total = n_old + n_new
        chance_of_split = 2 * n_old * n_new / (n_total * (n_total - 1))
        # The chance of so many split pairs or more, taking the pairs to be independent.
        p_value = bdtrc(n_split - 1, n_pairs, chance_of_split)
        return bool(p_value < _FALSE_ALARM_RATE)

    def _is_a_repeated_design(self, new: RowHashes) -> bool:
        """Whether the same features come with other outcomes, as when an experiment is rerun."""
        has_old_features = np.isin(new.features, self.unique_features)
        has_new_outcome = has_old_features & ~np.isin(new.whole, self.hashes)
        tolerated = max(1, _SHARE_OF_NEW_OUTCOMES * int(has_old_features.sum()))
        return int(has_new_outcome.sum()) > tolerated


def _count_pairs(old: Array, new: Array) -> tuple[int, int]:
    """How many hashes occur exactly twice in all, and how many of those once on each side."""
    _, codes, counts = np.unique(np.append(old, new), return_inverse=True, return_counts=True)
    counts_in_old = np.bincount(codes[: len(old)], minlength=len(counts))
    is_pair = counts == 2
    is_split = is_pair & (counts_in_old == 1)
    return int(is_pair.sum()), int(is_split.sum())


def are_training_rows(
    new: RowHashes, groups: Array | None, trained: TrainedOn | None, checksum: int | None
) -> bool:
    """A predictor from a file has only the checksum of the table that it was fitted on."""
    if trained is not None:
        return trained.comes_again_in(new.without_repeats(groups))
    return checksum is not None and checksum == new.checksum()
