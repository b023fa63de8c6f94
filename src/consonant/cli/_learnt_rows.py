"""Noticing that a table of new rows opens with the table that the model was fitted on.

Coverage on those rows flatters the model. Its file keeps one checksum of them: the sum of their
hashes. So a running sum finds them, also where newer rows have been added at the end.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._common.arrays import Array
from ..data import RowHashes
from ..predictors import InductiveClassifier, InductiveRegressor, JointRegressor, Predictor
from ..tables import Notes
from ._later_rows import calibrated_part

TRAINING_TABLE_AGAIN = "the training table again"  # the topic of a note


@dataclass
class LearntRows:
    """`n_rows` is how many of the first rows with an outcome are that table, and else 0."""

    n_rows: int = 0
    _n_seen: int = 0
    _checksum: int = 0

    def observe(self, predictor: Predictor, X: pd.DataFrame, y: Array) -> None:
        inner = calibrated_part(predictor)
        if not isinstance(inner, InductiveClassifier | InductiveRegressor | JointRegressor):
            return
        if self.n_rows or inner.fit_checksum_ is None:
            return
        hashes = RowHashes.of(predictor.score_input(X), y).whole
        running = np.uint64(self._checksum) + np.cumsum(hashes)
        matches = np.flatnonzero(running == np.uint64(inner.fit_checksum_))
        if len(matches):
            self.n_rows = self._n_seen + int(matches[0]) + 1
        self._n_seen += len(y)
        self._checksum = int(running[-1])

    def include(self, other: LearntRows) -> None:
        self.n_rows = max(self.n_rows, other.n_rows)

    def note(self, notes: Notes) -> None:
        if self.n_rows:
            notes.add(
                f"warning: {self}, so it fits them better than it will new rows",
                topic=TRAINING_TABLE_AGAIN,
            )

    def __str__(self) -> str:
        return (
            f"the first {self.n_rows:,} rows with an outcome are those that the model learnt from"
        )
