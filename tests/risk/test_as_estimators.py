"""What both predictors do as the inductive ones do."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import consonant as cn
from consonant.nonconformity import TableEncoder
from tests.helpers import ROOT

PENGUINS = pd.read_csv(ROOT / "examples" / "penguins.csv")
FEATURES = PENGUINS.drop(columns="species")
IS_ADELIE = PENGUINS["species"].map({"Adelie": "yes"}).fillna("no").tolist()
TAGS = [{species, "bird"} for species in PENGUINS["species"]]
LEARNER = make_pipeline(TableEncoder(standardize=True), LogisticRegression())
each_model = pytest.mark.parametrize(
    ("model", "y"),
    [
        (cn.ThresholdClassifier(LEARNER, recall=0.9, random_state=0), IS_ADELIE),
        (cn.ThresholdClassifier(LEARNER, precision=0.7, random_state=0), IS_ADELIE),
        (cn.MultiLabelClassifier(LEARNER, random_state=0), TAGS),
    ],
    ids=["recall", "precision", "sets"],
)


@pytest.mark.filterwarnings("ignore")
@estimator_checks.parametrize_with_checks(
    [
        cn.ThresholdClassifier(LogisticRegression(), recall=0.9),
        cn.ThresholdClassifier(LogisticRegression(), precision=0.8),
        cn.MultiLabelClassifier(LogisticRegression()),
    ]
)
def test_scikit_learn_accepts_the_estimator(estimator, check):
    check(estimator)


@each_model
def test_frames_with_text_and_gaps_are_matched_by_name(model, y):
    model = clone(model).fit(FEATURES, y)
    expected = model.predict(FEATURES)
    polars = pl.read_csv(ROOT / "examples" / "penguins.csv", null_values="NA")
    assert np.array_equal(model.predict(polars[:, ::-1]), expected)
    assert np.array_equal(clone(model).fit(polars.drop("species"), y).predict(polars), expected)
    assert model.predict(FEATURES[:0]).shape == (0, *expected.shape[1:])
    with pytest.raises(ValueError, match="lacks the column 'island'"):
        model.predict(FEATURES.drop(columns="island"))


@each_model
def test_fit_takes_groups_and_weights(model, y):
    groups = np.arange(len(y)) % 300
    weights = np.where(FEATURES["island"] == "Dream", 5.0, 1.0)
    plain = clone(model).fit(FEATURES, y, groups)
    weighted = clone(model).fit(FEATURES, y, groups, logisticregression__sample_weight=weights)
    assert weighted.guarantee.grouped
    assert weighted.threshold_ != plain.threshold_


@each_model
def test_a_saved_model_answers_alike(model, y, tmp_path):
    model = clone(model).fit(FEATURES, y)
    cn.save(model, tmp_path / "model")
    loaded = cn.load(tmp_path / "model")
    assert np.array_equal(loaded.predict(FEATURES), model.predict(FEATURES))
    assert (loaded.threshold_, loaded.guarantee) == (model.threshold_, model.guarantee)
    with pytest.raises(ValueError, match="trained on"):
        loaded.calibrate(FEATURES, y)


@pytest.mark.parametrize("target", [{"recall": 0.9}, {"precision": 0.9}])
def test_the_lack_of_a_threshold_is_saved(target, tmp_path):
    with pytest.warns(cn.ConformalWarning):
        model = cn.ThresholdClassifier("precomputed", **target).calibrate([0, 1], [False, True])
    cn.save(model, tmp_path / "model")
    loaded = cn.load(tmp_path / "model")
    assert (loaded.threshold_, loaded.shortfall_) == (model.threshold_, model.shortfall_)
    assert loaded.flag([np.inf]) == ["recall" in target]


@each_model
def test_a_file_checks_that_its_model_is_unchanged(model, y, tmp_path, monkeypatch):
    cn.save(clone(model).fit(FEATURES, y), tmp_path / "model")
    monkeypatch.setattr(LogisticRegression, "predict_proba", lambda _, X: np.full((len(X), 2), 0.5))
    with pytest.raises(ValueError, match="no longer gives the answers"):
        cn.load(tmp_path / "model")
