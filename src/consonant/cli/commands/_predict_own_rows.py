"""`consonant predict` on one table alone, whose rows are answered by models that lack them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..._common.arrays import Array, per_row
from ..._common.messages import progress
from ...data import as_labels, distinct, group_codes, take_rows
from ...tables import Dataset, Notes, Piece, Reader, Table, read_training_table
from .._datasets import checked_dataset
from .._event_text import event_of
from .._levels import levels_of
from .._options import Output, Question, Reading, Training
from .._outputs import checked_writer, write_page

if TYPE_CHECKING:
    from ...predictors import Predictor
    from .._answering import Answerer
    from ..reporting import Digest

_N_FOLDS = 5


@dataclass
class _Answered:
    """The output so far, and what a report keeps of it."""

    digest: Digest | None
    pieces: list[Piece] = field(default_factory=list)
    row_numbers: list[Array] = field(default_factory=list)

    def add(self, answerer: Answerer, table: Table) -> None:
        for part in answerer.in_pieces(table):
            answers = answerer.answer(part)
            self.pieces.append(answers.piece)
            self.row_numbers.append(answers.row_numbers)
            if self.digest is not None:
                self.digest.add(answerer, part, answers)


def predict_own_rows(
    path: Path,
    question: Question,
    training: Training,
    output: Output,
    reading: Reading,
    notes: Notes,
) -> None:
    if question.picking.option is not None:
        raise ValueError(
            f"{question.picking.option} needs rows that one model has never seen, and a table's own"
            " rows get five models: give the rows to pick from as NEW, and the others as --train"
        )
    levels = levels_of(output, notes)
    write = checked_writer(output, [path], notes)
    table = read_training_table(path, training.roles(), reading, notes)
    data = checked_dataset(table, training, reading)
    question.check(data.is_classification, training.is_joint)
    event = event_of(question.event_text, data.schema.labels, data.schema, reading)

    from ...data import draw_folds
    from .._answering import Answerer, Totals
    from .._training import trained
    from ..reporting import Digest, Past, prediction_report

    groups = group_codes(data.groups, len(data.y))
    n_folds = min(_N_FOLDS, data.n_independent)
    folds = draw_folds(n_folds, data.X, data.y, groups, stratify=False, random_state=training.seed)
    notes.add(
        f"each row with a known outcome is answered by a model of the other {n_folds - 1} of"
        f" {n_folds} parts of the table"
    )
    reader = Reader(data.schema, reading)
    totals = Totals()
    past = Past(data, training)
    labels = data.y if data.is_classification else None
    answered = _Answered(Digest(data.schema, labels) if output.report else None)
    for fold in progress(folds, n_folds, "Predicting"):
        predictor = _trained_on(fold.train, data, training, notes)
        answerer = Answerer(predictor, reader, levels, event, question.side, totals)
        held = table.where(np.isin(table.rows, data.rows[fold.held]))
        answered.add(answerer, held.with_notes(notes))
    is_unknown = ~np.isin(table.rows, data.rows)
    if is_unknown.any():
        totals.checks_columns = True  # only these rows are new
        answerer = replace(answerer, predictor=trained(data, training, notes))
        answered.add(answerer, table.where(is_unknown))
        notes.add("the rows with no outcome are answered by a model of all the others")

    order = np.argsort(np.concatenate(answered.row_numbers), kind="stable")
    piece = _in_order(answered.pieces, order)
    write([piece])
    answerer.note(notes)
    if output.report and answered.digest is not None:
        digest = answered.digest
        page = prediction_report(answerer, digest, question, notes, past, are_own_rows=True)
        write_page(output.report, page)


def _trained_on(rows: Array, data: Dataset, training: Training, notes: Notes) -> Predictor:
    """The whole table's size chooses the method."""
    from .._limits import note_limits
    from .._training import build_predictor

    predictor = build_predictor(data, training, notes)
    y = take_rows(data.named_outcomes, rows)
    options = {"by": per_row(data.by, rows)}
    labels = data.schema.labels
    if labels and not training.estimate and len(distinct(y)) < len(labels):
        options["classes"] = as_labels(labels)  # an event may name one that these rows lack
    predictor.fit(data.features.iloc[rows], y, per_row(data.groups, rows), **options)
    note_limits(predictor.outcome_space, notes)
    return predictor


def _in_order(pieces: list[Piece], order: Array) -> Piece:
    """A column is kept if every piece has it, which `probability` might not."""
    n_columns = min(len(piece.header) for piece in pieces)
    columns = [
        pd.concat([piece.columns[at] for piece in pieces]).iloc[order].reset_index(drop=True)
        for at in range(n_columns)
    ]
    whole = sorted({at for piece in pieces for at in piece.whole})
    return replace(
        pieces[0], header=pieces[0].header[:n_columns], columns=columns, whole=tuple(whole)
    )
