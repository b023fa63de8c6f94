"""A region as text for people."""

from __future__ import annotations

import math
from dataclasses import replace
from itertools import pairwise
from typing import Protocol, runtime_checkable

from ._digits import Digits
from ._places import NO_LIMITS, Limits


class Described(Protocol):
    """Any region. Their package is not imported, since it leads on to the predictors."""

    def describe(self) -> str: ...


@runtime_checkable
class _OnTheLine(Protocol):
    intervals: list[tuple[float, float]]
    approximate: bool


def shown_region(
    region: Described, limits: Limits = NO_LIMITS, prediction: float = math.nan
) -> str:
    """Write one row's region, with its ends rounded outward.

    Parameters
    ----------
    region : Region
        A single row's. One that is not of numbers is written as it describes itself.
    limits : (float, float), default=(-inf, inf)
        The least and the greatest outcome, which rounding never passes.
    prediction : float, optional
        With a bound on one side, its distance from this stands in for half the width.

    Returns
    -------
    str
        Its intervals, left to right, with the digits that the widest supports. Two that meet once
        they are rounded are shown as one.

    Examples
    --------
    >>> import consonant as cn
    >>> model = cn.InductiveRegressor("precomputed").calibrate([0] * 9, [1.2345] * 9)
    >>> shown_region(model.predict_region([10], alpha=0.2)[0])
    '8.7 to 11.3'
    """
    if not isinstance(region, _OnTheLine):
        return region.describe()
    intervals = region.intervals
    if all(end.is_integer() or math.isinf(end) for ends in intervals for end in ends):
        intervals = [(_as_whole(low), _as_whole(high)) for low, high in intervals]
    text = " or ".join(_shown_intervals(intervals, limits, prediction)) or "empty"
    return f"{text}, approximate" if region.approximate else text


def _as_whole(end: float) -> float:
    return int(end) if math.isfinite(end) else end


def _shown_intervals(
    intervals: list[tuple[float, float]], limits: Limits, prediction: float
) -> list[str]:
    if not intervals:
        return []
    # Of unbounded pieces, only the gaps between them have a width.
    gaps = [(left[1], right[0]) for left, right in pairwise(intervals)]
    bounded = [ends for ends in intervals if math.isfinite(ends[1] - ends[0])]
    widest = max(bounded or gaps or intervals, key=lambda ends: ends[1] - ends[0])
    digits = Digits.of([widest], prediction, limits)
    digits = replace(digits, keeps_sign=intervals[0][0] > 0 or intervals[-1][1] < 0)
    shown: list[tuple[str, str]] = []
    for low, high in intervals:
        start = digits.low(low)
        if shown and _read(start) <= _read(shown[-1][1]):
            start, _ = shown.pop()
        shown.append((start, digits.high(high)))
    return [" to ".join(dict.fromkeys(ends)) for ends in shown]


def _read(text: str) -> float:
    return float(text.replace(",", ""))
