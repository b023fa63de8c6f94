"""Profiles: enough of each row's scores to find its least score over any set of outcomes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np

from .._common.arrays import Array, chunks
from .._common.intervals import Intervals
from .._common.pairs import first_key, is_paired, paired
from ..nonconformity import Summary, label_magnitudes

# With more labels, a calibration row keeps only this many of its best scores, and its own label's.
# Its least score outside an event is still exact if the event has fewer labels than this.
MOST_LABELS_KEPT = 10


@dataclass(frozen=True)
class LabelProfiles:
    """Some labels of each row, with their scores.

    Parameters
    ----------
    scores : array of shape (n_samples, n_kept)
        The scores.
    labels : array of int of shape (n_samples, n_kept) or (1, n_kept)
        Which label each is for, as a position among the classifier's.
    """

    scores: Array
    labels: Array

    @classmethod
    def whole(cls, table: Array) -> Self:
        """Keep every score.

        Parameters
        ----------
        table : array of shape (n_samples, n_labels)
            The score of every label.

        Returns
        -------
        LabelProfiles
            With a column for each label.
        """
        return cls(table, np.arange(table.shape[1])[None, :])

    @classmethod
    def best_of(cls, table: Array) -> Self:
        """Keep only the best scores, if there are many labels.

        Parameters
        ----------
        table : array of shape (n_samples, n_labels)
            The score of every label.

        Returns
        -------
        LabelProfiles
            With at most `MOST_LABELS_KEPT` columns.
        """
        n_samples, n_labels = table.shape
        if n_labels <= MOST_LABELS_KEPT:
            return cls.whole(table.copy())
        labels = np.empty((n_samples, MOST_LABELS_KEPT), dtype=np.min_scalar_type(n_labels))
        for rows in chunks(n_samples, n_labels):
            order = np.argpartition(table[rows], MOST_LABELS_KEPT - 1, axis=1)
            labels[rows] = order[:, :MOST_LABELS_KEPT]
        return cls(np.take_along_axis(table, labels, axis=1), labels)

    def least(self, is_in: Array) -> Array:
        """Find each row's least score among some labels.

        Parameters
        ----------
        is_in : bool array of shape (n_labels,)
            Which labels.

        Returns
        -------
        array of shape (n_samples,)
            Infinite where none of them was kept.
        """
        scores = np.where(is_in[self.labels], self.scores, _strangest(self.scores))
        return np.asarray(scores.min(axis=1, initial=_strangest(scores).item()))

    def magnitude(self, scores: Array) -> Array:
        """Give the size of the numbers behind some scores, which their rounding follows.

        Parameters
        ----------
        scores : array of shape (n_samples,)
            One for each row.

        Returns
        -------
        array of shape (n_samples,)
            In the score's units.
        """
        return label_magnitudes(scores)

    def leaning(self, inside: Array, outside: Array) -> Array:
        """Rate how strongly each row leans towards an event.

        Parameters
        ----------
        inside, outside : bool array of shape (n_labels,)
            The labels of the event, and the others.

        Returns
        -------
        array of shape (n_samples,)
            Larger where the event is likelier.
        """
        # One label's own score tells its chance better than its margin over the best other does.
        if inside.sum() == 1:
            return -first_key(self.least(inside))
        if outside.sum() == 1:
            return first_key(self.least(outside))
        worst_kept = first_key(self.scores).max(axis=1, initial=-np.inf)
        against = np.minimum(first_key(self.least(inside)), worst_kept)
        in_favour = np.minimum(first_key(self.least(outside)), worst_kept)
        return _difference(in_favour, against)


@dataclass(frozen=True)
class NumberProfiles:
    """Each row's score, as a function of the outcome.

    Parameters
    ----------
    summary : Summary
        One that holds no features.
    """

    summary: Summary

    def least(self, pieces: Intervals) -> Array:
        """Find each row's least score on some intervals.

        A score falls and then rises, so on each it is least at the point nearest the best outcome.

        Parameters
        ----------
        pieces : Intervals
            The same for all rows.

        Returns
        -------
        array of shape (n_samples,)
            Infinite if there are none.
        """
        best = self.summary.best()
        at_best = self.summary.score(best)
        least = np.full_like(at_best, _strangest(at_best))
        for low, high in zip(pieces.low[0], pieces.high[0], strict=True):
            if low <= high:
                least = np.minimum(least, self.summary.score(np.clip(best, low, high)))
        return least

    def magnitude(self, scores: Array) -> Array:
        """Give the size of the numbers behind some scores, which their rounding follows.

        Parameters
        ----------
        scores : array of shape (n_samples,)
            One for each row.

        Returns
        -------
        array of shape (n_samples,)
            In the score's units.
        """
        return self.summary.magnitude(scores)

    def leaning(self, inside: Intervals, outside: Intervals) -> Array:
        """Rate how strongly each row leans towards an event.

        That is its least score outside the event. Rows whose best outcome lies there would all
        tie, so they go on down by how much worse the event scores. For ``above(c)`` and the plain
        error, the whole is the signed score prediction − c.

        Parameters
        ----------
        inside, outside : Intervals
            The outcomes of the event, and the others.

        Returns
        -------
        array of shape (n_samples,)
            Larger where the event is likelier.
        """
        least = self.least(outside)
        shortfall = _difference(first_key(self.least(inside)), first_key(least))
        return np.asarray(least - np.maximum(shortfall, 0))


Profiles: TypeAlias = LabelProfiles | NumberProfiles


def _strangest(scores: Array) -> Array:
    return paired(np.inf, np.inf) if is_paired(scores) else np.asarray(np.inf)


def _difference(first: Array, second: Array) -> Array:
    """It is 0 for equal infinities."""
    return np.asarray(np.subtract(first, second, out=np.zeros(len(first)), where=first != second))
