"""Euclidean distances as each new row would have them, once the preprocessing has seen it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....._common.arrays import Array, chunks
from ..preprocessing import Layout, Moves
from ._distortion import Distortion
from ._pairs import Pairs
from ._shortlist import Shortlist

_MEASURED_CELLS = 1 << 16  # the differences of so many coordinates stay in cache
_LISTED_PAIRS = 1 << 20
_NOT_QUITE_ZERO = 1e-300


@dataclass(frozen=True)
class MovedDistances:
    """For a few new rows. In its methods `new` says, for each pair, whose moves apply.

    Parameters
    ----------
    features : array of shape (n_samples, n_features)
        The old rows.
    layout : Layout
        Their gaps.
    feature_error : float
        How far the transformer's own rounding may put a row from where it is here.
    shortlist : Shortlist
        It allows for these moves.
    moves : Moves
        Of the new rows.
    """

    features: Array
    layout: Layout
    feature_error: float
    shortlist: Shortlist
    moves: Moves

    @cached_property
    def distortion(self) -> Distortion:
        return Distortion.of(self.moves, self.feature_error)

    @cached_property
    def rounding(self) -> Array:
        """For each new row, how far a distance may be from the one that refitting finds."""
        return np.asarray(self.distortion.most * self.feature_error)

    def to_new(self, new: Array, old: Array) -> Array:
        no_gaps = np.zeros(self.moves.refill.shape)
        squares = self._squares(new, self.moves.features, no_gaps, new, old)
        distance = np.sqrt(squares + self.moves.novelty[new] ** 2)
        return _off_zero(distance, self.moves.has_gap[new] | self.layout.has_gap[old])

    def listed(self, new: Array, old: Array) -> Iterator[tuple[slice, Pairs]]:
        """For a slice of them at a time, these old rows as queries, with their shortlists."""
        longest = int(self.shortlist.lengths[old].max(initial=0))
        has_gap = self.layout.has_gap
        for part in chunks(len(old), longest, _LISTED_PAIRS):
            query, others = self.shortlist.of(old[part])
            rows = old[part][query]
            squares = self._squares(new[part][query], self.features, self.layout.gaps, rows, others)
            distance = _off_zero(np.sqrt(squares), has_gap[rows] | has_gap[others])
            yield part, Pairs.of_nearest(len(old[part]), query, others, distance)

    def _squares(self, new: Array, features: Array, gaps: Array, rows: Array, old: Array) -> Array:
        """Of the distances from `rows` of `features` to old rows."""
        squares = np.empty(len(new))
        for part in chunks(len(new), features.shape[1], _MEASURED_CELLS):
            differences = features.take(rows[part], axis=0)
            differences -= self.features.take(old[part], axis=0)
            if gaps.shape[1]:
                is_filled = gaps[rows[part]] - self.layout.gaps[old[part]]
                differences[:, self.layout.filled] += self.moves.refill[new[part]] * is_filled
            differences *= self.moves.stretch.take(new[part], axis=0)
            squares[part] = np.einsum("ij,ij->i", differences, differences)
        return squares


def _off_zero(distance: Array, has_gap: Array) -> Array:
    """Equal rows stay equal under any scaling, but a filled gap may equal a value by chance.

    So only a distance of exactly 0 is taken to be free of rounding, and those are never 0.
    """
    return np.where(has_gap, np.maximum(distance, _NOT_QUITE_ZERO), distance)
