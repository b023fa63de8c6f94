"""`consonant predict` on one table."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from ..._common.arrays import per_row
from ..._common.status_line import working
from ...tables import (
    Dataset,
    Notes,
    Piece,
    Reader,
    Table,
    Writer,
    check_none_lacking,
    read_pieces,
)
from .._datasets import read_both
from .._event_text import event_of
from .._levels import levels_of
from .._options import Output, Question, Reading, Training
from .._outputs import checked_writer, is_same_file, write_page
from .._verdicts import with_verdicts
from .._warnings import noting_warnings

if TYPE_CHECKING:
    from ...evaluation import Evaluation
    from .._answering import Answerer, Answers
    from .._models import SavedModel

REPORTED_ROWS = 2000  # enough to show the sizes of regions, and their coverage to about 1%
_REPORT_FOLDS = 5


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

    opening = _answer_all(answerer, chain([first], rest), write, notes)
    if output.report:
        with noting_warnings():  # and dropping them, since they have been noted once
            evaluation = _measured_on_new_rows(opening, levels)
            page = _page(answerer, opening, question, notes, evaluation, is_held_out=False)
        write_page(output.report, page)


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
    if is_same_file(new, train):
        notes.add(
            "NEW is the training table, so these answers fit it better than they would new rows;"
            " leave out --train to have each row answered by a model that has not seen it"
        )
    tables = read_both(new, train, training, reading, min(levels), notes)
    data = tables.data
    if tables.has_found_groups:
        _refuse_found_groups(tables.training, question)
    question.check(data.is_classification, training.is_joint)
    event = event_of(question.event_text, data.schema.labels, data.schema, reading)
    reader = Reader(data.schema, reading)
    reader.check(tables.first)  # a fault in NEW should not wait for the training

    from .._answering import Answerer
    from .._training import suited_to_groups, trained

    training = tables.training
    if tables.has_found_groups:
        training = suited_to_groups(data, training, min(levels))
    answerer = Answerer(trained(data, training, notes), reader, levels, event, question.side)
    answerer.totals.tally.new_subjects = tables.too_few_groups
    answerer = _with_marks(answerer, tables.first, question)
    opening = _answer_all(answerer, chain([tables.first], tables.rest), write, notes)
    if output.report:
        report_with_training(output.report, answerer, opening, question, data, training, notes)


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


def report_with_training(
    path: Path,
    answerer: Answerer,
    opening: Answers,
    question: Question,
    data: Dataset,
    training: Training,
    notes: Notes,
) -> None:
    with noting_warnings() as repeated:
        evaluation = None
        if question.side is None:
            evaluation = _measured_on_training_rows(data, training, answerer, repeated)
        # With one side, or too few dates to hold some out, only new rows can be measured.
        is_held_out = evaluation is not None
        evaluation = evaluation or _measured_on_new_rows(opening, answerer.levels)
        page = _page(answerer, opening, question, notes, evaluation, is_held_out)
    write_page(path, page)


def _answer_all(
    answerer: Answerer, tables: Iterator[Table], write: Writer, notes: Notes
) -> Answers:
    """Write the answers as they come. Gives those of the first rows, for a report."""
    kept: list[Answers] = []
    n_answered = 0

    def answered(table: Table) -> Piece:
        nonlocal n_answered
        answers = answerer.answer(table)
        if not kept:
            kept.append(answers.head(REPORTED_ROWS))
        n_answered += len(table)
        work.description = f"Predicting: {n_answered:,} rows done"
        return answers.piece

    pieces = chain.from_iterable(map(answerer.in_pieces, tables))
    with working("Predicting") as work:
        write(map(answered, pieces))
    answerer.note(notes)
    return kept[0]


@working("Writing the report")
def _page(
    answerer: Answerer,
    answers: Answers,
    question: Question,
    notes: Notes,
    evaluation: Evaluation | None,
    is_held_out: bool,
) -> str:
    from ...report import Subject, prediction_page

    subject = Subject(
        ", ".join(answerer.reader.schema.target_names) or "the outcome",
        answerer.totals.tally.guarantee(answerer.predictor),
        answerer.levels,
        list(notes),
    )
    return prediction_page(
        subject,
        with_verdicts(answers.piece, answerer.levels),
        answers.contour,
        answers.row_numbers,
        event=question.event_text,
        side=question.side,
        evaluation=evaluation,
        is_held_out=is_held_out,
    )


def _measured_on_training_rows(
    data: Dataset, training: Training, answerer: Answerer, notes: Notes
) -> Evaluation | None:
    """In time order if some new row was later, since shuffled folds would flatter it."""
    from ...report import CURVE_LEVELS
    from .._training import evaluated, evaluated_in_time_order

    levels = [*answerer.levels, *CURVE_LEVELS]
    if set(answerer.totals.tally.routes) - {"within"}:
        return evaluated_in_time_order(data, training, levels, notes)
    n_folds = min(_REPORT_FOLDS, data.n_independent)
    return evaluated(data, training, n_folds, levels, notes)


def _measured_on_new_rows(answers: Answers, levels: list[float]) -> Evaluation | None:
    """None if no outcome is known."""
    from ...evaluation import measure
    from ...report import CURVE_LEVELS
    from .._answering import rows_with_outcomes

    if answers.y is None:
        return None
    known = rows_with_outcomes(answers.y)
    if not len(known):
        return None
    return measure(
        answers.contour[known],
        answers.y[known].tolist(),
        [*levels, *CURVE_LEVELS],
        prediction=answers.prediction[known],
        categories=per_row(answers.by, known),
    )
