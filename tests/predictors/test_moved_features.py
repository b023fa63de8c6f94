"""Engines behind scalers, imputers and encoders, against fitting the whole pipeline again."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, RobustScaler, StandardScaler

import consonant as cn
from consonant import nonconformity as nc
from consonant.predictors.transductive.engines.neighbours import _base as neighbours
from consonant.predictors.transductive.engines.preprocessing import Preprocessing
from tests.helpers import assert_consistent, assert_valid, classification, few_rows, regression
from tests.predictors.pipelines import (
    N_NEW,
    PREPROCESSING,
    awkward_table,
    count_set_ups,
    features_with,
    share_as_strange,
)

pytestmark = [few_rows, pytest.mark.filterwarnings("ignore:Found unknown categories")]
each_preprocessing = pytest.mark.parametrize("name", PREPROCESSING)
SEED = 0


def size_for(name, sizes):
    """Each preprocessing meets each size in some test, without their whole product."""
    return sizes[(list(PREPROCESSING).index(name) + SEED) % len(sizes)]


def squared_distances(features):
    return ((features[:, None] - features) ** 2).sum(axis=2)


@each_preprocessing
@pytest.mark.parametrize("n", [3, 60])
def test_moves_give_the_features_of_a_fit_with_the_new_row(name, n):
    X, y, new = awkward_table(n, SEED)
    columnwise = Preprocessing.fit(PREPROCESSING[name], X, y)[0].columnwise
    moves = columnwise.moves(new)
    assert moves.is_known[:4].sum() >= 2
    for row in np.flatnonzero(moves.is_known):
        old = columnwise.features.copy()
        old[:, columnwise.layout.filled] += columnwise.layout.gaps * moves.refill[row]
        stretched = np.vstack([old, moves.features[row]]) * moves.stretch[row]
        moved = np.column_stack([stretched, np.append(np.zeros(n), moves.novelty[row])])
        expected = features_with(PREPROCESSING[name], X, new.iloc[[row]])
        np.testing.assert_allclose(
            squared_distances(moved), squared_distances(expected), rtol=1e-9, atol=1e-12
        )


def residuals_by_refitting(features, y, penalty, leave_one_out):
    """By least squares with rows of penalties added."""
    design = np.column_stack([np.ones(len(y)), features - np.median(features, axis=0)])
    penalties = np.sqrt(penalty) * np.eye(design.shape[1])[1:]

    def fitted_on(rows):
        outcomes = np.append(y[rows], np.zeros(len(penalties)))
        return design @ np.linalg.lstsq(np.vstack([design[rows], penalties]), outcomes)[0]

    every_row = np.arange(len(y))
    if not leave_one_out:
        return np.abs(y - fitted_on(every_row))
    return np.abs(y - [fitted_on(every_row != row)[row] for row in every_row])


@each_preprocessing
@pytest.mark.parametrize(("penalty", "leave_one_out"), [(3.0, False), (0.5, True)])
def test_ridge(name, penalty, leave_one_out):
    n = size_for(name, [4, 30, 12] if leave_one_out else [150, 2, 25])
    X, y, new = awkward_table(n, SEED + 1)
    by, new_by = np.arange(n) % 2, np.arange(N_NEW) % 2
    pipeline = make_pipeline(PREPROCESSING[name], Ridge(penalty))
    model = cn.TransductiveRegressor(pipeline, method="exact", leave_one_out=leave_one_out)
    contour = model.fit(X, y, by=by).predict_contour(new, None, by=new_by)
    for row, intervals in enumerate(contour.region(0.4).intervals):
        features = features_with(PREPROCESSING[name], X, new.iloc[[row]])
        ends = np.ravel(intervals)[np.isfinite(np.ravel(intervals))]
        step = 1e-6 * (1 + np.abs(ends))
        points = np.r_[ends - step, ends + step, 0.123, 9.87, 12.3]
        expected = [
            share_as_strange(
                residuals_by_refitting(features, np.append(y, point), penalty, leave_one_out),
                by == new_by[row],
            )
            for point in points
        ]
        np.testing.assert_allclose(contour[row](points), expected)


@pytest.mark.parametrize("name", ["standardizing encoder", "mean, then scaler", "two scalers"])
@pytest.mark.parametrize("leave_one_out", [False, True])
@pytest.mark.parametrize("learner", [LinearRegression(), Ridge(30)], ids=repr)
def test_bracketed_regions_equal_those_of_an_engine_for_each_row(
    learner, leave_one_out, name, monkeypatch
):
    X, y, new = awkward_table(600, SEED + 2)
    settings = {"method": "exact", "leave_one_out": leave_one_out}
    model = cn.TransductiveRegressor(make_pipeline(PREPROCESSING[name], learner), **settings)
    set_ups = count_set_ups(monkeypatch)
    assert_consistent(model.fit(X, y).predict_contour(new[:3]))
    assert not set_ups
    found = model.predict_region(new, 0.2)
    for row in range(N_NEW):
        features = features_with(PREPROCESSING[name], X, new.iloc[[row]])
        alone = cn.TransductiveRegressor(learner, **settings).fit(features[:-1], y)
        expected = alone.predict_region(features[-1:], 0.2)
        np.testing.assert_allclose(found.intervals[row], expected.intervals[0], rtol=1e-6)


def labels_of(y, n_labels):
    return np.argsort(np.argsort(y)) * n_labels // len(y)


def assert_equals_refit(score, X, y, new, **settings):
    exact = cn.TransductiveClassifier(score, method="exact", **settings).fit(X, y)
    refit = cn.TransductiveClassifier(score, method="refit", **settings).fit(X, y)
    np.testing.assert_array_equal(exact.p_values(new), refit.p_values(new))


@each_preprocessing
@pytest.mark.parametrize("k", [1, 4])
def test_knn_distance(name, k):
    X, y, new = awkward_table(size_for(name, [200, 3, 30] if k == 1 else [9, 200]), SEED + 3)
    score = nc.KNNDistance(k=k, transformer=PREPROCESSING[name])
    assert_equals_refit(score, X, labels_of(y, 3), new, mondrian=k == 1)


@each_preprocessing
def test_means_over_neighbours(name):
    X, y, new = awkward_table(size_for(name, [60, 200, 3]), SEED + 5)
    settings = {"k": size_for(name, [1, 4]), "transformer": PREPROCESSING[name]}
    assert_equals_refit(nc.KNNFraction(**settings), X, labels_of(y, 2), new, mondrian=True)
    exact, refit = (
        cn.TransductiveRegressor(nc.AbsErrorKNN(**settings), method=method).fit(X, y)
        for method in ("exact", "refit")
    )
    outcomes = np.linspace(8, 12, N_NEW)
    np.testing.assert_array_equal(exact.p_values(new, outcomes), refit.p_values(new, outcomes))


@pytest.mark.parametrize("dtype", [float, np.float32])
@pytest.mark.parametrize("k", [1, 6])
def test_knn_distance_where_rows_repeat_and_a_mean_equals_a_value(k, dtype):
    rng = np.random.default_rng(SEED)
    X = np.tile([[0, 0], [1, 2], [2, 1], [1, 1], [np.nan, 1]], (6, 1)).astype(dtype)
    new = np.vstack([X[:5], [[1, np.nan], [0, 2]]]).astype(dtype)
    for transformer in (
        make_pipeline(StandardScaler(), SimpleImputer()),
        make_pipeline(SimpleImputer(strategy="median"), StandardScaler()),
    ):
        assert_equals_refit(
            nc.KNNDistance(k=k, transformer=transformer), X, rng.integers(2, size=30), new
        )


@pytest.mark.parametrize("scaler", [MinMaxScaler(), StandardScaler(with_std=False)], ids=repr)
def test_the_scalers_own_rounding_decides_between_rows_that_are_equally_near(scaler):
    rng = np.random.default_rng(SEED)
    X, y = 0.3 + 0.7 * rng.integers(12, size=(70, 2)), rng.normal(size=60)
    assert_equals_refit(nc.KNNFraction(k=3, transformer=scaler), X[:60], y > 0, X[60:])
    exact, refit = (
        cn.TransductiveRegressor(nc.AbsErrorKNN(k=3, transformer=scaler), method=m).fit(X[:60], y)
        for m in ("exact", "refit")
    )
    np.testing.assert_allclose(exact.predict(X), refit.predict(X))


def test_neighbours_behind_sparse_features():
    X, y, new = awkward_table(80, SEED)
    transformer = clone(PREPROCESSING["mean, then scaler"]).set_params(sparse_threshold=1)
    for kind in (nc.KNNDistance, nc.KNNFraction):
        assert_equals_refit(kind(k=2, transformer=transformer), X, labels_of(y, 2), new)


@pytest.mark.parametrize("kind", [nc.KNNDistance, nc.KNNFraction, nc.AbsErrorKNN])
def test_neighbours_need_no_engine_for_a_usual_row(kind, monkeypatch):
    is_for_labels = kind is not nc.AbsErrorKNN
    X, y = classification(1530, SEED) if is_for_labels else regression(1530, SEED)
    X[::40, 1] = np.nan
    predictor = cn.TransductiveClassifier if is_for_labels else cn.TransductiveRegressor
    score = kind(k=3, transformer=nc.TableEncoder(standardize=True))
    exact, refit = (predictor(score, method=m).fit(X[:1500], y[:1500]) for m in ("exact", "refit"))
    new = [X[1510:]] if is_for_labels else [X[1510:], y[1510:]]
    set_ups = count_set_ups(monkeypatch)
    np.testing.assert_array_equal(exact.p_values(*new), refit.p_values(*new))
    assert not set_ups


@pytest.mark.parametrize("scaler", [StandardScaler(), RobustScaler()], ids=repr)
@pytest.mark.parametrize("digits", [0, 1, 9])
def test_shortlists_hold_every_neighbour(scaler, digits, monkeypatch):
    monkeypatch.setattr(neighbours, "_FEWEST_ROWS_TO_SHORTLIST", 1)
    X, y = classification(306, SEED)
    X = X.round(digits)
    X[-1] *= 5
    for score in (nc.KNNFraction(k=4), nc.KNNFraction(k=4, weighted=True), nc.KNNDistance(k=2)):
        assert_equals_refit(score.set_params(transformer=scaler), X[:300], y[:300], X[300:])
    score = nc.AbsErrorKNN(k=4, transformer=scaler)
    exact, refit = (
        cn.TransductiveRegressor(score, method=method).fit(X[:300], y[:300] * 1.0)
        for method in ("exact", "refit")
    )
    outcomes = np.linspace(0, 2, 6)
    np.testing.assert_array_equal(
        exact.p_values(X[300:], outcomes), refit.p_values(X[300:], outcomes)
    )


@pytest.mark.parametrize(
    "transformer",
    [
        make_column_transformer((OneHotEncoder(), ["town"]), (MinMaxScaler(), ["wide"])),
        make_column_transformer((SimpleImputer(strategy="median"), ["whole"])),
    ],
    ids=["categories and a range", "a median"],
)
def test_a_row_that_changes_nothing_shares_any_engine(transformer, monkeypatch):
    X, y, new = awkward_table(60, 5)
    new = new.dropna()
    pipeline = make_pipeline(transformer, KernelRidge(kernel="rbf"))
    exact, refit = (
        cn.TransductiveRegressor(pipeline, method=method).fit(X, y) for method in ("exact", "refit")
    )
    set_ups = count_set_ups(monkeypatch)
    outcomes = np.linspace(8, 12, len(new))
    np.testing.assert_array_equal(exact.p_values(new, outcomes), refit.p_values(new, outcomes))
    assert len(set_ups) <= 2  # the row that is far off, and the unseen category


SOLVED = LogisticRegression(solver="newton-cholesky", tol=1e-12, max_iter=1000)


def behind(transformer):
    return {
        "ridge": make_pipeline(transformer, Ridge()),
        "logistic": make_pipeline(transformer, SOLVED),
        "distance": nc.KNNDistance(k=2, transformer=transformer),
        "fraction": nc.KNNFraction(k=3, transformer=transformer),
    }


@pytest.mark.parametrize("kind", ["ridge", "logistic", "distance", "fraction"])
@pytest.mark.parametrize("name", ["standardizing encoder", "median, then range"])
def test_partial_fit_equals_one_fit(name, kind, monkeypatch):
    monkeypatch.setattr(neighbours, "_FEWEST_ROWS_TO_SHORTLIST", 1)
    X, y, new = awkward_table(80, SEED + 4)
    X = pd.concat([X[:73], new], ignore_index=True)
    if kind == "ridge":
        model = cn.TransductiveRegressor(behind(PREPROCESSING[name])[kind], method="exact")
    else:
        model = cn.TransductiveClassifier(behind(PREPROCESSING[name])[kind], method="exact")
        y = labels_of(y, 2)
    online = clone(model).fit(X[:70], y[:70])
    for end in range(71, 80):
        online.partial_fit(X[end - 1 : end], y[end - 1 : end])
        once = clone(model).fit(X[:end], y[:end])
        rows = X[end : end + 1]
        outcomes = [y[end : end + 1]] if kind == "ridge" else []
        np.testing.assert_array_equal(
            online.p_values(rows, *outcomes), once.p_values(rows, *outcomes)
        )
        np.testing.assert_allclose(online.predict(X[:5]), once.predict(X[:5]))


@pytest.mark.parametrize("kind", ["ridge", "logistic", "distance"])
def test_coverage_is_exact(kind):
    X, y = regression(30) if kind == "ridge" else classification(30)
    X[::7, 1] = np.nan
    score = behind(make_pipeline(SimpleImputer(), StandardScaler()))[kind]
    p_values = []
    for row in range(30):
        old = np.delete(X, row, axis=0), np.delete(y, row)
        if kind == "ridge":
            p_values += [*cn.TransductiveRegressor(score).fit(*old).p_values(X[[row]], y[[row]])]
        else:
            p_values.append(
                cn.TransductiveClassifier(score).fit(*old).p_values(X[[row]])[0, y[row]]
            )
    assert_valid(p_values)


def test_a_scaler_that_moves_the_origin_of_a_fit_with_no_intercept():
    X, y = regression(33)
    pipeline = make_pipeline(StandardScaler(), Ridge(fit_intercept=False))
    exact, refit = (
        cn.TransductiveRegressor(pipeline, method=method).fit(X[:30] + 5, y[:30] + 5)
        for method in ("exact", "refit")
    )
    np.testing.assert_array_equal(exact.p_values(X[30:], y[30:]), refit.p_values(X[30:], y[30:]))


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_value_that_the_pipeline_cannot_take_is_refused(value):
    X, y = regression(30)
    model = cn.TransductiveRegressor(make_pipeline(StandardScaler(), Ridge())).fit(X, y)
    with pytest.raises(ValueError, match="infinity"):
        model.predict_region([[0, value, 0]]).size  # noqa: B018
    with pytest.raises(ValueError, match="infinity"):
        model.partial_fit([[0, value, 0]], [1.0])
    assert len(model.y_) == 30


@pytest.mark.parametrize("kind", ["ridge", "logistic", "distance"])
def test_partial_fit_takes_text_in_a_column_of_numbers(kind):
    X, y, new = awkward_table(30, SEED)
    X = X.assign(room=np.arange(30) % 3)
    every_row = pd.concat([X, new[:2].assign(room="2b")], ignore_index=True)
    predictor = cn.TransductiveRegressor if kind == "ridge" else cn.TransductiveClassifier
    y = np.append(y if kind == "ridge" else labels_of(y, 2), [1, 0])
    model = predictor(behind(nc.TableEncoder(standardize=True))[kind])
    online = clone(model).fit(X, y[:30]).partial_fit(every_row[30:], y[30:])
    np.testing.assert_allclose(
        online.predict(every_row), model.fit(every_row, y).predict(every_row)
    )


@pytest.mark.parametrize("values", [(0.3, 0.1 + 0.2), (1e-170, 2e-170)])
def test_a_column_that_the_scaler_takes_to_be_constant(values):
    X, y = regression(30)
    X[:, 2] = np.resize(values, 30)
    pipeline = make_pipeline(StandardScaler(), Ridge())
    model = cn.TransductiveRegressor(pipeline).fit(X, y)
    np.testing.assert_allclose(model.predict(X + 0.01), pipeline.fit(X, y).predict(X + 0.01))


def test_added_rows_may_change_the_commonest_category():
    towns = ["Ely"] * 9 + ["Rye"] * 5 + [np.nan] * 2 + ["Rye"] * 7
    X = pd.DataFrame({"town": pd.Series(towns, dtype=object)})
    y = np.random.default_rng(SEED).normal(size=len(X))
    pipeline = make_pipeline(
        SimpleImputer(strategy="most_frequent"), OneHotEncoder(), Ridge(tol=1e-12)
    )
    online = cn.TransductiveRegressor(pipeline).fit(X[:16], y[:16])
    for end in range(17, len(X) + 1):
        online.partial_fit(X[end - 1 : end], y[end - 1 : end])
        refit = cn.TransductiveRegressor(pipeline, method="refit").fit(X[:end], y[:end])
        new = X[13:15], [0.3, -0.4]
        np.testing.assert_array_equal(online.p_values(*new), refit.p_values(*new))


def test_ridge_follows_an_encoder_with_sparse_output(monkeypatch):
    X, y, new = awkward_table(40, SEED)
    model = cn.TransductiveRegressor(make_pipeline(nc.TableEncoder(standardize=True), Ridge()))
    expected = model.fit(X, y).predict_region(new[:3], 0.3).high
    monkeypatch.setattr("consonant.data._encoder._MOST_DENSE_CATEGORIES", 1)
    set_ups = count_set_ups(monkeypatch)
    np.testing.assert_allclose(model.fit(X, y).predict_region(new[:3], 0.3).high, expected)
    assert not set_ups
