"""Keeping intervals to the values that the outcome can take.

Cutting an end at a limit, or rounding it as here, takes no possible outcome out of an interval. So
the promise stands. A limit that is learnt rests on past outcomes alone, and is dropped at the first
that breaks it; that outcome counts as a shock.
"""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Real
from typing import Literal, Self, TypeAlias

import numpy as np

from ..._common.arrays import Array

Bounds: TypeAlias = tuple[float | None, float | None] | Literal["auto"] | None
Integer: TypeAlias = bool | Literal["auto"]


@dataclass
class Limits:
    bounds: Bounds
    integer: Integer
    span: Array  # (least and greatest possible outcome, series)
    is_whole: Array  # for each series

    @classmethod
    def start(cls, n_series: int, bounds: Bounds, integer: Integer) -> Self:
        if integer not in (True, False, "auto"):
            raise ValueError(f'integer must be True, False or "auto", not {integer!r}')
        span = np.repeat(_ends_of(bounds), n_series).reshape(2, n_series)
        return cls(bounds, integer, span, np.full(n_series, bool(integer)))

    def check(self, y: Array) -> None:
        """Refuse outcomes that break a limit that the user gave. NaN breaks none."""
        if self.bounds not in ("auto", None):
            least, greatest = _ends_of(self.bounds)
            _refuse(y, y < least, f"below the lower limit of {least:g}")
            _refuse(y, y > greatest, f"above the upper limit of {greatest:g}")
        if self.integer is True:
            _refuse(y, y % 1 > 0, "not whole, though whole numbers were asked for")

    def learn(self, y: Array) -> None:
        if self.bounds == "auto":
            least, _ = self.span
            least[y < 0] = -np.inf
        if self.integer == "auto":
            self.is_whole[y % 1 > 0] = False

    def clipped(self, values: Array) -> Array:
        return values if self.bounds is None else values.clip(*self.span)

    def kept_within(self, centres: Array, ends: Array) -> tuple[Array, Array]:
        """The point predictions, and the (low, high) ends around them."""
        if not self.is_whole.any():
            return centres, self.clipped(ends)
        # To the nearest whole number, with halves outward. Rounding inward could leave nothing.
        low, high = ends
        np.copyto(low, np.ceil(low - 0.5), where=self.is_whole)
        np.copyto(high, np.floor(high + 0.5), where=self.is_whole)
        predictions = np.where(self.is_whole, np.round(centres), centres)
        least, greatest = self.span
        span = np.where(self.is_whole, [np.ceil(least), np.floor(greatest)], self.span)
        # Adding 0 turns −0.0, which would be printed with its sign, into 0.0.
        return predictions.clip(*span) + 0.0, ends.clip(*span) + 0.0


def _ends_of(bounds: object) -> tuple[float, float]:
    match bounds:
        case None:
            return -np.inf, np.inf
        case str("auto"):
            return 0.0, np.inf  # until an outcome is negative
        case (Real() | None as low, Real() | None as high):
            floor = -np.inf if low is None else float(low)
            ceiling = np.inf if high is None else float(high)
            if floor < ceiling:
                return floor, ceiling
            raise ValueError(f"the lower limit, {floor:g}, must be below the upper, {ceiling:g}")
    raise ValueError(f'bounds must be "auto", None or (low, high), not {bounds!r}')


def _refuse(y: Array, is_outside: Array, reason: str) -> None:
    if is_outside.any():
        raise ValueError(
            f"{is_outside.sum():,} of the outcomes, such as {y[is_outside][0]:g}, are {reason}"
        )
