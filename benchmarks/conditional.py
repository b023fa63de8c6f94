"""Regions within overlapping groups and under linear shifts, beside MAPIE."""

import numpy as np
from common import peak_megabytes, report, timed
from mapie.conditional_conformal_prediction import ConditionalSplitConformalRegressor
from sklearn.linear_model import LinearRegression

import consonant as cn

N_NEW = 10_000
N_FEATURES = 10
ALPHA = 0.1


def rows(n, seed, groups):
    """With the constant, the features number ten."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, N_FEATURES - 1))
    if groups:
        X = (X > 0).astype(float)
    return X, X.sum(axis=1) + (1 + np.abs(X[:, 0])) * rng.normal(size=n)


def with_constant(X):
    return np.column_stack([np.ones(len(X)), X])


def ours(learner, X, y):
    return cn.InductiveRegressor(learner, conditional=with_constant).calibrate(X, y)


def mapie(learner, X, y, new):
    model = ConditionalSplitConformalRegressor(with_constant, learner, 1 - ALPHA)
    ends = model.conformalize(X, y).predict_interval(new)[1]
    return ends[:, 1, 0] - ends[:, 0, 0]


def compare(case, n_calibration, groups, target):
    """Each time includes calibration."""
    learner = LinearRegression().fit(*rows(1000, 0, groups))
    X, y = rows(n_calibration, 1, groups)
    new, truth = rows(N_NEW, 2, groups)
    seconds, region = timed(lambda: ours(learner, X, y).predict_region(new, ALPHA), 3)
    theirs, widths = timed(lambda: mapie(learner, X, y, new), 1)
    detail = (
        f"{seconds:.3f} s against {theirs:.1f} s; covered {region.contains(truth).mean():.3f};"
        f" MAPIE's width differs on {np.mean(~np.isclose(widths, region.size)):.0%} of rows"
    )
    report(case, theirs / seconds, target=target, detail=detail)

    def nested():
        return ours(learner, X, y).predict_contour(new).region(ALPHA)

    seconds, wider = timed(nested, 1)
    detail = f"{seconds:.2f} s; {wider.size.mean() / region.size.mean() - 1:.2%} wider"
    report("  the same region from the contour", theirs / seconds, detail=detail)
    seconds, _ = timed(lambda: ours(learner, X, y).predict_contour(new)(truth), 1)
    report("  p-values, which take every level", seconds, "s")


def growth():
    learner = LinearRegression().fit(*rows(1000, 0, False))
    model = ours(learner, *rows(1000, 1, False))
    few, many = rows(N_NEW, 2, False)[0], rows(10 * N_NEW, 2, False)[0]
    for name, measure in [("time", lambda call: timed(call, 2)[0]), ("memory", peak_megabytes)]:
        ratio = measure(lambda: model.predict_region(many)) / measure(
            lambda: model.predict_region(few)
        )
        report(f"Ten times the new rows: {name}", ratio, target="<= 12")


compare("1,000 calibration rows", 1000, False, ">= 30")
compare("10,000 calibration rows", 10_000, False, ">= 150")
compare("10,000 calibration rows, groups only", 10_000, True, ">= 300")
growth()
