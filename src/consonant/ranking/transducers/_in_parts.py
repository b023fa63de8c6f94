"""A transducer that passes each question on to the transducers of its parts."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator

import numpy as np

from ..._common.arrays import Array, Numbers, per_row
from ..._common.intervals import Intervals
from ._base import Transducer


class InParts(Transducer):
    def at(self, y: Array) -> Array:
        values = np.empty(y.shape)
        for rows, part in self._parts():
            values[rows] = part.at(y[rows])
        return values

    def supremum(self, event: Intervals) -> Array:
        values = np.empty(len(self))
        for rows, part in self._parts():
            values[rows] = part.supremum(event.take(rows))
        return values

    def cut(self, level: Numbers) -> Intervals:
        cuts = ((rows, part.cut(per_row(level, rows))) for rows, part in self._parts())
        return Intervals.assembled(len(self), cuts)

    @abstractmethod
    def _parts(self) -> Iterator[tuple[Array | slice, Transducer]]:
        """Each with the positions of its rows. Every row is in one."""
