"""Calling a trained model, whichever library made it, and checking what comes back."""

from __future__ import annotations

import importlib

import numpy as np
from numpy.typing import ArrayLike

from .._common.arrays import Array
from .._common.parts import library_of
from .._common.protocols import Learner, TableLike
from ..data import column_names, count_rows, listed, refuse_times, select_columns
from ._training import is_booster, is_precomputed, looks_untrained, not_trained

# Single-precision probabilities may stray this far outside [0, 1].
_PROBABILITY_SLACK = 1e-5


def predictions(model: Learner, X: TableLike) -> Array:
    """A regressor's output, as one finite number for each row."""
    values = model_output(X if is_precomputed(model) else call(model, "predict", X))
    n_samples = count_rows(X)
    if values.shape not in ((n_samples,), (n_samples, 1)):
        raise ValueError(f"expected one prediction for each row, but got shape {values.shape}")
    return values.reshape(-1)


def probabilities(model: Learner, X: TableLike, classes: Array, one_column: bool = False) -> Array:
    """A new table of rows × classes. With `one_column`, the model gives only the second class's."""
    table = probability_columns(model, X)
    n_columns = 1 if one_column else len(classes)
    if table.shape[1] != n_columns:
        raise ValueError(
            f"expected probabilities with one column for each of {listed(classes[-n_columns:])}, "
            f"but got shape {table.shape}"
        )
    return np.hstack([1 - table, table]) if one_column else table


def probability_columns(model: Learner, X: TableLike) -> Array:
    """The probabilities as the model gives them: rows × any number of columns."""
    output = X if is_precomputed(model) else _probabilities_from(model, X)
    try:
        table = np.array(output, dtype=float, ndmin=1)
    except ValueError as error:
        raise ValueError(f"expected probabilities from the model, but {error}") from None
    # NaN fails either comparison, so a table that passes both needs no other check of its values.
    least = table.min(initial=0)
    greatest = table.max(initial=0)
    if not (least >= -_PROBABILITY_SLACK and greatest <= 1 + _PROBABILITY_SLACK):
        _refuse_other_scales(table)
        _refuse_gaps(table)
    n_samples = count_rows(X)
    is_one_row_or_column = table.ndim == 1 and n_samples in (1, len(table))
    if is_one_row_or_column:
        table = table.reshape(n_samples, -1)
    if table.ndim != 2 or len(table) != n_samples:
        raise ValueError(
            f"expected probabilities for {n_samples} rows, but got shape {table.shape}"
        )
    return table


def model_output(output: ArrayLike | TableLike) -> Array:
    """As finite floats. It is a copy, so that a contour never changes with the caller's array."""
    if not (isinstance(output, np.ndarray) and output.dtype.kind == "f"):
        refuse_times(output, "the model's output")
    values = np.array(output, dtype=float, ndmin=1)
    _refuse_gaps(values)
    return values


def decision_table(values: Array, n_labels: int) -> Array:
    """The output of a ``decision_function`` as rows × labels. Two labels give only one column."""
    if values.ndim == 1:
        values = np.column_stack([-values, values])
    if values.shape[1] != n_labels:
        raise ValueError(
            f"decision_function gives {values.shape[1]} columns for {n_labels} labels;"
            ' set decision_function_shape="ovr"'
        )
    return values


def call(model: Learner, method: str, X: TableLike, **options: object) -> ArrayLike:
    """``model.method(X, **options)``, with X in the form that the model takes."""
    if not isinstance(X, np.ndarray):  # which has no names to go by
        X = _in_order_of_training(model, X)
    if is_booster(model) and library_of(model) == "xgboost":
        X = importlib.import_module("xgboost").DMatrix(X, enable_categorical=True)
    try:
        output: ArrayLike = getattr(model, method)(X, **options)
    except Exception as error:
        if looks_untrained(model):
            raise not_trained(model) from error
        raise
    return output


def _probabilities_from(model: Learner, X: TableLike) -> object:
    if hasattr(model, "predict_proba"):
        return call(model, "predict_proba", X)
    if is_booster(model) and library_of(model) == "catboost":
        return call(model, "predict", X, prediction_type="Probability")
    # The `predict` of a classifier in scikit-learn's style gives labels, even if they are 0 and 1.
    if hasattr(model, "classes_") or not hasattr(model, "predict"):
        raise TypeError(
            f"{type(model).__name__} has no predict_proba; wrap it in CalibratedClassifierCV, "
            "or use SVMDistance"
        )
    return call(model, "predict", X)


def _in_order_of_training(model: Learner, X: TableLike) -> TableLike:
    """LightGBM and statsmodels take a frame's columns by position, whatever their names."""
    wanted = [_without_spaces(name) for name in _positional_columns(model)]
    if not wanted:
        return X
    given = {_without_spaces(name): name for name in column_names(X) or []}
    is_in_order = wanted == list(given)
    has_other_columns = sorted(wanted) != sorted(given)
    if is_in_order or has_other_columns:
        return X
    return select_columns(X, [given[name] for name in wanted])


def _positional_columns(model: Learner) -> list[str]:
    """The names of the columns that such a model was trained on; none for any other model."""
    library = library_of(model)
    if library == "lightgbm":
        booster: object = model if is_booster(model) else getattr(model, "booster_", None)
        return list(booster.feature_name()) if hasattr(booster, "feature_name") else []
    if library == "statsmodels":
        specification = getattr(model, "model", None)
        return getattr(specification, "exog_names", None) or []
    return []


def _without_spaces(name: object) -> str:
    """A name as LightGBM writes it."""
    return str(name).replace(" ", "_")


def _refuse_other_scales(table: Array) -> None:
    is_any_below = (table < -_PROBABILITY_SLACK).any()
    is_any_above = (table > 1 + _PROBABILITY_SLACK).any()
    if not (is_any_below or is_any_above):
        return
    if (table[~np.isnan(table)] <= 0).all():
        remedy = "if they are log-probabilities, take np.exp of them; if logits, softmax"
    else:
        remedy = "if they are logits, apply scipy.special.softmax (expit for one column)"
    if not is_any_below:
        remedy += "; if percentages, divide by 100; if labels, give their probabilities instead"
    raise ValueError(
        f"expected probabilities between 0 and 1, but they run from {np.nanmin(table):.3g} to "
        f"{np.nanmax(table):.3g}: {remedy}"
    )


def _refuse_gaps(values: Array) -> None:
    is_finite = np.isfinite(values)
    if np.count_nonzero(is_finite) < values.size:
        n_bad = np.count_nonzero(~is_finite.reshape(len(values), -1).all(axis=1))
        raise ValueError(f"the model's output is NaN or infinite for {n_bad} of {len(values)} rows")
