"""Cross regression: 20,000 training rows, 20 features, ridge, 10 folds."""

import numpy as np
from common import linear_table, peak_megabytes, report, timed
from mapie.regression import CrossConformalRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold

import consonant as cn

X, y = linear_table(40_000)
X, y, new = X[:20_000], y[:20_000], X[20_000:]
model = cn.CrossRegressor(Ridge(), KFold(10)).fit(X, y)
mapie = CrossConformalRegressor(Ridge(), cv=KFold(10)).fit_conformalize(X, y)

ours, region = timed(lambda: model.predict_region(new))
# MAPIE holds new rows × training rows, so it gets the new rows in ten batches.
theirs, intervals = timed(
    lambda: np.vstack([mapie.predict_interval(part)[1] for part in np.split(new, 10)]), 1
)
np.testing.assert_allclose(np.c_[region.low, region.high], intervals[:, :, 0], atol=2e-3)
report("20,000 intervals, over MAPIE's CV+", theirs / ours, target=">= 20", detail=f"{ours:.2f} s")
report("memory that they add", peak_megabytes(lambda: model.predict_region(new)), "MB", "<= 300")
