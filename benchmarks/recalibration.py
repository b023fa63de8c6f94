"""Adding rows to a calibration: the time beside crepes' online intervals, and the file's size."""

import copy
import tempfile
from pathlib import Path

import numpy as np
from common import linear_table, probability_table, report, timed
from crepes import WrapRegressor
from sklearn.linear_model import Ridge

import consonant as cn

SIZES = (1_000, 10_000, 100_000)
N_STEPS = 100
BATCH = 1_000
ALPHA = 0.125  # exact in floats, so that both sides take the same rank


def per_step(step, start):
    """Milliseconds for each of a run of single rows, from a fresh copy of the model."""

    def run():
        model = copy.copy(start)
        for row in range(N_STEPS):
            step(model, slice(row, row + 1))

    return 1e3 * timed(run, 3)[0] / N_STEPS


def against_crepes(n_rows):
    """crepes keeps no row between calls, so its call is timed on a calibration of the same size."""
    ridge = Ridge().fit(*linear_table(1_000, seed=1))
    X, y = linear_table(BATCH, seed=2)
    ours = cn.InductiveRegressor(ridge).calibrate(*linear_table(n_rows))
    theirs = WrapRegressor(ridge)
    theirs.calibrate(*linear_table(n_rows))

    def our_step(model, row):
        region = model.predict_region(X[row], ALPHA)
        model.add_calibration(X[row], y[row])
        return region.intervals[0][0]

    def their_step(model, row):
        return model.predict_int(X[row], y[row], confidence=1 - ALPHA, online=True)

    model = copy.copy(ours)
    intervals = [our_step(model, slice(row, row + 1)) for row in range(20)]
    np.testing.assert_allclose(intervals, their_step(theirs, slice(20)))

    our_time, their_time = per_step(our_step, ours), per_step(their_step, theirs)
    detail = f"{our_time:.2f} ms against {their_time:.2f} ms"
    report(
        f"predict and add one row, over crepes: {n_rows:,}", their_time / our_time, detail=detail
    )
    sliding = per_step(
        lambda model, row: model.add_calibration(X[row], y[row], window=n_rows), ours
    )
    report("  add one row and drop one", sliding, "ms")
    our_time = timed(lambda: copy.copy(ours).add_calibration(X, y))[0]
    their_time = timed(lambda: their_step(theirs, slice(BATCH)))[0]
    detail = f"{1e3 * our_time:.2f} ms against {1e3 * their_time:.2f} ms"
    report(f"  add {BATCH:,} rows at once, over crepes", their_time / our_time, detail=detail)


def kilobytes(model):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model"
        cn.save(model, path)
        return path.stat().st_size / 1e3


def growth(case, model):
    """How much larger the record makes the file."""
    without = copy.copy(model)
    without.record_ = None
    size = kilobytes(model)
    report(f"file size: {case}", size / kilobytes(without), detail=f"{size:,.0f} kB")


for size in SIZES:
    against_crepes(size)

X, y = linear_table(10_000)
growth("numbers", cn.InductiveRegressor("precomputed").calibrate(X[:, 0], y))
groups = np.arange(len(y)) // 4
growth("numbers in groups", cn.InductiveRegressor("precomputed").calibrate(X[:, 0], y, groups))
growth("two targets", cn.JointRegressor("precomputed").calibrate(X[:, :2], np.c_[y, X[:, 9]]))
for n_labels in (2, 10, 1_000):
    table, labels = probability_table(10_000 + N_STEPS, n_labels)
    model = cn.InductiveClassifier("precomputed")
    model.calibrate(table[N_STEPS:], labels[N_STEPS:], classes=range(n_labels))
    growth(f"{n_labels:,} labels", model)
    model.add_calibration(table[:1], labels[:1])
    seconds = timed(lambda: copy.copy(model).add_calibration(table[1:2], labels[1:2]))[0]  # noqa: B023
    report("  add one row", 1e3 * seconds, "ms")
