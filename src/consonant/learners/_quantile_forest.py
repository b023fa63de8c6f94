"""A quantile forest: the errors and outcomes of the training rows that share leaves with a row."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import ExtraTreesRegressor

from .._common.arrays import Array, chunks
from .._common.saved import Saved
from ..data import Matrix
from ._flat_forest import FlatForest, narrowed

_SLOTS_PER_LEAF = 12  # saved models depend on it

# A split tries about this many columns, which bounds the cost in wide tables.
_COLUMNS_TRIED = 30
_LEAST_SHARE_TRIED = 0.1


def extra_trees(
    n_features: int,
    n_estimators: int,
    min_samples_leaf: int,
    random_state: int,
    most_tried: float = 0.5,
) -> ExtraTreesRegressor:
    """Untrained extra trees, whose splits try at most this share of the table's columns."""
    share_tried = float(np.clip(_COLUMNS_TRIED / n_features, _LEAST_SHARE_TRIED, most_tried))
    return ExtraTreesRegressor(
        n_estimators,
        min_samples_leaf=min_samples_leaf,
        max_features=share_tried,
        random_state=random_state,
    )


class Neighbours(NamedTuple):
    """What a forest knows of each row's neighbours."""

    error_quantiles: Array  # rows × levels
    outcome_quantiles: Array  # rows × levels
    mean_error: Array  # the mean size of their errors
    share_at_extremes: Array  # rows × 2: of those with the least and the greatest outcome seen


class _Ranked(NamedTuple):
    """The training rows' errors or outcomes as ranks, which sort three times as fast as floats."""

    distinct: Array  # rising
    ranks: Array  # leaves × slots: positions in `distinct`

    @classmethod
    def of(cls, values: Array, slots: Array) -> Self:
        distinct, ranks = np.unique(values, return_inverse=True)
        return cls(distinct, narrowed(ranks)[slots])

    def quantiles(self, leaves: Array, positions: Array, is_left_out: Array | None) -> Array:
        """Rows × levels: the mean of the neighbours' sorted values at each level's `positions`.

        Those are levels × window if no neighbour is left out, and else rows × levels × window.
        """
        # A narrow table is quicker to read, but not every processor sorts narrow integers quickly.
        ranks = _in_leaves(self.ranks, leaves).astype(np.int32)
        if is_left_out is not None:
            ranks[is_left_out] = len(self.distinct)  # which sorts last
        ranks.sort(axis=1)
        if is_left_out is None:
            chosen = ranks.T[positions.T]
        else:
            chosen = ranks[np.arange(len(ranks)), positions.T]
        return np.asarray(self.distinct.take(chosen).mean(axis=0).T)


class _Tables(NamedTuple):
    """What a new row reads of its leaves."""

    errors: _Ranked
    outcomes: _Ranked
    # The size of the error, and whether the outcome is the least or the greatest one seen.
    traits: Array  # 3 × training rows
    trait_sums: Array  # 3 × leaves, over their slots


class QuantileForest(BaseEstimator):  # type: ignore[misc]
    """Quantiles of the errors and outcomes of the training rows that are like a row.

    A row's neighbours are the training rows in its leaves. Each leaf keeps a fixed number of its
    rows, in its *slots*, so every tree has the same say and every new row has the same cost.

    Parameters
    ----------
    leaf : int
        The fewest rows in a leaf.
    random_state : int
        Seeds the trees, and the choice of the rows that a leaf keeps.
    n_trees : int, default=70
        The number of trees, each of which gives a row 12 neighbours.

    Attributes
    ----------
    trees_ : FlatForest
        The forest. A file before format version 6 has `Trees` or scikit-learn's own.
    errors_, y_ : ndarray of shape (n_samples,)
        The training rows' signed errors and outcomes.
    slots_ : ndarray of shape (n_leaves, 12)
        The training rows that each leaf keeps. A small leaf repeats some.
    first_node_ : ndarray of shape (n_trees,), or None
        For those older forests. Added to a tree's own number for a node, it gives a number across
        the forest.
    slot_row_ : ndarray of shape (n_nodes,), or None
        By that number, each leaf's row in `slots_`.
    """

    saved = Saved(fitted=("trees_", "errors_", "y_", "first_node_", "slot_row_", "slots_"))

    first_node_: Array | None
    slot_row_: Array | None

    def __init__(self, leaf: int, random_state: int, n_trees: int = 70) -> None:
        self.leaf = leaf
        self.random_state = random_state
        self.n_trees = n_trees

    def fit(
        self, features: Matrix, targets: Array, errors: Array, y: Array, most_tried: float
    ) -> Self:
        """Grow trees that predict `targets`, and keep the errors and outcomes in their leaves."""
        self.__dict__.pop("_tables", None)
        forest = extra_trees(
            features.shape[1], self.n_trees, self.leaf, self.random_state, most_tried
        )
        forest.fit(features, targets)
        self.trees_ = FlatForest.of(forest.estimators_, keep_values=False)
        self.errors_ = errors
        self.y_ = y
        self.first_node_ = None
        self.slot_row_ = None

        # List the rows of each leaf in turn, each leaf's in the order of their errors.
        by_error = np.argsort(errors, kind="stable")
        leaves = narrowed(self._leaves(features)[by_error].ravel())
        rows_by_leaf = by_error[np.argsort(leaves, kind="stable") // self.n_trees]
        self.slots_ = narrowed(rows_by_leaf[self._kept_positions(np.bincount(leaves))])
        return self

    def neighbours(
        self, features: Matrix, levels: Array, groups: Array | None = None
    ) -> Neighbours:
        """Describe each row's neighbours. A quantile is the mean over one row of `levels`.

        With `groups`, the rows are the training rows, and none has a neighbour of its own group.
        """
        leaves = self._leaves(features)
        parts = []
        for part in chunks(len(leaves), self._n_neighbours):
            if groups is None:
                parts.append(self._of_new_rows(leaves[part], levels))
            else:
                parts.append(self._of_training_rows(leaves[part], levels, groups, groups[part]))
        return Neighbours(*map(np.concatenate, zip(*parts, strict=True)))

    @cached_property
    def _tables(self) -> _Tables:
        y = self.y_
        traits = np.array([np.abs(self.errors_), y == y.min(), y == y.max()])
        return _Tables(
            _Ranked.of(self.errors_, self.slots_),
            _Ranked.of(y, self.slots_),
            traits,
            np.array([trait[self.slots_].sum(axis=1) for trait in traits]),
        )

    @property
    def _n_neighbours(self) -> int:
        return self.n_trees * _SLOTS_PER_LEAF

    def _leaves(self, features: Matrix) -> Array:
        """Rows × trees: rows of `slots_`."""
        found = self.trees_.apply(features)
        return found if self.slot_row_ is None else self.slot_row_[found + self.first_node_]

    def _of_new_rows(self, leaves: Array, levels: Array) -> Neighbours:
        means = self._tables.trait_sums.take(leaves, axis=1).sum(axis=2) / self._n_neighbours
        positions = (levels * self._n_neighbours).astype(np.intp)
        return self._described(leaves, positions, None, means)

    def _of_training_rows(
        self, leaves: Array, levels: Array, groups: Array, own_groups: Array
    ) -> Neighbours:
        rows = _in_leaves(self.slots_, leaves).astype(np.intp)
        is_left_out = groups.take(rows) == own_groups[:, None]
        is_left_out[is_left_out.all(axis=1)] = False  # a row needs some neighbours
        is_kept = ~is_left_out
        counts = is_kept.sum(axis=1)
        sums = [trait.take(rows).sum(axis=1, where=is_kept) for trait in self._tables.traits]
        positions = (levels * counts[:, None, None]).astype(np.intp)
        return self._described(leaves, positions, is_left_out, np.array(sums) / counts)

    def _described(
        self, leaves: Array, positions: Array, is_left_out: Array | None, trait_means: Array
    ) -> Neighbours:
        return Neighbours(
            self._tables.errors.quantiles(leaves, positions, is_left_out),
            self._tables.outcomes.quantiles(leaves, positions, is_left_out),
            mean_error=trait_means[0],
            share_at_extremes=trait_means[1:].T,
        )

    def _kept_positions(self, leaf_sizes: Array) -> Array:
        """Leaves × slots: positions in the list of all the leaves' rows.

        They are evenly spaced from a random start, so that every row is as likely to be kept,
        and the kept errors span the leaf's.
        """
        sizes = leaf_sizes[:, None]
        starts = np.cumsum(leaf_sizes)[:, None] - sizes
        offsets = np.random.default_rng(self.random_state).random(sizes.shape)
        shares = (np.arange(_SLOTS_PER_LEAF) + offsets) / _SLOTS_PER_LEAF
        return np.asarray(starts + (shares * sizes).astype(int))


def _in_leaves(table: Array, leaves: Array) -> Array:
    """Rows × neighbours: a copy of what a table of leaves × slots holds for each row's leaves."""
    n_samples, n_trees = leaves.shape
    return table.take(leaves, axis=0).reshape(n_samples, n_trees * _SLOTS_PER_LEAF)
