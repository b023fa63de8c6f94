"""Warnings about a threshold that keeps its promise, but perhaps for the wrong label."""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np

from .._common.arrays import Array
from .._common.messages import warn
from ..data import RANK_VARIANCE

_CLEARLY = 5  # standard errors
_WORDS_FOR_YES = ("1", "positive", "t", "true", "y", "yes")


def warn_if_commoner(label: Hashable, is_positive: Array) -> None:
    """For a label that is positive only because it sorts last. Most often the rare one is meant."""
    if not isinstance(label, str) or label.lower() in _WORDS_FOR_YES:
        return
    if is_positive.mean() > 1 / 2:
        warn(
            f"{label!r} is taken as the positive label, since it sorts last, but it is the commoner"
            " one: say which you mean with pos_label="
        )


def warn_if_backwards(label: Hashable, scores: Array, is_positive: Array) -> None:
    """Warn if the positive rows rank lower than chance explains."""
    n_positives = np.count_nonzero(is_positive)
    if n_positives in (0, len(scores)):
        return
    _, codes, counts = np.unique(scores, return_inverse=True, return_counts=True)
    ranks = (np.cumsum(counts) - counts / 2)[codes] / len(scores)
    standard_error = np.sqrt(RANK_VARIANCE * (1 - is_positive.mean()) / n_positives)
    if ranks[is_positive].mean() < 1 / 2 - _CLEARLY * standard_error:
        warn(
            f"rows are less often {label!r} where the score is higher, so the threshold is of"
            " little use: are the scores the other label's?"
        )
