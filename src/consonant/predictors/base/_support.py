"""From what trained models say of new rows to their calibrated probabilities."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..._common.arrays import Array
from ...ranking import merged
from ._label_sample import LabelSample


@dataclass(frozen=True)
class Support:
    """What each trained model says of some new rows, and the held-out rows to judge that by.

    Parameters
    ----------
    tables : sequence of arrays of shape (n_samples, n_labels)
        Each model's probabilities, or numbers like them.
    samples : sequence of LabelSample
        Each model's own held-out rows.
    pooled : LabelSample
        All of those together.
    """

    tables: Sequence[Array]
    samples: Sequence[LabelSample]
    pooled: LabelSample

    def of_event(self, is_in: Array) -> Array:
        """Give each row's probability of a set of labels.

        Parameters
        ----------
        is_in : bool array of shape (1, n_labels) or (n_samples, n_labels)
            The set, for all rows or for each.

        Returns
        -------
        array of shape (n_samples,)
            The set is calibrated as one outcome, against the other labels.
        """
        n_samples = len(self.tables[0])
        if len(is_in) not in (1, n_samples):
            raise ValueError(f"the event has {len(is_in)} rows, but there are {n_samples}")
        if len(is_in) == 1:
            return self._of_set(is_in[0], slice(None))
        sets, set_of_row = np.unique(is_in, axis=0, return_inverse=True)
        chances = np.empty(n_samples)
        for code, labels in enumerate(sets):
            rows = set_of_row.ravel() == code
            chances[rows] = self._of_set(labels, rows)
        return chances

    def of_each_label(self) -> Array:
        """Give each label's probability against the rest, scaled so that they add up to 1.

        Returns
        -------
        array of shape (n_samples, n_labels)
            The probabilities.
        """
        if self.pooled.support.shape[1] == 2:
            second = self._of_set(np.array([False, True]), slice(None))
            return np.column_stack([1 - second, second])
        table = np.column_stack([self._of_set(label, slice(None)) for label in self._labels()])
        return np.asarray(table / table.sum(axis=1, keepdims=True))

    def pairs(self) -> tuple[Array, Array]:
        """Give each label's pair against the rest, with each model judged by its own rows.

        Returns
        -------
        p0 : array of shape (n_samples, n_labels)
            The least of any model.
        p1 : array of shape (n_samples, n_labels)
            The greatest.
        """
        least = np.ones(self.tables[0].shape)
        greatest = np.zeros(self.tables[0].shape)
        for table, sample in zip(self.tables, self.samples, strict=True):
            for column, label in enumerate(self._labels()):
                p0, p1 = sample.pair(table, label, whole_group=True)
                least[:, column] = np.minimum(least[:, column], p0)
                greatest[:, column] = np.maximum(greatest[:, column], p1)
        return least, greatest

    def _of_set(self, is_in: Array, rows: Array | slice) -> Array:
        """One fold's rows are few, and would draw every probability towards a half."""
        return merged(self.pooled.pair(table[rows], is_in) for table in self.tables)

    def _labels(self) -> Iterator[Array]:
        columns = np.arange(self.pooled.support.shape[1])
        return (columns == column for column in columns)
