"""The monitor: false alarms, how soon a change is found, and the cost of an update."""

import numpy as np
from common import linear_table, report, timed_in_turn
from online_cp.martingale import SimpleJumper
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from tables import NUMBERS, load

import consonant as cn
from consonant import nonconformity as nc
from consonant.ranking import smoothed_p_values

HEALTHY_ROWS = 10_000
CHANGED_ROWS = 400
FACTOR = 1.6
RUNS = 1000
RUNS_WITH_A_FIT = 100
RUNS_OF_THE_PEER = 15
UPDATES_TIMED = 200


def calibrated(errors):
    return cn.InductiveRegressor("precomputed").calibrate(np.zeros(len(errors)), errors)


def watched(calibration, errors, **options):
    return calibrated(calibration).monitor(**options).update(np.zeros(len(errors)), errors)


def false_alarms(rng):
    for n_calibration in (30, 1000):
        raised = []
        broken = []
        for run in range(RUNS):
            calibration = rng.uniform(size=n_calibration)
            monitor = watched(calibration, rng.uniform(size=HEALTHY_ROWS), random_state=run)
            raised.append(monitor.alarm() is not None)
            truth = monitor.model.predict_region([0]).high[0]
            table = monitor.to_frame()
            broken.append(
                np.any((table["coverage_low"] > truth) | (table["coverage_high"] < truth))
            )
        case = f"{n_calibration:,} calibration rows"
        report(f"Runs with a false alarm, {case}", np.mean(raised), "", "<= 0.01")
        report(f"Runs in which the interval ever fails, {case}", np.mean(broken), "", "<= 0.05")
    monitors = [
        watched(rng.uniform(size=250), rng.uniform(size=100_000), mean_interval=1000)
        for _ in range(10)
    ]
    n_alarms = sum(monitor.to_frame()["alarm"].sum() for monitor in monitors)
    report("Rows between false alarms, 1,000 asked for", 1e6 / n_alarms, "", ">= 1000")


def numbers(rng, n_rows):
    X = rng.normal(size=(n_rows, 3))
    return X, X[:, 0] + rng.standard_t(4, n_rows) * (1 + np.abs(X[:, 1]))


def labels(rng, n_rows):
    """Thirty labels, from common to hardly ever seen."""
    shares = 1 / np.arange(1, 31) ** 2
    y = rng.choice(30, n_rows, p=shares / shares.sum())
    return rng.normal(size=(n_rows, 3)) + np.c_[np.sin(y), np.cos(y), np.sin(2 * y)], y


UNPROVED = {
    "cross": (numbers, cn.CrossRegressor(Ridge())),
    "transductive ridge": (numbers, cn.TransductiveRegressor(Ridge())),
    "transductive neighbours": (labels, cn.TransductiveClassifier(nc.KNNDistance())),
    "conditional": (numbers, cn.InductiveRegressor(Ridge(), conditional=[1])),
    "rare labels": (labels, cn.InductiveClassifier(LogisticRegression())),
    "rare labels, apart": (
        labels,
        cn.InductiveClassifier(LogisticRegression(), mondrian=True, pool_rare=True),
    ),
}


def false_alarms_without_a_proof(rng):
    """At a bound of 10%, which a hundred runs can test."""
    for name, (draw, predictor) in UNPROVED.items():
        raised = []
        for run in range(RUNS_WITH_A_FIT):
            if "random_state" in predictor.get_params():
                predictor.set_params(random_state=run)
            monitor = predictor.fit(*draw(rng, 300)).monitor(false_alarm=0.1, random_state=run)
            raised.append(monitor.update(*draw(rng, 3000)).alarm() is not None)
        report(f"Runs with a false alarm at 10%, {name}", np.mean(raised), "", "<= 0.1")


def in_groups(rng, n_rows):
    """Subjects of four rows each, which err alike."""
    groups = np.arange(n_rows) // 4
    X, y = numbers(rng, n_rows)
    return X, y + 2 * rng.normal(size=n_rows)[groups], groups


def shifted(rng, n_rows, centre):
    """Errors grow along the column. The weights are the true ones for a shift from 0 to 0.5."""
    X = rng.normal(centre, size=(n_rows, 1))
    return X, rng.normal(size=n_rows) * np.exp(X[:, 0] / 2), np.exp(X[:, 0] / 2)


def false_alarms_with_groups_or_weights(rng):
    raised = {"groups": [], "weights": []}
    for run in range(RUNS_WITH_A_FIT):
        model = cn.InductiveRegressor(Ridge(), random_state=run)
        monitor = model.fit(*in_groups(rng, 1200)).monitor(false_alarm=0.1, random_state=run)
        raised["groups"].append(monitor.update(*in_groups(rng, 3000)).alarm() is not None)
        X, y, weights = shifted(rng, 300, 0)
        monitor = model.fit(X, y, weights=weights).monitor(false_alarm=0.1, random_state=run)
        X, y, weights = shifted(rng, 3000, 0.5)
        raised["weights"].append(monitor.update(X, y, weights=weights).alarm() is not None)
    for name, alarms in raised.items():
        report(f"Runs with a false alarm at 10%, {name}", np.mean(alarms), "", "<= 0.1")


def delay(alarm, n_healthy):
    return CHANGED_ROWS if alarm is None else alarm - n_healthy + 1


def peer_alarm(calibration, errors, rng):
    """It is given the same ranks among the calibration scores and those since."""
    scores = np.abs(np.r_[calibration, errors])
    jumper = SimpleJumper()
    for row, rank in enumerate(
        smoothed_p_values(scores, rng.random(len(scores)))[len(calibration) :]
    ):
        jumper.update(rank)
        if jumper.logM >= np.log(100):
            return row
    return None


def larger_errors(rng):
    """The hardest case: outcomes that are nothing but noise."""
    for n_healthy in (0, HEALTHY_ROWS):
        ours, by_interval, peers = [], [], []
        for run in range(RUNS_WITH_A_FIT):
            calibration = rng.normal(size=1000)
            errors = np.r_[rng.normal(size=n_healthy), FACTOR * rng.normal(size=CHANGED_ROWS)]
            bounded = watched(calibration, errors, random_state=run)
            ours.append(delay(bounded.alarm(n_healthy), n_healthy))
            spaced = watched(calibration, errors, mean_interval=10_000, random_state=run)
            by_interval.append(delay(spaced.alarm(n_healthy), n_healthy))
            if run < RUNS_OF_THE_PEER:
                peers.append(delay(peer_alarm(calibration, errors, rng), n_healthy))
        within = np.mean(np.array(ours) <= 100)
        detail = (
            f"{within:.0%} within 100; mean_interval=10,000: {np.median(by_interval):g};"
            f" online-cp: {np.median(peers):g}"
        )
        case = f"Median rows to an alarm, pure noise, {n_healthy:,} healthy first"
        report(case, np.median(ours), "", "<= 100", detail)


def larger_outcomes(rng):
    for name in ("diamonds", "ames", "CPS1988"):
        X, y = load(name, NUMBERS[name])
        model = cn.InductiveRegressor(HistGradientBoostingRegressor(), random_state=0)
        model.fit(X[:2000], y[:2000])
        delays = []
        for run in range(RUNS_WITH_A_FIT):
            rows = rng.choice(np.arange(2000, len(y)), CHANGED_ROWS, replace=False)
            monitor = model.monitor(random_state=run).update(X[rows], FACTOR * y[rows])
            delays.append(delay(monitor.alarm(), 0))
        detail = f"median {np.median(delays):g}; {np.mean(np.array(delays) <= 100):.0%} within 100"
        report(f"Most rows to an alarm, {name}", max(delays), "", "<= 100", detail)


def cost_of_an_update():
    X, y = linear_table(1_005_000, features=5)
    model = cn.InductiveRegressor(Ridge(), random_state=0).fit(X[:4000], y[:4000])
    young = model.monitor().update(X[4000:5000], y[4000:5000])
    old = model.monitor().update(X[5000:], y[5000:])

    def single_updates(monitor):
        for row in range(4000, 4000 + UPDATES_TIMED):
            monitor.update(X[row : row + 1], y[row : row + 1]).alarm()

    early, late = timed_in_turn(
        lambda: single_updates(young), lambda: single_updates(old), repeats=5
    )
    detail = f"{1000 * late / UPDATES_TIMED:.2f} ms"
    report("An update at the millionth row over the thousandth", late / early, "x", "<= 2", detail)


if __name__ == "__main__":
    generator = np.random.default_rng(0)
    cost_of_an_update()
    larger_outcomes(generator)
    larger_errors(generator)
    false_alarms_without_a_proof(generator)
    false_alarms(generator)
    false_alarms_with_groups_or_weights(np.random.default_rng(1))
