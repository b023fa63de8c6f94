"""A band on all the order statistics of n uniforms at once."""

from functools import lru_cache
from typing import Any

import numpy as np
from scipy.special import betainccinv, gammaln, xlogy

from .._common.arrays import Array, frozen

_BLOCK = 128


def check_delta(delta: Any) -> float:
    if not 1e-9 <= delta < 1:
        raise ValueError(f"delta is a chance of failure, from 1e-9 up to but not 1, not {delta}")
    return float(delta)


@lru_cache(maxsize=64)
def beta_band(n: int, delta: float) -> Array:
    """b_1..b_n and then 1, with P(U_(k) ≤ b_k for every k) = 1 − delta.

    Each b_k is the same upper quantile of U_(k)'s Beta distribution. Its level is found by the
    secant method, since log(chance of failure) is nearly linear in log(level).
    """
    ranks = np.arange(1, n + 1)
    # A little under delta, so that what is left of the search's error is on the safe side.
    tolerance = max(1e-9, 1e-13 * n / delta, 1e-4 if n > 5000 else 0)
    target = np.log(delta) - tolerance
    level, slope, last = target - 0.9 * np.log(1 + np.log(n) ** 2), 0.9, None
    for _ in range(30 if tolerance < 0.1 else 0):
        band = betainccinv(ranks, n + 1 - ranks, np.exp(level))
        miss = np.log(max(1 - stays_below(band), 1e-300)) - target
        if abs(miss) <= tolerance:
            return frozen(np.append(band, 1.0))
        if last is not None:
            slope = np.clip((miss - last[1]) / (level - last[0]), 0.02, 2)
        last, level = (level, miss), min(level - miss / slope, np.log(delta))
    # A delta this small drowns in rounding error; Bonferroni's level is always safe.
    return frozen(np.append(betainccinv(ranks, n + 1 - ranks, delta / n), 1.0))


def stays_below(band: Array) -> float:
    """P(U_(k) ≤ band[k] for every k), by following a Poisson process given that it has n points.

    The state is the distribution of the points seen beyond those required. A surplus of a whole
    block cannot run out within that block, so that part moves in one convolution.
    """
    n = len(band)
    rates = n * np.diff(band, prepend=0.0)
    surplus = np.ones(1)
    for start in range(0, n, _BLOCK):
        block = rates[start : start + _BLOCK]
        jumps = _poisson(block[:, None], _reach(block.max()))
        near, safe = surplus[: len(block)], surplus[len(block) :]
        width = len(block) + _reach(block.sum())
        for jump in jumps:
            near = np.convolve(near, jump)[1:width]
        moved = np.convolve(safe, _poisson(block.sum(), _reach(block.sum()))) if len(safe) else safe
        surplus = np.zeros(max(len(near), len(moved)))
        surplus[: len(near)] += near
        surplus[: len(moved)] += moved
        surplus = surplus[: min(n - start - len(block) + 1, 30 + int(16 * n**0.5))]
    # All n points lie below the band's end exactly when none is left over and none comes later.
    return float(surplus[0] * np.exp(-n * (1 - band[-1]) - (xlogy(n, n) - n - gammaln(n + 1))))


def _reach(rate: float) -> int:
    return int(rate + 9 * rate**0.5 + 12)


def _poisson(rate: Any, length: int) -> Array:
    counts = np.arange(length)
    return np.asarray(np.exp(xlogy(counts, rate) - rate - gammaln(counts + 1)))
