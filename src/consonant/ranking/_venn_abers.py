"""Venn–Abers: the two isotonic fits at a new score, for every new score at once.

Put the new row among the calibration rows, once as a miss and once as a hit. Each time, fit the
share of hits as a rising function of the score, and read it at the new row. That gives p0 and p1
(Vovk, Petej and Fedorova 2015).

Pool equal scores, and let Pᵢ = (Wᵢ, Yᵢ) be the weight and the hits of the first i pools. An
isotonic fit is the slope of the lower convex hull of those points. A new hit of weight w, placed
after j pools, moves the points on its left to Aᵢ = Pᵢ − (w, w), relative to the others. So p1 is
the slope of the line that touches {Aᵢ : i ≤ j} and {Pᵥ : v ≥ j} from below.

That slope is at most 1, so whatever lies below Aᵢ lies below Pᵢ too. The line thus touches the old
hull, at a vertex. Let tᵢ be the least slope from Aᵢ to a vertex v ≥ i. No tᵢ with i ≤ j exceeds
p1, since Aᵢ is not below the line, and the one that is on the line equals it. So p1 is the running
maximum of t. Only a point within w of the hull can be on the line, and those are few.

p0 is 1 − p1 of the mirrored problem, in which scores are negated and hits are misses.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import isotonic_regression

from .._common.arrays import Array, last_true, positions_in

# Trying a point that is too far above the hull does no harm, so this allows well for rounding.
_NEAR_THE_HULL = 1.01


@dataclass(frozen=True)
class VennAbers:
    """The distinct calibration scores in rising order, and both fits after each number of them."""

    scores: Array
    p0: Array
    p1: Array

    @classmethod
    def build(cls, tally: Array, own_weight: float = 1.0) -> Self:
        """From what `pooled` gives. `own_weight` is the new row's."""
        scores, sizes, hits = tally
        p1 = _fit_at_a_new_hit(sizes, hits, own_weight)
        p0 = 1 - _fit_at_a_new_hit(sizes[::-1], (sizes - hits)[::-1], own_weight)[::-1]
        return cls(scores, p0, p1)

    def pair(self, scores: Array) -> tuple[Array, Array]:
        """p0 and p1 for new rows.

        A hit that stands just before a pool is merged with it, as is a miss just after. So a tie
        needs no case of its own.
        """
        n_below = positions_in(self.scores, scores)
        is_tied = np.append(self.scores, np.nan)[n_below] == scores
        return self.p0[n_below + is_tied], self.p1[n_below]


def pooled(scores: Array, is_hit: Array, weights: Array | None = None) -> Array:
    """3 × pools: the distinct scores in rising order, and the weight of their rows and hits."""
    distinct, pool = np.unique(scores, return_inverse=True)
    sizes = np.bincount(pool, weights)
    hits = np.bincount(pool, is_hit if weights is None else is_hit * weights)
    return np.array([distinct, sizes, hits], dtype=float)[:, sizes > 0]


def merged(pairs: Iterable[tuple[Array, Array]]) -> Array:
    """One probability from p0 and p1, or from several folds' by their geometric means.

    For one pair it is p1 / (1 − p0 + p1), whose log loss exceeds that of the right one of the two
    by the same amount, whichever that is.
    """
    log_odds: Array = np.zeros(())
    n_pairs = 0
    for p0, p1 in pairs:
        log_odds = log_odds + np.log(p1 / (1 - p0))
        n_pairs += 1
    return np.asarray(1 / (1 + np.exp(-log_odds / n_pairs)))


def _fit_at_a_new_hit(sizes: Array, hits: Array, own_weight: float) -> Array:
    """p1 after each number of pools, from none to all."""
    if not len(sizes):
        return np.ones(1)
    total_size = np.append(0.0, np.cumsum(sizes))
    total_hits = np.append(0.0, np.cumsum(hits))
    vertices = isotonic_regression(hits / sizes, weights=sizes).blocks
    hull = np.interp(total_size, total_size[vertices], total_hits[vertices])
    points = np.flatnonzero(total_hits - hull <= _NEAR_THE_HULL * own_weight)

    def slope_to(position: Array) -> Array:
        rise = total_hits[vertices[position]] - total_hits[points]
        run = total_size[vertices[position]] - total_size[points]
        return np.asarray((rise + own_weight) / (run + own_weight))

    def is_still_falling(position: Array) -> Array:
        return np.asarray(slope_to(position) <= slope_to(np.maximum(position - 1, nearest)))

    # Seen from a point on its left, the slope to a convex chain falls and then rises.
    nearest = np.searchsorted(vertices, points)
    tangents = np.zeros(len(total_size))
    tangents[points] = slope_to(last_true(is_still_falling, nearest, len(vertices) - 1))
    return np.minimum(np.maximum.accumulate(tangents), 1.0)
