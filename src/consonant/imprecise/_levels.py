"""Levels: which values are allowed, who is in a region, and when there are too few rows."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Literal, TypeAlias

import numpy as np

from .._common.arrays import Array, last_true, per_row
from .._common.messages import warn

Consonance: TypeAlias = Literal["lift", "scale"] | None


def exceeds(value: Any, alpha: Any) -> Array:
    """The one comparison behind every region and rank: ``count / (n + 1) > alpha``.

    In floats it agrees with the decimal that the user typed; ``ceil((n + 1) * (1 - alpha))``
    does not.
    """
    return np.asarray(value > alpha)


def check_alpha(alpha: Any) -> float:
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


def check_consonance(consonance: Any) -> None:
    if consonance not in ("lift", "scale", None):
        raise ValueError(f'consonance must be "lift", "scale" or None, not {consonance!r}')


def rows_needed(alpha: float) -> int:
    """The fewest rows that can exclude anything at this level."""
    return int(last_true(lambda n: exceeds(1 / (n + 1), alpha), 0, 2**60)) + 1


@dataclass(frozen=True)
class Floor:
    """The smallest p-value that the data allows, for all rows, each row, or each row and label."""

    value: Any = 0.0
    counted: str | None = "rows"  # None where weights or a band set the floor, not a count

    def take(self, rows: Array) -> "Floor":
        return replace(self, value=per_row(self.value, rows))

    def warn_if_above(self, alpha: float) -> None:
        short = exceeds(self.value, alpha)
        if alpha == 0 or not short.any():
            return
        worst = float(np.max(self.value))
        if self.counted is None:
            cause = f"the smallest possible p-value is {worst:.3g}, so it needs more rows"
        else:
            have = round(1 / worst - 1, 1)
            cause = f"it needs at least {rows_needed(alpha):,} {self.counted}, and has {have:g}"
        effect = "the region is the whole space"
        if not short.all():
            effect = "nothing is excluded for the labels or categories that are short"
        warn(f"too few rows for alpha={alpha:g}: {cause}; {effect}")
