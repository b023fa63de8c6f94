"""`KNNDistance`: the candidate takes the place of an old row's k-th distance.

The score is a ratio of two sums of k distances: to the nearest rows of the same label, and to the
nearest of other labels. The candidate joins one of the two, by its label. At distance d, it turns
the sum of d₁ ≤ … ≤ d_k into

    d₁ + … + d_(k−1) + min(d, d_k).

Where there are fewer than k rows, the score repeats the farthest. The candidate then fills the
last place, and each place that is still vacant takes the farthest distance, which may now be d.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ....._common.arrays import Array
from .....learners import distance_ratio, nearest_of_others, summed
from .._records import Records
from ._base import NeighbourState
from ._labels import ChangedScores, LabelNeighbourEngine
from ._pairs import Pairs, smallest_by_group


@dataclass(frozen=True)
class DistanceSum(Records):
    """A sum of k distances for each row. Its *head* is the first k − 1 places."""

    total: Array
    last: Array  # infinite if vacant
    head_total: Array  # of the places that are filled
    head_farthest: Array
    head_vacancies: Array

    @classmethod
    def of(cls, distances: Array) -> Self:
        """From rows × k distances in order, which are infinite where vacant."""
        head = distances[:, :-1]
        is_filled = np.isfinite(head)
        return cls(
            total=summed(distances),
            last=distances[:, -1],
            head_total=head.sum(axis=1, where=is_filled),
            head_farthest=head.max(axis=1, where=is_filled, initial=0),
            head_vacancies=np.count_nonzero(~is_filled, axis=1),
        )

    def total_with(self, distance: Array) -> Array:
        """The sum once a row at this distance has joined."""
        last = np.minimum(distance, self.last)
        farthest = np.maximum(self.head_farthest, distance)
        return np.asarray(self.head_total + last + self.head_vacancies * farthest)


@dataclass(frozen=True)
class KNNDistanceState(NeighbourState):
    same_label: DistanceSum
    other_labels: DistanceSum


class KNNDistanceEngine(LabelNeighbourEngine[KNNDistanceState]):
    def _block_codes(self) -> Array:
        return self.label_codes

    def describe(self, rows: Array, nearest: Pairs) -> KNNDistanceState:
        is_other = self.label_codes[rows][nearest.query] != self.label_codes[nearest.old]
        sides = 2 * nearest.query + is_other
        table = smallest_by_group(nearest.distance, sides, 2 * len(rows), self.n_neighbors)
        same_label = DistanceSum.of(table[0::2])
        other_labels = DistanceSum.of(table[1::2])
        return KNNDistanceState(
            np.maximum(same_label.last, other_labels.last), same_label, other_labels
        )

    @cached_property
    def _old_scores(self) -> Array:
        return distance_ratio(self.state.same_label.total, self.state.other_labels.total)

    def _candidate_scores(self, nearest: Pairs) -> Array:
        return distance_ratio(*self.candidate_totals(nearest))

    def _reach(self, rows: Array, others: Array) -> Array:
        is_same = self.label_codes[rows] == self.label_codes[others]
        state = self.state
        return np.where(is_same, state.same_label.last[rows], state.other_labels.last[rows])

    def _changed_scores(self, entering: Pairs) -> ChangedScores:
        same_label = self.state.same_label.take(entering.old)
        other_labels = self.state.other_labels.take(entering.old)
        if_same = distance_ratio(same_label.total_with(entering.distance), other_labels.total)
        if_other = distance_ratio(same_label.total, other_labels.total_with(entering.distance))
        return ChangedScores(entering.query, entering.old, if_same, if_other)

    def candidate_totals(self, nearest: Pairs) -> tuple[Array, Array]:
        """Queries × labels: the sums to the nearest of each label, and of all the others."""
        n_cells = nearest.n_queries * len(self.classes)
        cells = self._query_and_label(nearest)
        table = smallest_by_group(nearest.distance, cells, n_cells, self.n_neighbors)
        to_label = table.reshape(nearest.n_queries, len(self.classes), self.n_neighbors)
        return summed(to_label), summed(nearest_of_others(to_label))
