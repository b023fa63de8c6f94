"""Plain means over neighbours, behind scalers and imputers.

Such a mean changes only if the neighbours do. Under a slight `Distortion` that can happen to a row
whose next nearest is hardly beyond its radius, or to one that the candidate may enter. Only those
rows are described again, from their shortlists and in the moved distances.

Two different rows may lie at the radius, as on rounded values. The transformer's own rounding then
decides whether they tie, so the new row is left out.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, partial
from typing import TypeVar

import numpy as np

from ....._common.arrays import CHUNK_CELLS, Array, unique_rows
from .....ranking import Bags, Joined, Recomputed, Transducer
from .._follower import LabelFollower, NumberFollower
from ..preprocessing import Moves
from ._follower import NeighbourFollower
from ._knn_fraction import KNNFractionEngine
from ._knn_regression import KNNRegressionEngine
from ._means import ChangedMeans
from ._moved_distances import MovedDistances
from ._pairs import Pairs
from ._shortlist import Shortlist

_TWO_DISTANCES = 2  # are compared, and rounding may have moved each

MeansEngine = TypeVar("MeansEngine", KNNFractionEngine, KNNRegressionEngine)


class _MeansFollower(NeighbourFollower[MeansEngine]):
    def _changes(
        self, moves: Moves, shortlist: Shortlist | None
    ) -> Iterator[tuple[Array, Pairs, ChangedMeans, Array]]:
        """A few new rows at a time: their positions, neighbours, effects, and which are clear."""
        for rows, moved, pairs in self._moved_pairs(moves, shortlist):
            nearest = pairs.nearest()
            radius = nearest.kth_distance(self.engine.n_neighbors)
            changed, is_clear = self._changed_means(moved, pairs)
            is_clear &= ~self._have_unclear_ties(nearest, radius, moved.rounding)
            yield rows, nearest, changed, is_clear

    def _changed_means(self, moved: MovedDistances, pairs: Pairs) -> tuple[ChangedMeans, Array]:
        engine = self.engine
        new, old = self._rows_in_doubt(moved, pairs)
        distances = moved.to_new(new, old)
        base, slope = np.empty((2, len(new)))
        is_unclear = np.empty(len(new), dtype=bool)
        for part, nearest in moved.listed(new, old):
            state = engine.describe(old[part], nearest)
            distance = distances[part]
            rounding = moved.rounding[new[part]]
            new_base, new_slope = state.with_candidate(distance, engine.n_neighbors, weighted=False)
            enters = distance <= state.radius
            base[part] = np.where(enters, new_base, state.mean)
            slope[part] = np.where(enters, new_slope, 0.0)
            is_unclear[part] = self._have_unclear_ties(nearest, state.radius, rounding)
            is_unclear[part] |= np.abs(distance - state.radius) <= _TWO_DISTANCES * rounding
        is_clear = np.bincount(new, is_unclear, pairs.n_queries) == 0
        return ChangedMeans(new, old, base, slope), is_clear

    def _rows_in_doubt(self, moved: MovedDistances, pairs: Pairs) -> tuple[Array, Array]:
        """Pairs of a new row and an old one whose neighbours it may change."""
        distortion = moved.distortion
        shift = distortion.shift[:, None]
        greatest_radius = distortion.most[:, None] * self.engine.state.radius + shift
        least_next = distortion.least[:, None] * self.engine.next_distance - shift
        is_in_doubt = least_next <= greatest_radius
        near = (pairs.query, pairs.old)
        farthest_to_enter = greatest_radius[near] + _TWO_DISTANCES * moved.rounding[pairs.query]
        is_in_doubt[near] |= pairs.distance <= farthest_to_enter
        return np.divmod(np.flatnonzero(is_in_doubt), len(self.engine.y))

    def _have_unclear_ties(self, nearest: Pairs, radius: Array, rounding: Array) -> Array:
        """For each query, whether rows that are not copies of one another lie at its radius."""
        from_radius = np.abs(nearest.distance - radius[nearest.query])
        tied = nearest.where(from_radius <= _TWO_DISTANCES * rounding[nearest.query])
        points = self._points[tied.old]
        one_point = np.empty(nearest.n_queries, dtype=points.dtype)
        one_point[tied.query] = points
        return np.asarray(tied.sum_by_query(points != one_point[tied.query]) > 0)

    @cached_property
    def _points(self) -> Array:
        """A code for each old row, which its copies share."""
        return unique_rows(np.hstack([self.columnwise.features, self.layout.gaps]))[1]


class KNNFractionFollower(_MeansFollower[KNNFractionEngine], LabelFollower[KNNFractionEngine]):
    def p_values(self, moves: Moves, bags: Bags) -> Array:
        values = np.full((len(moves), len(self.engine.classes)), np.nan)
        ranking = self.engine.ranking(bags)
        for rows, nearest, changed, is_clear in self._changes(moves, self._shortlist(moves)):
            found = self.engine.ranked(
                nearest, self.engine.scores_of(changed), ranking, bags.take(rows)
            )
            values[rows[is_clear]] = found[is_clear]
        return values


class KNNRegressionFollower(
    _MeansFollower[KNNRegressionEngine], NumberFollower[KNNRegressionEngine]
):
    def transducer(self, moves: Moves, bags: Bags) -> tuple[Array, Transducer]:
        is_followed = np.zeros(len(moves), dtype=bool)
        shortlist = self._shortlist(moves)
        for rows, _, _, is_clear in self._changes(moves, shortlist):
            is_followed[rows] = is_clear
        followed = np.flatnonzero(is_followed)
        build = partial(self._contours, moves, shortlist, bags)
        rows_at_once = CHUNK_CELLS // len(self.engine.y)
        return followed, Recomputed(build, followed, rows_at_once, reaches_one=True)

    def _contours(
        self, moves: Moves, shortlist: Shortlist | None, bags: Bags, new_rows: Array
    ) -> Transducer:
        parts = [
            (rows, self.engine.contours(nearest, changed, bags.take(new_rows[rows])))
            for rows, nearest, changed, _ in self._changes(moves.take(new_rows), shortlist)
        ]
        return Joined.of(parts)
