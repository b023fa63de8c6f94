"""Neighbours among rows that are mostly zeros, as one-hot text makes them."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.preprocessing import FunctionTransformer

from consonant import nonconformity as nc


def one_hot_rows(n_rows, n_levels, n_numbers, rng):
    """With whole numbers far from the origin, so that many distances tie exactly."""
    numbers = 1e9 + rng.integers(4, size=(n_rows, n_numbers))
    levels = sparse.identity(n_levels, format="csr")[rng.integers(n_levels, size=n_rows)]
    return sparse.hstack([sparse.csr_matrix(numbers), levels], format="csr")


@pytest.mark.parametrize("is_dense", [False, True])
@pytest.mark.parametrize("n_numbers", [0, 2])
@pytest.mark.parametrize("n_rows", [3, 200])
def test_the_mean_of_the_neighbours_is_that_of_a_plain_search(n_rows, n_numbers, is_dense):
    rng = np.random.default_rng(0)
    X = one_hot_rows(n_rows + 50, 300, n_numbers, rng)
    y = rng.normal(size=n_rows)
    k = 3
    distances = cdist(X[n_rows:].toarray(), X[:n_rows].toarray())
    radius = np.sort(distances, axis=1)[:, [k - 1]]
    is_inside = distances < radius
    is_tied = distances == radius
    tied_weight = (k - is_inside.sum(axis=1)) / is_tied.sum(axis=1)
    expected = (is_inside + is_tied * tied_weight[:, None]) @ y / k

    X = X.toarray() if is_dense else X
    score = nc.AbsErrorKNN(k=k, transformer=FunctionTransformer()).fit(X[:n_rows], y)
    np.testing.assert_allclose(score.stats(X[n_rows:])[0], expected, atol=1e-12)


@pytest.mark.parametrize("distance", ["euclidean", "cosine"])
def test_no_table_of_all_the_distances_is_held(distance):
    rng = np.random.default_rng(0)
    n_rows = 5000
    X = sparse.hstack([rng.normal(size=(n_rows, 2)), one_hot_rows(n_rows, 3000, 0, rng)]).tocsr()
    score = nc.AbsErrorKNN(distance).fit(X, np.arange(n_rows))
    tracemalloc.start()
    score.stats(X)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8 * n_rows**2 / 2
