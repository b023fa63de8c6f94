"""Columns that were settled for the whole of NEW, and are handed out a piece at a time."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from .._common.arrays import Array
from ..tables import Notes


def _no_rows() -> Array:
    return np.zeros(0, dtype=bool)


@dataclass
class Marks:
    """``selected`` and ``flagged``, where they were asked for."""

    columns: dict[str, Array] = field(default_factory=dict)
    promises: dict[str, str] = field(default_factory=dict)
    is_known: Array = field(default_factory=_no_rows)  # whether a row came with its outcome
    happened: Array = field(default_factory=_no_rows)
    n_taken: int = 0

    def add(self, name: str, mask: Array, promise: str) -> None:
        self.columns[name] = mask
        self.promises[name] = promise

    def take(self, n_rows: int) -> dict[str, Array]:
        """The columns of the next rows."""
        rows = slice(self.n_taken, self.n_taken + n_rows)
        self.n_taken += n_rows
        if any(len(mask) < self.n_taken for mask in self.columns.values()):
            raise ValueError("NEW grew while it was being read: run the command again")
        return {name: mask[rows] for name, mask in self.columns.items()}

    def note(self, notes: Notes, are_rows_alike: bool) -> None:
        """Nothing is promised unless the new rows are like the calibration rows."""
        for name, mask in self.columns.items():
            promise = self.promises[name]
            if not are_rows_alike:
                promise = f"These rows are unlike the old ones, so this may fail: {promise}"
            notes.add(f"{name}: {mask.sum():,} of {len(mask):,} rows. {promise}")
            if np.any(mask & self.is_known):
                n_right = np.sum(mask & self.happened)
                notes.add(
                    f"observed: the event happened in {n_right:,} of the"
                    f" {np.sum(mask & self.is_known):,} {name} rows with an outcome, and in"
                    f" {self.happened.sum() - n_right:,} others"
                )
