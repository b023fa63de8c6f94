"""`consonant outliers`.

The limit on false alarms is for all the flagged rows together, so NEW is read twice: once for
every row's p-value, and once to write the rows out with their flags.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..._common.arrays import Array
from ..._common.status_line import working
from ...data import listed
from ...tables import Notes, Piece, Table
from .._options import Output, Reading
from .._outlier_findings import Findings, StrangeRow, calibration_size
from .._outlier_options import Screening
from .._outlier_tables import Tables, judged_columns, read_tables
from .._outputs import checked_writer, is_same_file
from .._terminal import on_terminal
from .._warnings import noting_warnings

if TYPE_CHECKING:
    from ...outliers import OutlierDetector

_MOST_SHOWN = 50  # rows on a terminal


def find_outliers(
    new: Path, train: Path, out: Path | None, screening: Screening, reading: Reading, notes: Notes
) -> None:
    if not 0 < screening.fdr < 1:
        raise ValueError(f"--fdr is a share between 0 and 1, such as 0.1, not {screening.fdr:g}")
    write = checked_writer(Output(out=out), [new, train], notes)
    if str(new) == str(train) == "-":
        raise ValueError("standard input can be NEW or --train, but not both")
    if is_same_file(new, train):
        notes.add(
            "warning: NEW is the training table, so its outliers count as usual and may be missed;"
            " give --train other rows, such as earlier ones"
        )
    tables = read_tables(new, train, screening, reading, notes)
    model = _fitted(tables, screening.seed, notes)
    findings = _selected(model, tables, screening.fdr, notes)
    answered = _answered(model, tables, findings)
    if not on_terminal(out):
        write(piece for piece, _ in answered)
    elif findings.is_named.any():
        shown = _strangest_first(answered, findings.is_named)
        write([shown])
        notes.withdraw("shown:")
        notes.add(
            f"shown: the strangest {len(shown):,} of {len(findings.is_named):,} rows; --out or a"
            " pipe gets all rows and columns"
        )
    findings.note(notes)


@working("Learning what is usual")
def _fitted(tables: Tables, seed: int, notes: Notes) -> OutlierDetector:
    from ...outliers import OutlierDetector, TableDetector

    size = calibration_size(len(tables.usual))
    model = OutlierDetector(TableDetector(tables.keep), calibration_size=size, random_state=seed)
    if ignored := _ignored(model.fit(tables.usual)):
        notes.add(
            f"judged only by their gaps, as identifiers, free text or times: {listed(ignored)}"
            " (--keep judges a column's values)"
        )
    return model


def _ignored(model: OutlierDetector) -> list[str]:
    return list(getattr(model.detector_, "ignored_", []))


def _selected(model: OutlierDetector, tables: Tables, fdr: float, notes: Notes) -> Findings:
    from ...selection import benjamini_hochberg

    p_values = []
    with working("Judging") as work:
        for table in tables.first.whole_file():
            p_values.append(model.p_values(judged_columns(tables.reader, table)))
            work.description = f"Judging: {sum(map(len, p_values)):,} rows done"
    for name in _ignored(model):  # whose values are meant to be new
        notes.counts.pop(f"rows whose {name!r} was not seen in training", None)
    with noting_warnings():  # and dropping them, since `Findings` counts in training rows
        selection = benjamini_hochberg(np.concatenate(p_values), fdr, model.n_calibration_)
    return Findings(selection, model.n_calibration_)


def _answered(
    model: OutlierDetector, tables: Tables, findings: Findings
) -> Iterator[tuple[Piece, list[StrangeRow]]]:
    """Each piece with its answers, and those of its rows whose columns are named."""
    start = 0
    for table in chain([tables.first], tables.rest):
        rows = slice(start, start + len(table))
        start = rows.stop
        is_named = findings.is_named[rows]
        strange = _strange_rows(model, tables, table.where(is_named)) if is_named.any() else []
        findings.observe(strange)
        names = np.full(len(table), "", dtype=object)
        names[is_named] = [", ".join(row.columns) for row in strange]
        answers = {
            "p_value": findings.selection.p_values[rows],
            "outlier": findings.selection.mask[rows],
            "strange_columns": names,
        }
        yield Piece.of_answers(answers).after(table), strange


def _strange_rows(model: OutlierDetector, tables: Tables, table: Table) -> list[StrangeRow]:
    X = judged_columns(tables.reader, table.with_notes(Notes()))  # its cells have been noted once
    found = zip(model.scores(X), table.rows, model.strange_columns(X), strict=True)
    return [StrangeRow(score, number, list(map(str, names))) for score, number, names in found]


def _strangest_first(answered: Iterator[tuple[Piece, list[StrangeRow]]], is_named: Array) -> Piece:
    """For a terminal: only the strangest rows, each after its number in the file."""
    shown: list[tuple[StrangeRow, list[object]]] = []
    start = 0
    for piece, strange in answered:
        is_kept = is_named[start : start + len(piece)]
        start += len(piece)
        cells = replace(piece, columns=[column[is_kept] for column in piece.columns]).cells()
        shown += zip(strange, map(list, zip(*cells, strict=True)), strict=True)
        shown = sorted(shown, key=lambda pair: -pair[0].score)[:_MOST_SHOWN]
    rows = [[row.number, *own_cells] for row, own_cells in shown]
    columns = [pd.Series(column, dtype=object) for column in zip(*rows, strict=True)]
    return Piece(["row", *piece.header], columns, piece.n_inputs + 1)
