"""An `Evaluation` of any contour."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from .._common.arrays import Array
from .._common.protocols import VectorLike
from ..data import frame, group_codes, one_per_row, stacked
from ..imprecise import (
    Contour,
    JointContour,
    LabelContour,
    LabelRegion,
    NumericContour,
    NumericRegion,
    by_label,
)
from ..ranking import Levels
from ._checks import check_contour, check_outcomes, levels_to_measure
from ._results import Evaluation
from ._row_measures import (
    false_p_values,
    has_too_few_rows,
    probability_columns,
    short_labels,
    stratum_columns,
    true_p_values,
)

if TYPE_CHECKING:
    import pandas as pd


def measure(
    contour: Contour,
    y: VectorLike,
    alpha: Levels = 0.1,
    *,
    prediction: VectorLike | None = None,
    groups: VectorLike | None = None,
    categories: VectorLike | None = None,
    probabilities: ArrayLike | None = None,
) -> Evaluation:
    """Measure how often a contour's regions hold the outcomes, and how large they are.

    Nothing is fitted, so this suits a test set, or rows whose outcomes have since come in. They
    must not be rows that the predictor trained or calibrated on.

    Parameters
    ----------
    contour : NumericContour or LabelContour
        What `predict_contour` gave for the rows. A single contour stands for every row.
    y : array-like of shape (n_samples,)
        Their outcomes, with no gaps. A label that the contour lacks is covered only by a set that
        ``includes_unseen``.
    alpha : float or sequence of float, default=0.1
        The miss rate, or several.
    prediction : array-like of shape (n_samples,), optional
        The point predictions, for their accuracy. By default, the most plausible outcomes.
    groups : array-like of shape (n_samples,), optional
        Repeated subjects, each of which then counts equally toward coverage.
    categories : array-like of shape (n_samples,), optional
        Each row's category, for `Evaluation.coverage_by`.
    probabilities : array-like of shape (n_samples, n_labels), optional
        For labels: any model's probabilities, such as a predictor's ``label_probabilities(X)``, for
        their log loss, Brier score and reliability.

    Returns
    -------
    Evaluation
        It prints as a table.

    See Also
    --------
    evaluate : Fits and measures a predictor, fold by fold.

    Examples
    --------
    >>> import consonant as cn
    >>> model = cn.InductiveRegressor("precomputed").calibrate([0] * 19, range(1, 20))
    >>> result = measure(model.predict_contour([100, 200]), [105, 215], alpha=[0.1, 0.5])
    >>> result.to_frame()[["coverage", "mean_size"]]
           coverage  mean_size
    alpha
    0.1         1.0       36.0
    0.5         0.5       20.0
    """
    check_contour(contour)
    outcomes = check_outcomes(contour, y)
    levels = levels_to_measure(alpha)
    n_samples = len(outcomes)
    if prediction is None:
        prediction = np.broadcast_to(_most_plausible(contour), outcomes.shape)
    if outcomes.ndim == 1:
        prediction = one_per_row(prediction, n_samples, "prediction")
    lines = measured_rows(
        contour,
        outcomes,
        levels,
        rows=np.arange(n_samples),
        prediction=np.asarray(prediction),
        groups=group_codes(groups, n_samples),
        categories=None if categories is None else one_per_row(categories, n_samples, "categories"),
        probabilities=_checked_probabilities(contour, probabilities, n_samples),
    )
    return Evaluation(lines, contour.outcome_space, n_samples)


def _checked_probabilities(
    contour: Contour, probabilities: ArrayLike | None, n_samples: int
) -> Array | None:
    if probabilities is None:
        return None
    if not isinstance(contour, LabelContour):
        raise TypeError("probabilities= is for labels; a distribution of numbers has crps(y)")
    table = by_label(probabilities, contour.labels, "probabilities")
    if len(np.atleast_2d(table)) != n_samples or not ((table >= 0) & (table <= 1)).all():
        raise ValueError(f"probabilities needs {n_samples} rows of numbers between 0 and 1")
    return np.atleast_2d(table)


def _most_plausible(contour: Contour) -> Array:
    if isinstance(contour, LabelContour):
        if contour.prediction is not None:
            return contour.prediction
        return np.asarray(contour.labels[contour.p_values.argmax(axis=-1)])
    assert isinstance(contour, NumericContour | JointContour)
    return np.asarray(contour.best)


def measured_rows(
    contour: Contour,
    y: Array,
    levels: list[float],
    *,
    rows: Array,
    prediction: Array,
    groups: Array | None,
    categories: Array | None,
    probabilities: Array | None = None,
) -> pd.DataFrame:
    """The table that is `Evaluation.rows`. `rows` are these rows' positions in the data."""
    at_every_level = {"row": rows, "unit": rows if groups is None else groups}
    if y.ndim == 1:
        at_every_level |= {"y": y, "prediction": prediction}
    if categories is not None:
        at_every_level["category"] = categories
    at_every_level["p_value"] = true_p_values(contour, y)
    at_every_level |= stratum_columns(contour, y)
    if isinstance(contour, LabelContour):
        at_every_level["false_p_value"] = false_p_values(contour, y)
        if probabilities is not None:
            at_every_level |= probability_columns(contour, probabilities, y)
    tables = [
        frame({"alpha": float(level), **at_every_level, **_region_columns(contour, y, level)})
        for level in levels
    ]
    return stacked(tables, ignore_index=True)


def _region_columns(contour: Contour, y: Array, alpha: float) -> dict[str, object]:
    region = contour.region(alpha)
    columns: dict[str, object] = {
        "covered": region.contains(y),
        "size": region.size,
        "empty": region.is_empty,
        "too_few_rows": np.broadcast_to(has_too_few_rows(contour, region, alpha), len(y)),
    }
    if isinstance(contour, LabelContour) and isinstance(region, LabelRegion):
        columns["includes_unseen"] = region.includes_unseen
        columns["short_labels"] = np.broadcast_to(short_labels(contour, alpha).sum(axis=1), len(y))
    if isinstance(region, NumericRegion):
        columns["low"] = region.low
        columns["high"] = region.high
    return columns
