"""Venn–Abers probabilities, alone and inside the conformal classifiers."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, softmax
from sklearn import metrics
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

import consonant as cn
from consonant import nonconformity as nc
from tests.catalogue import FOR_LABELS, NearestMean
from tests.helpers import classification, few_rows


def two_refits(scores, hits, new, weights=None, own_weight=1):
    weights = np.append(np.ones(len(scores)) if weights is None else weights, own_weight)
    fits = [
        IsotonicRegression().fit(np.append(scores, new), np.append(hits, label), weights)
        for label in (0, 1)
    ]
    return [fit.predict([new])[0] for fit in fits]


def overconfident(n, seed=0):
    """A model's probabilities, the labels, and the true chances."""
    rng = np.random.default_rng(seed)
    log_odds = rng.normal(-1, 1.5, size=n)
    return expit(3 * log_odds + 1), rng.random(n) < expit(log_odds), expit(log_odds)


def test_the_worked_values():
    model = cn.VennAbersClassifier("precomputed")
    model.calibrate([0.1, 0.2, 0.2, 0.4, 0.6, 0.6, 0.8], [0, 0, 1, 0, 1, 1, 1])
    new = [0.05, 0.2, 0.3, 0.6, 0.7, 0.9]
    p0, p1 = model.predict_bounds(new)
    assert p0[:, 1] == pytest.approx([0, 1 / 4, 1 / 4, 2 / 3, 2 / 3, 3 / 4])
    assert p1[:, 1] == pytest.approx([2 / 5, 1 / 2, 1 / 2, 1, 1, 1])
    np.testing.assert_allclose([p0[:, 0], p1[:, 0]], [1 - p1[:, 1], 1 - p0[:, 1]])
    np.testing.assert_allclose(model.predict_proba(new), p1 / (1 - p0 + p1))


def test_above_every_score_a_hit_is_certain():
    model = cn.VennAbersClassifier("precomputed").calibrate([0.1, 0.2, 0.3, 0.4], [0, 1, 1, 0])
    assert model.predict_bounds([0.9])[1][0, 1] == 1


@given(
    rows=st.lists(
        st.tuples(st.integers(0, 8), st.booleans(), st.integers(0, 5)), min_size=1, max_size=40
    ),
    is_grouped=st.booleans(),
)
def test_it_equals_two_isotonic_refits_on_tied_tables(rows, is_grouped):
    eighths, hits, groups = np.array(rows).T
    model = cn.VennAbersClassifier("precomputed")
    model.calibrate(eighths / 8, hits, groups if is_grouped else None, classes=[0, 1])
    weights = 1 / np.bincount(groups)[groups] if is_grouped else None
    new = np.arange(17) / 16
    expected = [two_refits(eighths / 8, hits, score, weights) for score in new]
    np.testing.assert_allclose(np.array(model.predict_bounds(new))[:, :, 1].T, expected, atol=1e-12)


@pytest.mark.parametrize("sharpness", [0.3, 1, 30])
def test_it_equals_two_refits_on_a_larger_table(sharpness):
    rng = np.random.default_rng(0)
    scores = rng.random(1500).round(3)
    hits = rng.random(1500) < expit(sharpness * (8 * scores - 4))
    new = np.append(scores[:15], rng.random(15))
    p0, p1 = cn.VennAbersClassifier("precomputed").calibrate(scores, hits).predict_bounds(new)
    expected = [two_refits(scores, hits, score) for score in new]
    np.testing.assert_allclose(np.column_stack([p0[:, 1], p1[:, 1]]), expected, atol=1e-12)


def test_the_value_that_the_true_label_picks_is_exactly_calibrated():
    rng = np.random.default_rng(0)
    table = rng.dirichlet([1, 1, 1], size=12)[rng.integers(12, size=60)]
    y = (table.cumsum(axis=1) < rng.random((60, 1))).sum(axis=1)
    picked = np.empty((60, 3))
    for row in range(60):
        rest = np.arange(60) != row
        model = cn.VennAbersClassifier("precomputed").calibrate(table[rest], y[rest])
        p0, p1 = model.predict_bounds(table[[row]])
        picked[row] = np.where(np.arange(3) == y[row], p1[0], p0[0])
    for label, column in enumerate(picked.T):
        values = np.array([Fraction(value).limit_denominator(60) for value in column])
        assert len(set(values)) > 1
        for value in set(values):
            rows = values == value
            assert Fraction(int(np.sum(y[rows] == label)), int(rows.sum())) == value


def test_a_calibrated_value_for_a_new_group_lies_within_the_pair():
    scores, hits, _ = overconfident(90)
    groups = np.arange(90) % 7 + np.arange(90) % 3
    weights = 1 / np.bincount(groups)[groups]
    on_all_groups = IsotonicRegression().fit(scores, hits, weights).predict(scores)
    for group in np.unique(groups):
        new = groups == group
        model = cn.VennAbersClassifier("precomputed").calibrate(
            scores[~new], hits[~new], groups[~new]
        )
        p0, p1 = model.predict_bounds(scores[new])
        assert (p0[:, 1] - 1e-12 <= on_all_groups[new]).all()
        assert (on_all_groups[new] <= p1[:, 1] + 1e-12).all()
        assert (p1 - p0).mean() < 0.7
    assert "for a row of a new group" in model.guarantee.sentence


def test_it_mends_an_overconfident_model_and_its_pair_bounds_no_true_chance():
    scores, hits, chances = overconfident(8000)
    model = cn.VennAbersClassifier("precomputed").fit(scores[:4000], hits[:4000])
    assert np.abs(model.predict_proba(scores[4000:])[:, 1] - chances[4000:]).mean() < 0.025
    p0, p1 = (bound[:, 1] for bound in model.predict_bounds(scores[4000:]))
    assert np.mean((p0 <= chances[4000:]) & (chances[4000:] <= p1)) < 0.5
    assert "does not bound" in str(model.guarantee)


def test_folds_are_merged_by_geometric_means_and_their_pairs_spanned():
    X, y = classification(90, labels=2)
    folds = list(KFold(3).split(X))
    model = cn.VennAbersClassifier(LogisticRegression(), cv=folds).fit(X, y)
    new = classification(6, seed=1)[0]
    learners = [LogisticRegression().fit(X[train], y[train]) for train, _ in folds]
    held = [m.predict_proba(X[rows])[:, 1] for m, (_, rows) in zip(learners, folds, strict=True)]
    own, pooled = [], []
    for learner, scores, (_, rows) in zip(learners, held, folds, strict=True):
        new_scores = learner.predict_proba(new)[:, 1]
        own.append([two_refits(scores, y[rows], score) for score in new_scores])
        pooled.append([two_refits(np.concatenate(held), y, score) for score in new_scores])
    p0, p1 = np.moveaxis(pooled, 2, 0)
    for_it, against = np.prod(p1, axis=0) ** (1 / 3), np.prod(1 - p0, axis=0) ** (1 / 3)
    np.testing.assert_allclose(model.predict_proba(new)[:, 1], for_it / (for_it + against))
    least, greatest = model.predict_bounds(new)
    np.testing.assert_allclose(least[:, 1], np.min(own, axis=0)[:, 0], atol=1e-12)
    np.testing.assert_allclose(greatest[:, 1], np.max(own, axis=0)[:, 1])
    with pytest.raises(TypeError, match="call fit"):
        model.calibrate(X, y)


@pytest.mark.parametrize("labels", [2, 3])
@pytest.mark.parametrize("learner", [LinearSVC(), GaussianNB()])
def test_scikit_learns_tools_take_it(learner, labels):
    X, y = classification(500, labels=labels)
    X = pd.DataFrame(X, columns=["a", "b", "c"])
    y = np.array(["no", "yes", "maybe"])[y]
    scoring = "roc_auc" if labels == 2 else "roc_auc_ovr"
    model = cn.VennAbersClassifier(learner, random_state=0)
    search = GridSearchCV(model, {"cv": [None, 3]}, scoring=scoring, cv=2).fit(X, y)
    assert search.cv_results_["mean_test_score"].min() > 0.85
    table = search.predict_proba(X)
    np.testing.assert_allclose(table.sum(axis=1), 1)
    np.testing.assert_array_equal(search.predict_proba(X[["c", "a", "b"]]), table)


def test_calibrating_again_keeps_the_model_and_refuses_its_training_rows():
    X, y = classification(300, labels=2)
    model = cn.VennAbersClassifier(GaussianNB(), random_state=0).fit(X[:200], y[:200])
    before = model.predict_proba(X)
    with pytest.raises(ValueError, match="train"):
        model.calibrate(X[:200], y[:200])
    np.testing.assert_array_equal(model.predict_proba(X), before)
    scores = model.conformal_.nonconformity_.model.predict_proba(X)[:, 1]
    p0, p1 = model.calibrate(X[200:], y[200:]).predict_bounds(X[:1])
    assert [p0[0, 1], p1[0, 1]] == pytest.approx(two_refits(scores[200:], y[200:], scores[0]))


def test_the_other_labels_column_is_noticed():
    scores, hits, _ = overconfident(2000)
    with pytest.warns(cn.ConformalWarning, match="other label's column"):
        cn.VennAbersClassifier("precomputed").calibrate(1 - scores, hits)


def test_an_events_probability_is_the_middle_of_the_pair_and_sorts_as_the_model_does():
    model = cn.InductiveClassifier("precomputed")
    model.calibrate([0.1, 0.2, 0.2, 0.4, 0.6, 0.6, 0.8], [0, 0, 1, 0, 1, 1, 1])
    chances = model.event_probability([0.05, 0.2, 0.3, 0.9], 1)
    assert chances == pytest.approx([1 / 5, 3 / 8, 3 / 8, 7 / 8]) and chances[1] < chances[2]


def test_last_digits_do_not_break_a_tie():
    scores = np.repeat([0.3, 0.6], 50)
    hits = np.arange(100) % 50 < np.repeat([5, 45], 50)
    model = cn.VennAbersClassifier("precomputed").calibrate(scores, hits)
    table = model.predict_proba([0.3, 0.1 + 0.2, np.nextafter(0.6, 0), 0.6])
    assert table[:, 1] == pytest.approx(np.array([6, 6, 46, 46]) / 52)


@few_rows
@pytest.mark.parametrize("name", sorted(set(FOR_LABELS) - {"InverseFrequency"}))
def test_every_score_that_reads_features_gives_an_event_a_probability(name):
    X, y = classification(500, labels=2)
    model = cn.InductiveClassifier(FOR_LABELS[name], calibration_size=0.5, random_state=0)
    chances = model.fit(X[:300], y[:300]).event_probability(X[300:], 1)
    assert metrics.brier_score_loss(y[300:], chances) < 0.2
    assert chances.mean() == pytest.approx(y[300:].mean(), abs=0.08)


@pytest.mark.parametrize(
    "kind", [cn.InductiveClassifier, cn.CrossClassifier, cn.TransductiveClassifier]
)
def test_a_set_of_labels_gets_a_probability(kind):
    X, y = classification(700)
    score = nc.KNNDistance(k=5) if kind is cn.TransductiveClassifier else GaussianNB()
    model = kind(score, random_state=0).fit(X[:400], y[:400])
    table = model.predict_frame(X[400:], event={0, 2})
    assert table.columns[-1] == "probability"
    assert metrics.brier_score_loss(y[400:] != 1, table["probability"]) < 0.15
    np.testing.assert_allclose(table["probability"] + model.event_probability(X[400:], 1), 1)
    region = model.predict_region(X[400:410], 0.3)
    one_by_one = [model.event_probability(X[[400 + row]], region[row].sets)[0] for row in range(10)]
    np.testing.assert_allclose(model.event_probability(X[400:410], region), one_by_one)


def test_added_rows_reach_a_transductive_probability_and_its_file(tmp_path):
    X, y = classification(120)
    model = cn.TransductiveClassifier(nc.KNNDistance(), random_state=0).fit(X[:40], y[:40])
    model.event_probability(X, 0)
    at_once = cn.TransductiveClassifier(nc.KNNDistance(), random_state=0).fit(X, y)
    found = model.partial_fit(X[40:], y[40:]).event_probability(X + 0.1, 0)
    np.testing.assert_allclose(found, at_once.event_probability(X + 0.1, 0))
    cn.save(model, tmp_path / "m")
    np.testing.assert_array_equal(cn.load(tmp_path / "m").event_probability(X + 0.1, 0), found)


def test_a_conformal_classifier_keeps_only_rounded_tallies_that_give_the_same_answers():
    scores, hits, _ = overconfident(50_000)
    sets = cn.InductiveClassifier("precomputed").calibrate(scores, hits)
    kept, sizes, n_hits = sets.tallies_.table
    assert (kept * 32 % 1 == 0).all() and (np.diff(kept) > 0).all() and len(kept) < 1200
    assert (sizes.sum(), n_hits.sum()) == (50_000, hits.sum())
    exact = np.mean(
        cn.VennAbersClassifier("precomputed").fit(scores, hits).predict_bounds(scores), axis=0
    )
    assert np.abs(sets.label_probabilities(scores) - exact).mean() < 0.004


@pytest.mark.parametrize("kind", [cn.VennAbersClassifier, cn.InductiveClassifier])
def test_many_unlikely_labels_do_not_drain_the_likely_one(kind):
    rng = np.random.default_rng(0)
    table = softmax(5 * rng.normal(size=(5000, 100)), axis=1)
    y = (table.cumsum(axis=1) < rng.random((5000, 1))).sum(axis=1)
    model = kind("precomputed").calibrate(table[:3000], y[:3000], classes=range(100))
    found = getattr(model, "conformal_", model).label_probabilities(table[3000:])
    assert found.max(axis=1).mean() == pytest.approx(
        np.mean(found.argmax(axis=1) == y[3000:]), abs=0.05
    )
    assert found.min() > 0


def test_labels_that_occur_once_give_the_chance_of_a_new_one():
    X, y = classification(1200, labels=2)
    y = np.where(np.arange(1200) % 5 == 0, 2 + np.arange(1200), y)
    model = cn.InductiveClassifier(nc.KNNFraction(k=20), random_state=0).fit(X, y)
    chances = model.event_probability(X[:200] + 0.1, ~cn.imprecise.as_event(set(model.classes_)))
    assert chances.mean() == pytest.approx(0.2, abs=0.07)


@few_rows
def test_sets_do_not_fail_or_wait_for_probabilities_that_cannot_be_had():
    X = np.arange(6.0)[:, None]
    small = cn.TransductiveClassifier(KNeighborsClassifier()).fit(X, [0, 1] * 3)
    X_many, y = classification(200, labels=11)
    plain = cn.InductiveClassifier(NearestMean(), random_state=0).fit(X_many, y)
    for model, rows, cause in [(small, X, "n_neighbors"), (plain, X_many, "over 10 labels")]:
        assert model.predict_frame(rows[:1], event=1).columns[-1] == "upper_probability"
        with pytest.raises(ValueError, match=cause):
            model.event_probability(rows, 1)


@pytest.mark.parametrize("labels", [2, 3])
def test_the_evaluation_scores_the_probabilities_as_scikit_learn_does(labels):
    X, y = classification(600, labels=labels)
    model = cn.VennAbersClassifier(GaussianNB(), random_state=0)
    train, test = np.arange(300), np.arange(300, 600)
    result = cn.evaluate(model, X, y, cv=[(train, test)], alpha=[0.1, 0.2])
    table = model.fit(X[train], y[train]).predict_proba(X[test])
    squared_error = np.mean(np.sum((table - np.eye(labels)[y[test]]) ** 2, axis=1))
    measures = result.to_frame().loc[0.1]
    assert measures["log_loss"] == pytest.approx(metrics.log_loss(y[test], table))
    assert measures["brier_score"] == pytest.approx(squared_error / (2 if labels == 2 else 1))

    bands = result.reliability().to_frame()
    happened = y[test] == (1 if labels == 2 else table.argmax(axis=1))
    assert bands["rows"].sum() == 300
    assert bands["rows"] @ bands["observed"] == pytest.approx(happened.sum())
    measured = cn.evaluation.measure(
        model.conformal_.predict_contour(X[test]), y[test], probabilities=table
    )
    assert measured.to_frame()["log_loss"].item() == measures["log_loss"]


def test_reliability_needs_probabilities():
    result = cn.evaluation.measure(cn.LabelContour([[1.0, 0.3]], ["a", "b"]), ["a"])
    with pytest.raises(TypeError, match="pass them to measure"):
        result.reliability()
    with pytest.raises(ValueError, match="True or False"):
        cn.evaluation.Reliability([0.2], ["Yes"])
