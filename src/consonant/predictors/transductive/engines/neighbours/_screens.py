"""Rough distances for all pairs, with limits that no pair of interest exceeds.

A pair is of interest if the old row is among the query's k nearest in its block, or if the query
is within the old row's radius. A screen may let other pairs through, which costs only time.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import pairwise_distances

from ....._common.arrays import Array, chunks
from .....data import Matrix
from .....learners import EUCLIDEAN, PRODUCT_ERROR, Metric, squared_lengths
from ._distortion import NO_ALLOWANCE, Allowance

_TILE_CELLS = 1 << 17  # half a megabyte in single precision, which stays in cache
_LEAST_QUERIES_IN_TILE = 64  # with fewer, a product spends its time reading the old rows
# With this many groups for each neighbour, few of the k nearest share a group.
_GROUPS_PER_NEIGHBOUR = 8
# Covers the roundings that are in proportion to a distance. One in single precision is 6e-8.
_RELATIVE_MARGIN = 1 + 1e-6

_SINGLE_EPSILON = float(np.finfo(np.float32).eps)
# Single precision underflows at 1e-38, where errors stop being in proportion to the numbers.
_UNDERFLOW_MARGIN = 1e-35
# It overflows at 3e38. Queries with a squared length over this are screened in double precision.
_LONGEST_IN_SINGLE = 1e30
# 1 − 4 E falls to this only at a million dense columns. Past that, the limit is not proved.
_LEAST_DIVISOR = 1e-3


@dataclass(frozen=True)
class Tile:
    """One block of old rows against some of the queries, in a screen's own units."""

    old_rows: Array
    queries: slice
    rough: Array  # old rows × queries
    nearest_limit: Array  # for each query
    radius_limit: Array  # for each old row


class Screen(ABC):
    """`blocks` holds the positions of the old rows in each block."""

    def __init__(self, blocks: list[Array]) -> None:
        self.blocks = blocks

    @abstractmethod
    def tiles(
        self, queries: Matrix, k: int, radius: Array, allowance: Allowance = NO_ALLOWANCE
    ) -> Iterator[Tile]:
        """Tiles that cover every pair once. The allowance widens the limit on the k nearest."""


class MetricScreen(Screen):
    """scikit-learn's own distances, for any metric, and for sparse rows."""

    def __init__(self, features: Matrix, metric: Metric, blocks: list[Array]) -> None:
        super().__init__(blocks)
        self.features = features
        self.metric = metric

    def tiles(
        self, queries: Matrix, k: int, radius: Array, allowance: Allowance = NO_ALLOWANCE
    ) -> Iterator[Tile]:
        # The k-th rough distance may be too small by the error, and a pair's too large by as much.
        margin = 2 * self._distance_error(queries)
        for old_rows in self.blocks:
            radius_limit = radius[old_rows] * _RELATIVE_MARGIN + margin
            for part in _tile_slices(queries.shape[0], len(old_rows)):
                rough = pairwise_distances(self.features[old_rows], queries[part], self.metric)
                nearest_limit = _bound_on_kth_smallest(rough, k) * _RELATIVE_MARGIN + margin
                yield Tile(old_rows, part, rough, allowance.widened(nearest_limit), radius_limit)

    def _distance_error(self, queries: Matrix) -> float:
        """A Euclidean distance has its error in the square, and |√a − √b| ≤ √|a − b|."""
        if self.metric not in EUCLIDEAN:
            return PRODUCT_ERROR
        longest = max(squared_lengths(queries).max(), squared_lengths(self.features).max())
        return float(np.sqrt(PRODUCT_ERROR * longest))


class EuclideanScreen(Screen):
    """Squared distances of dense rows, from one product in single precision.

    Rows are centred and scaled, so that the old ones lie within ±1. For an old row u and a query v
    of p columns, let D = |u − v|², and S = |u|² + |v|². The rough value is the dot product

        g = (−2 u, (1 − E) |u|², 1) · (v, 1, (1 − E) |v|²),   which without rounding is D − E S.

    Its p + 2 terms add up, in size, to at most 2 S. Each is rounded at most p + 4 times, by ε / 2:
    twice as its factors are stored, once as a product, and then in the sum. So rounding moves g by
    at most about (p + 4) ε S. E is 2 (p + 8) ε, over twice that, which leaves room for the terms
    in ε² and for all that is done in double precision. Hence

        D − 2 E S ≤ g ≤ D.

    By the right half, a pair within the radius has g ≤ radius². For the left half, |u| ≤ |v| + √D
    gives S ≤ 3 |v|² + 2 D, so

        D ≤ (g + 6 E |v|²) / (1 − 4 E).

    With the k-th smallest g, that bounds k of the D. So it bounds the k-th smallest D, and the g of
    every neighbour. Rounding a limit to single precision loses no pair, since rounding keeps order
    and g is in single precision already.
    """

    def __init__(self, features: Array, blocks: list[Array]) -> None:
        super().__init__(blocks)
        self.centre = features.mean(axis=0)
        self.scale = float(np.abs(features - self.centre).max()) or 1.0
        self.error = 2 * (features.shape[1] + 8) * _SINGLE_EPSILON  # E
        scaled, squares = self._scaled(features)
        factors = np.column_stack([-2 * scaled, (1 - self.error) * squares, np.ones(len(squares))])
        self.old_factors = [factors[old_rows].astype(np.float32) for old_rows in blocks]

    def tiles(
        self, queries: Matrix, k: int, radius: Array, allowance: Allowance = NO_ALLOWANCE
    ) -> Iterator[Tile]:
        scaled, squares = self._scaled(queries)
        precision = np.dtype("float32" if squares.max() < _LONGEST_IN_SINGLE else "float64")
        query_factors = np.vstack([scaled.T, np.ones(len(squares)), (1 - self.error) * squares])
        query_factors = query_factors.astype(precision)
        radius_limit = self._squared_limit(radius).astype(precision)
        for old_rows, old_factors in zip(self.blocks, self.old_factors, strict=True):
            block_radius_limit = radius_limit[old_rows]
            for part in _tile_slices(len(squares), len(old_rows)):
                rough = old_factors @ query_factors[:, part]
                nearest_limit = self._nearest_limit(rough, squares[part], k)
                if allowance is not NO_ALLOWANCE:
                    distance = self.scale * np.sqrt(np.maximum(nearest_limit, 0))
                    nearest_limit = self._squared_limit(allowance.widened(distance))
                nearest_limit = nearest_limit.astype(precision)
                yield Tile(old_rows, part, rough, nearest_limit, block_radius_limit)

    def _squared_limit(self, distance: Array) -> Array:
        return np.asarray((distance / self.scale) ** 2 * _RELATIVE_MARGIN + _UNDERFLOW_MARGIN)

    def _scaled(self, features: Array) -> tuple[Array, Array]:
        """The rows, and their squared lengths."""
        scaled = (features - self.centre) / self.scale
        return scaled, np.einsum("ij,ij->i", scaled, scaled)

    def _nearest_limit(self, rough: Array, query_squares: Array, k: int) -> Array:
        kth_rough = _bound_on_kth_smallest(rough, k)
        divisor = max(1 - 4 * self.error, _LEAST_DIVISOR)
        limit: Array = (kth_rough + 6 * self.error * query_squares) / divisor
        return limit + _UNDERFLOW_MARGIN


def _tile_slices(n_queries: int, n_old: int) -> Iterator[slice]:
    return chunks(n_queries, n_old, max(_TILE_CELLS, _LEAST_QUERIES_IN_TILE * n_old))


def _bound_on_kth_smallest(values: Array, k: int) -> Array:
    """At least each column's k-th smallest value, for far less work than finding it.

    The k-th smallest of any subset will do. The minima of some groups of rows make a good one.
    """
    n_rows, n_columns = values.shape
    if n_rows < k:
        return np.full(n_columns, np.inf)
    n_groups = _GROUPS_PER_NEIGHBOUR * k
    group_size = n_rows // n_groups
    if group_size > 1:
        grouped = values[: group_size * n_groups].reshape(group_size, n_groups, n_columns)
        values = grouped.min(axis=0)
    return np.sort(values.T, axis=1)[:, k - 1]
