"""Each row's part in a measure, for the public functions and `Evaluation` alike."""

from __future__ import annotations

import numpy as np

from .._common.arrays import Array, Numbers
from .._common.rounding import EPSILON
from .._common.sides import Side
from ..data import positions
from ..imprecise import Contour, JointContour, LabelContour, NumericContour, NumericRegion, Region
from ..ranking import exceeds


def interval_scores(low: Numbers, high: Numbers, y: Array, alpha: float) -> Array:
    """The width, plus 2 / alpha times the distance by which y is missed."""
    if alpha == 0:
        return np.full(len(y), np.inf)
    miss = np.maximum(np.maximum(low - y, y - high), 0)
    return np.asarray(high - low + 2 * miss / alpha)


def has_too_few_rows(
    contour: Contour, region: Region, alpha: float, side: Side | None = None
) -> Array:
    """Find the rows whose region has too little data behind it to be bounded.

    Parameters
    ----------
    contour : NumericContour or LabelContour
        A batch, or a single row, which counts as a batch of one.
    region : NumericRegion or LabelRegion
        Its region at this level.
    alpha : float
        The miss rate.
    side : {"upper", "lower"}, optional
        That of a one-sided contour, whose other end is open anyway.

    Returns
    -------
    bool array of shape (n_samples,)
        True where an interval is infinite, or where no outcome could have been ruled out.
    """
    if isinstance(contour, LabelContour):
        return np.asarray(short_labels(contour, alpha).all(axis=1))
    extent = region.size
    if side is not None and isinstance(region, NumericRegion):
        extent = region.high if side == "upper" else region.low
    return np.atleast_1d(exceeds(contour.floor.value, alpha) | np.isinf(extent))


def short_labels(contour: LabelContour, alpha: float) -> Array:
    """Rows × labels: whether the label has too few rows to be ruled out, however it scores."""
    shape = (contour.n_samples, len(contour.labels))
    return np.broadcast_to(exceeds(contour.floor.value, alpha), shape)


def true_p_values(contour: Contour, y: Array) -> Array:
    """The raw p-value of each outcome. A label that the contour lacks gets that of any new one."""
    if isinstance(contour, LabelContour):
        is_true = _is_true_label(contour, y)
        return np.where(is_true.any(axis=1), _sum_of_p_values(contour, is_true), contour.unseen)
    if isinstance(contour, JointContour):
        return np.asarray(contour(y))
    assert isinstance(contour, NumericContour)
    outcomes_by_row = y[None, :] if contour.is_single else y[:, None]
    return contour.transducer.at(outcomes_by_row).ravel()


def stratum_columns(contour: Contour, y: Array) -> dict[str, Array]:
    """How each outcome was ranked.

    ``step`` is 1 / (n + 1), for the n calibration rows of its stratum. ``label_apart``, if labels
    are calibrated apart, is whether its own has a stratum to itself.
    """
    step = contour.floor.step
    if not isinstance(contour, LabelContour):
        return {"step": np.broadcast_to(step, len(y))}
    codes = positions(contour.labels, y)
    steps = np.broadcast_to(step, (len(y), len(contour.labels)))
    # A label never seen is ranked among the rows of every label, which the largest stratum nears.
    columns = {"step": np.where(codes >= 0, steps[np.arange(len(y)), codes], steps.min(axis=1))}
    if contour.pooled_labels is not None:
        columns["label_apart"] = (codes >= 0) & (positions(contour.pooled_labels, y) < 0)
    return columns


def false_p_values(contour: LabelContour, y: Array) -> Array:
    """For each outcome, the mean raw p-value of the other labels; 0 if there are none."""
    is_false = ~_is_true_label(contour, y)
    n_false = is_false.sum(axis=1)
    return np.asarray(_sum_of_p_values(contour, is_false) / np.maximum(n_false, 1))


def probability_columns(contour: LabelContour, table: Array, y: Array) -> dict[str, Array]:
    """From rows × labels of probabilities. A label that was never seen gets its plausibility."""
    is_true = _is_true_label(contour, y)
    is_known = is_true.any(axis=1)
    of_truth = np.where(is_known, (table * is_true).sum(axis=1), contour.unseen)
    # A label that was never seen has no column: it counts as given 0, which is an error of 1.
    squared_error = ((table - is_true) ** 2).sum(axis=1) + ~is_known
    # Of two labels the second is rated, and the Brier score counts its error alone, which is half.
    has_two_labels = table.shape[1] == 2
    rated = np.ones(len(y), dtype=np.intp) if has_two_labels else table.argmax(axis=1)
    rows = np.arange(len(y))
    return {
        "log_loss": -np.log(np.maximum(of_truth, EPSILON)),
        "brier_score": squared_error / 2 if has_two_labels else squared_error,
        "rated": contour.labels[rated],
        "probability": table[rows, rated],
        "happened": is_true[rows, rated],
    }


def _is_true_label(contour: LabelContour, y: Array) -> Array:
    """Outcomes × labels."""
    return np.asarray(positions(contour.labels, y)[:, None] == np.arange(len(contour.labels)))


def _sum_of_p_values(contour: LabelContour, is_counted: Array) -> Array:
    return np.asarray((contour.p_values * is_counted).sum(axis=1))
