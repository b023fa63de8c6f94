"""Signed calibration scores, ranked for a bound on either side."""

from __future__ import annotations

from dataclasses import dataclass

from .._common.sides import Side
from ._ranks import Ranking


@dataclass(frozen=True)
class SignedRanking:
    """The signed scores, and their negatives. Each has its ties rounded in its own favour.

    Parameters
    ----------
    upper, lower : Ranking
        For a bound on each side. A row that breaks a learnt limit is the strangest in both.
    """

    upper: Ranking
    lower: Ranking

    def on(self, side: Side) -> Ranking:
        """Give the ranking for one side.

        Parameters
        ----------
        side : {"upper", "lower"}
            The side of the bound.

        Returns
        -------
        Ranking
            A larger score lies further out on that side.
        """
        return self.upper if side == "upper" else self.lower
