"""A decision problem on finitely many outcomes: labels, or probes on the line."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..._common.arrays import Array
from ..credal._nested_sets import choquet_sum


@dataclass(frozen=True)
class LossTable:
    """Some rows' credal sets and losses, with each row's least plausible outcome first.

    Attributes
    ----------
    masses : array of shape (n_samples, n_outcomes)
        The rise in plausibility from the outcome before.
    losses : array of shape (n_samples, n_actions, n_outcomes)
        On the line, some may be infinite.
    least, greatest : array of shape (n_samples,)
        The range of the losses, but for those that grow without end.
    """

    masses: Array
    losses: Array
    least: Array
    greatest: Array

    @property
    def scale(self) -> Array:
        """For each row, the size against which rounding is judged."""
        return np.where(self.greatest > self.least, self.greatest - self.least, 1.0)

    def upper_loss(self) -> Array:
        """Rows × actions."""
        return self._upper(self.losses)

    def lower_loss(self) -> Array:
        """Rows × actions."""
        return 0.0 - self._upper(-self.losses)  # 0.0 − x is never −0.0

    def upper_excess(self, action: int) -> Array:
        """Rows × rivals: the largest mean of this action's loss minus the rival's."""
        with np.errstate(invalid="ignore", over="ignore"):
            excess = self.losses[:, [action]] - self.losses
        # Two infinite losses cannot be compared, so either may be the greater by any amount.
        excess[np.isnan(excess)] = np.inf
        excess[:, action] = 0.0
        return self._upper(excess)

    def _upper(self, f: Array) -> Array:
        means = choquet_sum(self.masses[:, None], f)
        return np.where(np.isnan(means), np.inf, means)  # a sum of both infinities is unbounded
