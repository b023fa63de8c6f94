"""The loss with each of many candidates, at weights near the optimum on the old rows.

A *position* is a change in the weights, in coordinates where the old Hessian is I. It has one more
entry for each contrast, for the weight of the column that an unseen category would add.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import softmax

from ....._common.arrays import Array
from .._records import Records
from ._bounds import Optimum
from ._fit import Problem


@dataclass(frozen=True)
class OldFit:
    """The old rows as the steps need them. Logits and odds are taken beside the last label's.

    Parameters
    ----------
    optimum : Optimum
        The fit on them.
    filled : array of int of shape (n_filled,)
        The columns in which some have a gap.
    gaps : array of shape (n_samples, n_filled)
        1 for each such gap.
    """

    optimum: Optimum
    filled: Array
    gaps: Array

    @cached_property
    def columns(self) -> Array:
        """The design's, and then the gaps' indicators, each as a row."""
        return np.ascontiguousarray(np.vstack([self.optimum.problem.design.T, self.gaps.T]))

    @cached_property
    def label_sums(self) -> Array:
        """For each label but the last, the sum of `columns` over its rows."""
        return np.asarray(self.optimum.problem.is_own_label[:-1] @ self.columns.T)

    @cached_property
    def probabilities(self) -> Array:
        """Labels × rows, at the optimum."""
        return np.ascontiguousarray(self.optimum.probabilities.T)

    @cached_property
    def to_logits(self) -> Array:
        """From contrasts to the logits of all labels but the last, less the last's."""
        by_label = self.optimum.problem.contrasts.T
        return np.asarray(by_label[:-1] - by_label[-1])


@dataclass(frozen=True)
class Evaluation:
    """At one position for each candidate."""

    gradient: Array
    old_probabilities: Array  # candidates × labels but the last × old rows
    own_probabilities: Array  # candidates × labels
    swing: Array  # at least that of any old row, from the old optimum


@dataclass(frozen=True)
class Candidates(Records):
    """Each is a new row with a label, and what that row does to the preprocessing.

    Parameters
    ----------
    design : array of shape (n_candidates, n_columns)
        The new rows.
    codes : array of int of shape (n_candidates,)
        Their labels.
    penalties : array of shape (n_candidates, n_columns)
        With the stretches taken in.
    refill : array of shape (n_candidates, n_filled)
        How far the old rows' gaps move.
    novelty : array of shape (n_candidates,)
        In units that make the penalty on its weight 1.
    strata : array of int of shape (n_candidates,)
        In which each is ranked.
    """

    design: Array
    codes: Array
    penalties: Array
    refill: Array
    novelty: Array
    strata: Array

    def __len__(self) -> int:
        return len(self.codes)

    def weights_at(self, old: OldFit, positions: Array) -> tuple[Array, Array]:
        """Candidates × contrasts × columns of changes; and the weights of the novelties."""
        whitener = old.optimum.whitener
        changes = positions[:, : len(whitener)] @ whitener.T
        return changes.reshape(len(self), *old.optimum.weights.shape), positions[:, len(whitener) :]

    def first_gradient(self, old: OldFit) -> Array:
        """At the old optimum. Unless gaps move, the old rows' part just offsets the old penalty."""
        optimum = old.optimum
        novel_weights = np.zeros((len(self), len(optimum.weights)))
        if self.refill.any():
            origin = np.pad(novel_weights, [(0, 0), (len(optimum.whitener), 0)])
            return self.evaluate(old, origin).gradient
        errors, _ = self._own_errors(optimum.problem, optimum.weights[None], novel_weights)
        gradient = errors[:, :, None] * self.design[:, None]
        gradient += (self.penalties - optimum.problem.penalties)[:, None] * optimum.weights
        return self._whitened(optimum, gradient, errors, novel_weights)

    def evaluate(self, old: OldFit, positions: Array) -> Evaluation:
        optimum = old.optimum
        n_columns = self.design.shape[1]
        changes, novel_weights = self.weights_at(old, positions)
        weights = optimum.weights + changes

        refill = self.refill[:, None]
        of_gaps = weights[..., old.filled] * refill
        of_columns = old.to_logits @ np.concatenate([changes, of_gaps], axis=2)
        logit_changes = _rows_times(of_columns, old.columns)
        # The last label's logit is the 0 that the others are taken beside.
        largest_rise = logit_changes.max(axis=(1, 2), initial=0)
        largest_fall = -logit_changes.min(axis=(1, 2), initial=0)
        swing = largest_rise + largest_fall
        odds = np.exp(logit_changes, out=logit_changes)
        odds *= old.probabilities[:-1]
        totals = old.probabilities[-1] + odds[:, 0]
        for label in range(1, odds.shape[1]):
            totals += odds[:, label]
        probabilities = np.divide(odds, totals[:, None], out=odds)

        sums = old.to_logits.T @ (_rows_times(probabilities, old.columns.T) - old.label_sums)
        gradient = sums[..., :n_columns]
        gradient[..., old.filled] += sums[..., n_columns:] * refill
        errors, own_probabilities = self._own_errors(optimum.problem, weights, novel_weights)
        gradient += errors[:, :, None] * self.design[:, None] + self.penalties[:, None] * weights
        whitened = self._whitened(optimum, gradient, errors, novel_weights)
        return Evaluation(whitened, probabilities, own_probabilities, swing)

    def problem(self, old: OldFit, candidate: int) -> Problem:
        """All n + 1 rows for one candidate, with the column of its novelty last."""
        given = old.optimum.problem
        design = np.pad(np.vstack([given.design, self.design[candidate]]), [(0, 0), (0, 1)])
        design[:-1, old.filled] += old.gaps * self.refill[candidate]
        design[-1, -1] = self.novelty[candidate]
        codes = np.append(given.codes, self.codes[candidate])
        return Problem(design, codes, given.n_labels, np.append(self.penalties[candidate], 1.0))

    def _own_errors(
        self, problem: Problem, weights: Array, novel_weights: Array
    ) -> tuple[Array, Array]:
        """The gradient of the candidate's loss in its contrasts, and its probabilities."""
        logits = np.sum(weights * self.design[:, None], axis=2)
        logits += novel_weights * self.novelty[:, None]
        probabilities = softmax(logits @ problem.contrasts, axis=1)
        by_label = problem.contrasts.T
        return probabilities @ by_label - by_label[self.codes], probabilities

    def _whitened(
        self, optimum: Optimum, gradient: Array, errors: Array, novel_weights: Array
    ) -> Array:
        of_novelty = errors * self.novelty[:, None] + novel_weights
        return np.hstack([gradient.reshape(len(self), -1) @ optimum.whitener, of_novelty])


def _rows_times(stack: Array, matrix: Array) -> Array:
    """``stack @ matrix`` as one product, which is several times as fast."""
    product = stack.reshape(-1, stack.shape[-1]) @ matrix
    return np.asarray(product.reshape(*stack.shape[:-1], -1))
