"""Limited-memory BFGS for many convex problems at once (Nocedal and Wright, algorithm 7.4).

It starts from the Hessian I, which makes the first steps chord steps. On a long table that is
nearly exact already. On a short one the candidate bends the loss, and the memory learns how.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np

from ....._common.arrays import Array
from .._records import Records

_MEMORY = 8
# A step has gone too far if the slope along it has turned, to this share of what it was.
_OVERSHOOT = 0.7
_SHORTENING_LIMITS = (0.1, 0.5)


@dataclass(frozen=True)
class _Secant(Records):
    """A step and the change in the gradient over it. A weight of 0 leaves it out."""

    step: Array
    change: Array
    weight: Array


@dataclass(frozen=True)
class Descent:
    """Each row is one problem: its last accepted position, and the step to try from there."""

    position: Array
    gradient: Array
    step: Array
    memory: tuple[_Secant, ...] = ()

    @classmethod
    def from_origin(cls, gradient: Array) -> Self:
        """The gradient's squared length is about what the candidate adds to the curvature."""
        curvature = 1 + _dots(gradient, gradient) / 2
        return cls(np.zeros(gradient.shape), gradient, -gradient / curvature)

    @property
    def trial(self) -> Array:
        return np.asarray(self.position + self.step)

    def take(self, rows: Array) -> Self:
        memory = tuple(secant.take(rows) for secant in self.memory)
        return type(self)(self.position[rows], self.gradient[rows], self.step[rows], memory)

    def after(self, gradient: Array) -> Self:
        """Given the gradient at `trial`, which is NaN where it overflowed."""
        slope_before = _dots(self.gradient, self.step)
        slope_after = _dots(gradient, self.step)
        is_accepted = slope_after <= -_OVERSHOOT * slope_before
        rise = slope_after - slope_before
        weight = np.where(is_accepted & (rise > 0), 1 / rise, 0.0)
        gradient = np.where(is_accepted, gradient, self.gradient)
        memory = (*self.memory, _Secant(self.step, gradient - self.gradient, weight))[-_MEMORY:]

        to_level = np.clip(np.nan_to_num(-slope_before / rise), *_SHORTENING_LIMITS)
        step = np.where(
            is_accepted, -_inverse_hessian_times(memory, gradient), to_level * self.step
        )
        return type(self)(np.where(is_accepted, self.trial, self.position), gradient, step, memory)


def _inverse_hessian_times(memory: tuple[_Secant, ...], vectors: Array) -> Array:
    shares = []
    for secant in reversed(memory):
        shares.append(secant.weight * _dots(secant.step, vectors))
        vectors = vectors - shares[-1] * secant.change
    for secant in memory:
        vectors += (shares.pop() - secant.weight * _dots(secant.change, vectors)) * secant.step
    return vectors


def _dots(left: Array, right: Array) -> Array:
    """Row by row, as a column."""
    return np.asarray(np.einsum("ij,ij->i", left, right)[:, None])
