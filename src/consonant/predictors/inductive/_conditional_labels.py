"""``conditional=``, where the outcomes are labels and all are ranked together.

A plain ranking gives a label with one calibration row the strangest score. That overstates the
row's score when the candidate has the same label, which there can only raise a p-value. In a
quantile regression, raising one score may lower the fit somewhere else. So here a label is
*foreign* if it was not known before calibration, which the candidate cannot change. All foreign
labels, the unseen ones among them, share one score.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..._common.arrays import Array
from ..._common.pairs import first_key
from ...imprecise import Consonance, LabelContour, LabelSpace
from ...ranking import ConditionalLabels, ConditionalRanks


@dataclass(frozen=True, eq=False)
class ForeignLabels:
    """`is_foreign` has one entry for each label. If they are expected, every set holds them."""

    is_foreign: Array
    are_expected: bool

    def overruled(self, scores: Array, codes: Array) -> Array:
        """`codes` are the positions of the labels that the scores are for."""
        shared = -np.inf if self.are_expected else np.inf
        return np.where(self.is_foreign[codes], shared, first_key(scores))

    def contour(
        self, scores: Array, ranks: ConditionalRanks, space: LabelSpace, consonance: Consonance
    ) -> LabelContour:
        """From new rows × labels of scores."""
        floor = ranks.floor()
        unseen = 1.0 if self.are_expected else np.ravel(floor.value)
        return LabelContour(
            ConditionalLabels(self.overruled(scores, np.arange(scores.shape[1])), ranks),
            space.labels,
            consonance=consonance,
            unseen=None if space.is_closed else unseen,
            has_strays=space.has_strays or bool(self.is_foreign.any()),
            floor=floor,
        )
