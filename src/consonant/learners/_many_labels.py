"""Trees for many labels, whose cost hardly grows with their number.

Boosting grows a tree for each label in each round. Here one tree serves all the labels, and each
leaf holds their shares. benchmarks/many_labels.py measures both.
"""

from __future__ import annotations

from sklearn.ensemble import ExtraTreesClassifier

from .._common.arrays import Array
from ..data import Matrix

# Beyond this many, boosting takes many times as long, for sets that are seldom much smaller.
MOST_LABELS_TO_BOOST = 20

# Fine trees give most labels no chance at all. If that befalls the true label more than alpha of
# the time, every set holds every label. So some trees are coarser, and rank the unlikely ones.
_TREES_BY_COARSENESS = {1: 60, 5: 30, 25: 10}
_FINEST_LEAF = 3  # rows
# Leaves × labels in one fine tree. All the trees together then take at most 80 MB.
MOST_SHARES_IN_A_TREE = 150_000
# These bound the time that one tree takes.
_MOST_ROWS_IN_A_TREE = 50_000
_MOST_FEATURES_IN_A_SPLIT = 50


def graded_extra_trees(X: Matrix, codes: Array, random_state: int | None) -> ExtraTreesClassifier:
    """Train extremely randomised trees, from fine to coarse, on labels coded from 0."""
    n_samples, n_features = X.shape
    n_labels = int(codes.max()) + 1
    forest = ExtraTreesClassifier(
        max_features=min(n_features, _MOST_FEATURES_IN_A_SPLIT),
        warm_start=True,  # so that each fit adds trees, with the settings of the moment
        random_state=random_state,
    )
    if n_samples > _MOST_ROWS_IN_A_TREE:
        forest.set_params(bootstrap=True, max_samples=_MOST_ROWS_IN_A_TREE)
    n_trees = 0
    for coarseness, n_more_trees in _TREES_BY_COARSENESS.items():
        n_trees += n_more_trees
        forest.set_params(
            n_estimators=n_trees,
            min_samples_leaf=_FINEST_LEAF * coarseness,
            max_leaf_nodes=max(MOST_SHARES_IN_A_TREE // (n_labels * coarseness), 2),
        )
        forest.fit(X, codes)
    return forest
