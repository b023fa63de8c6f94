"""The predictor that the options ask for, fitted or measured."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from .._common.arrays import Array
from .._common.status_line import working
from ..data import label_codes
from ..dated import DatedPredictor, orders_rows, outcomes_move
from ..evaluation import Evaluation, TooFewTimes, evaluate, evaluate_in_time_order
from ..learners import MOST_LABELS_TO_BOOST
from ..predictors import MondrianRule, Predictor
from ..recipes import DATED, Recipe, choose, choose_joint
from ..tables import Dataset, Notes
from ._estimates import around_estimates, limits_for_estimates, warn_if_in_other_units
from ._later_rows import time_name
from ._limits import GivenLimits, note_limits
from ._options import Training

_LARGEST_SEED = 2**32 - 1  # that scikit-learn takes
_CALIBRATION_SHARE = 0.25  # an inductive predictor's default
_FEWEST_OF_A_LABEL = 15  # expected calibration rows, which gives nine or more 96 times in 100
# Small categories may have vague sets, sooner than every label lose its promise in the large ones.
_MOST_SHARE_IN_SCARCE_CATEGORIES = 0.25


def build_predictor(data: Dataset, training: Training, notes: Notes) -> Predictor:
    """For `data.features`. It takes no account of time."""
    if not 0 <= training.seed <= _LARGEST_SEED:
        raise ValueError(f"--seed must lie between 0 and {_LARGEST_SEED}")
    if training.is_joint:
        return _joint_predictor(data, training, notes)
    recipe = choose(
        "classification" if data.is_classification else "regression",
        len(data.y),
        grouped=bool(training.group),
        method="inductive" if training.estimate or data.within else training.method,
        score=training.score,
        learner=training.learner,
    )
    limits = limits_of(data, training)
    rule = _mondrian_rule(data, training, recipe, notes)
    predictor = recipe.build(rule, training.seed, bounds=limits.bounds, integer=limits.integer)
    if data.within:
        predictor.set_params(conditional=list(data.within))
        _note_numbers_within(data, notes)
    if data.schema.estimates is not None:
        warn_if_in_other_units(data, notes)
        return around_estimates(predictor, recipe, data.schema.estimates, training, notes)
    if recipe.yields_to_many_labels and len(data.schema.labels or ()) > MOST_LABELS_TO_BOOST:
        notes.add(f"method: {recipe.method}, with the score {recipe.score} around trees")
        notes.add(
            f"with over {MOST_LABELS_TO_BOOST} labels to learn, extra trees take the place of"
            " boosting, which would be slow (--learner boosting keeps it; --learner linear is"
            " quick too, and may give smaller sets)"
        )
    else:
        notes.add(f"method: {recipe}")
    return predictor


def _note_numbers_within(data: Dataset, notes: Notes) -> None:
    """They may be codes, whose groups the user expects to be covered."""
    for column in data.schema.features:
        is_number_within = column.name in data.within and column.kind == "number"
        if is_number_within and _is_measured(data.X[column.name]):
            notes.add(
                f"--within {column.name!r} holds numbers, so the promise is along it, and not for"
                f" each value (--text {column.name!r} makes each a group)"
            )


def _joint_predictor(data: Dataset, training: Training, notes: Notes) -> Predictor:
    recipe = choose_joint(len(data.y), training.learner)
    notes.add(f"method: {recipe}")
    bounds = GivenLimits.of(training.limits, data.schema).bounds
    return recipe.build(random_state=training.seed, bounds=bounds)


def limits_of(data: Dataset, training: Training) -> GivenLimits:
    return limits_for_estimates(GivenLimits.of(training.limits, data.schema), data)


def _mondrian_rule(data: Dataset, training: Training, recipe: Recipe, notes: Notes) -> MondrianRule:
    """As `recommend` takes it. Any categories go to `fit`."""
    if data.is_by_label:
        return True
    if training.pooled or not data.is_classification:
        return False
    categories = {name: _groups_within(data.X[name]) for name in data.within}
    if data.by is not None:
        categories[str(training.by)] = data.by
    calibrated_share = _CALIBRATION_SHARE if recipe.method == "inductive" else 1
    for name, values in categories.items():
        # A label that is scarce in a category can never be ruled out there.
        counts = pd.crosstab(label_codes(np.asarray(values).astype(str)), label_codes(data.y))
        is_scarce = calibrated_share * counts.min(axis=1) < _FEWEST_OF_A_LABEL
        if counts[is_scarce].to_numpy().sum() > _MOST_SHARE_IN_SCARCE_CATEGORIES * len(data.y):
            notes.add(
                f"some label has too few rows to be calibrated apart by {name!r} as well, so labels"
                " are calibrated together in all rows, and a rare one may often be missed"
            )
            return False
    return None


def _groups_within(column: pd.Series) -> Array:
    """A column of measurements leaves all the rows in one group."""
    return np.zeros(len(column)) if _is_measured(column) else np.asarray(column.to_numpy())


def _is_measured(column: pd.Series) -> bool:
    """Two numbers alone, such as 0 and 1, mark two groups."""
    return bool(column.dtype.kind == "f" and column.nunique() > 2)


@working("Training")
def trained(data: Dataset, training: Training, notes: Notes) -> Predictor:
    """A dated predictor fits each of its parts only when new rows, or a model file, need it."""
    predictor = build_predictor(data, training, notes)
    if data.time is None:
        predictor.fit(data.features, data.named_outcomes, data.groups, by=data.by)
    else:
        dated = _dated(predictor, data, training)
        predictor = dated.fit_lazily(data.X, data.y, data.groups, by=data.by)
    note_limits(predictor.outcome_space, notes)
    return predictor


def suited_to_groups(data: Dataset, training: Training, alpha: float) -> Training:
    """Where too few groups would be held out to bound a region, all of them calibrate in turn."""
    if training.method is not None or training.estimate or training.is_joint or data.groups is None:
        return training
    n_groups = len(set(data.groups))
    n_needed = 1 / alpha - 1
    is_short = math.ceil(_CALIBRATION_SHARE * n_groups) < n_needed <= n_groups
    return replace(training, method="cross") if is_short else training


def evaluated(
    data: Dataset, training: Training, n_folds: int, levels: list[float], notes: Notes
) -> Evaluation:
    return evaluate(
        build_predictor(data, training, notes),
        data.features,
        data.named_outcomes,
        n_folds,
        levels,
        groups=data.groups,
        by=data.by,
        consonance="anchor",
        random_state=training.seed,
    )


def is_in_time_order(data: Dataset, training: Training) -> bool:
    if data.time is None:
        return False
    is_named = training.time != "auto"
    return is_named or orders_rows(data.X, data.time) or outcomes_move(data.X, data.y, data.time)


@working("Evaluating in time order")
def evaluated_in_time_order(
    data: Dataset, training: Training, levels: list[float], notes: Notes
) -> Evaluation | None:
    """None, with a note, if the table has too few times."""
    predictor = _dated(build_predictor(data, training, notes), data, training)
    try:
        return evaluate_in_time_order(
            predictor, data.X, data.y, levels, groups=data.groups, by=data.by, consonance="anchor"
        )
    except TooFewTimes as error:
        name = time_name(data.schema, data.time)
        notes.add(f"coverage of rows after the last {name!r} is not known: {error}")
        return None


def _dated(predictor: Predictor, data: Dataset, training: Training) -> DatedPredictor:
    limits = limits_of(data, training)
    # The forecaster has neither a score nor a learner, and always finds its own limits.
    lifts_limits = limits.low is None or limits.integer is False
    may_forecast = training.score is None and training.learner is None and not lifts_limits
    return DATED["classification" if data.is_classification else "regression"](
        predictor,
        data.time,
        guessed=training.time == "auto",
        time_is_feature=data.time_is_feature,
        forecast=may_forecast,
    )
