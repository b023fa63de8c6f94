"""The test behind an alarm: one capital on all the rows, and one in each stratum.

A rare label or a small category that goes wrong would be lost among the other rows, so it has a
capital of its own. The capitals share the stakes, and so the bound on false alarms.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ..._common.arrays import Array
from ...data import group_digests
from ...imprecise import Contour, LabelSpace
from ...predictors import InductiveClassifier, InductiveRegressor, JointRegressor, Predictor
from ._capital import AlarmRule, Capital
from ._strata import Scored, Stratum, count_strata, scored_by_stratum
from ._urn import Urn

_SHARE_FOR_ALL_ROWS = 0.5
# What a calibration row counts for where p-values are not plain ranks; see `_urn.py`.
_PARTIAL_TRUST = 0.5
# Ties must be broken independently of the rows, which may well have been drawn with the same seed.
_OWN_STREAM = 0x6D6F6E69746F72


@dataclass
class ChangeTest:
    """What a `Monitor` needs to raise alarms. Its memory grows only with subjects and alarms.

    Parameters
    ----------
    threshold : float
        The capital that raises an alarm.
    is_bounded : bool
        Whether a false alarm then has a chance of at most 1 / threshold. If not, they come on
        average at least that many rows apart.
    seed : int
        Seeds the breaking of ties.
    is_exact : bool
        Whether each p-value is a plain rank among the calibration rows of its stratum.
    n_strata : int
        How many strata may share the stakes.
    urns, capitals : dict
        Those of each stratum that has had a row.
    overall : Capital
        That of all the rows.
    subjects : dict
        Its keys are the digests of the subjects that have had a row.
    n_rows : int
        How many rows have come.
    alarms : list of int
        The positions of those that raised an alarm.
    alarm_strata : list of str
        For each of them, the label or category in words; empty if it was all the rows.
    """

    threshold: float
    is_bounded: bool
    seed: int
    is_exact: bool
    n_strata: int
    urns: dict[tuple[int, int], Urn] = field(default_factory=dict)
    capitals: dict[tuple[int, int], Capital] = field(default_factory=dict)
    overall: Capital = field(default_factory=Capital.empty)
    subjects: dict[int, None] = field(default_factory=dict)
    n_rows: int = 0
    alarms: list[int] = field(default_factory=list)
    alarm_strata: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, model: Predictor, threshold: float, is_bounded: bool = True, seed: int = 0) -> Self:
        """Start a test.

        Parameters
        ----------
        model : predictor
            A fitted one.
        threshold : float
            The capital that raises an alarm.
        is_bounded : bool, default=True
            Whether to bound the chance of any false alarm, or else the mean rows between them.
        seed : int, default=0
            Seeds the breaking of ties.

        Returns
        -------
        ChangeTest
            One that has seen no rows.
        """
        return cls(threshold, is_bounded, seed, _has_plain_ranks(model), count_strata(model))

    def observe(
        self,
        model: Predictor,
        contour: Contour,
        y: Array,
        categories: Array | None,
        groups: Array | None,
    ) -> Array:
        """Bet on some rows, in their order.

        Parameters
        ----------
        model : predictor
            The one that the test was started for.
        contour : NumericContour or LabelContour
            What it gave for the rows.
        y : array of shape (n_samples,)
            Their outcomes.
        categories, groups : array of shape (n_samples,) or None
            Their Mondrian categories, and their subjects.

        Returns
        -------
        array of shape (n_samples,)
            The largest capital that was bet on each row; NaN unless it is its subject's first.
        """
        counted, new_subjects = self._first_rows(groups, len(y))
        parts = list(scored_by_stratum(model, contour, y, categories, counted))
        evidence = np.full(len(y), np.nan)
        evidence[counted] = 0
        raised_by = self._bet(parts, evidence)
        for row in np.flatnonzero(evidence >= self.threshold).tolist():
            self.alarms.append(self.n_rows + row)
            self.alarm_strata.append(raised_by[row].name(model) if row in raised_by else "")
        self.subjects.update(dict.fromkeys(new_subjects))
        self.n_rows += len(y)
        return evidence

    def _bet(self, parts: list[Scored], evidence: Array) -> dict[int, Stratum]:
        """Raises each row's `evidence`. Gives the stratum behind each alarm that one raised."""
        rule = AlarmRule(self.threshold, self.is_bounded)
        trust = 1.0 if self.is_exact else _PARTIAL_TRUST
        uniform = self._uniform(len(evidence))
        ranks = np.full(len(evidence), np.nan)
        raised_by: dict[int, Stratum] = {}
        for stratum, rows, p_values, steps in parts:
            key = (stratum.category, stratum.label)  # a model file holds plain tuples
            urn = self.urns.setdefault(key, Urn.empty())
            own_ranks = urn.rank_and_add(p_values, steps, uniform[rows], trust)
            if stratum.ranks_scores:
                ranks[rows] = own_ranks
            if self.n_strata > 1:
                capital = self.capitals.setdefault(key, Capital.empty())
                own = capital.bet_on(own_ranks, rule, (1 - _SHARE_FOR_ALL_ROWS) / self.n_strata)
                evidence[rows] = np.maximum(evidence[rows], own)
                raised_by |= dict.fromkeys(rows[own >= rule.threshold].tolist(), stratum)

        ranked = np.flatnonzero(~np.isnan(ranks))
        share = _SHARE_FOR_ALL_ROWS if self.n_strata > 1 else 1.0
        overall = self.overall.bet_on(ranks[ranked], rule, share)
        evidence[ranked] = np.maximum(evidence[ranked], overall)
        return raised_by

    def _uniform(self, n_samples: int) -> Array:
        """The next numbers of one sequence, so that batches and saving change nothing."""
        bits = np.random.PCG64([self.seed, _OWN_STREAM]).advance(self.n_rows)
        return np.random.Generator(bits).random(n_samples)

    def _first_rows(self, groups: Array | None, n_samples: int) -> tuple[Array, list[int]]:
        """The positions of the rows that count, and the digests of their subjects."""
        if groups is None:
            return np.arange(n_samples), []
        keys, first_rows = np.unique(group_digests(groups), return_index=True)
        is_new = np.array([key not in self.subjects for key in keys.tolist()])
        return np.sort(first_rows[is_new]), keys[is_new].tolist()


def _has_plain_ranks(model: Predictor) -> bool:
    guarantee = model.guarantee
    space = model.outcome_space
    has_strays = isinstance(space, LabelSpace) and space.has_strays
    return (
        isinstance(model, InductiveClassifier | InductiveRegressor | JointRegressor)
        and guarantee.kind == "marginal"
        and not (guarantee.grouped or guarantee.conditional)
        and not (guarantee.pools_rare_labels or has_strays)
    )
