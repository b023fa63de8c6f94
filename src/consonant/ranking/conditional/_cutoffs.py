"""The cutoffs of a batch of new rows on a grid of levels, each solved when it is first needed.

A row's cutoff may rise with the level, so the method's own regions are not nested. Here each level
takes the highest cutoff of the levels from it up. That nests the regions and only enlarges them,
so every group keeps its promise.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np

from ..._common.arrays import Array, positions_by_code
from ._program import QuantileProgram

NO_PROGRAM = -1


class Cutoffs:
    """A *query* is one distinct vector of features, put to one stratum's program.

    `strata` and `features` have one entry for each query. One whose stratum is `NO_PROGRAM` has
    infinite cutoffs. A *rank* k names the k-th lowest of `levels`.
    """

    def __init__(
        self, programs: Mapping[int, QuantileProgram], strata: Array, features: Array, levels: Array
    ) -> None:
        self.levels = levels
        self._programs = programs
        self._strata = strata
        self._features = features
        # By rank, with NaN for a query that has not been asked.
        self._own: dict[int, Array] = {}
        self._highest: dict[int, Array] = {0: np.full(len(strata), np.inf)}
        self._has_every_rank = np.zeros(len(strata), dtype=bool)

    def at_rank(self, k: int, queries: Array) -> Array:
        """The highest cutoff from that rank up."""
        known = self._column(self._highest, k)
        asked = np.unique(queries[np.isnan(known[queries])])
        if len(asked):
            known[asked] = self._running_maximum(k, asked)
        return np.asarray(known[queries])

    def at_ranks(self, k: Array, queries: Array) -> Array:
        """`at_rank` with a rank for each query, as a search asks. Any rank may follow."""
        self.solve_every_rank(queries)
        k, queries = np.broadcast_arrays(k, queries)
        cutoffs = np.empty(k.size)
        flat_queries = queries.ravel()
        for rank, cells in positions_by_code(k.ravel()):
            cutoffs[cells] = self._highest[rank][flat_queries[cells]]
        return cutoffs.reshape(k.shape)

    def solve_every_rank(self, queries: Array) -> None:
        """From the top down, so that each running maximum takes one step from the last."""
        asked = np.unique(queries[~self._has_every_rank[queries]])
        if len(asked):
            for k in range(len(self.levels), 0, -1):
                self.at_rank(k, asked)
            self._has_every_rank[asked] = True

    def last_infinite_rank(self) -> Array:
        """For each query. Its regions are the whole space up to that rank."""
        # A program that is feasible at one level is so at every higher one. Only an infinite
        # score can then bring an infinite cutoff back.
        is_plain = all(np.isfinite(program.scores).all() for program in self._programs.values())
        cutoffs_at = self._own_cutoffs if is_plain else self.at_rank
        ranks = np.full(len(self._strata), len(self.levels))
        unbounded = np.flatnonzero(self._strata != NO_PROGRAM)
        for k in range(1, len(self.levels) + 1):
            if not len(unbounded):
                break
            is_bounded = cutoffs_at(k, unbounded) < np.inf
            ranks[unbounded[is_bounded]] = k - 1
            unbounded = unbounded[~is_bounded]
        return ranks

    def _running_maximum(self, k: int, queries: Array) -> Array:
        highest = self._own_cutoffs(k, queries)
        for higher in range(k + 1, len(self.levels) + 1):
            if higher in self._highest and not np.isnan(self._highest[higher][queries]).any():
                return np.asarray(np.maximum(highest, self._highest[higher][queries]))
            in_doubt = np.flatnonzero(self._ceilings(higher, queries) > highest)
            if len(in_doubt):
                rivals = self._own_cutoffs(higher, queries[in_doubt])
                highest[in_doubt] = np.maximum(highest[in_doubt], rivals)
        return highest

    def _own_cutoffs(self, k: int, queries: Array) -> Array:
        known = self._column(self._own, k)
        asked = queries[np.isnan(known[queries])]
        cutoffs = np.full(len(asked), np.inf)
        for program, places, features in self._by_program(asked):
            cutoffs[places] = program.cutoffs(float(self.levels[k - 1]), features)
        known[asked] = cutoffs
        return np.asarray(known[queries])

    def _ceilings(self, k: int, queries: Array) -> Array:
        ceilings = np.full(len(queries), np.inf)
        for program, places, features in self._by_program(queries):
            ceilings[places] = program.ceilings(float(self.levels[k - 1]), features)
        return ceilings

    def _by_program(self, queries: Array) -> Iterator[tuple[QuantileProgram, Array, Array]]:
        """Each program, with the places of its queries among these, and their features."""
        if not len(queries):
            return
        for stratum, places in positions_by_code(self._strata[queries]):
            if stratum != NO_PROGRAM:
                program = self._programs[stratum]
                yield program, places, self._features[queries[places], : program.n_features]

    def _column(self, by_rank: dict[int, Array], k: int) -> Array:
        if k not in by_rank:
            by_rank[k] = np.full(len(self._strata), np.nan)
        return by_rank[k]
