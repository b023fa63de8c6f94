"""Rounding in decimals, down for a low end and up for a high one.

A float is taken as the shortest decimal that reads back as it, so 0.3 is round already. Reading a
decimal never reverses an order, so a shown end, read back, is still outside the true one.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from typing import Self

import numpy as np

from ._places import NO_LIMITS, Limits, last_places

DIGITS_WITH_NO_WIDTH = 5
PROBABILITY_PLACE = -3
# Outside these places a number is written with an exponent.
SMALLEST_PLAIN_PLACE = -6
LARGEST_PLAIN_PLACE = 14

_DIGITS_OF_WIDTH = 3
_PLACES_FOR_SIGN = 2
_EXACT = Context(prec=700)  # more digits than lie between the largest float and the smallest


@dataclass(frozen=True)
class Digits:
    """How the numbers of one answer are rounded for a person.

    All of them are rounded to one place, so the shown intervals hold the true ones, stay one inside
    another, and hold the shown prediction if the true ones held the true one.

    Parameters
    ----------
    place : int or None
        The last place shown: 2 for hundreds, and -1 for tenths. None gives five significant digits.
    limits : (float, float), default=(-inf, inf)
        The least and the greatest outcome, which rounding never passes.
    keeps_sign : bool, default=False
        Whether a small number may have up to two more places, so as not to become zero.

    Examples
    --------
    >>> digits = Digits.of([(481_203.7, 610_276.9)])
    >>> digits.low(481_203.7), digits.nearest(545_740.2989786069), digits.high(610_276.9)
    ('481,000', '546,000', '611,000')
    """

    place: int | None
    limits: Limits = NO_LIMITS
    keeps_sign: bool = False

    @classmethod
    def of(
        cls,
        intervals: Sequence[tuple[float, float]],
        prediction: float = math.nan,
        limits: Limits = NO_LIMITS,
    ) -> Self:
        """Find the digits that the narrowest of an answer's intervals supports.

        Parameters
        ----------
        intervals : list of (float, float)
            The low and the high end at each level. They may be infinite, or NaN if it is empty.
        prediction : float, optional
            With a bound on one side, its distance from this stands in for half the width.
        limits : (float, float), default=(-inf, inf)
            The least and the greatest outcome.

        Returns
        -------
        Digits
            Half the width has two significant digits.
        """
        ends = [(np.array([low], float), np.array([high], float)) for low, high in intervals]
        place = last_places(np.array([prediction], float), ends, limits)[0]
        return cls(
            None if np.isnan(place) else int(place),
            limits,
            keeps_sign=any(low > 0 or high < 0 for low, high in intervals),
        )

    def low(self, value: float) -> str:
        """Write a low end.

        Parameters
        ----------
        value : float or int
            An int is given no decimals, and NaN no text.

        Returns
        -------
        str
            Rounded down.
        """
        return self._text(value, ROUND_FLOOR)

    def high(self, value: float) -> str:
        """Write a high end.

        Parameters
        ----------
        value : float or int
            An int is given no decimals, and NaN no text.

        Returns
        -------
        str
            Rounded up.
        """
        return self._text(value, ROUND_CEILING)

    def nearest(self, value: float) -> str:
        """Write a prediction, or another number that is no end.

        Parameters
        ----------
        value : float or int
            An int is given no decimals, and NaN no text.

        Returns
        -------
        str
            Rounded to the nearest.
        """
        return self._text(value, ROUND_HALF_EVEN)

    def _text(self, value: float, rounding: str) -> str:
        if not math.isfinite(value):
            return "" if math.isnan(value) else str(value)
        exact = _decimal(value)
        place = self._place_for(exact)
        if isinstance(value, int | np.integer):
            place = max(place, 0)
        rounded = _rounded(exact, place, rounding)
        if self.place is None:
            rounded = rounded.normalize(_EXACT)
        least, greatest = map(_decimal, self.limits)
        if rounded < least <= exact:
            rounded = least.normalize(_EXACT)
        if exact <= greatest < rounded:
            rounded = greatest.normalize(_EXACT)
        return _written(rounded)

    def _place_for(self, exact: Decimal) -> int:
        leading = exact.adjusted()
        if self.place is None:
            place = leading - (DIGITS_WITH_NO_WIDTH - 1)
            return place if leading > LARGEST_PLAIN_PLACE else min(place, 0)
        if self.keeps_sign and exact and self.place - _PLACES_FOR_SIGN <= leading < self.place:
            return leading
        return self.place


def shown_share(share: float) -> str:
    """Write a share as a percentage. Only all reads as 100%, and only none as 0%.

    Parameters
    ----------
    share : float
        From 0 to 1.

    Returns
    -------
    str
        With one decimal.

    Examples
    --------
    >>> shown_share(0.9999), shown_share(1)
    ('>99.9%', '100.0%')
    """
    text = f"{share:.1%}"
    if text == "100.0%" and share < 1:
        return ">99.9%"
    return "<0.1%" if text == "0.0%" and share > 0 else text


def shown_shares(low: float, high: float) -> str:
    """Write a range of shares as percentages, rounded outward.

    Parameters
    ----------
    low, high : float
        From 0 to 1.

    Returns
    -------
    str
        With one decimal.

    Examples
    --------
    >>> shown_shares(0.8717, 0.9012)
    '87.1% to 90.2%'
    """
    percents = Digits(place=-1, limits=(0, 100))
    return f"{percents.low(100 * low)}% to {percents.high(100 * high)}%"


def shown_width(width: float) -> str:
    """Write a width, a set's mean size or an error, to three significant digits.

    Parameters
    ----------
    width : float or int
        It may be infinite.

    Returns
    -------
    str
        Rounded to the nearest, with no zeros after the last decimal.

    Examples
    --------
    >>> shown_width(129_073.2), shown_width(1.0412), shown_width(16.0)
    ('129,000', '1.04', '16')
    """
    if not math.isfinite(width):
        return Digits(None).nearest(width)
    exact = _decimal(width)
    place = exact.adjusted() - (_DIGITS_OF_WIDTH - 1)
    return _written(_rounded(exact, place, ROUND_HALF_EVEN).normalize(_EXACT))


def shown_probability(probability: float) -> str:
    """Write a probability to three decimals. Only a certainty reads as one.

    Parameters
    ----------
    probability : float
        From 0 to 1, or NaN.

    Returns
    -------
    str
        Rounded to the nearest.

    Examples
    --------
    >>> shown_probability(0.25), shown_probability(0.0001), shown_probability(0.9999)
    ('0.250', '<0.001', '>0.999')
    """
    text = Digits(PROBABILITY_PLACE).nearest(float(probability))
    if text == "0.000" and probability != 0:
        return "<0.001"
    if text == "1.000" and probability != 1:
        return ">0.999"
    return text


def _decimal(value: float) -> Decimal:
    return Decimal(int(value) if isinstance(value, int | np.integer) else repr(float(value)))


def _rounded(exact: Decimal, place: int, rounding: str) -> Decimal:
    return exact.quantize(Decimal(f"1e{place}"), rounding, _EXACT)


def _written(number: Decimal) -> str:
    is_plain = SMALLEST_PLAIN_PLACE <= number.adjusted() <= LARGEST_PLAIN_PLACE
    if not number:
        return f"{number.copy_abs():f}" if is_plain else "0"
    return f"{number:,f}" if is_plain else f"{number:e}"
