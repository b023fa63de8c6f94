"""Intervals for later rows: a blend of candidates, calibrated on its errors from past origins."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .._common.arrays import Array
from ..imprecise import Consonance, NumberSpace, NumericContour, PredictiveDistribution
from ..nonconformity import Band, RegrNC, Score, Summary, Transformed
from ..ranking import Nested, Ranking, Ranks, SignedRanking, Strata
from ._backtest import MOST_TRAINING_ROWS, Backtest, leads_of, period_of, warn_if_untested
from ._candidates import Candidates
from ._design import Design
from ._error_scale import ErrorScale, Signs, weighted_quantile
from ._rows import DatedRows, Past

_N_ORIGINS = 8
_N_GROUP_ORIGINS = 3  # new groups err mostly by being new, which any origin shows
_SHARPNESS = 8  # of the blend: a candidate with a tenth more error gets about half the weight
_MARGIN = 0.45  # benchmarks/later_rows.py measures the result
_MOST_SKEW = 2.0
_ROUNDING = 1e-9  # a share of the outcome, by which a perfect prediction may still miss it


@dataclass(frozen=True)
class LaterNumbers:
    """The model that gives intervals to rows after the training rows.

    Parameters
    ----------
    candidates : Candidates
        Trained on all the rows.
    blend : array of shape (n_candidates,)
        Their weights.
    scale : ErrorScale or None
        None if nothing could be backtested.
    skew : float
        The scale is multiplied by this above the prediction, and divided by it below.
    ranking : Ranking
        The backtest's errors, each over its scale.
    last_time, period : float
        The last training time, and the usual step, from which leads are counted.
    transform : Transformed or None
        If there is one, all of the above is on its scale.
    signed : SignedRanking or None
        The same errors with their signs, for probabilities. None in an older file.
    """

    candidates: Candidates
    blend: Array
    scale: ErrorScale | None
    skew: float
    ranking: Ranking
    last_time: float
    period: float
    transform: Transformed | None
    signed: SignedRanking | None

    @classmethod
    def fit(
        cls, past: Past, score: RegrNC, features: list[Hashable], transform: Transformed | None
    ) -> Self:
        """Train on all the rows, and calibrate by a backtest.

        Parameters
        ----------
        past : Past
            The training rows.
        score : score
            Untrained. Only its point prediction is used.
        features : list of str
            The columns that neither repeat the time nor name the series.
        transform : Transformed or None
            Gives the scale to work on. Its own score is not used.

        Returns
        -------
        LaterNumbers
            Calibrated.
        """
        design = Design.of(past.rows, features)
        use_log = transform is None and bool(past.y.min() > 0)
        if transform is not None:
            past = replace(past, y=transform.on_scale(past.y))
        candidates = Candidates.fit(past, score, design, use_log)
        last_time = float(past.rows.times.max())
        period = period_of(past.rows)

        def predict(earlier: Past, later: Past) -> Array:
            trained = Candidates.fit(earlier, score, design, use_log, MOST_TRAINING_ROWS)
            return trained.predict(later.rows)

        n_origins = _N_ORIGINS if past.groups is None else _N_GROUP_ORIGINS
        backtest = Backtest.run(past, predict, n_origins, period)
        if backtest is None:
            n_candidates = 2 * candidates.shifts.shape[1]
            evenly = np.full(n_candidates, 1 / n_candidates)
            no_errors = Ranking.build(np.empty(0), Strata(count=past.strata.count))
            return cls(candidates, evenly, None, 1.0, no_errors, last_time, period, transform, None)

        tested = past.take(backtest.rows)
        blend = _blend(backtest, tested.y)
        centre, signs = _blended(backtest.outputs, blend, backtest.leads, design, tested.rows)
        errors = np.abs(tested.y - centre) + _ROUNDING * np.abs(tested.y)
        scale, scales = ErrorScale.fit(signs, errors, backtest)
        skew = _skew((tested.y - centre) / scales, backtest.shares())
        scales *= np.where(tested.y > centre, skew, 1 / skew)
        scores = backtest.margin(_MARGIN) * errors / scales
        ranking = Ranking.build(scores, tested.strata, backtest.weights(past.groups))
        signed = _signed_ranking((tested.y - centre) / scales, tested.strata, backtest, past.groups)
        return cls(candidates, blend, scale, skew, ranking, last_time, period, transform, signed)

    @property
    def scores(self) -> list[Score]:
        """The trained scores."""
        return [*self.candidates.learners]

    def predict(self, rows: DatedRows) -> Array:
        """Give the point prediction.

        Parameters
        ----------
        rows : DatedRows
            New rows.

        Returns
        -------
        array of shape (n_samples,)
            The blend of the candidates.
        """
        return self._band(rows).best()

    def contour(self, rows: DatedRows, strata: Strata, consonance: Consonance) -> NumericContour:
        """Rank every outcome among the backtest's errors.

        Parameters
        ----------
        rows : DatedRows
            New rows.
        strata : Strata
            Theirs.
        consonance : {"lift", "scale", "anchor", None}
            See `Predictor.predict_contour`.

        Returns
        -------
        NumericContour
            One for each row.
        """
        if self.scale is not None:
            warn_if_untested(leads_of(rows, self.last_time, self.period), self.scale.longest_lead)
        band = self._band(rows)
        ranks = Ranks(self.ranking, strata.codes, self.ranking.own_weight)
        return NumericContour(Nested(band, ranks, len(rows)), band.best, ranks.floor(), consonance)

    def distribution(
        self, rows: DatedRows, strata: Strata, space: NumberSpace
    ) -> PredictiveDistribution | None:
        """Estimate each row's distribution from the backtest's signed errors.

        Parameters
        ----------
        rows : DatedRows
            New rows.
        strata : Strata
            Theirs.
        space : NumberSpace
            The outcome's limits.

        Returns
        -------
        PredictiveDistribution or None
            None if there are no signed errors. It carries no promise.
        """
        if self.signed is None:
            return None
        signed = self._band(rows).signed()
        if signed is None:
            return None
        sides = (self.signed.upper, self.signed.lower)
        upper, lower = (Ranks(side, strata.codes, side.own_weight) for side in sides)
        return PredictiveDistribution(signed, upper, lower, space, len(rows))

    def _band(self, rows: DatedRows) -> Summary:
        leads = leads_of(rows, self.last_time, self.period)
        outputs = self.candidates.predict(rows)
        centre, signs = _blended(outputs, self.blend, leads, self.candidates.design, rows)
        scales = 1.0 if self.scale is None else self.scale.of(signs)
        band = Band(centre, centre, scales / self.skew, scales * self.skew)
        return band if self.transform is None else self.transform.in_own_units(band)


def _signed_ranking(
    errors: Array, strata: Strata, backtest: Backtest, groups: Array | None
) -> SignedRanking:
    """From the median, as in `_skew`, and widened as the intervals are."""
    errors = backtest.margin(_MARGIN) * (errors - weighted_quantile(errors, backtest.shares(), 0.5))
    weights = backtest.weights(groups)
    return SignedRanking(
        Ranking.build(errors, strata, weights), Ranking.build(-errors, strata, weights)
    )


def _skew(errors: Array, shares: Array) -> float:
    """The tails are measured from the median, since a bias at past origins seldom lasts.

    Matching their ratio would take its square root on each side. Half of that measures better.
    """
    low, middle, high = (weighted_quantile(errors, shares, level) for level in (0.05, 0.5, 0.95))
    if not low < middle < high:
        return 1.0
    return float(np.clip(((high - middle) / (middle - low)) ** 0.25, 1 / _MOST_SKEW, _MOST_SKEW))


def _blend(backtest: Backtest, y: Array) -> Array:
    """Each candidate's weight. Errors are compared octave by octave, or long leads would decide."""
    shares = backtest.shares()
    errors = np.abs(backtest.outputs - y[:, None]) + np.finfo(float).tiny
    octaves = backtest.octaves
    totals = np.bincount(octaves, shares * errors.mean(axis=1))[octaves]
    usual = totals / np.bincount(octaves, shares)[octaves]
    losses = shares @ (errors / usual[:, None])
    weights = (losses.min() / losses) ** _SHARPNESS
    return np.asarray(weights / weights.sum())


def _blended(
    outputs: Array, blend: Array, leads: Array, design: Design, rows: DatedRows
) -> tuple[Array, Signs]:
    """The prediction from the candidates' outputs, and the signs of how far it may be off."""
    # Not a matrix product, whose rounding would follow the batch.
    centre = (outputs * blend).sum(axis=1)
    disagreements = (np.abs(outputs - centre[:, None]) * blend).sum(axis=1)
    return centre, Signs(leads, np.abs(centre), disagreements, design.for_trees(rows))
