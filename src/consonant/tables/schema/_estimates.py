"""Columns that hold the user's own estimates of the target, or its labels' probabilities."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ..._common.arrays import Array
from .._table import Table
from ..columns._spellings import Category

PERCENT = 100.0
_FEWEST_TO_TELL = 20  # fewer rows may all be under 1% by chance


@dataclass(frozen=True)
class Estimates:
    """How such columns reach the model. Its fields are stored in model files.

    Parameters
    ----------
    columns : list of str
        Their names.
    is_alone : bool
        Whether the model gets no other column.
    labels : list, optional
        For probabilities, the label of each column.
    certainty : float, default=1.0
        What a probability of 1 is written as: 100 in percentages.
    within : list of str, default=[]
        Columns that only name a row's groups, and go with estimates that are otherwise alone.
    """

    columns: list[str]
    is_alone: bool
    labels: list[Category] | None = None
    certainty: float = 1.0
    within: list[str] = field(default_factory=list)

    def check(self, name: str, values: Array, table: Table) -> None:
        """Refuse a row that has no estimate, or one that is no probability.

        Parameters
        ----------
        name : str
            One of the columns.
        values : array of shape (n_samples,)
            Its numbers, as they were read.
        table : Table
            The piece that they are from.
        """
        is_gap = np.isnan(values)
        if is_gap.any():
            raise ValueError(
                f"{table.name}, row {table.rows[is_gap.argmax()]:,} has no {name!r}, which its"
                " answer is built around: fill it in, or leave the row out"
            )
        is_outside = (values < 0) | (values > self.certainty)
        if self.labels is not None and is_outside.any():
            at = is_outside.argmax()
            raise ValueError(
                f"{table.name}, row {table.rows[at]:,}, column {name!r}: for a target of labels,"
                f" --estimate is a probability from 0 to {self.certainty:g}, not {values[at]:g}"
            )
        if self.certainty == PERCENT and len(values) >= _FEWEST_TO_TELL and values.max() <= 1:
            table.notes.add(
                f"warning: {name!r} is read in percent, as in training, though in {table.name} it"
                " does not pass 1: make sure that it is not written as a share"
            )

    def model_input(self, X: pd.DataFrame) -> pd.DataFrame:
        """Give the part of a frame that the model takes.

        Parameters
        ----------
        X : frame of shape (n_samples, n_features)
            What a `Reader` gave.

        Returns
        -------
        frame
            In it, probabilities run from 0 to 1, and are named for their labels.
        """
        if not self.is_alone:
            return X
        if self.labels is None:
            return X[[*self.columns, *self.within]]
        probabilities = X[self.columns] / self.certainty
        named = probabilities.set_axis([str(label) for label in self.labels], axis="columns")
        return named.join(X[self.within])
