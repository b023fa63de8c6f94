"""The ratio of distances to a label's own rows and to the others."""

from functools import cached_property
from typing import Any

import numpy as np

from .._common.arrays import Array, chunks
from .._common.labels import positions
from ._base import pick
from ._neighbour_index import NeighbourIndex
from ._neighbours import ClassNearestNeighboursNC


class KNNDistance(ClassNearestNeighboursNC):
    """The summed distance to the k nearest rows of the label, over that to the k nearest others.

    A label with fewer than k rows repeats its farthest one, and a label with none gets the
    worst score, infinity. 0 / 0 is 1. See `NearestNeighbours` for the parameters.

    Examples
    --------
    >>> KNNDistance().fit([[0], [10]], ["a", "b"]).nonconformity([[2], [2]], ["a", "b"])
    array([0.25, 4.  ])
    """

    def label_scores(self, X: Any, labels: Array) -> Array:
        return self._scores(self._features(X), False)[:, positions(self.classes_, labels)]

    def fit_nonconformity(self, X: Any, y: Any, **fit_params: Any) -> Array:
        self.fit(X, y, **fit_params)
        return pick(self._scores(self.features_, True), self.classes_, y)

    @cached_property
    def _class_indexes(self) -> list[tuple[Array, NeighbourIndex]]:
        codes = positions(self.classes_, self.y_)
        members = (np.flatnonzero(codes == code) for code in range(codes.max() + 1))
        return [(rows, NeighbourIndex(self.features_[rows], self.distance)) for rows in members]

    def _scores(self, features: Any, training: bool) -> Array:
        """One column for each class, and a last one for any label that has no rows."""
        rows, classes = features.shape[0], len(self._class_indexes)
        scores = np.empty((rows, classes + 1))
        for part in chunks(rows, classes * self.k, cells=1 << 22):
            nearest = np.full((part.stop - part.start, classes + 1, self.k), np.inf)
            for code, (members, index) in enumerate(self._class_indexes):
                own = np.full(rows, -1)
                if training:
                    own[members] = index.site_of
                nearest[:, code] = index.query(features[part], self.k, own[part]).distances(self.k)
            scores[part] = distance_ratio(summed(nearest), summed(nearest_of_others(nearest)))
        return scores


def nearest_of_others(nearest: Array) -> Array:
    """From rows × classes × k distances to each class, the k smallest to all other classes."""
    rows, classes, k = nearest.shape
    flat = np.pad(nearest.reshape(rows, classes * k), [(0, 0), (0, k)], constant_values=np.inf)
    # A class holds at most k of the 2k smallest.
    order = np.argsort(flat, axis=1)[:, None, : 2 * k]
    smallest = np.take_along_axis(flat[:, None], order, axis=2)
    others = np.where(order // k == np.arange(classes)[:, None], np.inf, smallest)
    return np.sort(others, axis=2)[:, :, :k]


def summed(distances: Array) -> Array:
    """The sum over the last axis, with the farthest finite distance standing in for absent rows."""
    known = np.isfinite(distances)
    if not known.all():
        farthest = distances.max(axis=-1, where=known, initial=0, keepdims=True)
        distances = np.where(known | ~known[..., :1], distances, farthest)
    return np.asarray(np.einsum("...k->...", distances))


def distance_ratio(same: Array, other: Array) -> Array:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(same == np.inf, np.inf, np.where(same == other, 1.0, same / other))
