"""Answering a table a piece at a time. What a report needs is loaded only if one is asked for."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from .._common.status_line import working
from ..tables import Notes, Piece, Table, Writer
from ._answering import Answerer
from ._options import Question
from ._outputs import write_page

if TYPE_CHECKING:
    from .reporting import Past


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
    digest = None
    if report is not None:
        from .reporting import digest_for

        digest = digest_for(answerer, past)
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
        from .reporting import prediction_report

        write_page(report, prediction_report(answerer, digest, question, notes, past))
