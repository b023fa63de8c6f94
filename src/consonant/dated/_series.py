"""The series of a panel: things that are each recorded once at many of the table's times."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd

from .._common.arrays import Array
from .._common.protocols import TableLike
from ..data import names_subject
from ._columns import Columns, codes_of, is_text, is_whole, n_distinct, values_of
from ._rows import UNKNOWN_SERIES

_MOST_REPEATS = 0.02  # the share of rows that may have been entered twice
_FEWEST_ROWS_EACH = 2  # on average
# A measurement in whole numbers may also differ among the rows of each date. A code shows itself by
# coming back at most of them.
_LEAST_FILLED = 0.6
_MOST_COMBINED = 6  # columns, whose pairs and triples are tried


@dataclass(frozen=True)
class SeriesNames:
    """The columns that name a row's series, and the names that training had. Both may be empty.

    Parameters
    ----------
    columns : list of str
        Their names.
    known : list of arrays of shape (n_series,)
        For each column, its value in each series.
    """

    columns: list[Hashable]
    known: list[Array]

    @classmethod
    def of(cls, columns: Columns, times: Array) -> Self:
        """Find a table's series.

        Parameters
        ----------
        columns : dict of str to array
            The training columns that do not repeat the time.
        times : array of shape (n_samples,)
            The rows' times.

        Returns
        -------
        SeriesNames
            With no columns unless the table is a panel.
        """
        names = series_columns(columns, times)
        if all(n_distinct(values) == 1 for values in columns.values()):
            names = list(columns)  # of a lone series, whose forecasts are not for another
        if not names:
            return cls([], [])
        codes = codes_of(*(columns[name] for name in names))
        _, first_rows = np.unique(codes, return_index=True)
        return cls(names, [columns[name][first_rows] for name in names])

    def codes(self, X: TableLike, n_samples: int) -> Array:
        """Number each row's series.

        Parameters
        ----------
        X : frame of shape (n_samples, n_features)
            The rows.
        n_samples : int
            Their number.

        Returns
        -------
        array of int of shape (n_samples,)
            -1 for a series that training lacked.
        """
        if not self.columns:
            return np.zeros(n_samples, dtype=np.intp)
        rows = pd.MultiIndex.from_arrays([values_of(X, name) for name in self.columns])
        codes = pd.MultiIndex.from_arrays(self.known).get_indexer(rows)
        return np.where(codes < 0, UNKNOWN_SERIES, codes)


def series_columns(columns: Columns, times: Array) -> list[Hashable]:
    """The fewest columns that tell the rows of each time apart; none if there are no such."""
    if _are_distinct(times):
        return []
    most_series = len(times) // _FEWEST_ROWS_EACH
    sizes = {
        name: n_distinct(values)
        for name, values in columns.items()
        if is_text(values) or is_whole(values)
    }
    names = [name for name, size in sizes.items() if 1 < size <= most_series]
    names.sort(key=lambda name: (not _is_name(name, columns[name]), sizes[name]))
    trials: list[tuple[Hashable, ...]] = [(name,) for name in names]
    for count in (2, 3):
        trials += combinations(names[:_MOST_COMBINED], count)
    n_times = n_distinct(times)
    for trial in trials:
        if n_times * np.prod([float(sizes[name]) for name in trial]) < len(times) / 2:
            continue  # too few combinations, which spares a large table the count
        series = codes_of(*(columns[name] for name in trial))
        n_series = series.max() + 1
        is_filled = len(times) >= _LEAST_FILLED * n_series * n_times
        are_names = all(_is_name(name, columns[name]) for name in trial)
        if n_series <= most_series and (are_names or is_filled) and _are_distinct(times, series):
            return list(trial)
    return []


def _is_name(name: Hashable, values: Array) -> bool:
    return is_text(values) or names_subject(name)


def _are_distinct(*columns: Array) -> bool:
    return n_distinct(*columns) >= (1 - _MOST_REPEATS) * len(columns[0])
