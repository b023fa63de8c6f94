"""Sets of labels for later rows: the score's ranks among its own scores from past origins."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .._common.arrays import Array, Integers
from ..data import distinct, positions
from ..imprecise import Consonance, LabelContour
from ..nonconformity import AdaptedLabelScore, ClassNC, Score
from ..predictors import LabelPlan, rank_strays
from ..ranking import Floor, PValues, Ranking, Ranks, Strata, calibration_keys, overruled
from ._backtest import MOST_TRAINING_ROWS, Backtest, leads_of, period_of, warn_if_untested
from ._rows import DatedRows, Past

_N_ORIGINS = 5  # each costs about what an inductive predictor's whole fit does
_MOST_BANDS = 4
_ROWS_PER_BAND = 100  # of the rarest stratum; with fewer, noise would outweigh the lead's effect
_POWER_BEYOND = 0.5
_MARGIN = 0.2  # benchmarks/later_rows.py measures the result


@dataclass(frozen=True)
class LaterLabels:
    """The model that gives sets of labels to rows after the training rows.

    The backtest's scores are ranked in bands of leads. A label gets its largest p-value in the
    row's own band or any before it, so a longer lead never gives a smaller set. Beyond the longest
    lead that was tested, p-values grow with the root of the lead, until no label is ruled out.

    Where labels are calibrated apart, a past drift has spared those that it moved away from, and
    the next may not. So no label's p-value is less than it is among the scores of all labels.

    Parameters
    ----------
    score : score
        Trained on all the rows.
    labels : array of shape (n_labels,)
        Those that may occur.
    rankings : list of Ranking
        The backtest's scores in each band.
    pooled : list of Ranking
        The same for all labels together, if they are calibrated apart; else empty.
    band_starts : array of shape (n_bands,)
        The least lead of each.
    longest_lead : float
        The longest that was tested.
    margin : float
        The factor by which p-values are raised.
    last_time, period : float
        The last training time, and the usual step, from which leads are counted.
    strays : Ranking or None
        The backtest's rows, by whether their label was new at their origin.
    """

    score: ClassNC
    labels: Array
    rankings: list[Ranking]
    pooled: list[Ranking]
    band_starts: Array
    longest_lead: float
    margin: float
    last_time: float
    period: float
    strays: Ranking | None

    @classmethod
    def fit(
        cls, past: Past, score: ClassNC, labels: Array, by_label: bool, plan: LabelPlan
    ) -> Self:
        """Train on all the rows, and calibrate by a backtest.

        Parameters
        ----------
        past : Past
            The training rows.
        score : score
            Untrained.
        labels : array of shape (n_labels,)
            Those that may occur.
        by_label : bool
            Whether the strata part the labels.
        plan : LabelPlan
            How rows with a new label are ranked.

        Returns
        -------
        LaterLabels
            Calibrated.
        """

        def trained_on(rows: Past) -> AdaptedLabelScore:
            trained = AdaptedLabelScore(score).untrained()
            trained.fit(rows.rows.X, rows.y, rows.groups, rows.fit_params)
            trained.learn_labels(rows.rows.X, past.y)
            return trained

        def score_outcomes(earlier: Past, later: Past) -> Array:
            trained = trained_on(earlier.sample(MOST_TRAINING_ROWS))
            scores, magnitudes = trained.score_outcomes(later.rows.X, later.y)
            keys = calibration_keys(scores, magnitudes, np.zeros_like(scores), later.y)
            is_new = (positions(distinct(earlier.y), later.y) < 0) & (not plan.is_closed)
            if np.isinf(plan.overruled_score):
                keys = overruled(keys, is_new, plan.overruled_score)
            return np.column_stack([keys, is_new])

        final = trained_on(past).score
        last_time = float(past.rows.times.max())
        period = period_of(past.rows)
        backtest = Backtest.run(past, score_outcomes, _N_ORIGINS, period)
        if backtest is None:
            no_scores = Ranking.build(np.empty(0), Strata(count=past.strata.count))
            return cls(
                final,
                labels,
                rankings=[no_scores],
                pooled=[],
                band_starts=np.zeros(1),
                longest_lead=np.inf,
                margin=1.0,
                last_time=last_time,
                period=period,
                strays=no_scores,
            )

        scores, is_new = backtest.outputs.T
        is_stray = (is_new != 0) & (not plan.expects_unseen)
        strays = rank_strays(is_stray, Strata(), backtest.weights(past.groups))
        backtest = replace(backtest, outputs=scores)
        starts = _band_starts(backtest, past.strata)
        bands = np.searchsorted(starts, backtest.leads, "right") - 1
        parts = [backtest.take(bands == band) for band in range(len(starts))]
        rankings = [_ranking(part, past.strata, past.groups) for part in parts]
        pooled = [_ranking(part, Strata(), past.groups) for part in parts] if by_label else []
        longest = float(backtest.leads.max())
        margin = backtest.margin(_MARGIN)
        return cls(
            final, labels, rankings, pooled, starts, longest, margin, last_time, period, strays
        )

    @property
    def scores(self) -> list[Score]:
        """The trained score, alone."""
        return [self.score]

    def predict(self, rows: DatedRows) -> Array:
        """Give the point prediction.

        Parameters
        ----------
        rows : DatedRows
            New rows.

        Returns
        -------
        array of shape (n_samples,)
            One label for each row.
        """
        return AdaptedLabelScore(self.score).predict(rows.X, self.labels)

    def contour(
        self, rows: DatedRows, strata: Integers, plan: LabelPlan, consonance: Consonance
    ) -> LabelContour:
        """Rank every label among the backtest's scores.

        Parameters
        ----------
        rows : DatedRows
            New rows.
        strata : int or array of int
            Those of the rows × labels, in a shape that broadcasts over both.
        plan : LabelPlan
            As in `fit`.
        consonance : {"lift", "scale", "anchor", None}
            See `Predictor.predict_contour`.

        Returns
        -------
        LabelContour
            One for each row.
        """
        scores = AdaptedLabelScore(self.score).label_scores(rows.X, self.labels)
        leads = leads_of(rows, self.last_time, self.period)[:, None]
        warn_if_untested(leads, self.longest_lead)
        p_values = np.zeros(scores.shape)
        least = np.zeros(scores.shape)
        for start, ranks in self._ranks(strata):
            np.maximum(
                p_values, ranks.p_value(ranks.count(scores)), out=p_values, where=leads >= start
            )
            np.maximum(least, ranks.floor().value, out=least, where=leads >= start)
        factor = self.margin * np.maximum(leads / self.longest_lead, 1) ** _POWER_BEYOND
        floor = Floor(np.minimum(factor * least, 1), "weights")
        p_values = np.minimum(factor * p_values, 1)
        strays = None if self.strays is None else Ranks(self.strays, 0, self.strays.own_weight)
        return plan.contour(PValues(p_values), self.labels, floor, strays, consonance)

    def _ranks(self, strata: Integers) -> Iterator[tuple[float, Ranks]]:
        """Each with the least lead to which it applies."""
        for start, ranking in zip(self.band_starts, self.rankings, strict=True):
            yield start, Ranks(ranking, strata, ranking.own_weight)
        for start, ranking in zip(self.band_starts, self.pooled, strict=False):
            yield start, Ranks(ranking, 0, ranking.own_weight)


def _band_starts(backtest: Backtest, strata: Strata) -> Array:
    """Bands with about as many scores each, and fewer bands where some stratum is rare."""
    tested = np.unique(backtest.rows)
    codes = np.broadcast_to(strata.take(tested).codes, len(tested))
    _, sizes = np.unique(codes, return_counts=True)
    n_bands = int(np.clip(sizes.min() // _ROWS_PER_BAND, 1, _MOST_BANDS))
    starts = np.unique(np.quantile(backtest.leads, np.arange(n_bands) / n_bands, method="lower"))
    return np.array([0.0, *starts[1:]])


def _ranking(band: Backtest, strata: Strata, groups: Array | None) -> Ranking:
    return Ranking.build(band.outputs, strata.take(band.rows), band.weights(groups))
