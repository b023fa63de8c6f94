"""What the followers of the neighbour engines share."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TypeVar

import numpy as np
from scipy import sparse

from ....._common.arrays import Array, chunks
from ....._common.messages import progress
from .....data import is_sparse
from .....learners import EUCLIDEAN
from .....nonconformity import NearestNeighbours
from .._follower import Follower
from ..preprocessing import Layout, Moves
from ._distortion import Distortion
from ._knn_distance import KNNDistanceEngine
from ._knn_fraction import KNNFractionEngine
from ._knn_regression import KNNRegressionEngine
from ._moved_distances import MovedDistances
from ._pairs import Pairs
from ._shortlist import Shortlist

Followed = TypeVar(
    "Followed", bound=KNNDistanceEngine | KNNFractionEngine | KNNRegressionEngine, covariant=True
)


class NeighbourFollower(Follower[Followed]):
    needs_last_digit = True  # it decides between rows that are equally near

    @classmethod
    def accepts(cls, estimator: NearestNeighbours, layout: Layout) -> bool:
        return estimator.distance in EUCLIDEAN and not getattr(estimator, "weighted", False)

    def _shortlist(self, moves: Moves) -> Shortlist | None:
        return self.engine.shortlist_for(Distortion.of(moves, self.columnwise.feature_error))

    def _moved_pairs(
        self, moves: Moves, shortlist: Shortlist | None
    ) -> Iterator[tuple[Array, MovedDistances, Pairs]]:
        """A few new rows at a time: their positions, and the engine's `pairs` in moved distances.

        Rows that move the features too far for the shortlist are left out.
        """
        if shortlist is None:
            return
        engine = self.engine
        error = self.columnwise.feature_error
        left = shortlist.allowance.left_after(Distortion.of(moves, error))
        allowed = np.flatnonzero(left.suffices)
        parts = list(chunks(len(allowed), len(engine.y)))
        for part in progress(parts, len(parts), "Computing contours"):
            queries = moves.features[allowed[part]]
            if is_sparse(engine.features):
                queries = sparse.csr_matrix(queries)
            for within, pairs in engine.pairs(queries, shortlist.allowance):
                rows = allowed[part][within]
                moved = MovedDistances(
                    self.columnwise.features, self.layout, error, shortlist, moves.take(rows)
                )
                yield rows, moved, replace(pairs, distance=moved.to_new(pairs.query, pairs.old))
