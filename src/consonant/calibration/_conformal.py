"""The conformal classifiers inside a `VennAbersClassifier`, which round no probability."""

from __future__ import annotations

import numpy as np

from .._common.arrays import Array
from .._common.protocols import TableLike
from .._common.saved import Saved
from ..predictors import FINE_STEP, CrossClassifier, InductiveClassifier, LabelTallies
from ..ranking import Weights


class ExactInductive(InductiveClassifier):
    _log_odds_step = FINE_STEP
    _most_labels_scored_in_turn = np.inf

    def pairs(self, X: TableLike) -> tuple[Array, Array]:
        [table] = self._uncalibrated(self.score_input(X))
        assert self.tallies_ is not None
        return self.tallies_.pairs(table)

    def _calibrated(self, X: TableLike) -> Array:
        assert self.tallies_ is not None
        return self.tallies_.for_log_loss(self._uncalibrated(X))

    def _lose_probabilities(self) -> None:
        raise ValueError(f"the probabilities would not be exact: {self._why_no_probabilities}")


class ExactCross(CrossClassifier):
    """Only a fold's own rows are exchangeable with a new row under its model, so it keeps those."""

    saved = Saved(fitted=("fold_tallies_",))
    _log_odds_step = FINE_STEP
    _most_labels_scored_in_turn = np.inf

    def pairs(self, X: TableLike) -> tuple[Array, Array]:
        """The least p0 and the greatest p1 of any fold."""
        least: Array = np.ones(())
        greatest: Array = np.zeros(())
        tables = self._uncalibrated(self.score_input(X))
        for table, tallies in zip(tables, self.fold_tallies_, strict=True):
            p0, p1 = tallies.pairs(table)
            least = np.minimum(least, p0)
            greatest = np.maximum(greatest, p1)
        return least, greatest

    def _calibrated(self, X: TableLike) -> Array:
        assert self.tallies_ is not None
        return self.tallies_.for_log_loss(self._uncalibrated(X))

    def _keep_tallies(
        self, scores: Array, codes: Array, weights: Weights, folds: list[Array]
    ) -> None:
        super()._keep_tallies(scores, codes, weights, folds)
        self.fold_tallies_: list[LabelTallies] = [
            self._tallied(scores[rows], codes[rows], weights.take(rows)) for rows in folds
        ]
