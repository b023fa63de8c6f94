"""Reading y as labels or as numbers, and telling which it looks like."""

from __future__ import annotations

import numpy as np

from ..._common.arrays import Array
from ..._common.protocols import VectorLike
from ..._common.tasks import Task
from ..values._gaps import missing
from ..values._labels import as_labels, declared_order
from ..values._times import refuse_times

# Whole numbers are taken for labels if they are as few as the digits, and each keeps repeating.
_MOST_NUMBERED_LABELS = 10
_FEWEST_ROWS_PER_LABEL = 5


def check_label_outcomes(y: VectorLike | None, n_samples: int | None) -> Array:
    """y as a vector of labels, with no gaps."""
    labels = check_outcome_vector(y, n_samples)
    _refuse_infinite(labels)
    if labels.dtype.kind == "f" and (labels != np.round(labels)).any():
        raise ValueError("Unknown label type: y is continuous, so use a regressor")
    return labels


def check_numeric_outcomes(y: VectorLike | None, n_samples: int | None) -> Array:
    """y as a vector of finite floats."""
    refuse_times(as_labels(y), "y")
    values = check_outcome_vector(y, n_samples)
    try:
        numbers = values.astype(float)
    except ValueError as error:
        raise ValueError(f"a regressor needs numbers in y: {error}") from None
    _refuse_infinite(numbers)
    return numbers


def check_outcome_vector(y: VectorLike | None, n_samples: int | None) -> Array:
    """y as a vector with no gaps, whatever it holds."""
    if y is None:
        raise ValueError("this requires y to be passed, but the target y is None")
    values = as_labels(y)
    if values.ndim == 0 and n_samples == 1:
        values = values.reshape(1)
    if values.ndim != 1 or values.dtype.kind == "c":
        # For scikit-learn's own warning about a column, and its errors about anything else.
        from sklearn.utils import column_or_1d

        values = column_or_1d(values, warn=True)
    if n_samples is not None and len(values) != n_samples:
        raise ValueError(f"X has {n_samples} rows, but y has {len(values)}")
    n_missing = np.count_nonzero(missing(values))
    if n_missing:
        raise ValueError(
            f"y is missing (NaN) in {n_missing} of {len(values)} rows; leave those rows out"
        )
    if values.dtype == object and len(values) and not _has_text(values):
        return np.asarray(values.tolist())  # numbers held as objects get a numeric type
    return values


def _has_text(values: Array) -> bool:
    return any(isinstance(value, str) for value in values)


def _refuse_infinite(y: Array) -> None:
    n_infinite = np.count_nonzero(np.isinf(y)) if y.dtype.kind == "f" else 0
    if n_infinite:
        raise ValueError(f"y is infinite (inf) in {n_infinite} of {len(y)} rows")


def as_numbers(y: object) -> Array:
    """Outcomes or bounds to ask a contour about: floats of any shape, which may be infinite."""
    refuse_times(y, "the outcome or bound")
    values = np.asarray(y, dtype=float)
    n_missing = np.count_nonzero(np.isnan(values))
    if n_missing:
        raise ValueError(f"{n_missing} of the outcomes or bounds are missing (NaN)")
    return values


def infer_task(y: VectorLike) -> Task:
    """Text, declared categories, booleans and `are_numbered_labels` are labels."""
    values = as_labels(y).ravel()
    if values.dtype == object:
        values = as_labels(values[~missing(values)].tolist())
    if declared_order(y) is not None or values.dtype.kind == "b":
        return "classification"
    if values.dtype.kind in "iuf":
        are_labels = are_numbered_labels(values[np.isfinite(values)])
    else:
        are_labels = values.dtype.kind in "US" or _has_text(values)
        if are_labels:
            _refuse_numbers_as_text(values)
    return "classification" if are_labels else "regression"


def _refuse_numbers_as_text(texts: Array) -> None:
    """They may be prices that were never converted, or codes such as 02134."""
    try:
        numbers = texts.astype(float)
    except (TypeError, ValueError):
        return
    if len(np.unique(numbers)) > _MOST_NUMBERED_LABELS:
        raise ValueError(
            'y holds numbers written as text: pass task="regression" to predict a number, or '
            'task="classification" if they are codes'
        )


def are_numbered_labels(y: Array) -> bool:
    """Whether y is a few whole numbers that keep repeating."""
    if not (y % 1 == 0).all():
        return False
    most_labels = min(_MOST_NUMBERED_LABELS, len(y) / _FEWEST_ROWS_PER_LABEL)
    return 1 < len(np.unique(y)) <= most_labels
