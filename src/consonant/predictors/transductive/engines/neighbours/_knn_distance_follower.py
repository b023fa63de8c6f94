"""`KNNDistance` behind scalers and imputers.

A new row moves every distance by a known `Distortion`, which is slight. A sum of k distances
moves by as much, so each old score has a bracket. Most brackets lie wholly above or below the
candidate's score. Only the other rows are scored again, from their shortlists and in the moved
distances.

The features here are not the transformer's own to the last digit. So even those scores have
brackets, as narrow as rounding. If one of them is in doubt, the new row is left out.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np

from ....._common.arrays import Array, Numbers
from .....learners import distance_ratio
from .....ranking import Bags, lowered, p_value
from .._follower import LabelFollower
from ..preprocessing import Moves
from ._distortion import Distortion
from ._follower import NeighbourFollower
from ._knn_distance import DistanceSum, KNNDistanceEngine
from ._moved_distances import MovedDistances
from ._pairs import Pairs


@dataclass(frozen=True)
class _Bracket:
    low: Array
    high: Array

    def __getitem__(self, index: tuple[Array | slice | int | None, ...]) -> Self:
        return type(self)(self.low[index], self.high[index])

    def over(self, divisor: Self) -> Self:
        low = distance_ratio(self.low, divisor.high)
        return type(self)(low, distance_ratio(self.high, divisor.low))

    def where(self, is_kept: Array, otherwise: Self) -> Self:
        low = np.where(is_kept, self.low, otherwise.low)
        return type(self)(low, np.where(is_kept, self.high, otherwise.high))

    def against(self, threshold: Self) -> tuple[Array, Array]:
        """Where the value surely reaches the threshold, and where that is in doubt."""
        is_sure = self.low >= threshold.high
        return is_sure, ~is_sure & (self.high >= threshold.low)


class KNNDistanceFollower(NeighbourFollower[KNNDistanceEngine], LabelFollower[KNNDistanceEngine]):
    def p_values(self, moves: Moves, bags: Bags) -> Array:
        values = np.full((len(moves), len(self.engine.classes)), np.nan)
        for rows, moved, pairs in self._moved_pairs(moves, self._shortlist(moves)):
            values[rows] = self._p_values(moved, pairs, bags.take(rows))
        return values

    def _p_values(self, moved: MovedDistances, pairs: Pairs, bags: Bags) -> Array:
        engine = self.engine
        same, other = engine.candidate_totals(pairs.nearest())
        rounding = moved.rounding[:, None]
        own = self._total(same, rounding).over(self._total(other, rounding))
        thresholds = _Bracket(lowered(own.low), lowered(own.high))

        if_apart = self._scores_if_apart(moved.distortion)
        if_same, if_other = self._scores_if_near(pairs, moved.distortion)
        near = (pairs.query, pairs.old)
        as_strange = np.empty(same.shape)
        for label in range(len(engine.classes)):
            is_sure, is_in_doubt = if_apart.against(thresholds[:, label, None])
            if_near = if_same.where(engine.label_codes[pairs.old] == label, if_other)
            is_sure[near], is_in_doubt[near] = if_near.against(thresholds[pairs.query, label])
            if bags.is_stratified:
                new_strata = np.broadcast_to(bags.new, same.shape)[:, label, None]
                is_in_bag = new_strata == bags.training.codes
                is_sure &= is_in_bag
                is_in_doubt &= is_in_bag

            new, old = np.divmod(np.flatnonzero(is_in_doubt), len(engine.y))
            scores = self._scored_again(moved, new, old, label)
            counts, is_unsettled = scores.against(thresholds[new, label])
            n_more = np.bincount(new, np.where(is_unsettled, np.nan, counts), len(same))
            as_strange[:, label] = np.count_nonzero(is_sure, axis=1) + n_more
        return p_value(as_strange, bags.sizes)

    def _scores_if_apart(self, distortion: Distortion) -> _Bracket:
        """New × old rows: the old score, if the candidate is not among its neighbours."""
        state = self.engine.state
        # One shift for all the new rows is hardly wider, and far quicker.
        shift = float(np.max(distortion.shift / distortion.least))
        same = self._total(state.same_label.total, shift, may_refill=True)
        scores = same.over(self._total(state.other_labels.total, shift, may_refill=True))
        spread = (distortion.most / distortion.least)[:, None]
        return _Bracket(scores.low / spread, scores.high * spread)

    def _scores_if_near(self, pairs: Pairs, distortion: Distortion) -> tuple[_Bracket, _Bracket]:
        """For each pair: the old score if the candidate has the same label, and if not."""
        state = self.engine.state.take(pairs.old)
        of_pairs = distortion.take(pairs.query)
        same, same_joined = self._moved_sums(state.same_label, pairs.distance, of_pairs)
        other, other_joined = self._moved_sums(state.other_labels, pairs.distance, of_pairs)
        return same_joined.over(other), same.over(other_joined)

    def _moved_sums(
        self, sums: DistanceSum, distance: Array, distortion: Distortion
    ) -> tuple[_Bracket, _Bracket]:
        """Without the candidate, and with it. Its own distance has moved already."""
        least, most = distortion.least, distortion.most

        def between(low: Array, high: Array) -> _Bracket:
            low = self._total(least * low, distortion.shift, may_refill=True).low
            return _Bracket(low, self._total(most * high, distortion.shift, may_refill=True).high)

        joined = between(sums.total_with(distance / least), sums.total_with(distance / most))
        return between(sums.total, sums.total), joined

    def _scored_again(self, moved: MovedDistances, new: Array, old: Array, label: int) -> _Bracket:
        """The score of each old row, beside that new row with this label."""
        distances = moved.to_new(new, old)
        has_label = self.engine.label_codes[old] == label
        same, other = np.empty((2, len(new)))
        for part, nearest in moved.listed(new, old):
            state = self.engine.describe(old[part], nearest)
            if_same = state.same_label.total_with(distances[part])
            if_other = state.other_labels.total_with(distances[part])
            same[part] = np.where(has_label[part], if_same, state.same_label.total)
            other[part] = np.where(has_label[part], state.other_labels.total, if_other)
        rounding = moved.rounding[new]
        return self._total(same, rounding).over(self._total(other, rounding))

    def _total(self, total: Array, shift: Numbers, may_refill: bool = False) -> _Bracket:
        """For a sum of k distances, each of which may be off by the shift.

        A sum of 0 is exact, unless gaps have yet to be moved.
        """
        is_exact = (total == 0) & (not (may_refill and len(self.layout.filled)))
        error = self.engine.n_neighbors * np.where(is_exact, 0.0, shift)
        return _Bracket(np.maximum(total - error, 0), total + error)
