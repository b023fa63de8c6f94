"""`add_calibration` gives what one `calibrate` on the same rows gives, to every reader."""

import copy
import datetime
import pickle
import zipfile
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

import consonant as cn
from consonant import nonconformity as nc
from tests.catalogue import FOR_LABELS, FOR_NUMBERS, Lopsided
from tests.helpers import DATA, classification, few_rows, regression

pytestmark = few_rows
LEVELS = (0.05, 0.2, 0.5)
TRUSTED = ["tests.catalogue.Lopsided", "tests.catalogue.NearestMean"]


def answers(model, X, **options):
    """What each reader says of these rows, by its name."""
    found = {"guarantee": str(model.guarantee)}
    contour = model.predict_contour(X, None, **options)
    is_plain = model.guarantee.kind == "marginal" and not model.guarantee.grouped
    is_plain &= not model.guarantee.conditional
    if isinstance(model, cn.InductiveClassifier):
        found |= {"labels": repr(model.classes_.tolist()), "contour": contour.values}
        found |= {"unseen": contour.unseen, "is_closed": model.outcome_space.is_closed}
        if model.has_probabilities:
            found["probabilities"] = model.label_probabilities(X)
        event = set(model.classes_[:2].tolist()[: len(model.classes_) - 1])
    else:
        found |= {f"low {a}": contour.region(a).low for a in LEVELS}
        found |= {f"high {a}": contour.region(a).high for a in LEVELS}
        if isinstance(model, cn.JointRegressor):
            return found
        found["space"] = repr(model.outcome_space)
        if model.signed_ is not None:
            found["upper"] = model.predict_region(X, 0.2, side="upper", **options).high
            found["lower"] = model.predict_region(X, 0.2, side="lower", **options).low
        if model.has_distribution:
            found["median"] = model.predict_distribution(X, **options).quantile(0.5)
        event = cn.above(1)
    if is_plain:
        found["select"] = model.select(X, event, **options).p_values
        found["banded"] = model.predict_region(X, 0.5, delta=0.2, **options).size
    return found


def assert_same_answers(model, oracle, X, without=(), **options):
    ours, expected = answers(model, X, **options), answers(oracle, X, **options)
    assert ours.keys() == expected.keys() - set(without)
    for name, answer in ours.items():
        if isinstance(answer, np.ndarray):
            np.testing.assert_allclose(answer, expected[name], 1e-9, 1e-9, err_msg=name)
        else:
            assert answer == expected[name], name


def reloaded(model, path):
    cn.save(model, path / "m")
    return cn.load(path / "m", trusted=TRUSTED)


def rows_of(columns, rows):
    return {name: column[rows] for name, column in columns.items()}


def assert_equals_calibrate(model, cuts, window, path=None, new=None, without=(), **columns):
    """Calibrate on the rows before the first cut, and add those from each cut to the next."""
    listed = {"classes": columns.pop("classes")} if "classes" in columns else {}
    n_rows = len(columns["y"])
    grown = copy.copy(model).calibrate(**rows_of(columns, slice(cuts[0])), **listed)
    for start, stop in zip(cuts, [*cuts[1:], n_rows], strict=True):
        # Through a file at the start and at the end, and in memory between.
        if path and start in (cuts[0], cuts[-1]):
            grown = reloaded(grown, path)
        grown.add_calibration(**rows_of(columns, slice(start, stop)), window=window)
    latest = rows_of(columns, slice(-(window or n_rows), None))
    oracle = copy.copy(model).calibrate(**latest, **listed)
    asked = rows_of(columns, slice(-12, None))
    options = {name: asked[name] for name in ("by", "weights") if name in asked}
    X = asked["X"] if new is None else new
    assert_same_answers(grown, oracle, X, without, **options)
    return grown


def chances(n_rows, n_labels, seed=0):
    rng = np.random.default_rng(seed)
    table = rng.dirichlet([0.5] * n_labels, n_rows)
    return table, (table.cumsum(axis=1) > rng.random((n_rows, 1))).argmax(axis=1)


def with_text(X):
    return pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "kind": np.where(X[:, 2] > 0, "p", "q")})


windows = pytest.mark.parametrize("window", [None, 50])


@pytest.mark.parametrize(
    ("kind", "name"),
    [("Classifier", n) for n in FOR_LABELS] + [("Regressor", n) for n in FOR_NUMBERS],
)
def test_every_score(kind, name):
    is_labels = kind == "Classifier"
    X, y = classification(110, labels=2) if is_labels else regression(110)
    score = clone((FOR_LABELS if is_labels else FOR_NUMBERS)[name])
    model = getattr(cn, f"Inductive{kind}")(score, random_state=0).fit(X[:60], y[:60])
    assert_equals_calibrate(model, [25, 26, 40], 35, new=X[:6] + 0.1, X=X[60:], y=y[60:])


@pytest.mark.parametrize("name", ["AbsError", "ScaledError", "TieBreak", "AvgErrorKNN"])
@pytest.mark.parametrize("outcomes", ["plain", "lumpy", "grouped"])
def test_numbers_through_a_file(name, outcomes, tmp_path):
    X, y = regression(300)
    y = np.maximum(y, 0).round(1) if outcomes == "lumpy" else y
    groups = {"groups": np.arange(100) % 31} if outcomes == "grouped" else {}
    model = cn.InductiveRegressor(clone(FOR_NUMBERS[name]), bounds="auto", random_state=0)
    model.fit(X[:200], y[:200])
    assert_equals_calibrate(model, [60, 80], 70, tmp_path, X=X[200:], y=y[200:], **groups)


def test_a_users_own_score_and_another_scale(tmp_path):
    X, y = regression(160)
    for score, outcomes in (Lopsided(), y), (nc.Transformed(Ridge(), np.log, np.exp), np.exp(y)):
        model = cn.InductiveRegressor(score, random_state=0).fit(X[:60], outcomes[:60])
        assert_equals_calibrate(model, [40, 70], 80, tmp_path, X=X[60:], y=outcomes[60:])


def test_the_rows_that_fit_held_out_come_first_in_the_tables_order():
    X, y = regression(120)
    model = cn.InductiveRegressor(Ridge(), random_state=0).fit(X[:100], y[:100])
    held = np.flatnonzero(np.isin(y, model.kept_rows_.y))
    latest = np.r_[held, 100:120][-35:]
    oracle = copy.copy(model).calibrate(X[latest], y[latest])
    assert_same_answers(model.add_calibration(X[100:], y[100:], window=35), oracle, X[:9])


def test_scales_around_a_trained_model_are_not_learnt_again():
    X, y = regression(300)
    score = nc.ScaledError(FrozenEstimator(Ridge().fit(X[:50], y[:50])))
    model = cn.InductiveRegressor(score, random_state=0).calibrate(X[50:250], y[50:250])
    before = model.nonconformity_.summarise(X).score(y)
    model.add_calibration(X[250:], y[250:])
    np.testing.assert_array_equal(model.nonconformity_.summarise(X).score(y), before)
    assert cn.Ranks(model.ranking_).total == 150


@windows
@pytest.mark.parametrize("kind", ["numbers", "labels", "many labels", "joint"])
@pytest.mark.parametrize("extra", ["by", "groups", "weights", "by groups weights"])
def test_categories_groups_and_weights(kind, extra, window, tmp_path):
    rng = np.random.default_rng(1)
    X, y = rng.normal(size=(2, 90))
    model = cn.InductiveRegressor("precomputed")
    listed = {}
    if "labels" in kind:
        X, y = chances(90, 12 if "many" in kind else 3)
        model = cn.InductiveClassifier("precomputed", mondrian=True)
        listed = {"classes": range(X.shape[1])}
    if kind == "joint":
        X, y = rng.normal(size=(2, 150, 2))
        model = cn.JointRegressor(Ridge(), "ellipsoid", random_state=0).fit(X[90:], y[90:])
        X, y = X[:90], y[:90]
    columns = {
        # One category leaves with the window, and one comes with the last rows.
        "by": np.array(["early"] * 9 + ["a", "b"] * 33 + ["late"] * 15),
        "groups": np.array([f"person-{k}" for k in rng.integers(30, size=90)]),
        "weights": rng.uniform(0.5, 2, 90),
    }
    columns = {name: columns[name] for name in extra.split()}
    is_lost = kind == "many labels" and (window or "groups" in extra)
    without = ["probabilities"] if is_lost else []
    assert_equals_calibrate(
        model, [45, 46, 70], window, tmp_path, without=without, X=X, y=y, **columns, **listed
    )


@pytest.mark.parametrize("window", [None, 30, 60])
def test_limits_that_come_and_go(window):
    rng = np.random.default_rng(0)
    X = rng.uniform(0, 9, 80)
    y = rng.poisson(X).astype(float)
    y[[3, 30]] = -2, 2.5
    model = cn.InductiveRegressor("precomputed", bounds="auto", integer="auto")
    grown = assert_equals_calibrate(model, [25, 40], window, X=X, y=y)
    assert (grown.outcome_space.low == 0) == (window is not None)
    assert grown.outcome_space.is_whole == (window == 30)


@windows
@pytest.mark.parametrize("n_labels", [2, 3, 10, 12])
@pytest.mark.parametrize(
    "options", [{}, {"mondrian": True}, {"mondrian": True, "pool_rare": True}], ids=repr
)
def test_labels_that_come_and_go(n_labels, options, window, tmp_path):
    X, codes = classification(240, labels=n_labels)
    y = np.array([f"m{code}" for code in codes], dtype=object)
    y[[152, 200, 225, 226, 239]] = "early", "a", "z", "z", "m00"
    model = cn.InductiveClassifier(GaussianNB(), random_state=0, **options).fit(X[:150], y[:150])
    without = ["probabilities"] if window and n_labels >= 10 else []
    grown = assert_equals_calibrate(
        model, [30, 50, 51, 80], window, tmp_path, without=without, X=X[150:], y=y[150:]
    )
    assert ("early" in grown.classes_) == (window is None)


def test_a_third_label_joins_two_that_the_model_is_sure_of():
    X, y = classification(160, labels=2)
    X[:, 0] += 6 * y  # so that one of two probabilities rounds to 1, and the other is not 0
    y[150] = 7
    model = cn.InductiveClassifier(GaussianNB(), random_state=0).fit(X[:80], y[:80])
    assert_equals_calibrate(model, [60], None, X=X[80:], y=y[80:])


def test_many_labels_keep_their_probabilities_as_new_groups_come():
    X, y = chances(100, 12)
    groups = np.r_[np.arange(60) // 2, 100 + np.arange(40) // 5]
    model = cn.InductiveClassifier("precomputed")
    assert_equals_calibrate(model, [60, 80], None, X=X, y=y, groups=groups, classes=range(12))


@pytest.mark.parametrize("cause", ["many labels", "no probabilities to read"])
def test_probabilities_that_cannot_be_exact_are_refused(cause):
    X, y = classification(300, labels=12 if cause == "many labels" else 3)
    score = GaussianNB() if cause == "many labels" else nc.KNNFraction(k=5)
    y[250] = y[250] if cause == "many labels" else 9
    model = cn.InductiveClassifier(score, random_state=0).fit(X[:200], y[:200])
    with pytest.warns(cn.ConformalWarning, match="now gives no probabilities"):
        model.add_calibration(X[200:260], y[200:260], window=70)
    with pytest.raises(ValueError, match="Call calibrate with all the rows"):
        model.label_probabilities(X)
    # They return once none of the earlier rows is left.
    model.add_calibration(X[260:], y[260:], window=40)
    assert_same_answers(model, copy.copy(model).calibrate(X[260:], y[260:]), X[:9])
    assert model.has_probabilities


@windows
@pytest.mark.parametrize("kind", ["numbers", "labels", "by label"])
def test_conditional(kind, window, tmp_path):
    X, y = regression(170) if kind == "numbers" else classification(170, labels=2)
    table = with_text(X).astype({"kind": object})
    table.loc[[150, 166], "kind"] = "new"
    table.loc[140, ["b", "kind"]] = np.nan
    learner = make_pipeline(nc.TableEncoder(), Ridge() if kind == "numbers" else GaussianNB())
    options = {"conditional": ["kind", "b"], "random_state": 0}
    model = cn.InductiveRegressor(learner, **options)
    if kind != "numbers":
        model = cn.InductiveClassifier(learner, mondrian=kind == "by label", **options)
    model.fit(table[:80], y[:80])
    new = table[164:168]
    assert_equals_calibrate(model, [60, 61], window, tmp_path, new, X=table[80:], y=y[80:])


@pytest.mark.parametrize("library", [lambda table: table, pl.from_pandas], ids=["pandas", "polars"])
def test_columns_are_matched_by_name(library):
    X, y = regression(140)
    table = with_text(X)
    learner = make_pipeline(nc.TableEncoder(), Ridge())
    model = cn.InductiveRegressor(learner, mondrian="kind", random_state=0).fit(
        library(table[:60]), y[:60]
    )
    oracle = copy.copy(model).calibrate(library(table[60:]), y[60:])
    model.calibrate(library(table[60:100]), y[60:100])
    model.add_calibration(library(table[100:][["kind", "b", "a"]]), y[100:])
    assert_same_answers(model, oracle, library(table[:9]))


@pytest.mark.parametrize("form", [pd.Series.to_dict, pd.Series.copy], ids=["dict", "series"])
@pytest.mark.parametrize("kind", ["InductiveRegressor", "InductiveClassifier", "JointRegressor"])
def test_one_row_with_bare_values(kind, form):
    X, y = regression(90)
    table = with_text(X)
    learner = GaussianNB() if "Classifier" in kind else Ridge()
    outcomes = pd.Series(np.where(y > 0, "up", "down") if "Classifier" in kind else y)
    if "Joint" in kind:
        outcomes = pd.DataFrame({"y": y, "z": 9 * y + X[:, 2]})
    model = getattr(cn, kind)(make_pipeline(nc.TableEncoder(), learner), random_state=0)
    model.fit(table[:50], outcomes[:50])
    by, groups = ["north"] * 40, np.arange(40) % 33
    oracle = copy.copy(model).calibrate(table[50:], outcomes[50:], groups, by=by)
    model.calibrate(table[50:86], outcomes[50:86], groups[:36], by=by[:36])
    for row in range(86, 90):
        outcome = form(outcomes.iloc[row][::-1]) if "Joint" in kind else outcomes[row]
        model.add_calibration(form(table.iloc[row]), outcome, groups[row - 50], by="north")
    assert_same_answers(model, oracle, table[:5], by=by[:5])


def test_several_targets_keep_their_strays_and_not_their_outcomes():
    X, y = regression(200)
    Y = np.abs(np.c_[y, y + X[:, 2]])
    Y[[130, 170, 180], 1] = -0.01
    model = cn.JointRegressor(Ridge(), bounds="auto", random_state=0).fit(X[:100], Y[:100])
    grown = assert_equals_calibrate(model, [40, 75], 60, X=X[100:], y=Y[100:])
    ranks = cn.Ranks(grown.ranking_)
    assert ranks.tail(ranks.strangest()) == 2
    assert Y[-1, 0].tobytes() not in pickle.dumps(grown)


def test_a_subject_is_known_again_in_another_type_and_is_not_named_in_the_file(tmp_path):
    X, y = regression(8)
    oracle = cn.InductiveRegressor("precomputed").calibrate(X[:, 0], y, [0, 0, 1, 2, 0, 1, 3, 4])
    big = 2**60
    model = cn.InductiveRegressor("precomputed")
    model.calibrate(X[:4, 0], y[:4], np.array([7, 7, big, big + 1]))
    model.add_calibration(X[4:, 0], y[4:], [7.0, big, "7", "Jane Doe"])
    np.testing.assert_array_equal(model.ranking_.tail, oracle.ranking_.tail)
    assert b"Jane" not in pickle.dumps(model)


@settings(max_examples=25, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, 6), st.none() | st.integers(1, 12)), max_size=6),
    st.booleans(),
)
def test_any_run_of_additions_and_windows(steps, is_labels):
    X, y = chances(45, 3) if is_labels else np.random.default_rng(0).normal(size=(2, 45))
    kind = cn.InductiveClassifier if is_labels else cn.InductiveRegressor
    listed = {"classes": range(3)} if is_labels else {}
    first, stop = 0, 5
    model = kind("precomputed").calibrate(X[:stop], y[:stop], **listed)
    for n_added, window in steps:
        model.add_calibration(X[stop : stop + n_added], y[stop : stop + n_added], window=window)
        stop += n_added
        first = first if window is None else max(first, stop - window)
    oracle = kind("precomputed").calibrate(X[first:stop], y[first:stop], **listed)
    assert_same_answers(model, oracle, X[-4:])


@pytest.mark.parametrize("name", ["AbsError", "ScaledError", "AvgErrorKNN"])
def test_single_rows_leave_one_partition_and_nothing_of_those_dropped(name, tmp_path):
    X, y = regression(200)
    model = cn.InductiveRegressor(clone(FOR_NUMBERS[name]), random_state=0).fit(X[:120], y[:120])
    oracle = copy.copy(model).calibrate(X[-20:], y[-20:])
    for row in range(160, 200):
        model.add_calibration(X[[row]], y[[row]], window=20)
    assert len(model.kept_rows_.profiles) == 1
    ours, expected = (pickle.dumps([each.kept_rows_, each.record_]) for each in (model, oracle))
    assert len(ours) == pytest.approx(len(expected), rel=0.05)
    assert_same_answers(model, oracle, X[:5])


def test_a_calibration_on_a_dask_frame_takes_rows_in_memory(tmp_path):
    dd = pytest.importorskip("dask.dataframe")
    X, y = regression(150)
    table = pd.DataFrame(X).add_prefix("x")
    model = cn.InductiveRegressor(Ridge(), random_state=0).fit(table[:50], y[:50])
    oracle = copy.copy(model).calibrate(table[-70:], y[-70:])
    lazy = [dd.from_pandas(part[50:120], npartitions=3) for part in (table, pd.Series(y))]
    with pytest.raises(TypeError, match="rows in memory"):
        model.add_calibration(*lazy)
    model = reloaded(model.calibrate(*lazy), tmp_path)
    assert_same_answers(model.add_calibration(table[120:], y[120:], window=70), oracle, table[:5])


def test_the_margin_for_ties_outlasts_the_rows_that_it_was_measured_on():
    X = np.tile(np.float32([0.1, 0.7]), 15)
    y = np.ones(30)
    model = cn.InductiveRegressor("precomputed").calibrate(X[:10], y[:10])
    for row in range(10, 30):
        model.add_calibration(X[[row]], y[[row]], window=10)
    oracle = cn.InductiveRegressor("precomputed").calibrate(X[20:], y[20:])
    off_by_a_digit = np.nextafter(X[:1], np.float32(0))
    assert model.p_values(off_by_a_digit, [1]) == oracle.p_values(off_by_a_digit, [1]) == 6 / 11


@pytest.mark.parametrize("is_labels", [False, True])
def test_a_shallow_copy_and_the_callers_arrays_stay_apart(is_labels):
    X, y = chances(80, 3) if is_labels else np.random.default_rng(0).normal(size=(2, 80))
    kind = cn.InductiveClassifier if is_labels else cn.InductiveRegressor
    weights = np.linspace(0.5, 1, 80)
    oracle = kind("precomputed").calibrate(X, y, weights=weights)
    model = kind("precomputed")
    for call, rows in (model.calibrate, slice(40)), (model.add_calibration, slice(40, 60)):
        buffers = [column[rows].copy() for column in (X, y, weights)]
        call(*buffers[:2], weights=buffers[2])
        for buffer in buffers:
            buffer[:] = 0
    as_it_was = copy.copy(model)
    before = pickle.dumps(as_it_was)
    model.add_calibration(X[60:], y[60:], weights=weights[60:])
    assert pickle.dumps(as_it_was) == before
    assert_same_answers(model, oracle, X[:9])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"window": 0}, "window is a whole number"),
        ({"window": 0.5}, "window is a whole number"),
        ({"window": True}, "window is a whole number"),
        ({"y": [0, np.nan, 1]}, "missing|NaN|gap"),
        ({"y": [0, 1]}, "3"),
        ({"y": ["0", "1", "0"]}, "same type"),
        ({"X": np.zeros((3, 5))}, "5 features"),
        ({"X": np.full((3, 3), np.nan), "y": [8, 8, 9], "by": list("xyz")}, "NaN"),
        ({"by": None}, "pass by= for these too"),
        ({"groups": [1, 2, 3]}, "have no groups"),
        ({"weights": [1, 2, 3]}, "have no weights"),
    ],
)
def test_bad_input_changes_nothing(change, message):
    X, y = classification(63)
    model = cn.InductiveClassifier(LogisticRegression(), random_state=0).fit(
        X[3:], y[3:], by=["a", "b"] * 30
    )
    before = pickle.dumps(model)
    with pytest.raises(ValueError, match=message):
        model.add_calibration(**{"X": X[:3], "y": y[:3], "by": list("aba")} | change)
    assert pickle.dumps(model) == before


def test_models_that_cannot_take_rows_say_what_to_do(tmp_path):
    with pytest.raises(ValueError, match="not fitted"):
        cn.InductiveRegressor("precomputed").add_calibration([1], [1])
    with zipfile.ZipFile(DATA / "models" / "version-7-predictors.zip") as kept:
        old = cn.load(kept.extract("InductiveRegressor-plain.model", tmp_path))
    with pytest.raises(ValueError, match=r"older than version 0\.9.*call calibrate"):
        old.add_calibration([1], [1])


def test_training_rows_are_refused_together_or_one_at_a_time(tmp_path):
    X, y = regression(200)
    model = cn.InductiveRegressor(Ridge(), random_state=0).fit(X, y)
    for each in model, reloaded(model, tmp_path):
        with pytest.raises(ValueError, match="trained on"):
            each.add_calibration(X, y, window=50)
    trained = np.flatnonzero(~np.isin(y, model.kept_rows_.y))
    for row in trained[:9]:
        model.add_calibration(X[[row]], y[[row]])
    with pytest.raises(ValueError, match="trained on"):
        model.add_calibration(X[trained[9:10]], y[trained[9:10]])


@pytest.mark.parametrize("is_labels", [False, True])
def test_rows_that_are_added_twice_are_refused(is_labels, tmp_path):
    X, y = classification(400) if is_labels else regression(400)
    model = (
        cn.InductiveClassifier(GaussianNB(), random_state=0)
        if is_labels
        else cn.InductiveRegressor(Ridge(), random_state=0)
    )
    model.fit(X[:200], y[:200]).add_calibration(X[200:300], y[200:300])
    model = reloaded(model, tmp_path)
    for again in slice(200, 300), slice(294, 300), slice(270, 400), slice(299, 250, -1):
        with pytest.raises(ValueError, match="in the calibration already"):
            model.add_calibration(X[again], y[again])
    for row in range(200, 209):
        model.add_calibration(X[[row]], y[[row]])
    with pytest.raises(ValueError, match="in the calibration already"):
        model.add_calibration(X[[209]], y[[209]])
    model.add_calibration(X[200:], y[200:], window=200)  # no row would count twice
    assert cn.Ranks(model.ranking_).total == 200


def test_a_batch_of_common_rows_is_known_again_by_its_order():
    X, y = np.random.default_rng(0).integers(6, size=(2, 1100))
    model = cn.InductiveRegressor("precomputed").calibrate(X[:1000], y[:1000])
    for again in slice(300, 330), slice(970, 1100), slice(None):
        with pytest.raises(ValueError, match="in the calibration already"):
            model.add_calibration(X[again], y[again])
    cycle = np.tile(np.arange(20), 10)
    model.calibrate(cycle, cycle).add_calibration(cycle[:40], cycle[:40])
    assert cn.Ranks(model.ranking_).total == 240


@pytest.mark.parametrize("n_values", [2, 30, 300])
def test_rows_that_repeat_by_chance_or_by_design_are_taken(n_values):
    rng = np.random.default_rng(0)
    design = rng.integers(n_values, size=100)
    model = cn.InductiveRegressor("precomputed").calibrate(design, rng.integers(2, size=100))
    model.add_calibration(design, rng.integers(2, size=100))
    for size in [1] * 40 + [5, 20, 300]:
        model.add_calibration(rng.integers(n_values, size=size), rng.integers(2, size=size))
    drifted = np.r_[rng.integers(n_values, size=500), rng.normal(size=20_000)]
    model.add_calibration(drifted, rng.integers(2, size=len(drifted)))
    assert cn.Ranks(model.ranking_).total == 21_065


def test_a_window_recovers_from_a_shift_and_is_valid_without_one():
    rng = np.random.default_rng(0)
    window, batch = 99, 33
    model = cn.InductiveRegressor("precomputed").calibrate(
        np.zeros(window), rng.normal(size=window)
    )
    frozen = copy.copy(model)

    def coverage(spread, n_batches):
        covered = []
        for y in spread * rng.normal(size=(n_batches, batch)):
            covered.append(model.predict_region(np.zeros(batch), 0.1).contains(y))
            model.add_calibration(np.zeros(batch), y, window=window)
        return np.mean(covered)

    # 99 rows give exactly 90%. Over 6,600 rows, three standard errors are under 0.012.
    assert coverage(1, 200) == pytest.approx(0.9, abs=0.012)
    assert coverage(3, window // batch) < 0.8
    assert coverage(3, 200) == pytest.approx(0.9, abs=0.012)
    assert frozen.predict_region(np.zeros(999), 0.1).contains(3 * rng.normal(size=999)).mean() < 0.5


def test_codes_still_find_their_text_after_a_new_code_has_come():
    X, y = np.random.default_rng(0).normal(size=(2, 90))
    codes = np.r_[np.arange(30) % 2, np.arange(60) % 3]
    oracle = cn.InductiveRegressor("precomputed").calibrate(X, y, by=codes)
    model = cn.InductiveRegressor("precomputed")
    model.calibrate(X[:30], y[:30], by=codes[:30].astype(str))
    for rows in slice(30, 60), slice(60, 90):
        model.add_calibration(X[rows], y[rows], by=codes[rows])
    assert_same_answers(model, oracle, X[:3], by=[0, 1, 2])


@pytest.mark.parametrize(
    ("first", "again"),
    [(7, Decimal("7.0")), (datetime.timedelta(days=1), pd.Timedelta(days=1))],
    ids=["decimal", "duration"],
)
def test_equal_subjects_of_other_types_are_one(first, again):
    groups = [first, 2 * first, first]
    oracle = cn.InductiveRegressor("precomputed").calibrate([0, 0, 0], [1, 2, 3], groups)
    model = cn.InductiveRegressor("precomputed").calibrate([0, 0], [1, 2], groups[:2])
    model.add_calibration([0], [3], [again])
    np.testing.assert_array_equal(model.ranking_.tail, oracle.ranking_.tail)


@pytest.mark.parametrize("kind", [np.uint8, np.uint64])
def test_a_window_may_be_any_of_numpys_integers(kind):
    X, y = np.random.default_rng(0).normal(size=(2, 300))
    model = cn.InductiveRegressor("precomputed").calibrate(X[:290], y[:290])
    oracle = copy.copy(model).calibrate(X[-20:], y[-20:])
    assert_same_answers(model.add_calibration(X[290:], y[290:], window=kind(20)), oracle, X[:3])
