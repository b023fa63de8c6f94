"""Closed forms beside SciPy's solvers: 100,000 rows × 10 labels, per row."""

import numpy as np
from common import report, timed
from scipy.optimize import LinearConstraint, linprog, minimize
from scipy.special import entr

import consonant as cn

rng = np.random.default_rng(0)
values, f = rng.random((100_000, 10)), rng.normal(size=10)
values /= values.max(axis=1, keepdims=True)
contour, few = cn.LabelContour(values, range(10)), values[:30]


def level_sets(row):
    """The solvers get the 10 constraints that bind, not all 1,024."""
    return (row <= row[:, None]).astype(float)


def most_entropy(row):
    below_top = row < 1
    rules = [
        LinearConstraint(level_sets(row)[below_top], ub=row[below_top]),
        LinearConstraint(np.ones(10), 1, 1),
    ]
    start = np.where(below_top, row.min() / 10, 1 - 0.9 * row.min())
    found = minimize(
        lambda p: -entr(p).sum(),
        start,
        jac=lambda p: np.log(p) + 1,
        bounds=[(1e-12, 1)] * 10,
        constraints=rules,
        method="SLSQP",
        tol=1e-9,
    )
    return -found.fun / np.log(2)


for name, ours, solver, target in [
    (
        "upper expectation, over linprog",
        lambda: contour.credal_set().upper_expectation(f),
        lambda row: -linprog(-f, level_sets(row), row, np.ones((1, 10)), [1]).fun,
        1000,
    ),
    (
        "upper entropy, over minimize",
        lambda: contour.credal_set().upper_entropy(),
        most_entropy,
        100,
    ),
]:
    seconds, found = timed(ours)
    theirs, expected = timed(lambda solver=solver: [solver(row) for row in few], 3)
    np.testing.assert_allclose(found[: len(few)], expected, atol=1e-5)
    report(name, theirs / len(few) * len(values) / seconds, target=f">= {target}")

wide = cn.LabelContour(rng.random((1000, 1000)), range(1000), consonance="lift").credal_set()
seconds, _ = timed(
    lambda: (wide.upper_expectation(np.arange(1000)), wide.upper_entropy(), wide.centroid()), 1
)
report("1,000 rows x 1,000 labels: expectation, entropy, centroid", seconds, "s")
model = cn.InductiveRegressor("precomputed").calibrate(np.zeros(100_000), rng.normal(size=100_000))
report(
    "the band for delta at 100,000 calibration rows",
    timed(lambda: model.predict_region([0], delta=0.1), 1)[0],
    "s",
)
