"""What is promised of later rows, and what is not."""

from __future__ import annotations

from dataclasses import dataclass

from ..imprecise import AlphaByLabel
from ..predictors import Guarantee

_LIKE_THE_PAST = "the errors to come are like those that the backtest met, and nothing breaks"


@dataclass(frozen=True, kw_only=True)
class DatedGuarantee(Guarantee):
    """What is said of rows that come after the training rows, and of any others beside them.

    Later rows are not exchangeable with earlier ones, so no method can promise their coverage.

    Parameters
    ----------
    kind : {"backtest", "over_time"}
        "over_time" where the forecaster answers all the later rows.
    within : tuple of {"label", "category"}, default=()
        What the backtest calibrated apart.
    grouped : bool, default=False
        Whether it was for rows of new groups.
    conditions : tuple of str, default=()
        What else is assumed.
    pools_rare_labels : bool, default=False
        Whether some labels had too few rows to be calibrated apart.
    conditional : tuple of str, default=()
        Always empty: ``conditional=`` holds only for rows within the training dates.
    is_forecast : bool, default=False
        Whether the forecaster answers some of the later rows.
    others : Guarantee, optional
        The promise for rows within the training dates, if there are any.

    Examples
    --------
    >>> DatedGuarantee(kind="backtest").at(0.1)
    'Regions of later rows aim to hold the true outcome 90% of the time. They are set by ...'
    """

    is_forecast: bool = False
    others: Guarantee | None = None

    def at(self, alpha: float | AlphaByLabel) -> str:
        later = super().at(alpha)
        return later if self.others is None else _with_others(later, self.others.at(alpha))

    @property
    def sentence(self) -> str:
        """What is said at any level alpha."""
        later = super().sentence
        return later if self.others is None else _with_others(later, self.others.sentence)

    def _assumptions(self) -> list[str]:
        assumptions = [_LIKE_THE_PAST, *self.conditions]
        if self.others is not None:
            assumptions.append(f"within the training dates, {self.others.assumes}")
        return assumptions

    def _promise(self, coverage: str) -> str:
        aim = f"Regions of later rows aim to hold the true outcome {coverage} of the time"
        if self.kind == "over_time":
            return (
                f"{aim}. They are forecasts, whose misses are bounded over a long run of one"
                " series; nothing is promised of any one forecast, or of a short run."
            )
        forecasts = ", or are forecasts" if self.is_forecast else ""
        return (
            f"{aim}{self._scope()}. They are set by the errors of a backtest at the same"
            f" lead{forecasts}; that is a measurement and no promise, as the future may differ."
        )


def _with_others(later: str, promise: str) -> str:
    return f"{later} Only for rows within the training dates: {promise[0].lower()}{promise[1:]}"
