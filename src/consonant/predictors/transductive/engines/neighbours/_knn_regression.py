"""`AbsErrorKNN`: the candidate's outcome enters the means of the rows that it is a neighbour of.

The candidate's own neighbours are old rows, so their mean m is fixed, and an outcome m + t has the
residual t. An old row whose neighbours it enters has the mean base + slope (m + t), and so the
residual a − b t of `_affine`, with

    a = y_i − base − slope × m,    b = slope.

Any other old row keeps its residual, with b = 0.
"""

from __future__ import annotations

from functools import partial

import numpy as np

from ....._common.arrays import CHUNK_CELLS, Array
from ....._common.rounding import rounding_noise
from .....data import Matrix
from .....ranking import Bags, Counted, Joined, Recomputed, Transducer
from .._affine import affine_contour
from .._engine import NumberEngine
from ._base import NeighbourEngine
from ._means import ChangedMeans, NeighbourMeans, neighbour_weights
from ._pairs import Pairs


class KNNRegressionEngine(NeighbourEngine[NeighbourMeans], NumberEngine):
    def predict(self, features: Matrix) -> Array:
        predictions = np.empty(features.shape[0])
        for part, pairs in self.pairs(features):
            predictions[part] = self._mean_outcomes(pairs.nearest())
        return predictions

    def transducer(self, features: Matrix, bags: Bags) -> Transducer:
        build = partial(self._contours, features.copy(), bags)
        rows_at_once = CHUNK_CELLS // len(self.y)
        return Recomputed(build, np.arange(features.shape[0]), rows_at_once, reaches_one=True)

    def describe(self, rows: Array, nearest: Pairs) -> NeighbourMeans:
        return NeighbourMeans.of(nearest, self.y[nearest.old], self.n_neighbors, weighted=False)

    def _mean_outcomes(self, nearest: Pairs) -> Array:
        weights = neighbour_weights(nearest, self.n_neighbors, weighted=False)
        return nearest.sum_by_query(weights * self.y[nearest.old])

    def contours(self, nearest: Pairs, changed: ChangedMeans, bags: Bags) -> Counted:
        """From the new rows' own neighbours, and the old rows' means that they change."""
        centres = self._mean_outcomes(nearest)
        offsets = np.tile(self.y - self.state.mean, (len(centres), 1))
        slopes = np.zeros(offsets.shape)
        cells = (changed.new, changed.old)
        offsets[cells] = self.y[changed.old] - changed.base - changed.slope * centres[changed.new]
        slopes[cells] = changed.slope
        return affine_contour(offsets, slopes, centres, bags, noise=rounding_noise(self.y))

    def _contours(self, features: Matrix, bags: Bags, rows: Array) -> Transducer:
        parts = []
        for part, pairs in self.pairs(features[rows]):
            entering = self._entering(pairs)
            changed = ChangedMeans.by_entering(
                entering, self.state, self.n_neighbors, weighted=False
            )
            contours = self.contours(pairs.nearest(), changed, bags.take(rows[part]))
            parts.append((np.arange(part.start, part.stop), contours))
        return Joined.of(parts)
