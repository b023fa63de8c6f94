"""Given probabilities: 100,000 calibration rows, 100,000 new rows, 10 labels."""

import numpy as np
from common import peak_megabytes, probability_table, report, timed
from crepes import ConformalClassifier
from mapie.classification import SplitConformalClassifier
from sklearn.base import BaseEstimator, ClassifierMixin

import consonant as cn


class Given(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.classes_, self.n_features_in_ = np.arange(X.shape[1]), X.shape[1]
        return self

    def predict_proba(self, X):
        return X

    def predict(self, X):
        return X.argmax(axis=1)


table, y = probability_table(200_000)
old, y, new = table[:100_000], y[:100_000], table[100_000:]
model = cn.InductiveClassifier("precomputed").calibrate(old, y)

mapie = SplitConformalClassifier(Given().fit(old, y)).conformalize(old, y)
ours, mask = timed(lambda: model.predict_region(new).mask, 30)
theirs, (_, sets) = timed(lambda: mapie.predict_set(new), 30)
# MAPIE's quantile is one rank off, and it leaves a set empty where we lift.
assert np.mean(mask != sets[:, :, 0]) < 1e-4
report(
    "label sets, over MAPIE's predict_set",
    theirs / ours,
    target=">= 2",
    detail=f"{ours * 1e3:.1f} ms",
)

crepes = ConformalClassifier().fit(1 - old[np.arange(len(y)), y])
ours, p_values = timed(lambda: model.p_values(new))
theirs, expected = timed(lambda: crepes.predict_p(1 - new, smoothing=False), 1)
np.testing.assert_allclose(p_values, expected)
report(
    "p-values, over crepes' predict_p",
    theirs / ours,
    target=">= 100",
    detail=f"{ours * 1e3:.0f} ms",
)

rng = np.random.default_rng(0)
predictions = rng.normal(size=1_000_000)
for rows in (1000, 100_000):
    regressor = cn.InductiveRegressor("precomputed").calibrate(
        np.zeros(rows), rng.normal(size=rows)
    )

    def ask(regressor=regressor):
        contour = regressor.predict_contour(predictions)
        return contour.region(0.1), contour.upper_probability(cn.above(1))

    report(f"1,000,000 numeric contours, region and event, n = {rows:,}", peak_megabytes(ask), "MB")

outcomes = predictions + rng.normal(size=len(predictions))
seconds, _ = timed(lambda: cn.InductiveRegressor("precomputed").calibrate(predictions, outcomes))
report("calibrating a regressor on 1,000,000 rows", seconds * 1e3, "ms")
