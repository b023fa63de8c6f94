"""Scores of a value against a bag of others, with no features."""

from typing import Any, Self

import numpy as np

from .._common.arrays import Array
from .._common.labels import as_labels, distinct, positions
from .._common.rows import count_rows
from ._base import ClassNC, RegrNC
from ._summaries import Band, Summary


class InverseFrequency(ClassNC):
    """1 minus the label's share of the bag. X is ignored.

    In `transduce`, the bag holds the candidate too, which makes the score symmetric.

    Examples
    --------
    >>> InverseFrequency()(["A", "B", "B", "B"], "A")
    0.75
    """

    def __call__(self, others: Any, value: Any) -> float:
        """The score as a function ``psi(others, value)``."""
        return float(1 - np.mean(as_labels(others) == value))

    def fit(self, X: Any, y: Any) -> Self:
        """Count the labels."""
        self.classes_ = distinct(y)
        self.shares_ = np.bincount(positions(self.classes_, y)) / len(y)
        return self

    def label_scores(self, X: Any, labels: Array) -> Array:
        shares = np.append(self.shares_, 0.0)[positions(self.classes_, labels)]
        return np.tile(1 - shares, (count_rows(X), 1))


class MeanDistance(RegrNC):
    """The distance from the mean of the bag. X is ignored.

    Examples
    --------
    >>> MeanDistance()([1, 2, 3], 7)
    5.0
    """

    def __call__(self, others: Any, value: Any) -> float:
        """The score as a function ``psi(others, value)``."""
        return float(abs(np.mean(others) - value))

    def fit(self, X: Any, y: Any) -> Self:
        """Find the mean."""
        self.mean_ = float(np.mean(np.sort(y)))
        return self

    def summarise(self, X: Any) -> Summary:
        return Band.around(np.full(count_rows(X), self.mean_))
