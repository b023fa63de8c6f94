"""Upper expectations on the real line."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..._common.arrays import Array
from .._probes import Function, finite_span, heights, probes_on_steps
from ..contours._numbers import NumericContour
from ..decisions._loss_table import LossTable
from ..decisions._number_losses import NumberLosses
from ..outcomes._number_space import NumberSpace


class _Steps(NamedTuple):
    starts: Array
    ends: Array
    values: Array
    is_whole: bool


def upper_expectation(
    contour: NumericContour, f: Function | None, low: float, high: float
) -> float:
    """One row's Choquet integral: of the supremum of f on the region at α, over α from 0 to 1.

    Draw α uniformly, and put the outcome where f is highest in that region. An event A is then hit
    only if α is below its upper probability, so this distribution is a member. It gives each event
    {f > t} its full upper probability, and a mean is the integral of these, so none does better.

    The contour is a step function, so the integral is a sum. Take the steps from the highest down:
    for α between one's value and the next, the region is the steps taken so far.
    """
    parts = _steps_and_fractions(contour, low, high)
    step_suprema = np.concatenate([_suprema(f, steps) for steps in parts])
    values = np.concatenate([steps.values for steps in parts])
    order = np.argsort(-values, kind="stable")
    region_suprema = np.maximum.accumulate(step_suprema[order])
    masses = -np.diff(values[order], append=0.0)
    has_mass = masses > 0  # so that no infinity is multiplied by 0
    return float(region_suprema[has_mass] @ masses[has_mass])


def loss_table(contour: NumericContour, losses: NumberLosses, low: float, high: float) -> LossTable:
    """One row's losses at the probes of `upper_expectation`, which then stand for all outcomes."""
    parts = _steps_and_fractions(contour, low, high)
    probes, plausibility = np.hstack([_rated_probes(steps) for steps in parts])
    order = np.argsort(plausibility, kind="stable")
    probes = probes[order]
    masses = np.diff(plausibility[order], prepend=0.0)
    table = losses.with_limits(probes)

    # A loss that grows without end says nothing of the losses' usual size out in the tails.
    first, last = finite_span(np.concatenate([parts[0].starts, parts[0].ends]))
    is_central = (first <= probes) & (probes <= last)
    is_finite = np.isfinite(table)
    is_bounded = is_finite.all(axis=1, keepdims=True)
    least, greatest = finite_span(table[is_bounded | is_central])
    return LossTable(masses[None], table[None], np.array([least]), np.array([greatest]))


def _steps_and_fractions(contour: NumericContour, low: float, high: float) -> list[_Steps]:
    space = contour.outcome_space
    parts = [_steps_within(contour, low, high)]
    if space.is_whole and not space.possible.is_whole:
        # The steps leave out the fractions, which all have one value. They are one more step.
        start, end = space.possible.inward(np.array([low]), np.array([high]))
        value = np.atleast_1d(contour(space.some_fraction()))
        parts.append(_Steps(start, end, value, is_whole=False))
    return parts


def _steps_within(contour: NumericContour, low: float, high: float) -> _Steps:
    starts, ends, values = contour.steps()
    bounds = NumberSpace(low, high, contour.outcome_space.is_whole)
    starts, ends = bounds.inward(starts, ends)
    meets = starts <= ends
    if values[meets].max(initial=0) < 1:
        raise ValueError(
            f"the contour reaches 1 only outside the bounds ({low:g}, {high:g}), "
            "so no member lies within them"
        )
    return _Steps(starts[meets], ends[meets], values[meets], bounds.is_whole)


def _suprema(f: Function | None, steps: _Steps) -> Array:
    """The largest value of f found on each step. A monotone or convex f has it at an end."""
    if f is None:
        return steps.ends
    probes, step_of_probe = probes_on_steps(steps.starts, steps.ends, steps.is_whole)
    suprema = np.full(len(steps.starts), -np.inf)
    np.fmax.at(suprema, step_of_probe, heights(f, probes))
    return suprema


def _rated_probes(steps: _Steps) -> Array:
    """Two lines: the probes, and the plausibility of each."""
    probes, step_of_probe = probes_on_steps(steps.starts, steps.ends, steps.is_whole)
    return np.stack([probes, steps.values[step_of_probe]])
