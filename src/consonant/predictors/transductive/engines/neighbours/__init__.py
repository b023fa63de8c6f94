"""Engines for the scores that look at a row's nearest neighbours.

`_base` has the idea that they share, and each score has a file. `_pair_search` and `_screens` find
the few pairs of a new and an old row that matter. `_shortlist` spares a new search when the
features move, and the two followers spare even a new engine.
"""

from ._knn_distance import KNNDistanceEngine
from ._knn_distance_follower import KNNDistanceFollower
from ._knn_fraction import KNNFractionEngine
from ._knn_regression import KNNRegressionEngine
from ._means_follower import KNNFractionFollower, KNNRegressionFollower

__all__ = [
    "KNNDistanceEngine",
    "KNNDistanceFollower",
    "KNNFractionEngine",
    "KNNFractionFollower",
    "KNNRegressionEngine",
    "KNNRegressionFollower",
]
