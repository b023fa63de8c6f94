"""The command line's methods on small tables, which sets its defaults. alpha is 0.1.

Each figure is a geometric mean over tables, relative to the transductive method.
"""

import warnings

import numpy as np
import pandas as pd
import tables
from joblib import Parallel, delayed
from peer_intervals import winkler
from sklearn.datasets import load_breast_cancer, load_digits

from consonant.recipes import choose

SEEDS = range(6)
TEST_ROWS = 40
FOR_NUMBERS = {
    "inductive, ScaledError": {"method": "inductive"},
    "inductive, AbsError": {"method": "inductive", "score": "AbsError"},
    "inductive, ridge": {"method": "inductive", "score": "AbsError", "learner": "linear"},
    "cross, ridge": {"method": "cross", "score": "AbsError", "learner": "linear"},
    "transductive, ridge": {"method": "transductive"},
}
FOR_LABELS = {
    "inductive, boosting": {"method": "inductive"},
    "inductive, forest": {"method": "inductive", "learner": "forest"},
    "inductive, logistic": {"method": "inductive", "learner": "linear"},
    "cross, logistic": {"method": "cross", "learner": "linear"},
    "transductive, logistic": {"method": "transductive", "learner": "linear"},
    "transductive, KNNDistance": {"method": "transductive"},
}
MORE_LABELS = {
    "Default": ("ISLR", "default", []),
    "OJ": ("ISLR", "Purchase", []),
    "Carseats": ("ISLR", "ShelveLoc", []),
    "HMDA": ("AER", "deny", []),
    "olive": ("dslabs", "area", ["region"]),
    "parabolic": ("modeldata", "class", []),
    "cells": ("modeldata", "class", ["case"]),
}


def one_run(name, X, y, labels, rows, seed):
    warnings.simplefilter("ignore")
    order = np.random.default_rng(seed).permutation(len(y))
    new = order[:TEST_ROWS]
    old = order[TEST_ROWS : TEST_ROWS + rows]
    task = "classification" if labels else "regression"
    lines = []
    for method, options in (FOR_LABELS if labels else FOR_NUMBERS).items():
        predictor = choose(task, len(old), **options).build(random_state=seed)
        region = predictor.fit(X[old], y[old]).predict_region(X[new])
        score = np.nan if labels else winkler(np.c_[region.low, region.high], y[new])
        coverage = region.contains(y[new]).mean()
        lines.append((name, method, rows, region.size.mean(), score, coverage))
    return lines


def compare(loaded, labels):
    sizes = (30, 60, 100, 200, 300)
    jobs = (
        delayed(one_run)(name, *data, labels, rows, seed)
        for name, data in loaded.items()
        for rows in sizes
        for seed in SEEDS
    )
    lines = [line for lines in Parallel(-1)(jobs) for line in lines]
    means = (
        pd.DataFrame(
            lines, columns=["table", "method", "rows", "size", "interval score", "coverage"]
        )
        .groupby(["rows", "table", "method"], sort=False)
        .mean()
    )
    for measure in ["size"] if labels else ["size", "interval score"]:
        logs = np.log(means[measure].unstack())
        base = logs["transductive, KNNDistance" if labels else "transductive, ridge"]
        print(measure, np.exp(logs.sub(base, axis=0).groupby("rows").mean()).T.round(2), sep="\n")
        if labels:
            worst = np.exp(logs.sub(base, axis=0).groupby("rows").max())
            print("on the worst table", worst.T.round(2), sep="\n")
    print(
        "coverage",
        means["coverage"].groupby(["method", "rows"]).mean().unstack().round(2),
        sep="\n",
    )


if __name__ == "__main__":
    sources = {
        name: source
        for name, source in (tables.NUMBERS | tables.OTHER_NUMBERS).items()
        if name != "ames"
    }
    compare({name: tables.load(name, source) for name, source in sources.items()}, labels=False)
    loaded = {
        name: tables.load(name, source) for name, source in (tables.LABELS | MORE_LABELS).items()
    }
    bundled = {load.__name__: load(return_X_y=True) for load in (load_breast_cancer, load_digits)}
    compare(loaded | bundled, labels=True)
