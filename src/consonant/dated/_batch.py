"""A batch of new rows, with the way in which each is to be answered."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .._common.arrays import Array
from ..data import Times, take_rows
from ..predictors import NewRows
from ._clock import seasons_of
from ._rows import DatedRows


@dataclass(frozen=True, kw_only=True)
class Batch(NewRows):
    """New rows. Their strata wait until it is known which part answers."""

    by: Array | None
    times: Times
    series: Array
    routes: Array

    def split(self) -> list[tuple[str, Array]]:
        """Each route with its rows. A batch of no rows goes to the wrapped predictor."""
        routes = np.unique(self.routes).tolist() or ["within"]
        return [(route, np.flatnonzero(self.routes == route)) for route in routes]

    def dated(self, rows: Array, route: str) -> DatedRows:
        times = self.times.take(rows)
        series = self.series[rows] if route == "backtest" else np.zeros(len(rows), dtype=np.intp)
        return DatedRows(take_rows(self.X, rows), times.values, seasons_of(times), series)
