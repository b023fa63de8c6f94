"""Each score on 10,000 new rows, over the bare calls that it needs. 10,000 × 20 training rows."""

import numpy as np
from common import labelled_table, linear_table, report, timed
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestRegressor,
)
from sklearn.neighbors import NearestNeighbors
from sklearn.svm import SVC

from consonant import nonconformity as nc

forest = RandomForestRegressor(30, min_samples_leaf=10, max_features=4)
classifier, regressor = (
    HistGradientBoostingClassifier(max_iter=30),
    HistGradientBoostingRegressor(max_iter=30),
)


def neighbours(score, X):
    return SEARCH[isinstance(score, nc.ClassNC)].kneighbors(X, score.k)


def trees(forest, X):
    X = X.astype(np.float32)
    return [tree.predict(X) for tree in forest.estimators_]


CASES = [
    (nc.InverseProbability(classifier), lambda s, X: s.model.predict_proba(X)),
    (nc.ProbabilityMargin(classifier), lambda s, X: s.model.predict_proba(X)),
    (nc.SVMDistance(SVC(max_iter=200)), lambda s, X: s.model.decision_function(X)),
    (nc.KNNDistance(k=10), neighbours),
    (nc.KNNFraction(k=10, weighted=True), neighbours),
    (nc.AbsError(regressor), lambda s, X: s.model.predict(X)),
    (nc.AbsErrorRF(regressor, forest), lambda s, X: (s.model.predict(X), trees(s.forest_, X))),
    (nc.AbsErrorNormalized(regressor), lambda s, X: (s.model.predict(X), neighbours(s, X))),
    (
        nc.ErrorModelNC(regressor, regressor),
        lambda s, X: (s.model.predict(X), s.error_model_.predict(X)),
    ),
    (nc.ExperimentalNC(forest), lambda s, X: trees(s.model, X)),
    (nc.AbsErrorKNN(variance=True), neighbours),
    (nc.AvgErrorKNN(k=10), neighbours),
]
DATA = {True: labelled_table(20_000), False: linear_table(20_000)}
SEARCH = {labels: NearestNeighbors().fit(X[:10_000]) for labels, (X, _) in DATA.items()}

for score, bare in CASES:
    X, y = DATA[isinstance(score, nc.ClassNC)]
    y = y % 2 if isinstance(score, nc.SVMDistance) else y
    score.fit(X[:10_000], y[:10_000])
    ours, _ = timed(lambda score=score, X=X, y=y: score.nonconformity(X[10_000:], y[10_000:]))
    needed, _ = timed(lambda score=score, X=X, bare=bare: bare(score, X[10_000:]))
    report(type(score).__name__, ours / needed, target="<= 2")
