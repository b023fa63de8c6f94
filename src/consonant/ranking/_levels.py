"""Levels: which are allowed, and when there are too few rows for one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Literal, TypeAlias

import numpy as np

from .._common.arrays import Array, Numbers, last_true, per_row
from .._common.messages import warn
from ..data import listed
from ._p_values import exceeds, p_value

Levels: TypeAlias = float | Sequence[float] | Array
# What a p-value is a share of: rows, groups that each weigh the same, or other weights.
Counts: TypeAlias = Literal["rows", "groups", "weights"]

_MOST_ROWS = 2**60


def check_alpha(alpha: object) -> float:
    if type(alpha) is float and 0 <= alpha <= 1:  # the commonest case, without the slower tests
        return alpha
    if isinstance(alpha, bool) or not isinstance(alpha, Real):
        raise TypeError(f"alpha must be one number between 0 and 1, not {alpha!r}")
    # A float32 0.1 means 0.1, not 0.100000001.
    level = float(str(alpha)) if isinstance(alpha, np.floating) else float(alpha)
    if 1 < level < 100:
        meant = (100 - level if level >= 50 else level) / 100
        raise ValueError(
            f"alpha is the share of misses, between 0 and 1, not {level:g}; "
            f"for {100 - 100 * meant:g}% coverage use {meant:g}"
        )
    if not 0 <= level <= 1:
        raise ValueError(f"alpha must be between 0 and 1, not {level:g}")
    return level


def check_levels(alpha: Levels) -> list[float]:
    """One level or several, each once."""
    given = alpha if np.ndim(alpha) else [alpha]
    levels = list(dict.fromkeys(map(check_alpha, given)))  # type: ignore[arg-type]
    if not levels:
        raise ValueError("alpha must hold at least one level")
    return levels


def rows_needed(alpha: float) -> int:
    """The fewest rows that can exclude anything at this level."""
    most_too_few = last_true(lambda n: exceeds(p_value(0, n), alpha), 0, _MOST_ROWS)
    return int(most_too_few) + 1


@dataclass(frozen=True)
class Floor:
    """The smallest p-value that the data allows, for all rows, each row, or each row and label."""

    value: Numbers = 0.0
    counts: Counts = "rows"
    noun: str = "{counts}"  # what a message calls the things counted
    cause: str | None = None  # if it is more than the number of rows
    unraised: Numbers | None = None  # the value before such a cause raised it

    @property
    def step(self) -> Numbers:
        """What one calibration row adds to a p-value: 1 / (n + 1), if there are n."""
        return self.value if self.unraised is None else self.unraised

    def raised_to(self, value: Numbers, cause: str | None) -> Floor:
        return replace(self, value=value, cause=cause, unraised=self.step)

    def take(self, rows: Array) -> Floor:
        return replace(self, value=per_row(self.value, rows), unraised=per_row(self.unraised, rows))

    def warn_if_above(self, alpha: float, labels: Array | None = None) -> None:
        """`labels` name the columns, if there is a value for each row and label."""
        is_short = exceeds(self.value, alpha)
        if alpha == 0 or not np.count_nonzero(is_short):
            return
        warn(f"too few rows for alpha={alpha:g}: {self._cause(alpha)}; {_effect(is_short, labels)}")

    def _cause(self, alpha: float) -> str:
        worst = float(np.max(self.value))
        if self.cause is not None:
            return f"{self.cause}, so the smallest possible p-value is {worst:.3g}"
        if self.counts == "weights":
            return f"the smallest possible p-value is {worst:.3g}, so it needs more rows"
        things = self.noun.format(counts=self.counts)
        available = round(1 / worst - 1, 1)  # as the floor is 1 / (n + 1)
        return f"it needs at least {rows_needed(alpha):,} {things}, and has {available:g}"


def _effect(is_short: Array, labels: Array | None) -> str:
    if is_short.all():
        return "the region is the whole space"
    if labels is not None and is_short.ndim == 2 and (is_short == is_short[:1]).all():
        return f"every set holds {listed(labels[is_short[0]])}"
    return "nothing is excluded for the labels or categories that are short"
