"""The shapes of joint regions. Each gives a vector of errors one *distance*.

A region is all the outcomes within some distance, so it keeps its shape at every level. Any shape
keeps the promise, as long as no calibration row had a say in it. These are learnt to be small.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

import numpy as np
from scipy.special import gammaln

from ..._common.arrays import Array

ShapeName: TypeAlias = Literal["box", "ellipsoid"]

# A box grows from the prediction, unless that lies this near an end, as a share of the side.
_NEAREST_TO_AN_END = 0.1
# A target that is exact in most rows must not make the others infinitely strange.
_LEAST_SHARE_OF_ERROR = 1e-2
_TRIMMING_ROUNDS = 5
# For each target: with fewer rows, a correlation or an outlier cannot be told from chance.
_ROWS_TO_CORRELATE = 3
_ROWS_TO_TRIM = 10
# Of a correlation matrix. Targets that add up to a constant give 0, and so a thin ellipsoid.
_LEAST_EIGENVALUE = 1e-10


@dataclass(frozen=True)
class RegionShape:
    """A box or an ellipsoid, at the distance 1.

    Parameters
    ----------
    shift : array of shape (n_targets,)
        Where its centre lies, from the model's prediction.
    below, above : array of shape (n_targets,)
        How far it reaches from there, along each target.
    whitening : array of shape (n_targets, n_targets) or None
        For an ellipsoid, the matrix that turns it into a ball. None for a box.
    """

    shift: Array
    below: Array
    above: Array
    whitening: Array | None

    @classmethod
    def unit(cls, name: ShapeName, n_targets: int) -> Self:
        """A cube or a ball, in the targets' own units."""
        ones = np.ones(n_targets)
        return cls(np.zeros(n_targets), ones, ones, None if name == "box" else np.eye(n_targets))

    @classmethod
    def learnt(cls, name: ShapeName, errors: Array, alpha: float, least_reach: Array) -> Self:
        """From held-out errors, rows × targets, to be small at the level alpha."""
        if name == "box":
            return cls._box(errors, alpha, least_reach)
        # In units of each target's own, so that no square overflows.
        units = np.maximum(np.abs(errors).max(axis=0), least_reach)
        shape = cls._ellipsoid(errors / units, alpha, least_reach / units)
        assert shape.whitening is not None
        reach = shape.above * units
        return cls(shape.shift * units, reach, reach, shape.whitening / units[:, None])

    def distance(self, offsets: Array) -> Array:
        """For offsets from the centre, with the targets along the last axis."""
        if self.whitening is None:
            return np.asarray(np.maximum(offsets / self.above, -offsets / self.below).max(axis=-1))
        return np.asarray(np.linalg.norm(offsets @ self.whitening, axis=-1))

    def largest_distance(self, sizes: Array) -> Array:
        """At least that of any offsets of these sizes."""
        if self.whitening is None:
            return np.asarray((sizes / np.minimum(self.below, self.above)).max(axis=-1))
        return np.asarray(np.linalg.norm(sizes @ np.abs(self.whitening), axis=-1))

    @property
    def log_volume(self) -> float:
        """Of the ellipsoid with radius 1. A box's volume is read off its ends."""
        assert self.whitening is not None
        half = len(self.shift) / 2
        of_unit_ball = half * np.log(np.pi) - gammaln(half + 1)
        return float(of_unit_ball - np.linalg.slogdet(self.whitening).logabsdet)

    @classmethod
    def _box(cls, errors: Array, alpha: float, least_reach: Array) -> Self:
        """Each side is the shortest interval that misses an equal share of alpha."""
        n_samples, n_targets = errors.shape
        n_held = int(np.ceil((1 - alpha / n_targets) * n_samples))
        ordered = np.sort(errors, axis=0)
        starts = ordered[: n_samples - n_held + 1]
        ends = ordered[n_held - 1 :]
        shortest = (ends - starts).argmin(axis=0)
        low = starts[shortest, np.arange(n_targets)]
        high = ends[shortest, np.arange(n_targets)]

        margin = _NEAREST_TO_AN_END * (high - low)
        shift = np.clip(0, low + margin, high - margin)
        least = np.maximum(_LEAST_SHARE_OF_ERROR * np.abs(errors - shift).mean(axis=0), least_reach)
        return cls(shift, np.maximum(shift - low, least), np.maximum(high - shift, least), None)

    @classmethod
    def _ellipsoid(cls, errors: Array, alpha: float, least_reach: Array) -> Self:
        """The Mahalanobis distance, refitted on the nearest rows, since outliers would swell it."""
        n_samples, n_targets = errors.shape
        covariance = _covariance(errors)
        if n_samples < _ROWS_TO_CORRELATE * n_targets:
            covariance = np.diag(np.diag(covariance))
        shape = cls._of_covariance(errors.mean(axis=0), covariance, least_reach)
        n_kept = int(np.ceil((1 - alpha) * n_samples))
        if n_kept < _ROWS_TO_TRIM * n_targets:
            return shape
        for _ in range(_TRIMMING_ROUNDS):
            nearest = errors[np.argsort(shape.distance(errors - shape.shift))[:n_kept]]
            trimmed = _covariance(nearest) + _LEAST_SHARE_OF_ERROR**2 * covariance
            shape = cls._of_covariance(nearest.mean(axis=0), trimmed, least_reach)
        return shape

    @classmethod
    def _of_covariance(cls, shift: Array, covariance: Array, least_reach: Array) -> Self:
        """By way of the correlations, so that the targets' units do not matter."""
        spread = np.maximum(np.sqrt(np.diag(covariance)), least_reach)
        correlation = covariance / np.outer(spread, spread)
        np.fill_diagonal(correlation, 1)
        eigenvalues, axes = np.linalg.eigh(correlation)
        lengths = np.sqrt(np.maximum(eigenvalues, _LEAST_EIGENVALUE))
        # The shadow of an ellipsoid on one target is the root of its variance there.
        reach = spread * np.linalg.norm(axes * lengths, axis=1)
        return cls(shift, reach, reach, axes / lengths / spread[:, None])


def _covariance(errors: Array) -> Array:
    centred = errors - errors.mean(axis=0)
    return np.asarray(centred.T @ centred / len(errors))
