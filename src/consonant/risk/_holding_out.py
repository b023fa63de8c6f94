"""Which rows train the model, which choose the walk's start, and which test a threshold."""

from __future__ import annotations

import numpy as np

from .._common.arrays import Array
from ..data import Fold

# However few the positive rows are, the model keeps this share of them to learn from.
_LEAST_SHARE_TO_TRAIN = 1 / 3


def with_enough_positives(
    fold: Fold, is_positive: Array, n_needed: int, random: np.random.RandomState
) -> Fold:
    """Hold out more positive rows, if that makes a threshold for recall possible.

    The choice reads nothing but the labels, so the held-out positives are still independent draws
    from the positive rows, which is all that recall needs.
    """
    n_lacking = n_needed - np.count_nonzero(is_positive[fold.held])
    most_to_spare = (1 - _LEAST_SHARE_TO_TRAIN) * np.count_nonzero(is_positive)
    if n_lacking <= 0 or n_needed > most_to_spare:
        return fold
    candidates = fold.train[is_positive[fold.train]]
    moved = random.choice(candidates, n_lacking, replace=False)
    return Fold(np.union1d(fold.held, moved), fold.n_samples)


def one_row_a_group(groups: Array | None, n_samples: int, random: np.random.RandomState) -> Array:
    """The positions of rows that are independent, as a binomial test needs them to be."""
    if groups is None:
        return np.arange(n_samples)
    order = random.permutation(n_samples)
    _, first = np.unique(groups[order], return_index=True)
    return np.asarray(order[first])
