"""Strata: a row is ranked only among those of its Mondrian category, its label, or both."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from .._common.arrays import Array, Integers, has_axes, per_row


@dataclass(frozen=True)
class Strata:
    """The stratum of each row, numbered from 0 up to `count`. By default all rows share one."""

    codes: Integers = 0
    count: int = 1

    def take(self, rows: Array | slice) -> Self:
        return replace(self, codes=per_row(self.codes, rows))

    def split_by(self, labels: Array, n_labels: int) -> Self:
        """Each stratum becomes one for each label. `labels` are the rows' own, as positions."""
        return type(self)(self.codes * n_labels + labels, self.count * n_labels)

    def for_candidates(self, n_samples: int, of_labels: Array | None) -> Self:
        """The strata of new rows × candidate labels, in a shape that broadcasts over both.

        `of_labels` is the stratum of each label, if they are ranked apart.
        """
        column = self
        if has_axes(self.codes):
            column = replace(self, codes=np.reshape(self.codes, (-1, 1)))
        if of_labels is None:
            return column
        split = column.split_by(of_labels, len(of_labels))
        return replace(split, codes=np.broadcast_to(split.codes, (n_samples, len(of_labels))))


@dataclass(frozen=True)
class Bags:
    """For full conformal prediction: the training rows among which each new row is ranked."""

    training: Strata
    n_training: int
    new: Integers  # the stratum of each new row, or of each new row and label

    @cached_property
    def sizes(self) -> Integers:
        """How many training rows each bag holds; the candidate is not counted."""
        if not self.is_stratified:
            return self.n_training
        return np.bincount(self.training.codes, minlength=self.training.count)[self.new]

    @property
    def is_stratified(self) -> bool:
        return bool(np.ndim(self.training.codes))

    def take(self, rows: Array | slice) -> Self:
        return replace(self, new=per_row(self.new, rows))

    def without(self, is_left_out: Array) -> Self:
        """The same bags, less the training rows that a mask marks."""
        if not is_left_out.any():
            return self
        unused = self.training.count
        codes = np.where(is_left_out, unused, self.training.codes)
        return replace(self, training=Strata(codes, unused + 1))

    def members(self, stratum: Integers) -> Array:
        """The positions of the training rows in one stratum."""
        return np.flatnonzero(np.broadcast_to(self.training.codes == stratum, self.n_training))

    def masked(self, values: Array) -> Array:
        """From new rows × training rows, NaN wherever the second is not in the first's bag."""
        if not self.is_stratified:
            return values
        return np.where(np.c_[self.new] == self.training.codes, values, np.nan)
