"""Where a classifier's scores are cut, or why they cannot be."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from .._common.arrays import Array
from .._common.saved import Saved
from ._binomial import choose_start, positives_needed, precision_threshold, recall_threshold
from ._rounding import least_tied
from ._targets import Target

# With no training rows, this share of the calibration rows chooses where the walk starts.
_SHARE_FOR_START = 0.25


@dataclass(frozen=True)
class ScoredRows:
    """Independent rows that the model has not seen. `label` and `unit` are for messages."""

    scores: Array
    is_positive: Array
    is_single: bool  # whether the scores are rounded as in single precision
    label: Hashable
    unit: str

    def take(self, rows: Array) -> Self:
        scores = self.scores[rows]
        return type(self)(scores, self.is_positive[rows], self.is_single, self.label, self.unit)


@dataclass
class Cut:
    """`least_flagged` is the threshold, less what rounding may take from a score.

    It is None if no row is flagged, since even an infinite threshold can be reached.
    """

    saved: ClassVar[Saved] = Saved()

    threshold: float
    least_flagged: float | None
    shortfall: str | None = None

    def flags(self, scores: Array) -> Array:
        if self.least_flagged is None:
            return np.zeros(len(scores), dtype=bool)
        return np.asarray(scores >= self.least_flagged)


def cut_for_recall(rows: ScoredRows, target: Target) -> Cut:
    threshold = recall_threshold(rows.scores[rows.is_positive], target.level, target.delta)
    if threshold is None:
        return Cut(-np.inf, -np.inf, target.shortfall(_too_few(rows, target)))
    return Cut(threshold, float(least_tied(threshold, rows.is_single)))


def cut_for_precision(
    rows: ScoredRows, target: Target, start: float | None, random: np.random.RandomState
) -> Cut:
    """`start` must owe nothing to these rows. Without one, some of them are spent to choose it."""
    if start is None:
        n_samples = len(rows.scores)
        n_choosing = int(np.ceil(_SHARE_FOR_START * n_samples))
        choosing, testing = np.split(random.permutation(n_samples), [n_choosing])
        start = choose_start(rows.scores[choosing], rows.is_positive[choosing], target.level)
        rows = rows.take(testing)
    scores = rows.scores
    threshold = precision_threshold(scores, rows.is_positive, start, target.level, target.delta)
    if threshold is None:
        return Cut(np.inf, None, target.shortfall(_why_start_failed(rows, target, start)))
    # The margin for rounding stops above the next score, whose rows did not pass.
    next_score = scores[scores < threshold].max(initial=-np.inf)
    least_passed = min(threshold, float(np.nextafter(next_score, np.inf)))
    return Cut(threshold, max(float(least_tied(threshold, rows.is_single)), least_passed))


def _too_few(rows: ScoredRows, target: Target) -> str:
    n_needed = positives_needed(target.level, target.delta)
    return (
        f"it takes at least {n_needed:,} calibration {rows.unit} that are {rows.label!r}, and"
        f" {np.count_nonzero(rows.is_positive):,} could be tested"
    )


def _why_start_failed(rows: ScoredRows, target: Target, start: float) -> str:
    n_needed = positives_needed(target.level, target.delta)
    if np.count_nonzero(rows.is_positive) < n_needed:
        return _too_few(rows, target)
    are_hits = rows.is_positive[rows.scores >= start]
    n_hits = int(np.count_nonzero(are_hits))
    n_wrong = len(are_hits) - n_hits
    return (
        f"the most promising one flags {n_hits:,} calibration {rows.unit} that are {rows.label!r}"
        f" and {n_wrong:,} besides, and beside that many it takes"
        f" {positives_needed(target.level, target.delta, n_wrong):,}. Ask for less, or give more"
        f" {rows.unit} or a better model"
    )
