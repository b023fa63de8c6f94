"""Venn–Abers: its speed beside the venn-abers package, and its log loss beside scikit-learn."""

import sys

import numpy as np
import pandas as pd
import tables
from common import geometric_mean, report, timed
from joblib import Parallel, delayed
from scipy.special import expit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import log_loss, roc_auc_score
from venn_abers import VennAbers

import consonant as cn

ROWS = 100_000
SEEDS = range(5)
TABLES = {"Default": ("ISLR", "default", []), **tables.LABELS}
LEARNERS = {
    "boosting": HistGradientBoostingClassifier(random_state=0),
    "forest": RandomForestClassifier(min_samples_leaf=3, random_state=0),
}


def speed(name, separation, target):
    """Both sides calibrate, and then give the pair and the merged probability."""
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=2 * ROWS)
    chances = expit(separation * (2 * y - 1) + rng.normal(size=2 * ROWS))
    old, new = np.split(np.column_stack([1 - chances, chances]), 2)

    def our_call():
        model = cn.VennAbersClassifier("precomputed").calibrate(old, y[:ROWS])
        p0, p1 = model.predict_bounds(new)
        return model.predict_proba(new), np.column_stack([p0[:, 1], p1[:, 1]])

    def their_call():
        peer = VennAbers()
        peer.fit(old, y[:ROWS])
        return peer.predict_proba(new)

    ours, found = timed(our_call, 10)
    theirs, expected = timed(their_call, 2)
    for part, their_part in zip(found, expected, strict=True):
        np.testing.assert_allclose(part, their_part, atol=1e-4)
    detail = f"{ours * 1e3:.0f} ms; {np.mean((chances > 0.5) == y):.1%} accurate"
    report(f"Venn–Abers over venn-abers, {name}", theirs / ours, "x", target, detail)


def one_split(name, X, y, learner_name, seed):
    """Every method gets the same rows, and the same models or the same number of folds."""
    train, calibrate, (X_test, y_test) = tables.split(X, y, seed)
    both = [np.concatenate(parts) for parts in zip(train, calibrate, strict=True)]
    learner = LEARNERS[learner_name]
    trained = FrozenEstimator(type(learner)(**learner.get_params()).fit(*train))
    models = {
        ("inductive", "ours"): cn.VennAbersClassifier(trained).calibrate(*calibrate),
        ("cross", "ours"): cn.VennAbersClassifier(learner, cv=5, random_state=0).fit(*both),
    }
    for method in ("sigmoid", "isotonic"):
        models["inductive", method] = CalibratedClassifierCV(trained, method=method).fit(*calibrate)
        models["cross", method] = CalibratedClassifierCV(learner, method=method, cv=5).fit(*both)
    return [
        {
            "kind": kind,
            "learner": learner_name,
            "table": name,
            "method": method,
            "loss": log_loss(y_test, model.predict_proba(X_test)),
        }
        for (kind, method), model in models.items()
    ]


def losses():
    jobs = (
        delayed(one_split)(name, *tables.load(name, source, rows=None), learner, seed)
        for name, source in TABLES.items()
        for learner in LEARNERS
        for seed in SEEDS
    )
    lines = pd.DataFrame([line for lines in Parallel(-1)(jobs) for line in lines])
    means = lines.groupby(["kind", "learner", "table", "method"])["loss"].mean().unstack()
    means["ratio"] = means["ours"] / means[["sigmoid", "isotonic"]].min(axis=1)
    print(means.round(4).to_string())
    for (kind, learner), ratios in means["ratio"].groupby(["kind", "learner"]):
        case = f"log loss over scikit-learn's best: {kind}, {learner}"
        report(case, geometric_mean(ratios), "", "<= 1.01")
        report(f"{case}, worst", ratios.max(), "", "<= 1.01")


def risk_of_split(X, y, n_training, seed):
    train, test = np.split(np.random.default_rng(seed).permutation(len(y)), [n_training])
    model = cn.recommend(X[train], y[train], random_state=seed).fit(X[train], y[train])
    size = model.calibration_size
    merged = cn.VennAbersClassifier(
        model.nonconformity.learner, calibration_size=size, random_state=seed
    )
    found = {
        "the column": model.event_probability(X[test], "Yes"),
        "predict_proba": merged.fit(X[train], y[train]).predict_proba(X[test])[:, 1],
    }
    happened = y[test] == "Yes"
    return [
        {
            "rows": n_training,
            "source": source,
            "sum over defaults": risks.sum() / happened.sum(),
            "log loss": log_loss(happened, risks),
            "AUC": roc_auc_score(happened, risks),
        }
        for source, risks in found.items()
    ]


def risks():
    """The command line's model of the Default table, on the rows that it has not seen."""
    X, y = tables.load("Default", TABLES["Default"], rows=None)
    jobs = (delayed(risk_of_split)(X, y, rows, seed) for rows in (1000, 8000) for seed in range(40))
    lines = pd.DataFrame([line for lines in Parallel(-1)(jobs) for line in lines])
    print(lines.groupby(["rows", "source"]).mean().round(3).to_string())


if __name__ == "__main__":
    parts = sys.argv[1:] or ["speed", "losses", "risks"]
    if "speed" in parts:
        speed("a usual classifier", 1.0, ">= 10")
        speed("a sharp classifier", 3.0, ">= 50")
    if "losses" in parts:
        losses()
    if "risks" in parts:
        risks()
