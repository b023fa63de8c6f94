"""Interval scores over the best peer's, coverage around a trained model, and set sizes."""

import itertools
import sys
import time

import numpy as np
import pandas as pd
import peer_intervals as peers
import peer_quantiles
import tables
from common import geometric_mean, report
from joblib import Parallel, delayed
from lightgbm import LGBMRegressor
from mapie.classification import SplitConformalClassifier
from sklearn.datasets import load_digits
from sklearn.ensemble import HistGradientBoostingClassifier

import consonant as cn
from consonant import nonconformity as nc

SEEDS = range(5)
ALPHAS = (0.5, 0.1, 0.02)
LIMITS = {
    "ours": {"bounds": "auto", "integer": "auto"},
    "ours, bounds only": {"bounds": "auto"},
    "ours, no limits": {},
}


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
            geometric_mean(ratios),
            "",
            target if cross else None,
            str(ratios.round(3).to_dict()),
        )


def within_limits(intervals, ceiling):
    """Cut to the target's limits. Ends that have crossed meet in the middle."""
    low, high = intervals.clip(0, ceiling).T
    middle = (low + high) / 2
    return np.column_stack([np.minimum(low, middle), np.maximum(high, middle)])


def rounded_inward(intervals):
    whole = np.column_stack([np.ceil(intervals[:, 0]), np.floor(intervals[:, 1])])
    holds_none = whole[:, :1] > whole[:, 1:]
    return np.where(holds_none, intervals.mean(axis=1, keepdims=True).round(), whole)


def every_level_of_split(name, X, y, seed):
    """We fit once, and each peer once for each level. It may round its ends, or leave them."""
    is_whole = (y % 1 == 0).all()
    ceiling = 100 if name in tables.PERCENTAGES else np.inf
    train, calibrate, (X, y) = tables.split(X, y.astype(float), seed)
    found = {}
    score = nc.ScaledError(peers.boosting()).fit(*train)
    for method, limits in LIMITS.items():
        contour = cn.InductiveRegressor(score, **limits).calibrate(*calibrate).predict_contour(X)
        found |= {(method, alpha): hull(contour.region(alpha)) for alpha in ALPHAS}
    for peer, alpha in itertools.product(peer_quantiles.PEERS, ALPHAS):
        raw = peer_quantiles.conformalised(peer, train, calibrate, X, alpha)
        found[peer.__name__, alpha] = within_limits(raw, ceiling)
        if is_whole:
            found[f"{peer.__name__}, rounded", alpha] = rounded_inward(within_limits(raw, ceiling))
    return [
        {
            "table": name,
            "alpha": alpha,
            "method": method,
            "score": peers.winkler(ends, y, alpha),
            "coverage": np.mean((ends[:, 0] <= y) & (y <= ends[:, 1])),
        }
        for (method, alpha), ends in found.items()
    ]


def every_level(sources, title, has_targets):
    jobs = (
        delayed(every_level_of_split)(name, *tables.load(name, source), seed)
        for name, source in sources.items()
        for seed in SEEDS
    )
    lines = pd.DataFrame([line for lines in Parallel(-1)(jobs) for line in lines])
    means = lines.groupby(["table", "alpha", "method"]).mean()
    scores = means["score"].unstack()
    rivals = scores.drop(columns=list(LIMITS))
    ratios = scores[list(LIMITS)].div(rivals.min(axis=1), axis=0)
    coverage = means["coverage"].unstack()["ours"]
    print(ratios.assign(coverage=coverage, best_peer=rivals.idxmin(axis=1)).round(3).to_string())
    for method in LIMITS:
        figures = [("all levels", geometric_mean(ratios[method]), "<= 0.95")]
        for alpha in ALPHAS:
            at_level = ratios[method].xs(alpha, level="alpha")
            figures.append((f"alpha {alpha}", geometric_mean(at_level), "<= 1.00"))
        figures.append(("worst", ratios[method].max(), "<= 1.10"))
        for case, ratio, target in figures:
            report(f"{method}, {title}: {case}", ratio, "", target if has_targets else None)


def around_a_trained_model():
    """The coverage of each fifth of the predictions, on all the diamonds."""
    X, y = tables.load("diamonds", tables.NUMBERS["diamonds"], rows=None)
    lines = []
    for seed in SEEDS:
        train, calibrate, (X_test, y_test) = tables.split(X, y.astype(float), seed)
        trained = LGBMRegressor(verbose=-1).fit(*train)
        fifths = np.array_split(np.argsort(trained.predict(X_test)), 5)
        for score in (nc.AbsError(trained), nc.ScaledError(trained)):
            model = cn.InductiveRegressor(score, random_state=seed).calibrate(*calibrate)
            covered = model.predict_region(X_test).contains(y_test)
            lines.append([type(score).__name__, seed, *(covered[rows].mean() for rows in fifths)])
    table = pd.DataFrame(lines, columns=["score", "seed", *range(1, 6)]).set_index(
        ["score", "seed"]
    )
    print(table.sort_index().round(3).to_string())
    scaled = table.loc["ScaledError"].to_numpy()
    report("least covered fifth, around a trained model", scaled.min(), "", ">= 0.86")
    report("most covered fifth, around a trained model", scaled.max(), "", "<= 0.94")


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
    parts = sys.argv[1:] or ["levels", "trained", "intervals", "others", "sets"]
    if "levels" in parts:
        every_level(tables.NUMBERS | tables.LIMITED_NUMBERS, "nine tables", has_targets=True)
        every_level(tables.OTHER_NUMBERS, "six other tables", has_targets=False)
    if "trained" in parts:
        around_a_trained_model()
    if "intervals" in parts:
        intervals(tables.NUMBERS, "six tables", cross=True)
    if "others" in parts:
        intervals(tables.OTHER_NUMBERS, "six other tables", cross=False)
    if "sets" in parts:
        sets()
