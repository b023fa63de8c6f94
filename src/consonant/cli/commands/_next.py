"""`consonant next`."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from ..._common.arrays import Array
from ..._common.tasks import Task
from ...imprecise import Contour, answer_columns
from ...tables import Notes, Piece, read_table, values_of
from .._event_text import event_of
from .._levels import levels_of
from .._options import Output, Reading
from .._outputs import checked_writer, write_page, write_plot
from .._terminal import on_terminal, print_bars
from .._warnings import noting_warnings


def next_of_column(
    path: Path,
    column: str,
    time: str,
    task: Task | None,
    plot: Path | None,
    event_text: str | None,
    output: Output,
    reading: Reading,
    notes: Notes,
) -> None:
    levels = levels_of(output, notes)
    write = checked_writer(output, [path], notes, plot)
    table = read_table(path, [column], reading, notes)
    schema, y, table = values_of(table, column, task, reading)
    name = schema.target_name or column
    event = event_of(event_text, schema.labels, schema, reading)

    named_time = None if time in ("auto", "none") else time
    if schema.labels is not None and named_time is not None:
        raise ValueError(f"--time is for numbers, and {name!r} is read as labels: see --task")
    if schema.labels is None and time != "none":
        from .._forecast_answers import Request, give_forecasts
        from ._next_in_time import forecast_next, moving_timeline, note_unused_order

        if timeline := moving_timeline(table, y, name, named_time, reading):
            forecaster = forecast_next(timeline, name, levels, notes)
            request = Request(levels, event, event_text, None, write, plot, output.report)
            give_forecasts(forecaster, request, notes, shows_periods=False)
            return
        if named_time is not None:
            notes.add(f"{name!r} shows no sign of moving with {time!r}, so its order is not used")
        else:
            note_unused_order(table, y, name, reading, notes)

    contour, prediction = _next_number(y) if schema.labels is None else _next_label(y)
    regions = {level: contour.region(level) for level in levels}
    answers = Piece.of_answers(answer_columns(contour, prediction, regions, event))
    if plot is not None:
        write_plot(plot, contour, name, alpha=levels[0])
    if on_terminal(output.out):
        print_bars(contour, y)
    write([answers])

    if output.report:
        from ...predictors import Guarantee
        from ...report import Subject, next_value_page

        subject = Subject(name, Guarantee(), levels, list(notes))
        with noting_warnings():  # and dropping them, since the page has levels of its own
            page = next_value_page(subject, answers, contour, len(y), event=event_text)
        write_page(output.report, page)


def _next_number(y: Array) -> tuple[Contour, Array]:
    from ...nonconformity import MeanDistance
    from ...predictors import transduce

    return transduce(y, MeanDistance()), y.mean(keepdims=True)


def _next_label(y: Array) -> tuple[Contour, Array]:
    from ...nonconformity import InverseFrequency
    from ...predictors import transduce

    labels, counts = np.unique(y, return_counts=True)
    return transduce(y, InverseFrequency()), labels[[counts.argmax()]]
