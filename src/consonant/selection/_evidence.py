"""The step before a selection, which can be taken a piece of the table at a time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from .._common.arrays import Array
from ._benjamini_hochberg import benjamini_hochberg
from ._selection import Selection

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Evidence:
    """For each row, the case against "the event will not happen".

    A row's p-value owes nothing to the other new rows, but whether it is selected does. So for a
    table that comes in pieces, join the pieces' evidence, and select once.

    Parameters
    ----------
    p_values : array of shape (n_samples,)
        The smaller, the stronger the case.
    n_calibration : array of shape (n_samples,)
        How many calibration rows each row was ranked among.
    within : tuple of {"label", "category"}, default=()
        What was ranked apart.
    index : pandas.Index, optional
        The rows' names, which the selection keeps.

    Examples
    --------
    >>> piece = Evidence(np.array([0.01, 0.6]), np.array([99, 99]))
    >>> Evidence.joined([piece, piece]).select(0.1)
    Selection(2 of 4 rows, fdr=0.1)
    """

    p_values: Array
    n_calibration: Array
    within: tuple[str, ...] = ()
    index: pd.Index | None = field(default=None, kw_only=True)

    @classmethod
    def joined(cls, pieces: Sequence[Self]) -> Self:
        """Put the pieces of one table together.

        Parameters
        ----------
        pieces : sequence of Evidence
            At least one, all from one predictor and for one event.

        Returns
        -------
        Evidence
            With their rows in order.
        """
        indexes = [piece.index for piece in pieces if piece.index is not None]
        return cls(
            np.concatenate([piece.p_values for piece in pieces]),
            np.concatenate([piece.n_calibration for piece in pieces]),
            pieces[0].within,
            index=indexes[0].append(indexes[1:]) if len(indexes) == len(pieces) else None,
        )

    def select(self, fdr: float = 0.1) -> Selection:
        """Select as many rows as the limit allows.

        Parameters
        ----------
        fdr : float, default=0.1
            The limit on the expected share of wrong picks.

        Returns
        -------
        Selection
            By the rule of Benjamini and Hochberg.
        """
        selection = benjamini_hochberg(self.p_values, fdr, self.n_calibration, self.within)
        return replace(selection, index=self.index)
