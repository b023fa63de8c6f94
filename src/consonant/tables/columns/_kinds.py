"""Whether a training column holds numbers, dates, durations or text."""

from __future__ import annotations

import re

import numpy as np

from ..._common.arrays import Array
from ...data import date_guess, lack_years, listed, spells_period
from .._notes import Notes
from ..cells._text import tidy
from ..cells._units import shared_unit
from ._cells import Cells
from ._choices import lists_choices

# A column is of a kind if more than this share of its cells are. Scores and verses look like times.
_SHARE_NEEDED = {"number": 0.5, "date": 0.5, "duration": 0.9}
_SHARE_WORTH_NOTING = 0.1
_EXACT_INTEGERS = 2**53  # from here on, two integers may be one float
_MOST_CODES = 100  # a column with more distinct numbers is taken to measure something
_DOTTED_CODE = re.compile(r"\d+\.\d+")
_DIGITS = re.compile(r"\d+")
_LETTERED_CODE = re.compile(r"\d+E\d+")


def column_kind(cells: Cells, notes: Notes, may_name_periods: bool = True) -> str:
    """A column is of numbers, dates or durations if most of its cells are, or else of text.

    Cells such as Jan-25 or 2025 Q1 may be codes, so they are dates only if all of the column is.
    """
    if cells.stated_kind:
        return cells.stated_kind
    filled_codes = cells.codes[~cells.gaps]
    if not len(filled_codes):
        return "number"
    for kind, needed in _SHARE_NEEDED.items():
        is_readable = np.logical_or.reduce(np.isfinite(list(cells.readings(kind).values())))
        share = is_readable[filled_codes].mean()
        if kind == "date" and share and not _has_plain_dates(cells, is_readable):
            if share == 1 and may_name_periods and _are_periods(cells):
                return kind
        elif share > needed:
            return "text" if kind == "number" and _are_codes(cells, notes) else kind
        if _SHARE_WORTH_NOTING < share < 1:
            notes.add(
                f"{cells.name!r} is read as text, though {share:.0%} of it looks like {kind}s"
            )
    if unit := shared_unit(cells.texts):
        raise ValueError(
            f"{cells.cite_first(~cells.is_gap)} has the unit {unit!r} beside its number: remove the"
            f" units, or give --text {cells.name!r} to make such cells categories"
        )
    return "text"


def note_possible_codes(cells: Cells, values: Array) -> None:
    """Note cells that are read as numbers, but may be codes: 1E5, or 1.1 beside 1.10."""
    if len(cells.distinct) > _MOST_CODES:
        return
    remedy = f"if they are codes, give --text {cells.name!r}"
    first_spellings: dict[float, str] = {}
    codes, first_rows = np.unique(cells.codes, return_index=True)
    for code, row in zip(codes, first_rows, strict=True):
        text = tidy(cells.distinct[code])
        if _LETTERED_CODE.fullmatch(text):
            cells.notes.add(
                f"in {cells.name!r}, cells such as {text!r} are read as numbers; {remedy}"
            )
            return
        if _DOTTED_CODE.fullmatch(text):
            first = first_spellings.setdefault(values[row], text)
            if first != text:
                cells.notes.add(
                    f"in {cells.name!r}, {listed([first, text])} are one number; {remedy}"
                )
                return


def _has_plain_dates(cells: Cells, is_date: Array) -> bool:
    """Whether most rows are dates in spellings that can be nothing else."""
    is_plain = is_date.copy()
    is_plain[is_date] = [not spells_period(cell) for cell in cells.distinct[is_date]]
    return bool(is_plain[cells.codes[~cells.gaps]].mean() > _SHARE_NEEDED["date"])


def _are_periods(cells: Cells) -> bool:
    """Whether cells that all read as periods are neither days without a year, nor codes."""
    if lack_years(cells.texts):
        return False
    # MAR-10, MAR-11 and MAR-12 could be years, days or products.
    words = {_DIGITS.sub("", text).casefold() for text in cells.texts}
    return len(words) > 1 or not all(map(date_guess, cells.texts))


def _are_codes(cells: Cells, notes: Notes) -> bool:
    """Whether cells that read as numbers would lose their meaning as numbers."""
    if cells.options.decimal != "comma" and lists_choices(cells.texts, cells.table.delimiter):
        notes.add(
            f"{cells.name!r} is read as text: it seems to list choices, as in '1,2'"
            " (--decimal comma makes such cells numbers)"
        )
        return True
    filled = cells.distinct[~cells.is_gap]
    if not all(tidy(cell).isdecimal() for cell in filled):
        return False
    texts = set(map(tidy, filled))
    if any(len(text) > 1 and text.startswith("0") for text in texts):
        return True
    too_long = [text for text in texts if float(text) >= _EXACT_INTEGERS]
    would_merge = len(set(map(float, too_long))) < len(too_long)
    are_repeated = len(texts) <= len(cells.codes) / 2
    return are_repeated and would_merge
