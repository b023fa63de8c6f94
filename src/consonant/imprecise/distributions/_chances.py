"""One probability for an event on numbers, from a distribution function."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..._common.arrays import Array, just_above, just_below
from ..._common.intervals import Intervals
from ..contours._limited import Limited
from ..contours._numbers import NumericContour
from ..outcomes._events import EventLike, as_event


def chance_of(pieces: Intervals, cdf: Callable[[Array], Array]) -> Array:
    """`cdf` gives each row's P(Y ≤ t). It is asked only about finite thresholds."""

    def up_to(thresholds: Array) -> Array:
        is_finite = np.isfinite(thresholds)
        beyond = np.asarray(thresholds > 0, dtype=float)  # and 0 at both ends of any padding
        if not is_finite.any():
            return beyond
        return np.where(is_finite, cdf(np.where(is_finite, thresholds, 0.0)), beyond)

    chances = np.zeros(len(pieces))
    for low, high in zip(pieces.low.T, pieces.high.T, strict=True):
        chances += up_to(high) - up_to(just_below(low))
    return np.clip(chances, 0, 1)


def from_equal_tails(contour: NumericContour, event: EventLike) -> Array:
    """Estimate an event's probability, taking each region to miss as often above as below.

    An outcome of plausibility π is at the end of the region that misses π of the time, so π / 2
    lies beyond it. This is for contours with no signed scores behind them, and promises nothing.

    Parameters
    ----------
    contour : NumericContour
        With regions that have two ends.
    event : event
        Such as ``cn.above(100)``.

    Returns
    -------
    array of shape (n_samples,)
        NaN for a row about which the contour says nothing.

    Examples
    --------
    >>> import consonant as cn
    >>> model = cn.InductiveRegressor("precomputed").calibrate([0] * 9, range(1, 10))
    >>> from_equal_tails(model.predict_contour([10, 20]), cn.above(18))
    array([0.1 , 0.55])
    """
    space = contour.outcome_space
    raw = contour.transducer
    if isinstance(raw, Limited):
        raw = raw.raw
    best = np.atleast_1d(contour.best)

    def cdf(thresholds: Array) -> Array:
        # A whole number stands for all that would be rounded to it.
        t = np.floor(thresholds) + 0.5 if space.is_whole else thresholds
        is_left = t < best
        start = np.where(is_left, -np.inf, just_above(t))
        tail = raw.supremum(Intervals.one(start, np.where(is_left, t, np.inf))) / 2
        conditions = [thresholds < space.low, thresholds >= space.high, is_left]
        return np.select(conditions, [0.0, 1.0, tail], 1 - tail)

    chances = chance_of(as_event(event).on_line().broadcast(contour.n_samples), cdf)
    return np.where(contour.floor.value < 1, chances, np.nan)
