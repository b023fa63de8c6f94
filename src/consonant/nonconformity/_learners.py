"""Training and calling the user's learners."""

import re
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.utils.validation import check_is_fitted

from .._common.arrays import Array
from .._common.labels import as_labels, distinct, listed
from .._common.rows import column_names, count_rows


class OneLabel(BaseEstimator):  # type: ignore[misc]
    """What any classifier should learn from rows that all have one label."""

    def fit(self, X: Any, y: Array) -> Self:
        self.classes_ = y[:1]
        return self

    def predict_proba(self, X: Any) -> Array:
        return np.ones((count_rows(X), 1))


def is_precomputed(learner: Any) -> bool:
    if isinstance(learner, str) and learner != "precomputed":
        raise ValueError(f'expected an estimator or "precomputed", not {learner!r}')
    return isinstance(learner, str)


def train(learner: Any, X: Any, y: Array, **fit_params: Any) -> Any:
    """A fitted copy of the learner."""
    if is_precomputed(learner):
        return learner
    if not hasattr(learner, "fit"):
        raise TypeError(
            f"{type(learner).__name__} has no fit method; "
            "for a model that is trained already, call calibrate(X, y) in place of fit"
        )
    model = clone(learner, safe=False)
    model.fit(X, y, **fit_params)
    return model


def train_classifier(learner: Any, X: Any, y: Array, **fit_params: Any) -> Any:
    """As `train`, and rows of one label, which many learners refuse, predict that label."""
    if hasattr(learner, "fit") and not isinstance(learner, FrozenEstimator) and (y == y[0]).all():
        return OneLabel().fit(X, y)
    return train(learner, X, y, **fit_params)


def already_trained(learner: Any) -> Any:
    """The learner itself, for `calibrate` without `fit`."""
    if hasattr(learner, "__sklearn_tags__"):
        try:
            check_is_fitted(learner)
        except NotFittedError:
            raise NotFittedError(
                f"{type(learner).__name__} is not trained: call fit(X, y) first, "
                "or pass a trained model"
            ) from None
    return learner


def predictions(model: Any, X: Any) -> Array:
    """One finite number a row."""
    values = model_output(X if is_precomputed(model) else model.predict(X))
    if values.shape not in ((count_rows(X),), (count_rows(X), 1)):
        raise ValueError(f"expected one prediction for each row, but got shape {values.shape}")
    return values.reshape(-1)


def probabilities(model: Any, X: Any, classes: Array) -> Array:
    """Rows × classes."""
    if not (is_precomputed(model) or hasattr(model, "predict_proba")):
        raise TypeError(
            f"{type(model).__name__} has no predict_proba; wrap it in CalibratedClassifierCV, "
            "or use SVMDistance"
        )
    table = model_output(X if is_precomputed(model) else model.predict_proba(X))
    if table.ndim != 2 or table.shape[1] != len(classes):
        raise ValueError(
            f"expected probabilities with one column for each of {listed(classes)}, "
            f"but got shape {table.shape}"
        )
    return table


def model_output(output: Any) -> Array:
    # A copy, so that a contour never changes with the caller's array.
    values = np.array(output, dtype=float, ndmin=1)
    if not np.isfinite(values).all():
        rows = np.count_nonzero(~np.isfinite(values).reshape(len(values), -1).all(axis=1))
        raise ValueError(f"the model's output is NaN or infinite for {rows} of {len(values)} rows")
    return values


def name_columns(model: Any, X: Any, y: Array, classes: Any) -> Array:
    """The label of each column of a model's probabilities."""
    if hasattr(model, "classes_"):
        return as_labels(model.classes_)
    seen = distinct(y)
    names = column_names(X) if is_precomputed(model) else None
    if classes is not None and len(distinct(classes)) < len(classes):
        raise ValueError(f"classes= repeats a label: {listed(classes)}")
    if names is not None:
        known = (seen if classes is None else distinct(seen, classes)).tolist()
        texts = any(isinstance(label, str) for label in known)
        # Polars and CSV files can only spell the label 10 as "10".
        meant = [str(name) if texts else _as_number(name) for name in names]
        labels = dict(zip(known, known, strict=True))
        unnamed = names == [*range(len(names))] and not set(known) <= set(meant)
        if not unnamed and set(meant) & set(known):
            return as_labels([labels.get(name, name) for name in meant])
        if not unnamed and classes is None:
            raise ValueError(
                f"the columns {listed(names)} are not the labels {listed(known)}: rename them, "
                "or give each column's label with classes="
            )
    if classes is not None:
        return as_labels(classes)
    shape = np.shape(X if is_precomputed(model) else model.predict_proba(X))
    if len(shape) != 2 or shape[1] != len(seen):
        raise ValueError(
            f"the probabilities have shape {shape}, but y holds {len(seen)} labels; "
            "give one column a label, and name the columns with classes="
        )
    return seen


def _as_number(name: Any) -> Any:
    text = str(name).lower()
    if text in ("true", "false"):
        return text == "true"
    return int(text.split(".")[0]) if re.fullmatch(r"-?\d+(\.0*)?", text) else name


def positive(divisor: Array, unit: float) -> Array:
    """Keep a divisor above zero by an amount that follows the target's units."""
    return np.maximum(divisor, 1e-6 * unit)


def unit_of(y: Array) -> float:
    """A typical size for errors in y. Sorted, so that row order cannot change its last digit."""
    y = np.sort(y)
    return float(y.std() if y[0] < y[-1] else abs(y[0]) or 1.0)
