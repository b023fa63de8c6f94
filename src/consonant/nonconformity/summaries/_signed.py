"""Signed scores, which say on which side of its centre an outcome lies, and how far out.

Each row has a function Q from signed scores to outcomes, which never falls. For the plain error it
is Q(s) = prediction + s. Give a calibration row any score s with Q(s) ≥ y. A new row's score is
then at most the k-th smallest of n with a chance of at least k / (n + 1), and when it is, its
outcome is at most its own Q of that score. Nothing else is asked of Q, and a lower bound is the
mirror image.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..._common.arrays import Array, Integers, Numbers


class Signed(ABC):
    """For each row, the outcome at each signed score. `Summary.signed` makes one."""

    @abstractmethod
    def outcomes(self, scores: Numbers) -> Array:
        """Turn signed scores into outcomes.

        Parameters
        ----------
        scores : float or ndarray
            In a shape that broadcasts with the rows.

        Returns
        -------
        ndarray
            A larger score never gives a smaller outcome, and an infinite one gives infinity.
        """

    @abstractmethod
    def scores(self, y: Array) -> tuple[Array, Array]:
        """Find the signed scores that give these outcomes, to within rounding.

        Parameters
        ----------
        y : ndarray of shape (n_samples,)
            One outcome for each row.

        Returns
        -------
        least : ndarray of shape (n_samples,)
            The least such score.
        greatest : ndarray of shape (n_samples,)
            The greatest. The two differ only where the row has a lump of probability on y.
        """

    @abstractmethod
    def magnitude(self, scores: Array) -> Array:
        """Give the size of the numbers behind these scores, as `Summary.magnitude` does.

        Parameters
        ----------
        scores : ndarray of shape (n_samples,)
            One for each row.

        Returns
        -------
        ndarray of shape (n_samples,)
            In the score's units.
        """

    @abstractmethod
    def take(self, rows: Array) -> Self:
        """Select some of the rows.

        Parameters
        ----------
        rows : ndarray of int
            Their positions. As a column, they give a table of outcomes for a vector of scores.

        Returns
        -------
        Signed
            The same function, on those rows.
        """

    @property
    def line(self) -> BrokenLine | None:
        """The same function, if it is straight between knots. Sums over it then have a shortcut."""
        return None


@dataclass(frozen=True)
class BrokenLine(Signed):
    """Straight between *knots*, which are scores that all rows share, and beyond the outer ones.

    Piece 0 lies left of the first knot, and piece j starts at knot j − 1. The two outer pieces
    must rise, and any other may be flat.

    Parameters
    ----------
    knots : ndarray of shape (n_knots,)
        In rising order.
    values : ndarray of shape (n_samples, n_knots)
        The outcome at each.
    slopes : ndarray of shape (n_samples, n_knots + 1)
        That of each piece.
    rows : ndarray of int
        The rows of those tables that are meant, so that `take` copies neither.
    """

    knots: Array
    values: Array
    slopes: Array
    rows: Array

    @classmethod
    def around(cls, centre: Array, below: Numbers = 1.0, above: Numbers = 1.0) -> Self:
        """Make the score (y − centre) / scale.

        Parameters
        ----------
        centre : ndarray of shape (n_samples,)
            The point predictions.
        below, above : float or ndarray of shape (n_samples,), default=1.0
            The positive scale on each side.

        Returns
        -------
        BrokenLine
            With one knot, at 0.
        """
        slopes = np.empty((len(centre), 2))
        slopes[:, 0] = below
        slopes[:, 1] = above
        return cls(
            np.zeros(1), np.ascontiguousarray(centre)[:, None], slopes, np.arange(len(centre))
        )

    @classmethod
    def through(
        cls, knots: Array, values: Array, outer_slopes: tuple[Numbers, Numbers] | None = None
    ) -> Self:
        """Join up the outcomes at two knots or more.

        Parameters
        ----------
        knots : ndarray of shape (n_knots,)
            In rising order.
        values : ndarray of shape (n_samples, n_knots)
            The outcome at each, which never falls.
        outer_slopes : (float or ndarray, float or ndarray), optional
            By default the two outer pieces go on as their neighbours do.

        Returns
        -------
        BrokenLine
            Through those points.
        """
        slopes = np.pad(np.diff(values) / np.diff(knots), [(0, 0), (1, 1)], mode="edge")
        if outer_slopes is not None:
            slopes[:, 0], slopes[:, -1] = outer_slopes
        values = np.ascontiguousarray(values)
        return cls(knots, values, np.ascontiguousarray(slopes), np.arange(len(values)))

    @property
    def line(self) -> Self:
        return self

    def outcomes(self, scores: Numbers) -> Array:
        piece = np.searchsorted(self.knots, scores, side="right")
        knot, value, slope = self._piece(piece)
        with np.errstate(over="ignore"):
            outcomes = value + (scores - knot) * slope
        last = len(self.knots) - 1
        if not last:
            return np.asarray(outcomes)
        # Rounding must not carry it past the next knot, or a larger score could give less.
        next_value = self.values[self.rows, np.minimum(piece, last)]
        return np.where(piece > last, outcomes, np.minimum(outcomes, next_value))

    def scores(self, y: Array) -> tuple[Array, Array]:
        values = self.values.take(self.rows, axis=0)
        n_below = np.count_nonzero(values < y[:, None], axis=1)
        n_reached = np.count_nonzero(values <= y[:, None], axis=1)
        knot, value, slope = self._piece(n_reached)  # which ends above y, and so is not flat
        with np.errstate(over="ignore"):
            greatest = knot + (y - value) / slope
        first_at_y = self.knots[np.minimum(n_below, len(self.knots) - 1)]
        return np.where(n_below < n_reached, first_at_y, greatest), greatest

    def magnitude(self, scores: Array) -> Array:
        knot, value, slope = self._piece(np.searchsorted(self.knots, scores, side="right"))
        # The score comes from (y − value) / slope, and |y| ≤ |y − value| + |value|.
        of_value = np.divide(np.abs(value), slope, out=np.zeros(len(scores)), where=slope > 0)
        is_the_outcome_itself = (knot == 0) & (value == 0) & (slope == 1)
        return np.where(is_the_outcome_itself, 0.0, np.abs(scores) + of_value)

    def take(self, rows: Array) -> Self:
        return replace(self, rows=self.rows[rows])

    def sums(
        self, scores: Array, running_sums: Array, start: Integers, stop: Integers, y: Array
    ) -> Array:
        """Add up weight × (outcome − y) over a run of scores, without visiting each.

        On one piece the outcome is linear in the score, so two running sums serve every row.

        Parameters
        ----------
        scores : ndarray of shape (n_scores,)
            In rising order.
        running_sums : ndarray of shape (2, n_scores + 1)
            Of their weights, and of weight × score, before each position.
        start, stop : int or ndarray of shape (n_samples,)
            Each row's run, as a slice of them.
        y : ndarray of shape (n_samples,)
            Each row's outcome.

        Returns
        -------
        ndarray of shape (n_samples,)
            The sums.
        """
        total_weight, total_score = running_sums
        borders = np.concatenate([[0], np.searchsorted(scores, self.knots), [len(scores)]])
        sums = np.zeros(len(y))
        for piece in np.flatnonzero(np.diff(borders)):
            first = np.clip(start, borders[piece], borders[piece + 1])
            end = np.clip(stop, first, borders[piece + 1])
            weight = total_weight[end] - total_weight[first]
            knot, value, slope = self._piece(piece)
            run = total_score[end] - total_score[first] - knot * weight
            sums += (value - y) * weight + slope * run
        return sums

    def _piece(self, piece: Integers | np.integer) -> tuple[Array, Array, Array]:
        """A knot at its end, the outcome there, and its slope."""
        knot = np.maximum(piece - 1, 0)
        # One flat index is several times quicker than a pair of them.
        value = self.values.take(self.rows * len(self.knots) + knot)
        slope = self.slopes.take(self.rows * (len(self.knots) + 1) + piece)
        return self.knots[knot], value, slope
