"""Fitting a predictor without each fold, and measuring it on that fold."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from sklearn.base import clone

from .._common.arrays import Array, per_row
from .._common.messages import ConformalWarning, warn
from .._common.parallel import run_all
from .._common.protocols import FitParams, TableLike
from ..data import Fold, categories_of, stacked, take_params, take_rows
from ..dated import DatedPredictor
from ..imprecise import Consonance
from ..predictors import Predictor
from ._measure_contour import measured_rows
from ._results import Evaluation

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Experiment:
    """The checked data and options, which every predictor and fold shares."""

    X: TableLike
    y: Array
    groups: Array | None
    by: Array | None
    weights: Array | None
    levels: list[float]
    delta: float | None
    consonance: Consonance
    fit_params: FitParams


def evaluate_on_folds(
    predictor: Predictor, experiment: Experiment, folds: list[Fold], n_jobs: int | None
) -> Evaluation:
    results = run_all(partial(_run_fold, predictor, experiment), folds, n_jobs, "Evaluating")
    _warn_once_of_each_kind(message for _, messages in results for message in messages)
    rows = stacked([table for table, _ in results], ignore_index=True)
    return Evaluation(rows, predictor.outcome_space, len(experiment.y))


def _warn_once_of_each_kind(messages: Iterable[str]) -> None:
    """Folds warn alike but for their counts, which come after a colon."""
    last_of_kind = {message.split(":")[0]: message for message in messages}
    for message in last_of_kind.values():
        warn(message)


def _run_fold(
    predictor: Predictor, experiment: Experiment, fold: Fold
) -> tuple[pd.DataFrame, list[str]]:
    """The fold's lines, and our warnings as text, since a worker's would not reach the caller."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConformalWarning)
        model = _fitted_copy(predictor, experiment, fold.train)
        table = _measured(model, experiment, fold.held)
    messages = []
    for found in caught:
        if found.category is ConformalWarning:
            messages.append(str(found.message))
        else:
            warnings.warn_explicit(found.message, found.category, found.filename, found.lineno)
    return table, messages


def _fitted_copy(predictor: Predictor, experiment: Experiment, train: Array) -> Predictor:
    params = take_params(experiment.fit_params, train, len(experiment.y))
    if experiment.weights is not None:  # only an inductive predictor's `fit` has this argument
        params["weights"] = experiment.weights[train]
    unfitted = clone(predictor)
    is_dated = isinstance(unfitted, DatedPredictor)
    fit = unfitted.fit_lazily if is_dated else unfitted.fit
    model: Predictor = fit(
        take_rows(experiment.X, train),
        experiment.y[train],
        per_row(experiment.groups, train),
        by=per_row(experiment.by, train),
        **params,
    )
    return model


def _measured(model: Predictor, experiment: Experiment, held: Array) -> pd.DataFrame:
    X = take_rows(experiment.X, held)
    by = per_row(experiment.by, held)
    weights = per_row(experiment.weights, held)
    contour = model.predict_contour(
        X, consonance=experiment.consonance, by=by, weights=weights, delta=experiment.delta
    )
    return measured_rows(
        contour,
        experiment.y[held],
        experiment.levels,
        rows=held,
        categories=categories_of(model.mondrian, X, by, len(held)),
        prediction=model.point_prediction(X, contour),
        groups=per_row(experiment.groups, held),
    )
