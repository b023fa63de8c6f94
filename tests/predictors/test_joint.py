"""Regions of several targets."""

import copy

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression

import consonant as cn
from tests.helpers import assert_valid, few_rows

SHAPES = pytest.mark.parametrize("shape", ["box", "ellipsoid"])
NAMES = ["price", "weight", "age"]


def table(n, seed=0):
    """Errors that go together, differ in their units, and grow with the second feature."""
    rng = np.random.default_rng(seed)
    X = rng.uniform(size=(n, 2))
    errors = rng.normal(size=(n, 1)) + 0.3 * rng.normal(size=(n, 3))
    return X, (X[:, :1] + (0.2 + X[:, 1:]) * errors) * [1000, 1, 0.01]


def fitted(shape="box", n=600, **options):
    return cn.JointRegressor(LinearRegression(), shape, random_state=0, **options).fit(*table(n))


def test_the_worked_values():
    errors = np.array([(1, 1), (-2, 1), (1, -3), (3, 2), (-1, 4), (2, -2), (0, 1), (5, 0), (1, 6)])
    model = cn.JointRegressor("precomputed").calibrate(np.zeros((9, 2)), errors)
    region = model.predict_region([(0, 0)], 0.2)[0]
    assert (region.low.tolist(), region.high.tolist(), region.size) == ([-5, -5], [5, 5], 100)
    alone = [cn.InductiveRegressor("precomputed").calibrate([0] * 9, y) for y in errors.T]
    assert [each.predict_region([0], 0.2 / 2).high[0] for each in alone] == [5, 6]


@few_rows
@SHAPES
@pytest.mark.parametrize("adaptive", [False, True])
def test_coverage_is_exact_at_every_level(shape, adaptive):
    model = fitted(shape, 200, adaptive=adaptive)
    X, Y = table(20, seed=1)
    p_values, covered = [], []
    for row in range(20):
        rest = np.arange(20) != row
        contour = copy.copy(model).calibrate(X[rest], Y[rest]).predict_contour(X[[row]])
        p_values.extend(contour(Y[[row]]))
        covered.append([contour.region(alpha).contains(Y[row])[0] for alpha in (0.01, 0.1, 0.5, 1)])
    assert_valid(p_values)
    assert np.sum(covered, axis=0).tolist() == [20, 18, 10, 0]


@few_rows
@SHAPES
def test_a_row_that_breaks_a_learnt_limit_counts_against_it(shape):
    X, Y = table(230)
    Y = np.abs(Y)
    Y[0, 1] = -0.01
    model = cn.JointRegressor(LinearRegression(), shape, bounds="auto", random_state=0)
    model.fit(X[30:], Y[30:])
    p_values = []
    for row in range(30):
        rest = np.flatnonzero(np.arange(30) != row)
        contour = copy.copy(model).calibrate(X[rest], Y[rest]).predict_contour(X[[row]])[0]
        p_values.append(contour(Y[row]))
    assert_valid(p_values)
    assert p_values[0] == 1 / 30
    assert (contour.region(0.1).low >= 0).all() and np.isinf(contour.region(0.05).low).all()
    assert Y[0] in contour.region(0.05) and Y[0] not in contour.region(0.1)


@SHAPES
def test_ends_volume_and_outline_are_those_of_the_points_inside(shape):
    region = fitted(shape, adaptive=True).predict_region([[0.5, 0.5]])[0]
    width = region.high - region.low
    points = np.random.default_rng(0).uniform(
        region.low - width / 9, region.high + width / 9, (400_000, 3)
    )
    inside = points[region.contains(points)]
    assert len(inside) / len(points) * np.prod(width * 11 / 9) == pytest.approx(
        region.size, rel=0.03
    )
    assert (inside >= region.low).all() and (inside <= region.high).all()
    assert (np.ptp(inside, axis=0) > 0.97 * width).all()
    for direction in np.array([[1, 1], [1, -1], [-2, 1]]) / width[[0, 2]]:
        furthest = (region.outline((0, 2)) @ direction).max()
        assert furthest - 0.04 < (inside[:, [0, 2]] @ direction).max() <= furthest + 1e-3


@SHAPES
def test_a_marginal_is_the_shadow_of_the_region(shape):
    contour = fitted(shape).predict_contour(table(5, seed=1)[0])
    for target in range(3):
        interval = contour.marginal(target).region(0.2)
        np.testing.assert_allclose(interval.low, contour.region(0.2).low[:, target])
        np.testing.assert_allclose(interval.high, contour.region(0.2).high[:, target])
    assert (contour(contour.best) == 1).all()
    for ask in (contour.credal_set, lambda: contour.upper_probability(cn.above(1))):
        with pytest.raises(TypeError, match="marginal"):
            ask()


def test_both_shapes_beat_dividing_alpha_and_units_do_not_matter():
    X, Y = table(3000)
    sides = [
        cn.InductiveRegressor(LinearRegression(), random_state=0)
        .fit(X, y)
        .predict_region(X[:1], 0.1 / 3)
        .size
        for y in Y.T
    ]
    for shape, most in [("box", 0.7), ("ellipsoid", 0.2)]:
        model = cn.JointRegressor(LinearRegression(), shape, random_state=0)
        size = model.fit(X, Y).predict_region(X[:1]).size
        assert size < most * np.prod(sides)
        assert model.fit(X, Y * [1e-200, 1e100, 1e100]).predict_region(X[:1]).size == pytest.approx(
            size
        )


@SHAPES
def test_adaptive_regions_cover_easy_and_hard_rows_alike(shape):
    X, Y = table(4000, seed=1)
    is_hard = X[:, 1] > 0.5
    gaps = []
    for adaptive in (False, True):
        covered = fitted(shape, 3000, adaptive=adaptive).predict_region(X).contains(Y)
        gaps.append(abs(covered[is_hard].mean() - covered[~is_hard].mean()))
    assert gaps[0] > 0.15 and gaps[1] < 0.07


@SHAPES
@pytest.mark.parametrize("learner", [LinearRegression(), HistGradientBoostingRegressor(max_iter=5)])
def test_shares_that_add_up_to_one_and_a_constant_target(shape, learner):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2500, 2))
    Y = np.column_stack([rng.dirichlet([2, 3, 4], 2500), np.full(2500, 7.0)])
    model = cn.JointRegressor(learner, shape, calibration_size=0.5, random_state=0)
    region = model.fit(X[:1500], Y[:1500]).predict_region(X[1500:])
    assert region.contains(Y[1500:]).mean() == pytest.approx(0.9, abs=0.035)
    assert ((region.high - region.low) < [0.9, 0.9, 0.9, 1e-6]).all()
    assert np.isfinite(region.size).all()


@SHAPES
def test_a_trained_model_learns_its_shape_from_half_of_the_rows(shape):
    X, Y = table(3000)
    trained = LinearRegression().fit(X[:500], Y[:500])
    model = cn.JointRegressor(trained, shape, random_state=0).calibrate(X[500:1500], Y[500:1500])
    region = model.predict_region(X[1500:])
    assert model.ranking_.tail[-1] == 500
    assert region.contains(Y[1500:]).mean() == pytest.approx(0.9, abs=0.035)
    outside = cn.JointRegressor("precomputed", shape, random_state=0)
    outside.calibrate(trained.predict(X[500:1500]), Y[500:1500])
    np.testing.assert_allclose(outside.predict_region(trained.predict(X[1500:])).low, region.low)
    with pytest.warns(cn.ConformalWarning, match="like units"):
        model.calibrate(X[500:520], Y[500:520])


@pytest.mark.parametrize("library", [pd, pl])
def test_targets_go_by_their_names(library):
    X, Y = table(500)
    named = library.DataFrame(dict(zip(NAMES, Y.T, strict=True)))
    model = cn.JointRegressor(LinearRegression(), random_state=0).fit(X[:300], named[:300])
    model.calibrate(X[300:], named[NAMES[::-1]][300:])
    region = model.predict_region(X)
    np.testing.assert_array_equal(region.contains(named[NAMES[::-1]]), region.contains(Y))
    assert region.contains(Y).mean() > 0.85
    assert model.score(X, named[NAMES[::-1]]) == pytest.approx(model.score(X, Y))
    assert (dict(zip(NAMES[::-1], Y[0, ::-1], strict=True)) in region[0]) == region.contains(Y)[0]
    answers = model.predict_frame(X, [0.1, 0.2])
    assert answers.columns[:4].tolist() == [
        "price_prediction",
        "price_low_90",
        "price_high_90",
        "price_low_80",
    ]
    np.testing.assert_array_equal(answers["age_high_90"], region.to_frame()["age_high"])
    with pytest.raises(ValueError, match="lacks the target 'age'"):
        region.contains(named[NAMES[:2]])


def test_precomputed_predictions_go_by_their_names_too():
    X, Y = table(300)
    predictions = pd.DataFrame(X[:, :1] * [1000, 1, 0.01], columns=NAMES)
    outcomes = pd.DataFrame(Y, columns=NAMES)
    model = cn.JointRegressor("precomputed", random_state=0)
    expected = model.calibrate(predictions, outcomes).predict_frame(predictions)
    for method in (model.calibrate, model.set_params(calibration_size=0.5).fit):
        found = method(predictions[NAMES[::-1]], outcomes).predict_frame(predictions)
        pd.testing.assert_frame_equal(found, expected)
    with pytest.raises(ValueError, match="JointRegressor takes several"):
        cn.InductiveRegressor(LinearRegression()).fit(X, Y)


def test_groups_categories_and_evaluation():
    X, Y = table(1500)
    model = cn.recommend(X, Y)
    result = cn.evaluate(model, X, Y, cv=2, groups=np.arange(1500) // 2, by=X[:, 1] > 0.5)
    assert result.coverage_by()["coverage"].between(0.85, 0.95).all()
    assert result.to_frame()["unbounded"].item() == 0 and list(result.martingales()) == ["errors"]
    model = fitted().calibrate(X[:500], Y[:500], np.arange(500) // 5)
    assert "new group" in model.guarantee.sentence
    contour = model.predict_contour(X[500:])
    measured = cn.evaluation.measure(contour, Y[500:]).accuracy()
    assert measured == cn.evaluation.coverage(contour, Y[500:]) == pytest.approx(0.9, abs=0.05)
    assert model.predict_frame(X[:0]).shape == (0, 9)


@pytest.mark.parametrize(
    ("model", "change", "cause"),
    [
        (cn.JointRegressor(LinearRegression()), lambda Y: Y[:, 0], "InductiveRegressor"),
        (cn.JointRegressor(LinearRegression()), lambda Y: np.where(Y > 900, np.nan, Y), "missing"),
        (cn.JointRegressor(LinearRegression(), "ball"), np.asarray, "box, ellipsoid"),
        (cn.JointRegressor(LinearRegression(), bounds=(0, None)), np.asarray, "below the lower"),
        (cn.JointRegressor(LogisticRegression()), np.asarray, "is for labels"),
        (cn.JointRegressor("precomputed"), np.asarray, "each of 3 targets"),
    ],
)
def test_bad_input(model, change, cause):
    X, Y = table(60)
    with pytest.raises((TypeError, ValueError), match=cause):
        model.fit(X, change(Y))
    assert not hasattr(model, "space_")
