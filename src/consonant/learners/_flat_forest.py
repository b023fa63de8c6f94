"""Regression trees as a few flat arrays, which all the rows descend together.

scikit-learn's forests cost about 50 µs for each tree, however few the rows, and Treelite's take
90 bytes for each node. These cost one pass for each level, and take about 14 bytes. They reach the
very leaves that scikit-learn's do.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from sklearn.tree import BaseDecisionTree

from .._common.arrays import Array, chunks
from ..data import Matrix, dense

# A path is a row's way down one tree. Many rows go down a few trees at a time, so that the nodes
# and the paths fit the processor's cache.
_ROWS_AT_ONCE = 1 << 12
_PATHS_AT_ONCE = 1 << 14
_MOST_DENSE_CELLS = 1 << 22  # wide rows are made dense 16 MB at a time
# Setting aside the paths that have ended costs as much as a level does, so it is done seldom.
_LEVELS_PER_ROUND = 4


class _Routes(NamedTuple):
    """The nodes in the form that is quickest to follow."""

    used_columns: Array  # those that some node tests
    columns: Array  # each node's, as a position among those
    children: Array  # node i's are at 2i and 2i + 1; a leaf is its own child
    is_split: Array
    leaf_numbers: Array


@dataclass(frozen=True, eq=False)
class FlatForest:
    """Trained trees. Their nodes are numbered across the forest, and so are their leaves.

    Parameters
    ----------
    roots : ndarray of shape (n_trees,)
        Each tree's first node.
    offsets : ndarray of shape (2, n_nodes)
        How far after a node its left and its right child come; 0 for a leaf.
    columns, thresholds : ndarray of shape (n_nodes,)
        A row goes right if its value in the column, in single precision, exceeds the threshold.
    gaps_go_right : ndarray of shape (n_nodes,)
        Whether a row with no value there does.
    values : ndarray of shape (n_leaves,), or None
        What each leaf predicts, if that was kept.
    """

    roots: Array
    offsets: Array
    columns: Array
    thresholds: Array
    gaps_go_right: Array
    values: Array | None

    @classmethod
    def of(cls, estimators: Sequence[BaseDecisionTree], *, keep_values: bool) -> Self:
        """Convert scikit-learn's trained trees. Only those with one output can keep values."""
        trees = [estimator.tree_ for estimator in estimators]

        def joined(field: str) -> Array:
            return np.concatenate([getattr(tree, field) for tree in trees])

        within_tree = np.concatenate([np.arange(tree.node_count) for tree in trees])
        children = np.array([joined("children_left"), joined("children_right")])
        is_split = children[0] > 0
        return cls(
            roots=np.flatnonzero(within_tree == 0),
            offsets=narrowed(np.where(is_split, children - within_tree, 0)),
            columns=narrowed(np.where(is_split, joined("feature"), 0)),
            thresholds=_single_at_most(np.where(is_split, joined("threshold"), 0)),
            gaps_go_right=is_split & (joined("missing_go_to_left") == 0),
            values=joined("value")[~is_split].ravel() if keep_values else None,
        )

    def apply(self, X: Matrix) -> Array:
        """Rows × trees: the number of the leaf that each row reaches."""
        routes = self._routes
        n_columns = len(routes.used_columns)
        leaves = np.empty((X.shape[0], len(self.roots)), dtype=np.intp)
        most_cells = min(_ROWS_AT_ONCE * n_columns, _MOST_DENSE_CELLS)
        for rows in chunks(len(leaves), n_columns, most_cells):
            table = _dense_singles(X[rows][:, routes.used_columns])
            for trees in chunks(len(self.roots), len(table), _PATHS_AT_ONCE):
                nodes = self._last_nodes(table, self.roots[trees])
                leaves[rows, trees] = routes.leaf_numbers.take(nodes).T
        return leaves

    def predict(self, X: Matrix) -> Array:
        """The mean of the trees' predictions for each row."""
        if self.values is None:
            raise ValueError("this forest has not kept the values of its leaves")
        means = np.empty(X.shape[0])
        for part in chunks(len(means), len(self.roots)):
            means[part] = self.values.take(self.apply(X[part])).mean(axis=1)
        return means

    @cached_property
    def _routes(self) -> _Routes:
        is_split = self.offsets.min(axis=0) > 0
        nodes = np.arange(len(is_split))
        children = nodes + np.where(is_split, self.offsets, 0).astype(np.intp)
        # With this, every step leads to a later node, and so every path ends.
        if children.max() > nodes[-1] or not np.isin(self.roots, nodes).all():
            raise ValueError("a tree leads to a node that its forest does not have")
        used_columns, columns = np.unique(self.columns, return_inverse=True)
        leaf_numbers = np.cumsum(~is_split) - 1
        return _Routes(used_columns, columns, children.T.ravel(), is_split, leaf_numbers)

    def _last_nodes(self, table: Array, roots: Array) -> Array:
        """Trees × rows: where each path ends. The table has the used columns alone."""
        routes = self._routes
        n_samples, n_columns = table.shape
        cells = table.ravel()
        has_gaps = np.isnan(cells).any()
        last_nodes = np.repeat(roots, n_samples)
        # Each path that has not ended has its position, its node, and its row's first cell.
        paths = np.arange(len(last_nodes))
        nodes = last_nodes
        starts = np.tile(np.arange(n_samples) * n_columns, len(roots))
        while len(paths):
            for _ in range(_LEVELS_PER_ROUND):
                # No index is out of range, and `take` is quicker if it need not raise.
                places = routes.columns.take(nodes, mode="wrap")
                places += starts
                values = cells.take(places, mode="wrap")
                goes_right = values > self.thresholds.take(nodes, mode="wrap")
                if has_gaps:
                    goes_right |= np.isnan(values) & self.gaps_go_right.take(nodes)
                branches = goes_right.astype(np.intp)
                branches += nodes
                branches += nodes
                nodes = routes.children.take(branches, mode="wrap")
            last_nodes[paths] = nodes
            (going_on,) = routes.is_split.take(nodes).nonzero()
            paths = paths.take(going_on)
            nodes = nodes.take(going_on)
            starts = starts.take(going_on)
        return last_nodes.reshape(len(roots), n_samples)


def narrowed(numbers: Array) -> Array:
    """Whole numbers from 0 up, in the smallest type that holds them."""
    return numbers.astype(np.min_scalar_type(numbers.max()))


def _single_at_most(thresholds: Array) -> Array:
    """Rounded down to single precision, which leaves each single on the side where it was."""
    # Beside gaps, scikit-learn 1.6 can leave a threshold of NaN, which sends every value right.
    nearest = np.where(np.isnan(thresholds), -np.inf, thresholds).astype(np.float32)
    below = np.nextafter(nearest, np.float32(-np.inf))
    return np.where(nearest > thresholds, below, nearest)


def _dense_singles(X: Matrix) -> Array:
    with np.errstate(over="ignore"):  # a huge value is still beyond every threshold
        singles = X.astype(np.float32)
    return np.ascontiguousarray(dense(singles))
