"""The line on a terminal that says what is being worked on.

A thread draws it, so that it moves during one long fit too. The outermost piece of work owns the
line, and clears it on leaving, however that comes about.
"""

from __future__ import annotations

import multiprocessing
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from time import monotonic
from typing import TYPE_CHECKING, ClassVar

if TYPE_CHECKING:
    from rich.table import Table

_QUIET_SECONDS = 1.0  # a line for anything quicker would only flicker
_SECONDS_PER_FRAME = 0.1
_BAR_WIDTH = 20  # characters
_NARROWEST_WITH_A_BAR = 64


@dataclass(eq=False)
class Work:
    """Something under way. With a `total`, it gets a bar."""

    description: str
    total: int | None = None
    n_done: int = 0


class _StatusLine:
    """The line, with the thread that draws it."""

    current: ClassVar[_StatusLine | None] = None

    def __init__(self, outermost: Work) -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner

        self.works = [outermost]
        self._started = monotonic()
        self.drawing = threading.RLock()
        self._spinner = Spinner("line", style="progress.spinner")
        # While it shows, `Live` puts whatever else goes to standard error above it.
        self._live = Live(
            console=Console(file=sys.stderr, soft_wrap=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
        )
        self._has_ended = threading.Event()

    def start(self) -> None:
        if self._live.console.is_interactive:  # and so can take a line back
            threading.Thread(target=self._keep_drawing, daemon=True).start()

    def clear(self) -> None:
        with self.drawing:
            self._live.stop()

    def end(self) -> None:
        self._has_ended.set()
        self.clear()

    def _keep_drawing(self) -> None:
        self._has_ended.wait(_QUIET_SECONDS)
        while True:
            with self.drawing:
                if self._has_ended.is_set():
                    return
                self._draw()
            self._has_ended.wait(_SECONDS_PER_FRAME)

    def _draw(self) -> None:
        if not self._live.is_started:
            self._live.start()
            # `Live` hides the cursor, and a process that is suspended or killed would leave it so.
            self._live.console.show_cursor()
        self._live.update(self._frame(), refresh=True)

    def _frame(self) -> Table:
        """The outermost work that can be counted, or else the innermost; and the time so far."""
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        works = self.works.copy()
        shown = next((work for work in works if work.total is not None), works[-1])
        elapsed = timedelta(seconds=int(monotonic() - self._started))
        count: list[ProgressBar | Text] = []
        if shown.total is not None:
            if self._live.console.width >= _NARROWEST_WITH_A_BAR:
                count.append(ProgressBar(shown.total, shown.n_done, width=_BAR_WIDTH))
            count.append(Text(f"{shown.n_done:,} of {shown.total:,}"))
        row = Table.grid(padding=(0, 1))
        row.add_row(self._spinner, Text(shown.description), *count, Text(str(elapsed)))
        for column in row.columns:
            column.no_wrap = True
        return row


@contextmanager
def working(description: str, total: int | None = None) -> Iterator[Work]:
    """Name the work in this block, or in the function that this decorates.

    It shows only if standard error is a terminal, and once the outermost work has run a second.
    """
    work = Work(description, total)
    if line := _StatusLine.current:
        line.works.append(work)
        try:
            yield work
        finally:
            line.works.remove(work)
    elif _may_draw():
        line = _StatusLine(work)
        try:
            _StatusLine.current = line
            line.start()
            yield work
        finally:
            _StatusLine.current = None
            line.end()
    else:
        yield work


@contextmanager
def status_hidden() -> Iterator[None]:
    """Keep the line off the terminal, which this block uses itself."""
    line = _StatusLine.current
    if line is None:
        yield
        return
    with line.drawing:
        line.clear()
        yield


def _may_draw() -> bool:
    """A worker process shares its parent's terminal, and would draw over its line."""
    is_worker = multiprocessing.current_process().name != "MainProcess"
    return sys.stderr is not None and sys.stderr.isatty() and not is_worker
