"""The numbers that orange3-conformal returns, wherever they are right."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import LeaveOneOut, PredefinedSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.svm import SVC, LinearSVC, NuSVC

import consonant as cn
from consonant import nonconformity as nc
from tests.helpers import DATA, few_rows

EXPECTED = json.loads((DATA / "orange" / "expected.json").read_text())
LEARNERS = {
    kind.__name__: kind
    for kind in (
        RandomForestRegressor,
        LinearRegression,
        LogisticRegression,
        GaussianNB,
        KNeighborsClassifier,
        KNeighborsRegressor,
        SVC,
        LinearSVC,
        NuSVC,
    )
}


def cases(section):
    usable = [case for case in EXPECTED[section] if "undocumented" not in case["flags"]]
    return pytest.mark.parametrize("case", usable, ids=[case["id"] for case in usable])


def build(case):
    """The unfitted score, and (X, y) for the training, calibration and test rows."""
    params = {
        k: eval(v, LEARNERS) if str(v).endswith(")") else v for k, v in case["params"].items()
    }
    score = getattr(nc, case["score"])(**params)
    table = pd.read_csv(
        DATA
        / "orange"
        / ("classification.csv" if isinstance(score, nc.ClassNC) else "regression.csv")
    )
    parts = (table[table.split == name] for name in ("train", "calibrate", "test"))
    return score, *(
        (part.iloc[:, :4].to_numpy(), part[case["target"]].to_numpy()) for part in parts
    )


def assert_close(got, want, case):
    got, want = np.asarray(got), np.array(want, dtype=float)
    np.testing.assert_array_equal(np.isnan(got), np.isnan(want))
    assert (
        np.nan_to_num(np.abs(got - want) / np.maximum(1, np.abs(want))).max(initial=0)
        <= case["tolerance"]
    )


def as_intervals(pairs):
    """Reversed pairs mean that nothing scores so well."""
    pairs = np.array(pairs, dtype=float)
    return np.where(pairs[:, :1] <= pairs[:, 1:], pairs, np.nan)


@few_rows
@cases("classification")
def test_classification(case):
    score, train, calibrate, (X, _) = build(case)
    score.fit(*train)
    assert_close(score.nonconformity(*calibrate), case["calibrate_scores"], case)
    assert_close(score.label_scores(X, np.unique(train[1])), case["test_scores"], case)
    # Rounding noise may move a p-value by as many steps as its score has ties.
    ties = np.isclose(
        np.array(case["test_scores"])[..., None], case["calibrate_scores"], atol=1e-9, rtol=1e-9
    )
    clear = ~ties.any(axis=2) | ("tied_scores" not in case["flags"])
    for mondrian, key in ((True, "p_values_mondrian"), (False, "p_values")):
        contour = (
            cn.InductiveClassifier(score, mondrian=mondrian)
            .calibrate(*calibrate)
            .predict_contour(X, None)
        )
        assert_close(contour.values[clear], np.array(case[key])[clear], case)
    assert (np.abs(contour.values - case["p_values"]) <= ties.sum(axis=2) / 41 + 1e-8).all()
    for alpha, sets in case["sets"].items():
        region = contour.region(float(alpha))
        assert all(
            got == set(want)
            for got, want, ok in zip(region.sets, sets, clear, strict=True)
            if ok.all()
        )


@cases("regression")
def test_regression(case):
    score, train, calibrate, (X, y) = build(case)
    score.fit(*train)
    for inverse in case["inverse"]:
        assert_close(
            np.transpose(score.predict(X, inverse["nc"])), as_intervals(inverse["intervals"]), case
        )
    if "not_inverse" in case["flags"]:
        return  # its scores use y where its inverse, and ours in both, use the prediction
    assert_close(score.nonconformity(*calibrate), case["calibrate_scores"], case)
    assert_close(score.nonconformity(X, y), case["test_scores"], case)
    contour = cn.InductiveRegressor(score).calibrate(*calibrate).predict_contour(X, None)
    for alpha, pairs in case["intervals"].items():
        assert_close(
            contour.region(float(alpha)).to_frame()[["low", "high"]], as_intervals(pairs), case
        )


@cases("transductive")
def test_transductive(case):
    score, train, _, (X, _) = build(case)
    for mondrian, key in ((False, "p_values"), (True, "p_values_mondrian")):
        assert_close(
            cn.TransductiveClassifier(score, mondrian=mondrian).fit(*train).p_values(X),
            case[key],
            case,
        )


@cases("cross")
def test_out_of_fold_scores(case):
    score, train, _, _ = build(case)
    cv = PredefinedSplit(EXPECTED["folds"]) if case["scheme"] == "5-fold" else LeaveOneOut()
    model = (cn.CrossClassifier if isinstance(score, nc.ClassNC) else cn.CrossRegressor)(
        score, cv
    ).fit(*train)
    pooled = [r.scores[1:].repeat(np.diff(r.tail).astype(int)) for r in model.rankings_]
    assert_close(np.sort(np.concatenate(pooled)), case["pooled_scores_sorted"], case)


def test_experimental_nc_has_its_bracket_in_the_right_place():
    case = next(case for case in EXPECTED["regression"] if case["score"] == "ExperimentalNC")
    score, train, _, (X, y) = build(case)
    trees = np.array([tree.predict(X) for tree in score.fit(*train).model.estimators_])
    spread = trees.std(axis=0) / np.ptp(np.percentile(train[1], [10, 90]))
    np.testing.assert_allclose(score.nonconformity(X, y), np.abs(y - trees.mean(axis=0)) / spread)
