"""The default learner where the labels, or the columns, are many."""

import numpy as np
import pandas as pd
import pytest

import consonant as cn
from consonant.learners import TreeClassifier, TreeRegressor, _many_labels
from consonant.recipes import choose


def blobs(n_rows, n_labels, spread=3.0):
    rng = np.random.default_rng(0)
    y = rng.permutation(n_rows) % n_labels
    return rng.normal(size=(n_rows, 3)) + spread * rng.normal(size=(n_labels, 3))[y], np.char.add(
        "n", y.astype(str)
    )


@pytest.mark.parametrize(("n_labels", "is_boosted"), [(20, True), (21, False)])
def test_the_labels_that_train_decide(n_labels, is_boosted, monkeypatch):
    def boosting(*_, **__):
        raise InterruptedError

    monkeypatch.setattr(TreeClassifier, "_boosting", boosting)
    X, y = blobs(210, n_labels)
    learner = cn.recommend(*blobs(300, 100)).nonconformity.learner
    if is_boosted:
        with pytest.raises(InterruptedError):
            learner.fit(X, y)
    else:
        assert np.mean(learner.fit(X, y).predict(X) == y) > 0.7


def test_boosting_that_was_asked_for_stays():
    predictor = choose("classification", 1000, learner="boosting").build()
    assert predictor.nonconformity.learner.kind == "boosting"


def test_sets_cover_and_are_small_with_text_and_gaps_and_after_saving(tmp_path, monkeypatch):
    monkeypatch.setattr(_many_labels, "_MOST_ROWS_IN_A_TREE", 1000)
    numbers, y = blobs(3000, 100)
    numbers[::10, 0] = np.nan
    X = pd.DataFrame(numbers).add_prefix("x").assign(town=np.where(y < "n5", "Ely", "Rye"))
    model = cn.recommend(X[:2000], y[:2000]).fit(X[:2000], y[:2000])
    region = model.predict_region(X[2000:])
    assert 0.86 < region.contains(y[2000:]).mean() < 0.94
    assert region.size.mean() < 6
    cn.save(model, tmp_path / "model")
    assert cn.load(tmp_path / "model").predict_region(X[2000:]).sets == region.sets


def test_coarse_trees_leave_few_true_labels_with_no_chance():
    X, y = blobs(1600, 200, spread=0)
    learner = TreeClassifier("auto", random_state=0).fit(X[:800], y[:800])
    is_seen = np.isin(y[800:], learner.classes_)
    columns = np.searchsorted(learner.classes_, y[800:][is_seen])
    chances = learner.predict_proba(X[800:][is_seen])[np.arange(len(columns)), columns]
    assert np.mean(chances == 0) < 0.1


def test_a_wide_table_keeps_a_bin_for_each_category():
    levels = np.arange(260)
    X = pd.DataFrame(np.zeros((260, 200))).add_prefix("x").assign(town=levels.astype(str), z=levels)
    assert np.abs(TreeRegressor().fit(X, levels).predict(X) - levels).mean() < 10
