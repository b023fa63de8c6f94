"""Penalised logistic regression, solved to the last digits.

With K labels, scikit-learn has a logit for each, and penalises all their weights. Adding one vector
to them all changes no probability, so at the optimum they sum to 0. They are therefore kept in an
orthonormal basis of the K − 1 *contrasts*, where the optimum is unique. For two labels scikit-learn
has the weights of the logits' difference. Those are √2 times ours, which doubles the penalty.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import helmert
from scipy.special import log_softmax

from ....._common.arrays import Array, chunks
from .._engine import NoEngineError

_PRODUCT_CELLS = 1 << 20
_ALL_BUT_CERTAIN = 1 - 1e-12
_MOST_STEPS = 200
_MOST_HALVINGS = 60
# The Newton decrement squared is about twice the loss that is still to be gained. Under this it is
# lost in the loss's rounding, and full steps converge quadratically.
_NEARLY_THERE = 1e-8
_FINAL_STEPS = 2
_SUFFICIENT_DECREASE = 1e-4  # Armijo's constant


@dataclass(frozen=True)
class Problem:
    """Minimise the sum of the log losses, and half of each weight squared times its penalty.

    Parameters
    ----------
    design : array of shape (n_samples, n_columns)
        The features, and a column of ones if there is an intercept.
    codes : array of int of shape (n_samples,)
        Each row's label. Every one of the `n_labels` occurs.
    n_labels : int
        At least 2.
    penalties : array of shape (n_columns,)
        0 for the intercept.
    """

    design: Array
    codes: Array
    n_labels: int
    penalties: Array

    @cached_property
    def contrasts(self) -> Array:
        """Contrasts × labels."""
        return np.asarray(helmert(self.n_labels))

    @cached_property
    def is_own_label(self) -> Array:
        """Labels × rows."""
        return np.asarray(np.arange(self.n_labels)[:, None] == self.codes)

    def log_probabilities(self, weights: Array) -> Array:
        """Rows × labels, from weights of contrasts × columns."""
        return np.asarray(log_softmax(self.design @ weights.T @ self.contrasts, axis=1))

    def loss(self, weights: Array) -> float:
        own = self.log_probabilities(weights)[np.arange(len(self.codes)), self.codes]
        return float(np.sum(self.penalties * weights**2) / 2 - own.sum())

    def gradient(self, weights: Array, probabilities: Array) -> Array:
        errors = probabilities @ self.contrasts.T - self.contrasts.T[self.codes]
        return np.asarray(errors.T @ self.design + self.penalties * weights)

    def hessian(self, probabilities: Array) -> Array:
        """For the flattened weights.

        A row's own is its outer product times the covariance of the contrasts under its
        probabilities: the mean of their products, less the product of their means.
        """
        # That difference is only rounding where one label is all but certain. Leaving such a row
        # out can only lower the curvature, which every bound allows.
        is_uncertain = probabilities.max(axis=1) < _ALL_BUT_CERTAIN
        probabilities = probabilities * is_uncertain[:, None]
        design = self.design
        n_contrasts = self.n_labels - 1
        n_weights = n_contrasts * design.shape[1]
        by_label = np.array([(design.T * column) @ design for column in probabilities.T])
        products = self.contrasts[:, None] * self.contrasts
        blocks = np.tensordot(products, by_label, axes=1).transpose(0, 2, 1, 3)
        hessian: Array = blocks.reshape(n_weights, n_weights)
        means = probabilities @ self.contrasts.T
        for part in chunks(len(design), n_weights, _PRODUCT_CELLS):
            rows = (means[part, :, None] * design[part, None]).reshape(-1, n_weights)
            hessian -= rows.T @ rows
        hessian[np.diag_indices_from(hessian)] += np.tile(self.penalties, n_contrasts)
        return hessian

    def solve(self, start: Array | None = None) -> Array:
        """The optimal weights, by Newton's method with backtracking."""
        weights = np.zeros((self.n_labels - 1, self.design.shape[1])) if start is None else start
        final_steps = 0
        for _ in range(_MOST_STEPS):
            step, decrement = self._newton_step(weights)
            if decrement < _NEARLY_THERE:
                final_steps += 1
            else:
                step = self._shortened(weights, step, decrement)
            weights = weights + step
            if final_steps == _FINAL_STEPS:
                return weights
        raise NoEngineError("Newton's method does not converge: scale the features, or lower C")

    def _newton_step(self, weights: Array) -> tuple[Array, float]:
        probabilities = np.exp(self.log_probabilities(weights))
        gradient = self.gradient(weights, probabilities).ravel()
        hessian = self.hessian(probabilities)
        upper_factor(hessian)  # to be sure that the step leads downhill
        step = -np.linalg.solve(hessian, gradient)
        return step.reshape(weights.shape), float(-gradient @ step)

    def _shortened(self, weights: Array, step: Array, decrement: float) -> Array:
        loss = self.loss(weights)
        length = 1.0
        for _ in range(_MOST_HALVINGS):
            loss_to_beat = loss - _SUFFICIENT_DECREASE * length * decrement
            if self.loss(weights + length * step) <= loss_to_beat:
                break
            length /= 2
        return length * step


def upper_factor(hessian: Array) -> Array:
    """Cholesky's. Raises NoEngineError if rounding has left a direction without curvature."""
    try:
        return np.asarray(np.linalg.cholesky(hessian).T)
    except np.linalg.LinAlgError:
        raise NoEngineError("the loss is too flat: scale the features, or lower C") from None
