"""How far weights may be from the optimum, and so each row's score from its final value.

Measure weights in the norm of H, the Hessian at the optimum on the old rows. Call the range of a
change in a row's logits its *swing*. Two facts are needed.

1. A swing of s multiplies each probability by a factor within e^±s. So it multiplies by such a
   factor any sum of them, as a score is; and the row's Hessian, which is their covariance.
2. By Cauchy–Schwarz, moving the weights by t gives row i a swing of at most R_i t. R_i is its
   *sensitivity*, and R the largest among the old rows.

Let the weights have come so far that no old row has swung by more than r. At a further distance s,
the curvature is then at least m e^(−R s), with m = e^−r. The candidate's own loss is convex, and
only adds to it. If the optimum is t away, the gradient g must have been used up on the way there:

    |g| ≥ ∫₀ᵗ m e^(−R s) ds = m (1 − e^(−R t)) / R,    so    t ≤ −log(1 − R |g| / m) / R.

Row i's score is therefore within a factor of e^(R_i t) of its final value.

**Behind a scaler**, the penalty is divided by the squared stretch, and gaps move. A stretch of d
leaves at least 1 / d of the square root of the curvature. A refill of δ in column j adds δ times a
unit vector to some rows. That adds |δ| times the vector's sensitivity to theirs. As a covariance of
contrasts is at most 1/2, it takes at most |δ| √(gaps) / 2 times as much from the root of the
curvature. The column of a novelty is the candidate's alone, and its penalty is its curvature.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ....._common.arrays import Array
from ....._common.rounding import EPSILON
from .._engine import NoEngineError
from ..linear import LARGEST_ERROR, triangular_inverse
from ._fit import Problem, upper_factor


@dataclass(frozen=True)
class Optimum:
    """The fit on the old rows. With W the whitener, H⁻¹ = W Wᵀ."""

    problem: Problem
    weights: Array
    probabilities: Array
    whitener: Array

    @classmethod
    def of(cls, problem: Problem, start: Array | None = None) -> Self:
        weights = problem.solve(start)
        probabilities = np.exp(problem.log_probabilities(weights))
        hessian = problem.hessian(probabilities)
        whitener = triangular_inverse(upper_factor(hessian))
        condition = np.diag(hessian) @ np.einsum("ij,ij->i", whitener, whitener)
        if not EPSILON * condition < LARGEST_ERROR:
            raise NoEngineError("the columns are too nearly collinear: scale them, or lower C")
        return cls(problem, weights, probabilities, whitener)

    @cached_property
    def largest_sensitivity(self) -> float:
        """R."""
        return float(self.sensitivity(self.problem.design).max())

    @cached_property
    def column_sensitivity(self) -> Array:
        """That of the unit vector in each column."""
        return np.asarray(np.sqrt(2 * np.diag(self._summed_inverse)))

    def sensitivity(self, design: Array) -> Array:
        """A swing is at most √2 times the length of the change in the contrasts."""
        squares = np.einsum("ij,ij->i", design @ self._summed_inverse, design)
        return np.asarray(np.sqrt(2 * np.maximum(squares, 0)))

    @cached_property
    def _summed_inverse(self) -> Array:
        """The sum of the blocks of H⁻¹ that belong to one contrast each."""
        by_contrast = self.whitener.reshape(*self.weights.shape, -1)
        return np.asarray(sum(rows @ rows.T for rows in by_contrast))


def distance_to_optimum(gradient_norm: Array, curvature: Array, sensitivity: Array) -> Array:
    """t, from |g|, m and R. It is infinite where the gradient is too large to say."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        if_even = gradient_norm / curvature
        used = sensitivity * if_even
        # −log(1 − u) ≤ u / (1 − u), which also holds where R is 0.
        return np.where(used < 1, if_even / (1 - used), np.inf)
