"""The search for the k nearest rows, with every row that ties with the k-th.

A plain search settles ties by the order of the rows, so a score built on it would not treat all
rows alike. Here a quick search shortlists a few more than k candidates. A row is *settled* once
everything off its shortlist is sure to be farther than its k-th neighbour; the other rows are
searched again with a longer one.
"""

from __future__ import annotations

import numpy as np

from ..._common.arrays import Array, chunks, unique_rows
from ...data import Matrix, fingerprints
from ._distances import BY_PRODUCTS, Metric, cells_per_row, pair_distances
from ._neighbourhoods import Neighbourhoods
from ._searches import Shortlist, search_among

NO_POINT = -1

_WIDENING = 4  # the shortlist grows by this factor, so that even a large tie takes few rounds
_CHUNK_CELLS = 1 << 21  # 16 MB for each table of rows × candidates, or rows × features


def distinct_rows(features: Matrix) -> tuple[Array, Array]:
    """One position for each distinct row, in an order set by content; and which one each row is."""
    if isinstance(features, np.ndarray):
        return unique_rows(features + 0.0)  # the sum turns −0.0 into 0.0
    _, first, inverse = np.unique(fingerprints(features), return_index=True, return_inverse=True)
    return first, inverse


class NeighbourIndex:
    """Training rows, ready to be searched. A search changes nothing in it.

    Rows with equal features are one point, so that a row which repeats often is found only once.

    Attributes
    ----------
    points : matrix of shape (n_points, n_features)
        The distinct rows, in an order set by their content.
    point_of : ndarray of shape (n_samples,)
        The point of each training row.
    counts : ndarray of shape (n_points,)
        How many training rows each point stands for.
    """

    def __init__(self, features: Matrix, metric: Metric) -> None:
        first, self.point_of = distinct_rows(features)
        self.points = features[first]
        self.counts = np.bincount(self.point_of)
        self._metric = metric
        self._search = search_among(self.points, metric)

    def query(self, features: Matrix, k: int, left_out: Array | None = None) -> Neighbourhoods:
        """The k nearest training rows of each row, and all that tie with the k-th.

        Where a row is itself a training row, `left_out` gives its point, and one row there is
        not counted. Elsewhere it holds `NO_POINT`.
        """
        n_rows = features.shape[0]
        if left_out is None:
            left_out = np.full(n_rows, NO_POINT)
        n_candidates = k + 1  # the last one shows whether a tie runs on
        if (left_out != NO_POINT).any():
            n_candidates += 1  # a row may be alone at its point, which then counts for nothing

        found = []
        pending = np.arange(n_rows)
        while len(pending):
            n_candidates = min(n_candidates, len(self.counts))
            still_pending = []
            width = max(n_candidates, cells_per_row(features))
            for part in chunks(len(pending), width, cells=_CHUNK_CELLS):
                settled, rest = self._settle(features, pending[part], left_out, k, n_candidates)
                found.append(settled)
                still_pending.append(rest)
            pending = np.concatenate(still_pending)
            n_candidates *= _WIDENING
        return Neighbourhoods.joined(found)

    def rows_by_point(self, y: Array) -> tuple[Array, Array]:
        """The training rows ordered by point and then y, and where each point starts among them."""
        order = np.lexsort((y, self.point_of))
        starts = np.cumsum(self.counts) - self.counts
        return order, starts

    def _settle(
        self, features: Matrix, rows: Array, left_out: Array, k: int, n_candidates: int
    ) -> tuple[Neighbourhoods, Array]:
        """The neighbours of those rows that this many candidates settle, and the other rows."""
        point, distance, horizon = self._shortlist(features, rows, n_candidates)
        is_left_out = point == left_out[rows, None]
        count = self.counts[point]
        count[is_left_out] -= 1

        # The distance at which the count reaches k; infinite if it never does.
        radius = np.where(count.cumsum(axis=1) >= k, distance, np.inf).min(axis=1, keepdims=True)
        lists_every_point = n_candidates == len(self.counts)
        is_settled = (horizon > radius[:, 0]) | lists_every_point
        is_neighbour = is_settled[:, None] & (distance <= radius) & (count > 0)
        settled = Neighbourhoods(
            n_rows=features.shape[0],
            row=rows.repeat(is_neighbour.sum(axis=1)),
            point=point[is_neighbour],
            distance=distance[is_neighbour],
            count=count[is_neighbour],
            weight=_weights(distance, count, radius, k)[is_neighbour],
            is_left_out=is_left_out[is_neighbour],
        )
        return settled, rows[~is_settled]

    def _shortlist(self, features: Matrix, rows: Array, n_candidates: int) -> Shortlist:
        """With distances that are the same in any batch; by distance and then by point."""
        point, distance, horizon = self._search.shortlist(features[rows], n_candidates)
        if self._metric in BY_PRODUCTS:
            each_row = rows.repeat(n_candidates)
            exact = pair_distances(self._metric, features, each_row, self.points, point.ravel())
            distance = exact.reshape(point.shape)
        _sort_in_place(point, distance)
        return Shortlist(point, distance, horizon)


def _sort_in_place(point: Array, distance: Array) -> None:
    """Order each row by distance and then by point. Most rows are in that order already."""
    rows = np.flatnonzero((np.diff(distance, axis=1) <= 0).any(axis=1))
    order = np.lexsort((point[rows], distance[rows]))
    point[rows] = np.take_along_axis(point[rows], order, axis=1)
    distance[rows] = np.take_along_axis(distance[rows], order, axis=1)


def _weights(distance: Array, count: Array, radius: Array, k: int) -> Array:
    """1 for each row inside the radius. Those on it share what is left of k equally."""
    is_inside = distance < radius
    n_inside = np.einsum("ij,ij->i", count, is_inside)
    n_tied = np.einsum("ij,ij->i", count, distance == radius)
    tied_weight = (k - n_inside) / np.maximum(n_tied, 1)
    return np.where(is_inside, 1.0, tied_weight[:, None])
