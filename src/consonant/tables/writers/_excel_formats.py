"""How a sheet shows its numbers, and how wide its columns must be for that.

A cell keeps its whole value, and its format can only round that to the nearest. A format that spelt
out the outward value would lie once the cell was edited, and a workbook holds only about 200. So an
answer gets one place more than on a terminal: a shown end is then within 1/400 of the interval's
width of the true one. No format rounds to tens in every language, so the units always show.
"""

from __future__ import annotations

import datetime
import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np

from ..._common.arrays import Array
from ..shown._cells import last_place_if_computed
from ..shown._digits import DIGITS_WITH_NO_WIDTH, LARGEST_PLAIN_PLACE, PROBABILITY_PLACE
from ..shown._places import Limits, last_places, leading_places
from ..shown._roles import AnswerRoles, Target, may_be_years
from ._values import as_text

GENERAL = "General"
TIME_FORMATS = {
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}

_MOST_DECIMALS = 9  # beyond which a number gets an exponent
_MOST_DIGITS = 15
_GENERAL_CHARACTERS = 11  # Excel's General format rounds, or uses an exponent, to keep within these
_EXPONENT_CHARACTERS = len("-0.E+000")


class ColumnLook(NamedTuple):
    formats: list[str]  # for each cell, should it be a number
    width: int  # in characters


def column_looks(
    columns: list[list[object]], roles: AnswerRoles, limits: Limits
) -> list[ColumnLook]:
    """For one piece."""
    looks: dict[int, ColumnLook] = {}
    for target in roles.targets:
        looks |= _answer_looks(target, columns, limits)
    for at in roles.probabilities:
        looks[at] = _probability_look(columns[at])
    return [looks.get(at) or _plain_look(cells) for at, cells in enumerate(columns)]


def text_width(text: str) -> int:
    """A Chinese or Japanese character is as wide as two digits, and a capital as over one."""
    if not text.isascii():
        return sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in text)
    return len(text) + sum(map(str.isupper, text)) // 2


def _answer_looks(
    target: Target, columns: list[list[object]], limits: Limits
) -> dict[int, ColumnLook]:
    numbers = {at: np.array(columns[at], dtype=float) for at in target.positions}
    intervals = [(numbers[low], numbers[high]) for low, high in target.intervals]
    supported = last_places(numbers[target.prediction], intervals, limits) - 1
    looks = {}
    for at, values in numbers.items():
        with_no_width = leading_places(values) - (DIGITS_WITH_NO_WIDTH - 1)
        places = np.where(np.isnan(supported), with_no_width, supported)
        is_integer = np.array([isinstance(cell, int) for cell in columns[at]], dtype=bool)
        looks[at] = _rounded_look(values, np.where(is_integer, 0, places))
    if may_be_years(columns[target.prediction]):
        return {at: ColumnLook(["0"] * len(columns[at]), look.width) for at, look in looks.items()}
    return looks


def _probability_look(cells: list[object]) -> ColumnLook:
    """With the decimals that it takes to tell one from a certainty."""
    values = np.array(cells, dtype=float)
    doubt = leading_places(np.minimum(values, 1 - values))
    places = np.minimum(np.where(np.isfinite(doubt), doubt, 0), PROBABILITY_PLACE - 1)
    return _rounded_look(values, np.where(values > 0.5, np.fmax(places, -_MOST_DECIMALS), places))


def _rounded_look(values: Array, places: Array) -> ColumnLook:
    """Numbers with fewer decimals than others are padded, so that the points line up."""
    places = np.where(np.isfinite(places) & np.isfinite(values), places, 0).astype(int)
    leading = leading_places(values)
    leading = np.where(np.isfinite(leading), leading, 0).astype(int)
    has_exponent = (places < -_MOST_DECIMALS) | (leading > LARGEST_PLAIN_PLACE)
    decimals = np.where(has_exponent, leading - places, -places).clip(0, _MOST_DIGITS - 1)
    most_decimals = int(decimals[~has_exponent].max(initial=0))
    formats = [
        _exponent_format(n_decimals) if is_far else _plain_format(n_decimals, most_decimals)
        for n_decimals, is_far in zip(decimals.tolist(), has_exponent.tolist(), strict=True)
    ]
    largest = -(10.0 ** (leading[~has_exponent].max(initial=0) + 1))  # to which one may round
    width = len(f"{largest:,.{most_decimals}f}")
    if has_exponent.any():
        width = max(width, _EXPONENT_CHARACTERS + int(decimals[has_exponent].max()))
    return ColumnLook(formats, width)


@cache
def _plain_format(n_decimals: int, most_decimals: int) -> str:
    """An underscore leaves a space as wide as the character after it."""
    padding = "_0" * (most_decimals - n_decimals)
    if n_decimals:
        return f"#,##0.{'0' * n_decimals}{padding}"
    return f"#,##0_.{padding}" if padding else "#,##0"


@cache
def _exponent_format(n_decimals: int) -> str:
    return f"0.{'0' * max(n_decimals, 1)}E+00"


def _plain_look(cells: list[object]) -> ColumnLook:
    """For the user's own cells, and for answers that belong to no interval."""
    formats = [GENERAL] * len(cells)
    widths = {0}
    texts = set()
    for row, cell in enumerate(cells):
        if isinstance(cell, str):
            texts.add(cell)
        elif isinstance(cell, int | float):
            formats[row], width = _number_look(cell)
            widths.add(width)
        elif isinstance(cell, datetime.timedelta):
            widths.add(len(str(cell.days * 24)) + len(TIME_FORMATS[datetime.time]))
        else:
            texts.add(as_text(cell))
    widths.update(map(text_width, texts))
    return ColumnLook(formats, max(widths))


def _number_look(number: float) -> tuple[str, int]:
    width = len(str(number))
    if width <= _GENERAL_CHARACTERS:
        return GENERAL, width
    if isinstance(number, int) or (number.is_integer() and abs(number) < 10**_MOST_DIGITS):
        return "0", width  # an identifier, perhaps, which General would show as 1.23E+11
    place = last_place_if_computed(number)
    if place is None or place < -_MOST_DECIMALS or abs(number) >= 10**_MOST_DIGITS:
        return GENERAL, _GENERAL_CHARACTERS + 1
    n_decimals = max(-place, 0)
    return _plain_format(n_decimals, n_decimals), len(f"{number:,.{n_decimals}f}")
