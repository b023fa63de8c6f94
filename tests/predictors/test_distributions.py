"""One-sided bounds and predictive distributions."""

import copy
import tracemalloc
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import Ridge

import consonant as cn
from consonant import nonconformity as nc
from tests.catalogue import FOR_NUMBERS, Lopsided
from tests.helpers import assert_consistent, assert_valid, few_rows, regression
from tests.storage.kept_predictors import KEPT

SIDES = ("upper", "lower")
RESIDUALS = [-3, -1, 0, 2, 6]
SCORES = FOR_NUMBERS | {"Transformed": nc.Transformed(nc.ScaledError(Ridge()), np.arcsinh, np.sinh)}


class Given(nc.RegrNC):
    """X holds each row's centre and scale."""

    needs_training = False

    def summarise(self, X):
        return nc.Band.around(*np.asarray(X, dtype=float).T)


def calibrated(residuals, **options):
    return cn.InductiveRegressor(Given(), **options).calibrate([(0, 1)] * len(residuals), residuals)


def integrated_crps(points, weights, y):
    """∫ (F − step)², piece by piece."""
    edges = np.sort(np.append(points, y))
    cdf = np.array([weights[points <= edge].sum() for edge in edges[:-1]]) / weights.sum()
    return np.sum((cdf - (edges[:-1] >= y)) ** 2 * np.diff(edges))


def left_out(model, X, y, **columns):
    """Each row's position, and the model calibrated on all the others."""
    for row in range(len(y)):
        rest = np.arange(len(y)) != row
        others = {name: values[rest] for name, values in columns.items()}
        yield [row], copy.copy(model).calibrate(X[rest], y[rest], **others)


def test_the_worked_values():
    batch = calibrated(RESIDUALS).predict_distribution([(10, 1), (10, 2), (10, 10)])
    assert batch[0].cdf_bounds(10) == (3 / 6, 4 / 6)
    assert batch[0].quantile_bounds(3 / (3 + 2)) == (10, 12)
    assert 10 <= batch[0].best_order(shortage=3, surplus=2) <= 12
    assert batch.crps(11) == pytest.approx([0.92, 1.64, 7.4])


def test_the_equal_tailed_interval_of_residuals_from_1_to_19():
    model = calibrated(range(1, 20))
    assert model.predict_region([(0, 1)], 0.05, side="lower").intervals == [[(1, np.inf)]]
    assert model.predict_region([(0, 1)], 0.05, side="upper").intervals == [[(-np.inf, 19)]]


@few_rows
@given(
    rows=st.lists(st.tuples(st.integers(-6, 6), st.integers(1, 4)), min_size=1, max_size=12),
    centre=st.integers(-8, 8),
    scale=st.sampled_from([0.25, 1, 2]),
    own_weight=st.integers(1, 3),
    bounds=st.sampled_from([None, (-6, None), (None, 6), (-6, 6)]),
    is_whole=st.booleans(),
)
def test_every_answer_equals_counting_the_points(rows, centre, scale, own_weight, bounds, is_whole):
    residuals, weights = np.array(rows, dtype=float).T
    model = cn.InductiveRegressor(Given(), bounds=bounds, integer=is_whole)
    model.calibrate([(0, 1)] * len(rows), residuals, weights=weights)
    row = model.predict_distribution([(centre, scale)], weights=[own_weight])[0]

    low, high = bounds or (None, None)
    low, high = -np.inf if low is None else low, np.inf if high is None else high
    points = centre + scale * residuals
    points = np.clip(np.round(points) if is_whole else points, low, high)
    total = weights.sum() + own_weight
    thresholds = np.arange(-22, 22, 0.25)
    below = np.array([weights[points <= y].sum() for y in thresholds])
    lower = np.select([thresholds < low, thresholds >= high], [0, 1], below / total)
    upper = np.select([thresholds < low, thresholds >= high], [0, 1], (below + own_weight) / total)
    np.testing.assert_allclose(row.cdf_bounds(thresholds), [lower, upper])
    np.testing.assert_allclose(row.probability(cn.above(thresholds)), 1 - (lower + upper) / 2)

    for q in (0.13, 0.5, 0.81):
        first = [thresholds[cdf >= q][0] if (cdf >= q).any() else np.inf for cdf in (upper, lower)]
        assert row.quantile_bounds(q) == (low if own_weight / total >= q else first[0], first[1])
        assert row.quantile(q) == thresholds[below / weights.sum() >= q][0]
    outcomes = [-30, -6, 0.3, 2, 6, 9]
    expected = [integrated_crps(points, weights, y) for y in outcomes]
    np.testing.assert_allclose(row.crps(outcomes), expected, atol=1e-12)


@few_rows
@pytest.mark.parametrize("name", SCORES)
def test_each_side_is_exact_for_every_score(name):
    X, y = regression(100)
    model = cn.InductiveRegressor(SCORES[name], calibration_size=1, random_state=0)
    model.fit(X[20:], y[20:])
    p_values = {side: [] for side in SIDES}
    bounds = []
    for row, other in left_out(model, X[:20], y[:20]):
        for side in SIDES:
            p_values[side].extend(other.predict_contour(X[row], None, side=side)(y[row]))
        bounds.append(np.ravel(other.predict_distribution(X[row]).cdf_bounds(y[row])))
    for side in SIDES:
        assert_valid(p_values[side])
    lower, upper = np.array(bounds).T
    np.testing.assert_allclose([1 - lower, upper], [p_values["upper"], p_values["lower"]])


@few_rows
@pytest.mark.parametrize("name", ["ScaledError", "CQR", "Transformed", "AvgErrorKNN"])
@pytest.mark.parametrize("limit", [None, -4])
def test_the_crps_of_any_score_is_that_of_its_quantiles(name, limit):
    X, y = regression(140)
    y = y.clip(-4)
    model = cn.InductiveRegressor(SCORES[name], calibration_size=30, bounds=(limit, None))
    batch = model.set_params(random_state=0).fit(X[8:], y[8:]).predict_distribution(X[:8])
    points = batch.quantile([(np.arange(30) + 0.5) / 30])
    expected = [integrated_crps(row, np.ones(30), at) for row, at in zip(points, y, strict=False)]
    np.testing.assert_allclose(batch.crps(y[:8]), expected, atol=1e-9)
    for side in SIDES:
        assert_consistent(
            model.set_params(bounds=None)
            .calibrate(*regression(30, seed=1))
            .predict_contour(X[:3], side=side)
        )


def counts(n, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.integers(3, size=(n, 1)).astype(float)
    return X, rng.poisson(np.array([0.1, 0.7, 4])[X[:, 0].astype(int)]).astype(float)


@few_rows
@pytest.mark.parametrize("score", [Ridge(), nc.ScaledError(Ridge())])
@pytest.mark.parametrize("by_category", [False, True])
def test_each_side_covers_counts_with_lumps_and_a_stray(score, by_category):
    model = cn.InductiveRegressor(score, bounds="auto", integer="auto", random_state=0)
    model.fit(*counts(400))
    X, y = counts(60, seed=1)
    y[0] = -0.5
    columns = {"by": np.arange(60) % 2} if by_category else {}
    covered = []
    for row, other in left_out(model, X, y, **columns):
        own = {name: values[row] for name, values in columns.items()}
        sides = [
            other.predict_region(X[row], 0.2, side=side, **own).contains(y[row]) for side in SIDES
        ]
        distribution = other.predict_distribution(X[row], **own)
        low, high = distribution.quantile_bounds(0.2)[0], distribution.quantile_bounds(0.8)[1]
        covered.append(np.ravel([*sides, low <= y[row], y[row] <= high]))
    for category in (0, 1) if by_category else (None,):
        rows = slice(category, None, 2 if by_category else 1)
        shares = np.mean(covered[rows], axis=0)
        assert (shares >= 0.8).all() and shares[0] < 0.95  # a lower bound of 0 covers for free


def test_weights_keep_each_side_exact():
    rng = np.random.default_rng(0)
    y = rng.normal(size=30)
    weights = rng.uniform(0.5, 2, size=30)
    X = np.zeros((30, 1))
    model = cn.InductiveRegressor("precomputed")
    for side in SIDES:
        missed = sum(
            weights[row]
            * ~other.predict_region(X[row], 0.2, weights=weights[row], side=side).contains(y[row])
            for row, other in left_out(model, X, y, weights=weights)
        )
        assert 0.2 - weights.max() / weights.sum() < missed / weights.sum() <= 0.2


def test_a_lump_at_zero_gets_its_true_chance_in_every_category():
    """Rows with the same features must not all take the same level within their lump."""
    model = cn.InductiveRegressor(nc.ScaledError(Ridge()), bounds="auto", integer="auto")
    model.set_params(random_state=0).fit(*counts(4000))
    chances = model.event_probability(np.array([[0.0], [1], [2]]), cn.above(0))
    np.testing.assert_allclose(chances, 1 - np.exp([-0.1, -0.7, -4]), atol=0.05)


@pytest.mark.parametrize("price", [9.99, 0.0, 2 / 3, 0.1 + 0.2])
def test_points_that_repeat_a_threshold_fall_on_the_side_that_was_typed(price):
    y = np.repeat([price - 1.1, price, price + 3.3], [10, 79, 10])
    model = cn.InductiveRegressor("precomputed").calibrate(np.full(99, 0.37), y)
    row = model.predict_distribution([0.37])[0]
    assert row.probability(cn.above(price)) == pytest.approx(0.105)
    assert row.probability(cn.below(price)) == pytest.approx(0.105)
    assert row.probability({price}) == pytest.approx(0.79)


def test_on_counts_one_event_has_one_probability_however_it_is_written():
    model = cn.InductiveRegressor("precomputed", integer=True).calibrate([0.1] * 9, [1] * 9)
    row = model.predict_distribution([1.6])[0]  # whose points are all 2.5, to within rounding
    assert row.probability(cn.above(2)) == row.probability(~cn.below(3)) == 0.5


@pytest.mark.parametrize("shift", [0.1, 1, 3])
@pytest.mark.parametrize("unit", [1e-4, 1])
def test_a_scale_whose_inverse_is_inexact_still_holds_every_tie(shift, unit):
    score = nc.Transformed("precomputed", lambda y: np.log(y + shift), lambda z: np.exp(z) - shift)
    y = unit * (np.arange(21) % 3)
    model = cn.InductiveRegressor(score).calibrate(np.log(y + shift), y)
    for side in SIDES:
        region = model.predict_region(np.log(y + shift), 0.5, side=side)
        assert region.contains(y).all()
        np.testing.assert_allclose(region.high if side == "upper" else region.low, y, atol=1e-9)


def test_skewed_errors_give_a_bound_that_an_interval_does_not():
    errors = np.random.default_rng(0).exponential(size=999) - 1
    model = cn.InductiveRegressor("precomputed").calibrate(np.zeros(999), errors)
    table = model.predict_frame([10], [0.1, 0.9], cn.above(12), side="upper")
    assert table["high_90"][0] == pytest.approx(10 + np.sort(errors)[899])
    assert table["high_10"][0] == pytest.approx(10 + np.sort(errors)[99])  # below the prediction
    assert table["probability"][0] == pytest.approx((np.sum(errors > 2) + 0.5) / 1000)
    safer = model.predict_region([10], side="upper", delta=0.05)
    assert safer.high > table["high_90"][0]


def test_an_unseen_category_has_bounds_and_no_estimate():
    model = cn.InductiveRegressor("precomputed").calibrate([0] * 5, RESIDUALS, by=["a"] * 5)
    with pytest.warns(cn.ConformalWarning, match="no calibration row"):
        batch = model.predict_distribution([10, 10], by=["a", "b"])
    assert batch[1].cdf_bounds(10) == (0, 1)
    assert batch[1].quantile_bounds(0.5) == (-np.inf, np.inf)
    estimates = [batch.quantile(0.5), batch.crps(11), batch.probability(cn.above(12))]
    np.testing.assert_allclose(estimates, [[10, np.nan], [0.92, np.nan], [0.25, np.nan]])


def test_shapes_follow_the_question():
    batch = calibrated(RESIDUALS).predict_distribution([(10, 1), (20, 1)])
    assert batch.quantile([[0.1, 0.5, 0.9]]).tolist() == [[7, 10, 16], [17, 20, 26]]
    assert batch.best_order([1, 9], 1).tolist() == [10, 26]
    assert batch[1].cdf_bounds([-np.inf, np.inf])[1].tolist() == [0, 1]
    assert batch[:0].crps([]).shape == batch[:0].quantile(0.5).shape == (0,)
    assert repr(batch[0]) == "PredictiveDistribution(10% 7, 50% 10, 90% 16)"


@pytest.mark.parametrize("is_whole", [False, True])
def test_no_table_of_rows_by_calibration_rows_is_kept(is_whole):
    y = np.random.default_rng(0).integers(10**6, size=3000)
    model = cn.InductiveRegressor("precomputed", integer=is_whole).calibrate(np.zeros(3000), y)
    tracemalloc.start()
    batch = model.predict_distribution(y / 3)
    batch.crps(y), batch.cdf_bounds(y), batch.quantile(0.3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3000 * 3000 * 8 / 4


@pytest.mark.parametrize(
    ("ask", "error", "cause"),
    [
        (lambda model: model.predict_contour([0], side="high"), ValueError, '"upper", "lower"'),
        (lambda model: model.predict_distribution([0]).quantile(90), ValueError, "not 90"),
        (lambda model: model.predict_distribution([0]).best_order(0, 1), ValueError, "above 0"),
        (lambda model: model.predict_distribution([0]).crps(np.nan), ValueError, "missing"),
        (lambda model: model.predict_distribution([0]).crps(np.inf), ValueError, "finite"),
    ],
)
def test_bad_questions(ask, error, cause):
    with pytest.raises(error, match=cause):
        ask(cn.InductiveRegressor("precomputed").calibrate([0] * 5, RESIDUALS))


def test_predictors_without_signed_scores_say_so_and_still_estimate():
    X, y = regression(400)
    own = cn.InductiveRegressor(Lopsided(1), random_state=0).fit(X, y)
    with pytest.raises(TypeError, match="Lopsided has no centre"):
        own.predict_distribution(X)
    others = [cn.CrossRegressor(Ridge(), random_state=0), cn.TransductiveRegressor(Ridge())]
    for model in others:
        with pytest.raises(TypeError, match="no side="):
            model.fit(X, y).predict_region(X, side="upper")
    signed = cn.InductiveRegressor(Ridge(), calibration_size=0.7, random_state=0).fit(X, y)
    expected = signed.event_probability(X[:20], cn.between(0, 2))
    for model in [own, *others]:
        found = model.event_probability(X[:20], cn.between(0, 2))
        np.testing.assert_allclose(found, expected, atol=0.13)


@few_rows
@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("share", [1, 0.5])
def test_one_end_is_that_of_a_two_sided_region(side, share):
    X, y = regression(60)
    contour = cn.TransductiveRegressor(Ridge()).fit(X, y).predict_contour(X[:4] + 0.1)
    bound = contour.one_end(side, share)
    end, open_end = ("high", "low") if side == "upper" else ("low", "high")
    assert np.isinf(getattr(bound.region(0.1), open_end)).all()
    np.testing.assert_array_equal(
        getattr(bound.region(0.1), end), getattr(contour.region(0.1 / share), end)
    )
    assert_consistent(bound)


def test_later_rows_get_a_bound_and_a_probability_that_follow_the_trend():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"week": np.arange(600) // 5, "price": rng.random(600)})
    y = 2 * X["week"] - 9 * X["price"] + rng.normal(size=600)
    inner = cn.InductiveRegressor(DummyRegressor(), random_state=0)
    model = cn.DatedRegressor(inner, "week").fit(X[:550], y[:550])
    table = model.predict_frame(X[540:], 0.1, cn.above(y[540:].to_numpy() + 8), side="upper")
    assert np.isinf(table["low_90"]).all()
    later = model.predict_region(X[550:], 0.2)
    np.testing.assert_allclose(table["high_90"][10:], later.high)
    assert table["probability"][10:].max() < 0.05
    assert len(model.predict_distribution(X[:5])) == 5
    with pytest.raises(ValueError, match="50 rows come after"):
        model.predict_distribution(X)


def test_later_rows_keep_the_skew_of_their_errors():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"week": np.arange(1500) // 15, "load": rng.random(1500)})
    y = X["week"] / 10 + 5 * rng.exponential(size=1500) ** 2
    model = cn.DatedRegressor(cn.InductiveRegressor(Ridge(), random_state=0), "week")
    chances = model.fit(X[:1350], y[:1350]).event_probability(X[1350:], cn.below(-5))
    assert chances.max() < 0.005  # none is, though many errors above are as large


@few_rows
@pytest.mark.parametrize("version", [1, 4])
def test_an_older_file_says_to_calibrate_again(version, tmp_path):
    with zipfile.ZipFile(KEPT / f"version-{version}.zip") as kept:
        model = cn.load(kept.extract("AbsError-numbers.model", tmp_path))
    X, y = regression(40, seed=5, features=model.n_features_in_)
    for ask in (model.predict_distribution, lambda X: model.predict_region(X, side="upper")):
        with pytest.raises(ValueError, match="calibrate or fit it again"):
            ask(X)
    assert model.predict_frame(X, event=cn.above(0))["probability"].between(0, 1).all()
    assert np.isfinite(model.calibrate(X, y).predict_distribution(X).quantile(0.5)).all()
