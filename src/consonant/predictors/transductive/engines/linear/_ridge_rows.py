"""The old and the new rows, as ridge's rank-one update needs them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import ClassVar, Self

import numpy as np

from ....._common.arrays import Array, per_row
from ....._common.rounding import rounding_noise
from .....ranking import Bags, Counted
from .._affine import affine_contour
from ._least_squares import ERROR_PER_CONDITION, Projection
from ._limits import LARGEST_ERROR
from ._rank_one import offsets_and_slopes


@dataclass(frozen=True)
class Rounding:
    """How far rounding may move what a fit gives."""

    relative_error: float
    outcome_range: float  # no outcome is farther than this from the mean that the fit takes out
    outcome_spacing: float
    least_noise: float
    n_samples: int

    @classmethod
    def of(cls, relative_error: float, y: Array, fit_intercept: bool) -> Self:
        largest = np.abs(y).max()
        return cls(
            relative_error=max(relative_error, ERROR_PER_CONDITION),
            outcome_range=float(np.ptp(y) if fit_intercept else largest),
            outcome_spacing=float(np.spacing(largest)),
            least_noise=rounding_noise(y),
            n_samples=len(y),
        )

    @property
    def residual_error(self) -> float:
        return self.relative_error * self.outcome_range + self.outcome_spacing

    def prediction_noise(self, leverage: Array) -> Array:
        """A prediction is Σ c_i y_i, and Σ c_i² ≤ h.

        By Cauchy–Schwarz its terms add up, in size, to at most the range times √(n h).
        """
        size_of_terms = self.outcome_range * np.sqrt(self.n_samples * leverage)
        return np.asarray(self.least_noise + self.relative_error * size_of_terms)

    def allows_update(
        self, leverage: Array, least_slack: Array | float, leave_one_out: bool
    ) -> Array:
        """Whether the rank-one update is accurate, for new rows of this leverage.

        A residual and its slack are both known to `relative_error`. Leaving a row out divides one
        by the other. In sample, the residual is multiplied by 1 + leverage, which matters only if
        it is as small as its slack.
        """
        has_slack = self.relative_error <= LARGEST_ERROR * least_slack
        is_near = self.relative_error * (1 + leverage) <= LARGEST_ERROR
        return np.asarray(has_slack | (is_near & (not leave_one_out)))


@dataclass(frozen=True)
class OldRows:
    """Each row's signs are flipped to make its residual positive, and so every offset too."""

    residuals: Array  # raised by `residual_error`, so never too small, and never 0
    residual_error: float
    coordinates: Array
    root_leverage: Array  # the length of the coordinates
    slack: Array | None  # None for scores in sample
    # What `_brackets` has found so far, which holds for every batch.
    undecided: dict[tuple[int, int], tuple[Array, int]] = field(default_factory=dict)

    @classmethod
    def of(
        cls, residuals: Array, coordinates: Array, slack: Array | None, rounding: Rounding
    ) -> Self:
        """It takes `coordinates` over."""
        coordinates *= np.where(residuals < 0, -1.0, 1.0)[:, None]
        return cls(
            residuals=np.abs(residuals) + rounding.residual_error,
            residual_error=rounding.residual_error,
            coordinates=coordinates,
            root_leverage=np.sqrt(np.einsum("ij,ij->i", coordinates, coordinates)),
            slack=slack,
        )


@dataclass(frozen=True)
class Leeway:
    """What holds for each of some old rows, whichever of some new rows is the candidate."""

    cross_leverage: Array  # it is no larger in size
    residual: Array | float = 0.0  # it has moved no farther
    slack: Array | float = 0.0


@dataclass(frozen=True, kw_only=True)
class Batch:
    """The new rows of one call, beside the old ones."""

    keeps_fit: ClassVar[bool] = True  # whether the fit on the old rows is the same for them all

    old: OldRows
    projection: Projection
    noise: Array  # how far rounding may have moved each prediction
    bags: Bags
    is_updatable: Array  # whether the rank-one update is accurate for the row

    @property
    def squared_lengths(self) -> Array:
        """At least those of the new rows' coordinates."""
        return self.projection.leverage

    def leeway(self, new_rows: Array, old_rows: Array) -> Leeway:
        """A cross leverage is a dot product of coordinates, which Cauchy–Schwarz bounds."""
        longest = np.sqrt(self.squared_lengths[new_rows].max())
        return Leeway(self.old.root_leverage[old_rows] * longest)

    def terms(self, new_rows: Array, old_rows: Array | slice) -> tuple[Array, Array | None, Array]:
        """The residuals, the slack and the cross leverages, as they broadcast to new × old rows."""
        cross_leverage = dot_products(
            self.projection.coordinates[new_rows], self.old.coordinates[old_rows]
        )
        return self.old.residuals[old_rows], per_row(self.old.slack, old_rows), cross_leverage

    def offsets_and_slopes(self, new_rows: Array, old_rows: Array) -> tuple[Array, Array]:
        return offsets_and_slopes(
            *self.terms(new_rows, old_rows), self.projection.leverage[new_rows]
        )

    def for_all_old_rows(self, new_rows: Array) -> tuple[Array, Array, Array]:
        """The offsets and the slopes, and how much too large each offset may be."""
        residuals, slack, cross_leverage = self.terms(new_rows, slice(None))
        leverage = self.projection.leverage[new_rows]
        offset, slope = offsets_and_slopes(residuals, slack, cross_leverage, leverage)
        # An offset is in proportion to its residual. That was raised by its error, so it may now
        # be too large by twice as much.
        return offset, slope, offset * (2 * self.old.residual_error / residuals)

    def contours(self, rows: Array) -> Counted:
        """Write out the contours of some rows that are updatable."""
        offset, slope, offset_error = self.for_all_old_rows(rows)
        centre = self.projection.prediction[rows]
        bags = self.bags.take(rows)
        noise = self.noise[rows]
        return affine_contour(offset, slope, centre, bags, noise=noise, offset_error=offset_error)


def dot_products(new: Array, old: Array) -> Array:
    """New × old rows. einsum, unlike BLAS, rounds alike in any batch, so regions match p-values."""
    return np.asarray(np.einsum("jp,ip->ji", new, old))
