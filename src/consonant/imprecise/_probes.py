"""Trying a user's function of the outcome, far into the tails and at infinity."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .._common.arrays import Array, just_above

Function: TypeAlias = Callable[[Array], ArrayLike]

# f is tried at this many points across a contour, and as many in each tail. It is odd, so that
# the middle is among them.
_N_PROBES = 2001
# The tails' points lie this far out, as multiples of some width, evenly in the log.
_NEAREST_TAIL_PROBE = 1e-3
_FARTHEST_TAIL_PROBE = 1e12
# Where f is NaN at infinity, it is tried this far out, where a cube still fits a float. It is taken
# to be unbounded if it has outgrown the square root there.
NEARLY_INFINITE = 1e100
_UNBOUNDED_HEIGHT = 1e50


def tail_distances(n_probes: int) -> Array:
    """How far into a tail to try a function, as multiples of a width."""
    return np.geomspace(_NEAREST_TAIL_PROBE, _FARTHEST_TAIL_PROBE, n_probes)


def finite_span(edges: Array) -> tuple[float, float]:
    """The least and the greatest finite edge, or 0 for both if there is none."""
    finite = edges[np.isfinite(edges)]
    if not len(finite):
        return 0.0, 0.0
    return float(finite.min()), float(finite.max())


def probes_on_steps(starts: Array, ends: Array, is_whole: bool) -> tuple[Array, Array]:
    """Where to try f, and the step of each: the steps' ends, across them, and in the tails."""
    edges = np.concatenate([starts, ends])
    first, last = finite_span(edges)
    width = float(just_above(last - first)) if first < last else 1.0
    reach = width * tail_distances(_N_PROBES)
    across = np.linspace(first, last, _N_PROBES)
    probes = np.concatenate([edges, across, first - reach, last + reach])
    probes = probes[(probes >= starts[0]) & (probes <= ends[-1])]
    if is_whole:
        probes = np.round(probes)
    return probes, np.searchsorted(starts, probes, "right") - 1


def heights(f: Function, probes: Array) -> Array:
    """f at a vector of probes. It stays NaN only at an infinity where it seems bounded."""
    with np.errstate(all="ignore"):
        # The zeros spread a constant over the probes, and make a copy that is ours to write to.
        values: Array = np.asarray(f(probes), dtype=float) + np.zeros(len(probes))
        is_undefined = np.isnan(values)
        if not is_undefined.any():
            return values
        if np.isfinite(probes[is_undefined]).any():
            raise ValueError("f is NaN for some outcomes: give bounds= within which it is defined")
        # y * y - y is NaN at infinity; a little short of it, its growth shows.
        far_out = np.asarray(f(np.sign(probes[is_undefined]) * NEARLY_INFINITE), dtype=float)
        is_unbounded = np.abs(far_out) > _UNBOUNDED_HEIGHT
        values[is_undefined] = np.where(is_unbounded, np.copysign(np.inf, far_out), np.nan)
    return values
