"""Overlapping groups and linear shifts, against a plain linear program and by leaving rows out."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.optimize import linprog
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline

import consonant as cn
from consonant import nonconformity as nc
from consonant.ranking.conditional._program import QuantileProgram
from tests.helpers import assert_consistent

quietly = pytest.mark.filterwarnings("ignore::consonant.ConformalWarning")
GRID = np.union1d(np.arange(1, 100) / 100, [0.025])


def plain_cutoff(features, scores, new, alpha):
    """The lowest optimal fit at the new row. Columns are used as they are, with no constant."""
    right_side = alpha * features.sum(axis=0) - (1 - alpha - 1e-6) * new
    exact = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}
    found = linprog(-scores, A_eq=features.T, b_eq=right_side, bounds=(0, 1), options=exact)
    return np.inf if found.status == 2 else -found.eqlin.marginals @ new


def plain_cutoffs(features, scores, new, alpha):
    features, new = (np.column_stack([np.ones(len(part)), part]) for part in (features, new))
    return np.array([plain_cutoff(features, scores, row, alpha) for row in new])


def table(features):
    """Predictions of 0, so that each outcome is its own score, beside the features."""
    return np.column_stack([np.zeros(len(features)), features])


def calibrated(features, scores, **settings):
    columns = list(range(1, table(features).shape[1]))
    model = cn.InductiveRegressor("precomputed", conditional=columns, **settings)
    return model.calibrate(table(features), scores)


def cutoffs(model, new, alpha):
    return model.predict_region(table(new), alpha, consonance=None).high


def people(n, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "x": rng.normal(size=n),
            "sex": rng.choice(["f", "m"], n),
            "region": rng.choice(["north", "south", "west"], n),
            "age": rng.uniform(20, 80, n).round(),
        }
    )
    noise = 1 + 2 * (X["sex"] == "f") + 2 * (X["region"] == "west")
    return X, X["x"] + noise * rng.normal(size=n)


def ridge():
    return make_pipeline(nc.TableEncoder(), Ridge())


def logistic():
    return make_pipeline(nc.TableEncoder(standardize=True), LogisticRegression())


# The worked values.

IN_A_AND_B = np.array([[1.0, 0]] * 4 + [[1, 1]] * 3 + [[0, 1]] * 4)
THEIR_SCORES = np.array([1.0, 2, 3, 5, 4, 9, 12, 2, 4, 6, 7])
ONE_OF_EACH = np.array([[1.0, 0], [1, 1], [0, 1]])


@pytest.mark.parametrize(
    ("alpha", "expected"),
    [(1 / 4, [5, 12, 7]), (2 / 5, [3, 9, 6]), (1 / 2, [3, 9, 6]), (1 / 10, [np.inf] * 3)],
)
def test_two_indicators_alone_give_the_worked_cutoffs(alpha, expected):
    assert (
        QuantileProgram(IN_A_AND_B, THEIR_SCORES).cutoffs(alpha, ONE_OF_EACH).tolist() == expected
    )


@quietly
@pytest.mark.parametrize(
    ("alpha", "expected"),
    [(1 / 4, [5, 12, 7]), (2 / 5, [3, 12, 6]), (1 / 2, [3, 9, 6]), (1 / 10, [np.inf] * 3)],
)
def test_a_predictor_adds_the_constant_for_the_promise_over_all_rows(alpha, expected):
    assert cutoffs(calibrated(IN_A_AND_B, THEIR_SCORES), ONE_OF_EACH, alpha).tolist() == expected


def test_the_contour_nests_regions_that_cross():
    x, scores = np.array([3, 2, 3, 2, 2, 1]), np.array([6, 1, 5, 9, 4, 7])
    model = calibrated(x, scores)
    assert [cutoffs(model, [0], alpha)[0] for alpha in (0.6, 0.7)] == [8, 10]
    contour = model.predict_contour(table([0]))
    assert contour.region(0.6).high == contour.region(0.7).high == 13
    highest = max(plain_cutoffs(x, scores, [0], alpha)[0] for alpha in GRID[GRID >= 0.7])
    assert highest == pytest.approx(13)


@quietly
@pytest.mark.parametrize("alpha", [0, 0.01, 1 / 21, 0.1, 1 / 3, 0.7, 0.999])
def test_a_constant_feature_gives_split_conformal(alpha):
    scores = np.arange(1.0, 21)
    plain = cn.InductiveRegressor("precomputed").calibrate(np.zeros(20), scores)
    expected = plain.predict_region([0], alpha, consonance=None).high
    assert np.array_equal(cutoffs(calibrated(np.ones(20), scores), [1], alpha), expected, True)


# Against the linear program.


def problem(kind, n, seed):
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(n, 4))
    scores = 30 + np.abs(rng.normal(size=n)) * (1 + np.abs(features[:, 0]))
    if kind == "heavy tails":
        return rng.standard_t(2, size=(n, 4)), 300 + np.abs(rng.standard_t(2, size=n))
    if kind == "groups with ties":
        return (features > 0.3).astype(float), scores.round()
    if kind == "dependent columns":
        return np.column_stack([features, features[:, 0] - features[:, 1]]), scores
    if kind == "whole numbers":
        return features.round(), scores.round()
    return features, scores


KINDS = ["continuous", "heavy tails", "groups with ties", "dependent columns", "whole numbers"]


@quietly
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n", [25, 400])
def test_cutoffs_equal_the_linear_programs(kind, n):
    features, scores = problem(kind, n + 8, seed=n)
    model = calibrated(features[:n], scores[:n])
    for alpha in (0.1, 0.237, 0.5, 0.8):
        expected = plain_cutoffs(features[:n], scores[:n], features[n:], alpha)
        np.testing.assert_allclose(cutoffs(model, features[n:], alpha), expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("kind", ["continuous", "groups with ties"])
@pytest.mark.parametrize("unit", [1e-12, 1e-3, 1e3, 1e12])
def test_no_cutoff_depends_on_units(kind, unit):
    features, scores = problem(kind, 600, seed=1)
    expected = cutoffs(calibrated(features[:300], scores[:300]), features[300:], 0.1)
    moved = (features + 1000) * [unit, 1 / unit, 1, -unit]
    found = cutoffs(calibrated(moved[:300], scores[:300] * unit), moved[300:], 0.1)
    np.testing.assert_allclose(found / unit, expected, rtol=1e-10)


@quietly
def test_the_contour_is_the_running_maximum_however_it_is_asked():
    features, scores = problem("continuous", 380, seed=2)
    model = calibrated(features[:300, :2], scores[:300])
    new = features[300:, :2]  # enough rows for the bounds that spare most levels
    own = np.array([cutoffs(model, new, alpha) for alpha in GRID])
    expected = np.maximum.accumulate(own[::-1])[::-1]
    assert (expected > own + 1e-6).any()
    contour = model.predict_contour(table(new), None)
    for k in (10, 0, 50, 30):
        np.testing.assert_allclose(contour.region(GRID[k]).high, expected[k], atol=1e-9)
    y = scores[300:]
    is_left_out = np.vstack([y > expected, np.ones(len(y), bool)])
    assert np.array_equal(contour(y), np.append(GRID, 1)[is_left_out.argmax(axis=0)])


def test_an_infinite_score_acts_as_a_very_large_one():
    features, scores = problem("whole numbers", 70, seed=3)
    features = np.column_stack([np.ones(70), features[:, :2]])
    scores[:4] = 1e7
    expected = np.array([plain_cutoff(features[:40], scores[:40], x, 0.15) for x in features[40:]])
    expected = np.where(np.abs(expected) > 1e4, np.copysign(np.inf, expected), expected)
    assert 0 < np.isinf(expected).sum() < 30
    scores[:4] = np.inf
    found = QuantileProgram(features[:40], scores[:40]).cutoffs(0.15, features[40:])
    np.testing.assert_allclose(found, expected, atol=1e-6)


# The promise, leaving each of n + 1 rows out in turn.


def left_out_misses(model, X, y, alpha, **options):
    misses = []
    for i in range(len(y)):
        others = np.arange(len(y)) != i
        fitted = clone(model).calibrate(X[others], y[others])
        region = fitted.predict_region(X[~others], alpha, consonance=None, **options)
        misses.append(not region.contains(y[~others])[0])
    return np.array(misses)


@quietly
@pytest.mark.parametrize("digits", [None, 1, 0])
@pytest.mark.parametrize("side", [None, "upper"])
def test_every_group_and_tilt_keeps_the_promise(digits, side):
    rng = np.random.default_rng(4)
    groups = rng.random((60, 3)) < [0.5, 0.4, 0.3]
    age = rng.integers(5, size=60) / 10
    y = rng.normal(size=60) * (1 + 3 * groups[:, 0])
    y = y if digits is None else y.round(digits)
    model = cn.InductiveRegressor("precomputed", conditional=[1, 2, 3, 4])
    misses = left_out_misses(model, table(np.column_stack([groups, age])), y, 0.3, side=side)
    for weights in [*groups.T, *~groups.T, age, age.max() - age, np.ones(60)]:
        assert weights @ misses <= 0.3 * weights.sum()
    if digits is None:  # only the five rows on the fit are spared
        assert misses.sum() >= 0.3 * 60 - 5
    assert misses.any()


@quietly
@pytest.mark.parametrize("mondrian", [False, True])
def test_every_group_keeps_the_promise_for_labels(mondrian):
    rng = np.random.default_rng(5)
    groups = rng.random((70, 2)) < 0.5
    chances = rng.dirichlet([1, 1], 70).round(1)
    y = np.where(rng.random(70) < np.where(groups[:, 0], 0.5, chances[:, 0]), "a", "b")
    X = pd.DataFrame(np.column_stack([chances, groups]), columns=["a", "b", "old", "rural"])
    model = cn.InductiveClassifier("precomputed", conditional=["old", "rural"], mondrian=mondrian)
    misses = left_out_misses(model, X, y, 0.3)
    for label in [y == "a", y == "b"] if mondrian else [True]:
        for group in [*groups.T, *~groups.T]:
            assert misses[group & label].mean() <= 0.3
    assert misses.mean() > 0.12


@quietly
def test_labels_that_the_model_lacks_count_in_their_group():
    rng = np.random.default_rng(6)
    X = rng.normal(size=(250, 2))
    y = np.where(X[:, 0] + rng.normal(size=250) > 0, "a", "b")
    learner = LogisticRegression().fit(X[50:], y[50:])
    X, y = X[:50], y[:50]
    group = X[:, 1] > 0
    y[np.flatnonzero(group)[:3]] = ["c", "d", "d"]
    model = cn.InductiveClassifier(FrozenEstimator(learner), conditional=lambda X: X[:, 1] > 0)
    misses = left_out_misses(model, X, y, 0.25)
    assert 0.15 < misses[group].mean() <= 0.25
    assert 0.15 < misses[~group].mean() <= 0.25


@quietly
@pytest.mark.parametrize("pool_rare", [False, True])
def test_new_labels_that_gather_in_one_group_are_covered_by_label_too(pool_rare):
    rng = np.random.default_rng(6)
    X = rng.normal(size=(280, 2))
    y = np.where(X[:, 0] + rng.normal(size=280) > 0, "a", "b")
    learner = FrozenEstimator(LogisticRegression().fit(X[80:], y[80:]))
    X, y = X[:80], y[:80]
    group = X[:, 1] > 0.8
    y[np.flatnonzero(group)[:6]] = list("cdefgh")
    model = cn.InductiveClassifier(
        learner, conditional=lambda X: X[:, 1] > 0.8, mondrian=True, pool_rare=pool_rare
    )
    misses = left_out_misses(model, X, y, 0.25)
    assert misses[group].mean() <= 0.25
    assert 0.15 < misses[~group].mean() <= 0.25


@quietly
def test_a_label_that_the_model_lacks_has_one_p_value_in_any_batch():
    rng = np.random.default_rng(8)
    X = rng.normal(size=(900, 2))
    y = np.where(X[:, 0] + rng.normal(size=900) > 0, "a", "b")
    learner = LogisticRegression().fit(X[:200], y[:200])
    y[rng.random(900) < 0.25] = "c"
    model = cn.InductiveClassifier(learner, conditional=[1]).calibrate(X[200:700], y[200:700])
    alone = model.p_values(X[700:703])
    together = model.p_values(X[700:])
    assert np.array_equal(alone, together[:3])
    assert 0.15 < together[:, 2].min() < 0.4


def test_a_column_of_the_precomputed_output_cannot_be_taken_for_a_covariate():
    chances = np.linspace(0.1, 0.9, 40)
    table = np.column_stack([1 - chances, chances])
    with pytest.raises(ValueError, match="the model's own output"):
        cn.InductiveClassifier("precomputed", conditional=[1]).calibrate(table, chances > 0.5)
    with pytest.raises(ValueError, match="the model's own output"):
        cn.InductiveRegressor("precomputed", conditional=[0]).calibrate(table[:, :1], chances)


def test_precomputed_rows_may_be_lists_and_positions_numpy_integers():
    rows = [[float(i), "ab"[i % 2]] for i in range(40)]
    y = [i + (1, 5)[i % 2] for i in range(40)]
    model = cn.InductiveRegressor("precomputed", conditional=list(np.arange(1, 2)))
    assert model.calibrate(rows, y).predict_region(rows[:2]).size.tolist() == [2, 10]


@quietly
def test_scores_that_differ_only_far_down_are_not_reordered():
    rng = np.random.default_rng(7)
    group = np.arange(60) % 2 == 0
    y = np.where(group, 1, 1e-14) * rng.random(60)
    model = cn.InductiveRegressor("precomputed", conditional=[1])
    misses = left_out_misses(model, table(group), y, 0.2)
    assert misses[group].mean() == 0.2
    assert misses[~group].mean() <= 0.2


@pytest.mark.parametrize(
    "score",
    [
        ridge(),
        nc.ScaledError(ridge()),
        nc.AbsErrorKNN(k=5, transformer=nc.TableEncoder()),
        nc.TieBreak(nc.AbsError(ridge()), nc.AbsError(ridge())),
    ],
    ids=lambda score: type(score).__name__,
)
def test_any_score_covers_overlapping_groups(score):
    X, y = people(2400)
    new, truth = people(3000, seed=1)
    model = cn.InductiveRegressor(score, conditional=["sex", "region"], random_state=0)
    is_covered = (
        model.set_params(calibration_size=0.7).fit(X, y).predict_region(new).contains(truth)
    )
    for column in ("sex", "region"):
        assert pd.Series(is_covered).groupby(new[column]).mean().between(0.86, 0.94).all()


# As users meet it.


@pytest.fixture(scope="module")
def fitted():
    X, y = people(800)
    model = cn.InductiveRegressor(ridge(), conditional=["sex", "region", "age"], random_state=0)
    return model.fit(X, y), X.head(3)


@quietly
def test_the_contour_has_events_and_a_credal_set(fitted):
    model, X = fitted
    contour = model.predict_contour(X)
    assert_consistent(contour)
    high = contour.region(0.2).high
    # A level's region may be the same as that of the level below.
    assert contour.upper_probability(cn.above(high)).tolist() == [0.2, 0.19, 0.2]
    assert np.array_equal(contour.credal_set().quantile_bounds(0.8)[1], high)
    assert model.predict_frame(X, event=cn.above(0))["probability"].between(0, 1).all()


def test_the_guarantee_names_the_columns(fitted):
    assert (
        fitted[0]
        .guarantee.at(0.1)
        .endswith("within each group by 'sex', 'region', and under any linear shift in 'age'.")
    )


@pytest.mark.parametrize(("column", "value"), [("region", "east"), ("sex", None), ("age", np.nan)])
def test_an_unseen_group_gets_the_whole_space(fitted, column, value):
    model, X = fitted
    X = X.copy()
    X.loc[0, column] = value
    with pytest.warns(cn.ConformalWarning) as caught:
        region = model.predict_region(X)
    assert f"in the conditional column '{column}'" in str(caught[0].message)
    assert np.isinf(region.size).tolist() == [True, False, False]


def test_an_unseen_group_gets_every_label():
    X, y = people(400)
    model = cn.InductiveClassifier(logistic(), conditional="region", random_state=0).fit(X, y > 0)
    with pytest.warns(cn.ConformalWarning, match="no calibration row has 'east'"):
        contour = model.predict_contour(X.head(1).assign(region="east"))
    assert contour.values.tolist() == [[1, 1]]


def test_a_small_group_is_told_of():
    model = calibrated([0] * 30 + [1] * 3, np.arange(33.0))
    with pytest.warns(cn.ConformalWarning, match="too few calibration rows are like 1 of"):
        assert cutoffs(model, [0, 1], 0.1).tolist() == [27, np.inf]


def test_gaps_make_a_group_of_their_own():
    x = np.append(np.full(19, np.nan), np.arange(30.0) + 1e9)
    model = calibrated(x, np.append(np.arange(1.0, 20), np.ones(30)))
    assert cutoffs(model, [np.nan, 1e9 + 15], 0.1).tolist() == [18, 1]


def test_frames_functions_and_partitions_agree(fitted):
    X, y = people(300, seed=2)
    X.loc[::7, "region"] = None
    X.loc[::5, "age"] = np.nan
    X["x"] = 0.0
    columns = ["sex", "region", "age"]
    model = cn.InductiveRegressor("precomputed", conditional=columns)
    expected = model.calibrate(X, y).predict_region(X, 0.3).high
    categorical = X.astype({"sex": "category", "region": "category", "age": "Int64"})
    for frame in (pl.from_pandas(X), categorical, X.iloc[:, ::-1]):
        np.testing.assert_allclose(
            model.calibrate(frame, y).predict_region(frame, 0.3).high, expected
        )
    parts = dd.from_pandas(X.assign(y=y), npartitions=3)
    model.calibrate(parts[list(X)], parts["y"])
    np.testing.assert_allclose(model.predict_region(X, 0.3).high, expected)
    learner = nc.EstimateColumn("x")
    by_function = cn.InductiveRegressor(learner, conditional=lambda X: X[columns].to_numpy())
    np.testing.assert_allclose(by_function.calibrate(X, y).predict_region(X, 0.3).high, expected)


def test_mondrian_categories_each_get_their_own_regression():
    features, scores = problem("continuous", 210, seed=8)
    by = np.arange(210) % 2
    model = cn.InductiveRegressor("precomputed", conditional=[1, 2, 3, 4])
    model.calibrate(table(features[:200]), scores[:200], by=by[:200])
    found = model.predict_region(table(features[200:]), 0.2, by=by[200:]).high
    expected = plain_cutoffs(features[1:200:2], scores[1:200:2], features[201::2], 0.2)
    np.testing.assert_allclose(found[1::2], expected, atol=1e-9)


def test_learnt_limits_cut_the_regions():
    X, y = people(600)
    counts = np.abs(y).round()
    settings = {"bounds": "auto", "integer": "auto", "conditional": ["sex"], "random_state": 0}
    region = cn.InductiveRegressor(ridge(), **settings).fit(X, counts).predict_region(X)
    assert region.low.min() == 0
    assert 0.88 < region.contains(counts).mean() < 0.98


@pytest.mark.parametrize("labels", [False, True])
def test_a_saved_model_gives_the_same_answers(tmp_path, labels):
    X, y = people(600)
    kind = cn.InductiveClassifier if labels else cn.InductiveRegressor
    model = kind(logistic() if labels else ridge(), conditional=["sex", "age"], random_state=0)
    model.fit(X, y > 0 if labels else y)
    cn.save(model, tmp_path / "m.model")
    found = cn.load(tmp_path / "m.model").predict_frame(X.head(2), 0.2)
    pd.testing.assert_frame_equal(found, model.predict_frame(X.head(2), 0.2))


def test_no_rows_give_no_regions(fitted):
    model = calibrated(np.arange(50.0), np.arange(50.0))
    assert len(model.predict_region(table([]))) == 0
    assert len(model.predict_contour(table([])).upper_probability(cn.above(0))) == 0


class NeverTrained(LinearRegression):
    def fit(self, X, y):
        raise AssertionError("the refusal should come first")


@pytest.mark.parametrize(
    ("conditional", "options", "message"),
    [
        (["name"], {}, r"99 features \('name' has 100 categories\), and the limit is 64"),
        (lambda X: np.ones((len(X), 5000)), {}, "5,000 features, and the limit is 64"),
        (["sexx"], {}, "conditional names 'sexx', but X has 'x', 'sex'"),
        (lambda X: np.ones(3), {}, "for each of the 100 rows"),
        (lambda X: np.full(len(X), np.inf), {}, "infinite"),
        (True, {}, "a list of names"),
        ([], {}, "a list of names"),
        (["sex"], {"groups": np.arange(100) // 2}, "cannot go with groups="),
        (["sex"], {"weights": np.ones(100)}, "cannot go with weights="),
    ],
)
def test_bad_settings_are_refused_before_training(conditional, options, message):
    X, y = people(100)
    X["name"] = [f"n{i}" for i in range(100)]
    with pytest.raises((TypeError, ValueError), match=message):
        cn.InductiveRegressor(NeverTrained(), conditional=conditional).fit(X, y, **options)


def test_answers_with_no_proof_are_refused(fitted):
    model, X = fitted
    with pytest.raises(ValueError, match="cannot go with delta="):
        model.predict_region(X, delta=0.1)
    with pytest.raises(ValueError, match="average over all rows"):
        model.predict_distribution(X)
    with pytest.raises(ValueError, match="does not cover conditional="):
        model.select(X, cn.above(0))


def test_a_function_must_always_give_the_same_columns():
    X, y = people(200)
    model = cn.InductiveRegressor(ridge(), conditional=lambda X: pd.get_dummies(X["region"]))
    with pytest.raises(ValueError, match="it must always give the same ones"):
        model.fit(X, y).predict_region(X.head(1))
