"""A transducer too large to store."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..._common.arrays import Array
from ..._common.messages import progress
from ._base import Transducer
from ._in_parts import InParts
from ._steps import Steps


@dataclass(frozen=True)
class Recomputed(InParts):
    """For each question, `build` makes the transducer again, a few of the `rows` at a time."""

    build: Callable[[Array], Transducer]
    rows: Array
    rows_at_once: int
    reaches_one: bool = False  # known beforehand, so that the peak costs nothing

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, rows: Array) -> Self:
        return replace(self, rows=self.rows[rows])

    def steps(self) -> Steps:
        return self.build(self.rows).steps()

    def peak(self) -> Array:
        return np.ones(len(self)) if self.reaches_one else super().peak()

    def _parts(self) -> Iterator[tuple[slice, Transducer]]:
        step = max(self.rows_at_once, 1)
        starts = range(0, len(self), step)
        for start in progress(starts, len(starts), "Computing contours"):
            rows = slice(start, start + step)
            yield rows, self.build(self.rows[rows])
