"""Whether probabilities came true as often as they said."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from .._common.plottable import draw
from ..data import frame
from ._summary import clopper_pearson

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

# Finer near 0 and 1, where the rows of a rare or a usual outcome crowd.
_BORDERS = np.array([0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.97, 0.99])


class Reliability:
    """Probabilities in bands, each beside the share of its rows in which the event happened.

    `Evaluation.reliability` makes one for a classifier. It prints as a table.

    Parameters
    ----------
    probability : array-like of shape (n_samples,)
        Each row's probability of an event, from any model that has not seen the row.
    happened : bool array-like of shape (n_samples,)
        Whether it did.
    subject : str, default="the event"
        What a picture calls it.

    Examples
    --------
    >>> result = Reliability([0.25, 0.25, 0.25, 0.25, 0.9], [True, False, False, False, True])
    >>> result.to_frame()[["rows", "probability", "observed"]]
       rows  probability  observed
    0     4         0.25      0.25
    1     1         0.90      1.00
    """

    def __init__(
        self, probability: ArrayLike, happened: ArrayLike, subject: str = "the event"
    ) -> None:
        self._probability = np.asarray(probability, dtype=float)
        self._happened = np.asarray(happened)
        self.subject = subject
        if self._probability.ndim != 1 or self._probability.shape != self._happened.shape:
            raise ValueError("probability and happened need one value each for each row")
        if not ((self._probability >= 0) & (self._probability <= 1)).all():
            raise ValueError("probabilities must lie between 0 and 1, with no gaps")
        if not np.isin(self._happened, [False, True]).all():
            raise ValueError("happened must be True or False in each row, such as y == 'Yes'")

    def to_frame(self) -> pd.DataFrame:
        """Give a line for each band of probabilities that has any rows.

        Returns
        -------
        pandas.DataFrame
            ``rows``; their mean ``probability``; the share ``observed``; and ``observed_low`` and
            ``observed_high``, a 95% Clopper–Pearson interval that treats rows as independent.
        """
        bands = np.searchsorted(_BORDERS, self._probability)
        lines = []
        for band in np.unique(bands):
            happened = self._happened[bands == band]
            n_hits = int(happened.sum())
            low, high = clopper_pearson(n_hits, len(happened) - n_hits)
            lines.append(
                {
                    "rows": len(happened),
                    "probability": self._probability[bands == band].mean(),
                    "observed": n_hits / len(happened),
                    "observed_low": low,
                    "observed_high": high,
                }
            )
        return frame(lines)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the observed share against the probability. This needs the ``plot`` extra.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, on a new figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes drawn on.
        """
        return draw(self, ax)

    def __repr__(self) -> str:
        return str(self.to_frame().to_string(index=False, float_format="{:.3f}".format))
