"""Transductive pipelines, as saved by a release that refitted them for every new row."""

from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import consonant as cn
from consonant import nonconformity as nc
from consonant.storage._types import FORMAT_VERSION
from tests.storage.kept_predictors import ARRAY, LABELS, NUMBERS, TYPED, Case, write


def cases():
    logistic = make_pipeline(nc.TableEncoder(standardize=True), LogisticRegression())
    neighbours = nc.AbsErrorKNN(k=3, transformer=StandardScaler())
    ridge = make_pipeline(StandardScaler(), Ridge())
    return {
        "logistic": Case(cn.TransductiveClassifier(LogisticRegression()), ARRAY, LABELS),
        "encoded-logistic": Case(cn.TransductiveClassifier(logistic), TYPED, LABELS),
        "scaled-neighbours": Case(cn.TransductiveRegressor(neighbours), ARRAY.round(), NUMBERS),
        "scaled-ridge": Case(cn.TransductiveRegressor(ridge), ARRAY, NUMBERS),
    }


if __name__ == "__main__":
    write(f"version-{FORMAT_VERSION}-pipelines.zip", cases(), [])
