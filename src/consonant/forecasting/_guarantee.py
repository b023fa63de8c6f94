"""What forecast intervals promise."""

from __future__ import annotations

import math
from dataclasses import dataclass

from .._common.sides import Side
from ..imprecise import AlphaByLabel
from ..predictors import Guarantee
from ..ranking import check_alpha
from .tracking._debt import budget

_CAVEAT = (
    "This is not the promise for exchangeable rows, and it says little on a short series, where"
    " only the measured coverage speaks."
)


@dataclass(frozen=True, kw_only=True)
class ForecastGuarantee(Guarantee):
    """A bound on the misses of each series over time, which holds on any sequence of outcomes.

    It is about a count, and says nothing of any one forecast, of a whole path, or of a sum over
    horizons. A *shock* is an error over twice the largest that was known at its horizon when its
    forecast was made; or an outcome that breaks a limit learnt by then, such as the first negative
    one. No finite interval can rule those out.

    Parameters
    ----------
    kind : {"over_time"}
        What sets it apart from the other guarantees.
    within : tuple, default=()
        Always empty: every series and horizon is tracked apart.
    grouped : bool, default=False
        Always false.
    conditions : tuple of str, default=()
        Always empty.
    pools_rare_labels : bool, default=False
        Always False.
    conditional : tuple of str, default=()
        Always empty.
    horizon : int
        The furthest step ahead.

    Examples
    --------
    >>> import consonant as cn
    >>> cn.ForecastTracker(12).guarantee.most_misses(1000, alpha=0.1, horizon=1)
    128
    """

    horizon: int

    @property
    def assumes(self) -> str:
        """What must be true for the promise to hold."""
        return (
            "each forecast was made without seeing its outcome; the series itself may do anything"
        )

    @property
    def sentence(self) -> str:
        """The promise at any level alpha, and what it is not."""
        return (
            "Over time, on any sequence, a series' intervals miss at most alpha of its outcomes,"
            f" plus a fixed allowance and one for each shock. {_CAVEAT}"
        )

    def at(self, alpha: float | AlphaByLabel) -> str:
        alpha = check_alpha(alpha)
        allowance = f"{self.most_misses(0, alpha) + 1} more one step ahead"
        if self.horizon > 1:
            allowance += (
                f" ({self.most_misses(0, alpha, self.horizon) + 1} at {self.horizon} steps)"
            )
        return (
            f"Over time, on any sequence, a series' intervals miss at most {100 * alpha:.12g}% of"
            f" its outcomes since its start, plus {allowance} and one for each shock: an outcome"
            " that breaks a learnt limit, or an error over twice the largest known when its"
            f" forecast was made. {_CAVEAT}"
        )

    def most_misses(
        self,
        n_forecasts: int,
        alpha: float = 0.1,
        horizon: int = 1,
        *,
        side: Side | None = None,
        from_start: bool = True,
    ) -> int:
        """Give the bound for one series, shocks aside.

        Parameters
        ----------
        n_forecasts : int
            The length of a run of forecasts whose outcomes were seen.
        alpha : float, default=0.1
            The miss rate asked for.
        horizon : int, default=1
            How many steps ahead they were made.
        side : {"upper", "lower"}, optional
            For one-sided bounds.
        from_start : bool, default=True
            Whether the run begins with the first forecast. Any other has a larger allowance.

        Returns
        -------
        int
            The most misses that the run can have, besides its shocks.
        """
        alpha = check_alpha(alpha)
        n_sides = 2 if side is None else 1
        n_budgets = 1 if from_start else 2
        allowance = n_budgets * float(budget(alpha / n_sides, horizon)) + horizon
        return math.floor(alpha * n_forecasts + n_sides * allowance)

    def __str__(self) -> str:
        return f"{self.sentence}\nThis assumes that:\n- {self.assumes}"
