"""Time and peak memory when the new rows, the labels or the calibration rows grow tenfold."""

from common import linear_table, peak_megabytes, probability_table, timed
from sklearn.linear_model import Ridge

import consonant as cn


def label_job(new=20_000, labels=10, calibration=20_000):
    table, y = probability_table(new + calibration, labels)
    model = cn.InductiveClassifier("precomputed").calibrate(
        table[new:], y[new:], classes=range(labels)
    )
    return lambda: (model.predict_region(table[:new]).mask, model.p_values(table[:new]))


def number_job(kind):
    def job(new=20_000, calibration=20_000):
        X, y = linear_table(new + calibration)
        model = kind(Ridge(), random_state=0).fit(X[new:], y[new:])

        def ask():
            contour = model.predict_contour(X[:new])
            return contour.region(0.1), contour.upper_probability(cn.above(1))

        return ask

    return job


SIZES = {"new": 200_000, "labels": 100, "calibration": 200_000}
for name, job, grown in [
    ("inductive labels: sets and p-values", label_job, SIZES),
    (
        "inductive numbers: region and event",
        number_job(cn.InductiveRegressor),
        ("new", "calibration"),
    ),
    ("cross numbers: region and event", number_job(cn.CrossRegressor), ("new", "calibration")),
]:
    seconds, memory = timed(job(), 3)[0], peak_megabytes(job())
    print(f"{name}: {seconds * 1e3:.3g} ms, {memory:.0f} MB")
    for what in grown:
        larger = job(**{what: SIZES[what]})
        print(
            f"  10x {what}: time {timed(larger, 2)[0] / seconds:.1f}x, memory"
            f" {peak_megabytes(larger) / memory:.1f}x"
        )
