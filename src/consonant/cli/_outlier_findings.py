"""What `consonant outliers` has found in the whole of NEW, and what it tells the user of that."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .._common.arrays import Array
from .._common.messages import as_percent
from ..ranking import p_value
from ..tables import Notes

if TYPE_CHECKING:
    from ..selection import Selection

_LISTED_ROWS = 5
_LARGEST_LISTED_P_VALUE = 0.05  # a row that is less strange is not worth a look
# If one column makes most of at least so many rows strange, it is the column that has changed.
_FEWEST_ROWS_OF_A_DRIFT = 10
_MOST_TRAINING_ROWS = 10_000  # more would teach the detector little, so the rest all calibrate


def calibration_size(n_samples: int) -> int:
    return max(math.ceil(n_samples / 2), n_samples - _MOST_TRAINING_ROWS)


def _samples_for(n_calibration: int) -> int:
    """The shortest table whose `calibration_size` is this."""
    return min(2 * n_calibration - 1, n_calibration + _MOST_TRAINING_ROWS)


class StrangeRow(NamedTuple):
    score: float
    number: int  # as a spreadsheet shows it
    columns: list[str]


@dataclass
class Findings:
    """The selection, and the columns of its rows as they come to be named."""

    selection: Selection
    n_calibration: int
    strangest: list[StrangeRow] = field(default_factory=list)
    n_rows_by_column: Counter[str] = field(default_factory=Counter)

    @cached_property
    def is_beyond_all(self) -> Array:
        """Whether each row is stranger than every calibration row."""
        return np.asarray(self.selection.p_values <= p_value(0, self.n_calibration))

    @cached_property
    def is_named(self) -> Array:
        """The rows whose columns are named: the flagged ones or, failing those, the strangest."""
        if self.selection.n_selected:
            return self.selection.mask
        p_values = self.selection.p_values
        last_listed = np.sort(p_values)[:_LISTED_ROWS].max(initial=0)
        is_listed = p_values <= min(last_listed, _LARGEST_LISTED_P_VALUE)
        return np.asarray(is_listed | self.is_beyond_all)

    def observe(self, rows: list[StrangeRow]) -> None:
        by_score = sorted([*self.strangest, *rows], key=lambda row: -row.score)
        self.strangest = by_score[:_LISTED_ROWS]
        self.n_rows_by_column.update(name for row in rows for name in row.columns[:1])

    def note(self, notes: Notes) -> None:
        n_rows = len(self.selection.mask)
        rate = as_percent(self.selection.fdr)
        if self.selection.n_selected:
            notes.add(
                f"outliers: {self.selection.n_selected:,} of {n_rows:,} rows; on average at most"
                f" {rate} of the rows so flagged are false alarms, if usual new rows are like the"
                " training rows"
            )
        else:
            notes.add(f"outliers: none of {n_rows:,} rows, at a false discovery rate of {rate}")
            self._note_too_few(notes)
        if self.strangest:
            rows = [f"row {row.number:,} ({', '.join(row.columns)})" for row in self.strangest]
            caution = "" if self.selection.n_selected else ", which may yet be usual"
            notes.add(f"the strangest{caution}: {', '.join(rows)}")
        for name, count in self.n_rows_by_column.most_common(1):
            if count > n_rows / 2 and count >= _FEWEST_ROWS_OF_A_DRIFT:
                notes.add(
                    f"warning: {name!r} makes most rows strange; if it is meant to have changed,"
                    f" use --drop {name!r}"
                )

    def _note_too_few(self, notes: Notes) -> None:
        from ..selection import rows_to_select

        n_rows = len(self.selection.mask)
        n_beyond = int(self.is_beyond_all.sum())
        if not n_rows:
            return
        n_needed = rows_to_select(max(n_beyond, 1), n_rows, self.selection.fdr)
        if n_beyond:
            notes.add(
                f"rows stranger than all {self.n_calibration:,} held-out training rows:"
                f" {n_beyond:,}, where chance alone gives up to"
                f" {n_rows / (self.n_calibration + 1):,.2f} on average; to flag so few among"
                f" {n_rows:,} takes at least {_samples_for(n_needed):,} training rows"
            )
        elif n_needed > self.n_calibration:
            notes.add(
                f"no row is stranger than all {self.n_calibration:,} held-out training rows; to"
                f" flag a lone outlier among {n_rows:,} takes at least {_samples_for(n_needed):,}"
                " training rows"
            )
