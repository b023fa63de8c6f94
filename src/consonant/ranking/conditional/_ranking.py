"""Calibration scores beside their rows' features: what `Ranking` is to a plain predictor."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..._common.arrays import Array, Integers, positions_by_code
from ._cutoffs import NO_PROGRAM, Cutoffs
from ._program import QuantileProgram
from ._ranks import ConditionalRanks
from ._span import Span

# The levels of a contour: every whole percent, and a few that are often asked for.
_LEVELS = np.union1d(np.arange(1, 100) / 100, [0.025])
# Each of these counts only if it allows a miss for each feature. Below that, most regions are
# unbounded, and it is slow to prove so.
_SMALL_LEVELS = np.array([0.0001, 0.0005, 0.001, 0.002, 0.005])


@dataclass(frozen=True, eq=False)
class ConditionalRanking:
    """Each array has one entry for each calibration row. Every stratum has its own regression."""

    features: Array
    scores: Array
    strata: Array

    @cached_property
    def levels(self) -> Array:
        """The grid on which a contour takes its values."""
        is_useful = _SMALL_LEVELS * (len(self.scores) + 1) >= self._most_features
        return np.append(_SMALL_LEVELS[is_useful], _LEVELS)

    def ranks(self, features: Array, strata: Integers, levels: Array) -> ConditionalRanks:
        """For new rows. `strata` has the shape (n_samples,), or (n_samples, 1 or n_labels)."""
        distinct, row_codes = _distinct_rows(features)
        row_codes = row_codes.reshape(-1, *[1] * (np.ndim(strata) - 1))
        # Equal rows in one stratum make one query. This sum is a different number for each pair.
        pairs, queries = np.unique(strata * len(distinct) + row_codes, return_inverse=True)
        query_strata, query_rows = np.divmod(pairs, max(len(distinct), 1))

        coordinates = np.zeros((len(pairs), self._most_features))
        solvable_strata = np.full(len(pairs), NO_PROGRAM)
        for stratum, span in self._spans.items():
            asked = np.flatnonzero(query_strata == stratum)
            inside = asked[span.contains(distinct[query_rows[asked]])]
            solvable_strata[inside] = stratum
            coordinates[inside, : len(span.spreads)] = span.coordinates(
                distinct[query_rows[inside]]
            )
        cutoffs = Cutoffs(self._programs, solvable_strata, coordinates, levels)
        return ConditionalRanks(cutoffs, queries.reshape(np.shape(strata)))

    @property
    def _most_features(self) -> int:
        return max(program.n_features for program in self._programs.values())

    @cached_property
    def _members(self) -> dict[int, Array]:
        return dict(positions_by_code(self.strata))

    @cached_property
    def _spans(self) -> dict[int, Span]:
        return {stratum: Span.of(self.features[rows]) for stratum, rows in self._members.items()}

    @cached_property
    def _programs(self) -> dict[int, QuantileProgram]:
        return {
            stratum: QuantileProgram(
                self._spans[stratum].coordinates(self.features[rows]), self.scores[rows]
            )
            for stratum, rows in self._members.items()
        }


def _distinct_rows(table: Array) -> tuple[Array, Array]:
    """As ``np.unique(axis=0)`` with its inverse, but many times quicker, by comparing bytes."""
    table = np.ascontiguousarray(table)
    as_bytes = table.view(np.dtype((np.void, table.itemsize * table.shape[1]))).ravel()
    _, first, codes = np.unique(as_bytes, return_index=True, return_inverse=True)
    return table[first], codes
