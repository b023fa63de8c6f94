"""How far Euclidean distances move with the features, and how much of that a search allows for."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np

from ....._common.arrays import Array, Numbers
from ....._common.rounding import SUM_ERROR
from .._records import Records
from ..preprocessing import Moves


@dataclass(frozen=True)
class Distortion(Records):
    """Each distance d ends up between least × d − shift and most × d + shift.

    Stretching the columns multiplies a distance by something between the least and the greatest
    stretch. Moving rows adds at most their two movements, by the triangle inequality. Each field
    has one value, or one for each new row.
    """

    least: Array
    most: Array
    shift: Array

    @classmethod
    def of(cls, moves: Moves, feature_error: float) -> Self:
        """For each new row. Two rows' gaps move by the same refill, so it counts only once."""
        most = moves.stretch.max(axis=1)
        refill = np.linalg.norm(moves.refill, axis=1)
        return cls(moves.stretch.min(axis=1), most, most * (refill + feature_error))

    @classmethod
    def between(cls, before: Array, after: Array) -> Self:
        """For the same rows in two tables: each column's best stretch, and what that leaves."""
        size = np.linalg.norm(np.abs(after).max(axis=0))
        is_constant = (before == before[0]).all(axis=0)
        before = before - before.mean(axis=0)
        after = after - after.mean(axis=0)
        squares = np.einsum("ij,ij->j", before, before)
        products = np.einsum("ij,ij->j", before, after)
        stretch = np.divide(products, squares, out=np.ones(len(squares)), where=~is_constant)
        farthest = np.linalg.norm(after - before * stretch, axis=1).max()
        factors = np.abs(stretch)
        return cls(factors.min(), factors.max(), 2 * farthest + SUM_ERROR * size)


@dataclass(frozen=True)
class Allowance:
    """A search that needs the pairs within a limit takes all within factor × limit + margin."""

    factor: Numbers = 1.0
    margin: Numbers = 0.0

    def widened(self, limit: Array) -> Array:
        return np.asarray(self.factor * limit + self.margin)

    @property
    def suffices(self) -> Array:
        return np.asarray((self.factor >= 1) & (self.margin >= 0))

    def left_after(self, distortion: Distortion) -> Self:
        """The limit is itself a distance, so it moves from L to L' ≤ most × L + shift.

        A pair that was not taken was beyond factor × L + margin. It is now beyond least times that,
        less the shift, and L ≥ (L' − shift) / most gives this in terms of L'.
        """
        factor = self.factor * distortion.least / distortion.most
        margin = distortion.least * self.margin - (1 + factor) * distortion.shift
        return type(self)(factor, margin)


NO_ALLOWANCE = Allowance()
