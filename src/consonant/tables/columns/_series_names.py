"""The columns that tell a table's series apart."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from ..._common.arrays import Array
from .._options import ReadOptions
from .._table import Table
from ..cells._text import key, tidy
from ._cells import Cells

_PLAIN_INTEGER = re.compile(r"0|-?[1-9]\d{0,14}", re.ASCII)
_FEWEST_ROWS_A_SERIES = 2  # on average; a column with more values than that identifies rows
_MOST_TRIED_IN_PAIRS = 8  # columns


def series_names(table: Table, name: str, known: Collection[object] = ()) -> Array:
    """Give each row's cell as the name of a series.

    Parameters
    ----------
    table : Table
        The whole table.
    name : str
        The column.
    known : collection, default=()
        The names that it had in an earlier table.

    Returns
    -------
    array of shape (n_rows,)
        As they are first spelt, so that NA and 007 are names like any other. Stray spaces do not
        count. Plain whole numbers are integers, so that they sort as such.
    """
    cells = Cells(table, name, ReadOptions())
    spellings: dict[str, object] = {tidy(each): each for each in known}
    used = np.unique(cells.codes)
    for cell in cells.distinct[used]:
        spellings.setdefault(tidy(cell), cell.strip() if isinstance(cell, str) else tidy(cell))
    _note_alike(spellings, cells)
    are_numbers = all(map(_PLAIN_INTEGER.fullmatch, spellings)) and not len(known)
    names = np.full(len(cells.distinct), None)
    names[used] = [spellings[tidy(cell)] for cell in cells.distinct[used]]
    by_row = names[cells.codes]
    return np.asarray(by_row.astype(np.int64) if are_numbers else by_row)


def separating_columns(table: Table, keys: Sequence[Array], others: Sequence[str]) -> list[str]:
    """Find the columns that would tell apart the rows that are alike in some keys.

    Parameters
    ----------
    table : Table
        The rows.
    keys : sequence of array of shape (n_rows,)
        Such as each row's period, and its series as far as that is known.
    others : sequence of str
        Columns that have another use.

    Returns
    -------
    list of str
        The one with the fewest values that does so, or else two that do so together, or else none.
    """
    taken = set(map(key, others))
    codes: dict[str, Array] = {}
    for name in table.header:
        if key(name) not in taken and len(table.positions[key(name)]) == 1:
            cells = table.column(name).astype(str)
            if 1 < cells.nunique(dropna=False) <= len(table) / _FEWEST_ROWS_A_SERIES:
                codes[name] = pd.factorize(cells, use_na_sentinel=False)[0]
    fewest_first = sorted(codes, key=lambda name: codes[name].max())
    pairs = combinations(fewest_first[:_MOST_TRIED_IN_PAIRS], 2)
    for names in [*combinations(fewest_first, 1), *pairs]:
        rows = pd.MultiIndex.from_arrays([*keys, *(codes[name] for name in names)])
        if rows.is_unique:
            return list(names)
    return []


def _note_alike(spellings: Iterable[str], cells: Cells) -> None:
    first_spellings: dict[str, str] = {}
    for spelling in spellings:
        first = first_spellings.setdefault(spelling.casefold().rstrip("."), spelling)
        if first != spelling:
            cells.notes.add(
                f"warning: in {cells.name!r}, {first!r} and {spelling!r} are different series; if"
                " they are one, spell them alike"
            )
            return
