"""Fitting a predictor without each fold, and measuring it on that fold."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from sklearn.base import clone

from .._common.arrays import Array, per_row
from .._common.messages import ConformalWarning, warn
from .._common.parallel import run_all
from .._common.protocols import FitParams, TableLike
from ..data import Fold, categories_of, positions, stacked, take_params, take_rows
from ..dated import DatedPredictor
from ..imprecise import Consonance, NumberSpace, OutcomeSpace
from ..predictors import Classifier, Predictor
from ..unlike import unchecked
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


class _FoldResult(NamedTuple):
    rows: pd.DataFrame
    space: OutcomeSpace
    warnings: list[str]  # ours, as text, since a worker's would not reach the caller


def evaluate_on_folds(
    predictor: Predictor, experiment: Experiment, folds: list[Fold], n_jobs: int | None
) -> Evaluation:
    results = run_all(partial(_run_fold, predictor, experiment), folds, n_jobs, "Evaluating")
    _warn_once_of_each_kind(message for result in results for message in result.warnings)
    rows = stacked([result.rows for result in results], ignore_index=True)
    spaces = [result.space for result in results]
    space = _common_space(predictor.outcome_space, spaces)
    return Evaluation(rows, space, len(experiment.y), promises_categories=True)


def _common_space(given: OutcomeSpace, of_folds: list[OutcomeSpace]) -> OutcomeSpace:
    """For numbers, it has the limits that every fold kept to."""
    if not isinstance(given, NumberSpace):
        return given
    spaces = [space for space in of_folds if isinstance(space, NumberSpace)]
    common = NumberSpace(
        min(space.low for space in spaces),
        max(space.high for space in spaces),
        all(space.is_whole for space in spaces),
    )
    return common if common == given.possible else replace(common, given=given.possible)


def _warn_once_of_each_kind(messages: Iterable[str]) -> None:
    """Folds warn alike but for their counts, which come after a colon."""
    last_of_kind = {message.split(":")[0]: message for message in messages}
    for message in last_of_kind.values():
        warn(message)


def _run_fold(predictor: Predictor, experiment: Experiment, fold: Fold) -> _FoldResult:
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
    return _FoldResult(table, model.outcome_space, messages)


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


@unchecked()
def _measured(model: Predictor, experiment: Experiment, held: Array) -> pd.DataFrame:
    X = take_rows(experiment.X, held)
    by = per_row(experiment.by, held)
    weights = per_row(experiment.weights, held)
    contour = model.predict_contour(
        X, consonance=experiment.consonance, by=by, weights=weights, delta=experiment.delta
    )
    has_probabilities = isinstance(model, Classifier) and model.has_probabilities
    lines = measured_rows(
        contour,
        experiment.y[held],
        experiment.levels,
        rows=held,
        categories=categories_of(model.mondrian, X, by, len(held)),
        prediction=model.point_prediction(X, contour),
        groups=per_row(experiment.groups, held),
        probabilities=model.label_probabilities(X) if has_probabilities else None,
    )
    if isinstance(model, Classifier) and model.pool_rare and model.mondrian is True:
        y = lines["y"].to_numpy()
        is_new = positions(model.classes_, y) < 0
        lines["rare_label"] = is_new | (positions(model.rare_labels_, y) >= 0)
    return lines
