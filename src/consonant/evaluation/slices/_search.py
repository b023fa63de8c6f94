"""A beam search for the few conditions under which misses gather most."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import rel_entr

from ..._common.arrays import Array
from ._conditions import BinnedColumn, Condition

_MOST_CONDITIONS = 3
_BEAM_WIDTH = 5
_LEAST_EXCESS = 1e-9  # a miss rate that exceeds the overall one by less does so by rounding


class _Candidate(NamedTuple):
    evidence: float
    conditions: tuple[Condition, ...]
    rows: Array


@dataclass(frozen=True)
class Search:
    """The lowest coverage would go to whichever small slice was unluckiest. So slices are ranked
    by the evidence that they are missed more than the rest, which counts their size too.
    """

    columns: list[BinnedColumn]
    weights: Array  # of each row
    missed_weights: Array  # the same, but 0 where the row is covered
    least_weight: float  # of a slice

    def best(self) -> tuple[Condition, ...]:
        """No conditions, if no slice that is large enough is missed more than the rest."""
        beam = [_Candidate(0.0, (), np.arange(len(self.weights)))]
        leaders = []
        for _ in range(_MOST_CONDITIONS):
            beam = self._narrowed(beam)
            leaders += beam[:1]
        if not leaders:
            return ()
        # The best of m useless conditions gains about ln m by luck, so each must earn as much.
        price = math.log(sum(len(column.conditions) for column in self.columns))
        return max(leaders, key=lambda one: one.evidence - price * len(one.conditions)).conditions

    def _narrowed(self, beam: list[_Candidate]) -> list[_Candidate]:
        """The best slices with one more condition. A column offers one, to keep the beam varied."""
        offers = []
        for parent in beam:
            weights = self.weights[parent.rows]
            missed_weights = self.missed_weights[parent.rows]
            for column in self.columns:
                evidence = self._evidence(
                    column.totals(parent.rows, weights), column.totals(parent.rows, missed_weights)
                )
                best = int(np.argmax(evidence))
                if evidence[best] > parent.evidence:
                    offers.append((float(evidence[best]), parent, column, best))
        offers.sort(key=lambda offer: -offer[0])
        return [
            _Candidate(
                evidence,
                (*parent.conditions, column.conditions[best]),
                column.meeting(best, parent.rows),
            )
            for evidence, parent, column, best in offers[:_BEAM_WIDTH]
        ]

    def _evidence(self, weight: Array, missed: Array) -> Array:
        """The log likelihood ratio of two miss rates, inside a slice and outside, against one.

        That is the sum of observed × ln(observed / expected) over the four cells of the table of
        inside or outside by missed or covered. It is 0 for a slice that does not qualify.
        """
        all_weight, all_missed = self._totals
        miss_rate = all_missed / all_weight
        sides = np.array([weight, all_weight - weight])
        misses = np.array([missed, all_missed - missed])
        observed = np.maximum([misses, sides - misses], 0)  # rounding may take an empty cell below
        expected = np.maximum([sides * miss_rate, sides * (1 - miss_rate)], 0)
        is_worse = missed > weight * (miss_rate + _LEAST_EXCESS)
        qualifies = is_worse & (weight >= self.least_weight)
        return np.where(qualifies, rel_entr(observed, expected).sum(axis=(0, 1)), 0)

    @cached_property
    def _totals(self) -> tuple[float, float]:
        return float(self.weights.sum()), float(self.missed_weights.sum())
