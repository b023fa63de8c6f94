"""Profiles: enough of each row's scores to find its least score over any set of outcomes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np

from .._common.arrays import Array, chunks, unroll
from .._common.intervals import Intervals
from .._common.pairs import first_key, is_paired, paired, second_key
from ..nonconformity import Summary, label_magnitudes, stacked

# A row's least score outside an event is still exact if the event has fewer labels than this.
_MOST_RIVALS = 10


@dataclass(frozen=True)
class LabelProfiles:
    """The score of each row's own label, and those of its *rivals*: the labels that score better.

    The least score over any labels that include its own is among those. Most rows have no rival,
    which keeps this small, and gives little away: a row's whole table of probabilities could be
    solved for its features. Of many rivals only the best are kept, which can only raise a p-value.

    Parameters
    ----------
    scores : array of shape (n_kept,)
        The scores, for one row after another.
    labels : array of int of shape (n_kept,)
        Which label each is for, as a position among the classifier's.
    n_rivals : array of int of shape (n_samples,)
        How many each row has besides its own.
    best : array of int of shape (n_samples,)
        The first of each row's best-scoring labels.
    """

    scores: Array
    labels: Array
    n_rivals: Array
    best: Array

    @classmethod
    def of(cls, table: Array, own: Array) -> Self:
        """Keep what is needed of some rows' scores.

        Parameters
        ----------
        table : array of shape (n_samples, n_labels)
            The score of every label.
        own : array of int of shape (n_samples,)
            The position of each row's own.

        Returns
        -------
        LabelProfiles
            Of those rows.
        """
        n_labels = table.shape[1]
        small = np.min_scalar_type(n_labels)
        candidates = [_best_labels(table[rows]) for rows in chunks(len(table), n_labels)]
        labels = np.column_stack([own, np.concatenate(candidates)]).astype(small)
        scores = np.take_along_axis(table, labels, axis=1)
        is_kept = scores < scores[:, :1]
        n_rivals = is_kept.sum(axis=1, dtype=np.uint8)
        is_kept[:, 0] = True
        return cls(scores[is_kept], labels[is_kept], n_rivals, table.argmin(axis=1).astype(small))

    @classmethod
    def without_rivals(cls, scores: Array, own: Array) -> Self:
        """Keep only the rows' own scores, where the others would take too long to find.

        Parameters
        ----------
        scores : array of shape (n_samples,)
            The score of each row's own label.
        own : array of int of shape (n_samples,)
            That label's position.

        Returns
        -------
        LabelProfiles
            In which each row's own label passes for its best.
        """
        return cls(scores, own, np.zeros(len(own), dtype=np.uint8), own)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Put rows one after another.

        Parameters
        ----------
        parts : sequence of LabelProfiles
            For the same labels.

        Returns
        -------
        LabelProfiles
            Of all their rows.
        """
        return cls(
            np.concatenate([part.scores for part in parts]),
            np.concatenate([part.labels for part in parts]),
            np.concatenate([part.n_rivals for part in parts]),
            np.concatenate([part.best for part in parts]),
        )

    def take(self, rows: Array) -> Self:
        """Select some of the rows.

        Parameters
        ----------
        rows : array of int
            Their positions.

        Returns
        -------
        LabelProfiles
            Of those rows, in that order.
        """
        row, place = unroll(self.n_rivals[rows].astype(np.intp) + 1)
        cells = self._starts()[rows][row] + place
        return type(self)(
            self.scores[cells], self.labels[cells], self.n_rivals[rows], self.best[rows]
        )

    def relabelled(self, moves: Array, n_labels: int) -> Self:
        """Follow a change in the list of labels.

        Parameters
        ----------
        moves : array of int
            The new position of each label, or −1 if it is gone. No row's own label is.
        n_labels : int
            The length of the new list.

        Returns
        -------
        LabelProfiles
            Without the rivals that are gone. A new label is no row's rival.
        """
        labels = moves[self.labels]
        stays = labels >= 0
        row = unroll(self.n_rivals.astype(np.intp) + 1)[0][stays]
        labels = labels[stays]
        scores = self.scores[stays]
        lengths = np.bincount(row, minlength=len(self.best))
        by_score = np.lexsort((labels, second_key(scores), first_key(scores), row))
        best_left = labels[by_score[np.cumsum(lengths) - lengths]]
        best = np.where(moves[self.best] >= 0, moves[self.best], best_left)
        small = np.min_scalar_type(n_labels)
        n_rivals = (lengths - 1).astype(np.uint8)
        return type(self)(scores, labels.astype(small), n_rivals, best.astype(small))

    def own_scores(self) -> Array:
        """Give the score of each row's own label.

        Returns
        -------
        array of shape (n_samples,)
            Plain or paired.
        """
        return np.asarray(self.scores[self._starts()])

    def least(self, is_in: Array) -> Array:
        """Find the least score among some labels, for each row whose own label is one of them.

        Parameters
        ----------
        is_in : bool array of shape (n_labels,)
            Which labels.

        Returns
        -------
        array of shape (n_samples,)
            For other rows it may be too large.
        """
        scores = np.where(is_in[self.labels], self.scores, _strangest(self.scores))
        return np.asarray(np.minimum.reduceat(scores, self._starts()))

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

    def leaning(self, inside: Array) -> Array:
        """Rate how strongly each row leans towards an event, by its best label alone.

        Parameters
        ----------
        inside : bool array of shape (n_labels,)
            The labels of the event.

        Returns
        -------
        array of shape (n_samples,)
            Positive if that label is in the event, and the further from 0 the better it scores.
        """
        best_scores = first_key(self.least(np.ones_like(inside)))
        sureness = np.pi / 2 - np.arctan(best_scores)  # positive, whatever the score's range
        return np.where(inside[self.best], sureness, -sureness)

    def _starts(self) -> Array:
        """Where each row's scores start, with its own."""
        lengths = self.n_rivals.astype(np.intp) + 1
        return np.asarray(np.cumsum(lengths) - lengths)


def least_among(table: Array, is_in: Array) -> Array:
    """Find each row's least score among some labels.

    Parameters
    ----------
    table : array of shape (n_samples, n_labels)
        The score of every label.
    is_in : bool array of shape (n_labels,)
        Which labels.

    Returns
    -------
    array of shape (n_samples,)
        Infinite if there are none.
    """
    return np.asarray(table.min(axis=1, where=is_in, initial=_strangest(table).item()))


def _best_labels(table: Array) -> Array:
    """In no order."""
    if table.shape[1] <= _MOST_RIVALS:
        return np.broadcast_to(np.arange(table.shape[1]), table.shape)
    return np.argpartition(table, _MOST_RIVALS - 1, axis=1)[:, :_MOST_RIVALS].copy()


@dataclass(frozen=True)
class NumberProfiles:
    """Each row's score, as a function of the outcome.

    Parameters
    ----------
    summary : Summary
        One that holds no features.
    """

    summary: Summary

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Put rows one after another.

        Parameters
        ----------
        parts : sequence of NumberProfiles
            From one score.

        Returns
        -------
        NumberProfiles
            Of all their rows, with nothing left of any that `take` dropped.
        """
        return cls(stacked([part.summary for part in parts]))

    def take(self, rows: Array) -> Self:
        """Select some of the rows.

        Parameters
        ----------
        rows : array of int
            Their positions.

        Returns
        -------
        NumberProfiles
            Of those rows, in that order.
        """
        return type(self)(self.summary.take(rows))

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
