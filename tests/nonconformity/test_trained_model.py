"""`ScaledError` around a model that is trained already."""

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

import consonant as cn
from consonant import nonconformity as nc
from tests.helpers import few_rows, with_unlike_rows


def widening(n_samples, seed=0):
    """Errors that grow tenfold along the first column."""
    rng = np.random.default_rng(seed)
    X = rng.uniform(1, 10, (n_samples, 2))
    return X, X[:, 0] * rng.normal(3, 0.5, n_samples)


def lightgbm_booster(X, y):
    lightgbm = pytest.importorskip("lightgbm")
    return lightgbm.train({"verbose": -1, "num_threads": 1}, lightgbm.Dataset(X, y), 20)


def catboost_model(X, y):
    catboost = pytest.importorskip("catboost")
    return catboost.CatBoostRegressor(20, verbose=0, allow_writing_files=False).fit(X, y)


def xgboost_booster(X, y):
    xgboost = pytest.importorskip("xgboost")
    return xgboost.train({"nthread": 1}, xgboost.DMatrix(X, y), 10)


TRAINED = {
    "estimator": lambda X, y: Ridge().fit(X, y),
    "pipeline": lambda X, y: make_pipeline(nc.TableEncoder(), Ridge()).fit(X, y),
    "frozen": lambda X, y: FrozenEstimator(Ridge().fit(X, y)),
    "lightgbm": lambda X, y: (
        pytest.importorskip("lightgbm").LGBMRegressor(n_estimators=20, verbose=-1).fit(X, y)
    ),
    "lightgbm booster": lightgbm_booster,
    "xgboost booster": xgboost_booster,
    "catboost": catboost_model,
}


@pytest.mark.parametrize("name", TRAINED)
def test_the_prediction_stays_the_models_own_and_lies_in_every_region(name):
    trained = TRAINED[name](*widening(200))
    X, y = widening(100, seed=1)
    own = cn.InductiveRegressor(trained).calibrate(X, y).predict(X)
    model = cn.InductiveRegressor(nc.ScaledError(trained), random_state=0).calibrate(X, y)
    np.testing.assert_array_equal(model.predict(X), own)
    assert model.predict_contour(X, None).region(0.9).contains(own).all()


@pytest.mark.parametrize("call", ["fit", "calibrate"])
@pytest.mark.parametrize("kind", ["frozen", "precomputed"])
def test_easy_and_hard_rows_are_covered_alike_and_saved(kind, call, tmp_path):
    line = Ridge().fit(*widening(200))
    X, y = widening(6000, seed=1)
    is_hard = X[3000:, 0] > 5.5
    own = line.predict(X[3000:])
    regressor = FrozenEstimator(line)
    if kind == "precomputed":
        regressor = kind
        X = np.append(line.predict(X[:3000]), own)
    model = cn.InductiveRegressor(nc.ScaledError(regressor), random_state=0)
    getattr(model, call)(X[:3000], y[:3000])
    np.testing.assert_array_equal(model.predict(X[3000:]), own)
    covered = model.predict_region(X[3000:]).contains(y[3000:])
    assert 0.85 < covered[is_hard].mean() < 0.95
    assert 0.85 < covered[~is_hard].mean() < 0.95
    cn.save(model, tmp_path / "model")
    loaded = cn.load(tmp_path / "model")
    pd.testing.assert_frame_equal(loaded.predict_frame(X[:50]), model.predict_frame(X[:50]))


@few_rows
@pytest.mark.parametrize("n_samples", [2, 3, 9])
@pytest.mark.parametrize("grouped", [False, True])
def test_a_few_rows_are_enough(n_samples, grouped):
    X, y = widening(n_samples)
    groups = np.arange(n_samples) % 2 if grouped else None
    score = nc.ScaledError(Ridge().fit(*widening(50, seed=1)))
    model = cn.InductiveRegressor(score, random_state=0).calibrate(X, y, groups)
    assert np.isfinite(model.predict_region(X, 0.7).size).all()
    assert score.is_partly_trained  # the caller's own is left as it was


@pytest.mark.parametrize("library", ["sklearn", "lightgbm"])
def test_an_untrained_regressor_is_sent_to_fit(library):
    regressor = Ridge() if library == "sklearn" else pytest.importorskip(library).LGBMRegressor()
    with pytest.raises(NotFittedError, match="call fit"):
        cn.InductiveRegressor(nc.ScaledError(regressor)).calibrate(*widening(40))


def test_a_trained_model_takes_no_fit_parameters():
    with pytest.raises(TypeError, match=r"trained already.*sample_weight"):
        nc.ScaledError("precomputed").fit([1.0, 2.0], [1.0, 3.0], sample_weight=[1, 1])


@with_unlike_rows
def test_regions_follow_a_prediction_beyond_the_calibration_rows():
    rng = np.random.default_rng(0)
    X = rng.random((600, 1))
    y = 10 * X[:, 0] + rng.normal(size=600)
    line = Ridge(alpha=0).fit(X[:100], y[:100])
    model = cn.InductiveRegressor(nc.ScaledError(line), random_state=0).calibrate(X[100:], y[100:])
    region = model.predict_region([[3.0]])
    assert line.predict([[3.0]]) - region.low == pytest.approx(1.64, abs=0.7)
    assert region.high - line.predict([[3.0]]) == pytest.approx(1.64, abs=0.7)


def test_a_tie_break_finishes_the_training_of_its_parts():
    X = np.arange(60.0)[:, None]
    y = X[:, 0] + np.sin(X[:, 0])
    line = Ridge().fit(X + 0.5, y)
    score = nc.TieBreak(nc.ScaledError(line), nc.AbsError(line))
    model = cn.InductiveRegressor(score, random_state=0).calibrate(X, y)
    assert model.predict(X) == pytest.approx(line.predict(X)) and score.is_partly_trained
    with pytest.raises(ValueError, match="at least 2 rows"):
        model.calibrate(X[:1], y[:1])
