"""Warnings, progress, wrong choices and missing extras."""

from __future__ import annotations

import importlib
import inspect
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from time import monotonic
from types import ModuleType
from typing import TypeVar

T = TypeVar("T")

_QUIET_SECONDS = 1.0  # a bar for anything quicker would only flicker
_bars_running = 0


class ConformalWarning(UserWarning):
    """The answer is valid, but says less than was probably hoped for.

    For example, there are so few calibration rows that every interval is the whole line. Filter it
    as you would any warning, with `warnings.simplefilter`.
    """


def warn(message: str) -> None:
    """Warn, pointing at the first caller outside this package."""
    frame = inspect.currentframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith("consonant."):
        frame = frame.f_back
        level += 1
    warnings.warn(message, ConformalWarning, stacklevel=level)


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
    global _bars_running
    if _bars_running or not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task(description, total=total)
    started = monotonic()
    _bars_running += 1
    try:
        for item in items:
            yield item
            bar.advance(task)
            if monotonic() - started > _QUIET_SECONDS:
                bar.start()
    finally:
        _bars_running -= 1
        if bar.live.is_started:
            bar.stop()
