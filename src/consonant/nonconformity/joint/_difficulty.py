"""How hard each row is, as a factor on the size of its joint region."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..._common.arrays import Array
from ..._common.protocols import TableLike
from ...data import Matrix, TableEncoder, append_features, take_rows
from ...learners import QuantileForest

# These are tuning, which benchmarks/joint.py measures. None affects coverage.
_GROUPS_PER_LEAF = 10
_SHARE_TRIED = 0.5  # of the columns, at a split
_POWERS = np.linspace(0, 1, 5)
_LEAST_SHARE_OF_MEAN = 0.05
_LARGEST_SAMPLE = 10_000  # it bounds the forest's time, and its size on disk
_MEDIAN = np.array([[0.5]])  # a forest must be asked for some quantile


@dataclass(frozen=True)
class Difficulty:
    """The mean distance of the training rows that are like a row, raised to a power.

    Parameters
    ----------
    encoder : TableEncoder
        For the features.
    forest : QuantileForest
        Grown on the features and the predictions. Its errors are distances, with the mean 1.
    power : float
        From 0, if like rows tell nothing, to 1.
    """

    encoder: TableEncoder
    forest: QuantileForest
    power: float

    @classmethod
    def learnt(
        cls, X: TableLike, predictions: Array, distances: Array, groups: Array, alpha: float
    ) -> tuple[Self, Array]:
        """Also gives the training rows' own scales, each found without its group."""
        relative = distances / (distances.mean() or 1.0)
        # The rows that grow the forest come first, so that a position means the same in both.
        order = np.random.default_rng(0).permutation(len(relative))
        sample = order[:_LARGEST_SAMPLE]
        encoder = TableEncoder(ordinal=True).fit(take_rows(X, sample))
        features = _features(encoder, take_rows(X, order), predictions[order])
        group_size = len(sample) // len(np.unique(groups[sample]))
        forest = QuantileForest(_GROUPS_PER_LEAF * group_size, random_state=0)
        # Roots keep a few wild rows from deciding every split.
        known = relative[sample]
        forest.fit(features[: len(sample)], np.sqrt(known), known, known, _SHARE_TRIED)
        means = np.empty(len(order))
        means[order] = forest.neighbours(features, _MEDIAN, groups[order]).mean_error

        def typical_radius(power: float) -> float:
            scales = _scales(means, power)
            radius = np.quantile(relative / scales, 1 - alpha)
            return float(radius * np.exp(np.log(scales).mean()))

        power = float(min(_POWERS, key=typical_radius))
        return cls(encoder, forest, power), _scales(means, power)

    def of(self, X: TableLike, predictions: Array) -> Array:
        features = _features(self.encoder, X, predictions)
        return _scales(self.forest.neighbours(features, _MEDIAN).mean_error, self.power)


def _scales(means: Array, power: float) -> Array:
    return np.asarray((means + _LEAST_SHARE_OF_MEAN) ** power)


def _features(encoder: TableEncoder, X: TableLike, predictions: Array) -> Matrix:
    return append_features(encoder.encode(X), predictions)
