"""Columns of repeated subjects, of which the new rows bring only unseen ones."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from .._common.arrays import Array
from .._common.protocols import TableLike
from ..data import names_subject, names_time
from ._columns import Columns, codes_of, columns_of, is_text, is_whole, n_distinct, values_of

_FEWEST_ROWS_EACH = 1.5  # on average
_FEWEST_NEW_ROWS = 3
_NO_CHANCE = 0.05
_FEWEST_SUBJECTS = 10  # fewer cannot calibrate a 90% region, and fewer numbers are rather doses
_LEAST_FILLED = 0.4  # of their range, by codes that were handed out in turn
_ENOUGH_VALUES = 1000  # of the new ones, to rule chance out


@dataclass
class NewSubjects:
    """Watches new rows, a piece at a time, for a column in which every one has an unseen value.

    Parameters
    ----------
    training : dict of str to array
        The training columns.
    times : array of shape (n_samples,) or None
        The training rows' times.
    new_values : dict of str to set
        For each column that is not ruled out yet, some of what the new rows hold in it.
    n_new : int, default=0
        How many new rows there have been.

    Examples
    --------
    >>> import pandas as pd
    >>> subjects = NewSubjects.among(pd.DataFrame({"patient": list(range(50)) * 4}))
    >>> subjects.see(pd.DataFrame({"patient": [70, 70, 71]}))
    >>> subjects.column
    'patient'
    """

    training: Columns
    times: Array | None
    new_values: dict[Hashable, set[object]]
    n_new: int = 0

    @classmethod
    def among(cls, X: TableLike, times: Array | None = None) -> Self:
        """Start from the training rows.

        Parameters
        ----------
        X : frame of shape (n_samples, n_features)
            The training rows, without any column of dates.
        times : array of shape (n_samples,), optional
            Their times, by which a column that names periods is told from one that names subjects.

        Returns
        -------
        NewSubjects
            It watches the columns of text or whole numbers whose values repeat.
        """
        columns = columns_of(X)
        watched = [name for name in columns if not names_time(name) and _repeats(columns[name])]
        return cls(columns, times, {name: set() for name in watched})

    def see(self, new: TableLike) -> None:
        """Rule out each column in which one of these rows has a known value, or none.

        Parameters
        ----------
        new : frame of shape (n_samples, n_features)
            The next new rows.
        """
        for name in list(self.new_values):
            values = pd.Series(values_of(new, name)).drop_duplicates()
            if (values.isin(self.training[name]) | values.isna() | values.eq("")).any():
                del self.new_values[name]
            elif len(self.new_values[name]) < _ENOUGH_VALUES:
                self.new_values[name].update(values)
        self.n_new += len(new)

    @property
    def column(self) -> Hashable | None:
        """The column of subjects, if any. Of pupils within schools, it is the schools."""
        if self.n_new < _FEWEST_NEW_ROWS:
            return None
        sizes = {
            name: n_distinct(self.training[name])
            for name, new in self.new_values.items()
            if _chance_of_unseen(self.training[name]) ** len(new) < _NO_CHANCE
            and _names_subjects(name, self.training)
            and not _names_spells(self.training[name], self.times)
        }
        many = [name for name in sizes if sizes[name] >= _FEWEST_SUBJECTS]
        if many:
            return min(many, key=sizes.__getitem__)
        return max(sizes, key=sizes.__getitem__, default=None)


def _chance_of_unseen(values: Array) -> float:
    """Good and Turing's estimate: the share of rows whose value occurs only once."""
    return float((np.sum(np.bincount(codes_of(values)) == 1) + 1) / (len(values) + 1))


def _repeats(values: Array) -> bool:
    """Whether it holds text or whole numbers, with no gaps, that come in several rows each."""
    is_complete = np.all(values != "") if is_text(values) else is_whole(values)
    return bool(is_complete and 1 < n_distinct(values) <= len(values) / _FEWEST_ROWS_EACH)


def _names_subjects(name: Hashable, columns: Columns) -> bool:
    """Whole numbers may just as well be a measurement with ties."""
    values = columns[name]
    if is_text(values) or names_subject(name):
        return True
    n_subjects = n_distinct(values)
    are_codes = n_subjects >= max(_FEWEST_SUBJECTS, _LEAST_FILLED * (np.ptp(values) + 1))
    others = (other for other_name, other in columns.items() if other_name != name)
    return are_codes and any(_shows_subjects(other, values) for other in others)


def _shows_subjects(other: Array, codes: Array) -> bool:
    """Whether another column numbers each subject's visits, or holds a trait of each subject.

    A trait that merely rises with the codes, as an age group does with age, shows nothing.
    """
    n_other = n_distinct(other)
    n_pairs = n_distinct(other, codes)
    if n_pairs == len(codes):
        return n_pairs >= _LEAST_FILLED * n_other * n_distinct(codes) and n_other < len(codes) / 2
    if n_pairs != n_distinct(codes) or n_other == 1:
        return False
    in_order_of_codes = codes_of(other)[np.argsort(codes)]
    steps = np.diff(in_order_of_codes)
    is_banded = np.count_nonzero(steps) < n_other
    return not is_banded or (n_other == n_pairs and steps.min() < 0 < steps.max())


def _names_spells(values: Array, times: Array | None) -> bool:
    """Whether each value has a stretch of time to itself, as a month's name or a season's has."""
    if times is None:
        return False
    spans = pd.Series(times).groupby(codes_of(values)).agg(["min", "max"]).sort_values("min")
    return bool(np.all(spans["min"].to_numpy()[1:] > spans["max"].to_numpy()[:-1]))
