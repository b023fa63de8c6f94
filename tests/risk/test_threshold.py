import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import precision_score, recall_score
from sklearn.svm import LinearSVC

import consonant as cn
from tests.helpers import with_unlike_rows

X, Y = make_classification(6000, 6, weights=[0.7], class_sep=1.5, random_state=0)
OLD, NEW = slice(0, 3000), slice(3000, None)
WORDS = np.array(["ok", "fraud"])[Y]


def for_recall(estimator="precomputed", **settings):
    return cn.ThresholdClassifier(estimator, recall=0.9, random_state=0, **settings)


@pytest.mark.parametrize("estimator", [LogisticRegression(), LinearSVC()])
@pytest.mark.parametrize(
    ("name", "measure"), [("recall", recall_score), ("precision", precision_score)]
)
def test_fit_meets_the_target_and_not_by_far(estimator, name, measure):
    model = cn.ThresholdClassifier(estimator, pos_label="fraud", random_state=0, **{name: 0.85})
    predicted = model.fit(X[OLD], WORDS[OLD]).predict(X[NEW])
    assert 0.84 < measure(WORDS[NEW], predicted, pos_label="fraud") < 0.94
    assert np.array_equal(predicted == "fraud", model.model_scores(X[NEW]) >= model.threshold_)
    assert model.shortfall_ is None
    assert clone(model).fit(X[OLD], WORDS[OLD]).threshold_ == model.threshold_


def test_every_form_of_a_trained_model_gives_one_threshold():
    trained = LogisticRegression().fit(X[OLD], WORDS[OLD])
    table = trained.predict_proba(X[NEW])
    named = {"ok": table[:, 1], "fraud": table[:, 0]}
    forms = [
        (trained, X[NEW]),
        (FrozenEstimator(trained), X[NEW]),
        ("precomputed", table),
        ("precomputed", table[:, 0]),
        ("precomputed", table[:, :1].tolist()),
        ("precomputed", pd.DataFrame(named)),
        ("precomputed", pl.DataFrame(named)),
        ("precomputed", pl.Series(table[:, 0])),
    ]
    expected = np.sort(table[WORDS[NEW] == "fraud", 0])
    thresholds = set()
    for estimator, rows in forms:
        model = for_recall(estimator, pos_label="fraud").calibrate(rows, WORDS[NEW])
        thresholds.add(model.threshold_)
        assert np.array_equal(model.flag(rows), table[:, 0] >= model.threshold_)
        assert "neither trained nor tuned" in model.guarantee.assumes
    assert len(thresholds) == 1
    assert thresholds.pop() in expected


def test_a_frozen_model_calibrates_on_every_row_in_fit():
    frozen = FrozenEstimator(LogisticRegression().fit(X[OLD], Y[OLD]))
    fitted = for_recall(frozen).fit(X[NEW], Y[NEW])
    assert fitted.threshold_ == for_recall(frozen).calibrate(X[NEW], Y[NEW]).threshold_


def test_infinite_scores_are_ranked_like_any_others():
    scores = np.repeat([-np.inf, 5.0, np.inf], 100)
    for target in ({"recall": 0.9}, {"precision": 0.9}):
        model = cn.ThresholdClassifier("precomputed", random_state=0, **target)
        model.calibrate(scores, scores == np.inf)
        assert model.shortfall_ is None
        assert model.flag([-np.inf, 1e300, np.inf]).tolist() == [False, False, True]


def test_with_too_few_positives_a_recall_flags_every_row():
    with pytest.warns(cn.ConformalWarning, match="every row is flagged.* 22 .* and 21 could"):
        model = for_recall().calibrate(range(100), np.arange(100) >= 79)
    assert model.threshold_ == -np.inf
    assert model.predict([-np.inf, 0]).all()
    assert "at least 22 calibration rows" in model.shortfall_


@pytest.mark.parametrize(
    ("happened", "reason"),
    [
        (np.zeros(400, bool), "at least 22 .* and 0 could"),
        (np.arange(400) % 2 == 0, "most promising"),
    ],
)
def test_a_precision_out_of_reach_flags_no_row(happened, reason):
    model = cn.ThresholdClassifier("precomputed", precision=0.9, random_state=0)
    with pytest.warns(cn.ConformalWarning, match=f"no row is flagged.*{reason}"):
        model.calibrate(range(400), happened)
    assert model.threshold_ == np.inf
    assert not model.predict([0, np.inf]).any()


@with_unlike_rows
def test_a_rare_label_has_enough_of_its_rows_held_out():
    rows = np.append(np.flatnonzero(Y == 0)[:2000], np.flatnonzero(Y == 1)[:40])
    model = for_recall(LogisticRegression()).fit(X[rows], Y[rows])
    assert model.shortfall_ is None
    assert model.flag(X[Y == 1]).mean() > 0.85
    with pytest.warns(cn.ConformalWarning, match="at least 22"):
        model.fit(X[rows[:2001]], Y[rows[:2001]])


def test_one_of_several_labels_is_flagged_against_the_rest():
    features, y = make_classification(900, n_informative=4, n_classes=3, random_state=0)
    model = for_recall(LogisticRegression(), pos_label=1).fit(features, y)
    table = model.estimator_.predict_proba(features)
    other = np.where(table[:, 0] > table[:, 2], 0, 2)
    assert np.array_equal(model.predict(features), np.where(model.flag(features), 1, other))
    with pytest.raises(ValueError, match="name one with pos_label="):
        for_recall(LogisticRegression()).fit(features, y)


def test_a_doubtful_positive_label_is_pointed_out():
    with pytest.warns(cn.ConformalWarning, match="'ok' is taken as the positive label"):
        model = for_recall(LogisticRegression()).fit(X, WORDS)
    assert "rows that are 'ok' get flagged" in model.guarantee.sentence
    with pytest.warns(cn.ConformalWarning, match="the other label's"):
        for_recall().calibrate(-Y, Y)


def test_a_score_that_rounding_lowered_still_reaches_the_threshold():
    scores = np.repeat([0.1, 0.3], 50)
    model = for_recall().calibrate(scores, scores > 0.2)
    assert model.flag([np.nextafter(0.3, 0), 0.2999999]).tolist() == [True, False]


def test_the_margin_for_rounding_takes_in_no_rows_that_failed():
    scores = np.repeat([np.nextafter(0.3, 0), 0.3], 200)
    model = cn.ThresholdClassifier("precomputed", precision=0.9, random_state=0)
    assert np.array_equal(model.calibrate(scores, scores == 0.3).flag(scores), scores == 0.3)


def test_calibrate_takes_new_rows_and_refuses_the_training_rows():
    model = for_recall(LogisticRegression()).fit(X[OLD], Y[OLD])
    before = model.threshold_
    with pytest.raises(ValueError, match="trained on"):
        model.calibrate(X[OLD], Y[OLD])
    assert model.threshold_ == before
    scores = model.model_scores(X[NEW])
    assert model.calibrate(X[NEW], Y[NEW]).threshold_ == for_recall().fit(scores, Y[NEW]).threshold_


def test_the_guarantee_is_that_of_the_last_calibration():
    model = for_recall(delta=0.05).calibrate(Y, Y).set_params(recall=0.99)
    expected = "With 95% confidence, at least 90% of the new rows that are 1 get flagged."
    assert model.guarantee.sentence == expected


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        ({}, ValueError, "give recall= or precision="),
        ({"recall": 0.9, "precision": 0.9}, ValueError, "not both"),
        ({"recall": 90}, ValueError, "use 0.9"),
        ({"recall": 1}, ValueError, "ask for less"),
        ({"precision": np.nan}, ValueError, "between 0 and 1"),
        ({"precision": "high"}, TypeError, "one number"),
        ({"recall": 0.9, "delta": 0}, ValueError, "delta"),
        ({"recall": 0.9, "pos_label": "yes"}, ValueError, "not among the labels 0, 1"),
        ({"recall": 0.9, "pos_label": [1]}, TypeError, "one label"),
        ({"recall": 0.9, "estimator": Ridge()}, TypeError, "is for numbers"),
    ],
)
def test_bad_settings_are_refused(settings, error, message):
    model = cn.ThresholdClassifier(**{"estimator": LogisticRegression(), **settings})
    with pytest.raises(error, match=message):
        model.fit(X, Y)
    with pytest.raises(NotFittedError):
        model.predict(X)


@pytest.mark.parametrize(
    ("scores", "y", "message"),
    [
        ([0.1, np.nan], [0, 1], "NaN for 1 of 2 rows"),
        (["a", "b"], [0, 1], "as numbers"),
        ([0.1, 0.2], [0, 1, 1], "2 rows, but y has 3"),
        ([0.1, 0.2], [0, None], "y is missing"),
        ([], [], "no rows"),
        ([0.1, 0.2], ["no", "no"], "only one class"),
        ([0.1, 0.2, 0.3], ["a", "b", "c"], "for two labels"),
    ],
)
def test_bad_rows_are_refused(scores, y, message):
    with pytest.raises(ValueError, match=message):
        for_recall().calibrate(scores, y)
