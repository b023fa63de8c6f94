"""Pairs of a query and an old row, with their distances."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np

from ....._common.arrays import Array, unroll


@dataclass(frozen=True)
class Pairs:
    """Pairs laid end to end, in no particular order.

    Parameters
    ----------
    n_queries : int
        How many rows were asked about. Some may be in no pair.
    query, old : array of int of shape (n_pairs,)
        The positions of each pair's rows.
    distance : array of shape (n_pairs,)
        As the score itself would measure it.
    may_be_nearest : array of bool of shape (n_pairs,)
        True for all of a query's k nearest in each block, with their ties, and for a few more.
    """

    n_queries: int
    query: Array
    old: Array
    distance: Array
    may_be_nearest: Array

    @classmethod
    def of_nearest(cls, n_queries: int, query: Array, old: Array, distance: Array) -> Self:
        """Pairs that may all be among the nearest."""
        return cls(n_queries, query, old, distance, np.ones(len(query), dtype=bool))

    def where(self, keep: Array) -> Self:
        kept = np.flatnonzero(keep)
        return type(self)(
            self.n_queries,
            self.query[kept],
            self.old[kept],
            self.distance[kept],
            self.may_be_nearest[kept],
        )

    def nearest(self) -> Self:
        return self.where(self.may_be_nearest)

    def sum_by_query(self, values: Array) -> Array:
        return np.bincount(self.query, values, self.n_queries)

    def kth_distance(self, k: int) -> Array:
        """For each query; infinite if it has fewer than k pairs."""
        return smallest_by_group(self.distance, self.query, self.n_queries, k)[:, -1]


def smallest_by_group(values: Array, groups: Array, n_groups: int, k: int) -> Array:
    """Groups × k: each group's smallest values in order, padded with infinity."""
    counts = np.bincount(groups, minlength=n_groups)
    # NumPy's stable sort takes linear time on integers of up to 16 bits.
    by_group = np.argsort(groups.astype(np.min_scalar_type(n_groups)), kind="stable")
    table = np.full((n_groups, max(k, counts.max(initial=0))), np.inf)
    table[unroll(counts)] = values[by_group]
    table.sort(axis=1)
    return table[:, :k]
