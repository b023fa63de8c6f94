"""Interval scores at alpha 0.1, over the best peer's on each table; and set sizes for labels."""

import sys
import time

import numpy as np
import pandas as pd
import peer_intervals as peers
import tables
from common import report
from joblib import Parallel, delayed
from mapie.classification import SplitConformalClassifier
from sklearn.datasets import load_digits
from sklearn.ensemble import HistGradientBoostingClassifier

import consonant as cn
from consonant import nonconformity as nc

SEEDS = range(5)


def ours(train, calibrate, X):
    score = nc.ScaledError(peers.boosting()).fit(*train)
    return hull(cn.InductiveRegressor(score).calibrate(*calibrate).predict_region(X))


def ours_cross(train, calibrate, X):
    model = cn.CrossRegressor(nc.ScaledError(peers.boosting()), random_state=0)
    return hull(model.fit(*peers.joined(train, calibrate)).predict_region(X))


def hull(region):
    return np.column_stack([region.low, region.high])


def one_split(name, X, y, seed, methods):
    train, calibrate, (X, y) = tables.split(X, y.astype(float), seed)
    lines = []
    for method in methods:
        start = time.perf_counter()
        low, high = np.sort(method(train, calibrate, X)).T
        lines.append(
            {
                "table": name,
                "method": method.__name__,
                "score": peers.winkler(np.c_[low, high], y),
                "coverage": np.mean((low <= y) & (y <= high)),
                "width": np.mean(high - low),
                "seconds": time.perf_counter() - start,
            }
        )
    return lines


def intervals(sources, title, cross):
    split_peers = [peers.mapie_split, peers.mapie_cqr, peers.crepes_normalised]
    methods = [ours, *split_peers] + [ours_cross, peers.mapie_cv_plus] * cross
    loaded = {name: tables.load(name, source) for name, source in sources.items()}
    jobs = (
        delayed(one_split)(name, *data, seed, methods)
        for name, data in loaded.items()
        for seed in SEEDS
    )
    means = (
        pd.DataFrame([line for lines in Parallel(-1)(jobs) for line in lines])
        .groupby(["table", "method"])
        .mean()
    )
    print(means.round(3).to_string())
    scores = means["score"].unstack()
    for method, rivals, target in [
        (ours, split_peers, "<= 0.90"),
        (ours_cross, [*split_peers, peers.mapie_cv_plus], "<= 0.88"),
    ][: 1 + cross]:
        ratios = scores[method.__name__] / scores[[rival.__name__ for rival in rivals]].min(axis=1)
        report(
            f"interval score over the best peer's: {method.__name__}, {title}",
            np.exp(np.log(ratios).mean()),
            "",
            target if cross else None,
            str(ratios.round(3).to_dict()),
        )


def label_split(name, X, y, seed):
    train, calibrate, (X, y) = tables.split(X, np.unique(y, return_inverse=True)[1], seed)
    learner = HistGradientBoostingClassifier(random_state=0)
    kinds = (nc.InverseProbability, nc.ProbabilityMargin, nc.APS, nc.RAPS)
    scores = {kind.__name__: kind(learner) for kind in kinds}
    scores["KNNDistance"] = nc.KNNDistance(k=3, transformer=nc.TableEncoder(standardize=True))
    scores["Best"] = cn.Best(dict(scores))
    masks = {
        key: cn.InductiveClassifier(score.fit(*train)).calibrate(*calibrate).predict_region(X).mask
        for key, score in scores.items()
    }
    for key in ("lac", "aps", "raps") if y.max() > 1 else ("lac",):
        peer = SplitConformalClassifier(scores["APS"].model, conformity_score=key, random_state=0)
        masks[f"MAPIE {key}"] = peer.conformalize(*calibrate).predict_set(X)[1][:, :, 0]
    return [
        {
            "table": name,
            "method": key,
            "label": label,
            "covered": mask[y == label, label].mean(),
            "size": mask.sum(axis=1).mean(),
            "empty": np.mean(~mask.any(axis=1)),
        }
        for key, mask in masks.items()
        for label in np.unique(y)
    ]


def sets():
    loaded = {name: tables.load(name, source) for name, source in tables.LABELS.items()}
    loaded["digits"] = load_digits(return_X_y=True)
    jobs = (
        delayed(label_split)(name, *data, seed) for name, data in loaded.items() for seed in SEEDS
    )
    by_label = (
        pd.DataFrame([line for lines in Parallel(-1)(jobs) for line in lines])
        .groupby(["table", "method", "label"])
        .mean()
    )
    means = by_label.groupby(["table", "method"]).agg(
        size=("size", "mean"), empty=("empty", "mean"), worst_label=("covered", "min")
    )
    print(means.round(3).to_string())
    for name, sizes in means["size"].unstack().filter(regex="^(?!MAPIE)").iterrows():
        report(
            f"set size of Best over the smallest of ours: {name}",
            sizes["Best"] / sizes.drop("Best").min(),
            "",
            "<= 1.02",
        )


if __name__ == "__main__":
    parts = sys.argv[1:] or ["intervals", "others", "sets"]
    if "intervals" in parts:
        intervals(tables.NUMBERS, "six tables", cross=True)
    if "others" in parts:
        intervals(tables.OTHER_NUMBERS, "six other tables", cross=False)
    if "sets" in parts:
        sets()
