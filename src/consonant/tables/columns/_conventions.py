"""The decimal mark and the date order of each column, settled once for the whole file."""

from __future__ import annotations

import re
from typing import NamedTuple

import numpy as np

from ..._common.arrays import Array
from ...data import date_guess
from .._options import ReadOptions
from ..cells._text import key
from ._cells import CONVENTIONS, Cells
from ._survey import Survey, proves_convention

_OPTIONS = {"number": "--decimal", "date": "--dates"}
_IN_WORDS = {
    "point": "with a decimal point",
    "comma": "with a decimal comma",
    "dmy": "day first",
    "mdy": "month first",
}
_FOUR_DIGIT_YEAR_FIRST = re.compile(r"\d{4}-")
_HOURS_OR_MINUTES = re.compile(r"\s*\d+:\d\d\s*")
# The mark that a file with this delimiter is unlikely to use.
_UNLIKELY_MARK = {";": "point", ",": "comma"}


class _Inferred(NamedTuple):
    convention: str
    reason: str


class Conventions:
    """Reads the numbers, dates and durations of one file, whose pieces may come one at a time.

    A cell with two values, such as 1,234 or 03/04/2025, is settled by the first of these that
    speaks: its own column, an option, the file's other columns, and the training table.

    Parameters
    ----------
    inherited
        The training table's convention for each kind of column.
    """

    def __init__(self, inherited: dict[str, str | None] | None = None) -> None:
        self._inherited = inherited or {}
        # By the key of a column's name, and its kind. Until it is settled, one may yet change.
        self._by_column: dict[tuple[str, str], str] = {}
        self._settled: set[tuple[str, str]] = set()
        # By kind.
        self._proved: dict[str, set[str]] = {kind: set() for kind in CONVENTIONS}
        self._surveys: dict[str, Survey] = {}

    def values(self, cells: Cells, kind: str) -> Array:
        """A float for each row, with NaN for gaps."""
        values = cells.values(kind, self._convention(cells, kind))
        if kind != "number":
            _note_time_guesses(cells, kind)
        return values

    def to_inherit(self, options: ReadOptions) -> dict[str, str | None]:
        """For each kind, what the user chose, or else what the columns read so far all prove."""
        return {kind: _chosen(options, kind) or self._agreed(kind) for kind in _OPTIONS}

    def _agreed(self, kind: str) -> str | None:
        return min(self._proved[kind]) if len(self._proved[kind]) == 1 else None

    def _convention(self, cells: Cells, kind: str) -> str:
        column = (key(cells.name), kind)
        fitting = cells.fitting_conventions(kind)
        if not fitting:
            return self._by_column.get(column) or _convention_of_most(cells, kind)
        if len(fitting) == 1 and column not in self._by_column:
            self._by_column[column] = fitting[0]
            if proves_convention(cells, kind):
                self._proved[kind].add(fitting[0])
                self._settled.add(column)
        if column not in self._settled and cells.in_doubt(kind).any():
            self._by_column[column] = self._settle(cells, kind)
            self._settled.add(column)
        convention = self._by_column.get(column, fitting[0])

        differs_from_training = self._inherited.get(kind) not in (None, convention)
        if kind == "date" and len(fitting) == 1 and differs_from_training:
            note_convention(cells, cells.where, convention, "unlike the training table")
        is_unproved = column in self._by_column and column not in self._settled
        is_expected = convention in ("point", _chosen(cells.options, kind))
        if not is_expected and (is_unproved or _makes_surprising_thousands(cells, convention)):
            note_convention(cells, cells.where, convention)
        return convention

    def _settle(self, cells: Cells, kind: str) -> str:
        """The convention of a column in doubt. Any that its own cells do not prove is noted."""
        if kind not in self._surveys:
            self._surveys[kind] = Survey(cells.table, cells.options, kind)
        survey = self._surveys[kind]
        if proved := survey.proved_by(cells.name):
            self._proved[kind].add(proved)
            return proved
        chosen = _chosen(cells.options, kind)
        possible = survey.fitting(cells.name)
        if chosen and (chosen in possible or not possible):
            return chosen
        return self._infer(cells, kind, survey)

    def _infer(self, cells: Cells, kind: str, survey: Survey) -> str:
        in_doubt = cells.in_doubt(kind)
        cited = cells.cite_first(in_doubt)
        has_point = kind == "number" and "," not in str(cells.first(in_doubt))
        delimiter = cells.table.delimiter
        possible = survey.fitting(cells.name)
        if len(possible) == 1:
            convention = min(possible)
            reason = "as the rest of its column is"
            # One 3,5 among cells such as 3.490 may be a slip, and must not make them thousands.
            if has_point and convention == "comma" and survey.proved() != {"comma"}:
                raise ValueError(
                    f"{cited} has a point where other cells have a comma: correct them, or give"
                    " --decimal comma if the point marks thousands"
                )
        elif inferred := self._from_elsewhere(survey, delimiter, kind, has_point):
            convention, reason = inferred
        else:
            options = " or ".join(f"{_OPTIONS[kind]} {each}" for each in CONVENTIONS[kind])
            raise ValueError(f"{cited} could be read in two ways: give {options}")
        is_as_programs_write = has_point and convention == "point" and delimiter == ","
        if not is_as_programs_write:
            note_convention(cells, cited, convention, reason)
        return convention

    def _from_elsewhere(
        self, survey: Survey, delimiter: str, kind: str, has_point: bool
    ) -> _Inferred | None:
        """For a column that shows no convention itself."""
        unlikely = _UNLIKELY_MARK.get(delimiter)
        proved = survey.proved()
        if len(proved) == 1:
            (convention,) = proved
            if has_point and convention == unlikely == "comma":
                return None
            self._proved[kind].add(convention)
            return _Inferred(convention, "as other columns are")
        inherited = self._inherited.get(kind)
        if not proved and inherited and inherited != unlikely:
            return _Inferred(inherited, "as the training table was")
        may_use_commas = delimiter == ";" or (delimiter != "," and "comma" in survey.suggested())
        if has_point and not may_use_commas:
            return _Inferred("point", "as programs write it")
        return None


def _chosen(options: ReadOptions, kind: str) -> str | None:
    return options.decimal if kind == "number" else options.dates


def _convention_of_most(cells: Cells, kind: str) -> str:
    """For a column that fits no convention, so that the error names a cell that is at fault."""
    readings = cells.readings(kind)
    return min(readings, key=lambda convention: np.isnan(readings[convention])[cells.codes].sum())


def _makes_surprising_thousands(cells: Cells, convention: str) -> bool:
    """One cell can make thousands of all the rest, which is a surprise without semicolons."""
    if convention != "comma" or cells.table.delimiter == ";":
        return False
    return bool(cells.in_doubt("number").any())


def note_convention(cells: Cells, subject: str, convention: str, reason: str = "") -> None:
    text = f"{subject} is read {_IN_WORDS[convention]}"
    if reason:
        text += f", {reason}"
    cells.notes.add(text, topic=f"the convention of {cells.name!r} in {cells.table.name}")


def _note_time_guesses(cells: Cells, kind: str) -> None:
    for text in cells.texts:
        guess = None
        if kind == "duration" and _HOURS_OR_MINUTES.fullmatch(text):
            guess = "hours and minutes"
        elif kind == "date" and not _FOUR_DIGIT_YEAR_FIRST.match(text):
            guess = date_guess(text)
        if guess:
            cells.notes.add(f"{cells.where}: {text!r} is read as {guess}", cells.where + guess)
