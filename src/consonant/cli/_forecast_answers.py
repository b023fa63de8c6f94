"""A fitted forecaster's answers: the table, the notes and the picture."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from .._common.sides import Side
from ..forecasting import Forecaster, recent_failure
from ..imprecise import NumberSpace, percent
from ..tables import Notes, Piece, Writer, shown_width
from ._answer_notes import FROM_INTERVALS
from ._event_text import ParsedEvent
from ._outputs import write_plot

_MOST_LISTED_HORIZONS = 14
_BANDS_OF_HORIZONS = 8  # for more than that
_EXACT_INTEGERS = 2**53


@dataclass(frozen=True)
class Request:
    """What the user wants to know, and where it goes."""

    levels: list[float]
    event: ParsedEvent | None
    event_text: str | None
    side: Side | None
    write: Writer
    plot: Path | None


def give_forecasts(
    forecaster: Forecaster, request: Request, notes: Notes, shows_periods: bool = True
) -> None:
    """Without `shows_periods`, the time and the horizon get no columns."""
    if 0 in request.levels:
        raise ValueError("no forecast covers 100%: give a higher --alpha or a lower --confidence")
    frame = forecaster.predict_frame(request.levels, request.event, request.side)
    answers = _as_piece(frame, forecaster, shows_periods)
    notes.add(forecaster.guarantee.at(request.levels[0]))
    _note_backtest(forecaster, request, notes)
    if request.event is not None:
        notes.add(f"probability {FROM_INTERVALS}")
    if request.plot is not None:
        write_plot(request.plot, forecaster, alpha=request.levels, side=request.side)
    request.write([answers])


def _as_piece(frame: pd.DataFrame, forecaster: Forecaster, shows_periods: bool) -> Piece:
    """The series and the time are written as the user's own cells are."""
    piece = Piece.of_frame(frame)
    header = list(map(str, piece.header))
    n_series_columns = len(forecaster.series_columns_)
    first_answer = n_series_columns + 2  # after the time and the horizon
    is_from_text = forecaster.calendar_.form == "text"
    names = piece.columns[:n_series_columns]
    if is_from_text:
        names = [column.astype(object).fillna("").map(str) for column in names]
    periods = piece.columns[n_series_columns:first_answer]
    answers = [
        column if name.endswith("probability") else _without_decimals(column)
        for name, column in zip(header[first_answer:], piece.columns[first_answer:], strict=True)
    ]
    piece = Piece(header, [*names, *periods, *answers], n_series_columns + 1, is_from_text)
    given = NumberSpace.of(forecaster.bounds, forecaster.integer)
    piece = replace(piece, limits=(given.low, given.high))  # a learnt one is 0, which is round
    if shows_periods:
        return piece
    del header[n_series_columns:first_answer]
    return replace(piece, header=header, columns=[*names, *answers], n_inputs=n_series_columns)


def _without_decimals(column: pd.Series) -> pd.Series:
    """Whole numbers become integers, even beside an infinite end or another series' fractions."""
    values = column.to_numpy(float)
    is_whole = (np.abs(values) < _EXACT_INTEGERS) & (values == np.rint(values))
    if is_whole.all():
        return column.astype(np.int64)
    if not is_whole.any():
        return column
    cells = values.astype(object)
    cells[is_whole] = values[is_whole].astype(np.int64).tolist()
    return pd.Series(cells, dtype=object)


def _note_backtest(forecaster: Forecaster, request: Request, notes: Notes) -> None:
    for level in request.levels:
        backtest = forecaster.backtest(level, request.side)
        backtest = backtest[backtest["forecasts"] > 0]
        if backtest.empty:
            notes.add("backtest: the series are too short for any past forecast to be checked")
            return
        what = f"{request.side} bounds" if request.side else "intervals"
        notes.add(f"backtest: the {percent(level)}% {what} covered {_coverage(backtest)}")
        notes.add(f"backtest: {_errors(backtest, forecaster.season_)}")
        if failure := recent_failure(forecaster, level, request.side):
            notes.add(f"warning: at {percent(level)}%, {failure}: the series may have changed")


def _coverage(backtest: pd.DataFrame) -> str:
    """At each horizon; or if there are many, the range within each band of them."""
    overall = np.average(backtest["coverage"], weights=backtest["forecasts"])
    text = f"{overall:.1%} of {backtest['forecasts'].sum():,} past outcomes"
    if len(backtest) == 1:
        return text
    n_bands = len(backtest) if len(backtest) <= _MOST_LISTED_HORIZONS else _BANDS_OF_HORIZONS
    bands = []
    for rows in np.array_split(np.arange(len(backtest)), n_bands):
        band = backtest.iloc[rows]
        bands.append(f"{_span(band['horizon'])}: {_span(100 * band['coverage'])}%")
    return f"{text}; by horizon, {', '.join(bands)}"


def _span(values: pd.Series) -> str:
    return "-".join(dict.fromkeys([f"{values.min():.0f}", f"{values.max():.0f}"]))


def _errors(backtest: pd.DataFrame, season: int) -> str:
    errors = backtest[["mean_abs_error", "naive_abs_error"]]
    ours, naive = np.average(errors, axis=0, weights=backtest["forecasts"]).tolist()
    rival = "seasonal naive" if season > 1 else "naive"
    text = (
        f"the mean error was {shown_width(ours)}, and the {rival} forecast's {shown_width(naive)}"
    )
    return f"{text} (a ratio of {ours / naive:.2f})" if naive else text
