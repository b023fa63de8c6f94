"""Signed scores for outcomes on which a row has a lump of probability."""

from __future__ import annotations

import numpy as np
from scipy.stats import laplace

from .._common.arrays import Array, unroll
from ..data import N_FINGERPRINTS, fingerprints
from ._strata import Strata
from ._weights import Weights

# The multiples of this, less their whole parts, stay evenly spread however many are taken.
_GOLDEN_RATIO = (1 + 5**0.5) / 2
# A share 10⁻ˢ / 2 of outcomes lies beyond the score s of a learnt distribution, on each side.
_SCALE_OF_SCORES = 1 / np.log(10)


def spread_over_lumps(least: Array, greatest: Array, strata: Strata, weights: Weights) -> Array:
    """One score for each calibration row whose outcome has a whole range of them.

    A row that is 0 with a chance of 80% has that outcome at every level up to 0.8. Any of those
    scores keeps the promise. But only if such rows are spread evenly over their levels do the
    scores of a true model look like those of a continuous outcome, and so suit every other row.

    Rows that are alike in range, stratum and weight take the terms of one fixed sequence in turn.
    With one row more, the others' scores stay as they are, which is all that the proof needs.
    """
    columns = [least, greatest, np.broadcast_to(strata.codes, len(least))]
    if weights.of_rows is not None:
        columns.append(weights.of_rows)
    kinds = fingerprints(np.column_stack(columns).astype(float))
    counts = np.unique(kinds, return_counts=True)[1]
    turn = np.empty(len(kinds))
    turn[np.argsort(kinds, kind="stable")] = unroll(counts)[1]
    uniform = (kinds / N_FINGERPRINTS + turn * _GOLDEN_RATIO) % 1

    first, last = laplace.cdf([least, greatest], scale=_SCALE_OF_SCORES)
    scores = laplace.ppf(first + uniform * (last - first), scale=_SCALE_OF_SCORES)
    return np.asarray(np.clip(scores, least, greatest))
