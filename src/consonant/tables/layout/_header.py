"""Where a table starts in its file: titles, the header, and rows of units or types under it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, pairwise
from typing import NamedTuple

from ...data import listed
from .. import _limits
from .._notes import Notes
from ..cells._kinds import kind_of
from ..cells._text import key, tidy
from ..cells._units import is_unit
from ..formats import _orange
from ..formats._grid import Grid, Row, cell_at, filled
from ._expected import Expected

TOP_ROWS = 50  # as far down as a header is looked for

_MEASURED = ("number", "date", "duration")
_YEARS = range(1900, 2101)
_YEAR_DIGITS = 4
_DASHES = ("-", "–", "—")
_LISTED_CELLS = 4


def top_rows(rows: Iterator[Row], name: str) -> list[Row]:
    """Take the rows among which the header is looked for."""
    top = []
    for row in islice(rows, TOP_ROWS):
        _limits.check(len(row), _limits.COLUMNS, "columns", name)
        top.append(row)
    return top


def find_grid(
    top: list[Row],
    rest: Iterator[Row],
    name: str,
    expected: Expected,
    has_header: bool | None,
    notes: Notes,
) -> Grid:
    """The table in a file with these rows. `has_header` is None unless the user has said."""
    if not any(map(filled, top)):
        raise ValueError(f"{name} is empty")
    if has_header is False:
        titles = _titles_by_position(max(map(len, top)), expected, name, notes)
        return Grid(titles, chain(top, rest), first_row=1)

    wanted = set(map(key, expected.names))
    n_above = _header_position(top, wanted)
    header = top[n_above]
    header_number = n_above + 1
    # However low the header stands, as many rows are seen under it.
    below = [*top[header_number:], *islice(rest, n_above)]

    is_tab_file = name.lower().endswith(".tab")
    declarations, n_descriptive = _orange.declared_below(below, is_tab_file)
    if n_descriptive:
        notes.add(f"{name}: the rows under the header are read as Orange's column types and flags")
    elif has_header is None and _is_data(header, below, wanted):
        raise ValueError(
            f"{name} seems to have no header, since row {header_number}"
            f" ({listed(header, _LISTED_CELLS)}) is like the rows below: give --no-header, which"
            " names the columns 1, 2, 3, or else --header"
        )
    elif below and _is_units(below[0], header, below[1:]):
        n_descriptive = 1
        units = listed(filled(below[0]), _LISTED_CELLS)
        notes.add(f"{name}, row {header_number + 1} is left out as units: {units}")

    titles = [str(cell) for cell in header]
    if is_tab_file and not declarations:
        titles, declarations = _orange.declared_in_names(titles)
    if title_rows := [row for row in top[:n_above] if filled(row)]:
        notes.add(
            f"{name}: the header is on row {header_number}; title rows left out above it:"
            f" {len(title_rows)}"
        )
    return Grid(
        titles,
        chain(below[n_descriptive:], rest),
        first_row=header_number + n_descriptive + 1,
        declarations=declarations,
        header_row=header,
    )


def _titles_by_position(width: int, expected: Expected, name: str, notes: Notes) -> list[str]:
    """New rows have the training table's columns, with the target or without it."""
    if not expected.header:
        return [str(number) for number in range(1, width + 1)]
    if width == len(expected.header):
        return list(expected.header)
    titles = [title for title in expected.header if key(title) not in map(key, expected.targets)]
    if width != len(titles):
        raise ValueError(
            f"{name} has no header and {width:,} columns, but the training table has"
            f" {len(expected.header):,}: give it the same columns, with or without the target"
        )
    lack = "one column fewer, so it is taken to lack the target"
    if len(expected.targets) > 1:
        lack = "fewer columns, so it is taken to lack the targets"
    notes.add(f"{name} has no header and {lack}")
    return titles


class _Merit(NamedTuple):
    """How much a row is like a header. Each field counts only where those above it tie."""

    n_wanted: int
    is_wide: bool
    names_single_columns: bool
    heads_rows: bool


def _header_position(top: list[Row], wanted: set[str]) -> int:
    """The first row with the most wanted names that does not look like a title."""
    widths = [len(filled(row)) for row in top]
    widest = max(widths)
    # What follows the last row is not known, so it gets the benefit of the doubt.
    is_followed = [width > 0 for width in widths[1:]] + [True]
    merits = []
    for row, width, has_next_row in zip(top, widths, is_followed, strict=True):
        n_wanted = len(wanted & set(map(key, row)))
        # A name that is merged over several columns belongs to a row of groups.
        is_merged = any(one == other and one != "" for one, other in pairwise(row))
        merit = _Merit(
            n_wanted,
            is_wide=2 * width > widest,
            names_single_columns=n_wanted > 0 and not is_merged,
            heads_rows=width == widest or has_next_row,
        )
        merits.append(merit)
    return merits.index(max(merits))


def _kind_below(rows: list[Row], position: int) -> str:
    """The commonest kind of cell in a column's first rows."""
    kinds = Counter(kind_of(cell_at(row, position)) for row in rows)
    del kinds["gap"]
    return max(kinds, key=kinds.__getitem__, default="gap")


def _recurs(cell: object, rows: list[Row], position: int) -> bool:
    return any(cell_at(row, position) == cell for row in rows)


def _is_data(header: Row, below: list[Row], wanted: set[str]) -> bool:
    """Whether the supposed header is one more row like those below it."""
    if len(header) > 1:
        below = [row for row in below if row != header]  # joined files repeat their header
    has_values = False
    n_recurring = 0
    for position, cell in enumerate(header):
        kind = kind_of(cell)
        if kind == "gap":
            continue
        kind_below = _kind_below(below, position)
        if kind_below in _MEASURED:
            if kind != kind_below:
                return False
            has_values = True
        elif _recurs(cell, below, position):
            n_recurring += 1
        elif kind == "text" and key(cell) in wanted:
            return False
    if len(wanted & set(map(key, header))) > 1 or _are_numbered_names(header):
        return False
    return has_values or 2 * n_recurring > len(filled(header))


def _are_numbered_names(header: Row) -> bool:
    """As years or a program name columns: 2023, 2024 or 0, 1, 2."""
    texts = [tidy(cell) for cell in header if kind_of(cell) == "number"]
    if len(texts) < 2 or not all(text.isdecimal() and len(text) <= _YEAR_DIGITS for text in texts):
        return False
    numbers = list(map(int, texts))
    if all(number in _YEARS for number in numbers):
        return all(one < other for one, other in pairwise(numbers))
    # A 0 and a 1 among other cells are as likely to be data.
    is_telling = len(numbers) > 2 or len(header) == 2
    return is_telling and numbers == list(range(len(numbers)))


def _is_units(row: Row, header: Row, below: list[Row]) -> bool:
    """Whether the row has no value, and has units where the rows below have numbers."""
    if len(filled(row)) > 1 and all(cell in _DASHES for cell in filled(row)):
        return True  # the units of numbers that have none
    words_over_numbers = set()
    has_other_text = False
    for position, cell in enumerate(row):
        kind = kind_of(cell)
        if kind == "gap" or cell == cell_at(header, position):  # a name merged over both rows
            continue
        if kind != "text":
            return False
        if _kind_below(below, position) in _MEASURED:
            words_over_numbers.add(key(cell))
        elif _recurs(cell, below, position):
            return False
        else:
            has_other_text = True
    if any(map(is_unit, words_over_numbers)):
        return True
    # Words that are no known unit may be stray ones, such as "pending", in a row of data.
    return len(words_over_numbers) > 1 and not has_other_text
