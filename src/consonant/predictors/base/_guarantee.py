"""What a predictor promises, in the words that the terminal, the report and the manual use."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

from ...imprecise import UNSEEN, AlphaByLabel, check_alpha_by_label, percent
from ...ranking import check_alpha

Kind: TypeAlias = Literal[
    "marginal", "weighted", "cross", "over_time", "backtest", "calibrated", "risk"
]


@dataclass(frozen=True)
class Guarantee:
    """What a predictor's regions promise, and what that rests on.

    Every promise is an average, over new rows and over the tables that could have been learnt
    from. It is not about any one row.

    Parameters
    ----------
    kind : {"marginal", "weighted", "cross"}, default="marginal"
        "marginal" misses at most alpha of the time. "weighted" does so if its weights are right.
        "cross" aims at alpha, and is proved only for over twice that. Forecasts and later rows
        have the kinds "over_time" and "backtest", and probabilities "calibrated", with classes of
        their own.
    within : tuple of {"label", "category"}, default=()
        What was calibrated apart, so that the promise holds within each.
    grouped : bool, default=False
        Whether the rows came in groups, so that the promise is for a row of a new group.
    conditions : tuple of str, default=()
        What this predictor assumes besides the likeness of old and new rows.
    pools_rare_labels : bool, default=False
        Whether some labels had too few rows to be calibrated apart.
    conditional : tuple of str, default=()
        Where else the promise holds, for a predictor with ``conditional=``.

    Examples
    --------
    >>> Guarantee().at(0.1)
    'On average, regions hold the true outcome at least 90% of the time.'
    >>> Guarantee(within=("label",)).sentence
    'On average, regions hold the true outcome at least 1 − alpha of the time, within each label.'
    """

    kind: Kind = "marginal"
    within: tuple[str, ...] = ()
    grouped: bool = False
    conditions: tuple[str, ...] = ()
    pools_rare_labels: bool = False
    conditional: tuple[str, ...] = ()

    @property
    def assumes(self) -> str:
        """What must be true of the data for the promise to hold."""
        return "; and ".join(self._assumptions())

    @property
    def is_average_over_rows(self) -> bool:
        """Whether it is a promise on average over new rows. Forecasts and later rows have none."""
        return self.kind not in ("backtest", "over_time")

    @property
    def sentence(self) -> str:
        """The promise at any level alpha, in one plain sentence."""
        return self._promise("1 − alpha")

    def at(self, alpha: float | AlphaByLabel) -> str:
        """State the promise at one level.

        Parameters
        ----------
        alpha : float or dict
            The share of misses, such as 0.1; or one for each label, if they are calibrated apart.

        Returns
        -------
        str
            `sentence`, with the coverage as a percentage.
        """
        if not isinstance(alpha, Mapping):
            return self._promise(f"{percent(check_alpha(alpha))}%")
        levels = check_alpha_by_label(alpha, is_by_label="label" in self.within)
        coverages = [
            f"{percent(level)}% (for {'the rest' if label == UNSEEN else label})"
            for label, level in levels.items()
        ]
        return self._promise(" or ".join(coverages))

    def __str__(self) -> str:
        listed = [f"- {assumption}" for assumption in self._assumptions()]
        return "\n".join([self.sentence, "This assumes that:", *listed])

    def _assumptions(self) -> list[str]:
        things = "groups" if self.grouped else "rows"
        likeness = (
            f"new {things} are like the old ones, with no drift over time (they are exchangeable)"
        )
        if self.kind == "weighted":
            likeness = (
                "either only the features have shifted, and each weight says how much likelier "
                "they have become; or the weights were fixed beforehand, and nothing has drifted "
                "(a drift costs some coverage)"
            )
        return [likeness, *self.conditions]

    def _scope(self) -> str:
        scope = ""
        if self.grouped:
            scope += ", for a row of a new group"
        if self.within:
            scope += f", within each {' and '.join(self.within)}"
        if self.pools_rare_labels:
            scope += " except the rare ones"
        if self.conditional:
            scope += f", {', and '.join(self.conditional)}"
        return scope

    def _promise(self, coverage: str) -> str:
        scope = self._scope()
        if self.kind == "cross":
            return (
                f"Regions aim to hold the true outcome {coverage} of the time{scope}, but the "
                "proof allows over twice as many misses, and far more if the folds are small."
            )
        return f"On average, regions hold the true outcome at least {coverage} of the time{scope}."
