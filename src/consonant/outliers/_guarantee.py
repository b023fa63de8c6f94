"""What an outlier detector promises."""

from __future__ import annotations

from dataclasses import dataclass

from .._common.messages import as_percent
from ..imprecise import AlphaByLabel
from ..predictors import Guarantee
from ..ranking import check_alpha


@dataclass(frozen=True)
class OutlierGuarantee(Guarantee):
    """What is promised of an `OutlierDetector`: a limit on false alarms.

    It does not promise that any outlier is found.

    Parameters
    ----------
    kind : {"marginal"}, default="marginal"
        The only kind.
    within : tuple, default=()
        Always empty.
    grouped : bool, default=False
        Always False.
    conditions : tuple of str, default=()
        What is assumed besides the likeness of old and new usual rows.
    pools_rare_labels : bool, default=False
        Always False.
    conditional : tuple of str, default=()
        Always empty.

    Examples
    --------
    >>> OutlierGuarantee().at(0.05)
    'On average, at most 5% of usual rows get a p-value of 0.05 or less.'
    """

    @property
    def sentence(self) -> str:
        """The promise at any level, in one plain sentence."""
        return (
            "On average, at most a share alpha of usual rows get a p-value of alpha or less, and at"
            " most a share fdr of the selected rows are usual."
        )

    def at(self, alpha: float | AlphaByLabel) -> str:
        """State the promise of the p-values at one level.

        Parameters
        ----------
        alpha : float
            The share of usual rows that may raise an alarm, such as 0.05.

        Returns
        -------
        str
            One sentence.
        """
        alpha = check_alpha(alpha)
        return (
            f"On average, at most {as_percent(alpha)} of usual rows get a p-value of {alpha:g} or"
            " less."
        )

    def _assumptions(self) -> list[str]:
        likeness = (
            "usual new rows are like the calibration rows, with no drift over time (they are"
            " exchangeable), and for a selection that rows are independent"
        )
        return [likeness, *self.conditions]
