from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.datasets import make_multilabel_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import ClassifierChain, MultiOutputClassifier
from sklearn.naive_bayes import BernoulliNB
from sklearn.svm import LinearSVC

import consonant as cn
from tests.helpers import with_unlike_rows

X, Y = make_multilabel_classification(1600, n_classes=4, allow_unlabeled=False, random_state=0)
OLD, NEW = slice(0, 800), slice(800, None)
NAMES = ["a", "b", "c", "d"]
SETS = [{name for name, has in zip(NAMES, row, strict=True) if has} for row in Y]
WORKED_SCORES = [[0.9, 0.6], [0.8, 0.2], [0.5, 0.1], [0.95, 0.35]]
WORKED_LABELS = [[1, 1], [1, 1], [1, 0], [1, 1]]


def calibrated(scores, y, recall=0.9, **options):
    return cn.MultiLabelClassifier("precomputed", recall).calibrate(scores, y, **options)


def missed_share(kept, labels):
    return Fraction(int((labels & ~kept).sum()), max(int(labels.sum()), 1))


def plain_threshold(scores, labels, recall):
    def is_safe(threshold):
        total = sum(map(missed_share, scores >= threshold, labels))
        return (1 + total) / Fraction(len(labels) + 1) <= 1 - Fraction(str(recall))

    return max(filter(is_safe, [*np.unique(scores), np.inf]), default=-np.inf)


def random_rows(rng, n_samples):
    scores = rng.random((n_samples, 6)).round(rng.integers(1, 3))
    return scores, rng.random(scores.shape) < 0.7 * scores


@pytest.mark.parametrize(("recall", "threshold"), [(0.8, 0.2), (0.7, 0.35), (0.6, 0.5), (0.4, 0.6)])
def test_the_worked_thresholds(recall, threshold):
    model = calibrated(WORKED_SCORES, WORKED_LABELS, recall)
    assert model.threshold_ == threshold
    assert model.predict([[threshold, threshold - 1e-6]]).tolist() == [[True, False]]


def test_the_worked_plausibilities():
    model = calibrated(WORKED_SCORES, WORKED_LABELS, 0.8)
    found = model.plausibility([[0.1, 0.2], [0.35, 0.55], [0.6, 1.0]])
    assert found.tolist() == [[0.2, 0.3], [0.4, 0.6], [0.7, 1.0]]


def test_too_few_rows_give_every_label():
    with pytest.warns(cn.ConformalWarning, match="at least 9 calibration rows, and has 4"):
        model = calibrated(WORKED_SCORES, WORKED_LABELS)
    assert model.threshold_ == -np.inf
    assert model.predict([[0, -np.inf]]).all()


@pytest.mark.filterwarnings("ignore::consonant.ConformalWarning")
def test_the_threshold_and_the_sets_are_the_plain_ones():
    rng = np.random.default_rng(0)
    for _ in range(40):
        scores, labels = random_rows(rng, rng.choice([4, 9, 19]))
        recall = float(rng.choice([0.1, 0.5, 0.75, 0.8, 0.9]))
        threshold = plain_threshold(scores, labels, recall)
        assert calibrated(scores, labels, recall).threshold_ == threshold
        assert np.array_equal(
            calibrated(scores, labels).predict(scores, recall), scores >= threshold
        )


def test_leaving_each_row_out_misses_at_most_the_share_allowed():
    rng = np.random.default_rng(0)
    for _ in range(4):
        scores, labels = random_rows(rng, 60)
        losses = []
        for row in range(60):
            model = calibrated(np.delete(scores, row, 0), np.delete(labels, row, 0), 0.8)
            losses.append(missed_share(model.predict(scores[[row]])[0], labels[row]))
        assert 0.1 < sum(losses) / 60 <= Fraction(1, 5)


@with_unlike_rows
def test_the_expected_recall_is_just_over_the_target():
    rng = np.random.default_rng(0)
    recalls = []
    for _ in range(300):
        scores = rng.random((300, 6))
        labels = rng.random(scores.shape) < scores
        kept = calibrated(scores[:100], labels[:100]).predict(scores[100:])
        missed = (labels[100:] & ~kept).sum(axis=1) / labels[100:].sum(axis=1).clip(1)
        recalls.append(1 - missed.mean())
    assert 0.9 <= np.mean(recalls) < 0.915


def test_a_group_counts_once_however_many_rows_it_has():
    scores, labels = random_rows(np.random.default_rng(0), 40)
    groups = np.repeat(np.arange(40), np.arange(1, 41))
    grouped = calibrated(scores[groups], labels[groups], groups=groups)
    assert grouped.threshold_ == calibrated(scores, labels).threshold_
    assert "new group" in grouped.guarantee.sentence


def test_every_form_of_y_gives_the_same_sets():
    lists = [sorted(labels) for labels in SETS]
    frame = pd.DataFrame(Y, columns=NAMES)
    named = [
        SETS,
        lists,
        pd.Series(lists),
        pl.Series(lists),
        frame.astype(bool),
        frame.astype("Int64"),
    ]
    named += [pl.DataFrame(Y, schema=NAMES), frame[NAMES[::-1]]]
    unnamed = [Y, Y.tolist(), Y.astype(float), 2 * Y - 1, sparse.csr_array(Y), pd.DataFrame(Y)]
    model = cn.MultiLabelClassifier(BernoulliNB(), random_state=0)
    found = [model.fit(X, y).predict_sets(X[:50]) for y in named]
    found += [model.fit(X, y, classes=NAMES).predict_sets(X[:50]) for y in unnamed]
    assert all(sets == found[0] for sets in found)
    assert len(set(map(frozenset, found[0]))) > 3


@pytest.mark.parametrize(
    "estimator",
    [
        LogisticRegression(max_iter=500),
        LinearSVC(),
        RidgeClassifier(),
        RandomForestClassifier(20, min_samples_leaf=5, random_state=0),
        MultiOutputClassifier(BernoulliNB()),
        OneVsRestClassifier(BernoulliNB()),
        ClassifierChain(BernoulliNB()),
        GridSearchCV(MultiOutputClassifier(BernoulliNB()), {"estimator__alpha": [1]}, cv=2),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
@pytest.mark.parametrize("n_varying", [1, 4])
def test_any_classifier_keeps_the_recall_beside_constant_labels(estimator, n_varying):
    y = np.column_stack([np.zeros(len(Y)), Y[:, :n_varying], np.ones(len(Y))]).astype(bool)
    kept = cn.MultiLabelClassifier(estimator, random_state=0).fit(X[OLD], y[OLD]).predict(X[NEW])
    assert 0.86 < np.mean((kept & y[NEW]).sum(axis=1) / y[NEW].sum(axis=1)) < 0.95
    assert kept[:, -1].all()
    assert not kept[:, 0].any()
    assert kept[:, 1][y[NEW, 1]].mean() > kept[:, 1][~y[NEW, 1]].mean() + 0.1


def test_a_trained_forest_and_its_list_of_tables():
    y = np.column_stack([Y, np.zeros(len(Y), int), np.ones(len(Y), int)])
    forest = RandomForestClassifier(10, random_state=0).fit(X[OLD], y[OLD])
    scores = cn.MultiLabelClassifier(forest).calibrate(X[NEW], y[NEW]).model_scores(X[NEW])
    tables = forest.predict_proba(X[NEW])[:5]
    assert (scores[:, 4:] == [0, 1]).all()
    assert np.array_equal(scores[:, 0], tables[0][:, 1])
    assert np.array_equal(calibrated(tables, y[NEW, :5]).model_scores(tables), scores[:, :5])


def test_precomputed_columns_and_those_of_y_are_matched_by_name():
    scores = pd.DataFrame(Y + np.random.default_rng(0).normal(size=Y.shape), columns=NAMES)
    y = pd.DataFrame(Y, columns=NAMES)
    model = calibrated(scores[NAMES[::-1]], y)
    assert model.classes_.tolist() == NAMES[::-1]
    assert model.predict_sets(scores) == calibrated(scores.to_numpy(), SETS).predict_sets(
        scores.to_numpy()
    )


def test_a_label_that_the_model_lacks_counts_as_missed():
    scores = np.arange(19.0)[:, None]
    sets = [{"a"}] * 17 + [{"a", "new"}] * 2
    assert calibrated(scores, sets, 0.8, classes=["a"]).threshold_ == 2
    assert calibrated(scores, [{"a"}] * 19, 0.8).threshold_ == 3
    with pytest.warns(cn.ConformalWarning, match="out of reach"):
        calibrated(scores, [{"a", "new"}] * 19, 0.8, classes=["a"])


def test_many_rows_with_no_label_are_pointed_out():
    with pytest.warns(cn.ConformalWarning, match="60% of the calibration rows have no label"):
        model = calibrated(np.arange(100.0)[:, None], [set()] * 60 + [{"a"}] * 40)
    assert model.threshold_ == 69


def test_calibrate_takes_new_rows_and_refuses_the_training_rows():
    model = cn.MultiLabelClassifier(BernoulliNB(), random_state=0).fit(X[OLD], SETS[OLD])
    with pytest.raises(ValueError, match="trained on"):
        model.calibrate(X[OLD], Y[OLD])
    expected = calibrated(model.model_scores(X[NEW]), Y[NEW]).threshold_
    assert model.calibrate(X[NEW], SETS[NEW]).threshold_ == expected


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (["a,b", "a"], "split text into lists"),
        ([{"a"}, None], "give an empty one"),
        ([["a", None], ["b"]], "no gaps"),
        (np.array([[0, 1], [2, 1]]), "holds 0 and 1"),
        (np.array([[0, 1], [np.nan, 1]]), "gaps"),
        ([[0, 1], [np.nan, 1]], "gaps"),
        ([set(), set()], "no row of y has a label"),
        ([{"a"}], "2 rows, but y has 1"),
        ([{"a", "b"}, {"c"}], "2 columns, but there are 3 labels"),
    ],
)
def test_bad_labels_are_refused(y, message):
    with pytest.raises(ValueError, match=message):
        calibrated([[0.1, 0.2], [0.3, 0.4]], y)


def test_numbered_columns_are_matched_by_name():
    chances = pd.DataFrame(np.random.default_rng(0).random((200, 2)))
    y = (chances > 0.5).astype(int)
    model = cn.MultiLabelClassifier("precomputed").calibrate(chances, y[[1, 0]])
    assert model.predict_sets(pd.DataFrame([[0.99, 0.01]])) == [{0}]


def test_a_new_estimator_counts_from_the_next_fit():
    X = np.random.default_rng(0).random((200, 2))
    y = X > 0.5
    model = cn.MultiLabelClassifier(LogisticRegression(), random_state=0).fit(X, y)
    scores = model.model_scores(X)
    assert np.array_equal(model.set_params(estimator="precomputed").model_scores(X), scores)
    tables = [np.column_stack([1 - column, column]) for column in X.T]
    assert np.array_equal(model.fit(tables, y).model_scores(tables), X)
