"""The bounds by which the engines skip work, each against the work in full."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.linear_model import ElasticNet, Lasso, Ridge

import consonant as cn
from consonant.predictors.transductive.engines.neighbours._screens import EuclideanScreen
from tests.helpers import assert_consistent, few_rows, regression


@pytest.mark.parametrize("n_features", [1, 3, 200])
@pytest.mark.parametrize("query_scale", [1e-25, 1, 1e6, 1e20])
@pytest.mark.parametrize("spread", [1e-7, 1e-3, 1])
def test_the_single_precision_screen_loses_no_pair(spread, query_scale, n_features):
    """In two tight clusters, distances are lost beside the rows' squared lengths."""
    rng = np.random.default_rng(0)
    rows = rng.choice([-1, 1], size=(150, 1)) + spread * rng.normal(size=(150, n_features))
    old = rows[:100]
    queries = query_scale * rows[100:]
    distances = cdist(old, queries)
    k = 3
    radius = np.sort(cdist(old, rows[100:]), axis=1)[:, 5]

    (tile,) = EuclideanScreen(old, [np.arange(len(old))]).tiles(queries, k, radius)

    is_nearest = distances <= np.sort(distances, axis=0)[k - 1]
    assert (tile.rough <= tile.nearest_limit)[is_nearest].all()
    assert (tile.rough <= tile.radius_limit[:, None])[distances <= radius[:, None]].all()


@few_rows
@pytest.mark.parametrize("learner", [Lasso(0.02), ElasticNet(0.05)], ids=repr)
def test_a_lasso_path_that_stops_early_gives_the_region_of_the_whole_path(learner):
    X, y = regression(126, features=12)
    X[-2:] *= 4
    model = cn.TransductiveRegressor(learner, method="exact").fit(X[:120], y[:120])
    assert_consistent(model.predict_contour(X[120:], None))


def test_rows_picked_by_a_quick_product_give_the_regions_of_the_full_sweep():
    X, y = regression(3600, features=8)
    X[:300], y[:300] = X[300:600], y[300:600]
    model = cn.TransductiveRegressor(Ridge()).fit(X[:2000], y[:2000])
    contour = model.predict_contour(X[2000:], None)
    for alpha in (0.0006, 0.1, 0.5):
        # A level for each row leaves nothing to prune by.
        swept = contour.transducer.cut(np.append(np.full(1599, alpha), 0.3))
        region = contour.region(alpha)
        np.testing.assert_array_equal(region.low[:-1], swept.low[:-1, 0])
        np.testing.assert_array_equal(region.high[:-1], swept.high[:-1, 0])
