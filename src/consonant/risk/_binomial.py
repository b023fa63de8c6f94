"""Thresholds that keep a recall or a precision, except with probability delta.

A row is flagged if its score is at least the threshold. Rows must be independent draws.

Recall. Let q be the highest threshold whose true recall meets the target, so that a positive row
scores above q with probability at most the target. The k-th lowest of N positive scores is too
high only if N − k + 1 of them are above q. That has probability at most
P(Binomial(N, target) ≥ N − k + 1), with equality unless scores tie. So k is the largest for which
this is at most delta.

Precision need not rise with the threshold, so it takes a walk. Fix a start without these rows. Test
it, then each lower score, and stop at the first failure. Call a threshold bad if its true precision
is under the target, and let b be the least upper bound of the bad ones at or below the start. It
does not depend on these rows. Precision is continuous from the left, so at b it is at most the
target. Given how many rows reach b, the positives among them are binomial, and b passes its test
with probability at most delta. A walk that ends at a bad threshold ends at or below b, so it has
tested those very rows, and they passed.

The proof says nothing of thresholds above the start. So if only the start passes, the answer is the
start itself, and not the lowest score that it flags.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import betainc

from .._common.arrays import Array, Integers, last_true
from ..ranking import lowered

_MOST_ROWS = 2**52  # a float holds any count up to this


def binomial_p_value(n_hits: Integers, n_trials: Integers, target: float) -> Array:
    """P(Binomial(n_trials, target) ≥ n_hits), which is small if the true rate is higher."""
    tail = betainc(np.maximum(n_hits, 1), n_trials - n_hits + 1, target)
    return np.where(n_hits > 0, tail, 1.0)


def passes(n_hits: Integers, n_trials: Integers, target: float, delta: float) -> Array:
    """A p-value that equals delta passes, however its last digit was rounded."""
    return np.asarray(lowered(binomial_p_value(n_hits, n_trials, target)) <= delta)


def positives_needed(target: float, delta: float, n_wrong: int = 0) -> int:
    """The fewest hits that pass, beside that many rows that are none."""
    most_too_few = last_true(lambda n: ~passes(n, n + n_wrong, target, delta), 0, _MOST_ROWS)
    return int(most_too_few) + 1


def recall_rank(n_positives: int, recall: float, delta: float) -> int:
    """The k for which the k-th lowest positive score is the threshold; 0 if there is none."""

    def keeps_recall(k: Array) -> Array:
        return passes(n_positives - k + 1, n_positives, recall, delta)

    return int(last_true(keeps_recall, 0, n_positives))


def recall_threshold(positive_scores: Array, recall: float, delta: float) -> float | None:
    """The highest threshold that is shown to keep the recall, if there is any."""
    k = recall_rank(len(positive_scores), recall, delta)
    return float(np.partition(positive_scores, k - 1)[k - 1]) if k else None


@dataclass(frozen=True)
class Flagged:
    """For falling thresholds, how many rows each flags, and how many of those are positive."""

    thresholds: Array
    n_flagged: Array
    n_hits: Array

    @classmethod
    def at(cls, thresholds: Array, scores: Array, is_positive: Array) -> Self:
        n_flagged = _count_reaching(scores, thresholds)
        n_hits = _count_reaching(scores[is_positive], thresholds)
        return cls(thresholds, n_flagged, n_hits)


def _count_reaching(scores: Array, thresholds: Array) -> Array:
    return np.asarray(len(scores) - np.searchsorted(np.sort(scores), thresholds))


def choose_start(scores: Array, is_positive: Array, precision: float) -> float:
    """The threshold that these rows speak for most strongly. They must not be the walk's own."""
    flagged = Flagged.at(np.unique(scores)[::-1], scores, is_positive)
    p_values = binomial_p_value(flagged.n_hits, flagged.n_flagged, precision)
    return float(flagged.thresholds[p_values.argmin()])


def precision_threshold(
    scores: Array, is_positive: Array, start: float, precision: float, delta: float
) -> float | None:
    """The last threshold that passes on the walk down from `start`; None if that one fails."""
    thresholds = np.append(start, np.unique(scores[scores < start])[::-1])
    flagged = Flagged.at(thresholds, scores, is_positive)
    has_passed = passes(flagged.n_hits, flagged.n_flagged, precision, delta)
    n_steps = np.count_nonzero(np.logical_and.accumulate(has_passed))
    return float(thresholds[n_steps - 1]) if n_steps else None
