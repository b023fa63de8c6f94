"""A dated table as numbers, for the lines and the forest that help the user's learner."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from .._common.arrays import Array
from ..data import TableEncoder, select_columns
from ._rows import DatedRows

N_TREND_COLUMNS = 2  # a line's first: the constant and the time
_SEASON_CODES = 24  # enough for a month, a weekday or an hour
_FARTHEST = 1e30  # standard deviations; a line that overflowed would leave an empty region


@dataclass(frozen=True)
class Design:
    """How rows become numbers. It is learnt without the outcomes, so all origins share it.

    Parameters
    ----------
    encoder : TableEncoder or None
        For the features other than the time, its parts and the series, if there are any.
    time_centre, time_scale : float
        What standardises the time.
    n_series : int
        The number of series.
    """

    encoder: TableEncoder | None
    time_centre: float
    time_scale: float
    n_series: int

    @classmethod
    def of(cls, rows: DatedRows, features: list[Hashable]) -> Self:
        """Learn the encoding.

        Parameters
        ----------
        rows : DatedRows
            The training rows.
        features : list of str
            The columns that neither repeat the time nor name the series.

        Returns
        -------
        Design
            For these rows and later ones.
        """
        encoder = None
        if features:
            encoder = TableEncoder(standardize=True, ordinal=True)
            encoder.fit(select_columns(rows.X, features))
        n_series = int(rows.series.max()) + 1
        return cls(encoder, float(rows.times.mean()), float(rows.times.std()), n_series)

    def for_trees(self, rows: DatedRows) -> Array:
        """Encode rows without their time, since a later row lies beyond every split on it.

        Parameters
        ----------
        rows : DatedRows
            New rows.

        Returns
        -------
        array of shape (n_samples, n_columns)
            The features, the seasons and the series.
        """
        return np.column_stack([self._encoded(rows), rows.seasons, rows.series])

    def for_line(self, rows: DatedRows) -> sparse.csr_matrix:
        """Encode rows for a linear model.

        Parameters
        ----------
        rows : DatedRows
            New rows.

        Returns
        -------
        sparse matrix of shape (n_samples, n_columns)
            A constant, the time, the numbers, and a column for each category, season and series.
        """
        encoded = self._encoded(rows)
        categories = [] if self.encoder is None else self.encoder.categories_
        is_number = np.array([found is None for found in categories], dtype=bool)
        trend = (rows.times - self.time_centre) / self.time_scale
        numbers = np.column_stack([np.ones(len(rows)), trend, encoded[:, is_number]])
        blocks = [sparse.csr_matrix(numbers)]
        for codes, found in zip(encoded.T, categories, strict=True):
            if found is not None:
                blocks.append(_indicators(codes, len(found) + 1))  # the last is any other value
        blocks += [_indicators(codes, _SEASON_CODES) for codes in rows.seasons.T]
        blocks.append(_indicators(rows.series, self.n_series))
        return sparse.hstack(blocks, format="csr")

    def _encoded(self, rows: DatedRows) -> Array:
        if self.encoder is None:
            return np.empty((len(rows), 0))
        # A gap becomes the column's mean.
        return np.asarray(np.nan_to_num(self.encoder.encode(rows.X))).clip(-_FARTHEST, _FARTHEST)


def _indicators(codes: Array, n_codes: int) -> sparse.csr_matrix:
    n_samples = len(codes)
    places = (np.arange(n_samples), codes.astype(np.intp))
    return sparse.csr_matrix((np.ones(n_samples), places), shape=(n_samples, n_codes))
