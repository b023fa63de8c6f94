"""How surprising a rare value is, or one that was never seen."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..._common.arrays import Array
from ...data import positions

# What never came in training counts as this part of a row. It is far below 1, so that a first gap
# or a new category outranks the most extreme of the usual numbers, even in a wide table.
NEVER_SEEN = 1e-3
_WEIGHT_PER_REPEAT = 0.4


@dataclass(frozen=True, eq=False)
class Frequencies:
    """A column's distinct values and their counts, the commonest first."""

    values: Array
    counts: Array

    @classmethod
    def of(cls, cells: Array) -> Self:
        values, counts = np.unique(cells, return_counts=True)
        order = np.argsort(-counts, kind="stable")
        return cls(values[order], counts[order])

    @property
    def chance_of_new(self) -> float:
        """Good and Turing's estimate: the share of rows whose value came only once.

        Other rare values count a little, since by chance none may have come just once.
        """
        n_expected = np.sum(_WEIGHT_PER_REPEAT ** (self.counts - 1)) + NEVER_SEEN
        return float(n_expected / self.counts.sum())

    def codes(self, cells: Array) -> Array:
        """Each cell's position among the values; −1 for a new one."""
        return positions(self.values, cells)

    def surprise(self, cells: Array) -> Array:
        """By the chance of any value as rare, so that one of many small towns is no surprise."""
        rising = self.counts[::-1]
        n_as_rare = np.cumsum(rising)[np.searchsorted(rising, self.counts, side="right") - 1]
        shares = np.append(n_as_rare / rising.sum(), 0.0)  # the last is for the code −1
        return np.asarray(-np.log(np.minimum(shares[self.codes(cells)] + self.chance_of_new, 1)))
