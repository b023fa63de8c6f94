"""The cells of one column: its gaps, and its values under each convention."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..._common.arrays import Array
from ...data import GAP_WORDS, date_readings, duration_reading
from .._limits import QUOTED_CHARACTERS
from .._options import ReadOptions
from .._table import Table
from ..cells._numbers import number_readings
from ..cells._text import LABEL_WORDS, key, tidy

# Those under which a cell of each kind may be written.
CONVENTIONS = {"number": ("point", "comma"), "date": ("dmy", "mdy"), "duration": ("clock",)}

# These two search a whole column at once, with a line for each cell.
_NOT_PLAIN = re.compile(r"[^0-9.eE+\-\n]")
_POINTS_MAY_MARK_THOUSANDS = re.compile(r"(?:[+-]?(?:\d*|[1-9]\d{0,2}\.\d{3})\n)*+")


class _Factorized(NamedTuple):
    codes: Array
    distinct: Array


class Cells:
    """One column, in which each distinct cell is looked at once.

    Parameters
    ----------
    exact_times
        Whether time zones and fractions of a second count.
    gap_words
        The keys of the cells that are gaps, besides those that the user has named.

    Attributes
    ----------
    distinct
        The distinct cells, and last an empty one that stands for every typed gap.
    codes
        For each row, the position of its cell in `distinct`.
    notes
        The table's.
    """

    def __init__(
        self,
        table: Table,
        name: str,
        options: ReadOptions,
        exact_times: bool = True,
        gap_words: frozenset[str] = GAP_WORDS,
        factorized: _Factorized | None = None,
    ) -> None:
        self.table = table
        self.name = name
        self.options = options
        self.exact_times = exact_times
        self.gap_words = gap_words
        self.notes = table.notes
        self.codes, self.distinct = factorized or self._factorize()
        self._readings: dict[str, dict[str, Array]] = {}

    @property
    def where(self) -> str:
        """The file and the column, for a message."""
        return f"{self.table.name}, column {self.name!r}"

    @cached_property
    def is_gap(self) -> Array:
        """For each distinct cell."""
        if self._plain_numbers is not None:
            return np.asarray(np.isnan(self._plain_numbers))
        words = self.gap_words | set(map(key, self.options.missing))
        return np.array([key(cell) in words or _is_nan(cell) for cell in self.distinct])

    @property
    def gaps(self) -> Array:
        """For each row."""
        return np.asarray(self.is_gap[self.codes])

    @cached_property
    def texts(self) -> list[str]:
        """The distinct cells that are written out, where a typed cell has a value already."""
        return [cell for cell in self.distinct[~self.is_gap] if isinstance(cell, str)]

    @property
    def is_verbatim(self) -> bool:
        """Whether the user has asked for every cell as it is spelt."""
        return key(self.name) in map(key, self.options.text)

    @property
    def stated_kind(self) -> str | None:
        """The kind that the user or the file's own header gives."""
        return "text" if self.is_verbatim else self.table.declaration(self.name).kind

    def with_categories(self, categories: Iterable[object]) -> Cells:
        """The column as text, in which a category is no gap however it is spelt."""
        words = set() if self.is_verbatim else self.gap_words - set(map(key, categories))
        return Cells(
            self.table,
            self.name,
            self.options,
            self.exact_times,
            gap_words=frozenset({"", *words}),
            factorized=_Factorized(self.codes, self.distinct),
        )

    def as_training_text(self, is_target: bool = False) -> Cells:
        """The column as text. Its own cells tell which words like a gap are categories."""
        words = {key(self.distinct[code]) for code in np.unique(self.codes)}
        categories = set(self.table.declaration(self.name).categories)
        if "+" in words:
            categories.add("-")
        # Where gaps are spelt another way, "None" is an answer.
        if is_target or words & (GAP_WORDS - LABEL_WORDS):
            categories |= LABEL_WORDS
        return self.with_categories(categories)

    def readings(self, kind: str) -> dict[str, Array]:
        """Each distinct cell's value under each convention; NaN where it has none."""
        if kind not in self._readings:
            at_once = self._plain_readings() if kind == "number" else None
            self._readings[kind] = at_once or self._read_each(kind)
        return self._readings[kind]

    def read_cell(self, cell: object, kind: str) -> dict[str, float]:
        """One cell's value under each convention that gives it one."""
        if kind == "number":
            return number_readings(cell)
        if kind == "date":
            return date_readings(cell, self.exact_times)
        days = duration_reading(cell)
        return {} if days is None else {"clock": days}

    def fitting_conventions(self, kind: str) -> list[str]:
        """Those under which every cell is of this kind."""
        return [
            convention
            for convention, values in self.readings(kind).items()
            if (~np.isnan(values) | self.is_gap).all()
        ]

    def is_unreadable(self, kind: str) -> Array:
        """For each distinct cell, whether it is no gap, yet of this kind under no convention."""
        return np.asarray(np.isnan(list(self.readings(kind).values())).all(axis=0) & ~self.is_gap)

    def in_doubt(self, kind: str) -> Array:
        """For each distinct cell, whether it has two different values."""
        readings = list(self.readings(kind).values())
        # Unlike !=, this is false where either is NaN.
        return np.asarray(np.abs(readings[0] - readings[-1]) > 0)

    def values(self, kind: str, convention: str) -> Array:
        """A float for each row, with NaN for gaps."""
        values = self.readings(kind)[convention]
        is_stray = np.isnan(values) & ~self.is_gap
        if is_stray.any():
            word = tidy(self.first(is_stray))[:QUOTED_CHARACTERS]
            raise ValueError(
                f"{self.cite_first(is_stray)} is not a {kind} like the rest: correct it, or give "
                f"--missing {word!r} to make it a gap, or --text {self.name!r} in training"
            )
        return np.asarray(values[self.codes])

    def percent_signs(self) -> Array:
        """For each row, whether it has one."""
        if self._plain_numbers is not None:
            return np.zeros(len(self.codes), dtype=bool)
        has_sign = np.array(["%" in str(cell) for cell in self.distinct])
        return np.asarray(has_sign[self.codes])

    def spellings(self) -> Counter[str]:
        """How many rows have each."""
        counts: Counter[str] = Counter()
        codes, n_rows = np.unique(self.codes[~self.gaps], return_counts=True)
        for code, count in zip(codes, n_rows, strict=True):
            counts[tidy(self.distinct[code])] += int(count)
        return counts

    def first(self, marked: Array) -> object:
        """The first cell in the column among the marked distinct cells."""
        return self.distinct[self.codes[self._first_position(marked)]]

    def cite_first(self, marked: Array) -> str:
        """That cell and its place, for a message."""
        row = self.table.rows[self._first_position(marked)]
        cell = str(self.first(marked))[:QUOTED_CHARACTERS]
        return f"{self.table.name}, row {row:,}, column {self.name!r}: {cell!r}"

    def _first_position(self, marked: Array) -> int:
        return int(marked[self.codes].argmax())

    def _factorize(self) -> _Factorized:
        column = self.table.column(self.name)
        try:
            codes, cells = pd.factorize(column)
        except NotImplementedError:  # Arrow compares neither lists nor UUIDs
            if column.dtype.pyarrow_dtype.num_fields:
                raise ValueError(
                    f"{self.where} holds lists or records: use --drop {self.name!r}"
                ) from None
            codes, cells = pd.factorize(np.array(column.tolist(), dtype=object))
        try:
            # The code -1 is a typed gap, and picks the empty cell at the end.
            return _Factorized(codes, np.fromiter([*cells.tolist(), ""], dtype=object))
        except OverflowError:
            raise ValueError(
                f"{self.where} holds a time outside the years 1 to 9999: correct it, or use --drop"
                f" {self.name!r}"
            ) from None

    @cached_property
    def _plain_numbers(self) -> Array | None:
        """The distinct cells' values at once, if all are numbers as programs write them."""
        if self.gap_words != GAP_WORDS or self.options.missing:
            return None
        cells = self.distinct
        types = set(map(type, cells[:-1]))
        if not (types <= {str} or types <= {int, float}):
            return None
        is_gap = (cells == "") | (cells == "NA")
        if str in types and _NOT_PLAIN.search("\n".join(cells[~is_gap])):
            return None
        try:
            values = np.where(is_gap, np.nan, cells).astype(float)
        except ValueError:
            return None
        return None if np.isinf(values).any() else values

    def _plain_readings(self) -> dict[str, Array] | None:
        """None if the cells have to be read one by one."""
        values = self._plain_numbers
        if values is None:
            return None
        lines = "\n".join(self.texts) + "\n"
        if "." not in lines:
            return {"point": values, "comma": values}
        if _POINTS_MAY_MARK_THOUSANDS.fullmatch(lines):
            return None
        return {"point": values, "comma": np.full(len(values), np.nan)}

    def _read_each(self, kind: str) -> dict[str, Array]:
        by_cell = [
            {} if is_gap else self.read_cell(cell, kind)
            for cell, is_gap in zip(self.distinct, self.is_gap, strict=True)
        ]
        return {
            convention: np.array([readings.get(convention, np.nan) for readings in by_cell])
            for convention in CONVENTIONS[kind]
        }


def _is_nan(cell: object) -> bool:
    return isinstance(cell, float) and np.isnan(cell)
