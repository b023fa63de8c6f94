"""`consonant forecast`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...data import listed
from ...tables import (
    Earlier,
    Notes,
    Schema,
    SeriesTable,
    Table,
    continued_options,
    read_table,
    series_of,
    tidy,
    time_column,
)
from .._event_text import event_of
from .._forecast_options import Forecasting
from .._levels import levels_of
from .._options import Output, Reading
from .._outputs import check_paths, checked_writer, refuse_table_name, write_page
from ._forecast_checks import check_limits, repeats_error, settings_of

if TYPE_CHECKING:
    from ..._common.sides import Side
    from ...forecasting import Forecaster

# The forecaster's findings that an option would change.
_REMEDIES = {
    "taken as unseen": "--gaps zero makes them zeros",
    "stay at 0 or above": "--min -inf lifts that",
    "are whole numbers": "--no-integer lifts that",
}


@dataclass(frozen=True)
class Files:
    """Those that the command reads and writes, besides its `Output`."""

    data: Path | None
    model: Path | None
    save: Path | None
    plot: Path | None


def forecast_table(
    files: Files,
    options: Forecasting,
    event_text: str | None,
    side: Side | None,
    output: Output,
    reading: Reading,
    notes: Notes,
) -> None:
    levels = levels_of(output, notes)
    write = checked_writer(output, [files.data, files.model], notes, files.plot)
    if files.save is not None:  # which may replace the model that it updates
        check_paths([files.save], [files.data, output.out, output.report, files.plot])
        refuse_table_name(files.save)
    if files.model is not None:
        forecaster, schema = _continued(files.model, files.data, options, levels, reading, notes)
    elif files.data is not None:
        forecaster, schema = _fitted(files.data, options, levels, reading, notes)
    else:
        raise ValueError("give DATA, the table of past outcomes, or --model FILE")

    from ...storage import write_model
    from .._forecast_answers import Request, give_forecasts

    for finding in forecaster.describe():
        remedies = [remedy for words, remedy in _REMEDIES.items() if words in finding]
        notes.add(f"{finding} ({remedies[0]})" if remedies else finding)
    event = event_of(event_text, None, schema or Schema([]), reading)
    request = Request(levels, event, event_text, side, write, files.plot)
    give_forecasts(forecaster, request, notes)
    if output.report:
        from ..reporting import forecast_report

        write_page(output.report, forecast_report(forecaster, request, notes))
    # Last, so that a command that fails can be run again without giving the model its rows twice.
    if files.save is not None:
        write_model(forecaster, files.save, schema.to_data() if schema else None)
        notes.add(f"saved {files.save}")


def _fitted(
    path: Path, options: Forecasting, levels: list[float], reading: Reading, notes: Notes
) -> tuple[Forecaster, Schema]:
    if options.target is None:
        raise ValueError("--target COL is needed: the column to forecast")
    if options.horizon is None:
        raise ValueError("--horizon H is needed: how many periods ahead to forecast")
    named = [options.target, *options.series, *filter(None, [options.time])]
    table = read_table(path, named, reading, notes)
    if not len(table):
        raise ValueError(f"{table.name} has no rows to forecast from")
    if len({table.position(name) for name in named}) < len(named):
        raise ValueError("--time, --target and --series must name different columns")
    time = options.time or time_column(table, named, reading)
    time, target, *series = (
        tidy(table.title(name)) for name in (time, options.target, *options.series)
    )
    data = series_of(table, time, target, series, reading)

    from ...forecasting import Forecaster, RepeatedTimes

    settings = settings_of(options, data.y, reading)
    forecaster = Forecaster(options.horizon, alpha=levels).set_params(**settings)
    _check_rows(forecaster, table, data)
    try:
        forecaster.fit(data.columns, time=time, target=target, series=series)
    except RepeatedTimes as error:
        raise repeats_error(error.fault, table, data, forecaster.frequency) from None
    return forecaster, data.schema


def _continued(
    model: Path,
    path: Path | None,
    options: Forecasting,
    levels: list[float],
    reading: Reading,
    notes: Notes,
) -> tuple[Forecaster, Schema | None]:
    """A saved forecaster holds its rows, so it can take other settings as well as new rows."""
    from ...forecasting import RepeatedTimes

    forecaster, schema = _load(model)
    _refuse_other_columns(forecaster, options)
    settings = settings_of(options, forecaster.rows_.y, reading, forecaster.bounds)
    tracked = np.ravel(forecaster.alpha).tolist()
    settings["alpha"] = sorted({*levels, *tracked})
    before = forecaster.get_params() | {"alpha": sorted(tracked)}
    forecaster.set_params(**settings)
    columns = [forecaster.time_, forecaster.target_, *forecaster.series_columns_]
    try:
        if path is not None:
            reading_of_rows = continued_options(reading, schema)
            table = read_table(path, list(map(str, columns)), reading_of_rows, notes)
            time, target, *series = columns
            earlier = Earlier(schema, forecaster.rows_.times, forecaster.series_)
            data = series_of(table, time, target, series, reading_of_rows, earlier)
            _update(forecaster, table, data, notes)
        elif any(before[name] != value for name, value in settings.items()):
            forecaster.update({name: [] for name in columns})
    except RepeatedTimes as error:
        raise ValueError(
            f"{error.fault}: give only rows that {model} has not had, or --repeats sum to add"
            " them up"
        ) from None
    return forecaster, schema


def _load(model: Path) -> tuple[Forecaster, Schema | None]:
    from ...forecasting import Forecaster, ForecastTracker
    from ...outliers import OutlierDetector
    from ...risk import MultiLabelClassifier, ThresholdClassifier
    from ...storage import read_model

    forecaster, stored_schema = read_model(model)
    if isinstance(forecaster, ForecastTracker):
        raise ValueError(f"{model} holds a ForecastTracker, which needs your forecasts in Python")
    if isinstance(forecaster, OutlierDetector | ThresholdClassifier | MultiLabelClassifier):
        raise ValueError(f"{model} holds no forecaster: open it in Python, with consonant.load")
    if not isinstance(forecaster, Forecaster):
        raise ValueError(
            f"{model} holds a predictor, not a forecaster: use it with `consonant predict NEW"
            " --model FILE`, or make a forecaster with `consonant forecast DATA --save FILE`"
        )
    return forecaster, None if stored_schema is None else Schema.from_data(stored_schema)


def _refuse_other_columns(forecaster: Forecaster, options: Forecasting) -> None:
    given_and_saved: dict[str, tuple[Sequence[str | None], list[str]]] = {
        "--time": ([options.time], [forecaster.time_]),
        "--target": ([options.target], [forecaster.target_]),
        "--series": (options.series, forecaster.series_columns_),
    }
    for option, (given, saved) in given_and_saved.items():
        keys = {tidy(name).casefold() for name in given if name is not None}
        if keys and keys != {tidy(name).casefold() for name in saved}:
            raise ValueError(
                f"{option} cannot change in a saved forecaster, which has {listed(saved) or 'none'}"
            )


def _update(forecaster: Forecaster, table: Table, data: SeriesTable, notes: Notes) -> None:
    _check_rows(forecaster, table, data, needs_rows=False)
    n_series = len(forecaster.series_)
    forecaster.update(data.columns)
    notes.add(f"new rows: {data.is_complete.sum():,}")
    notes.count("new series", len(forecaster.series_) - n_series)


def _check_rows(
    forecaster: Forecaster, table: Table, data: SeriesTable, needs_rows: bool = True
) -> None:
    if needs_rows and not data.is_complete.any():
        raise ValueError(f"{table.name} has no row with both a {data.time!r} and a {data.target!r}")
    if forecaster.frequency is not None and not data.times.is_dated:
        raise ValueError(
            f"--frequency needs dates, and {data.time!r} only counts periods; --season sets the"
            " length of their pattern"
        )
    check_limits(forecaster, table, data)
