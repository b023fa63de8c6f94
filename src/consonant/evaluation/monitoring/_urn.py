"""Ranking each new score among the calibration scores and those since, in constant memory.

If rows are exchangeable, the share of the n calibration rows and t earlier rows that are stranger
than a new one, with ties broken at random, is uniform and independent of all the earlier shares.

The scores themselves are not needed. A row's p-value π against the calibration rows alone says that
(n + 1) π − 1 of them are at least as strange. Sort the rows into classes by π. An earlier row in a
lower class is stranger, and one in a higher class is not. Within a class, the rows are alike given
the calibration, so a new one is as likely to take any place among the c that are there. Hence

    rank = ((n + 1) π − 1 + earlier rows in lower classes + U (c + 1)) / (n + 1 + t)

for a uniform U. Taking π at the top of its class, and counting tied calibration rows as stranger,
can only raise a rank, and no bet in `_capital.py` gains from that.

This is Pólya's urn: the calibration rows are the balls that it starts with. Where π is not a plain
rank, as in a cross predictor, each of them counts only by a weight `trust`. The new rows then
correct sooner whatever is uneven about π.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..._common.arrays import Array
from ...ranking import earlier_counts

_N_CLASSES = 1024


@dataclass
class Urn:
    """How many of a stratum's new rows fell in each class; class k has p-values up to k / 1024."""

    counts: Array

    @classmethod
    def empty(cls) -> Self:
        return cls(np.zeros(_N_CLASSES + 1, dtype=np.int64))

    def rank_and_add(self, p_values: Array, steps: Array, uniform: Array, trust: float) -> Array:
        """The rank of each row in turn. `steps` are 1 / (n + 1)."""
        classes = np.ceil(p_values * _N_CLASSES).astype(np.intp)
        lower_in_batch, equal_in_batch = earlier_counts(-classes)
        up_to_class = np.cumsum(self.counts)
        n_lower = up_to_class[classes] - self.counts[classes] + lower_in_batch
        n_equal = self.counts[classes] + equal_in_batch
        n_earlier = up_to_class[-1] + np.arange(len(classes))
        self.counts = self.counts + np.bincount(classes, minlength=len(self.counts))

        # Each count is taken over n + 1, which is infinite for a row that has no weight.
        calibration_stranger = np.maximum(classes / _N_CLASSES - steps, 0)
        others_stranger = steps * (n_lower + uniform * (trust + n_equal))
        stranger = trust * calibration_stranger + others_stranger
        return np.asarray(stranger / (trust + steps * n_earlier))
