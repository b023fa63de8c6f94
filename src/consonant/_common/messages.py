"""Warnings, progress, wrong choices and missing extras."""

from __future__ import annotations

import importlib
import inspect
import warnings
from collections.abc import Iterable, Iterator, Sequence
from types import ModuleType
from typing import TypeVar

from .status_line import working

T = TypeVar("T")


class ConformalWarning(UserWarning):
    """The answer is valid, but says less than was probably hoped for.

    For example, there are so few calibration rows that every interval is the whole line. Filter it
    as you would any warning, with `warnings.simplefilter`.
    """


class UnlikeRowsWarning(ConformalWarning):
    """The new rows are plainly unlike those that the model learnt from, so its promise may fail.

    The model's ``check_columns(X)`` gives the findings as objects. To silence this warning alone,
    use ``warnings.simplefilter("ignore", cn.UnlikeRowsWarning)``.
    """


def warn(message: str, category: type[ConformalWarning] = ConformalWarning) -> None:
    """Warn, pointing at the first caller outside this package."""
    frame = inspect.currentframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith("consonant."):
        frame = frame.f_back
        level += 1
    warnings.warn(message, category, stacklevel=level)


def as_percent(share: float) -> str:
    """With all the digits of a level that the user gave: 0.1 is 10%, and 0.999 is 99.9%."""
    return f"{100 * share:.10g}%"


def check_choice(name: str, value: object, allowed: Sequence[str]) -> None:
    if value not in allowed:
        raise ValueError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")


def require(module: str, extra: str) -> ModuleType:
    """Import a module that comes with an extra."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ModuleNotFoundError(
            f"this needs {module}, which comes with the {extra} extra: "
            f'run pip install ".[{extra}]" in your copy of consonant'
        ) from error


def progress(items: Iterable[T], total: int | None, description: str) -> Iterator[T]:
    """Yield the items. On a terminal, the outermost loop shows a bar once it has run a second."""
    if total == 0:  # as is usual in some calls that take microseconds
        yield from items
        return
    with working(description, total) as work:
        for item in items:
            yield item
            work.n_done += 1
