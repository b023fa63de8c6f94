"""Which training rows a new row is ranked among."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._common.arrays import Array, per_row


@dataclass(frozen=True)
class Peers:
    """Strata of the training rows and of the new rows (or of rows × labels); 0 without Mondrian."""

    train: Any
    new: Any
    count: int
    rows: int

    @cached_property
    def total(self) -> Any:
        """The size of each new row's bag, itself included."""
        if not np.ndim(self.train):
            return self.rows + 1
        return np.bincount(self.train, minlength=self.count)[self.new] + 1

    def take(self, rows: Any) -> "Peers":
        return Peers(self.train, per_row(self.new, rows), self.count, self.rows)

    def keep(self, values: Array) -> Array:
        """From new rows × training rows, NaN wherever the two are not peers."""
        if not np.ndim(self.train):
            return values
        return np.where(self.new[:, None] == self.train, values, np.nan)
