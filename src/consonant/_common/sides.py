"""The side of a one-sided bound."""

from __future__ import annotations

from typing import Literal, TypeAlias

Side: TypeAlias = Literal["upper", "lower"]


def check_side(side: object) -> None:
    if side not in ("upper", "lower", None):
        raise ValueError(f'side must be "upper", "lower" or None, not {side!r}')
