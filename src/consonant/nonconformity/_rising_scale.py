"""A rising function of the outcome, and the way back from it to the last bit.

``inverse_func(func(y))`` is seldom exactly y, so an end that was simply mapped back could miss the
very outcome that it was made from. Here an interval [a, b] on the scale becomes the floats y with
a ≤ func(y) ≤ b, which bisection finds. The inverse only says where to look. So it cannot fold an
end back, as the square would a negative root.

The *domain* is the stretch on which func is finite and rises, and is found by trying values. It
depends on the two functions alone, and so on no row.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .._common.arrays import LARGEST_FLOAT, Array, just_above, just_below

Elementwise: TypeAlias = Callable[[Array], ArrayLike]

_SIZES_TRIED = np.append(2.0 ** np.arange(-40, 60), [1e100, LARGEST_FLOAT])
_VALUES_TRIED = np.concatenate([-_SIZES_TRIED, [0.0], _SIZES_TRIED])
_FEWEST_INVERTED = 3  # any two functions may agree at a point or two, such as 0 and 1
_ROUND_TRIP_ERROR = 1e-5  # as a share of the outcome, which allows for single precision
_NEARBY_FLOATS = 31  # the log gives one value to as many neighbouring floats only beyond 1e13
_SIGN_BIT = np.iinfo(np.int64).min


class OutsideDomainError(ValueError):
    """Some outcomes have no value on a score's scale."""


@dataclass(frozen=True)
class RisingScale:
    """`func`, with its inverse and its domain, which runs from `low` to `high` inclusive."""

    func: Elementwise
    inverse_func: Elementwise
    low: float
    high: float

    @classmethod
    def of(cls, func: Elementwise, inverse_func: Elementwise) -> RisingScale:
        if not (callable(func) and callable(inverse_func)):
            raise TypeError("func and inverse_func must be functions, such as np.log and np.exp")
        # Any other function may have a state, which could change between two calls.
        if isinstance(func, np.ufunc) and isinstance(inverse_func, np.ufunc):
            return _scale_of_ufuncs(func, inverse_func)
        return cls.found(func, inverse_func)

    @classmethod
    def found(cls, func: Elementwise, inverse_func: Elementwise) -> Self:
        # The inverse leads into a domain that is too narrow to hold any of the usual values.
        y = np.union1d(_VALUES_TRIED, _tried(inverse_func, _VALUES_TRIED))
        y = y[np.isfinite(y)]
        z = _tried(func, y)
        is_inverted = _is_close(_tried(inverse_func, z), y, np.abs(y))
        if is_inverted.sum() < _FEWEST_INVERTED:
            raise ValueError(f"{_name(inverse_func)} is not the inverse of {_name(func)}")

        continues_a_rise = np.isfinite(z[:-1]) & np.isfinite(z[1:]) & (z[:-1] <= z[1:])
        stretch = np.append(0, np.cumsum(~continues_a_rise))
        n_inverted = np.bincount(stretch, weights=is_inverted)
        if n_inverted.max() < _FEWEST_INVERTED:
            raise ValueError(
                f"func must rise with the outcome, and {_name(func)} falls: use its negative"
            )
        # −1 / y rises on both sides of 0, and it is the positive side that is meant.
        chosen = np.flatnonzero(n_inverted >= _FEWEST_INVERTED)[-1]
        first, last = np.flatnonzero(stretch == chosen)[[0, -1]]
        low = -_edge(lambda value: -_tried(func, -value), -y[first], -y[max(first - 1, 0)])
        high = _edge(lambda value: _tried(func, value), y[last], y[min(last + 1, len(y) - 1)])
        return cls(func, inverse_func, low + 0.0, high)

    def is_outside(self, y: Array) -> Array:
        return np.asarray((y < self.low) | (y > self.high))

    def forward(self, y: Array) -> Array:
        """An outcome outside the domain gets the value at its edge."""
        return _applied(self.func, np.clip(y, self.low, self.high))

    def of_observed(self, y: Array, rows: str) -> Array:
        """`forward`, for outcomes that did occur. `rows` is what a message calls them."""
        is_outside = self.is_outside(y)
        if is_outside.any():
            remedy = "; np.log1p and np.expm1 allow for zeros" if self.func is np.log else ""
            raise OutsideDomainError(
                f"y is outside the domain of {_name(self.func)} in {is_outside.sum():,} of"
                f" {len(y):,} {rows}, such as {y[is_outside][0]:g}{remedy}"
            )
        z = self.forward(y)
        back = _applied(self.inverse_func, z)
        is_inverted = _is_close(back, y, np.abs(y) + np.abs(y).mean() if len(y) else y)
        if not is_inverted.all():
            row = is_inverted.argmin()
            raise ValueError(
                f"{_name(self.inverse_func)} is not the inverse of {_name(self.func)}:"
                f" {y[row]:g} comes back as {back[row]:g}"
            )
        return z

    def inverse(self, z: Array) -> Array:
        """`backward`, to within the rounding of `inverse_func`, and many times quicker."""
        lowest, highest = self._range()
        y = _applied(self.inverse_func, np.clip(z, lowest, highest))
        within = np.clip(np.nan_to_num(y), self.low, self.high)
        return np.select([z < lowest, z > highest], [self.low, self.high], within)

    def backward(self, z: Array) -> Array:
        """The outcome at each value of the scale, or else the nearest edge of the domain."""
        least = self.least_from(z)
        greatest = self.greatest_up_to(z)
        # These cross where z falls between two floats' values, and either of them will then do.
        y = np.clip(self.inverse(z), np.minimum(least, greatest), np.maximum(least, greatest))
        return np.asarray(np.clip(y, self.low, self.high))

    def least_from(self, z: Array) -> Array:
        """The least outcome with func(y) ≥ z. If there is none, it is above the domain."""
        least = just_above(self._last_up_to(just_below(z))) + 0.0  # which is never −0
        return np.where(least == -LARGEST_FLOAT, -np.inf, least)

    def greatest_up_to(self, z: Array) -> Array:
        """The greatest outcome with func(y) ≤ z. If there is none, it is below the domain."""
        greatest = self._last_up_to(z)
        return np.where(greatest == LARGEST_FLOAT, np.inf, greatest)

    def _last_up_to(self, z: Array) -> Array:
        lowest, highest = self._range()
        y = np.select([z < lowest, z >= highest], [just_below(self.low), self.high], np.nan)
        is_within = (lowest <= z) & (z < highest)
        y[is_within] = self._searched(z[is_within])
        return y

    def _searched(self, z: Array) -> Array:
        """For values within the range. A search of the whole domain takes ten times as long."""
        first, last = _places(np.array([self.low, self.high]))
        guess = _places(self.inverse(z))
        start = np.maximum(guess - _NEARBY_FLOATS, first)
        stop = np.minimum(guess + _NEARBY_FLOATS, last)
        y = _last_float(lambda value: self.forward(value) <= z, start, stop)
        is_far = (self.forward(y) > z) | (self.forward(just_above(y)) <= z)
        if is_far.any():
            far = z[is_far]
            whole_domain = np.full(len(far), first), np.full(len(far), last)
            y[is_far] = _last_float(lambda value: self.forward(value) <= far, *whole_domain)
        return y

    def _range(self) -> Array:
        return self.forward(np.array([self.low, self.high]))


@cache
def _scale_of_ufuncs(func: np.ufunc, inverse_func: np.ufunc) -> RisingScale:
    """A transductive predictor asks once for each candidate."""
    return RisingScale.found(func, inverse_func)


def _name(function: Elementwise) -> str:
    return str(getattr(function, "__name__", function))


def _applied(function: Elementwise, values: Array) -> Array:
    if not values.size:
        return values
    with np.errstate(all="ignore"):
        # On a copy, since a function may work in place.
        return np.asarray(function(values.copy()), dtype=float).reshape(values.shape)


def _tried(function: Elementwise, values: Array) -> Array:
    """`_applied`, with NaN for each value that the function refuses."""
    try:
        return _applied(function, values)
    except TypeError as error:
        raise TypeError(
            f"{_name(function)} must take an array of numbers, as np.log does ({error})"
        ) from error
    except (ValueError, ArithmeticError):
        if len(values) == 1:
            return np.array([np.nan])
        return np.concatenate([_tried(function, value) for value in values[:, None]])


def _is_close(found: Array, expected: Array, size: Array) -> Array:
    with np.errstate(over="ignore"):
        return np.asarray(np.abs(found - expected) <= _ROUND_TRIP_ERROR * size)


def _edge(function: Callable[[Array], Array], inside: float, outside: float) -> float:
    """How far a function goes on rising, from one point towards a greater one."""
    reached = function(np.array([inside]))

    def has_risen(y: Array) -> Array:
        z = function(y)
        return np.asarray(np.isfinite(z) & (z > reached))

    start, stop = _places(np.array([[inside], [outside]]))
    return float(_last_float(has_risen, start, stop)[0])


def _places(values: Array) -> Array:
    """Number the floats in their order, so that neighbours differ by 1."""
    bits = values.view(np.int64)
    return np.where(bits < 0, _SIGN_BIT - bits, bits)


def _floats(places: Array) -> Array:
    return np.where(places < 0, _SIGN_BIT - places, places).view(float)


def _last_float(holds: Callable[[Array], Array], start: Array, stop: Array) -> Array:
    """`last_true` over the floats between two places, whose sum or difference could overflow."""
    while (start < stop).any():
        middle = (start >> 1) + (stop >> 1) + ((start | stop) & 1)  # their mean, rounded up
        is_true = holds(_floats(middle))
        stop = np.where(is_true, stop, np.maximum(middle - 1, start))
        start = np.where(is_true, middle, start)
    return _floats(start)
