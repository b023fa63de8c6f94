"""Measures that put one number on a contour. Each is also a column of `Evaluation.to_frame`."""

from __future__ import annotations

import numpy as np

from .._common.protocols import VectorLike
from ..imprecise import Contour, LabelContour, NumericContour
from ..ranking import check_alpha
from ._checks import check_contour, check_outcomes
from ._row_measures import false_p_values, interval_scores


def coverage(contour: Contour, y: VectorLike, alpha: float = 0.1) -> float:
    """Find the share of the outcomes that lie in their regions.

    On new rows it should be 1 − alpha or more, give or take chance. More is not better, since the
    whole space covers everything.

    Parameters
    ----------
    contour : NumericContour or LabelContour
        What `predict_contour` gave for the rows. A single contour stands for every row.
    y : array-like of shape (n_samples,)
        Their outcomes, with no gaps. A label that the contour lacks is covered only by a set that
        ``includes_unseen``.
    alpha : float, default=0.1
        The miss rate that the regions are made for.

    Returns
    -------
    float
        Between 0 and 1.

    See Also
    --------
    measure : Every measure at once, with a confidence interval for this one.

    Examples
    --------
    >>> import consonant as cn
    >>> model = cn.InductiveRegressor("precomputed").calibrate([0] * 19, range(1, 20))
    >>> contour = model.predict_contour([100, 200])  # 90% regions of [82, 118] and [182, 218]
    >>> coverage(contour, [105, 220])
    0.5
    """
    check_contour(contour)
    outcomes = check_outcomes(contour, y)
    return float(np.mean(contour.region(alpha).contains(outcomes)))


def mean_size(contour: Contour, alpha: float = 0.1) -> float:
    """Find the regions' mean length, or their mean number of labels or whole numbers.

    Among predictors that keep their promise, smaller is better.

    Parameters
    ----------
    contour : NumericContour or LabelContour
        What `predict_contour` gave for the rows, or a single contour.
    alpha : float, default=0.1
        The miss rate that the regions are made for.

    Returns
    -------
    float
        Infinite if any region is unbounded.

    Examples
    --------
    >>> contour = LabelContour([[1.0, 0.3, 0.05], [0.02, 1.0, 0.04]], ["A", "B", "C"])
    >>> mean_size(contour)  # of {A, B} and {B}
    1.5
    """
    check_contour(contour)
    return float(np.mean(contour.region(alpha).size))


def interval_score(contour: Contour, y: VectorLike, alpha: float = 0.1) -> float:
    """Rate intervals by their width and their misses together; smaller is better.

    This is the Winkler score: an interval's width, plus 2 / alpha times the distance by which it
    misses, averaged over the rows. On average it is least for the interval between the true
    alpha / 2 and 1 − alpha / 2 quantiles, so it rewards widths that suit each row.

    Parameters
    ----------
    contour : NumericContour
        What `predict_contour` gave for the rows. A single contour stands for every row.
    y : array-like of shape (n_samples,)
        Their outcomes, with no gaps.
    alpha : float, default=0.1
        The miss rate that the regions are made for.

    Returns
    -------
    float
        In the units of y. A region with holes counts from its lowest point to its highest, and
        the width is their difference for whole numbers too. The score is infinite if any region is
        unbounded, and NaN if any is empty.

    Raises
    ------
    TypeError
        If the contour is of labels.

    Examples
    --------
    >>> import consonant as cn
    >>> model = cn.InductiveRegressor("precomputed").calibrate([0] * 19, range(1, 20))
    >>> contour = model.predict_contour([100, 200])  # 90% regions of [82, 118] and [182, 218]
    >>> interval_score(contour, [105, 220])  # the mean of 36 and 36 + 20 × 2
    56.0
    """
    check_contour(contour)
    if not isinstance(contour, NumericContour):
        raise TypeError(
            "interval_score is for numbers, of one target; else use mean_size or false_p_value"
        )
    outcomes = check_outcomes(contour, y)
    level = check_alpha(alpha)
    region = contour.region(level)
    return float(interval_scores(region.low, region.high, outcomes, level).mean())


def false_p_value(contour: Contour, y: VectorLike) -> float:
    """Find the mean p-value of the wrong labels; smaller is better.

    A label is in the set at every level below its p-value. So this is the share of the wrong
    labels that a set holds, averaged over all levels, and it needs no alpha. The p-values are the
    raw ones, before any consonance repair.

    Parameters
    ----------
    contour : LabelContour
        What `predict_contour` gave for the rows. A single contour stands for every row.
    y : array-like of shape (n_samples,)
        Their labels, with no gaps. For one that the contour lacks, every label is wrong.

    Returns
    -------
    float
        Between 0 and 1.

    Raises
    ------
    TypeError
        If the contour is of numbers.

    Examples
    --------
    >>> contour = LabelContour([[1.0, 0.5, 0.25], [0.0, 1.0, 0.25]], ["A", "B", "C"])
    >>> false_p_value(contour, ["A", "B"])
    0.25
    """
    check_contour(contour)
    if not isinstance(contour, LabelContour):
        raise TypeError("false_p_value is for labels; for numbers use interval_score or mean_size")
    outcomes = check_outcomes(contour, y)
    return float(false_p_values(contour, outcomes).mean())
