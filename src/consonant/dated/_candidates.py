"""Several ways to predict a later row, of which the backtest makes a blend.

Trees follow any shape but never leave the range that they have seen, and a line follows a trend
but no shape. Which serves better depends on the table, so there are four models:

1. the learner;
2. a line, with the learner on what that leaves over;
3. a line that favours recent rows;
4. the same on the logarithm of the outcome, where that is always positive.

Each is offered twice: as it is, and moved by its latest errors on the row's series, since what no
feature explains often lasts.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import spsolve

from .._common.arrays import Array
from ..nonconformity import AdaptedNumberScore, RegrNC
from ._design import N_TREND_COLUMNS, Design
from ._rows import DatedRows, Past

# These are tuning, which benchmarks/later_rows.py measures.
_PENALTY = 0.3  # in rows' weight: it settles only what they leave open, such as collinear columns
# The trend gets only this share of it. Otherwise the months of a young table would take some of the
# trend over, and a month that is yet to come would lack its part.
_TREND_SHARE = 1e-3
_HALF_LIFE = 0.15  # of a row's weight in a recent line, as a share of the table's span
_FADING = 0.25  # of an error's weight with each later date of its series
_LATEST_DATES = 4  # after which that weight is under half a percent
_LOG_MODEL = 3


@dataclass(frozen=True)
class Candidates:
    """The trained models, whose blend predicts a later row.

    Parameters
    ----------
    design : Design
        How rows are encoded for the lines.
    learners : list of two scores
        Trained on the outcome, and on what the first line leaves over.
    slopes : array of shape (n_columns, n_lines)
        Of the plain line, the recent line, and any on the logarithm.
    intercepts : array of shape (n_lines,)
        Theirs.
    log_limits : (float, float) or None
        The range allowed to the line on the logarithm; None without that line.
    shifts : array of shape (n_series, n_models)
        Each model's latest errors on each series.
    """

    design: Design
    learners: list[RegrNC]
    slopes: Array
    intercepts: Array
    log_limits: tuple[float, float] | None
    shifts: Array

    @classmethod
    def fit(
        cls, past: Past, score: RegrNC, design: Design, use_log: bool, most_rows: int | None = None
    ) -> Self:
        """Train every model.

        Parameters
        ----------
        past : Past
            The training rows.
        score : score
            Untrained. Only its point prediction is used.
        design : Design
            How rows are encoded for the lines.
        use_log : bool
            Whether there is a line on the logarithm.
        most_rows : int, optional
            The most rows that the learners see. The lines see all.

        Returns
        -------
        Candidates
            Trained.
        """
        matrix = design.for_line(past.rows)
        times = past.rows.times
        age = (times.max() - times) / (np.ptp(times) or 1.0)
        recent = 0.5 ** (age / _HALF_LIFE)
        lines = [_line(matrix, past.y, np.ones(len(past))), _line(matrix, past.y, recent)]
        log_limits = None
        if use_log:
            logs = np.log(past.y)
            lines.append(_line(matrix, logs, recent))
            # Far from the training rows, an exponential would run off beyond any float.
            log_limits = (float(logs.min() - np.ptp(logs)), float(logs.max() + np.ptp(logs)))
        slopes = np.column_stack([slope for slope, _ in lines])
        intercepts = np.array([intercept for _, intercept in lines])

        left_over = replace(past, y=past.y - matrix @ slopes[:, 0] - intercepts[0])
        learners = [
            _trained(score, part.sample(most_rows or len(past))) for part in (past, left_over)
        ]
        unshifted = cls(design, learners, slopes, intercepts, log_limits, shifts=np.empty(0))
        return replace(unshifted, shifts=unshifted._latest_errors(past))

    def predict(self, rows: DatedRows) -> Array:
        """Ask every candidate.

        Parameters
        ----------
        rows : DatedRows
            New rows.

        Returns
        -------
        array of shape (n_samples, 2 * n_models)
            Each model's prediction, and then the same moved by its latest errors.
        """
        outputs = self._outputs(rows)
        shifted = outputs + self.shifts[rows.series]
        return np.hstack([self._as_outcomes(outputs), self._as_outcomes(shifted)])

    def _outputs(self, rows: DatedRows) -> Array:
        """Rows × models, each on its own scale."""
        lines = self.design.for_line(rows) @ self.slopes + self.intercepts
        alone, left_over = (AdaptedNumberScore(score).predict(rows.X) for score in self.learners)
        return np.column_stack([alone, lines[:, 0] + left_over, lines[:, 1:]])

    def _as_outcomes(self, outputs: Array) -> Array:
        if self.log_limits is None:
            return outputs
        from_log = np.exp(outputs[:, _LOG_MODEL].clip(*self.log_limits))
        return np.column_stack([outputs[:, :_LOG_MODEL], from_log])

    def _latest_errors(self, past: Past) -> Array:
        by_series = pd.Series(past.rows.times).groupby(past.rows.series)
        dates_since = by_series.rank(method="dense", ascending=False).to_numpy() - 1
        is_latest = dates_since < _LATEST_DATES
        latest = past.take(np.flatnonzero(is_latest))
        weights = _FADING ** dates_since[is_latest]

        outputs = self._outputs(latest.rows)
        errors = latest.y[:, None] - outputs
        if self.log_limits is not None:
            errors[:, _LOG_MODEL] = np.log(latest.y) - outputs[:, _LOG_MODEL]
        series = latest.rows.series
        shifts = np.zeros((self.design.n_series, outputs.shape[1]))
        shares = weights / np.bincount(series, weights)[series]
        np.add.at(shifts, series, shares[:, None] * errors)
        return shifts


def _line(matrix: sparse.csr_matrix, y: Array, weights: Array) -> tuple[Array, float]:
    """The slopes and intercept of a weighted ridge regression, from its normal equations.

    They are sparse, so a level for each of many series costs little. The mean is taken off first,
    so that the penalty owes nothing to where the outcome's zero lies.
    """
    weights = weights / weights.mean()
    mean = float(np.average(y, weights=weights))
    weighted = matrix.multiply(weights[:, None]).T
    penalties = np.full(matrix.shape[1], _PENALTY)
    penalties[:N_TREND_COLUMNS] *= _TREND_SHARE
    gram = weighted @ matrix + sparse.diags(penalties)
    return np.asarray(spsolve(gram.tocsc(), weighted @ (y - mean))), mean


def _trained(score: RegrNC, past: Past) -> RegrNC:
    untrained = AdaptedNumberScore(score).untrained()
    return untrained.fit(past.rows.X, past.y, past.groups, past.fit_params).score
