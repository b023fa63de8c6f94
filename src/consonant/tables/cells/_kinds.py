"""What kind of thing one cell is."""

from __future__ import annotations

from ...data import GAP_WORDS, date_readings, duration_reading, spells_period
from ._numbers import number_readings
from ._text import key


def kind_of(cell: object) -> str:
    """What the cell is on its own: a "gap", "number", "date" or "duration", or "text"."""
    if key(cell) in GAP_WORDS:
        return "gap"
    if number_readings(cell):
        return "number"
    if date_readings(cell) and not spells_period(cell):  # "Q1 2025" is as often a title
        return "date"
    return "text" if duration_reading(cell) is None else "duration"
