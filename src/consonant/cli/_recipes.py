"""The predictor that the options ask for. benchmarks/methods.py measures the defaults."""

import re
from typing import Any

from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from .. import nonconformity as nc
from .. import predictors
from ..evaluation import Evaluation, evaluate
from ..storage._trees import TreeClassifier, TreeRegressor
from ._dataset import Dataset
from ._notes import notes
from ._options import Training

# Up to this many rows, not spending any on calibration outweighs a stronger learner.
SMALL_FOR_LABELS, SMALL_FOR_NUMBERS = 200, 80
# A report also draws the levels from 80% down, which come from the same fits.
REPORT_LEVELS = [level / 10 for level in range(2, 10)]

_FOR_LABELS = [
    "InverseProbability",
    "ProbabilityMargin",
    "APS",
    "RAPS",
    "SVMDistance",
    "LOOClassNC",
    "KNNDistance",
    "KNNFraction",
]
_FOR_NUMBERS = [
    "AbsError",
    "ScaledError",
    "CQR",
    "AbsErrorRF",
    "AbsErrorNormalized",
    "ErrorModelNC",
    "ExperimentalNC",
    "LOORegrNC",
    "AbsErrorKNN",
    "AvgErrorKNN",
]
_WITH_OWN_LEARNER = (
    "SVMDistance",
    "ExperimentalNC",
    "KNNDistance",
    "KNNFraction",
    "AbsErrorKNN",
    "AvgErrorKNN",
)


def trained(data: Dataset, training: Training) -> Any:
    return build_predictor(data, training).fit(data.X, data.y, data.groups, by=data.by)


def evaluated(
    data: Dataset, training: Training, folds: int, levels: list[float], for_report: bool
) -> Evaluation:
    levels = [*levels, *REPORT_LEVELS] if for_report else levels
    predictor = build_predictor(data, training)
    return evaluate(
        predictor,
        data.X,
        data.y,
        folds,
        levels,
        groups=data.groups,
        by=data.by,
        random_state=training.seed,
    )


def build_predictor(data: Dataset, options: Training) -> Any:
    if not 0 <= options.seed < 2**32:
        raise ValueError(f"--seed must lie between 0 and {2**32 - 1}")
    method, name = (
        options.method or _default_method(data, options),
        _score_name(data.labels, options),
    )
    learner = options.learner or (
        "linear" if method == "transductive" or str(name).startswith("LOO") else "boosting"
    )
    if name is None and data.labels:
        name = (
            "KNNDistance"
            if method == "transductive" and options.learner is None
            else "InverseProbability"
        )
    elif name is None:
        name = "AbsError" if method == "transductive" else "ScaledError"
    if name in _WITH_OWN_LEARNER and options.learner:
        raise ValueError(f"{name} takes no --learner")
    around = "" if name in _WITH_OWN_LEARNER else f" around a {learner} learner"
    notes.add(f"method: {method}, with the score {name}{around}")
    kind = getattr(predictors, method.title() + ("Classifier" if data.labels else "Regressor"))
    score = _score(name, _learner(learner, data.labels, options.seed), options.seed)
    # A ridge fit's own rows flatter it; its exact engine leaves each out at no cost.
    exact_ridge = (method, name, learner) == ("transductive", "AbsError", "linear")
    extra = {"method": "exact", "leave_one_out": True} if exact_ridge else {}
    return kind(score, mondrian=data.by_label, random_state=options.seed, **extra)


def _default_method(data: Dataset, options: Training) -> str:
    small = SMALL_FOR_LABELS if data.labels else SMALL_FOR_NUMBERS
    chosen = options.score or options.learner or options.group
    return "transductive" if len(data.y) <= small and not chosen else "inductive"


def _score_name(labels: bool, options: Training) -> str | None:
    names = _FOR_LABELS if labels else _FOR_NUMBERS
    if options.score is None:
        return None
    for name in names:
        if name.lower() == re.sub(r"[-_ ]", "", options.score).lower():
            return name
    raise ValueError(
        f"--score {options.score} is not one for {'labels' if labels else 'numbers'}:"
        f" {', '.join(names)}"
    )


def _learner(kind: str, labels: bool, seed: int) -> Any:
    if kind == "linear":
        return make_pipeline(
            nc.TableEncoder(standardize=True),
            LogisticRegression(max_iter=1000) if labels else Ridge(),
        )
    return (TreeClassifier if labels else TreeRegressor)(kind, random_state=seed)


def _score(name: str, learner: Any, seed: int) -> Any:
    kind, scaled, forest = (
        getattr(nc, name),
        nc.TableEncoder(standardize=True),
        _learner("forest", False, seed),
    )
    match name:
        case "SVMDistance":
            return kind(make_pipeline(scaled, LinearSVC(random_state=seed)))
        case "KNNDistance":
            return kind(k=3, transformer=scaled)
        case "KNNFraction" | "AbsErrorKNN" | "AvgErrorKNN":
            return kind(k=10, transformer=scaled)
        case "LOOClassNC" | "LOORegrNC" | "AbsErrorNormalized":
            return kind(learner, transformer=scaled)
        case "AbsErrorRF" | "ErrorModelNC":
            return kind(learner, forest)
        case "ExperimentalNC":
            return kind(forest)
        case "APS" | "RAPS" | "ScaledError":
            return kind(learner, random_state=seed)
        case "CQR" if getattr(learner, "kind", None) != "boosting":
            raise ValueError("CQR needs --learner boosting")
    return kind(learner)
