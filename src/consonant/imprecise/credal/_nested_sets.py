"""Upper expectations on finitely many outcomes, sorted from the least plausible to the most.

With π_1 ≤ ... ≤ π_K = 1, the focal set k..K has the mass π_k − π_(k−1).
"""

from __future__ import annotations

import numpy as np

from ..._common.arrays import Array


def choquet_sum(masses: Array, f: Array) -> Array:
    """The upper expectation along the last axis: each mass times the largest f on k..K, summed.

    That is the mean under the pmf q which puts each mass on the best outcome of k..K. q is a
    member, as the outcomes 1..k get only from the first k masses. And no member does better:
    q gives each event {f > t} its full upper probability, and a mean is the integral of these.
    """
    largest = np.maximum.accumulate(f[..., ::-1], axis=-1)[..., ::-1]
    # These fall from first to last, so any infinity shows at an end.
    if np.isinf(largest[..., [0, -1]]).any():
        largest = np.where(masses > 0, largest, 0.0)  # so that no infinity is multiplied by 0
    return np.asarray(np.einsum("...k,...k->...", masses, largest))


def maximisers(f: Array) -> Array:
    """Rows × outcomes: for each k, the outcome of k..K on which `choquet_sum` puts that mass."""
    from_the_top = f[:, ::-1]
    is_record = from_the_top == np.maximum.accumulate(from_the_top, axis=1)
    outcomes = np.arange(f.shape[1])[::-1]
    latest_record = np.minimum.accumulate(np.where(is_record, outcomes, outcomes[0]), axis=1)
    return np.asarray(latest_record[:, ::-1])
