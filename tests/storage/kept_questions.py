"""Predictors of distributions, probabilities and several targets, saved with their answers.

`python -m tests.storage.kept_questions` writes the files of the current format version.
"""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import LinearSVC

import consonant as cn
from consonant import nonconformity as nc
from consonant.storage._types import FORMAT_VERSION
from tests.storage.kept_forecasts import Kept
from tests.storage.kept_outcomes import COUNTS, X
from tests.storage.kept_predictors import LABELS, NEW, NUMBERS, TRAIN, write

BOTH = pd.DataFrame({"size": NUMBERS, "count": COUNTS})
GROUPS = np.arange(90) // 2


def _distribution(loaded):
    distribution = loaded.predict_distribution(X[NEW])
    return {
        "bounds": np.ravel(distribution.quantile_bounds(0.7)).tolist(),
        "crps": distribution.crps(COUNTS[NEW]).tolist(),
        "lower": loaded.predict_region(X[NEW], 0.3, side="lower").low.tolist(),
    }


def _probabilities(loaded):
    return {
        "merged": loaded.predict_proba(X[NEW]).ravel().tolist(),
        "pairs": np.ravel(loaded.predict_bounds(X[NEW])).tolist(),
        "promise": [str(loaded.guarantee)],
    }


def _regions(loaded):
    answers = loaded.predict_frame(X[NEW], 0.3).to_dict("list")
    return {**answers, "size": loaded.predict_region(X[NEW], 0.3).size.tolist()}


def _kept(model, y, observed, groups=None):
    return Kept(lambda: model.set_params(random_state=0).fit(X[TRAIN], y[TRAIN], groups), observed)


def cases():
    counts = cn.InductiveRegressor(nc.ScaledError(Ridge()), bounds="auto", integer="auto")
    box = cn.JointRegressor(Ridge(), adaptive=True, bounds="auto")
    return {
        "distribution": _kept(counts, COUNTS, _distribution),
        "venn-abers": _kept(cn.VennAbersClassifier(LogisticRegression()), LABELS, _probabilities),
        "venn-abers-folds": _kept(
            cn.VennAbersClassifier(LinearSVC(), cv=3), LABELS, _probabilities, GROUPS[TRAIN]
        ),
        "box": _kept(box, BOTH, _regions),
        "ellipsoid": _kept(cn.JointRegressor(Ridge(), "ellipsoid"), BOTH, _regions),
    }


if __name__ == "__main__":
    write(f"version-{FORMAT_VERSION}-questions.zip", cases(), [])
