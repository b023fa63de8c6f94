"""A plain shift in columns of numbers.

At each edge, take the share of the new values that lie up to it, less that of the old. From where
that difference is least to where it is greatest runs the stretch that has gained the most rows, and
the gain is Kuiper's statistic. It sees a change of spread as well as one of level.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .._common.arrays import Array
from ._chance import PLAIN_SHIFT, Sizes

# A stretch with one end is easier to read, and is told if it has this much of the greatest gain.
_NEARLY_ALL = 0.8


@dataclass(frozen=True)
class Stretch:
    """The values above one edge and up to another, where None is no end.

    If `start` is the later edge, they are those outside the two.
    """

    column: int
    start: int | None
    stop: int | None
    n_rows: int
    old_share: float


def counts_up_to(values: Array, cuts: Array) -> Array:
    """Edges × columns, from rows × columns. Infinite values count as gaps."""
    counts = np.array([np.count_nonzero(values <= cut, axis=0) for cut in cuts])
    return np.asarray(counts - np.count_nonzero(values == -np.inf, axis=0))


def greatest_gain(old_shares: Array, new_shares: Array) -> Array:
    differences = new_shares - old_shares
    return np.asarray(differences.max(axis=0, initial=0) - differences.min(axis=0, initial=0))


def shifted_stretches(
    old_shares: Array, counts: Array, sizes: Sizes, level: float, is_watched: Array
) -> Iterator[Stretch]:
    """For each column with a shift that is both large and beyond chance, where its rows went."""
    new_shares = counts / np.maximum(sizes.n_new, 1)
    is_large = is_watched & (greatest_gain(old_shares, new_shares) >= PLAIN_SHIFT)
    if not is_large.any():
        return
    # A last edge at infinity, with the shares of 0 that it has as a start, gives open ends.
    n_edges, n_columns = counts.shape
    old = np.vstack([old_shares, np.zeros(n_columns)])
    new = np.vstack([new_shares, np.zeros(n_columns)])
    differences = new - old
    start = differences.argmin(axis=0)
    stop = differences.argmax(axis=0)
    every = np.arange(n_columns)
    gain_above = -differences[start, every]
    gain_below = differences[stop, every]
    enough = np.maximum(_NEARLY_ALL * (gain_above + gain_below), PLAIN_SHIFT)
    start[gain_below >= enough] = n_edges
    stop[gain_above >= enough] = n_edges

    def share_of(shares: Array) -> Array:
        wraps = np.where(stop == n_edges, True, (start > stop) & (start < n_edges))
        return np.clip(shares[stop, every] - shares[start, every] + wraps, 0, 1)

    old_share = share_of(old)
    new_share = share_of(new)
    n_stretches = n_edges * (n_edges + 1)
    is_sure = sizes.log_chance(old_share, new_share) < level - np.log(n_stretches)
    n_rows = np.rint(new_share * sizes.n_new)
    for at in np.flatnonzero(is_large & is_sure):
        first, last = (None if edge == n_edges else int(edge) for edge in (start[at], stop[at]))
        yield Stretch(int(at), first, last, int(n_rows[at]), float(old_share[at]))
