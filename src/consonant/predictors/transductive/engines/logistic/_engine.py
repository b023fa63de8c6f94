"""Full conformal prediction around `LogisticRegression`, at the optimum that its solver seeks."""

from __future__ import annotations

from functools import cached_property
from typing import Self

import numpy as np
from sklearn.linear_model import LogisticRegression

from ....._common.arrays import CHUNK_CELLS, Array, chunks
from ....._common.messages import progress
from .....data import Matrix, dense, distinct, stack_rows
from .....ranking import Bags, p_value
from .._engine import LabelEngine, NoEngineError, UpdatableEngine
from .._follower import LabelFollower
from ..linear import require_ordinary_size
from ..preprocessing import Moves
from ._bounds import Optimum
from ._candidates import Candidates, OldFit
from ._fit import Problem
from ._ranks import Ranker

# The Hessian has a row and a column for each weight, and takes rows × weights² to form.
_MOST_WEIGHTS = 1000
_MOST_LABELS = 100
_MOST_CELLS = 50_000_000  # rows × (features + labels), of which a few copies are held
_MOST_CELLS_AT_ONCE = 1 << 22
_LEAST_CANDIDATES_AT_ONCE = 16  # with fewer, a product spends its time reading the old rows


class LogisticEngine(LabelEngine, UpdatableEngine):
    """For `InverseProbability`. `start` is weights near the optimum, where the caller has some."""

    name = "logistic"
    features: Array

    def __init__(
        self,
        estimator: LogisticRegression,
        features: Matrix,
        y: Array,
        leave_one_out: bool,
        start: Array | None = None,
    ) -> None:
        _require_size(features, len(distinct(y)), leave_one_out)
        super().__init__(estimator, dense(features), y, leave_one_out)
        # The intercept takes up any shift, and centred columns lose fewer digits.
        self.origin = self.features.mean(axis=0) if estimator.fit_intercept else 0.0
        self.penalty = (2 if len(self.classes) == 2 else 1) / estimator.C
        problem = Problem(
            design=self._design(self.features),
            codes=self.label_codes,
            n_labels=len(self.classes),
            penalties=self._penalties(np.ones((1, self.n_features)))[0],
        )
        self.optimum = Optimum.of(problem, start)
        self.old = OldFit(self.optimum, np.empty(0, dtype=np.intp), np.empty((len(y), 0)))

    @staticmethod
    def score(probabilities: Array, is_own_label: Array) -> Array:
        """1 − p. For the last label that is the sum of the others', and else 1 less its own.

        So each probability counts with a sign of 1, −1 or 0, and one pass adds them up.
        """
        is_last = is_own_label[..., -1, :]
        signs = is_last[..., None, :] - is_own_label[..., :-1, :].astype(float)
        scores: Array = np.einsum("...kn,...kn->...n", probabilities, signs)
        scores += ~is_last
        return scores

    def rebuilt(self, features: Matrix, y: Array) -> Self:
        is_alike = features.shape[1] == self.n_features and len(distinct(y)) == len(self.classes)
        start = self.optimum.weights if is_alike else None
        return type(self)(self.estimator, features, y, self.leave_one_out, start)

    def extended(self, features: Matrix, y: Array) -> Self:
        return self.rebuilt(stack_rows(self.features, dense(features)), np.concatenate([self.y, y]))

    def predict(self, features: Matrix) -> Array:
        logits = self._design(dense(features)) @ self.optimum.weights.T
        return np.asarray(self.classes[np.argmax(logits @ self.optimum.problem.contrasts, axis=1)])

    def p_values(self, features: Matrix, bags: Bags) -> Array:
        return self.moved_p_values(self.old, Moves.none(dense(features)), bags)

    def moved_p_values(self, old: OldFit, moves: Moves, bags: Bags) -> Array:
        """NaN for a candidate whose optimum cannot be found."""
        n_labels = len(self.classes)
        strata = np.broadcast_to(bags.new, (len(moves), n_labels))
        ranker = Ranker(old, self.score, bags.training)
        cells_of_candidate = (n_labels - 1) * max(len(self.y), old.optimum.weights.shape[1])
        cells_wanted = max(_LEAST_CANDIDATES_AT_ONCE * cells_of_candidate, CHUNK_CELLS)
        cells = min(cells_wanted, _MOST_CELLS_AT_ONCE)
        counts = np.empty(strata.size)
        parts = list(chunks(len(counts), cells_of_candidate, cells)) if len(moves) else []
        for part in progress(parts, len(parts), "Computing contours"):
            rows, codes = np.divmod(np.arange(part.start, part.stop), n_labels)
            candidates = self._candidates(moves.take(rows), codes, strata[rows, codes])
            counts[part] = ranker.counts(candidates)
        return p_value(counts.reshape(strata.shape), bags.sizes)

    def _candidates(self, moves: Moves, codes: Array, strata: Array) -> Candidates:
        return Candidates(
            design=self._design(moves.features),
            codes=codes,
            penalties=self._penalties(moves.stretch),
            refill=moves.refill,
            novelty=moves.novelty / np.sqrt(self.penalty),
            strata=strata,
        )

    def _design(self, features: Array) -> Array:
        n_intercepts = int(self.estimator.fit_intercept)
        return np.hstack([features - self.origin, np.ones((len(features), n_intercepts))])

    def _penalties(self, stretch: Array) -> Array:
        """Stretching a column by d is the same fit as dividing its penalty by d²."""
        n_intercepts = int(self.estimator.fit_intercept)
        return np.hstack([self.penalty / stretch**2, np.zeros((len(stretch), n_intercepts))])


class LogisticMarginEngine(LogisticEngine):
    """For `ProbabilityMargin`."""

    @staticmethod
    def score(probabilities: Array, is_own_label: Array) -> Array:
        last = 1 - probabilities.sum(axis=-2, keepdims=True)
        table = np.concatenate([probabilities, last], axis=-2)
        rival = np.where(is_own_label, 0.0, table).max(axis=-2)
        return np.asarray((LogisticEngine.score(probabilities, is_own_label) + rival) / 2)


class LogisticFollower(LabelFollower[LogisticEngine]):
    def p_values(self, moves: Moves, bags: Bags) -> Array:
        return self.engine.moved_p_values(self._old, moves, bags)

    @cached_property
    def _old(self) -> OldFit:
        return OldFit(self.engine.optimum, self.layout.filled, self.layout.gaps)


def _require_size(features: Matrix, n_labels: int, leave_one_out: bool) -> None:
    if leave_one_out:
        raise NoEngineError("LogisticRegression has no engine for leave_one_out")
    if not 2 <= n_labels <= _MOST_LABELS:
        raise NoEngineError(f"the logistic engine takes 2 to {_MOST_LABELS} labels, not {n_labels}")
    n_samples, n_features = features.shape
    n_weights = n_features * (n_labels - 1)
    if n_weights > _MOST_WEIGHTS:
        raise NoEngineError(f"features × (labels − 1) is {n_weights:,}, over {_MOST_WEIGHTS:,}")
    if n_samples * (n_features + n_labels) > _MOST_CELLS:
        raise NoEngineError(f"rows × (features + labels) is over {_MOST_CELLS:,}")
    require_ordinary_size(features)
