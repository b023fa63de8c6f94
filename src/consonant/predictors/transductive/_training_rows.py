"""The rows that a transductive predictor ranks among, and its route to their contours."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TypeAlias

from ..base import Examples
from ._refit import Refit
from .engines import Exact, NoEngineError, extended_route

Route: TypeAlias = Exact | Refit


class TrainingRows:
    """Added rows wait until an answer is needed, so that a run of updates costs one.

    No caller can tell when they are taken in, and any number of threads may ask at once.
    """

    def __init__(
        self, rows: Examples, choose: Callable[[Examples], Route], route: Route | None = None
    ) -> None:
        self.n_rows = len(rows)
        self._rows = rows
        self._choose = choose
        self._route = route
        self._waiting: list[Examples] = []
        self._lock = threading.Lock()

    def rows(self) -> Examples:
        """All the rows so far. This trains nothing."""
        with self._lock:
            return Examples.joined([self._rows, *self._waiting])

    def current(self) -> tuple[Examples, Route]:
        with self._lock:
            if self._route is None or self._waiting:
                self._route = self._take_in_waiting_rows()
            return self._rows, self._route

    def route(self) -> Route:
        return self.current()[1]

    def add(self, rows: Examples) -> None:
        """Rows that the learner cannot take are refused now, and nothing changes."""
        route = self._route or self.route()
        if isinstance(route, Exact):
            route.check_rows(rows.X)
        else:
            route.check_rows(rows.X, rows.y)
        with self._lock:
            self._waiting.append(rows)
            self.n_rows += len(rows)

    def _take_in_waiting_rows(self) -> Route:
        every_row = Examples.joined([self._rows, *self._waiting])
        route: Route | None = None
        if isinstance(self._route, Exact):
            added = Examples.joined(self._waiting)
            try:
                route = extended_route(self._route, added.X, added.y, every_row.X)
            except NoEngineError:
                route = None
        route = route or self._choose(every_row)
        self._rows = every_row
        self._waiting = []
        return route
