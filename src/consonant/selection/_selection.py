"""What `select` returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from .._common.arrays import Array
from .._common.messages import as_percent
from ..data import frame

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Selection:
    """A shortlist of rows, of which on average at most a share `fdr` are picked wrongly.

    The promise is about the whole list. It does not pass to a part of it, nor to several lists
    put together, so select from all the rows at once.

    Parameters
    ----------
    mask : bool array of shape (n_samples,)
        True for the rows that are selected.
    p_values : array of shape (n_samples,)
        The smaller, the stronger the case for selecting the row.
    fdr : float
        The limit on the false discovery rate: the expected share of wrong picks in the list.
    index : pandas.Index, optional
        The rows' names, for `to_frame`.

    Examples
    --------
    >>> selection = Selection(np.array([True, False]), np.array([0.01, 0.6]), fdr=0.1)
    >>> selection
    Selection(1 of 2 rows, fdr=0.1)
    >>> selection.guarantee
    'On average, at most 10% of the selected rows are false discoveries.'
    """

    mask: Array
    p_values: Array
    fdr: float
    index: pd.Index | None = field(default=None, kw_only=True)

    @property
    def indices(self) -> Array:
        """The positions of the selected rows, in the order of the table."""
        return np.flatnonzero(self.mask)

    @property
    def n_selected(self) -> int:
        """How many rows are selected."""
        return int(np.count_nonzero(self.mask))

    @property
    def guarantee(self) -> str:
        """The promise, if new rows are independent and like the calibration rows."""
        percentage = as_percent(self.fdr)
        return f"On average, at most {percentage} of the selected rows are false discoveries."

    def to_frame(self) -> pd.DataFrame:
        """Write the selection as a table.

        Returns
        -------
        pandas.DataFrame
            One line for each row, with its ``p_value`` and whether it is ``selected``.
        """
        return frame({"p_value": self.p_values, "selected": self.mask}, index=self.index)

    def __repr__(self) -> str:
        return f"Selection({self.n_selected:,} of {len(self.mask):,} rows, fdr={self.fdr:g})"
