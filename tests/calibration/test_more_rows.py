"""`add_calibration` on the classifiers that hold an inductive one."""

import copy

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import GaussianNB

import consonant as cn
from tests.helpers import classification


@pytest.mark.parametrize(("n_labels", "window"), [(2, None), (2, 70), (3, 70), (12, None)])
def test_venn_abers_equals_one_calibration(n_labels, window, tmp_path):
    X, y = classification(300, labels=n_labels)
    y[-3] = 99
    model = cn.VennAbersClassifier(GaussianNB(), random_state=0).fit(X[:200], y[:200])
    latest = slice(-(window or 100), None)
    oracle = copy.copy(model).calibrate(X[latest], y[latest])
    cn.save(model.calibrate(X[200:260], y[200:260]), tmp_path / "m")
    model = cn.load(tmp_path / "m").add_calibration(X[260:], y[260:], window=window)
    np.testing.assert_allclose(model.predict_bounds(X), oracle.predict_bounds(X))
    np.testing.assert_allclose(model.predict_proba(X), oracle.predict_proba(X))


def test_what_cannot_be_exact_is_refused():
    X, y = classification(300, labels=12)
    model = cn.VennAbersClassifier(GaussianNB(), random_state=0).fit(X[:280], y[:280])
    before = model.predict_proba(X)
    with pytest.raises(ValueError, match="would not be exact: with over 10 labels"):
        model.add_calibration(X[280:], y[280:], window=50)
    np.testing.assert_array_equal(model.predict_proba(X), before)
    with pytest.raises(TypeError, match="cv="):
        model.set_params(cv=2).fit(X, y).add_calibration(X, y)
    with pytest.raises(TypeError, match="backtest"):
        cn.dated.DatedRegressor(cn.InductiveRegressor(Ridge()), "day").add_calibration(X, y)
