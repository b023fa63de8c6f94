"""A recall or a precision, as the user gives it and as a message shows it."""

from __future__ import annotations

from numbers import Real


def check_target(name: str, value: object) -> float:
    """A share strictly between 0 and 1. `name` is for the error."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be one number between 0 and 1, not {value!r}")
    # Through its text, so that a float32 0.9 means 0.9 and not 0.899999976.
    target = float(value) if isinstance(value, float) else float(f"{float(value):.7g}")
    if 1 < target < 100:
        raise ValueError(f"{name} is a share: for {target:g}% use {target / 100:g}")
    if target == 1:
        raise ValueError(f"no number of rows can show a {name} of 1: ask for less, such as 0.99")
    if not 0 < target < 1:
        raise ValueError(f"{name} must be between 0 and 1, not {target:g}")
    return target


def as_percent(share: float) -> str:
    return f"{100 * share:.10g}%"
