"""Cross regression: 20 features, ridge, 10 folds. Both sides get the same batch in one call."""

from functools import partial

import numpy as np
from common import linear_table, peak_megabytes, report, timed, timed_in_turn
from mapie.regression import CrossConformalRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold

import consonant as cn

# For each number of training rows: the batches, with their targets. MAPIE holds new rows ×
# training rows, which limits the largest.
BATCHES = {
    20_000: {1: ">= 1", 10: None, 100: None, 2000: ">= 40"},
    200_000: {1: None, 100: None},
}
new = linear_table(20_000, seed=1)[0]

for n_training, targets in BATCHES.items():
    X, y = linear_table(n_training)
    model = cn.CrossRegressor(Ridge(), KFold(10)).fit(X, y)
    mapie = CrossConformalRegressor(Ridge(), cv=KFold(10)).fit_conformalize(X, y)
    print(f"{n_training:,} training rows")
    for n_new, target in targets.items():
        ours = partial(model.predict_region, new[:n_new])
        theirs = partial(mapie.predict_interval, new[:n_new])
        region = ours()
        np.testing.assert_allclose(np.c_[region.low, region.high], theirs()[1][:, :, 0], atol=2e-3)
        our_time, their_time = timed_in_turn(ours, theirs, repeats=max(100 // n_new, 5))
        report(
            f"  a batch of {n_new:,}, over MAPIE's CV+",
            their_time / our_time,
            target=target,
            detail=f"{our_time * 1e3:.3g} ms",
        )
    for n_new in (2000, 20_000):
        ours = partial(model.predict_region, new[:n_new])
        report(f"  a batch of {n_new:,}, alone", timed(ours)[0] * 1e3, "ms")
    report("  memory that 20,000 add", peak_megabytes(ours), "MB", "<= 300")
