"""Models for groups, selection, outliers and error rates, saved with their answers.

`python -m tests.storage.kept_guarantees` writes the files of the current format version.
"""

import pandas as pd
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline

import consonant as cn
from consonant import nonconformity as nc
from consonant.storage._types import FORMAT_VERSION
from tests.storage.kept_forecasts import Kept
from tests.storage.kept_outcomes import X
from tests.storage.kept_predictors import ARRAY, LABELS, NEW, NUMBERS, TRAIN, TYPED, write

TOWNS = TYPED[["a", "town"]]
TAGS = pd.DataFrame(ARRAY > 0, columns=["red", "big", "new"])


def _encoded(learner):
    return make_pipeline(nc.TableEncoder(), learner)


def _intervals(loaded):
    return {
        "high": loaded.predict_region(TOWNS[NEW], 0.3).high.tolist(),
        "lower": loaded.predict_region(TOWNS[NEW], 0.3, side="lower").low.tolist(),
        "promise": [str(loaded.guarantee)],
    }


def _p_values(loaded):
    return {"p": loaded.p_values(TOWNS[NEW]).ravel().tolist()}


def _selected(event):
    return lambda loaded: {"p": loaded.event_evidence(X[NEW], event).p_values.tolist()}


def _outliers(loaded):
    return {"p": loaded.p_values(TYPED[NEW]).tolist(), "scores": loaded.scores(TYPED[NEW]).tolist()}


def _flags(loaded):
    return {
        "flags": loaded.predict(X[NEW]).ravel().tolist(),
        "threshold": [loaded.threshold_],
        "promise": [str(loaded.guarantee)],
    }


def _kept(model, table, y, observed):
    outcomes = None if y is None else y[TRAIN]
    return Kept(lambda: model.set_params(random_state=0).fit(table[TRAIN], outcomes), observed)


def cases():
    within = {"conditional": ["a", "town"], "calibration_size": 0.6}
    numbers = cn.InductiveRegressor(_encoded(Ridge()), **within)
    labels = cn.InductiveClassifier(_encoded(LogisticRegression()), **within)
    scaled = cn.InductiveRegressor(nc.ScaledError(Ridge()))
    plain = cn.InductiveClassifier(LogisticRegression())
    threshold = cn.ThresholdClassifier(LogisticRegression(), recall=0.6)
    return {
        "conditional-numbers": _kept(numbers, TOWNS, NUMBERS, _intervals),
        "conditional-labels": _kept(labels, TOWNS, LABELS, _p_values),
        "select-numbers": _kept(scaled, X, NUMBERS, _selected(cn.above(0))),
        "select-labels": _kept(plain, X, LABELS, _selected({"high"})),
        "outliers": _kept(cn.OutlierDetector(), TYPED, None, _outliers),
        "threshold": _kept(threshold, X, NUMBERS > 0, _flags),
        "multi-label": _kept(cn.MultiLabelClassifier(LogisticRegression(), 0.7), X, TAGS, _flags),
    }


if __name__ == "__main__":
    write(f"version-{FORMAT_VERSION}-guarantees.zip", cases(), [])
