"""A weighted mean over a row's neighbours, and how one more row would change it.

Rows *closer* than the radius have one of the k places each. Rows *tied* on the radius share the
places that are left. If `weighted`, each share is divided by the row's distance, except that rows
at distance 0, the *duplicates*, share all the weight between them.

A candidate on the radius is one more row among the tied. A candidate within it takes a place from
them; if that was their last, the radius shrinks, and they rightly get nothing. Neither case
depends on the candidate's value v, so the new mean is affine in v.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np

from ....._common.arrays import Array, Numbers
from ._base import NeighbourState
from ._pairs import Pairs


@dataclass(frozen=True)
class NeighbourMeans(NeighbourState):
    """For each row, the mean of its neighbours' values, and the sums that it is made of."""

    mean: Array
    n_closer: Array
    closer_weight: Array
    closer_sum: Array  # of weight × value
    n_tied: Array
    tied_sum: Array
    n_duplicates: Array
    duplicate_sum: Array

    @classmethod
    def of(cls, nearest: Pairs, values: Array, k: int, weighted: bool) -> Self:
        """`values` has one for each pair."""
        radius = nearest.kth_distance(k)
        is_closer = nearest.distance < radius[nearest.query]
        is_tied = nearest.distance == radius[nearest.query]
        is_duplicate = nearest.distance == 0
        closer_weights = np.where(is_closer, _closeness(nearest.distance, weighted), 0.0)
        total = nearest.sum_by_query
        return cls(
            radius=radius,
            mean=total(neighbour_weights(nearest, k, weighted) * values),
            n_closer=total(is_closer),
            closer_weight=total(closer_weights),
            closer_sum=total(closer_weights * values),
            n_tied=total(is_tied),
            tied_sum=total(np.where(is_tied, values, 0.0)),
            n_duplicates=total(is_duplicate),
            duplicate_sum=total(np.where(is_duplicate, values, 0.0)),
        )

    def with_candidate(self, distance: Array, k: int, weighted: bool) -> tuple[Array, Array]:
        """(base, slope): a candidate that enters at this distance makes the mean base + slope v."""
        is_tied = distance == self.radius
        n_closer = np.where(is_tied, self.n_closer, self.n_closer + 1)
        n_tied = np.where(is_tied, self.n_tied + 1, self.n_tied)
        tied_weight = (k - n_closer) / np.maximum(n_tied, 1) * _closeness(self.radius, weighted)
        candidate_weight = np.where(is_tied, tied_weight, _closeness(distance, weighted))
        old_weight = self.closer_weight + tied_weight * self.n_tied
        old_sum = self.closer_sum + tied_weight * self.tied_sum
        if weighted:
            is_duplicate = distance == 0
            has_duplicates = is_duplicate | (self.n_duplicates > 0)
            weight_among_duplicates = np.where(is_duplicate, 1.0, 0.0)
            candidate_weight = np.where(has_duplicates, weight_among_duplicates, candidate_weight)
            old_weight = np.where(has_duplicates, self.n_duplicates, old_weight)
            old_sum = np.where(has_duplicates, self.duplicate_sum, old_sum)
        total_weight = old_weight + candidate_weight
        return old_sum / total_weight, candidate_weight / total_weight


@dataclass(frozen=True)
class ChangedMeans:
    """For pairs of a new and an old row: a candidate's value v makes the mean base + slope v."""

    new: Array
    old: Array
    base: Array
    slope: Array

    @classmethod
    def by_entering(cls, entering: Pairs, means: NeighbourMeans, k: int, weighted: bool) -> Self:
        base, slope = means.take(entering.old).with_candidate(entering.distance, k, weighted)
        return cls(entering.query, entering.old, base, slope)


def neighbour_weights(nearest: Pairs, k: int, weighted: bool) -> Array:
    """The weight of each pair. A query's weights add up to 1."""
    radius = nearest.kth_distance(k)[nearest.query]
    is_closer = nearest.distance < radius
    is_tied = nearest.distance == radius
    places_left = k - nearest.sum_by_query(is_closer)
    tied_share = places_left / np.maximum(nearest.sum_by_query(is_tied), 1)
    weights = np.where(is_tied, tied_share[nearest.query], 0.0)
    weights[is_closer] = 1.0
    if weighted:
        is_duplicate = nearest.distance == 0
        has_duplicates = nearest.sum_by_query(is_duplicate)[nearest.query] > 0
        by_distance = weights * _closeness(nearest.distance, weighted)
        weights = np.where(has_duplicates, np.where(is_duplicate, 1.0, 0.0), by_distance)
    return np.asarray(weights / nearest.sum_by_query(weights)[nearest.query])


def _closeness(distance: Array, weighted: bool) -> Numbers:
    """What a whole place weighs. At distance 0 it is a stand-in, which the callers replace."""
    if not weighted:
        return 1.0
    return 1 / np.where(distance == 0, 1.0, distance)
