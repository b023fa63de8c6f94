"""One transducer for a batch whose rows were answered in different ways."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..._common.arrays import Array
from ._base import Transducer
from ._in_parts import InParts
from ._steps import Steps


@dataclass(frozen=True)
class Joined(InParts):
    """Row i is row ``places[i]`` of the transducer ``parts[owners[i]]``."""

    parts: Sequence[Transducer]
    owners: Array
    places: Array

    @classmethod
    def of(cls, parts: Sequence[tuple[Array, Transducer]]) -> Transducer:
        """Each part comes with the positions of its rows in the batch, in order."""
        parts = [(rows, part) for rows, part in parts if len(rows)]
        if len(parts) == 1:
            return parts[0][1]
        n_samples = sum(len(rows) for rows, _ in parts)
        owners, places = np.empty((2, n_samples), dtype=np.intp)
        for owner, (rows, _) in enumerate(parts):
            owners[rows] = owner
            places[rows] = np.arange(len(rows))
        return cls([part for _, part in parts], owners, places)

    @property
    def approximate(self) -> bool:
        return any(part.approximate for part in self.parts)

    def __len__(self) -> int:
        return len(self.owners)

    def take(self, rows: Array) -> Self:
        return type(self)(self.parts, self.owners[rows], self.places[rows])

    def peak(self) -> Array:
        values = np.empty(len(self))
        for rows, part in self._parts():
            values[rows] = part.peak()
        return values

    def steps(self) -> Steps:
        written = [(rows, part.steps()) for rows, part in self._parts()]
        n_steps = max((steps.starts.shape[1] for _, steps in written), default=1)
        # A step that starts at infinity is empty.
        starts = np.full((len(self), n_steps), np.inf)
        values = np.zeros((len(self), n_steps))
        for rows, steps in written:
            starts[rows, : steps.starts.shape[1]] = steps.starts
            values[rows, : steps.starts.shape[1]] = steps.values
        return Steps(starts, values)

    def _parts(self) -> Iterator[tuple[Array, Transducer]]:
        for owner, part in enumerate(self.parts):
            rows = np.flatnonzero(self.owners == owner)
            if len(rows):
                yield rows, part.take(self.places[rows])
