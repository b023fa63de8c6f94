"""A saved model, and how a table is read for it, whether it was fitted here or in Python."""

from __future__ import annotations

import datetime
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import narwhals as nw
import numpy as np
import pandas as pd

from .._common.parts import learnt_values
from .._common.status_line import working
from ..calibration import VennAbersClassifier
from ..data import as_frame, column_values, is_missing, is_pandas
from ..forecasting import Forecaster
from ..imprecise import JointSpace, LabelSpace
from ..predictors import Predictor, Transductive
from ..storage import read_model
from ..tables import (
    Category,
    FrameColumn,
    FrameReader,
    Notes,
    Reader,
    ReadOptions,
    Schema,
    frame_schema,
)
from ._answering import Answerer
from ._event_text import event_of
from ._later_rows import calibrated_part
from ._limits import note_limits
from ._options import Question
from ._picking import check_can_pick

if TYPE_CHECKING:
    from narwhals.typing import IntoSeries

# A value of each kind of column.
_EXAMPLES = {"number": 0.0, "date": datetime.datetime(1970, 1, 1), "boolean": False, "text": ""}


@dataclass(frozen=True)
class SavedModel:
    predictor: Predictor
    schema: Schema

    def with_roles(self, targets: list[str], group: str | None) -> SavedModel:
        """With the columns that --target and --group name, in place of any that the file does."""
        schema = replace(self.schema, group=group or self.schema.group)
        if targets:
            schema = schema.with_targets(self._in_its_order(targets), self._labels())
        if schema.target is None:
            raise ValueError(
                "the model was fitted in Python, so --target COL must name the column of outcomes"
            )
        return replace(self, schema=schema)

    def _in_its_order(self, targets: list[str]) -> list[str]:
        """Several targets go by the model's names for them, and others by their position."""
        space = self.predictor.outcome_space
        own = list(map(str, space.targets)) if isinstance(space, JointSpace) else []
        n_targets = len(own) or 1
        if len(targets) != n_targets:
            raise ValueError(f"the model has {n_targets} --target, and {len(targets)} are given")
        if not own:
            return targets
        renamed = (name for name in targets if name not in own)
        return [name if name in targets else next(renamed, name) for name in own]

    def note_limits(self, notes: Notes) -> None:
        note_limits(self.predictor.outcome_space, notes, can_lift=False)

    def answerer(self, levels: list[float], question: Question, options: ReadOptions) -> Answerer:
        """For the pieces of one table."""
        self._require_categories()
        labels = self._labels()
        question.check(labels is not None, isinstance(self.predictor.outcome_space, JointSpace))
        if question.picking.option is not None:
            check_can_pick(self.predictor, question.picking)
        event = event_of(question.event_text, labels, self.schema, options)
        return Answerer(self.predictor, self._reader(options), levels, event, question.side)

    def _require_categories(self) -> None:
        predictor = self.predictor
        had_by = predictor.categories_ is not None and isinstance(predictor.mondrian, bool | None)
        if had_by and self.schema.by is None:
            raise ValueError(
                "the model got its categories as by= in Python, so it does not know their column:"
                " fit it with mondrian='COLUMN' in place of that"
            )

    def _labels(self) -> list[Category] | None:
        space = self.predictor.outcome_space
        return list(space.labels.tolist()) if isinstance(space, LabelSpace) else None

    def _reader(self, options: ReadOptions) -> Reader:
        if not self.schema.is_from_python:
            return Reader(self.schema, options)
        columns = _frame_columns(self.predictor)
        return FrameReader(self.schema, options, columns, template=self.predictor.mock_rows_)


@working("Loading the model")
def load_model(path: Path, trusted: list[str], content: bytes | None = None) -> SavedModel:
    """From `content`, if the file has been read already."""
    predictor, stored_schema = read_model(path, trusted, content)
    if isinstance(predictor, VennAbersClassifier):
        predictor = predictor.conformal_
    if not isinstance(predictor, Predictor):
        remedy = "open it in Python, with consonant.load"
        if isinstance(predictor, Forecaster):
            remedy = f"a saved forecaster is for `consonant forecast --model {path}`"
        raise ValueError(
            f"{path} holds a model of the class {type(predictor).__name__}, which gives no regions"
            f" for a table of new rows: {remedy}"
        )
    if stored_schema is not None:
        schema = Schema.from_data(stored_schema)
        return SavedModel(predictor, schema.with_categories(_categories_in(predictor, schema)))
    if not hasattr(predictor, "feature_names_in_"):
        raise ValueError(
            "the model was not fitted on a frame with column names, so no table can be matched"
            " to it"
        )
    return SavedModel(predictor, frame_schema(_frame_columns(predictor)))


def _categories_in(predictor: Predictor, schema: Schema) -> dict[str, list[object]]:
    """By column. Rows that were added in Python may have brought some that the schema lacks."""
    found: dict[str, list[object]] = {}
    inner = calibrated_part(predictor)
    if isinstance(inner, Transductive) and is_pandas(rows := inner.X_):
        texts = (column.name for column in schema.features if column.kind == "text")
        found = {name: rows[name].unique().tolist() for name in texts if name in rows}
    if schema.by is not None and inner.categories_ is not None:
        found[schema.by.name] = inner.categories_.tolist()
    if schema.target is not None and isinstance(space := inner.outcome_space, LabelSpace):
        found[schema.target.name] = space.labels.tolist()
    return found


def _frame_columns(predictor: Predictor) -> dict[str, FrameColumn]:
    """What each column held when the predictor was fitted in Python."""
    frame = None if predictor.mock_rows_ is None else as_frame(predictor.mock_rows_)
    if frame is None:
        return _columns_from_kinds(predictor)
    return {series.name: _frame_column(series, predictor) for series in frame.iter_columns()}


def _frame_column(mock: nw.Series[IntoSeries], predictor: Predictor) -> FrameColumn:
    values = column_values(mock)
    known = [value for value in values if not is_missing(value)]
    example = known[0] if known else _example_of(mock.dtype)
    native_type = getattr(mock.to_native(), "dtype", None)

    categories = []
    if isinstance(native_type, pd.CategoricalDtype):
        categories = native_type.categories.tolist()
    elif any(isinstance(value, str) for value in known):
        categories = known  # which may have numbers among them
    elif example is None:  # mock rows hold no bytes, so only the learner's encoders know them
        learnt = learnt_values(predictor, "categories_")
        categories = [value for value in learnt if isinstance(value, bytes)]

    # An encoder tells None from NaN, so a gap is spelt as it was in training.
    holds_objects = isinstance(native_type, np.dtype) and native_type.hasobject
    usual_gap = np.nan if holds_objects else None
    gap = next(filter(is_missing, values), usual_gap)
    return FrameColumn(example, categories, predictor.gap_words_.get(mock.name, []), gap)


def _example_of(dtype: nw.dtypes.DType) -> object:
    """For a column whose mock rows are all gaps."""
    if dtype.is_numeric():
        return _EXAMPLES["number"]
    return _EXAMPLES["date"] if dtype == nw.Datetime else None


def _columns_from_kinds(predictor: Predictor) -> dict[str, FrameColumn]:
    """A file of format version 1 has no mock rows, and says only of what kind each column was.

    The learner's own encoders are then the only record of the categories.
    """
    learnt = [value for value in learnt_values(predictor, "categories_") if not is_missing(value)]
    words = [value for value in learnt if isinstance(value, str) and value]
    text_column = FrameColumn(_EXAMPLES["text"], learnt, words, gap=np.nan)
    return {
        str(name): text_column if kind == "text" else FrameColumn(_EXAMPLES[kind])
        for name, kind in zip(predictor.columns_ or [], predictor.column_kinds_ or [], strict=True)
    }
