"""The action whose worst loss over a region of numbers is least.

If the region holds the outcome, no action's loss exceeds its worst loss over the region. So the
bound fails only when the region misses, however the action was chosen.

A quasi-convex loss, such as a monotone or a convex one, is at its worst at an end of each piece.
The ends are always tried, so it is exact. The points between them are for any other loss.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from ..._common.arrays import Array, chunks, positions_by_code
from ..._common.intervals import Intervals
from ..._common.messages import warn
from .._probes import heights, probes_on_steps, tail_distances
from ..outcomes._number_space import NumberSpace
from ..outcomes._regions import NumericRegion
from ._actions import least
from ._number_losses import NumberLosses
from ._results import BoundedDecision, bounded_decision

# The rows of some pieces, and pieces × probes.
Block: TypeAlias = tuple[Array, Array]

# The probes across a piece, and in each of its tails. It is odd, so that the middle is among them.
_N_PROBES = 501
# In a run of up to this many whole numbers, every one is tried.
_MOST_ENUMERATED = 2000


def decide_on_numbers(
    region: NumericRegion, prediction: Array, space: NumberSpace, losses: NumberLosses
) -> BoundedDecision:
    """`prediction` has each row's point prediction, which stands in for an empty region."""
    shape = (region.n_samples, len(losses.actions))
    worst_loss = np.full(shape, -np.inf)
    total_loss = np.zeros(shape)
    pieces = _never_empty(region.on_line(), prediction)
    for rows, probes in _probe_blocks(pieces, prediction, _is_whole(region, space)):
        for action, loss in enumerate(losses.functions):
            values = heights(loss, probes.ravel()).reshape(probes.shape)
            np.maximum.at(worst_loss[:, action], rows, np.fmax.reduce(values, axis=1))
            with np.errstate(all="ignore"):
                totals = values.sum(axis=1, where=np.isfinite(probes))
                np.add.at(total_loss[:, action], rows, totals)

    is_best = least(worst_loss)
    tied = np.flatnonzero(is_best.sum(axis=1) > 1)
    if len(tied):
        at_prediction = losses.with_limits(prediction[tied]).T
        totals = np.where(np.isnan(total_loss[tied]), np.inf, total_loss[tied])
        is_best[tied] = least(at_prediction, totals, among=is_best[tied])
    if (is_best.sum(axis=1) > 1).any():
        is_best = least(np.broadcast_to(_count_dominators(losses, space), shape), among=is_best)
    _warn_of_infinite_bounds(worst_loss)
    return bounded_decision(losses.actions, worst_loss, is_best, region)


def _never_empty(pieces: Intervals, prediction: Array) -> Intervals:
    points = Intervals.one(prediction, prediction).take(pieces.is_empty)
    return Intervals.assembled(len(pieces), [(slice(None), pieces), (pieces.is_empty, points)])


def _is_whole(region: NumericRegion, space: NumberSpace) -> Array:
    """For each row. Where it was only learnt that outcomes are whole, a region may hold more."""
    if not space.is_whole:
        return np.zeros(region.n_samples, dtype=bool)
    return ~np.atleast_1d(region.contains(space.some_fraction()))


def _probe_blocks(pieces: Intervals, prediction: Array, is_whole: Array) -> Iterator[Block]:
    """Every row's probes, a few at a time. They do not depend on the other rows."""
    rows, columns = np.nonzero(~np.isnan(pieces.low))
    low = pieces.low[rows, columns]
    high = pieces.high[rows, columns]
    # An unbounded piece is cut at the prediction, into a finite part and tails.
    cut = np.clip(prediction[rows], low, high)
    first = np.where(np.isfinite(low), low, cut)
    last = np.where(np.isfinite(high), high, cut)
    width = last - first

    def block(picked: Array, probes: Array) -> Block:
        to_round = is_whole[rows[picked]]
        probes[to_round] = np.round(probes[to_round])
        return rows[picked], probes

    is_enumerated = is_whole[rows] & (width < _MOST_ENUMERATED)
    counts = np.where(is_enumerated, width + 1, _N_PROBES).astype(int)
    for count, alike in positions_by_code(counts):
        for picked in _in_chunks(alike, count):
            probes = first[picked, None] + width[picked, None] * np.linspace(0, 1, count)
            probes[:, -1] = last[picked]  # which the sum may miss by rounding
            yield block(picked, probes)

    distances = np.append(tail_distances(_N_PROBES), np.inf)
    unit = np.where(width > 0, width, 1.0)
    for direction, start, end in [(-1, first, low), (1, last, high)]:
        for picked in _in_chunks(np.flatnonzero(np.isinf(end)), len(distances)):
            yield block(picked, start[picked, None] + direction * unit[picked, None] * distances)


def _in_chunks(pieces: Array, n_probes: int) -> list[Array]:
    return [pieces[part] for part in chunks(len(pieces), n_probes)] if len(pieces) else []


def _count_dominators(losses: NumberLosses, space: NumberSpace) -> Array:
    """For each action, how many others are nowhere worse and somewhere better, on all outcomes.

    An action's dominators dominate all that it does, so the least count is of an undominated one.
    """
    first, last = space.inward(np.array([-np.inf]), np.array([np.inf]))
    probes, _ = probes_on_steps(first, last, space.is_whole)
    try:
        table = losses.with_limits(probes)
    except ValueError:  # a loss need not be defined outside the region
        return np.zeros(len(losses.actions))
    dominators = [(table <= loss).all(axis=1) & (table < loss).any(axis=1) for loss in table]
    return np.asarray(np.sum(dominators, axis=1), dtype=float)


def _warn_of_infinite_bounds(worst_loss: Array) -> None:
    n_unbounded = np.count_nonzero(worst_loss.min(axis=1) == np.inf)
    if n_unbounded:
        warn(
            f"every action's worst loss is infinite in {n_unbounded:,} of {len(worst_loss):,} "
            "rows, so the action there is the best at the point prediction; for a finite bound, "
            "give the regressor bounds=, or add an action whose loss is bounded"
        )
