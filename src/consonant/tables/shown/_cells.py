"""A piece's cells as text for people."""

from __future__ import annotations

import math
from collections.abc import Callable
from decimal import Decimal
from typing import cast

from .._printable import printable
from ..writers._piece import EXACT_INTEGERS, Piece
from ..writers._values import as_text, displayed
from ._digits import PROBABILITY_PLACE, Digits, shown_probability
from ._places import Limits
from ._roles import AnswerRoles, Target, may_be_years

_MOST_TYPED_DIGITS = 11  # a float that needs more came from a calculation
_DIGITS_OF_COMPUTED_CELL = 6
_DIGITS_OF_P_VALUE = 2


def shown_cells(piece: Piece) -> list[list[str]]:
    """Give a piece's rows as text for people.

    Intervals are rounded outward, and they and their prediction keep only the digits that the
    row's narrowest interval supports. Lower and upper probabilities are rounded outward too. The
    user's own cells stay as typed, but a float that came from a calculation is cut short.

    Parameters
    ----------
    piece : Piece
        Its answers are known by their names, such as ``prediction``, ``low_90`` and ``high_90``.

    Returns
    -------
    list of list of str
        One for each row. Control characters are spelt out, and a gap is empty.

    Examples
    --------
    >>> import pandas as pd
    >>> answers = {"prediction": [5.4574], "low_90": [4.8120], "high_90": [6.1028]}
    >>> shown_cells(Piece.of_frame(pd.DataFrame(answers)))
    [['5.46', '4.81', '6.11']]
    """
    cells = piece.cells()
    roles = AnswerRoles.of(piece)
    shown: dict[int, list[str]] = {}
    for target in roles.targets:
        shown |= _shown_answers(target, cells, piece.limits)
    for at, name in roles.probabilities.items():
        write = _PROBABILITIES[name]
        shown[at] = [
            write(cell) if isinstance(cell, float) else as_text(cell) for cell in cells[at]
        ]
    for at, column in enumerate(cells):
        if at not in shown:
            is_own = at < piece.n_inputs or at in roles.labels
            shown[at] = list(map(_own_cell if is_own else displayed, column))
    return [list(row) for row in zip(*(shown[at] for at in range(len(cells))), strict=True)]


def _shown_answers(
    target: Target, cells: list[list[object]], limits: Limits
) -> dict[int, list[str]]:
    numbers = {
        at: [math.nan if cell is None else cast(float, cell) for cell in cells[at]]
        for at in target.positions
    }
    shown: dict[int, list[str]] = {at: [] for at in target.positions}
    for row, prediction in enumerate(numbers[target.prediction]):
        intervals = [(numbers[low][row], numbers[high][row]) for low, high in target.intervals]
        digits = Digits.of(intervals, prediction, limits)
        shown[target.prediction].append(digits.nearest(prediction))
        for low, high in target.intervals:
            shown[low].append(digits.low(numbers[low][row]))
            shown[high].append(digits.high(numbers[high][row]))
    if may_be_years(cells[target.prediction]):
        return {at: [text.replace(",", "") for text in texts] for at, texts in shown.items()}
    return shown


def _own_cell(cell: object) -> str:
    return printable(as_text(_shortened(cell)))


def _shortened(cell: object) -> object:
    """A whole float may be an identifier, so no digit before the point is ever dropped."""
    if isinstance(cell, list | tuple):
        return list(map(_shortened, cell))
    if isinstance(cell, dict):
        return {name: _shortened(value) for name, value in cell.items()}
    if not isinstance(cell, float) or (place := last_place_if_computed(cell)) is None:
        return cell
    return round(cell) if place >= 0 and abs(cell) < EXACT_INTEGERS else round(cell, -place)


def last_place_if_computed(cell: float) -> int | None:
    """None if a person could have typed it."""
    if not math.isfinite(cell) or float(f"{cell:.{_MOST_TYPED_DIGITS}g}") == cell:
        return None
    return math.floor(math.log10(abs(cell))) - (_DIGITS_OF_COMPUTED_CELL - 1)


def _shown_p_value(p_value: float) -> str:
    """Rounded up, so that it is still a p-value, and with more decimals if it is small."""
    place = Decimal(p_value).adjusted() - (_DIGITS_OF_P_VALUE - 1)
    return Digits(min(place, PROBABILITY_PLACE)).high(p_value)


_PROBABILITIES: dict[str, Callable[[float], str]] = {
    "lower_probability": Digits(PROBABILITY_PLACE).low,
    "upper_probability": Digits(PROBABILITY_PLACE).high,
    "probability": shown_probability,
    "p_value": _shown_p_value,
}
