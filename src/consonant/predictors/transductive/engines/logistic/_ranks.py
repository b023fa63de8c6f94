"""Stepping toward each candidate's optimum, only until its rank is beyond doubt."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....._common.arrays import Array
from ....._common.rounding import EPSILON
from .....ranking import Strata, lowered
from .._engine import NoEngineError
from ._bounds import distance_to_optimum
from ._candidates import Candidates, Evaluation, OldFit
from ._descent import Descent

# From the probabilities of all labels but the last, and a mask of the own label; both have the
# labels on their last axis but one.
ScoreRule = Callable[[Array, Array], Array]

_MOST_STEPS = 60  # after which Newton's method takes over
_SCORE_NOISE = 32 * EPSILON  # a score is 1 less something, so it is only as exact as 1 is
_LEAST_SWING = 1e-13  # for the rounding in the logits
# Within this swing so few rows are in doubt that it pays to see whether they repeat the candidate.
_NEARLY_SETTLED = 1e-3


@dataclass(frozen=True)
class Ranker:
    """Counts the old rows in a candidate's bag that score at least what it does."""

    old: OldFit
    score: ScoreRule
    strata: Strata

    def counts(self, candidates: Candidates) -> Array:
        """NaN for a candidate whose optimum cannot be found."""
        counts = np.full(len(candidates), np.nan)
        rows = np.arange(len(candidates))
        unsettled = candidates
        descent = Descent.from_origin(candidates.first_gradient(self.old))
        # A step that is far too long overflows. It settles nothing, and is then shortened.
        with np.errstate(all="ignore"):
            for _ in range(_MOST_STEPS):
                evaluation = unsettled.evaluate(self.old, descent.trial)
                counts[rows] = self._settled_counts(unsettled, evaluation)
                going_on = np.flatnonzero(np.isnan(counts[rows]))
                if not len(going_on):
                    return counts
                rows = rows[going_on]
                unsettled = unsettled.take(going_on)
                descent = descent.take(going_on).after(evaluation.gradient[going_on])

        changes, novel_weights = unsettled.weights_at(self.old, descent.position)
        starts = np.dstack([self.old.optimum.weights + changes, novel_weights])
        for place, row in enumerate(rows):
            with suppress(NoEngineError):
                counts[row] = self._count_by_newton(unsettled, place, starts[place])
        return counts

    def _settled_counts(self, candidates: Candidates, evaluation: Evaluation) -> Array:
        """NaN where some old row could still end up on either side of the candidate."""
        swing = self._remaining_swing(candidates, evaluation)
        problem = self.old.optimum.problem
        is_own_label = candidates.codes[:, None] == np.arange(problem.n_labels)
        own = self.score(evaluation.own_probabilities[:, :-1, None], is_own_label[..., None])
        scores = self.score(evaluation.old_probabilities, problem.is_own_label)
        if np.ndim(self.strata.codes):
            scores[candidates.strata[:, None] != self.strata.codes] = np.nan

        factor = np.exp(swing + _LEAST_SWING)[:, None]
        is_sure = scores >= lowered(own * factor, _SCORE_NOISE)
        may_count = scores >= lowered(own / factor, _SCORE_NOISE)
        counts = np.count_nonzero(may_count, axis=1)
        n_in_doubt = counts - np.count_nonzero(is_sure, axis=1)

        near = np.flatnonzero((n_in_doubt > 0) & (swing < _NEARLY_SETTLED))
        if len(near):
            is_in_doubt = may_count[near] & ~is_sure[near]
            n_in_doubt[near] -= self._count_repeats(candidates.take(near), is_in_doubt)
        return np.where((n_in_doubt == 0) & np.isfinite(factor[:, 0]), counts, np.nan)

    def _remaining_swing(self, candidates: Candidates, evaluation: Evaluation) -> Array:
        """How far an old row and the candidate may yet swing, together; see `_bounds`."""
        optimum = self.old.optimum
        of_refills = np.abs(candidates.refill) * optimum.column_sensitivity[self.old.filled]
        old_sensitivity = optimum.largest_sensitivity + of_refills.sum(axis=1)
        own_sensitivity = optimum.sensitivity(candidates.design) + np.sqrt(2) * candidates.novelty

        is_penalised = optimum.problem.penalties > 0
        shares = candidates.penalties[:, is_penalised] / optimum.problem.penalties[is_penalised]
        root_curvature = np.sqrt(shares.min(axis=1, initial=1)) - of_refills @ self._gap_weights
        curvature = np.maximum(root_curvature, 0) ** 2 * np.exp(-evaluation.swing)

        gradient_norm = np.linalg.norm(evaluation.gradient, axis=1)
        distance = distance_to_optimum(gradient_norm, curvature, old_sensitivity)
        return np.asarray((old_sensitivity + own_sensitivity) * distance)

    @cached_property
    def _gap_weights(self) -> Array:
        return np.asarray(np.sqrt(self.old.gaps.sum(axis=0)) / 2)

    def _count_repeats(self, candidates: Candidates, is_in_doubt: Array) -> Array:
        """An old row with the candidate's features and label ties with it, at any weights."""
        problem = self.old.optimum.problem
        new, old = np.nonzero(is_in_doubt)
        is_repeat = (problem.design[old] == candidates.design[new]).all(axis=1)
        is_repeat &= problem.codes[old] == candidates.codes[new]
        is_repeat &= ~(self.old.gaps[old] * candidates.refill[new]).any(axis=1)
        is_repeat &= candidates.novelty[new] == 0
        return np.bincount(new[is_repeat], minlength=len(candidates))

    def _count_by_newton(self, candidates: Candidates, row: int, start: Array) -> int:
        problem = candidates.problem(self.old, row)
        weights = problem.solve(start)
        probabilities = np.exp(problem.log_probabilities(weights)).T
        scores = self.score(probabilities[:-1], problem.is_own_label)
        is_in_bag = self.strata.codes == candidates.strata[row]
        return int(np.count_nonzero(is_in_bag & (scores[:-1] >= lowered(scores[-1], _SCORE_NOISE))))
