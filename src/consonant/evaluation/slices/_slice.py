"""What `Evaluation.worst_slice` returns."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass

from ..._common.arrays import Array
from ...imprecise import percent


@dataclass(frozen=True, eq=False, repr=False)
class Slice:
    """The part of a table that looked worst covered, and how it did on other rows.

    `Evaluation.worst_slice` makes these. Every figure is from rows that did not choose the slice.

    Parameters
    ----------
    description : str
        Up to three conditions, such as "age is above 60 and region is North".
    columns : list
        The names of the columns in them, or their positions if X is no frame.
    mask : bool array of shape (n_samples,)
        Whether each row of X is in the slice.
    alpha : float
        The miss rate that the regions were made for.
    rows : int
        How many rows of the slice were judged.
    coverage : float
        The share of those that were covered. Each group counts equally.
    coverage_low, coverage_high : float
        A 95% confidence interval for it.
    coverage_elsewhere : float
        The coverage of the judged rows outside the slice.
    falls_short : bool
        Whether that interval lies wholly below both 1 − alpha and the interval of the rows outside.
        Where coverage is even, that happens at most about one time in 40.
    """

    description: str
    columns: list[Hashable]
    mask: Array
    alpha: float
    rows: int
    coverage: float
    coverage_low: float
    coverage_high: float
    coverage_elsewhere: float
    falls_short: bool

    def __repr__(self) -> str:
        verdict = "It falls short." if self.falls_short else "That is no clear shortfall."
        return (
            f"Where {self.description},\n"
            f"the {percent(self.alpha)}% regions cover {self.coverage:.1%} of {self.rows:,} rows"
            f" (likely {self.coverage_low:.1%} to {self.coverage_high:.1%}),"
            f" and {self.coverage_elsewhere:.1%} elsewhere.\n{verdict}"
        )
