"""`consonant next`."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from ..._common.arrays import Array
from ..._common.tasks import Task
from ...data import positions
from ...imprecise import Contour, LabelContour, NumericContour, answer_columns, as_event
from ...ranking import VennAbers, pooled
from ...tables import Category, Notes, Table, read_table, tidy, values_of
from .._event_text import ParsedEvent, event_of
from .._levels import levels_of
from .._limits import GivenLimits, note_limits
from .._options import Limits, Output, Reading
from .._outputs import checked_writer, write_page, write_plot
from .._terminal import on_terminal, print_bars
from .._wide_regions import WideRegions


def next_of_column(
    path: Path,
    column: str,
    time: str,
    task: Task | None,
    limit_options: Limits,
    plot: Path | None,
    event_text: str | None,
    output: Output,
    reading: Reading,
    notes: Notes,
) -> None:
    levels = levels_of(output, notes)
    write = checked_writer(output, [path], notes, plot)
    table = read_table(path, [column], reading, notes)
    schema, y, table = values_of(table, column, limit_options.task(task), reading)
    name = schema.target_name or column
    limits = GivenLimits.of(limit_options, schema)
    declared = None
    if schema.labels is None:
        limits.check(y, table.rows, name)
    else:
        declared = _declared_labels(table, name, y)
    event = event_of(event_text, declared or schema.labels, schema, reading)

    named_time = None if time in ("auto", "none") else time
    if schema.labels is not None and named_time is not None:
        raise ValueError(f"--time is for numbers, and {name!r} is read as labels: see --task")
    if schema.labels is None and time != "none":
        from .._forecast_answers import Request, give_forecasts
        from ._next_in_time import forecast_next, moving_timeline, note_unused_order

        if timeline := moving_timeline(table, y, name, named_time, reading):
            forecaster = forecast_next(timeline, name, levels, limits, notes)
            request = Request(levels, event, event_text, None, write, plot)
            give_forecasts(forecaster, request, notes, shows_periods=False)
            if output.report:
                from ..reporting import forecast_report

                page = forecast_report(forecaster, request, notes, shows_periods=False)
                write_page(output.report, page)
            return
        if named_time is not None:
            notes.add(f"{name!r} shows no sign of moving with {time!r}, so its order is not used")
        else:
            note_unused_order(table, y, name, reading, notes)

    from .._answering import piece_of

    contour, prediction = (
        _next_number(y, limits) if schema.labels is None else _next_label(y, declared)
    )
    note_limits(contour.outcome_space, notes)
    regions = {level: contour.region(level) for level in levels}
    probability = None if event is None else _probability(contour, y, limits, event)
    columns = answer_columns(contour, prediction, regions, event, probability)
    answers = piece_of(columns, contour.outcome_space, is_alike=True)
    wide = WideRegions()
    wide.observe(contour, regions, categories=None)
    wide.note(notes, predictor=None, has_labels=schema.labels is not None)
    if plot is not None:
        write_plot(plot, contour, name, alpha=levels[0])
    if on_terminal(output.out):
        print_bars(contour, y, min(levels))
    write([answers])

    if output.report:
        from ..reporting import next_value_report

        page = next_value_report(name, y, contour, columns, levels, event_text, notes)
        write_page(output.report, page)


def _next_number(y: Array, limits: GivenLimits) -> tuple[Contour, Array]:
    from ...nonconformity import MeanDistance
    from ...predictors import transduce

    contour = transduce(
        y, MeanDistance(), consonance="anchor", bounds=limits.bounds, integer=limits.integer
    )
    assert isinstance(contour, NumericContour)
    return contour, np.atleast_1d(contour.best)


def _next_label(y: Array, declared: list[Category] | None) -> tuple[Contour, Array]:
    from ...nonconformity import InverseFrequency
    from ...predictors import transduce

    contour = transduce(y, InverseFrequency(), declared)
    assert isinstance(contour, LabelContour)
    labels, counts = np.unique(y, return_counts=True)
    commonest = labels[[counts.argmax()]]
    return contour.anchored(commonest), commonest


def _probability(contour: Contour, y: Array, limits: GivenLimits, event: ParsedEvent) -> Array:
    """With no features, every past value has the same prediction, and all of them calibrate."""
    from ...predictors import InductiveRegressor

    alike = np.zeros(len(y))
    if isinstance(contour, LabelContour):
        is_hit = as_event(event).on_labels(contour.labels)[0, positions(contour.labels, y)]
        p0, p1 = VennAbers.build(pooled(alike, is_hit)).pair(alike[:1])
        return np.asarray((p0 + p1) / 2)
    model = InductiveRegressor("precomputed", bounds=limits.bounds, integer=limits.integer)
    return model.calibrate(alike, y).event_probability(alike[:1], event)


def _declared_labels(table: Table, name: str, y: Array) -> list[Category] | None:
    """Those that an Orange or ARFF header lists, which are then the only ones possible."""
    texts = [tidy(text) for text in table.declaration(name).categories]
    seen = {str(label) for label in y.tolist()}
    if not texts or not seen <= set(texts):
        return None
    if y.dtype.kind != "i":
        return list(texts)
    return [int(text) for text in texts] if all(map(_is_integer, texts)) else None


def _is_integer(text: str) -> bool:
    return text.removeprefix("-").isdecimal()
