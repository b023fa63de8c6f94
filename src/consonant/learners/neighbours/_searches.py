"""Quick searches for a row's nearest points, which rounding may put slightly out of order."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.neighbors import NearestNeighbors

from ..._common.arrays import Array, chunks
from ...data import Matrix
from ._distances import BY_PRODUCTS, EUCLIDEAN, PRODUCT_ERROR, Metric, squared_lengths

# For each table of rows × points. scikit-learn's own default is 1 GB, and it holds two or three.
_TABLE_MEGABYTES = 16
_TABLE_CELLS = (_TABLE_MEGABYTES << 20) // 8
# With fewer nonzero cells than this share, a sparse product is quicker than a dense one.
_SPARSE_SHARE = 0.05
_FEWEST_SPARSE_COLUMNS = 200  # with fewer, making a dense table sparse costs more than it saves


class Shortlist(NamedTuple):
    point: Array  # rows × candidates
    distance: Array
    horizon: Array  # for each row: no point off the list is nearer than this


def search_among(points: Matrix, metric: Metric) -> GeneralSearch | SparseSearch:
    """The quicker search for these points."""
    if metric in EUCLIDEAN and _is_mostly_zeros(points):
        return SparseSearch(points)
    return GeneralSearch(points, metric)


class GeneralSearch:
    """scikit-learn's, for any metric."""

    def __init__(self, points: Matrix, metric: Metric) -> None:
        self._metric = metric
        self._origin = None
        if metric in EUCLIDEAN and isinstance(points, np.ndarray):
            # The search squares coordinates, which loses digits far from the origin.
            self._origin = np.median(points, axis=0)
        self._search = NearestNeighbors(metric=metric).fit(self._centred(points))

    def shortlist(self, queries: Matrix, n_candidates: int) -> Shortlist:
        queries = self._centred(queries)
        with config_context(working_memory=_TABLE_MEGABYTES):
            distance, point = self._search.kneighbors(queries, n_candidates)
        farthest = distance[:, -1]
        if self._metric in EUCLIDEAN:
            horizon = _euclidean_horizon(squared_lengths(queries), farthest)
        elif self._metric in BY_PRODUCTS:  # the cosine, which is a product of rows of length 1
            horizon = farthest - PRODUCT_ERROR
        else:
            horizon = farthest.copy()
        return Shortlist(point, distance, horizon)

    def _centred(self, features: Matrix) -> Matrix:
        return features if self._origin is None else features - self._origin


class SparseSearch:
    """By Euclidean distance, among rows such as a few numbers beside one-hot text.

    ``|q − p|² = |q|² − 2 q·p + |p|²``, and q·p is a sum over columns. So the few *full* columns
    take a dense product, and the many others a sparse one, in which few pairs of rows meet.
    """

    def __init__(self, points: Matrix) -> None:
        points = sparse.csr_matrix(points)
        self._is_full = points.getnnz(axis=0) > _SPARSE_SHARE * points.shape[0]
        self._origin = np.median(points[:, self._is_full].toarray(), axis=0)
        full, rest = self._split(points)
        self._squared_lengths = squared_lengths(full) + squared_lengths(rest)
        # Columns × points, with the factor of q·p.
        self._full = -2 * full.T
        self._rest = -2 * rest.T.tocsr()

    def shortlist(self, queries: Matrix, n_candidates: int) -> Shortlist:
        queries = sparse.csr_matrix(queries)
        parts = chunks(queries.shape[0], max(self._full.shape), cells=_TABLE_CELLS)
        shortlists = [self._shortlist(queries[part], n_candidates) for part in parts]
        return Shortlist(*map(np.concatenate, zip(*shortlists, strict=True)))

    def _shortlist(self, queries: sparse.csr_matrix, n_candidates: int) -> Shortlist:
        full, rest = self._split(queries)
        # Rows × points. |q|² is the same along a row, so only the candidates need it.
        table = full @ self._full
        table += self._squared_lengths
        meetings = (rest @ self._rest).tocoo()
        table[meetings.row, meetings.col] += meetings.data
        point = np.argpartition(table, n_candidates - 1, axis=1)[:, :n_candidates].copy()

        query_squares = squared_lengths(full) + squared_lengths(rest)
        squares = np.take_along_axis(table, point, axis=1) + query_squares[:, None]
        distance = np.sqrt(np.maximum(squares, 0))
        return Shortlist(point, distance, _euclidean_horizon(query_squares, distance.max(axis=1)))

    def _split(self, features: sparse.csr_matrix) -> tuple[Array, sparse.csr_matrix]:
        """The full columns, centred so that their squares keep their digits; and the rest."""
        full = features[:, self._is_full].toarray() - self._origin
        return full, features[:, ~self._is_full]


def _is_mostly_zeros(points: Matrix) -> bool:
    if not isinstance(points, np.ndarray):
        return True
    is_wide = points.shape[1] >= _FEWEST_SPARSE_COLUMNS
    return bool(is_wide and np.count_nonzero(points) < _SPARSE_SHARE * points.size)


def _euclidean_horizon(query_squares: Array, farthest: Array) -> Array:
    """The search puts every other point at `farthest` or beyond. This allows for its error.

    The error in |q − p|² follows |q|² + |p|². A point at distance d has |p| ≤ |q| + d, so that sum
    is at most 3 (|q|² + d²). PRODUCT_ERROR has room for the factor 3.
    """
    error = PRODUCT_ERROR * (query_squares + farthest**2)
    return np.asarray(np.sqrt(np.maximum(farthest**2 - error, 0)))
