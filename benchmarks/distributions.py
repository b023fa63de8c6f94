"""Predictive distributions beside crepes': their speed, their memory and their CRPS."""

import sys

import numpy as np
import pandas as pd
import peer_intervals as peers
import tables
from common import geometric_mean, peak_megabytes, report, timed
from crepes import ConformalPredictiveSystem
from crepes.extras import DifficultyEstimator, MondrianCategorizer
from joblib import Parallel, delayed

import consonant as cn
from consonant import nonconformity as nc

ROWS = 10_000
SEEDS = range(5)
BINS = (5, 10, 20)


def speed():
    rng = np.random.default_rng(0)
    residuals, predictions, noise = rng.normal(size=(3, ROWS))
    y = predictions + noise
    model = cn.InductiveRegressor("precomputed").calibrate(np.zeros(ROWS), residuals)
    crepes = ConformalPredictiveSystem().fit(residuals)

    def our_crps():
        return model.predict_distribution(predictions).crps(y).mean()

    def our_cdf():
        return model.predict_distribution(predictions).cdf_bounds(y)[1]

    def their_crps():
        return crepes.evaluate(predictions, y, metrics=["CRPS"])["CRPS"]

    def their_cdf():
        return crepes.predict(predictions, y=y, smoothing=False)

    for name, our_call, their_call, target in [
        ("CRPS", our_crps, their_crps, ">= 500"),
        ("distribution function", our_cdf, their_cdf, ">= 30"),
    ]:
        ours, found = timed(our_call, 30)
        theirs, expected = timed(their_call, 3)
        np.testing.assert_allclose(found, np.ravel(expected), atol=1e-3)
        report(f"{name}, over crepes", theirs / ours, "x", target, f"{ours * 1e3:.1f} ms")
        detail = f"crepes: {peak_megabytes(their_call):,.0f} MB"
        report(f"{name}, memory", peak_megabytes(our_call), "MB", "<= 50", detail)


def crps_of_points(points, y):
    """E|X − y| − E|X − X'| / 2. crepes' own figure is wrong where rows have a scale."""
    points = np.sort(points)
    ranks = np.arange(1, len(points) + 1)
    return np.abs(points - y).mean() - (2 * ranks - len(points) - 1) @ points / len(points) ** 2


def crepes_scores(train, calibrate, test, space):
    """Normalised, Mondrian, and both. Each may also keep to the limits that we learn."""
    learner = peers.boosting().fit(*train)
    old, new = learner.predict(calibrate[0]), learner.predict(test[0])
    errors = train[1] - learner.predict(train[0])
    difficulty = DifficultyEstimator().fit(train[0], residuals=errors, scaler=True)
    scales = [difficulty.apply(X) for X in (calibrate[0], test[0])]
    settings = {"normalised": ({"sigmas": scales[0]}, {"sigmas": scales[1]})}
    for n_bins in BINS:
        binning = MondrianCategorizer().fit(calibrate[0], f=learner.predict, no_bins=n_bins)
        bins = [{"bins": binning.apply(X)} for X in (calibrate[0], test[0])]
        settings[f"Mondrian {n_bins}"] = bins
        settings[f"both {n_bins}"] = [
            a | b for a, b in zip(bins, settings["normalised"], strict=True)
        ]
    scores = {}
    for name, (in_fit, in_predict) in settings.items():
        system = ConformalPredictiveSystem().fit(calibrate[1] - old, **in_fit)
        rows = list(zip(system.predict(new, return_cpds=True, **in_predict), test[1], strict=True))
        scores[name] = np.mean([crps_of_points(points, y) for points, y in rows])
        scores[f"{name}, limited"] = np.mean(
            [crps_of_points(space.nearest(points), y) for points, y in rows]
        )
    return scores


def one_split(name, X, y, seed):
    train, calibrate, test = tables.split(X, y.astype(float), seed)
    score = nc.ScaledError(peers.boosting()).fit(*train)
    line = {"table": name}
    for method, limits in [("ours, no limits", None), ("ours", "auto")]:
        model = cn.InductiveRegressor(score, bounds=limits, integer=limits or False)
        distribution = model.calibrate(*calibrate).predict_distribution(test[0])
        line[method] = distribution.crps(test[1]).mean()
    return line | crepes_scores(train, calibrate, test, model.outcome_space)


def sharpness():
    jobs = (
        delayed(one_split)(name, *tables.load(name, source), seed)
        for name, source in (tables.NUMBERS | tables.LIMITED_NUMBERS).items()
        for seed in SEEDS
    )
    means = pd.DataFrame(Parallel(-1)(jobs)).groupby("table").mean()
    rivals = means.filter(regex="^(?!ours)")
    for method, allowed in [
        ("ours, no limits", rivals.filter(regex="(?<!limited)$")),
        ("ours", rivals),
    ]:
        ratios = means[method] / allowed.min(axis=1)
        detail = str(ratios.round(3).to_dict())
        report(f"CRPS over crepes' best: {method}", geometric_mean(ratios), "", "<= 0.95", detail)


if __name__ == "__main__":
    parts = sys.argv[1:] or ["speed", "sharpness"]
    if "speed" in parts:
        speed()
    if "sharpness" in parts:
        sharpness()
