"""What predictors ask of a score for numbers, once its rows are fixed."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Self

import numpy as np

from ..._common.arrays import Array, Numbers
from ._signed import Signed

# The step starts at a score's last digit and doubles. After this many it is thousands of times
# the score, which no rounding explains.
_MOST_RAISES = 64


class Summary(ABC):
    """A score for numbers on fixed rows, as a function of the outcome alone.

    `RegrNC.summarise` makes one, so that the model runs once however many questions follow. Most
    scores can return a `Band`. For another shape, define `score`, `ends`, `best` and `take`. The
    score must fall and then rise in the outcome, so that those which score at most any value form
    an interval.
    """

    @abstractmethod
    def score(self, y: Array) -> Array:
        """Score one outcome for each row.

        Parameters
        ----------
        y : ndarray of shape (n_samples,)
            The outcomes.

        Returns
        -------
        ndarray of shape (n_samples,)
            Larger is stranger.
        """

    @abstractmethod
    def ends(self, nc: Numbers) -> tuple[Array, Array]:
        """Find the interval of the outcomes that score at most `nc`.

        Parameters
        ----------
        nc : float or ndarray of shape (n_samples,)
            The highest score allowed. It may be negative or infinite.

        Returns
        -------
        low : ndarray of shape (n_samples,)
            The least such outcome.
        high : ndarray of shape (n_samples,)
            The greatest. Where there is none, the two are NaN or crossed.
        """

    @abstractmethod
    def best(self) -> Array:
        """Find the outcome with the lowest score, which is the point prediction.

        Returns
        -------
        ndarray of shape (n_samples,)
            One finite outcome for each row.
        """

    @abstractmethod
    def take(self, rows: Array) -> Self:
        """Select some of the rows.

        Parameters
        ----------
        rows : ndarray of int
            Their positions, which may repeat.

        Returns
        -------
        Summary
            The same score, on those rows.
        """

    @property
    def broadcasts(self) -> bool:
        """Whether `ends` also takes a table of any number × n_samples, which saves calls."""
        return False

    def anchor(self) -> Array:
        """Find a point that lies in every interval of `ends` that is not empty.

        Returns
        -------
        ndarray of shape (n_samples,)
            The `best` outcome, or an infinity where the intervals are half lines.
        """
        return self.best()

    def signed(self) -> Signed | None:
        """Give the score a sign, for one-sided bounds and predictive distributions.

        Returns
        -------
        Signed or None
            None, as by default, if the score has no centre to take a side from.
        """
        return None

    def magnitude(self, scores: Array) -> Array:
        """Give the size of the numbers that these scores are computed from.

        Rounding follows this size, so it decides which scores count as tied. The error of a
        prediction of a million is as inexact as a million is, however small it comes out.

        Parameters
        ----------
        scores : ndarray of shape (n_samples,)
            One for each row.

        Returns
        -------
        ndarray of shape (n_samples,)
            In the score's units.
        """
        return np.abs(scores)

    def calibration_score(self, y: Array) -> Array:
        """Score the outcomes of calibration rows.

        A summary may raise these above `covering_score`, since that can only widen a region.

        Parameters
        ----------
        y : ndarray of shape (n_samples,)
            The outcomes.

        Returns
        -------
        ndarray of shape (n_samples,)
            Their scores.
        """
        return self.covering_score(y)

    def covering_score(self, y: Array) -> Array:
        """Score the outcomes, raised by rounding error where needed so that `ends` holds them.

        Contours are counts of intervals. With this, an outcome that repeats a calibration row
        is inside that row's interval however the floats round.

        Parameters
        ----------
        y : ndarray of shape (n_samples,)
            The outcomes.

        Returns
        -------
        ndarray of shape (n_samples,)
            Their scores.

        Raises
        ------
        ValueError
            If `ends` does not invert `score`.
        """
        scores = np.array(self.score(y), dtype=float)
        rows = np.arange(len(y))
        part = self
        steps = None
        for _ in range(_MOST_RAISES):
            low, high = part.ends(scores[rows])
            is_inside = (low <= y[rows]) & (y[rows] <= high)
            needs_raising = ~is_inside & np.isfinite(scores[rows])
            if not needs_raising.any():
                return scores
            rows = rows[needs_raising]
            steps = np.spacing(np.abs(scores[rows])) if steps is None else 2 * steps[needs_raising]
            # A score of 0 has no last digit to start from, so the outcome's serves.
            steps = np.where(scores[rows] == 0, np.spacing(np.abs(y[rows])), steps)
            scores[rows] += steps
            part = self.take(rows)
        raise ValueError("the score's predict(X, nc) does not hold the outcomes that score nc")
