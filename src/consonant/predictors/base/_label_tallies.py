"""For each label, how often it came true among held-out rows at each score: all Venn–Abers needs.

Each label is tallied apart, so no row's probabilities stay together. With the model, those could be
solved for the row's features.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import logit

from ..._common.arrays import Array
from ...ranking import VennAbers, Weights, merged, pooled

# Log odds are rounded to a multiple of a step. This one moves a model's probability by at most
# 0.004, and keeps the tallies small however many rows there are.
COARSE_STEP = 2.0**-5
# This one only stops a model's last digits, which differ from batch to batch, from breaking a tie.
FINE_STEP = 2.0**-40
# An isotonic fit gives many rows one value. With this much of the model's own, they still sort.
_SHARE_TO_BREAK_TIES = 1e-7


def log_odds(probabilities: Array, step: float) -> Array:
    """Rows × the labels that are tallied. Of two, the second tells all."""
    tallied = probabilities[:, 1:] if probabilities.shape[1] == 2 else probabilities
    return np.asarray(np.rint(logit(tallied.clip(0, 1)) / step) * step)


@dataclass(frozen=True)
class LabelTallies:
    """The distinct log odds of each label, with the weight of the rows and of the hits at each.

    Parameters
    ----------
    table : array of shape (3, n_scores)
        Those three, for one label after another.
    starts : array of shape (n_tallied + 1,)
        Where each label starts, and the last one ends.
    n_labels : int
        The number of labels. Of two, only the second is tallied.
    step : float
        What log odds are rounded to.
    row_weight, group_weight : float
        What a new row weighs, and all the rows of a new group together.
    """

    table: Array
    starts: Array
    n_labels: int
    step: float
    row_weight: float
    group_weight: float

    @classmethod
    def of(cls, scores: Array, codes: Array, n_labels: int, step: float, weights: Weights) -> Self:
        """Tally held-out rows.

        Parameters
        ----------
        scores : array of shape (n_samples, n_tallied)
            Their rounded log odds.
        codes : array of shape (n_samples,)
            The position of each row's label.
        n_labels : int
            The number of labels.
        step : float
            What the log odds were rounded to.
        weights : Weights
            The rows' weights.

        Returns
        -------
        LabelTallies
            With nothing of the rows' order.
        """
        first = n_labels - scores.shape[1]
        tallies = [
            pooled(column, codes == label, weights.of_rows)
            for label, column in enumerate(scores.T, start=first)
        ]
        starts = np.cumsum([0, *(tally.shape[1] for tally in tallies)])
        row_weight = 1.0 if weights.of_rows is None else float(weights.of_rows.mean())
        return cls(np.hstack(tallies), starts, n_labels, step, row_weight, weights.of_new_row)

    def pairs(self, probabilities: Array) -> tuple[Array, Array]:
        """Give the pairs that keep the promise, for each label against the rest.

        The new row weighs as much as its whole group. The others in that group could move the fit
        no further than this does.

        Parameters
        ----------
        probabilities : array of shape (n_samples, n_labels)
            What the same model says of new rows.

        Returns
        -------
        p0 : array of shape (n_samples, n_labels)
            The calibrated probability, if the row does not have the label.
        p1 : array of shape (n_samples, n_labels)
            If it does.
        """
        return self._pairs(probabilities, self.group_weight)

    def calibrated(self, tables: Iterable[Array]) -> Array:
        """Give one probability for each label, from within its pair. Of two, that is the middle.

        Parameters
        ----------
        tables : iterable of arrays of shape (n_samples, n_labels)
            What the model says of new rows, or each fold's model.

        Returns
        -------
        array of shape (n_samples, n_labels)
            The folds' geometric mean. Each row adds up to 1.
        """
        logs: Array = np.zeros(())
        n_folds = 0
        for table in tables:
            chances = _adding_up_to_one(*self._pairs(table, self.row_weight))
            logs = logs + np.log(chances + _SHARE_TO_BREAK_TIES * table.clip(0, 1))
            n_folds += 1
        means = np.exp(logs / n_folds)
        return np.asarray(means / means.sum(axis=1, keepdims=True))

    def for_log_loss(self, tables: Iterable[Array]) -> Array:
        """Do what `calibrated` does, but merge the pair of two labels as p1 / (1 − p0 + p1).

        That guards best against a large log loss. It leans towards a half, and so overstates a rare
        label about twice as much as the middle does.

        Parameters
        ----------
        tables : iterable of arrays of shape (n_samples, n_labels)
            What the model says of new rows, or each fold's model.

        Returns
        -------
        array of shape (n_samples, n_labels)
            Each row adds up to 1.
        """
        if self.n_labels != 2:
            return self.calibrated(tables)
        second = merged(self._tallied_pairs(table, self.row_weight) for table in tables)
        return np.hstack([1 - second, second])

    def _pairs(self, probabilities: Array, own_weight: float) -> tuple[Array, Array]:
        p0, p1 = self._tallied_pairs(probabilities, own_weight)
        if self.n_labels == 2:
            return np.hstack([1 - p1, p0]), np.hstack([1 - p0, p1])
        return p0, p1

    def _tallied_pairs(self, probabilities: Array, own_weight: float) -> tuple[Array, Array]:
        if own_weight not in self._fits:
            tallies = np.split(self.table, self.starts[1:-1], axis=1)
            self._fits[own_weight] = [VennAbers.build(tally, own_weight) for tally in tallies]
        scores = log_odds(probabilities, self.step)
        p0, p1 = np.empty((2, *scores.shape))
        for column, fit in enumerate(self._fits[own_weight]):
            p0[:, column], p1[:, column] = fit.pair(scores[:, column])
        return p0, p1

    @cached_property
    def _fits(self) -> dict[float, list[VennAbers]]:
        return {}


def _adding_up_to_one(p0: Array, p1: Array) -> Array:
    """Go the same share of the way from every label's p0 to its p1, as far as makes the sum 1.

    Only one label is true, so only one p1 is the calibrated value. To merge each pair alone would
    give hundreds of unlikely labels a little each, and together they would drain the likely one.
    Each label is taken to be the true one at least 1 / n_labels of the time, so that none gets 0.
    """
    widths = p1 - p0
    shares = (1 - p0.sum(axis=1, keepdims=True)) / widths.sum(axis=1, keepdims=True)
    return np.asarray(p0 + shares.clip(1 / p0.shape[1], 1) * widths)
