"""Answers for the pieces of a table of new rows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd

from .._common.arrays import Array, chunks, per_row
from .._common.sides import Side
from ..data import categories_of, missing, take_rows
from ..dated import DatedPredictor
from ..evaluation import CoverageLine, CoverageTally, Verdict
from ..imprecise import (
    Contour,
    JointSpace,
    LabelSpace,
    NumberSpace,
    NumericContour,
    OutcomeSpace,
    Region,
    answer_columns,
)
from ..predictors import InductiveRegressor, Predictor
from ..tables import Notes, Piece, Reader, Table
from ..unlike import ColumnTally, unchecked
from ._answer_notes import note_probability, note_wider_bound
from ._event_text import ParsedEvent
from ._later_rows import RowTally
from ._learnt_rows import LearntRows
from ._marks import Marks
from ._observed import conditional_categories, note_coverage
from ._rare_labels import note_rare_labels
from ._unlike_rows import column_tally, note_unlike_rows
from ._wide_regions import WideRegions

_LARGEST_INTEGER = np.iinfo(np.int64).max
_PIECE_CELLS = 1 << 21  # rows × labels, of which answering holds about ten tables of 16 MB


def rows_with_outcomes(y: Array) -> Array:
    """With several targets, those that have them all."""
    gaps = missing(y) if y.ndim == 1 else np.isnan(y).any(axis=1)
    return np.flatnonzero(~gaps)


@dataclass
class Totals:
    """All that is counted over the pieces of a table, or the parts of a folder."""

    coverage: CoverageTally = field(default_factory=CoverageTally)
    tally: RowTally = field(default_factory=RowTally)
    wide: WideRegions = field(default_factory=WideRegions)
    columns: ColumnTally = field(default_factory=ColumnTally)
    learnt: LearntRows = field(default_factory=LearntRows)
    checks_columns: bool = False  # which a table's own rows, answered in folds, do not need
    last_rows: CoverageLine | None = None  # if they were judged apart, and fall short

    def verdict(self) -> Verdict:
        lines = self.coverage.verdict().lines
        return Verdict(lines if self.last_rows is None else (*lines, self.last_rows))

    def include(self, other: Totals) -> None:
        self.coverage.include(other.coverage)
        self.tally.include(other.tally)
        self.wide.include(other.wide)
        self.columns.include(other.columns)
        self.learnt.include(other.learnt)


@dataclass(frozen=True)
class Answers:
    """Rows of output, with all that was worked out for them."""

    piece: Piece
    row_numbers: Array
    contour: Contour
    prediction: Array
    y: Array | None  # with gaps where it is not known
    by: Array | None
    categories: Array | None  # those that are calibrated apart, from `by` or from a column


@dataclass(frozen=True)
class Answerer:
    """Answers the pieces of one table, and counts how its known outcomes fare."""

    predictor: Predictor
    reader: Reader
    levels: list[float]
    event: ParsedEvent | None
    side: Side | None
    totals: Totals = field(default_factory=partial(Totals, checks_columns=True))
    marks: Marks = field(default_factory=Marks)

    def __post_init__(self) -> None:
        if self.totals.checks_columns and not self.totals.columns.has_summary:
            self.totals.columns = column_tally(self.predictor, self.reader.schema)

    def in_pieces(self, table: Table) -> Iterator[Table]:
        """The table, cut up if a plausibility for each row and label would take much memory."""
        n_labels = len(self.reader.schema.labels or ())
        if len(table) * n_labels <= _PIECE_CELLS:
            yield table
            return
        for part in chunks(len(table), n_labels, _PIECE_CELLS):
            is_in_part = np.zeros(len(table), dtype=bool)
            is_in_part[part] = True
            yield table.where(is_in_part)

    def model_input(self, features: pd.DataFrame) -> pd.DataFrame:
        estimates = self.reader.schema.estimates
        return features if estimates is None else estimates.model_input(features)

    @unchecked()  # the columns are counted over all the pieces, and told once
    def answer(self, table: Table) -> Answers:
        features = self.reader.features(table)
        estimates = self.reader.schema.estimates
        X = self.model_input(features)
        by = self.reader.by(table)
        own_side = self.side if self._has_sides else None
        contour = self.predictor.predict_contour(X, "anchor", by=by, side=own_side)
        probability = None
        if self.event is not None and self.predictor.has_probabilities:
            two_sided = None if own_side else contour
            probability = self.predictor.event_probability(X, self.event, by=by, contour=two_sided)
        if self.side is not None and own_side is None:
            assert isinstance(contour, NumericContour)
            contour = contour.one_end(self.side)
        prediction = self.predictor.point_prediction(X, contour)
        regions = {level: contour.region(level) for level in self.levels}
        if estimates is not None and estimates.labels is None:
            table.notes.count(
                "rows whose estimate was moved to the nearest possible outcome",
                np.sum(prediction != features[estimates.columns[0]].to_numpy()),
            )

        categories = categories_of(self.predictor.mondrian, X, by, len(X))
        self.totals.wide.observe(contour, regions, categories, self.side)
        self.totals.tally.observe(self.predictor, self.reader.schema, features)
        self.totals.columns.add(X)
        y = self.reader.outcomes(table)
        if y is not None:
            self._count_covered(table, X, y, categories, contour, regions)

        columns = answer_columns(contour, prediction, regions, self.event, probability)
        columns |= self.marks.take(len(table))
        # Only with one ranking for all rows does a bounded piece show that the others will be too.
        is_alike = isinstance(self.predictor, InductiveRegressor) and categories is None
        piece = piece_of(columns, self.predictor.outcome_space, is_alike)
        return Answers(piece.after(table), table.rows, contour, prediction, y, by, categories)

    def note(self, notes: Notes) -> None:
        """Say what holds for all the pieces."""
        predictor = self.predictor
        tally = self.totals.tally
        n_within = tally.routes["within"]
        note_rare_labels(predictor, notes, are_all_later=not n_within)
        self.totals.wide.note(notes, predictor, isinstance(predictor.outcome_space, LabelSpace))
        if self.side is not None and not self._has_sides:
            note_wider_bound(self.side, notes)
        if self.event is not None and self.side is not None:
            notes.add(f"with --side, only the {self.side} bound rules the event in or out")
        if self.event is not None:
            note_probability(predictor, n_within, tally.routes.total() - n_within, notes)
        tally.note(predictor, self.reader.schema, self.levels[0], notes)
        note_unlike_rows(self.totals.columns.findings(), self.reader.schema, notes)
        self.totals.learnt.note(notes)
        note_coverage(self.totals.verdict(), tally.guarantee(predictor), notes)
        self.marks.note(notes, tally.guarantee(predictor).is_average_over_rows)

    def _count_covered(
        self,
        table: Table,
        X: pd.DataFrame,
        y: Array,
        categories: Array | None,
        contour: Contour,
        regions: Mapping[float, Region],
    ) -> None:
        known = rows_with_outcomes(y)
        if not len(known):
            return
        X_known = take_rows(X, known)
        self.totals.learnt.observe(self.predictor, X_known, y[known])
        self.totals.coverage.observe(
            contour[known],
            {level: region[known] for level, region in regions.items()},
            y[known],
            categories=per_row(categories, known),
            groups=per_row(self.reader.groups(table), known),
            conditional=conditional_categories(self.predictor, X_known),
        )

    @property
    def _has_sides(self) -> bool:
        predictor = self.predictor
        inner = predictor.predictor if isinstance(predictor, DatedPredictor) else predictor
        return isinstance(inner, InductiveRegressor)


def piece_of(columns: dict[str, Array], space: OutcomeSpace, is_alike: bool) -> Piece:
    """Whole answers get an integer type if, by `is_alike`, no other piece will need infinity."""
    if isinstance(space, JointSpace):  # whose learnt limits, 0, 1 and 100, are round already
        return Piece.of_answers(columns, limits=(space.given.low, space.given.high))
    if not isinstance(space, NumberSpace):
        return Piece.of_answers(columns)
    limits = (space.low, space.high)
    if not space.is_whole:
        return Piece.of_answers(columns, limits=limits)
    numbers = [name for name, values in columns.items() if values.dtype != bool]
    whole = [name for name in numbers if not name.endswith("probability")]
    as_integers = {
        name: columns[name].astype(np.int64)
        for name in whole
        if (is_alike or name == "prediction") and np.all(np.abs(columns[name]) < _LARGEST_INTEGER)
    }
    return Piece.of_answers(columns | as_integers, set(whole) - set(as_integers), limits)
