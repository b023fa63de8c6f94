"""Training any detector, and reading from it how strange rows are."""

from __future__ import annotations

import numpy as np
from sklearn.base import clone
from sklearn.neighbors import LocalOutlierFactor

from .._common.arrays import Array
from .._common.parts import detached, parts_of
from .._common.protocols import FitParams, Learner, TableLike
from ..data import count_rows, is_sparse, take_rows
from ..learners import already_trained, call, is_precomputed
from ..ranking import calibration_keys, raised

_ROWS_SCORED_ALONE = 4  # to measure how far a score depends on its batch


def train_copy(detector: Learner, X: TableLike, seed: int, fit_params: FitParams) -> Learner:
    """A trained copy that can score new rows. Any part that has no seed gets this one."""
    own_copy = _for_new_rows(clone(detector, safe=False))
    if hasattr(own_copy, "get_params") and hasattr(own_copy, "set_params"):
        params = own_copy.get_params()
        unset = [name for name in params if name.endswith("random_state") and params[name] is None]
        own_copy.set_params(**dict.fromkeys(unset, seed))
    if not hasattr(own_copy, "fit"):
        raise TypeError(
            f"{type(detector).__name__} has no fit method; for a detector that is trained already,"
            " call calibrate(X) in place of fit"
        )
    own_copy.fit(X, **fit_params)
    return own_copy


def copy_of_trained(detector: Learner) -> Learner:
    return detector if is_precomputed(detector) else _for_new_rows(already_trained(detector))


def _for_new_rows(detector: Learner) -> Learner:
    """LocalOutlierFactor learns the same with ``novelty=False``, but then hides its scores."""
    detector = detached(detector)
    for part in parts_of(detector):
        if isinstance(part, LocalOutlierFactor):
            part.novelty = True
    return detector


def strangeness(detector: Learner, X: TableLike) -> Array:
    """One score for each row: the higher, the stranger."""
    n_samples = count_rows(X)
    if not n_samples:
        return np.empty(0)
    scores = _as_scores(X) if is_precomputed(detector) else _output(detector, X)
    if scores.shape not in ((n_samples,), (n_samples, 1)):
        raise ValueError(
            f"expected one score for each of the {n_samples:,} rows, not shape {scores.shape}"
        )
    if n_gaps := np.isnan(scores).sum():
        raise ValueError(f"the outlier score is NaN for {n_gaps:,} of {n_samples:,} rows")
    return scores.ravel()


def _as_scores(X: TableLike) -> Array:
    try:
        return np.asarray(X.toarray() if is_sparse(X) else X, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError('with "precomputed", X is one number for each row: its score') from error


def _output(detector: Learner, X: TableLike) -> Array:
    if hasattr(detector, "score_samples"):
        return -np.asarray(call(detector, "score_samples", X), dtype=np.float64)
    if not hasattr(detector, "decision_function"):
        raise TypeError(
            f"{type(detector).__name__} has neither score_samples nor decision_function, so it is"
            ' no outlier detector; for scores of your own, use "precomputed"'
        )
    values = np.asarray(call(detector, "decision_function", X), dtype=np.float64)
    # PyOD's detectors, known by this attribute, give outliers the higher values.
    is_rising = any("decision_scores_" in vars(part) for part in parts_of(detector))
    return values if is_rising else -values


def calibration_scores(detector: Learner, X: TableLike) -> Array:
    """The scores, each raised by as much as rounding could have lowered it, by the tie rule."""
    scores = strangeness(detector, X)
    if is_precomputed(detector):
        return calibration_keys(scores, np.abs(scores), noise=np.zeros(0), y=scores)
    rows = np.flatnonzero(np.isfinite(scores))[:_ROWS_SCORED_ALONE]
    alone = [strangeness(detector, take_rows(X, np.array([row])))[0] for row in rows]
    noise = np.abs(alone - scores[rows])
    return raised(calibration_keys(scores, np.abs(scores), noise, y=scores))
