"""How many of the top 30% of a table are found, at a false discovery rate of 0.1."""

import numpy as np
from common import report, timed
from sklearn.ensemble import HistGradientBoostingRegressor
from tables import NUMBERS, load, split

import consonant as cn

FDR = 0.1
TARGETS = {"diamonds": ">= 0.95", "concrete": ">= 0.70", "ames": ">= 0.75"}
N_SPLITS = 10


def power_and_false_share(selection, happened):
    n_found = np.sum(selection.mask & happened)
    return n_found / happened.sum(), (selection.n_selected - n_found) / max(selection.n_selected, 1)


for name, target in TARGETS.items():
    X, y = load(name, NUMBERS[name])
    results = {True: [], False: []}
    for seed in range(N_SPLITS):
        training, calibration, (X_new, y_new) = split(X, y, seed)
        bar = np.quantile(training[1], 0.7)
        learner = HistGradientBoostingRegressor(random_state=seed).fit(*training)
        model = cn.InductiveRegressor(learner).calibrate(*calibration)
        for clip, found in results.items():
            selection = model.select(X_new, cn.above(bar), FDR, clip=clip)
            found.append(power_and_false_share(selection, y_new > bar))
    power, rate = np.mean(results[True], axis=0)
    error = np.std(results[True], axis=0, ddof=1)[1] / np.sqrt(N_SPLITS)
    unclipped = np.mean(results[False], axis=0)[0]
    detail = f"false discoveries {rate:.3f} ± {error:.3f}; unclipped power {unclipped:.2f}"
    report(f"Power of selection, {name}", power, "", target, detail)

rng = np.random.default_rng(0)
centres = rng.normal(size=1_000_000)
model = cn.InductiveRegressor("precomputed")
model.calibrate(centres[:10_000], centres[:10_000] + rng.normal(size=10_000))
small, large = (
    timed(lambda n=n: model.select(centres[:n], cn.above(0)))[0] for n in (100_000, 1_000_000)
)
report("Selection, ten times the rows", large / small, detail=f"{large:.2f} s for a million")
