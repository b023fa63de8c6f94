"""``conditional=``, for labels that hardly any row has.

A plain ranking gives a label with one calibration row the strangest score. That overstates the
row's score when the candidate has the same label, which there can only raise a p-value. In a
quantile regression, raising one score may lower the fit somewhere else. So where all labels are
ranked together, a label is *foreign* if it was not known before calibration, which the candidate
cannot change. All foreign labels, the unseen ones among them, share one score.

Where labels are ranked apart, a plain ranking pays for the strays by their share of all rows. They
may be a far larger share of one group. So here a new label is in every set, once any calibration
row is a stray. It is then missed only if it is the one stray among the n + 1 rows.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..._common.arrays import Array
from ..._common.pairs import first_key
from ...imprecise import Consonance, LabelContour, LabelSpace
from ...ranking import ConditionalLabels, ConditionalRanks
from ..base import LabelPlan


def sparing_strays(plan: LabelPlan, codes: Array) -> LabelPlan:
    """For labels that are ranked apart. `codes` are the positions of the calibration rows'."""
    counts = np.bincount(codes, minlength=len(plan.row_strata))
    expects_unseen = plan.expects_unseen or bool(np.any(counts == 1))
    is_new = counts == 0
    return replace(
        LabelPlan.closed(len(counts)),
        row_strata=plan.row_strata,
        candidate_strata=plan.candidate_strata,
        is_like_stray=plan.is_like_stray & is_new,
        expects_unseen=expects_unseen,
        is_expected=is_new & expects_unseen,
        is_closed=plan.is_closed,
    )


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
