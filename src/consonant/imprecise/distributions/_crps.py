"""The continuous ranked probability score, ∫ (F(t) − 1{y ≤ t})² dt, of a distribution on points.

It is also twice the pinball loss of the quantiles, averaged over all levels. Let the points Dᵢ rise
and have the masses mᵢ. Dᵢ is the quantile at a run of levels whose middle is τᵢ, and the pinball
loss is linear in the level, so

    CRPS = 2 Σ mᵢ (1{Dᵢ > y} − τᵢ) (Dᵢ − y).
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..._common.arrays import Array, Integers, chunks, positions_in
from ...ranking import Masses
from ..outcomes._number_space import NumberSpace

if TYPE_CHECKING:  # which would load scikit-learn
    from ...nonconformity import BrokenLine, Signed


def crps(signed: Signed, masses: Masses, space: NumberSpace, y: Array) -> Array:
    """For rows that share their calibration scores. Points move to the nearest in the space."""
    if signed.line is None or space.is_whole:
        return _point_by_point(signed, masses, space, y)
    return _by_running_sums(signed.line, masses, space, y)


def _point_by_point(signed: Signed, masses: Masses, space: NumberSpace, y: Array) -> Array:
    rows = np.arange(len(y))
    sums = np.empty(len(y))
    for part in chunks(len(y), len(masses.scores)):
        points = signed.take(rows[part, None]).outcomes(masses.scores)
        errors = space.nearest(points) - y[part, None]
        sums[part] = np.maximum(errors, 0) @ masses.shares - errors @ masses.times_level
    return 2 * sums


def _by_running_sums(line: BrokenLine, masses: Masses, space: NumberSpace, y: Array) -> Array:
    scores = masses.scores
    n_points = len(scores)

    def n_below(outcome: Array) -> Array:
        return positions_in(scores, line.scores(outcome)[0])

    # The points before `first` and from `end` on are held at a limit.
    first = 0 if np.isinf(space.low) else n_below(np.full(len(y), space.low))
    end = n_points if np.isinf(space.high) else n_below(np.full(len(y), space.high))

    def sums_from(start: Integers, running_sums: Array) -> Array:
        total = running_sums[0]
        sums = line.sums(scores, running_sums, np.maximum(start, first), end, y)
        if np.isfinite(space.low):
            sums += (space.low - y) * (total[first] - total[np.minimum(start, first)])
        if np.isfinite(space.high):
            sums += (space.high - y) * (total[-1] - total[np.maximum(start, end)])
        return sums

    first_above = np.select([y < space.low, y >= space.high], [0, n_points], n_below(y))
    score = 2 * (
        sums_from(first_above, masses.running_sums) - sums_from(0, masses.running_sums_times_level)
    )
    return np.asarray(np.maximum(score, 0))  # which rounding may have taken just below 0
