"""What a predictor's trained scores say of some rows, and whether two such accounts agree.

They are scores, not p-values: a p-value can jump at the last digit, or hide a real change.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ..._common.arrays import Array
from ..._common.pairs import first_key
from ..._common.protocols import TableLike
from ...data import positions, take_rows
from ...imprecise import LabelSpace
from ...nonconformity import AdaptedLabelScore, Score, Summary, adapt
from ...outliers import OutlierDetector
from ...predictors import Predictor
from ...risk import RiskPredictor

# The models whose files check themselves.
Checkable: TypeAlias = Predictor | RiskPredictor | OutlierDetector

_MOST_FOLDS = 5  # all have the same learner, so a change in a library shows in the first few
# How far rounding may move a centre, as a share of its size. A single-precision model gets a few
# steps of its last digit, and any other some thousands, which is still far below a real change.
_SINGLE_ROUNDING = 16 * float(np.finfo(np.float32).eps)
_DOUBLE_ROUNDING = 1e-12


@dataclass(frozen=True)
class Outputs:
    """`centres` are point predictions, in the outcome's units or as positions among the labels."""

    centres: list[Array]
    scores: list[Array]

    def agree_with(self, found: Outputs, tolerance: float) -> bool:
        """`tolerance` is a share of the centres' range, and of the scores' size."""
        centres_agree = _all_close(self.centres, found.centres, _are_close_centres, tolerance)
        return centres_agree and _all_close(self.scores, found.scores, _are_close_scores, tolerance)


def outputs_on(predictor: Checkable, rows: Array) -> Outputs:
    """The outputs on these of the predictor's mock rows."""
    if predictor.mock_rows_ is None:
        raise ValueError("the predictor has no mock rows")
    X = take_rows(predictor.mock_rows_, rows)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # they would be about rows that the user never gave
        if isinstance(predictor, RiskPredictor):
            return Outputs(centres=[], scores=[predictor.model_scores(X)])
        if isinstance(predictor, OutlierDetector):
            return Outputs(centres=[], scores=[predictor.scores(X)])
        scores = predictor.trained_scores_[:_MOST_FOLDS]
        if not scores:  # an exact engine takes their place
            return Outputs(centres=[_predictions_as_numbers(predictor, X)], scores=[])
        return _outputs_of(scores, predictor, predictor.score_input(X))


def outputs_or_none(predictor: Checkable, rows: Array) -> Outputs | None:
    try:
        return outputs_on(predictor, rows)
    except Exception:  # a made-up row may be one that the user's learner refuses
        return None


def _predictions_as_numbers(predictor: Predictor, X: TableLike) -> Array:
    predictions = predictor.predict(X)
    if isinstance(predictor.outcome_space, LabelSpace):
        predictions = positions(predictor.classes_, predictions)
    return predictions.astype(float)


def _outputs_of(scores: Sequence[Score], predictor: Predictor, X: TableLike) -> Outputs:
    outputs = Outputs(centres=[], scores=[])
    for score in map(adapt, scores):
        if isinstance(score, AdaptedLabelScore):
            outputs.scores.append(score.label_scores(X, predictor.classes_))
        else:
            summary = score.summarise(X)
            outputs.centres.append(summary.best())
            outputs.scores.extend(_scales(summary))
    return outputs


def _scales(summary: Summary) -> list[Array]:
    """The score of a point above the centre, and how far below it the score is the same."""
    centre = summary.best()
    size = np.ptp(centre) or np.abs(centre).max()
    # The next power of 2, so that rounding in the centres leaves the step as it was.
    _, exponent = np.frexp(size)
    scores = summary.score(centre + 2.0**exponent)
    low, _ = summary.ends(first_key(scores))
    return [scores, centre - low]


def _all_close(
    saved: list[Array],
    found: list[Array],
    are_close: Callable[[Array, Array, float], bool],
    tolerance: float,
) -> bool:
    if [part.shape for part in saved] != [part.shape for part in found]:
        return False
    pairs = zip(saved, found, strict=True)
    return all(are_close(before, after, tolerance) for before, after in pairs)


def _are_close_centres(saved: Array, found: Array, tolerance: float) -> bool:
    """They may be large beside their differences, as dates are, so their range sets the scale."""
    with np.errstate(over="ignore"):
        is_single = np.array_equal(saved, saved.astype(np.float32))
    rounding = _SINGLE_ROUNDING if is_single else _DOUBLE_ROUNDING
    return np.allclose(found, saved, rtol=rounding, atol=tolerance * np.ptp(saved), equal_nan=True)


def _are_close_scores(saved: Array, found: Array, tolerance: float) -> bool:
    """A score near 0 may move by as much as a typical one."""
    sizes = np.abs(saved[np.isfinite(saved)])
    typical = np.median(sizes) if len(sizes) else 0.0
    return np.allclose(found, saved, rtol=tolerance, atol=tolerance * typical, equal_nan=True)
