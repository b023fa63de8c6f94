"""Summaries in a form that a predictor may keep: numbers of their own, and no features."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .._common.arrays import Array
from ._rising_scale import RisingScale
from ._transformed import Rescaled
from .summaries import Band, Ladder, Paired, QuantileBand, Summary, Valley

# By their names in the model file's format.
SUMMARY_PARTS: dict[str, type] = {
    "Band": Band,
    "Ladder": Ladder,
    "PairedSummary": Paired,
    "QuantileBand": QuantileBand,
    "RescaledSummary": Rescaled,
    "RisingScale": RisingScale,
    "Valley": Valley,
}


def keepable(summary: Summary, n_samples: int) -> Summary:
    """Give a summary that holds no features, and that a model file can store.

    Parameters
    ----------
    summary : Summary
        From any score for numbers.
    n_samples : int
        How many rows it has.

    Returns
    -------
    Summary
        The same score, if the summary is of a built-in kind. Otherwise the `Band` with the same
        best outcome, least score, and interval one unit above that. For an error over a scale,
        that is the same score too.

    Examples
    --------
    >>> keepable(Band.around(np.array([10.0])), 1).ends(2.0)
    (array([8.]), array([12.]))
    """
    if type(summary) is Paired:
        return Paired(keepable(summary.first, n_samples), keepable(summary.second, n_samples))
    if type(summary) is Rescaled:
        return replace(summary, inner=keepable(summary.inner, n_samples))
    if type(summary) is Ladder:
        return replace(summary, raised=())
    if type(summary) in (Band, QuantileBand, Valley):
        return summary.take(np.arange(n_samples))  # a copy, since a centre may be a view of X
    return _nearest_band(summary)


def is_kept_whole(summary: Summary) -> bool:
    """Tell whether calibration rows can be scored again from what `keepable` gives.

    Parameters
    ----------
    summary : Summary
        From any score for numbers.

    Returns
    -------
    bool
        False if it is kept as the nearest band, or raises some calibration rows' scores.
    """
    if type(summary) is Paired:
        return is_kept_whole(summary.first) and is_kept_whole(summary.second)
    if type(summary) is Rescaled:
        return is_kept_whole(summary.inner)
    if type(summary) is Ladder:
        return not summary.raised
    return type(summary) in (Band, QuantileBand, Valley)


def _nearest_band(summary: Summary) -> Band:
    best = np.array(summary.best(), dtype=float)
    least = np.nan_to_num(summary.score(best), posinf=0.0, neginf=0.0)
    low, high = summary.ends(least + 1)
    below = best - low
    above = high - best
    # A side with no end, as a one-sided score has, takes the other side's scale.
    scale_below = _usable_or(below, _usable_or(above, np.ones(1)))
    scale_above = _usable_or(above, scale_below)
    return Band(best, best, scale_below, scale_above, least)


def _usable_or(scales: Array, others: Array) -> Array:
    return np.where(np.isfinite(scales) & (scales > 0), scales, others)
