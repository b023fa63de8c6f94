"""The yardstick for a model: the smallest region that holds the outcomes, knowing only them."""

from __future__ import annotations

import math

import numpy as np
import pandas as pd

from ..._common.arrays import Array
from ..._common.sides import Side
from ...predictors import Classifier, Predictor
from ...ranking import exceeds, p_value
from .._later_rows import calibrated_part

_FEWEST_OUTCOMES = 10
_MOST_USUAL_LABELS = 5  # with more, the rarest is of no more interest than the next
_RARE = 2 / 3  # of an even share


def kept_outcomes(predictor: Predictor) -> Array | None:
    """Those that a saved model holds: all of a transductive one's, or those that calibrated."""
    inner = calibrated_part(predictor)
    if hasattr(inner, "y_"):
        return np.asarray(inner.y_)
    kept = getattr(inner, "kept_rows_", None)
    if kept is None:
        return None
    if isinstance(inner, Classifier):  # which keeps each label's position
        return np.asarray(inner.classes_[kept.y])
    return np.asarray(kept.y)


def rare_label(y: Array) -> object:
    """The label that a table of a few is likely to be about; None if none is rare."""
    shares = pd.Series(y, dtype=object).value_counts(normalize=True)
    if not 1 < len(shares) <= _MOST_USUAL_LABELS or shares.iloc[-1] > _RARE / len(shares):
        return None
    return shares.index[-1]


def n_to_hold(n_outcomes: int, alpha: float) -> int:
    """How many outcomes a region must hold; 0 if they are too few to bound one."""
    if n_outcomes < _FEWEST_OUTCOMES or exceeds(p_value(0, n_outcomes), alpha):
        return 0
    return max(math.ceil(round((1 - alpha) * n_outcomes, 6)), 1)


def plain_size(y: Array, alpha: float, side: Side | None) -> float | None:
    """The shortest interval's width; the bound on one side; or a box's volume."""
    count = n_to_hold(len(y), alpha)
    if not count:
        return None
    if y.ndim > 1:
        return _box_volume(y, count)
    ordered = np.sort(y)
    if side is not None:
        return float(ordered[count - 1 if side == "upper" else -count])
    return float(np.min(ordered[count - 1 :] - ordered[: len(y) - count + 1]))


def _box_volume(y: Array, count: int) -> float:
    """The box around the rows whose most extreme target is the least extreme."""
    ranks = pd.DataFrame(y).rank().to_numpy()
    extremity = np.abs(ranks - (len(y) + 1) / 2).max(axis=1)
    return float(np.ptp(y[np.argsort(extremity, kind="stable")[:count]], axis=0).prod())


def plain_set_size(y: Array | None, alpha: float, promised: list[object]) -> float | None:
    """Each label with a promise of its own must be in the set. Of the rest, the commonest are."""
    if y is None or len(y) < _FEWEST_OUTCOMES:
        return float(len(promised)) if promised else None
    counts = pd.Series(y, dtype=object).value_counts().drop(promised, errors="ignore")
    n_held_before = counts.cumsum() - counts
    return float(len(promised) + np.sum(n_held_before < (1 - alpha) * counts.sum()))
