"""A miss rate for each label, where labels are calibrated apart."""

import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import GaussianNB

import consonant as cn
from consonant import nonconformity as nc
from consonant.dated import DatedClassifier
from tests.helpers import with_unlike_rows

LEVELS = {"sick": 0.05, "tired": 0.13, "well": 0.3}


def patients(counts, seed=0):
    rng = np.random.default_rng(seed)
    codes = rng.permutation(np.repeat(np.arange(len(counts)), list(counts.values())))
    return rng.normal(size=(len(codes), 2)) + codes[:, None] / 2, np.array(list(counts))[codes]


def fitted(counts=None, **options):
    X, y = patients(counts or dict.fromkeys(LEVELS, 200))
    model = cn.InductiveClassifier(GaussianNB(), **{"mondrian": True, "random_state": 0} | options)
    return model.fit(X, y), X


@pytest.mark.parametrize("has_ties", [False, True])
def test_leaving_each_row_out_misses_each_label_just_as_often_as_its_level_allows(has_ties):
    X, y = patients({"sick": 45, "tired": 30, "well": 24})
    learner = GaussianNB().fit(*patients(dict.fromkeys(LEVELS, 50), seed=1))
    X = X.round() if has_ties else X
    model = cn.InductiveClassifier(learner, mondrian=True)
    is_missed = np.zeros(len(y), dtype=bool)
    for row in range(len(y)):
        model.calibrate(np.delete(X, row, axis=0), np.delete(y, row))
        is_missed[row] = y[row] not in model.predict_region(X[[row]], LEVELS, consonance=None)[0]
    misses = np.array([is_missed[y == label].sum() for label in LEVELS])
    allowed = [2, 3, 7]  # the whole parts of 45 × 0.05, 30 × 0.13 and 24 × 0.3
    assert (misses <= allowed).all() and misses.any()
    assert has_ties or misses.tolist() == allowed


@pytest.mark.parametrize("consonance", [None, "lift", "scale", "anchor"])
@pytest.mark.parametrize(
    "model",
    [
        cn.InductiveClassifier(GaussianNB(), mondrian=True, random_state=0),
        cn.CrossClassifier(GaussianNB(), mondrian=True, random_state=0),
        cn.TransductiveClassifier(nc.KNNDistance(), mondrian=True),
    ],
)
@with_unlike_rows
def test_a_label_is_kept_just_when_it_is_at_its_own_level(model, consonance):
    model.fit(*patients(dict.fromkeys(LEVELS, 120)))
    new = 2 * patients(dict.fromkeys(LEVELS, 20), seed=1)[0]
    found = model.predict_region(new, dict(reversed(LEVELS.items())), consonance=consonance)
    contour = model.predict_contour(new, consonance)
    for label, level in LEVELS.items():
        assert np.array_equal(found.contains(label), contour.region(level).contains(label))
    assert contour[3].region(LEVELS).sets == found.sets[3]
    assert consonance is None or not found.is_empty.any()


def test_within_groups_each_label_keeps_at_least_what_its_level_does():
    model, X = fitted(dict.fromkeys(LEVELS, 400), conditional=lambda X: X[:, 1:] > 0.5)
    found = model.predict_region(X[:100], LEVELS)
    for label, level in LEVELS.items():
        alone = model.predict_region(X[:100], level).contains(label)
        assert (found.contains(label) >= alone).all()
        assert found.contains(label).mean() == pytest.approx(alone.mean(), abs=0.05)


def test_other_stands_for_labels_left_out_and_never_seen():
    contour = cn.LabelContour([0.1, 0.1, 1.0], [1, 2, 3], unseen=0.1).calibrated_apart([])
    assert contour.region({1: 0.05, "(other)": 0.2}).describe() == "{1, 3}"
    assert contour.region({1: 0.2, "(other)": 0.05}).describe() == "{2, 3, (other)}"
    assert contour.region({1: 0.05, 2: 0.2, 3: 0.2}).describe() == "{1, 3, (other)}"


@pytest.mark.parametrize(
    ("alpha", "message"),
    [
        ({"sick": 0.1}, "no level for the label 'tired', 'well'"),
        ({"ill": 0.1, "(other)": 0.1}, "unknown label 'ill'"),
        (LEVELS | {"sick": 99}, "for 99% coverage use 0.01"),
        ({}, "at least one level"),
    ],
)
def test_a_bad_dict_is_refused(alpha, message):
    model, X = fitted()
    with pytest.raises(ValueError, match=message):
        model.predict_region(X, alpha)


def test_it_is_refused_unless_labels_are_calibrated_apart():
    together, X = fitted(mondrian=None)
    by_category, _ = fitted(mondrian=lambda X: X[:, 0] > 0)
    regressor = cn.InductiveRegressor(Ridge()).fit(X, X[:, 0])
    for model in (together, by_category, regressor):
        for ask in (model.predict_region, model.predict_frame):
            with pytest.raises(ValueError, match="mondrian=True"):
                ask(X, LEVELS)
        with pytest.raises(ValueError, match="mondrian=True"):
            model.guarantee.at(LEVELS)
    with pytest.raises(ValueError, match="mondrian=True"):
        together.predict_contour(X).region(LEVELS)


def test_rare_labels_have_one_level_together():
    model, X = fitted({"sick": 30, "tired": 30, "well": 400}, pool_rare=True)
    with pytest.raises(ValueError, match="'sick' has too few rows for an alpha of its own"):
        model.predict_region(X, {"sick": 0.1, "(other)": 0.3})
    found = model.predict_region(X, {"well": 0.3, "(other)": 0.2})
    assert np.array_equal(found.mask[:, :2], model.predict_region(X, 0.2).mask[:, :2])


def test_the_warning_is_about_each_label_at_its_own_level():
    model, X = fitted({"sick": 40, "well": 600})
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        model.predict_region(X, {"sick": 0.3, "well": 0.01})
    with pytest.warns(cn.ConformalWarning, match="alpha=0.01: .* 99 .* every set holds 'sick'$"):
        region = model.predict_region(X, {"sick": 0.01, "well": 0.3})
    assert region.contains("sick").all()


def test_frames_decisions_the_guarantee_and_saved_models(tmp_path):
    model, X = fitted()
    region = model.predict_region(X, LEVELS, consonance="anchor")
    cn.save(model, tmp_path / "m.model")
    table = cn.load(tmp_path / "m.model").predict_frame(X, LEVELS)
    assert table.columns.tolist() == ["prediction", "set"]
    assert [set(text.split("|")) for text in table["set"]] == region.sets
    losses = {"treat": 1, "wait": {"sick": 9, "tired": 0, "well": 0}}
    decision = model.predict_contour(X, "anchor").decide(losses, LEVELS)
    assert np.array_equal(decision.best == "treat", region.contains("sick"))
    promise = model.guarantee.at({"sick": 0.01, "(other)": 0.2})
    assert "at least 99% (for sick) or 80% (for the rest) of the time" in promise
    with pytest.raises(TypeError, match="coverage_by"):
        cn.evaluate(model, *patients({"sick": 9, "well": 9}), alpha=LEVELS)


def test_a_dask_frame_takes_the_dict():
    dd = pytest.importorskip("dask.dataframe")
    X, y = patients(dict.fromkeys(LEVELS, 200))
    X = pd.DataFrame(X, columns=["a", "b"])
    model = cn.InductiveClassifier(GaussianNB(), mondrian=True, random_state=0).fit(X, y)
    lazy = model.predict_frame(dd.from_pandas(X, npartitions=2), LEVELS)
    assert lazy.compute()["set"].tolist() == model.predict_frame(X, LEVELS)["set"].tolist()


def dated(counts, **options):
    """The predictor, and rows within its dates and after them."""
    X, y = patients(counts)
    X = pd.DataFrame(X, columns=["a", "b"]).assign(year=2000 + np.arange(len(y)) % 20)
    inner = cn.InductiveClassifier(GaussianNB(), mondrian=True, random_state=0, **options)
    return DatedClassifier(inner, "year").fit(X, y), X[:40].assign(year=[2010, 2020] * 20)


def test_later_rows_aim_at_each_level():
    model, new = dated(dict.fromkeys(LEVELS, 200))
    found = model.predict_region(new, LEVELS)
    for label, level in LEVELS.items():
        expected = model.predict_region(new, level)
        assert np.array_equal(found.contains(label), expected.contains(label))
    assert "aim to hold the true outcome 95% (for sick) or" in model.guarantee.at(LEVELS)


def test_a_label_that_is_rare_for_any_row_of_a_dated_batch_has_no_level_of_its_own():
    model, new = dated({"sick": 40, "tired": 40, "well": 400}, pool_rare=True)
    levels = {"sick": 0.2, "(other)": 0.3}
    assert len(model.predict_region(new[new["year"] == 2020], levels)) == 20
    with pytest.raises(ValueError, match="'sick' has too few rows"):
        model.predict_region(new, levels)
