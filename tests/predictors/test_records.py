"""A row as a dict or a series gets the answer that it gets in a frame."""

import copy
import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import consonant as cn
from consonant import nonconformity as nc

N_TRAINING = 240


def homes(n_rows=N_TRAINING + 6):
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "area": random.normal(100, 20, n_rows).round(2),
            "rooms": random.integers(1, 6, n_rows),
            "town": pd.Categorical(random.choice(["b", "c", "a"], n_rows), ["c", "a", "b"]),
            "garden": random.random(n_rows) < 0.5,
            "sold": pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(n_rows), "D"),
        },
        index=[f"home {k}" for k in range(n_rows)],
    )
    X.loc[X.index[1::5], "area"] = np.nan
    price = X.area.fillna(90) + 9 * X.rooms + 30 * X.town.cat.codes + random.normal(size=n_rows)
    return X, price


X, PRICE = homes()
OLD, NEW = X[:N_TRAINING], X[N_TRAINING:]
Y = PRICE[:N_TRAINING]
IS_DEAR = Y > Y.median()


def as_json(frame):
    """As another program sends it, with its keys in another order and one that is not needed."""
    rows = json.loads(frame.to_json(orient="records", date_format="iso"))
    return [{"note": [1, 2]} | dict(reversed(row.items())) for row in rows]


def ridge():
    return make_pipeline(nc.TableEncoder(), Ridge())


def logistic():
    return make_pipeline(nc.TableEncoder(), LogisticRegression())


def answers(model, rows):
    """What each method that takes new rows gives."""
    event = {True} if hasattr(model, "classes_") else cn.above(150)
    calls = {
        "predict": lambda: model.predict(rows),
        "predict_region": lambda: model.predict_region(rows, 0.2).to_frame(),
        "predict_contour": lambda: model.predict_contour(rows).region(0.3).to_frame(),
        "predict_frame": lambda: model.predict_frame(rows, 0.2),
        "label_probabilities": lambda: model.label_probabilities(rows),
        "predict_proba": lambda: model.predict_proba(rows),
        "predict_bounds": lambda: model.predict_bounds(rows),
        "model_scores": lambda: model.model_scores(rows),
        "plausibility": lambda: model.plausibility(rows),
        "scores": lambda: model.scores(rows),
        "strange_columns": lambda: list(map(str, model.strange_columns(rows))),
    }
    if not isinstance(model, cn.JointRegressor):
        calls["event_probability"] = lambda: model.event_probability(rows, event)
    if isinstance(model, cn.InductiveRegressor | cn.InductiveClassifier):
        calls["select"] = lambda: model.select(rows, event, 0.5).p_values
        calls["event_scores"] = lambda: model.event_scores(rows, event)
    if isinstance(model, cn.InductiveRegressor):
        calls["predict_distribution"] = lambda: model.predict_distribution(rows).quantile(0.5)
    return {name: np.asarray(call()).tolist() for name, call in calls.items() if hasattr(model, name)}


MODELS = {
    "inductive": lambda: cn.InductiveRegressor(ridge(), random_state=0).fit(OLD, Y),
    "by town": lambda: cn.InductiveRegressor(ridge(), mondrian="town", random_state=0).fit(OLD, Y),
    "labels": lambda: cn.InductiveClassifier(logistic(), random_state=0).fit(OLD, IS_DEAR),
    "cross": lambda: cn.CrossRegressor(ridge(), 2, random_state=0).fit(OLD, Y),
    "transductive": lambda: cn.TransductiveRegressor(ridge()).fit(OLD, Y),
    "joint": lambda: cn.JointRegressor(ridge(), random_state=0).fit(OLD, np.c_[Y, -Y]),
    "dated": lambda: cn.DatedRegressor(cn.InductiveRegressor(ridge()), "sold").fit(OLD, Y),
    "Venn-Abers": lambda: cn.VennAbersClassifier(logistic(), random_state=0).fit(OLD, IS_DEAR),
    "threshold": lambda: cn.ThresholdClassifier(logistic(), recall=0.8).fit(OLD, IS_DEAR),
    "multi-label": lambda: cn.MultiLabelClassifier(logistic()).fit(OLD, np.c_[IS_DEAR, Y > 130]),
    "outliers": lambda: cn.OutlierDetector(random_state=0).fit(OLD),
}


@pytest.mark.parametrize("name", MODELS)
def test_every_predictor_answers_a_row_as_it_does_in_a_frame(name, tmp_path):
    model = MODELS[name]()
    one = answers(model, NEW[1:2])
    assert one
    assert answers(model, as_json(NEW)[1]) == one
    assert answers(model, NEW.iloc[1]) == one
    cn.save(model, tmp_path / "model")
    loaded = cn.load(tmp_path / "model")
    assert answers(loaded, as_json(NEW)) == answers(model, NEW)


@pytest.fixture(scope="module")
def model():
    return MODELS["inductive"]()


@pytest.mark.parametrize(
    "form",
    [
        as_json,
        lambda frame: tuple(frame.to_dict("records")),
        lambda frame: frame.to_dict("list"),
        lambda frame: frame.to_dict("series"),
        lambda frame: {name: frame[name].to_numpy() for name in frame},
        lambda frame: [row for _, row in frame.iterrows()],
    ],
)
def test_the_learner_gets_the_training_frames_columns_and_types(model, form):
    restored = model.score_input(form(NEW))
    pd.testing.assert_frame_equal(restored.reset_index(drop=True), NEW.reset_index(drop=True))
