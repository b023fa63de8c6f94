"""`KNNDistance` behind scalers and imputers.

A new row moves every distance by a known `Distortion`, which is slight. A sum of k distances
moves by as much, so each old score has a bracket. Most brackets lie wholly above or below the
candidate's score. Only the other rows are scored again, from their shortlists and in the moved
distances.

The features here are not the transformer's own to the last digit. So even those scores have
brackets, as narrow as rounding. If one of them is in doubt, the new row is left out.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ....._common.arrays import Array, Numbers, chunks
from .....learners import EUCLIDEAN, distance_ratio
from .....nonconformity import KNNDistance
from .....ranking import Bags, lowered, p_value
from .._follower import LabelFollower
from ..preprocessing import Columnwise, Layout, Moves
from ._distortion import Distortion
from ._knn_distance import KNNDistanceEngine, KNNDistanceState
from ._pairs import Pairs
from ._shortlist import Shortlist

_MEASURED_CELLS = 1 << 16  # the differences of so many coordinates stay in cache
_RESCORED_PAIRS = 1 << 20
_NOT_QUITE_ZERO = 1e-300


@dataclass(frozen=True)
class _Bracket:
    low: Array
    high: Array

    def against(self, threshold: _Bracket) -> tuple[Array, Array]:
        """Where the value surely reaches the threshold, and where that is in doubt."""
        is_sure = self.low >= threshold.high
        return is_sure, ~is_sure & (self.high >= threshold.low)

    def take(self, index: Array | tuple[Array | slice | int | None, ...]) -> _Bracket:
        return _Bracket(self.low[index], self.high[index])


class KNNDistanceFollower(LabelFollower[KNNDistanceEngine]):
    def __init__(self, engine: KNNDistanceEngine, columnwise: Columnwise) -> None:
        super().__init__(engine, columnwise)
        self.feature_error = columnwise.feature_error
        self.has_gap = np.asarray(self.layout.gaps.any(axis=1))

    @classmethod
    def accepts(cls, estimator: KNNDistance, layout: Layout) -> bool:
        return estimator.distance in EUCLIDEAN

    def p_values(self, moves: Moves, bags: Bags) -> Array:
        engine = self.engine
        values = np.full((len(moves), len(engine.classes)), np.nan)
        distortion = self._distortion(moves)
        shortlist = engine.shortlist_for(distortion)
        if shortlist is None:
            return values
        left = shortlist.allowance.left_after(distortion)
        rows = np.flatnonzero(left.suffices)
        for part in chunks(len(rows), len(engine.y)):
            chosen = rows[part]
            for within, pairs in engine.pairs(moves.features[chosen], shortlist.allowance):
                new = chosen[within]
                values[new] = self._p_values(moves.take(new), pairs, shortlist, bags.take(new))
        return values

    def _distortion(self, moves: Moves) -> Distortion:
        most = moves.stretch.max(axis=1)
        refill = np.linalg.norm(moves.refill, axis=1)
        return Distortion(moves.stretch.min(axis=1), most, most * (refill + self.feature_error))

    def _p_values(self, moves: Moves, pairs: Pairs, shortlist: Shortlist, bags: Bags) -> Array:
        engine = self.engine
        pairs = replace(pairs, distance=self._distances_to_new(moves, pairs.query, pairs.old))
        distortion = self._distortion(moves)
        rounding = distortion.most * self.feature_error
        same, other = engine.candidate_totals(pairs.nearest())
        own = self._ratio(same, other, rounding[:, None], is_zero_exact=True)
        thresholds = _Bracket(lowered(own.low), lowered(own.high))

        apart = self._brackets_apart(distortion)
        if_same, if_other = self._brackets_near(pairs, distortion)
        near = (pairs.query, pairs.old)
        old_labels = engine.label_codes[pairs.old]
        as_strange = np.empty(own.low.shape)
        for label in range(len(engine.classes)):
            is_sure, is_in_doubt = apart.against(thresholds.take((slice(None), label, None)))
            is_same = old_labels == label
            changed = _Bracket(
                np.where(is_same, if_same.low, if_other.low),
                np.where(is_same, if_same.high, if_other.high),
            )
            is_sure[near], is_in_doubt[near] = changed.against(
                thresholds.take((pairs.query, label))
            )
            if bags.is_stratified:
                new_strata = np.broadcast_to(bags.new, as_strange.shape)[:, label, None]
                is_in_bag = new_strata == bags.training.codes
                is_sure &= is_in_bag
                is_in_doubt &= is_in_bag

            new, old = np.divmod(np.flatnonzero(is_in_doubt), len(engine.y))
            scores = self._rescored(moves, new, old, label, shortlist, rounding)
            counts, is_unsettled = scores.against(thresholds.take((new, label)))
            settled = np.bincount(new, np.where(is_unsettled, np.nan, counts), len(moves))
            as_strange[:, label] = np.count_nonzero(is_sure, axis=1) + settled
        return p_value(as_strange, bags.sizes)

    def _brackets_apart(self, distortion: Distortion) -> _Bracket:
        """New × old rows: the old score, if the candidate is not among its neighbours."""
        state = self.engine.state
        spread = (distortion.most / distortion.least)[:, None]
        # One shift for all the new rows is hardly wider, and far quicker.
        shift = float(np.max(distortion.shift / distortion.least))
        is_zero_exact = not self.has_gap.any()
        scores = self._ratio(state.same_label.total, state.other_labels.total, shift, is_zero_exact)
        return _Bracket(scores.low / spread, scores.high * spread)

    def _brackets_near(self, pairs: Pairs, distortion: Distortion) -> tuple[_Bracket, _Bracket]:
        """For each pair: the old score, if the candidate has the same label, and if not."""
        state = self.engine.state.take(pairs.old)
        least = distortion.least[pairs.query]
        most = distortion.most[pairs.query]
        shift = distortion.shift[pairs.query]
        is_zero_exact = not self.has_gap.any()

        def moved(low_total: Array, high_total: Array) -> _Bracket:
            low = self._total(least * low_total, shift, is_zero_exact).low
            return _Bracket(low, self._total(most * high_total, shift, is_zero_exact).high)

        without, joined = [], []
        for total in (state.same_label, state.other_labels):
            without.append(moved(total.total, total.total))
            # The candidate's own distance is known, and must not be stretched again.
            joined.append(
                moved(
                    total.total_with(pairs.distance / least),
                    total.total_with(pairs.distance / most),
                )
            )
        return _divided(joined[0], without[1]), _divided(without[0], joined[1])

    def _rescored(
        self,
        moves: Moves,
        new: Array,
        old: Array,
        label: int,
        shortlist: Shortlist,
        rounding: Array,
    ) -> _Bracket:
        """The score of each old row, beside that new row with this label."""
        totals = np.empty((2, len(new)))
        longest = int(shortlist.lengths[old].max(initial=0))
        for part in chunks(len(new), longest, _RESCORED_PAIRS):
            state = self._moved_state(moves, new[part], old[part], shortlist)
            distance = self._distances_to_new(moves, new[part], old[part])
            is_same = self.engine.label_codes[old[part]] == label
            same, other = state.same_label, state.other_labels
            totals[0, part] = np.where(is_same, same.total_with(distance), same.total)
            totals[1, part] = np.where(is_same, other.total, other.total_with(distance))
        return self._ratio(totals[0], totals[1], rounding[new], is_zero_exact=True)

    def _moved_state(
        self, moves: Moves, new: Array, old: Array, shortlist: Shortlist
    ) -> KNNDistanceState:
        owner, others = shortlist.of(old)
        distance = self._distances_among_old(moves, new[owner], old[owner], others)
        return self.engine.describe(old, Pairs.of_nearest(len(old), owner, others, distance))

    def _distances_to_new(self, moves: Moves, new: Array, old: Array) -> Array:
        no_gaps = np.zeros(moves.refill.shape)
        squares = self._squares(moves, new, moves.features, no_gaps, new, old)
        distance = np.sqrt(squares + moves.novelty[new] ** 2)
        return _off_zero(distance, moves.has_gap[new] | self.has_gap[old])

    def _distances_among_old(self, moves: Moves, new: Array, left: Array, right: Array) -> Array:
        squares = self._squares(moves, new, self.engine.features, self.layout.gaps, left, right)
        return _off_zero(np.sqrt(squares), self.has_gap[left] | self.has_gap[right])

    def _squares(
        self, moves: Moves, new: Array, features: Array, gaps: Array, left: Array, right: Array
    ) -> Array:
        """Of the distances from rows of `features` to old rows, as each new row moves them."""
        squares = np.empty(len(new))
        for part in chunks(len(new), features.shape[1], _MEASURED_CELLS):
            differences = features.take(left[part], axis=0)
            differences -= self.engine.features.take(right[part], axis=0)
            if gaps.shape[1]:
                is_filled = gaps[left[part]] - self.layout.gaps[right[part]]
                differences[:, self.layout.filled] += moves.refill[new[part]] * is_filled
            differences *= moves.stretch.take(new[part], axis=0)
            squares[part] = np.einsum("ij,ij->i", differences, differences)
        return squares

    def _ratio(self, same: Array, other: Array, shift: Numbers, is_zero_exact: bool) -> _Bracket:
        return _divided(
            self._total(same, shift, is_zero_exact), self._total(other, shift, is_zero_exact)
        )

    def _total(self, total: Array, shift: Numbers, is_zero_exact: bool) -> _Bracket:
        """For a sum of k distances, each of which may be off by the shift.

        Equal rows stay equal under any scaling. A filled gap may equal another row by chance.
        """
        error = self.engine.n_neighbors * np.where(is_zero_exact & (total == 0), 0.0, shift)
        return _Bracket(np.maximum(total - error, 0), total + error)


def _divided(same: _Bracket, other: _Bracket) -> _Bracket:
    return _Bracket(distance_ratio(same.low, other.high), distance_ratio(same.high, other.low))


def _off_zero(distance: Array, has_gap: Array) -> Array:
    """So that a distance of 0 between rows with filled gaps is not taken to be exact."""
    return np.where(has_gap, np.maximum(distance, _NOT_QUITE_ZERO), distance)
