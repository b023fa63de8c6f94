"""`consonant predict` on one table."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from ..._common.status_line import working
from ...tables import (
    Notes,
    Reader,
    Table,
    check_none_lacking,
    read_pieces,
)
from .._datasets import read_both
from .._event_text import event_of
from .._levels import levels_of
from .._options import Output, Question, Reading, Training
from .._outputs import checked_writer, is_same_file

if TYPE_CHECKING:
    from .._answering import Answerer
    from .._models import SavedModel


def predict_with_model(
    new: Path,
    model: Path,
    trusted: list[str],
    question: Question,
    output: Output,
    reading: Reading,
    notes: Notes,
) -> None:
    levels = levels_of(output, notes)
    write = checked_writer(output, [new, model], notes)

    @cache
    def saved() -> SavedModel:
        from .._models import load_model

        return load_model(model, trusted)

    # The model is loaded only once NEW is within the limits, so that a refusal does not wait.
    rest = read_pieces(new, lambda: saved().schema.expected(), reading, notes)
    first = next(rest)
    check_none_lacking(saved().schema, first)
    answerer = saved().answerer(levels, question, reading)
    saved().note_limits(notes)
    answerer = _with_marks(answerer, first, question)

    from .._streaming import answer_and_report

    answer_and_report(answerer, chain([first], rest), question, notes, output.report, write)


def predict_with_training(
    new: Path,
    train: Path,
    question: Question,
    training: Training,
    output: Output,
    reading: Reading,
    notes: Notes,
) -> None:
    levels = levels_of(output, notes)
    write = checked_writer(output, [new, train], notes)
    if str(new) == str(train) == "-":
        raise ValueError("standard input can be NEW or --train, but not both")
    training = question.picking.suited(training)
    tables = read_both(new, train, training, reading, min(levels), notes)
    data = tables.data
    if tables.has_found_groups:
        _refuse_found_groups(tables.training, question)
    question.check(data.is_classification, training.is_joint)
    event = event_of(question.event_text, data.schema.labels, data.schema, reading)
    reader = Reader(data.schema, reading)
    reader.check(tables.first)  # a fault in NEW should not wait for the training

    from .._answering import Answerer
    from .._learnt_rows import TRAINING_TABLE_AGAIN
    from .._streaming import answer_and_report
    from .._training import suited_to_groups, trained

    is_training_table = is_same_file(new, train)
    if is_training_table:
        notes.add(
            "NEW is the training table, so these answers fit it better than they would new rows;"
            " leave out --train to have each row answered by a model that has not seen it",
            topic=TRAINING_TABLE_AGAIN,
        )
    training = tables.training
    if tables.has_found_groups:
        training = suited_to_groups(data, training, min(levels))
    answerer = Answerer(trained(data, training, notes), reader, levels, event, question.side)
    answerer.totals.tally.new_subjects = tables.too_few_groups
    answerer = _with_marks(answerer, tables.first, question)
    past = None
    if output.report is not None:
        from ..reporting import Past

        past = Past(data, training, is_answered=is_training_table)
    pieces = chain([tables.first], tables.rest)
    answer_and_report(answerer, pieces, question, notes, output.report, write, past)


def _refuse_found_groups(training: Training, question: Question) -> None:
    option = question.picking.option or ("--within" if training.within else None)
    if option is not None:
        raise ValueError(
            f"{option} is proved only for independent rows, but each {training.group!r} has several"
            f" and the new rows are of new ones: give one row for each, or --keep"
            f" {training.group!r} if it is no subject"
        )


def _with_marks(answerer: Answerer, first: Table, question: Question) -> Answerer:
    """Ready to say which rows are selected or flagged, if that is asked."""
    if question.picking.option is None:
        return answerer
    from .._picking import first_reading, marks_of

    with working("Picking rows"):
        tables = first.with_notes(Notes()).whole_file()
        seen = first_reading(answerer, tables, question.picking)
        return replace(answerer, marks=marks_of(answerer, seen, question.picking))
