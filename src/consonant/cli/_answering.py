"""Answers for the pieces of a table of new rows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from .._common.arrays import Array, per_row
from ..data import missing
from ..imprecise import Contour, Region, answer_columns, percent
from ..tables import Notes, Piece, Reader, Table
from ._event_text import ParsedEvent
from ._later_rows import RowTally

if TYPE_CHECKING:
    from ..predictors import Predictor


@dataclass
class ObservedCoverage:
    """How many of the new rows came with their outcome, and how many of those were covered."""

    n_known: int = 0
    n_covered: Counter[float] = field(default_factory=Counter)  # by level

    def observe(self, regions: Mapping[float, Region], y: Array) -> None:
        known = np.flatnonzero(~missing(y))
        self.n_known += len(known)
        for level, region in regions.items():
            self.n_covered[level] += int(np.sum(region[known].contains(y[known])))

    def include(self, other: ObservedCoverage) -> None:
        self.n_known += other.n_known
        self.n_covered.update(other.n_covered)

    def note(self, notes: Notes) -> None:
        if not self.n_known:
            return
        for level, n_covered in self.n_covered.items():
            notes.add(
                f"observed coverage of the {percent(level)}% regions:"
                f" {n_covered / self.n_known:.1%} ({n_covered:,} of {self.n_known:,} rows)"
            )


@dataclass(frozen=True)
class Answers:
    """Rows of output, with all that was worked out for them."""

    piece: Piece
    row_numbers: Array
    contour: Contour
    prediction: Array
    y: Array | None  # with gaps where it is not known
    by: Array | None

    def head(self, n_rows: int) -> Answers:
        first = np.arange(min(n_rows, len(self.row_numbers)))
        return Answers(
            self.piece.head(n_rows),
            self.row_numbers[first],
            self.contour[first],
            self.prediction[first],
            per_row(self.y, first),
            per_row(self.by, first),
        )


@dataclass(frozen=True)
class Answerer:
    """Answers the pieces of one table, and counts how its known outcomes fare."""

    predictor: Predictor
    reader: Reader
    levels: list[float]
    event: ParsedEvent | None
    coverage: ObservedCoverage = field(default_factory=ObservedCoverage)
    tally: RowTally = field(default_factory=RowTally)

    def answer(self, table: Table) -> Answers:
        X = self.reader.features(table)
        by = self.reader.by(table)
        contour = self.predictor.predict_contour(X, by=by)
        prediction = self.predictor.point_prediction(X, contour)
        regions = {level: contour.region(level) for level in self.levels}
        columns = answer_columns(contour, prediction, regions, self.event)
        self.tally.observe(self.predictor, self.reader.schema, X)
        y = self.reader.outcomes(table)
        if y is not None:
            self.coverage.observe(regions, y)
        piece = Piece.of_answers(columns).after(table)
        return Answers(piece, table.rows, contour, prediction, y, by)
