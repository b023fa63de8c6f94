"""Tables with named columns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...._common.arrays import Array


@dataclass(frozen=True)
class Records:
    """A dataclass whose fields are arrays of one length, or `Records` of that length."""

    def take(self, positions: Array) -> Self:
        columns = (
            column.take(positions) if isinstance(column, Records) else column[positions]
            for column in vars(self).values()
        )
        return type(self)(*columns)

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        columns: dict[str, Array | Records] = {}
        for name, first in vars(parts[0]).items():
            join = first.concatenate if isinstance(first, Records) else np.concatenate
            columns[name] = join([getattr(part, name) for part in parts])
        return cls(**columns)
