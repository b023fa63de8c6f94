"""Exact engines beside online-cp: regions at alpha 0.1, or all p-values, for 2,000 new rows."""

import numpy as np
import online_cp
import tables
from common import labelled_table, linear_table, peak_megabytes, report, timed
from online_cp.kernels import GaussianKernel
from sklearn.base import clone
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Lasso, Ridge
from sklearn.neighbors import NearestNeighbors

import consonant as cn
from consonant import nonconformity as nc

NEW = 2000


def measure(name, score, peer, table, rows, target, tolerance, peer_rows=10):
    """`table(n)` gives n rows.

    `tolerance` is a share of the region's width, or of a p-value's range.
    """
    labels = isinstance(score, nc.ClassNC)
    model = (cn.TransductiveClassifier if labels else cn.TransductiveRegressor)(
        score, method="exact"
    )
    ask = (lambda m, X: m.p_values(X)) if labels else (lambda m, X: m.predict_region(X, 0.1))
    X, y = table(rows + NEW)
    X, y, new = X[NEW:], y[NEW:], X[:NEW]
    fitting, _ = timed(lambda: model.fit(X, y), 3)
    repeats = 2 if target == 10 else 100
    ours, found = timed(lambda: ask(model, new), repeats)
    peer.learn_initial_training_set(X, y)
    if labels:
        theirs, answers = timed(
            lambda: [peer.predict(x, return_p_values=True)[1] for x in new[:peer_rows]], 1
        )
        gap = np.abs(
            found[:peer_rows] - [[p[label] for label in model.classes_] for p in answers]
        ).max()
    else:
        theirs, answers = timed(lambda: [peer.predict(x, epsilon=0.1) for x in new[:peer_rows]], 2)
        ends = np.c_[found.low, found.high][:peer_rows]
        gap = (
            np.abs(ends - [(a.lower, a.upper) for a in answers]) / found.size[:peer_rows, None]
        ).max()
    # The peer takes seconds, so a busy spell could fall on our few milliseconds alone.
    ours = min(ours, timed(lambda: ask(model, new), repeats)[0])
    assert gap <= tolerance, f"{name}: the answers differ by {gap}"
    report(
        f"{name}, over online-cp",
        theirs / peer_rows * NEW / ours,
        target=f">= {target}",
        detail=f"answers within {gap:.1e}",
    )
    if labels:
        search = NearestNeighbors(n_neighbors=5, algorithm="brute").fit(X)
        report(
            "  cost over one kneighbors call",
            ours / timed(lambda: search.kneighbors(new), 30)[0],
            target="<= 6",
        )
    latency, memory = (
        timed(lambda: ask(model, new[:1]))[0],
        peak_megabytes(lambda: ask(clone(model).fit(X, y), new)),
    )
    # Kernel ridge stops at 15,000 rows, and diamonds at 53,940.
    X, y = table(min(10 * rows, {"kernel ridge": 10_000}.get(model.engine_, 10**9)) + NEW)
    larger_fitting, _ = timed(lambda: model.fit(X[NEW:], y[NEW:]), 1)
    larger = timed(lambda: ask(model, X[:NEW]), 1 if target == 10 else 3)[0]
    print(
        f"  fit {fitting * 1e3:.3g} ms, batch {ours * 1e3:.4g} ms, one row {latency * 1e3:.2g} ms,"
        f" peak {memory:.0f} MB; at {len(y) - NEW:,} rows: fit {larger_fitting / fitting:.1f}x,"
        f" batch {larger / ours:.1f}x"
    )


def diamonds(rows):
    X, y = tables.load("diamonds", tables.NUMBERS["diamonds"], rows)
    return X, y.astype(float)


# online-cp's ridge ranks each tail apart, so its ends are near ours only where the errors are
# symmetric. It has no intercept, and its label p-values are smoothed.
ridge = Ridge(1.0, fit_intercept=False)
measure(
    "ridge, 10,000 x 20 Gaussian",
    ridge,
    online_cp.ConformalRidgeRegressor(a=1),
    linear_table,
    10_000,
    6000,
    0.03,
    NEW,
)
measure(
    "ridge, 10,000 diamonds",
    ridge,
    online_cp.ConformalRidgeRegressor(a=1),
    diamonds,
    10_000,
    1000,
    0.2,
    NEW,
)
measure(
    "KNNDistance(k=5), 5,000 x 20",
    nc.KNNDistance(k=5),
    online_cp.ConformalNearestNeighboursClassifier(k=5),
    labelled_table,
    5000,
    10_000,
    1e-3,
    3,
)
peer = online_cp.KernelConformalRidgeRegressor(GaussianKernel(5), a=1)
measure(
    "kernel ridge, 2,000 rows",
    KernelRidge(kernel="rbf", gamma=1 / 50),
    peer,
    linear_table,
    2000,
    10,
    0.05,
)
peer = online_cp.ConformalLassoRegressor(lam=0.02 * 501)
measure(
    "lasso, 500 x 50",
    Lasso(0.02, fit_intercept=False),
    peer,
    lambda rows: linear_table(rows, 50),
    500,
    10,
    0.01,
)
measure(
    "neighbour regression, 5,000 rows",
    nc.AbsErrorKNN(k=5),
    online_cp.ConformalNearestNeighboursRegressor(k=5),
    linear_table,
    5000,
    10,
    0.05,
)
