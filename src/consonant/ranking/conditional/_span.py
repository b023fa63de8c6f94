"""Coordinates in which the calibration rows' features are independent and of like size."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..._common.arrays import Array

# A direction with less than this share of the largest spread is a dependence among the columns.
_LEAST_SPREAD = 1e-10
# A row that leaves the span by more than this share of its own size is truly outside it.
_OUTSIDE = 1e-7


@dataclass(frozen=True, eq=False)
class Span:
    """Every weighted sum of some features and the constant. Only that matters to a cutoff."""

    centre: Array
    scale: Array
    directions: Array  # orthonormal rows, among the scaled features
    spreads: Array  # of the calibration rows along each

    @classmethod
    def of(cls, features: Array) -> Self:
        # A value that occurs, so that a constant column becomes exactly 0.
        centre = np.quantile(features, 0.5, axis=0, method="lower")
        scale = np.abs(features - centre).max(axis=0)
        scale = np.where(scale > 0, scale, np.where(centre == 0, 1, np.abs(centre)))
        triangle = np.linalg.qr(_with_constant((features - centre) / scale), mode="r")
        _, singular_values, directions = np.linalg.svd(triangle, full_matrices=False)
        is_kept = singular_values > _LEAST_SPREAD * singular_values[0]
        spreads = singular_values[is_kept] / np.sqrt(len(features))
        return cls(centre, scale, directions[is_kept], spreads)

    def coordinates(self, features: Array) -> Array:
        return np.asarray(self._scaled(features) @ self.directions.T / self.spreads)

    def contains(self, features: Array) -> Array:
        """Whether each row keeps every linear relation that the calibration rows keep."""
        scaled = self._scaled(features)
        outside = scaled - scaled @ self.directions.T @ self.directions
        return np.asarray(np.abs(outside).max(axis=1) <= _OUTSIDE * np.abs(scaled).max(axis=1))

    def _scaled(self, features: Array) -> Array:
        return _with_constant((features - self.centre) / self.scale)


def _with_constant(features: Array) -> Array:
    return np.column_stack([np.ones(len(features)), features])
