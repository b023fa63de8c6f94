"""How a classifier ranks each label: the rare ones, and one that it has never seen.

`_label_rules.py` chooses the plan, says what a stray and q are, and why the promise holds.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..._common.arrays import Array
from ...imprecise import Consonance, LabelContour
from ...ranking import (
    Floor,
    LabelTransducer,
    PValues,
    Ranking,
    Ranks,
    Strata,
    Weights,
    overruled,
)


def rank_strays(is_stray: Array, categories: Strata, weights: Weights) -> Ranking:
    """Rank calibration rows by whether they are strays, as 1 or 0, across all labels.

    Parameters
    ----------
    is_stray : bool array of shape (n_samples,)
        For each calibration row.
    categories : Strata
        Their Mondrian categories.
    weights : Weights
        How much each counts.

    Returns
    -------
    Ranking
        In it, the p-value of the score 1 is that of a label never seen.
    """
    return Ranking.build(is_stray.astype(float), categories, weights)


@dataclass(frozen=True)
class LabelPlan:
    """Each array has one entry for each of the classifier's labels.

    Parameters
    ----------
    row_strata, candidate_strata : array of int
        If labels are ranked apart: the stratum in which a label's rows count, and the one in which
        it is ranked as a candidate. Where the two differ, its rows count in both.
    is_stray : bool array
        Whether its rows count towards q.
    adds_strays : bool
        Whether q is added to every p-value.
    is_overruled : bool array
        Whether its rows get `overruled_score` in place of their own.
    overruled_score : float
        Infinity or minus infinity; 0 in a plan that would overrule no stray.
    is_like_stray : bool array
        Whether it has a stray's p-value, whatever it scores.
    n_uncounted : array of int
        How many overruled rows may be as strange as it is, once the candidate has joined them.
    expects_unseen : bool
        Whether a new label has the p-value 1.
    is_expected : bool array
        Whether it has the p-value 1 too.
    is_closed : bool
        Whether no label can occur but these.
    """

    row_strata: Array
    candidate_strata: Array
    is_stray: Array
    adds_strays: bool
    is_overruled: Array
    overruled_score: float
    is_like_stray: Array
    n_uncounted: Array
    expects_unseen: bool
    is_expected: Array
    is_closed: bool

    @classmethod
    def closed(cls, n_labels: int) -> Self:
        """Plan for a list that is complete, and in which no label is treated as rare.

        Parameters
        ----------
        n_labels : int
            Its length.

        Returns
        -------
        LabelPlan
            One that changes nothing.
        """
        strata = np.arange(n_labels)
        none = np.zeros(n_labels, dtype=bool)
        return cls(
            row_strata=strata,
            candidate_strata=strata,
            is_stray=none,
            adds_strays=False,
            is_overruled=none,
            overruled_score=0.0,
            is_like_stray=none,
            n_uncounted=np.zeros(n_labels, dtype=int),
            expects_unseen=False,
            is_expected=none,
            is_closed=True,
        )

    @property
    def is_rare(self) -> Array:
        """Whether each label goes without a stratum of its own."""
        n_sharing = np.bincount(self.row_strata, minlength=len(self.row_strata))
        return np.asarray((n_sharing[self.candidate_strata] > 1) | self.is_like_stray)

    @property
    def has_strays(self) -> bool:
        """Whether some label is known by hardly any rows."""
        return bool(self.is_stray.any() or self.is_overruled.any())

    def ranking(self, scores: Array, codes: Array, strata: Strata, weights: Weights) -> Ranking:
        """Rank calibration rows.

        Parameters
        ----------
        scores : array of shape (n_samples,)
            Their own scores.
        codes : array of int of shape (n_samples,)
            The position of each one's label.
        strata : Strata
            Theirs, by category and by `row_strata`.
        weights : Weights
            How much each counts.

        Returns
        -------
        Ranking
            With the strays' scores overruled.
        """
        scores = overruled(scores, self.is_overruled[codes], self.overruled_score)
        if np.array_equal(self.candidate_strata, self.row_strata):
            return Ranking.build(scores, strata, weights)
        rows, both = self.memberships(codes, strata)
        return Ranking.build(scores[rows], both, weights.take(rows))

    def memberships(self, codes: Array, strata: Strata) -> tuple[Array, Strata]:
        """List each calibration row once for each stratum in which it counts.

        Parameters
        ----------
        codes : array of int of shape (n_samples,)
            The position of each row's label.
        strata : Strata
            Theirs, by category and by `row_strata`.

        Returns
        -------
        rows : array of int
            The rows' positions, some of them twice.
        strata : Strata
            One for each of those.
        """
        moves = (self.candidate_strata - self.row_strata)[codes]
        twice = np.flatnonzero(moves)
        rows = np.concatenate([np.arange(len(codes)), twice])
        if not len(twice):
            return rows, strata
        second_strata = strata.take(twice).codes + moves[twice]
        return rows, replace(strata, codes=np.append(strata.codes, second_strata))

    def contour(
        self,
        raw: LabelTransducer,
        labels: Array,
        floor: Floor,
        strays: Ranks | None,
        consonance: Consonance,
    ) -> LabelContour:
        """Finish the contour of some new rows.

        Parameters
        ----------
        raw : LabelTransducer
            Their labels' p-values in the `ranking`.
        labels : array of shape (n_labels,)
            The classifier's.
        floor : Floor
            The smallest that those p-values can be.
        strays : Ranks or None
            What `rank_strays` gave, as the new rows see it. Model files up to format 3 have none.
        consonance : {"lift", "scale", "anchor", None}
            The repair.

        Returns
        -------
        LabelContour
            With the plausibility of a label never seen.
        """
        if strays is None:
            return LabelContour(raw, labels, consonance=consonance, floor=floor)
        as_a_stray = strays.p_value(strays.count(np.ones(len(raw))))[:, None]
        one_row = np.reshape(strays.floor().value, (-1, 1))
        q = as_a_stray - one_row
        added = q if self.adds_strays else np.zeros(1)

        is_unranked = self.is_like_stray | self.is_expected
        if added.any() or self.n_uncounted.any() or is_unranked.any():
            # In any ranking, the smallest p-value is one row's share.
            ranked = raw.p_values() + added + self.n_uncounted * floor.value
            not_in_q = np.where(self.is_stray, 0, self.n_uncounted)
            table = np.where(self.is_like_stray, as_a_stray + not_in_q * one_row, ranked)
            raw = PValues(np.where(self.is_expected, 1.0, np.minimum(table, 1)))
        if q.any() and (self.adds_strays or self.overruled_score == np.inf):
            floor = _raised_by_strays(floor, q)
        if is_unranked.any():
            # Such a label needs no rows of its stratum, however few that has.
            least = np.where(self.is_like_stray, as_a_stray, floor.value)
            step = np.where(self.is_like_stray, one_row, floor.step)
            floor = replace(floor, value=np.where(self.is_expected, 0.0, least), unraised=step)

        unseen = 1.0 if self.expects_unseen else as_a_stray[:, 0]
        return LabelContour(
            raw,
            labels,
            consonance=consonance,
            unseen=None if self.is_closed else unseen,
            has_strays=self.has_strays or bool(q.any()),
            floor=floor,
        )


def _raised_by_strays(floor: Floor, q: Array) -> Floor:
    least = np.minimum(floor.value + q, 1)
    if q.max() < np.max(floor.value):
        return Floor(least, "weights", unraised=floor.step)
    cause = f"{q.max():.1%} of the rows have a label that hardly any other row has"
    return Floor(least, "weights", cause=cause, unraised=floor.step)
