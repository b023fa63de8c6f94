"""The commands and their help. Each loads its work only when it runs, and returns its notes."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from .. import __version__
from .._common.status_line import working
from .._common.tasks import Task
from ..tables import Notes
from ._forecast_options import Forecasting
from ._interrupts import naming_unwritten
from ._main import BROKEN_PROMISE, FAILING_AT_THE_END, Alarm
from ._options import (
    Event,
    Limits,
    Names,
    OneSide,
    Output,
    Picking,
    Question,
    Reading,
    Source,
    Training,
)
from ._outlier_options import Screening
from ._warnings import noting_warnings

app = App(
    name="consonant",
    version=__version__,
    help="""Predictions from a table, with a promise about how often they miss.

    Example: `consonant predict new.csv --train past.csv --target price`
    """,
    suppress_keyboard_interrupt=False,
)
app.register_install_completion_command()

_READING = Reading()
_TRAINING = Training()
_LIMITS = Limits()
_OUTPUT = Output()
_PICKING = Picking()
_FORECASTING = Forecasting()
_SCREENING = Screening()
_FOLDS = 5


@contextmanager
def _running(out: Path | None, *other_outputs: Path | None) -> Iterator[Notes]:
    """What every command works within. Gives its notes."""
    with naming_unwritten(out, *other_outputs), noting_warnings() as notes, working("Working"):
        yield notes


@app.command
def predict(
    new: Source,
    /,
    *,
    train: Annotated[Path | None, Parameter(allow_leading_hyphen=True)] = None,
    model: Path | None = None,
    trust: Names | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    event: Event = None,
    side: OneSide = None,
    picking: Picking = _PICKING,
    training: Training = _TRAINING,
    output: Output = _OUTPUT,
    reading: Reading = _READING,
) -> Notes:
    """Give each row of NEW a prediction, and an interval or a set of labels.

    Examples:

    - `consonant predict new.csv --train past.csv --target price --event "> 300000"`
    - `consonant predict loans.csv --target default --event Yes --out risks.xlsx`
    - `consonant predict new.csv --train past.csv --target sold --event Yes --select 0.1`
    - `consonant predict new.csv --train past.csv --target demand --side upper`
    - `consonant predict new.csv --train past.csv --target price --estimate quote`
    - `consonant predict new.xlsx --model price.model --alpha 0.05 --out answers.xlsx`
    - `consonant predict parts/ --model price.model --workers 4 --out answers/`

    Parameters
    ----------
    new
        A CSV, TSV, Excel, Parquet, Orange or ARFF file, "-" for standard input, or a folder of
        Parquet files.
    train
        The table to learn from. With --target alone it is NEW itself, and each row is answered by
        a model of the other rows.
    model
        A file from `consonant fit`, in place of --train.
    trust
        A type in the model file that you trust. May be repeated.
    workers
        For a folder: the number of local Dask workers.
    scheduler
        For a folder: the address of a Dask cluster that is already running.
    """
    is_alone = train is None and model is None and bool(training.target) and not new.is_dir()
    if (train is None) == (model is None) and not is_alone:
        raise ValueError("give either --train DATA with --target COL, or --model FILE")
    if model is not None:
        _refuse_training_options(training)
    trusted = trust or []
    question = Question(event, side, picking)
    with _running(output.out, output.report) as notes:
        if new.is_dir() or workers is not None or scheduler is not None:
            from .commands._predict_folder import predict_folder

            predict_folder(
                new, model, trusted, workers, scheduler, question, output, reading, notes
            )
        elif model is not None:
            from .commands._predict import predict_with_model

            predict_with_model(new, model, trusted, question, output, reading, notes)
        elif train is not None:
            from .commands._predict import predict_with_training

            predict_with_training(new, train, question, training, output, reading, notes)
        else:
            from .commands._predict_own_rows import predict_own_rows

            predict_own_rows(new, question, training, output, reading, notes)
    return notes


def _refuse_training_options(training: Training) -> None:
    given = vars(training) | vars(training.limits)
    for name, default in (vars(_LIMITS) | vars(_TRAINING)).items():
        if given[name] != default:
            raise ValueError(f"--{name} is for training, and a --model is trained already")


@app.command
def fit(
    data: Source, /, *, out: Path, training: Training = _TRAINING, reading: Reading = _READING
) -> Notes:
    """Learn from DATA, and save the model for `predict --model`.

    Example: `consonant fit past.csv --target price --out price.model`

    Parameters
    ----------
    data
        A CSV, TSV, Excel, Parquet, Orange or ARFF file, or "-" for standard input.
    out
        The model file to write.
    """
    with _running(out) as notes:
        from .commands._fit import fit_table

        fit_table(data, out, training, reading, notes)
    return notes


@app.command
def evaluate(
    data: Source,
    /,
    *,
    folds: int = _FOLDS,
    model: Path | None = None,
    trust: Names | None = None,
    training: Training = _TRAINING,
    output: Output = _OUTPUT,
    reading: Reading = _READING,
) -> Notes | Alarm:
    """Measure how often the answers hold the truth, on held-out rows or for a saved model.

    With --model, the exit status is 3 if the promise is broken, and 4 if only the last rows fail.

    Examples:

    - `consonant evaluate past.csv --target price --alpha 0.1 --alpha 0.05`
    - `consonant evaluate sold_in_june.csv --model price.model --report june.html`

    Parameters
    ----------
    data
        A CSV, TSV, Excel, Parquet, Orange or ARFF file, or "-" for standard input.
    folds
        The number of cross-validation folds.
    model
        A file from `consonant fit`, to judge on DATA. Nothing is trained. If it was fitted in
        Python, --target names the column of outcomes.
    trust
        A type in the model file that you trust. May be repeated.
    """
    if model is not None:
        return _evaluate_model(data, model, trust or [], folds, training, output, reading)
    with _running(output.out, output.report) as notes:
        from .commands._evaluate import evaluate_table

        evaluate_table(data, folds, training, output, reading, notes)
    return notes


def _evaluate_model(
    data: Path,
    model: Path,
    trusted: list[str],
    folds: int,
    training: Training,
    output: Output,
    reading: Reading,
) -> Notes | Alarm:
    if folds != _FOLDS:
        raise ValueError("--folds is for training, and a --model is trained already")
    _refuse_training_options(replace(training, target=[], group=None))
    with _running(output.out, output.report) as notes:
        from .commands._evaluate_model import evaluate_model

        verdict = evaluate_model(
            data, model, trusted, training.target, training.group, output, reading, notes
        )
    if verdict.is_broken:
        return Alarm(notes, BROKEN_PROMISE)
    if any(line.is_of_last_rows for line in verdict.shortfalls):
        return Alarm(notes, FAILING_AT_THE_END)
    return notes


@app.command
def forecast(
    data: Annotated[Path | None, Parameter(allow_leading_hyphen=True)] = None,
    /,
    *,
    model: Path | None = None,
    save: Path | None = None,
    forecasting: Forecasting = _FORECASTING,
    side: OneSide = None,
    plot: Annotated[Path | None, Parameter(group="Answers")] = None,
    event: Event = None,
    output: Output = _OUTPUT,
    reading: Reading = _READING,
) -> Notes:
    """Forecast the coming periods of one series or many, with intervals and a backtest.

    Examples:

    - `consonant forecast sales.csv --target units --series shop --horizon 12 --plot sales.png`
    - `consonant forecast january.csv --model sales.model --save sales.model`

    Parameters
    ----------
    data
        A CSV, TSV, Excel, Parquet, Orange or ARFF file, or "-" for standard input, with a row for
        each series and period. With --model, only the new rows.
    model
        A file from --save, to go on from.
    save
        Write the forecaster to this file, which may be that of --model.
    plot
        Draw the history and the forecasts in a .png, .svg or .pdf file.
    """
    with _running(output.out, output.report, plot, save) as notes:
        from .commands._forecast import Files, forecast_table

        files = Files(data, model, save, plot)
        forecast_table(files, forecasting, event, side, output, reading, notes)
    return notes


@app.command
def outliers(
    new: Source,
    /,
    *,
    train: Source,
    out: Path | None = None,
    screening: Screening = _SCREENING,
    reading: Reading = _READING,
) -> Notes:
    """Find the rows of NEW that are unlike the usual ones, and name their strange columns.

    Example: `consonant outliers today.csv --train past.csv --out checked.xlsx`

    Parameters
    ----------
    new
        A CSV, TSV, Excel, Parquet, Orange or ARFF file, or "-" for standard input.
    train
        A table of usual rows. The more it has, the fewer outliers it takes to flag them.
    out
        Write a .csv, .tsv, .xlsx, .parquet or .jsonl file in place of standard output.
    """
    with _running(out) as notes:
        from .commands._outliers import find_outliers

        find_outliers(new, train, out, screening, reading, notes)
    return notes


@app.command(name="next")
def next_value(
    data: Source,
    /,
    *,
    column: str,
    time: str = "auto",
    task: Task | None = None,
    plot: Path | None = None,
    limits: Limits = _LIMITS,
    event: Event = None,
    output: Output = _OUTPUT,
    reading: Reading = _READING,
) -> Notes:
    """Say how plausible each next value of a column is, from its past values alone.

    A number that trends, is seasonal or wanders along the table's dates gets a one-step forecast.

    Example: `consonant next readings.csv --column glucose --event "> 7" --plot glucose.png`

    Parameters
    ----------
    data
        A CSV, TSV, Excel, Parquet, Orange or ARFF file, or "-" for standard input.
    column
        The column of past values.
    time
        The column that puts them in order. "auto" takes any column of dates along which they move,
        and "none" turns this off.
    task
        Whether they are labels or numbers; inferred by default.
    plot
        Draw the contour, or the forecast, in a .png, .svg or .pdf file.
    """
    with _running(output.out, output.report, plot) as notes:
        from .commands._next import next_of_column

        next_of_column(data, column, time, task, limits, plot, event, output, reading, notes)
    return notes
