"""The step-up rule of Benjamini and Hochberg (1995), on conformal p-values."""

from __future__ import annotations

import math
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from .._common.arrays import Array, Numbers
from .._common.messages import warn
from .._common.rounding import EPSILON, to_kept_digits
from ..ranking import check_alpha
from ._selection import Selection

# A p-value is a ratio of counts, and often equals its limit: 1/10 = 0.3 × 1/3. The two sides take
# four roundings of at most EPSILON / 2 in all, so this factor makes equal ratios compare as equal.
# At a rate of two decimals, unequal ones lie further apart while old rows × new rows < 10¹³.
_ROUNDING = 1 + 3 * EPSILON

_LEAST_USUAL_CHANCE = 0.05

_OF_EACH = {"label": " of each label outside the event", "category": " in each category"}


def check_fdr(fdr: float) -> float:
    """Refuse a false discovery rate that is not strictly between 0 and 1.

    Parameters
    ----------
    fdr : float
        The rate that was asked for.

    Returns
    -------
    float
        The same, as a plain float.
    """
    if isinstance(fdr, bool) or not isinstance(fdr, Real) or not 0 < fdr < 1:
        raise ValueError(
            f"fdr is the share of selected rows that may be wrong, such as 0.1, so it must be a"
            f" number between 0 and 1, not {fdr!r}"
        )
    return check_alpha(fdr)


def benjamini_hochberg(
    p_values: ArrayLike, fdr: float, n_calibration: Numbers, within: tuple[str, ...] = ()
) -> Selection:
    """Select the k smallest of m p-values, for the largest k whose last is at most fdr × k / m.

    If nothing is selected for want of calibration rows, a warning says how many are needed.

    Parameters
    ----------
    p_values : array-like of shape (n_samples,)
        Conformal p-values.
    fdr : float
        The limit on the false discovery rate.
    n_calibration : int or array of shape (n_samples,)
        How many calibration rows each was ranked among. None can be under 1 / (that + 1).
    within : tuple of {"label", "category"}, default=()
        What was ranked apart, for the warning.

    Returns
    -------
    Selection
        The rows that are selected.

    Examples
    --------
    >>> benjamini_hochberg([0.1, 0.1, 0.2, 0.4], fdr=0.3, n_calibration=9).mask
    array([ True,  True,  True, False])
    """
    fdr = check_fdr(fdr)
    p_values = np.asarray(p_values, dtype=float)
    if p_values.ndim != 1 or not np.all((p_values >= 0) & (p_values <= 1)):
        raise ValueError("p_values must be one number from 0 to 1 for each row, with no gaps")
    n_rows = len(p_values)
    rising = np.sort(p_values)
    passing = rising[_is_at_most(rising * n_rows, fdr * np.arange(1, n_rows + 1))]
    if len(passing):
        return Selection(p_values <= passing[-1], p_values, fdr)
    if n_rows:
        _warn_if_too_few(p_values, fdr, np.broadcast_to(n_calibration, n_rows), within)
    return Selection(np.zeros(n_rows, dtype=bool), p_values, fdr)


def _is_at_most(values: Numbers, limits: Numbers) -> Array:
    return np.asarray(values <= limits * _ROUNDING)


def _warn_if_too_few(
    p_values: Array, fdr: float, n_calibration: Array, within: tuple[str, ...]
) -> None:
    """Calibration rows are wanting if the least p-value that they allow held some row back."""
    floors = 1 / (n_calibration + 1)
    is_at_floor = _is_at_most(p_values, floors) & (n_calibration > 0)
    n_at_floor = int(is_at_floor.sum())
    n_rows = len(p_values)
    where = "".join(_OF_EACH[name] for name in within)
    if n_at_floor:
        have = int(n_calibration[is_at_floor].min())
        advice = "Calibrate on more rows, or allow a higher rate"
        if _chance_of_so_many(n_at_floor, n_rows, have) > _LEAST_USUAL_CHANCE:
            advice = (
                "But chance alone often gives that many rows this p-value, so more may not help"
            )
        warn(
            f"nothing is selected: {n_at_floor:,} of the {n_rows:,} rows got the least p-value that"
            f" {have:,} calibration rows allow, and selecting so few at a false discovery rate of"
            f" {fdr:g} needs at least {rows_to_select(n_at_floor, n_rows, fdr):,} calibration"
            f" rows{where}. {advice}"
        )
    elif not _is_at_most(floors.min(), fdr):
        warn(
            f"nothing can be selected with {int(n_calibration.max()):,} calibration rows: a false"
            f" discovery rate of {fdr:g} needs at least {rows_to_select(n_rows, n_rows, fdr):,}"
            f" calibration rows{where}. Calibrate on more rows, or allow a higher rate"
        )


def _chance_of_so_many(n_at_floor: int, n_rows: int, n_calibration: int) -> float:
    """That in a random order of the new and the calibration rows, the first so many are new."""
    n_left = n_rows - np.arange(n_at_floor)
    return float(np.prod(n_left / (n_left + n_calibration)))


def rows_to_select(n_selected: int, n_rows: int, fdr: float) -> int:
    """Count the calibration rows that it takes to select a few of many rows.

    Parameters
    ----------
    n_selected : int
        How many are to be selected.
    n_rows : int
        The number of new rows.
    fdr : float
        The limit on the false discovery rate.

    Returns
    -------
    int
        The least n with 1 / (n + 1) ≤ fdr × n_selected / n_rows.
    """
    # Not `rows_needed`, since that product is rounded: 0.3 × 1 / 3 falls just short of 1 / 10.
    return math.ceil(to_kept_digits(n_rows / (fdr * n_selected))) - 1
