"""How fitting the preprocessing with one more row moves the old rows' features.

In the units of the fit on the old rows, three things happen, and the origin may move besides:

1. Each filled gap moves by its column's *refill*.
2. Each column is then multiplied by its *stretch*, the old scale over the new.
3. An unseen category adds a column, in which the old rows all have one value. The new row stands
   off from them by its *novelty*, which is the length of that offset over all such columns.

For a usual row among n, the refills are about 1 / n, and the stretches about that far from 1.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ....._common.arrays import Array
from .._records import Records


@dataclass(frozen=True)
class Layout:
    """Which features can move.

    Parameters
    ----------
    scaled : array of int of shape (n_scaled,)
        The columns that have a stretch.
    filled : array of int of shape (n_filled,)
        The columns in which an old row has a gap.
    gaps : array of shape (n_samples, n_filled)
        1 for each such gap, and else 0.
    is_recentred : bool
        Whether the origin moves too.
    """

    scaled: Array
    filled: Array
    gaps: Array
    is_recentred: bool

    @cached_property
    def has_gap(self) -> Array:
        """For each old row."""
        return np.asarray(self.gaps.any(axis=1))


@dataclass(frozen=True)
class Moves(Records):
    """For each new row, what it alone would do.

    Parameters
    ----------
    features : array of shape (n_new, n_features)
        The row itself, before it is stretched. Where it has a gap, the refill is 0.
    stretch : array of shape (n_new, n_features)
        1 outside `Layout.scaled`.
    refill : array of shape (n_new, n_filled)
        For the columns in `Layout.filled`.
    novelty : array of shape (n_new,)
        In the new units.
    has_gap : array of bool of shape (n_new,)
        Whether any of its own values was filled in.
    keeps_origin : array of bool of shape (n_new,)
        Whether every column's centre stays where it is.
    is_known : array of bool of shape (n_new,)
        If not, the rest says nothing, and the transformer itself must be fitted.
    """

    features: Array
    stretch: Array
    refill: Array
    novelty: Array
    has_gap: Array
    keeps_origin: Array
    is_known: Array

    @classmethod
    def none(cls, features: Array) -> Self:
        """For rows that move nothing."""
        n_new = len(features)
        is_true = np.ones(n_new, dtype=bool)
        return cls(
            features=features,
            stretch=np.broadcast_to(1.0, features.shape),
            refill=np.empty((n_new, 0)),
            novelty=np.zeros(n_new),
            has_gap=~is_true,
            keeps_origin=is_true,
            is_known=is_true,
        )

    def __len__(self) -> int:
        return len(self.features)

    @property
    def are_none(self) -> Array:
        """For each row, whether it leaves all as it is, but for the origin."""
        is_moved = (self.stretch != 1).any(axis=1) | self.refill.any(axis=1) | (self.novelty > 0)
        return np.asarray(self.is_known & ~is_moved)

    @property
    def change_nothing(self) -> Array:
        """For each row, whether it leaves even the origin as it is."""
        return np.asarray(self.are_none & self.keeps_origin)
