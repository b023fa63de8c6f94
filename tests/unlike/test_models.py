"""How fitted models warn."""

import warnings
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline

import consonant as cn
from tests.helpers import ROOT

ABOVE = (cn.above(0),)
OF_NUMBERS = {
    "predict": (),
    "predict_contour": (),
    "predict_region": (),
    "event_probability": ABOVE,
}
OF_NUMBERS["predict_frame"] = (0.2, *ABOVE)
OF_LABELS = {"predict": (), "predict_region": (), "label_probabilities": ()}
OF_LABELS["predict_frame"] = (0.2, {True})
MODELS = {
    "inductive": (
        cn.InductiveRegressor(Ridge(), random_state=0),
        OF_NUMBERS | {"select": ABOVE, "predict_distribution": ()},
    ),
    "cross": (cn.CrossRegressor(Ridge(), 3, random_state=0), OF_NUMBERS),
    "transductive": (cn.TransductiveRegressor(Ridge()), OF_NUMBERS),
    "dated": (
        cn.DatedRegressor(cn.InductiveRegressor(Ridge(), random_state=0), "week"),
        OF_NUMBERS,
    ),
    "joint": (cn.JointRegressor(Ridge(), random_state=0), {"predict": (), "predict_frame": ()}),
    "classifier": (cn.InductiveClassifier(LogisticRegression(), random_state=0), OF_LABELS),
    "dated classifier": (
        cn.DatedClassifier(cn.InductiveClassifier(LogisticRegression(), random_state=0), "week"),
        OF_LABELS,
    ),
    "Venn-Abers": (
        cn.VennAbersClassifier(LogisticRegression(), random_state=0),
        {"predict": (), "predict_proba": (), "predict_bounds": ()},
    ),
    "threshold": (
        cn.ThresholdClassifier(LogisticRegression(), recall=0.8, random_state=0),
        {"predict": (), "flag": ()},
    ),
    "multi-label": (
        cn.MultiLabelClassifier(LogisticRegression(), recall=0.8, random_state=0),
        {"predict": (), "predict_sets": (), "plausibility": ()},
    ),
}


def table(n_rows, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n_rows, 2)), columns=["area", "age"])
    X["week"] = rng.integers(50, size=n_rows)
    return X, X["area"].to_numpy() + rng.normal(size=n_rows)


def outcomes_for(name, y):
    if name in ("joint", "multi-label"):
        pairs = np.c_[y, y[::-1]]
        return pairs if name == "joint" else pairs > 0
    return y if name in ("inductive", "cross", "transductive", "dated") else y > 0


def warnings_of(call, *arguments, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        call(*arguments, **options)
    return [each for each in caught if each.category is cn.UnlikeRowsWarning]


@pytest.mark.parametrize("name", MODELS)
def test_every_method_warns_once_at_the_callers_line_and_a_file_keeps_it(name, tmp_path):
    model, methods = MODELS[name]
    X, y = table(400)
    model.fit(X, outcomes_for(name, y))
    like, _ = table(30, seed=1)
    unlike = like.assign(age=like["age"] + 5)[["week", "age", "area"]]
    for method, arguments in methods.items():
        assert not warnings_of(getattr(model, method), like, *arguments), method
        [warning] = warnings_of(getattr(model, method), unlike, *arguments)
        assert "\n- 'age' has shifted" in str(warning.message)
        assert warning.filename == __file__
    cn.save(model, tmp_path / "model")
    findings = cn.load(tmp_path / "model").check_columns(unlike)
    assert [finding.column for finding in findings] == ["age"]
    assert findings == model.check_columns(unlike)


def test_one_row_is_checked_in_every_form():
    X, y = table(400)
    row = {"area": 9e6, "age": 0.0, "week": 3}
    on_frame = cn.InductiveRegressor(Ridge(), random_state=0).fit(X, y)
    for given in (row, [row], pd.Series(row), pd.DataFrame([row])):
        assert len(warnings_of(on_frame.predict_region, given)) == 1
    on_array = cn.InductiveRegressor(Ridge(), random_state=0).fit(X.to_numpy(), y)
    for given in (np.array([[9e6, 0, 3]]), [[9_000_000, 0, 3]]):
        [warning] = warnings_of(on_array.predict_region, X=given)
        assert "column 0 is far out of range in the one row" in str(warning.message)


def test_precomputed_estimates_in_other_units_are_named():
    estimates = np.random.default_rng(0).uniform(100, 500, 300)
    model = cn.InductiveRegressor("precomputed").calibrate(estimates, estimates + 1)
    assert not model.check_columns(estimates[:50])
    assert warnings_of(model.predict_region, estimates[:50] / 1000)


def test_bare_errors_say_nothing_of_the_estimates():
    model = cn.InductiveRegressor("precomputed").calibrate(np.zeros(999), np.arange(999))
    assert not model.check_columns(np.full(50, 1e5))


def test_the_warning_can_be_filtered_alone():
    X, y = table(400)
    model = cn.InductiveRegressor(Ridge(), random_state=0).fit(X, y)
    with warnings.catch_warnings():
        warnings.simplefilter("error", cn.ConformalWarning)
        with pytest.raises(cn.UnlikeRowsWarning):
            model.predict_region(X * 100)
        warnings.simplefilter("ignore", cn.UnlikeRowsWarning)
        model.predict_region(X * 100)
        with pytest.raises(cn.ConformalWarning, match="calibration rows"):
            model.predict_region(X * 100, alpha=1e-4)


def test_a_failed_call_leaves_the_next_one_checked():
    X, y = table(400)
    model = cn.InductiveRegressor(Ridge(), random_state=0).fit(X, y)
    with pytest.raises(ValueError, match="NaN"):
        model.predict(X.assign(age=np.nan))
    assert warnings_of(model.predict, X * 100)


def test_folds_and_scorers_of_a_sorted_table_are_silent():
    X, y = table(300)
    order = np.argsort(X["age"].to_numpy())
    X, y = X.iloc[order], y[order]
    model = cn.InductiveRegressor(Ridge(), random_state=0)
    assert not warnings_of(cn.evaluate, model, X, y, KFold(3))
    assert not warnings_of(cross_val_score, model, X, y, cv=3, scoring=cn.scorer("coverage"))
    assert warnings_of(model.fit(X[:200], y[:200]).predict, X[200:])


def test_a_declared_shift_is_silent_but_a_wild_value_is_not():
    X, y = table(400)
    model = cn.InductiveRegressor(Ridge(), random_state=0).fit(X, y, weights=np.exp(X["age"] / 4))
    shifted = X.assign(age=X["age"] + 1.5)
    assert not model.check_columns(shifted)
    assert model.check_columns(shifted.assign(area=9e6))


def test_later_rows_may_follow_trends_and_seasons():
    rng = np.random.default_rng(0)
    days = np.arange(800)
    X = pd.DataFrame(
        {
            "day": days,
            "price index": 100 + days / 10 + rng.normal(size=800),
            "temperature": 10 * np.sin(days * 2 * np.pi / 365) + rng.normal(size=800),
            "basket": rng.normal(50, 5, size=800),
        }
    )
    y = X["basket"] + rng.normal(size=800)
    model = cn.DatedRegressor(cn.InductiveRegressor(Ridge(), random_state=0), "day").fit(
        X[:730], y[:730]
    )
    later = X[760:]
    assert len(model.within_.check_columns(later)) == 3
    assert not model.check_columns(later)
    assert not model.check_columns(later.assign(day=50_000))
    faulty = later.assign(basket=later["basket"] / 2, temperature=later["temperature"] * 100)
    assert {finding.column for finding in model.check_columns(faulty)} == {"basket", "temperature"}


def test_the_summary_follows_the_rows_that_the_promise_rests_on():
    X, y = table(400)
    moved, moved_y = table(500, seed=1)
    moved["age"] += 3
    inductive = cn.InductiveRegressor(Ridge(), random_state=0).fit(X, y)
    assert inductive.check_columns(moved)
    assert not inductive.calibrate(moved, moved_y).check_columns(moved)
    added = (
        cn.InductiveRegressor(Ridge(), random_state=0)
        .fit(X, y)
        .add_calibration(moved[:20], moved_y[:20])
    )
    assert added.check_columns(moved)
    assert not added.add_calibration(moved[20:], moved_y[20:], window=300).check_columns(moved)
    transductive = cn.TransductiveRegressor(Ridge()).fit(X[:40], y[:40])
    assert transductive.check_columns(moved)
    assert not transductive.partial_fit(moved, moved_y).check_columns(moved)


def test_a_file_keeps_nothing_of_a_column_that_the_model_never_reads(tmp_path):
    X, y = table(400)
    X["doctor"] = ["Dr Adeyemi", "Dr Brandt"] * 200
    learner = make_pipeline(make_column_transformer(("passthrough", ["area"])), Ridge())
    model = cn.InductiveRegressor(learner, random_state=0).fit(X, y)
    [checksum, _] = model.column_summary_.categories[0].checksums
    cn.save(model, tmp_path / "model")
    manifest = zipfile.ZipFile(tmp_path / "model").read("manifest.json").decode()
    assert str(checksum) not in manifest
    assert "Adeyemi" not in manifest


def test_an_old_file_finds_nothing(tmp_path):
    with zipfile.ZipFile(ROOT / "tests" / "data" / "models" / "version-7-predictors.zip") as kept:
        model = cn.load(kept.extract("CrossRegressor-plain.model", tmp_path))
    assert model.column_summary_ is None
    assert model.check_columns(model.mock_rows_) == []
