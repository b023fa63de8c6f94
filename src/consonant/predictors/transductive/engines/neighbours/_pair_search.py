"""One pass that finds both a new row's neighbours and the old rows whose neighbour it becomes."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ....._common.arrays import Array, chunks, positions_by_code
from .....data import Matrix
from .....learners import BY_PRODUCTS, EUCLIDEAN, Metric, pair_distances
from ._distortion import NO_ALLOWANCE, Allowance
from ._pairs import Pairs
from ._screens import EuclideanScreen, MetricScreen, Screen, Tile

# Where many rows tie, every pair passes the screen. So many pairs still fit in memory.
_MOST_PAIRS_AT_ONCE = 1 << 22


class PairSearch:
    """Screens all pairs roughly, and measures those that pass as the scores themselves would.

    Parameters
    ----------
    features : array or sparse matrix of shape (n_samples, n_features)
        The old rows.
    metric : str or callable
        The score's distance.
    block_codes : array of int of shape (n_samples,)
        Each old row's block. A query's k nearest are found in every block.
    """

    def __init__(self, features: Matrix, metric: Metric, block_codes: Array) -> None:
        self.features = features
        self.metric = metric
        blocks = [rows for _, rows in positions_by_code(block_codes)]
        self.screen: Screen
        if metric in EUCLIDEAN and isinstance(features, np.ndarray):
            self.screen = EuclideanScreen(features, blocks)
        else:
            self.screen = MetricScreen(features, metric, blocks)

    def find(
        self, queries: Matrix, k: int, radius: Array, allowance: Allowance = NO_ALLOWANCE
    ) -> Iterator[tuple[slice, Pairs]]:
        """For a slice of the queries at a time, all their pairs of interest, and a few more.

        Those are the pairs within the old row's radius, or among the query's k nearest. The
        allowance widens both limits.
        """
        if not queries.shape[0]:
            return
        radius = allowance.widened(radius)
        for part in chunks(queries.shape[0], len(radius), _MOST_PAIRS_AT_ONCE):
            yield part, self._pairs(queries[part], k, radius, allowance)

    def _pairs(self, queries: Matrix, k: int, radius: Array, allowance: Allowance) -> Pairs:
        passed = [_passing(tile) for tile in self.screen.tiles(queries, k, radius, allowance)]
        query, old, distance, may_be_nearest = map(np.concatenate, zip(*passed, strict=True))
        # For any other metric, the rough distances are the score's own already.
        if isinstance(self.metric, str) and self.metric in BY_PRODUCTS:
            distance = pair_distances(self.metric, queries, query, self.features, old)
        return Pairs(queries.shape[0], query, old, distance, may_be_nearest)


def _passing(tile: Tile) -> tuple[Array, Array, Array, Array]:
    """The arrays of `Pairs` for the cells within either limit, with rough distances."""
    passes = (tile.rough <= tile.nearest_limit) | (tile.rough <= tile.radius_limit[:, None])
    # This is several times as fast as `np.nonzero` in two dimensions.
    cells = np.flatnonzero(passes)
    n_columns = tile.rough.shape[1]
    row = cells // n_columns
    column = cells - row * n_columns
    rough = tile.rough.ravel()[cells]
    may_be_nearest = rough <= tile.nearest_limit[column]
    return tile.queries.start + column, tile.old_rows[row], rough, may_be_nearest
