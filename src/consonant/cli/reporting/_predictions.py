"""The report on the answers for a table of rows."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from ..._common.status_line import working
from ...predictors import Classifier
from ...report import Subject, prediction_page
from ...tables import Notes, Piece, Table, Writer
from .._answering import Answerer
from .._options import Question
from .._outputs import write_page
from .._warnings import noting_warnings
from . import _cautions
from ._digest import Digest
from ._inquiry import Inquiry
from ._no_columns import kept_outcomes
from ._trial import Past


def answer_and_report(
    answerer: Answerer,
    tables: Iterable[Table],
    question: Question,
    notes: Notes,
    report: Path | None,
    write: Writer,
    past: Past | None = None,
) -> None:
    """Answer every piece, and note what holds for them all. Then write the report, if one is asked.

    `write` gets the output as it comes. `past` is for a model that has just been trained.
    """
    digest = None if report is None else digest_for(answerer, past)
    n_answered = 0

    def answered(table: Table) -> Piece:
        nonlocal n_answered
        answers = answerer.answer(table)
        if digest is not None:
            digest.add(answerer, table, answers)
        n_answered += len(table)
        work.description = f"Predicting: {n_answered:,} rows done"
        return answers.piece

    pieces = map(answered, chain.from_iterable(map(answerer.in_pieces, tables)))
    with working("Predicting") as work:
        write(pieces)
    answerer.note(notes)
    if report is not None and digest is not None:
        write_page(report, prediction_report(answerer, digest, question, notes, past))


def digest_for(answerer: Answerer, past: Past | None = None) -> Digest:
    old_labels = None
    if isinstance(answerer.predictor, Classifier):
        old_labels = kept_outcomes(answerer.predictor) if past is None else past.data.y
    return Digest(answerer.reader.schema, old_labels)


@working("Writing the report")
def prediction_report(
    answerer: Answerer,
    digest: Digest,
    question: Question,
    notes: Notes,
    past: Past | None = None,
    are_own_rows: bool = False,
) -> str:
    """With `are_own_rows`, the training rows were answered by models that lacked them."""
    with noting_warnings():  # and dropping them, since they have been noted once
        inquiry = Inquiry(answerer, digest, past, are_own_rows)
        cautions = [
            *_cautions.on_columns(answerer),
            *_cautions.from_notes(notes),
            *_cautions.on_the_promise(answerer, inquiry.guarantee),
        ]
        if inquiry.are_learnt:
            cautions.append("The rows that the model learnt from flatter it: new ones fit worse.")
        subject = Subject(
            answerer.reader.schema.target_names,
            answerer.predictor.outcome_space,
            inquiry.guarantee,
            answerer.levels,
            list(notes),
            cautions,
            question.event_text,
            question.side,
        )
        return prediction_page(subject, inquiry.findings())
