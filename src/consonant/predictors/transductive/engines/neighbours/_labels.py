"""What the neighbour engines for labels share."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....._common.arrays import Array, per_row
from .....data import Matrix
from .....ranking import Bags, Ranking, Ranks, lowered, p_value
from .._engine import LabelEngine
from ._base import NeighbourEngine, State
from ._pairs import Pairs


@dataclass(frozen=True)
class ChangedScores:
    """For pairs of a new and an old row: the old score if their labels are the same, and if not."""

    new: Array
    old: Array
    if_same: Array
    if_other: Array


class LabelNeighbourEngine(NeighbourEngine[State], LabelEngine):
    """A candidate is ranked among the old scores, and the count corrected for those it changes."""

    def predict(self, features: Matrix) -> Array:
        best = np.empty(features.shape[0], dtype=np.intp)
        for part, pairs in self.pairs(features):
            best[part] = self._candidate_scores(pairs.nearest()).argmin(axis=1)
        return np.asarray(self.classes[best])

    def p_values(self, features: Matrix, bags: Bags) -> Array:
        ranking = self.ranking(bags)
        values = np.empty((features.shape[0], len(self.classes)))
        for part, pairs in self.pairs(features):
            changed = self._changed_scores(self._entering(pairs))
            values[part] = self.ranked(pairs.nearest(), changed, ranking, bags.take(part))
        return values

    def ranking(self, bags: Bags) -> Ranking:
        """Of the old scores."""
        return Ranking.build(self._old_scores, bags.training)

    def ranked(self, nearest: Pairs, changed: ChangedScores, ranking: Ranking, bags: Bags) -> Array:
        """P-values, from the new rows' own neighbours and the old scores that they change."""
        thresholds = lowered(self._candidate_scores(nearest))
        ranks = Ranks(ranking, bags.new)
        corrections = self._corrections(changed, thresholds, bags)
        return p_value(ranks.tail(ranks.count(thresholds)) + corrections, bags.sizes)

    def _corrections(self, changed: ChangedScores, thresholds: Array, bags: Bags) -> Array:
        """New rows × labels: how many more old rows reach the threshold with the candidate in."""
        before = self._old_scores[changed.old]
        old_labels = self.label_codes[changed.old]
        corrections = np.empty(thresholds.shape)
        for label in range(len(self.classes)):
            threshold = thresholds[:, label][changed.new]
            after = np.where(old_labels == label, changed.if_same, changed.if_other)
            counts_after = after >= threshold
            counts_before = before >= threshold
            crossed = np.flatnonzero(counts_after != counts_before)
            if bags.is_stratified:
                new_strata = np.broadcast_to(bags.new, thresholds.shape)[:, label]
                old_strata = per_row(bags.training.codes, changed.old[crossed])
                crossed = crossed[new_strata[changed.new[crossed]] == old_strata]
            steps = np.where(counts_after[crossed], 1.0, -1.0)
            corrections[:, label] = np.bincount(changed.new[crossed], steps, len(thresholds))
        return corrections

    def _query_and_label(self, pairs: Pairs) -> Array:
        """Each pair's cell in a flattened table of queries × the old rows' labels."""
        return np.asarray(pairs.query * len(self.classes) + self.label_codes[pairs.old])

    @cached_property
    @abstractmethod
    def _old_scores(self) -> Array:
        """Each old row's score without any candidate."""

    @abstractmethod
    def _candidate_scores(self, nearest: Pairs) -> Array:
        """New rows × labels."""

    @abstractmethod
    def _changed_scores(self, entering: Pairs) -> ChangedScores:
        """Those of the old rows whose neighbours a candidate enters."""
