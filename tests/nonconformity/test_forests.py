"""`FlatForest` against scikit-learn's own trees, and `QuantileForest` against a plain loop."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor

from consonant.learners import FlatForest, QuantileForest

LEVELS = np.array([[0.0, 0.1], [0.45, 0.55], [0.9, 0.999]])


def table(n_samples, seed, gaps=0.0):
    """Numbers, a column with ties, and a constant one. A gap raises the outcome."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_samples, 4))
    X[:, 1] = X[:, 1].round()
    X[:, 2] = 1
    y = X.sum(axis=1) + rng.normal(size=n_samples)
    X[rng.random(X.shape) < gaps] = np.nan
    return X, y + 5 * np.isnan(X[:, 0])


def assert_same_trees(forest, X):
    flat = FlatForest.of(forest.estimators_, keep_values=True)
    expected = []
    n_before = 0
    for tree in forest.estimators_:
        leaves = np.flatnonzero(tree.tree_.children_left < 0)
        expected.append(n_before + np.searchsorted(leaves, tree.apply(X)))
        n_before += len(leaves)
    np.testing.assert_array_equal(flat.apply(X), np.transpose(expected))
    np.testing.assert_allclose(flat.predict(X), forest.predict(X), atol=1e-12)


@pytest.mark.parametrize("kind", [ExtraTreesRegressor, RandomForestRegressor])
@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("n_samples", [1, 2, 300])
def test_rows_reach_scikit_learns_leaves(kind, gaps, n_samples):
    forest = kind(10, random_state=0).fit(*table(n_samples, 0, gaps))
    X, _ = table(5000, 1, gaps=0.1)  # more than are taken at once
    X[:20] *= 1e30
    assert_same_trees(forest, X)
    assert_same_trees(forest, X[:1])


def test_values_next_to_a_threshold_go_the_same_way():
    X, y = table(100, 0)
    forest = ExtraTreesRegressor(3, random_state=0).fit(X[:, :1], y)
    at = np.concatenate([tree.tree_.threshold for tree in forest.estimators_])
    single = at.astype(np.float32)
    beside = [np.nextafter(single, np.float32(side)) for side in (-np.inf, np.inf)]
    assert_same_trees(forest, np.concatenate([at, *beside])[:, None])


def test_sparse_rows_reach_the_same_leaves():
    X = sparse.random(300, 500, density=0.02, format="csr", random_state=0)
    y = np.ravel(X.sum(axis=1))
    assert_same_trees(ExtraTreesRegressor(3, random_state=0).fit(X[:200], y[:200]), X)


def test_the_batch_changes_no_bit_and_may_be_empty():
    X, y = table(50, 0)
    flat = FlatForest.of(ExtraTreesRegressor(20).fit(X, y).estimators_, keep_values=True)
    new, _ = table(30, 1)
    assert flat.predict(new).tolist() == [flat.predict(row[None])[0] for row in new]
    assert flat.apply(new[:0]).shape == (0, 20)


def test_a_damaged_forest_is_refused():
    X, y = table(20, 0)
    flat = FlatForest.of(ExtraTreesRegressor(2).fit(X, y).estimators_, keep_values=False)
    for damaged in (replace(flat, offsets=flat.offsets + 1), replace(flat, roots=flat.roots - 1)):
        with pytest.raises(ValueError, match="does not have"):
            damaged.apply(X)


def plain_neighbours(forest, X, groups):
    """For each row, the four parts of its `Neighbours`."""
    for i, leaves in enumerate(forest.trees_.apply(X)):
        rows = [row for leaf in leaves for row in forest.slots_[leaf]]
        if groups is not None:
            rows = [row for row in rows if groups[row] != groups[i]] or rows
        errors = np.sort(forest.errors_[rows])
        outcomes = np.sort(forest.y_[rows])
        positions = (LEVELS * len(rows)).astype(int)
        yield (
            errors[positions].mean(axis=1),
            outcomes[positions].mean(axis=1),
            np.abs(errors).mean(),
            [np.mean(outcomes == forest.y_.min()), np.mean(outcomes == forest.y_.max())],
        )


@pytest.mark.parametrize("group_size", [None, 1, 4, 80])
def test_neighbours_are_those_of_a_plain_loop(group_size):
    forest = QuantileForest(3, random_state=0, n_trees=5)
    for seed in (0, 1):  # the second fit must forget the first
        X, y = table(80, seed, gaps=0.05)
        y = y.round().clip(0, 3)
        forest.fit(X, y, y - np.nan_to_num(X[:, 0]), y, most_tried=1)
        groups = group_size and np.arange(80) // group_size
        found = forest.neighbours(X, LEVELS, groups)
        expected = zip(*plain_neighbours(forest, X, groups), strict=True)
        for part, plain in zip(found, expected, strict=True):
            np.testing.assert_allclose(part, plain, atol=1e-12)


def test_a_leaf_keeps_only_its_own_rows():
    X, y = table(300, 0)
    forest = QuantileForest(5, random_state=0, n_trees=4).fit(X, y, y, y, most_tried=1)
    leaves = forest.trees_.apply(X)
    for leaf, rows in enumerate(forest.slots_):
        assert (leaves[rows] == leaf).any(axis=1).all()
