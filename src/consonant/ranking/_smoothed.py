"""Smoothed p-values of a sequence, which are independent and uniform if it is exchangeable."""

from __future__ import annotations

import numpy as np

from .._common.arrays import Array, unroll


def smoothed_p_values(scores: Array, uniform: Array) -> Array:
    """Each score's (earlier scores above it + U × equal ones, itself included) / rows so far."""
    above, equal = earlier_counts(scores)
    return np.asarray((above + uniform * (equal + 1)) / np.arange(1, len(scores) + 1))


def earlier_counts(scores: Array) -> tuple[Array, Array]:
    """Count, for each score, the earlier ones that are above it and those that equal it.

    An earlier score is larger when the two ranks, written in binary, first differ where it has
    the 1. So for each bit at which a rank has a 0, count the earlier ranks that agree with it on
    all higher bits, but not on this one. That takes one sort a bit, not n² comparisons.

    Parameters
    ----------
    scores : array of shape (n_samples,)
        In their order.

    Returns
    -------
    above, equal : array of shape (n_samples,)
        The two counts.
    """
    ranks = np.unique(scores, return_inverse=True)[1]
    above = np.zeros(len(ranks))
    agreeing = np.arange(len(ranks))
    for bit in reversed(range(int(ranks.max(initial=0)).bit_length())):
        high_bits = ranks >> bit
        still_agreeing = _earlier_equal(high_bits)
        above += (agreeing - still_agreeing) * (high_bits & 1 == 0)
        agreeing = still_agreeing
    return above, agreeing


def _earlier_equal(keys: Array) -> Array:
    counts = np.empty(len(keys), dtype=np.intp)
    counts[np.argsort(keys, kind="stable")] = unroll(np.bincount(keys))[1]
    return counts
