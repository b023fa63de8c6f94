"""The report on forecasts."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from ..._common.arrays import Array
from ..._common.sides import Side
from ..._common.status_line import working
from ...forecasting import Forecaster
from ...imprecise import NumberSpace, percent
from ...report import LISTED_ROWS, RowList, Rows, Sizes, Subject, forecast_page
from ...tables import Notes, Piece
from .._event_text import ParsedEvent
from .._forecast_answers import Request
from .._verdicts import rulings
from .._warnings import noting_warnings
from ._cautions import from_notes
from ._keys import sizes_of, stand_out
from ._leaders import largest
from ._naive import naive_sizes

_ALL_LISTED_UP_TO = 36  # three years of months
_MOST_SERIES_LISTED = 12


@working("Writing the report")
def forecast_report(
    forecaster: Forecaster, request: Request, notes: Notes, shows_periods: bool = True
) -> str:
    """Without `shows_periods`, the forecaster's times are not the user's, and get no column."""
    levels = request.levels
    side = request.side
    with noting_warnings():  # and dropping them, since they have been noted once
        rows = _rows(forecaster, levels[0], request.event, side, shows_periods)
        subject = Subject(
            [str(forecaster.target_)],
            _space(rows),
            forecaster.guarantee,
            levels,
            list(notes),
            from_notes(notes),
            request.event_text,
            side,
        )
        sizes = _sizes(forecaster, rows, levels[0], side)
        return forecast_page(subject, forecaster, sizes, list(_lists(rows, forecaster.horizon)))


def _rows(
    forecaster: Forecaster,
    alpha: float,
    event: ParsedEvent | None,
    side: Side | None,
    shows_periods: bool,
) -> Rows:
    frame = forecaster.predict_frame(alpha, event, side)
    n_names = len(forecaster.series_columns_)
    cells = Piece.of_frame(frame.iloc[:, : n_names + shows_periods])
    answers: pd.DataFrame = frame.iloc[:, n_names + 2 :]  # after the time and the horizon
    names = ["prediction", f"low_{percent(alpha)}", f"high_{percent(alpha)}"]
    prediction, low, high = answers[names].to_numpy(float).T
    sizes = sizes_of(prediction, low, high, side)
    rows = Rows(np.arange(len(frame)), cells, prediction, sizes, low, high)
    if event is None:
        return rows
    lower, upper = answers[["lower_probability", "upper_probability"]].to_numpy().T
    probability = answers["probability"].to_numpy()
    return replace(rows, probability=probability, ruling=rulings(lower, upper, alpha))


def _space(rows: Rows) -> NumberSpace:
    """Each series has limits of its own, so this has only what all the answers keep to."""
    values = np.array([rows.prediction, rows.low, rows.high])
    return NumberSpace(is_whole=not np.any(values[np.isfinite(values)] % 1))


def _sizes(forecaster: Forecaster, rows: Rows, alpha: float, side: Side | None) -> Sizes:
    is_bounded = np.isfinite(rows.size)
    n_unbounded = int(np.isinf(rows.size).sum())
    if not is_bounded.any():
        return Sizes(np.nan, None, n_unbounded, rows.size)
    mean = float(rows.size[is_bounded].mean())
    naive = naive_sizes(forecaster, alpha, side).ravel()
    is_compared = is_bounded & ~np.isnan(naive)
    plain = None
    if is_compared.any() and (ours := rows.size[is_compared].sum()):
        # The naive size is known for only some forecasts, whose ratio is carried over to them all.
        plain = float(mean * naive[is_compared].sum() / ours)
    return Sizes(mean, plain, n_unbounded, rows.size)


def _lists(rows: Rows, horizon: int) -> Iterator[RowList]:
    if len(rows) <= _ALL_LISTED_UP_TO:
        yield RowList("all", rows)
        return
    if len(rows) == horizon:
        yield RowList("soonest", rows.take(np.arange(_MOST_SERIES_LISTED)))
    else:
        first: Array = np.arange(0, len(rows), horizon)
        chosen = first[largest(np.abs(rows.prediction[first]), _MOST_SERIES_LISTED)]
        yield RowList("next", rows.take(chosen))
    if rows.probability is not None:
        yield RowList("likeliest", rows.take(largest(rows.probability, LISTED_ROWS)))
    widest = rows.take(largest(rows.size, LISTED_ROWS))
    if stand_out(widest, rows.size.min()):
        yield RowList("widest", widest)
