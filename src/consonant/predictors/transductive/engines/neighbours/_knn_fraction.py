"""`KNNFraction`: the candidate casts one more vote.

The score is a mean over the neighbours, of 1 for each with another label and 0 for the rest.
"""

from __future__ import annotations

from functools import cached_property

import numpy as np

from ....._common.arrays import Array
from .....learners import rounded_share
from .....nonconformity import KNNFraction
from ._labels import ChangedScores, LabelNeighbourEngine
from ._means import ChangedMeans, NeighbourMeans, neighbour_weights
from ._pairs import Pairs


class KNNFractionEngine(LabelNeighbourEngine[NeighbourMeans]):
    estimator: KNNFraction

    def describe(self, rows: Array, nearest: Pairs) -> NeighbourMeans:
        disagrees = self.label_codes[nearest.old] != self.label_codes[rows[nearest.query]]
        values = disagrees.astype(float)
        return NeighbourMeans.of(nearest, values, self.n_neighbors, self.estimator.weighted)

    @cached_property
    def _old_scores(self) -> Array:
        return rounded_share(self.state.mean)

    def _candidate_scores(self, nearest: Pairs) -> Array:
        weights = neighbour_weights(nearest, self.n_neighbors, self.estimator.weighted)
        n_cells = nearest.n_queries * len(self.classes)
        votes = np.bincount(self._query_and_label(nearest), weights, n_cells)
        return rounded_share(1 - votes.reshape(nearest.n_queries, len(self.classes)))

    def _changed_scores(self, entering: Pairs) -> ChangedScores:
        weighted = self.estimator.weighted
        return self.scores_of(
            ChangedMeans.by_entering(entering, self.state, self.n_neighbors, weighted)
        )

    @staticmethod
    def scores_of(means: ChangedMeans) -> ChangedScores:
        if_same = rounded_share(means.base)
        return ChangedScores(means.new, means.old, if_same, rounded_share(means.base + means.slope))
