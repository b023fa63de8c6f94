"""A recall or a precision, as the user gives it and as a message shows it."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Real
from typing import Literal, Self

import numpy as np

from .._common.messages import as_percent
from .._common.rounding import complement
from ..ranking import check_delta


@dataclass(frozen=True)
class Target:
    """A recall or a precision, to be kept except with probability `delta`."""

    name: Literal["recall", "precision"]
    level: float
    delta: float

    @classmethod
    def of(cls, recall: float | None, precision: float | None, delta: float) -> Self:
        if recall is None and precision is None:
            raise ValueError("give recall= or precision=, such as recall=0.9")
        if recall is not None and precision is not None:
            raise ValueError(
                "give recall= or precision=, not both: a threshold keeps one of them, and flags"
                " as few rows, or as many, as that allows"
            )
        if not isinstance(delta, Real):
            raise TypeError(f"delta must be one number between 0 and 1, not {delta!r}")
        if recall is None:
            return cls("precision", check_target("precision", precision), check_delta(delta))
        return cls("recall", check_target("recall", recall), check_delta(delta))

    def claim(self, label: str) -> str:
        opening = f"With {self._confidence}, at least {as_percent(self.level)} of the new rows"
        if self.name == "recall":
            return f"{opening} that are {label} get flagged"
        return f"{opening} that get flagged are {label}"

    def shortfall(self, cause: str) -> str:
        rows = "every row" if self.name == "recall" else "no row"
        return (
            f"no threshold can promise a {self.name} of {self.level:g} with {self._confidence}, so"
            f" {rows} is flagged: {cause}"
        )

    @property
    def _confidence(self) -> str:
        return f"{as_percent(float(complement(self.delta)))} confidence"


def check_target(name: str, value: object) -> float:
    """A share strictly between 0 and 1. `name` is for the error."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be one number between 0 and 1, not {value!r}")
    # A float32 0.9 means 0.9, not 0.899999976.
    target = float(str(value)) if isinstance(value, np.floating) else float(value)
    if 1 < target < 100:
        raise ValueError(f"{name} is a share: for {target:g}% use {target / 100:g}")
    if target == 1:
        raise ValueError(f"no number of rows can show a {name} of 1: ask for less, such as 0.99")
    if not 0 < target < 1:
        raise ValueError(f"{name} must be between 0 and 1, not {target:g}")
    return target
