"""What the neighbour engines share: a candidate changes the scores of only a few old rows.

A row's score depends on its nearest other rows alone. Call the distance to the farthest of them
its *radius*. A candidate outside the radius leaves the score as it is. One on or within it
*enters* the row's neighbours, and the new score follows from the candidate's distance and outcome,
and from a few sums that are kept for each old row: its *state*.

When the features move a little, as under a scaler, no search is needed: each row's neighbours are
still on its `Shortlist`.

No row is its own neighbour, so leaving a row out changes nothing.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from typing import Generic, Self, TypeVar

import numpy as np

from ....._common.arrays import Array
from .....data import Matrix, is_sparse, stack_rows
from .....learners import EUCLIDEAN, pair_distances
from .....nonconformity import NearestNeighbours
from .._engine import UpdatableEngine
from .._records import Records
from ._distortion import NO_ALLOWANCE, Allowance, Distortion
from ._pair_search import PairSearch
from ._pairs import Pairs
from ._shortlist import Shortlist, allowance_for, allowance_limits


@dataclass(frozen=True)
class NeighbourState(Records):
    radius: Array  # infinite for a row that is short of neighbours


State = TypeVar("State", bound=NeighbourState)


# On fewer rows, a search costs less than keeping shortlists does.
_FEWEST_ROWS_TO_SHORTLIST = 1000


class NeighbourEngine(UpdatableEngine, Generic[State]):
    """`describe_rows` gives a new engine's state, where there is a quicker way than a search."""

    name = "neighbours"
    keeps_sparse = True

    def __init__(
        self,
        estimator: NearestNeighbours,
        features: Matrix,
        y: Array,
        leave_one_out: bool,
        describe_rows: Callable[[Self], State] | None = None,
        shortlist: Shortlist | None = None,
    ) -> None:
        estimator.check_settings()
        super().__init__(estimator, features, y, leave_one_out)
        self.n_neighbors = estimator.k
        # It is made when it is first needed. Any shortlist gives the same answers.
        self._shortlist = shortlist
        self._has_too_many_ties = False
        self.state = describe_rows(self) if describe_rows else self._measure(np.arange(len(y)))

    @cached_property
    def search(self) -> PairSearch:
        return PairSearch(self.features, self.estimator.distance, self._block_codes())

    def shortlist_for(self, distortion: Distortion) -> Shortlist | None:
        """One that allows for the distortion, or for all of several that are not too large.

        It is for Euclidean distances. None if they move too far, or too many tie.
        """
        allowance = allowance_for(distortion, self._allowance_limits)
        if allowance is None or self._has_too_many_ties:
            return None
        is_needed = allowance.left_after(distortion).suffices
        kept = self._shortlist
        if kept is not None and kept.allowance.left_after(distortion).suffices[is_needed].all():
            return kept
        return self.make_shortlist(np.arange(len(self.y)), allowance)

    def make_shortlist(
        self, rows: Array, allowance: Allowance, kept: Iterable[tuple[Array, Array]] = ()
    ) -> Shortlist | None:
        """From a search for these rows' lists, and the pairs that are kept for the others."""
        lists = chain(kept, self._lists(rows, allowance))
        shortlist = Shortlist.collected(lists, len(self.y), self.n_neighbors, allowance)
        self._has_too_many_ties = shortlist is None
        self._shortlist = shortlist or self._shortlist
        return shortlist

    def extended(self, features: Matrix, y: Array) -> Self:
        shortlist = self._shortlist  # it is kept up only if it is in use
        allowance = NO_ALLOWANCE if shortlist is None else shortlist.allowance
        is_stale = np.zeros(len(self.y) + len(y), dtype=bool)
        is_stale[len(self.y) :] = True
        for _, pairs in self.pairs(features, allowance):
            is_near = pairs.distance <= allowance.widened(self.state.radius[pairs.old])
            is_stale[pairs.old[is_near]] = True
        stale = np.flatnonzero(is_stale)

        every_row = stack_rows(self.features, features)
        every_y = np.concatenate([self.y, y])
        mend = partial(NeighbourEngine._mended, earlier=self.state, stale=stale)
        engine = type(self)(self.estimator, every_row, every_y, self.leave_one_out, mend)
        if shortlist is not None:
            is_kept = ~is_stale[shortlist.rows]
            kept = (shortlist.rows[is_kept], shortlist.others[is_kept])
            engine.make_shortlist(stale, allowance, [kept])
        return engine

    def rebuilt(self, features: Matrix, y: Array) -> Self:
        n_old = len(self.y)
        shortlist = self._moved_shortlist(features[:n_old])
        if shortlist is None:
            return super().rebuilt(features, y)
        measure = partial(NeighbourEngine._measured_from, shortlist=shortlist)
        moved = type(self)(
            self.estimator, features[:n_old], self.y, self.leave_one_out, measure, shortlist
        )
        return moved.extended(features[n_old:], y[n_old:]) if len(y) > n_old else moved

    def pairs(
        self, features: Matrix, allowance: Allowance = NO_ALLOWANCE
    ) -> Iterator[tuple[slice, Pairs]]:
        """Each new row's neighbours, and the old rows whose neighbours it may enter."""
        return self.search.find(features, self.n_neighbors, self.state.radius, allowance)

    @cached_property
    def next_distance(self) -> Array:
        """For each old row, at most the distance to its (k + 1)-th nearest, by the shortlist."""
        shortlist = self._shortlist
        assert shortlist is not None
        listed = self._listed_pairs(shortlist).kth_distance(self.n_neighbors + 1)
        return np.minimum(listed, shortlist.allowance.widened(self.state.radius))

    def _block_codes(self) -> Array:
        """Neighbours are found within each block of the old rows. By default there is one."""
        return np.zeros(len(self.y), dtype=np.intp)

    @abstractmethod
    def describe(self, rows: Array, nearest: Pairs) -> State:
        """The state of these old rows, which are the queries of `nearest`."""

    def _measure(self, rows: Array) -> State:
        """The state of these old rows, from their distances to the others."""
        states = [self.describe(part, nearest) for part, nearest in self._nearest(rows)]
        return states[0].concatenate(states)

    def _nearest(
        self, rows: Array, allowance: Allowance = NO_ALLOWANCE
    ) -> Iterator[tuple[Array, Pairs]]:
        """Some of these old rows at a time, with their k nearest others."""
        no_radius = np.zeros(len(self.y))
        # Each row finds itself too, so it looks for one more.
        found = self.search.find(self.features[rows], self.n_neighbors + 1, no_radius, allowance)
        for part, pairs in found:
            is_itself = rows[part][pairs.query] == pairs.old
            yield rows[part], pairs.where(pairs.may_be_nearest & ~is_itself)

    def _mended(self, earlier: State, stale: Array) -> State:
        """Stale and added rows are measured afresh, and not adjusted, so nothing can drift."""
        both = earlier.concatenate([earlier, self._measure(stale)])
        source = np.arange(len(self.y))
        source[stale] = len(earlier.radius) + np.arange(len(stale))
        return both.take(source)

    def _lists(self, rows: Array, allowance: Allowance) -> Iterator[tuple[Array, Array]]:
        """The shortlists of these old rows, as pairs."""
        for part, pairs in self._nearest(rows, allowance):
            owners = part[pairs.query]
            is_listed = pairs.distance <= allowance.widened(self._reach(owners, pairs.old))
            yield owners[is_listed], pairs.old[is_listed]

    def _reach(self, rows: Array, others: Array) -> Array:
        """For pairs of old rows: within what distance the second is a neighbour of the first."""
        return np.asarray(self.state.radius[rows])

    def _moved_shortlist(self, moved: Matrix) -> Shortlist | None:
        """One that holds every neighbour among the moved rows, if there is one."""
        are_dense = not (is_sparse(moved) or is_sparse(self.features))
        is_alike = are_dense and moved.shape == self.features.shape
        is_worth_it = len(self.y) >= _FEWEST_ROWS_TO_SHORTLIST
        if not (is_alike and is_worth_it and self.estimator.distance in EUCLIDEAN):
            return None
        distortion = Distortion.between(self.features, moved)
        shortlist = self.shortlist_for(distortion)
        if shortlist is None:
            return None
        return replace(shortlist, allowance=shortlist.allowance.left_after(distortion))

    @cached_property
    def _allowance_limits(self) -> tuple[Allowance, Allowance]:
        return allowance_limits(self.features, self.state.radius)

    def _measured_from(self, shortlist: Shortlist) -> State:
        return self.describe(np.arange(len(self.y)), self._listed_pairs(shortlist))

    def _listed_pairs(self, shortlist: Shortlist) -> Pairs:
        metric = self.estimator.distance
        distance = pair_distances(
            metric, self.features, shortlist.rows, self.features, shortlist.others
        )
        return Pairs.of_nearest(len(self.y), shortlist.rows, shortlist.others, distance)

    def _entering(self, pairs: Pairs) -> Pairs:
        return pairs.where(pairs.distance <= self.state.radius[pairs.old])
