"""`ScaledError` learns each row's whole distribution, atoms included."""

import numpy as np
import pytest
from scipy import sparse, stats
from sklearn.linear_model import Ridge

import consonant as cn
from consonant import nonconformity as nc
from consonant.learners import column_knots, evened
from tests.helpers import few_rows


def interval_score(low, high, y, alpha):
    return np.mean(high - low + 2 / alpha * (np.maximum(low - y, 0) + np.maximum(y - high, 0)))


def mostly_zero(n_samples, seed=0):
    """Below 0.5 in the first column all are 0, and above it 40% are."""
    rng = np.random.default_rng(seed)
    X = rng.random((n_samples, 2))
    is_paid = (X[:, 0] > 0.5) & (rng.random(n_samples) < 0.6)
    return X, np.where(is_paid, rng.exponential(10, n_samples), 0.0)


@pytest.fixture(scope="module")
def around_zero():
    return cn.InductiveRegressor(nc.ScaledError(Ridge()), random_state=0).fit(*mostly_zero(2000))


def test_one_fit_is_near_the_true_quantiles_at_every_level():
    # The two halves have much the same 90% interval, and differ inside it and beyond it.
    shapes = [stats.uniform(-3, 6), stats.t(1.8, scale=0.85)]
    rng = np.random.default_rng(0)
    X = rng.random((7000, 1))
    half = (X[:, 0] > 0.5).astype(int)
    y = np.choose(half, [shape.rvs(7000, random_state=rng) for shape in shapes])
    model = cn.InductiveRegressor(nc.ScaledError(Ridge()), random_state=0).fit(X[:3000], y[:3000])
    contour = model.predict_contour(X[3000:])
    y, half = y[3000:], half[3000:]
    for alpha in (0.5, 0.1, 0.02):
        region = contour.region(alpha)
        true_ends = np.array([shape.interval(1 - alpha) for shape in shapes])[half].T
        best = interval_score(*true_ends, y, alpha)
        assert interval_score(region.low, region.high, y, alpha) < 1.15 * best
        assert abs(region.contains(y).mean() - (1 - alpha)) < 3 * np.sqrt(alpha / 750)
    # One shape, scaled to each half's 90% interval, would cover them about 0.3 apart.
    covered = contour.region(0.5).contains(y)
    assert abs(covered[half == 0].mean() - covered[half == 1].mean()) < 0.15


@pytest.mark.parametrize("alpha", [0.5, 0.1, 0.02])
def test_regions_start_at_a_floor_and_may_be_that_point(around_zero, alpha):
    X, y = mostly_zero(1000, seed=1)
    region = around_zero.predict_contour(X, None).region(alpha)
    assert region.low.min() == 0
    assert region.contains(0).mean() > 0.95
    assert (region.high[X[:, 0] < 0.35] == 0).mean() > 0.9
    # Sure zeros do not use up the coverage: the other rows still miss about alpha / 2 above.
    is_open = X[:, 0] > 0.5
    assert alpha / 6 < (y > region.high)[is_open].mean() < alpha / 2 + 0.05


def test_an_outcome_beyond_the_floor_is_strange_but_has_a_score(around_zero):
    scores = around_zero.nonconformity_.nonconformity(np.full((3, 2), 0.9), [0, -1, -2])
    assert 0 <= scores[0] < 2 < scores[1] < scores[2] < np.inf


def test_a_ceiling_is_kept_to_the_last_bit():
    X, y = mostly_zero(800)
    model = cn.InductiveRegressor(nc.ScaledError(Ridge()), random_state=0).fit(X, 99.9 - y / 7)
    region = model.predict_region(X)
    assert region.high.max() == 99.9
    assert (region.low[X[:, 0] < 0.35] == 99.9).mean() > 0.9


@few_rows
def test_coverage_is_exact_or_above_with_a_floor(around_zero):
    X, y = mostly_zero(30, seed=2)
    score = around_zero.nonconformity_
    summary = score.summarise(X)
    held_out, candidate = summary.calibration_score(y), summary.score(y)
    p_values = [(1 + np.sum(np.delete(held_out, i) >= candidate[i])) / 30 for i in range(30)]
    model = cn.InductiveRegressor(score).calibrate(X[1:], y[1:])
    assert model.p_values(X[:1], y[:1]) == pytest.approx(p_values[0])
    assert (np.sort(p_values) >= np.arange(1, 31) / 30).all()
    assert min(p_values) < 0.2


def test_breaking_ties_keeps_the_floor_in_the_regions(around_zero):
    X, y = mostly_zero(600, seed=1)
    score = nc.TieBreak(around_zero.nonconformity_, nc.AbsError(Ridge().fit(X[:9], y[:9] + 50)))
    region = cn.InductiveRegressor(score).calibrate(X[9:300], y[9:300]).predict_region(X[300:])
    assert region.contains(0).mean() > 0.95
    assert 0.87 < region.contains(y[300:]).mean() < 1


def test_the_batch_changes_nothing(around_zero):
    X, y = mostly_zero(6, seed=1)
    summarise = around_zero.nonconformity_.summarise
    alone = [summarise(X[[i]]).calibration_score(y[[i]])[0] for i in range(6)]
    np.testing.assert_array_equal(alone, summarise(X).calibration_score(y))


def test_units_and_row_order_change_nothing_with_atoms():
    X, y = mostly_zero(200)
    y = y.round(-1)
    order = np.random.default_rng(0).permutation(200)
    plain = nc.ScaledError(Ridge()).fit(X, y).summarise(X).calibration_score(y)
    other = nc.ScaledError(Ridge()).fit(X[order], 1e-7 * y[order]).summarise(X)
    np.testing.assert_allclose(other.calibration_score(1e-7 * y), plain, atol=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_rows_that_are_all_alike_get_their_own_quantiles(seed):
    rng = np.random.default_rng(seed)
    y = np.where(rng.random(600) < 0.85, 0, rng.exponential(10, 600))
    score = nc.ScaledError(Ridge(), random_state=seed)
    model = cn.InductiveRegressor(score, random_state=0).fit(np.ones((600, 1)), y)
    assert model.predict_region([[1.0]], 0.5).high < 1e-9


def test_skewed_columns_are_evened_out_in_their_own_order():
    skewed = np.sort(np.random.default_rng(0).lognormal(sigma=3, size=500))
    table = np.column_stack([skewed, np.ones(500), np.full(500, np.nan)])
    even = evened(table, column_knots(table))
    assert (np.diff(even[:, 0]) > 0).all()
    np.testing.assert_allclose(even[[125, 250, 375], 0], [0.25, 0.5, 0.75], atol=0.05)
    assert np.ptp(even[:, 1]) == 0 and np.isnan(even[:, 2]).all()
    assert column_knots(sparse.csr_matrix(table)) is None


def test_leaves_are_larger_where_outcomes_are_mostly_noise():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 1))
    noise = rng.normal(size=1500)
    noisy, clear = (nc.ScaledError(Ridge()).fit(X, k * X[:, 0] + noise) for k in (0, 10))
    assert [forest.leaf for forest in clear.forests_] == [3, 6]
    assert [forest.leaf for forest in noisy.forests_] == [7, 7]
