"""The share of a row's labels that a threshold misses, as conformal risk control bounds it.

A row's loss L(t) is the share of its labels that score below t, or 0 if it has none. Take the
largest t with (1 + ΣL(t)) / (n + 1) ≤ a, over n calibration rows. The 1 is the most that a new row
could add, so t is no higher than the threshold that all n + 1 rows would give with no such margin.
That one treats them alike and keeps their mean loss within a, so a new row's expected loss is too.

ΣL(t) is the weight of the true labels that score below t, where each weighs 1 / its row's number of
labels. So a score p reaches that largest t just when (1 + the weight at or below p) / (n + 1) > a.
The left side is the label's plausibility. It counts ties, which the loss at p does not.
"""

from __future__ import annotations

from typing import Self

import numpy as np

from .._common.arrays import Array
from .._common.saved import Saved
from ..data import groups_or_rows
from ..ranking import exceeds, p_value
from ._rounding import least_tied

# Thirds and sevenths do not add up exactly. Rounded to this, a share that equals a level ties it.
_DECIMALS = 12


class MissedShare:
    """Plausibility as a step function of the score.

    `scores` are the distinct ones of the true labels, rising. `steps` has one more entry: first for
    any score below them all, and then from each of them on.
    """

    saved = Saved()

    def __init__(self, scores: Array, steps: Array, is_single: bool) -> None:
        self.scores = scores
        self.steps = steps
        self.is_single = is_single

    @classmethod
    def of(
        cls, scores: Array, rows: Array, groups: Array | None, n_samples: int, is_single: bool
    ) -> Self:
        """From each true label's score and row. A group's loss is the mean of its rows'."""
        codes = groups_or_rows(groups, n_samples)
        group_sizes = np.bincount(codes)
        n_labels = np.bincount(rows, minlength=n_samples)
        weights = 1 / (n_labels * group_sizes[codes])[rows]
        order = np.argsort(scores)
        rising = scores[order]
        # In extended precision where there is any, so that millions of terms keep their decimals.
        totals = np.cumsum(weights[order], dtype=np.longdouble).astype(float)
        is_last_of_ties = rising != np.append(rising[1:], np.nan)
        steps = p_value(np.append(0.0, totals[is_last_of_ties]), len(group_sizes))
        return cls(rising[is_last_of_ties], steps.round(_DECIMALS), is_single)

    def plausibility(self, scores: Array) -> Array:
        n_reached = np.searchsorted(least_tied(self.scores, self.is_single), scores, side="right")
        return np.asarray(self.steps[n_reached])

    def threshold(self, miss_rate: float) -> float:
        """The least score whose plausibility exceeds the rate; infinite if all do, or none."""
        n_within = np.count_nonzero(~exceeds(self.steps, miss_rate))
        return float(np.concatenate([[-np.inf], self.scores, [np.inf]])[n_within])
