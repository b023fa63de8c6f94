"""Keeping out of a file the values of columns that the model never reads, such as names."""

from __future__ import annotations

import copy
import datetime
from collections.abc import Hashable
from typing import Any, TypeAlias, TypeVar

import narwhals as nw
import numpy as np
import pandas as pd

from ..._common.arrays import Array
from ..._common.parts import learnt_values
from ..._common.protocols import TableLike
from ...data import as_frame, categories_of, conditional_columns, count_rows, positions
from ...dated import DatedPredictor
from ...outliers import OutlierDetector
from ...predictors import Predictor, Transductive
from ._outputs import Checkable, outputs_or_none
from ._self_check import record_check

CheckableT = TypeVar("CheckableT", bound=Checkable)
Placeholder: TypeAlias = str | int | datetime.date
# By the name of the column.
Placeholders: TypeAlias = dict[str, Placeholder]

# Each keeps its column's type, since a column may matter for rows other than the mock ones.
_PLACEHOLDER_OF: dict[type, Placeholder] = {
    str: "unused",
    int: 0,
    datetime.date: datetime.date(1970, 1, 1),
    datetime.datetime: datetime.datetime(1970, 1, 1),
    pd.Timestamp: datetime.datetime(1970, 1, 1),
}
_MOST_TRIED_SINGLY = 200  # each try runs the model, and a wide table must not make saving slow


def without_unused_values(predictor: CheckableT) -> CheckableT:
    """A copy whose mock rows hold a placeholder in each column that makes no difference.

    Its summary of the columns has none of their values either.
    """
    if isinstance(predictor, Transductive):  # whose file holds the rows anyway
        return predictor
    if isinstance(predictor, DatedPredictor):  # whose model for later rows reads every column
        changed = copy.copy(predictor)
        changed.within_ = without_unused_values(predictor.within_)
        return changed
    mock_rows = predictor.mock_rows_
    frame = None if mock_rows is None else as_frame(mock_rows)
    if frame is None:
        return predictor
    check = record_check(predictor)
    if check is None:
        return predictor
    before = _behaviour(predictor, check.rows)

    def are_unused(tried: Placeholders) -> bool:
        after = _behaviour(_with_placeholders(predictor, frame, tried), check.rows)
        if before is None or after is None:
            return False
        return np.array_equal(before, after, equal_nan=True)

    placeholders = _candidates(frame, set(learnt_values(predictor, "categories_")))
    for name in conditional_columns(getattr(predictor, "conditional", None)):
        placeholders.pop(str(name), None)  # no score reads them, but the cutoffs do
    if not are_unused(placeholders):
        singly = list(placeholders.items())[:_MOST_TRIED_SINGLY]
        placeholders = {name: value for name, value in singly if are_unused({name: value})}
    changed = _with_placeholders(predictor, frame, placeholders)
    if not isinstance(changed, OutlierDetector) and changed.column_summary_ is not None:
        changed.column_summary_ = changed.column_summary_.without(placeholders)
    return changed


def _candidates(frame: nw.DataFrame[Any], learnt_categories: set[Hashable]) -> Placeholders:
    """The columns that could give something away.

    Mock floats are rounded, so they do not; nor do categories that the learner holds anyway.
    """
    placeholders = {}
    for column in frame.iter_columns():
        values = column.drop_nulls().to_list()
        if column.dtype.is_float() or not values:
            continue
        kind = type(values[0])
        if kind in _PLACEHOLDER_OF and learnt_categories.isdisjoint(values):
            placeholders[column.name] = _PLACEHOLDER_OF[kind]
    return placeholders


def _with_placeholders(
    predictor: CheckableT, frame: nw.DataFrame[Any], placeholders: Placeholders
) -> CheckableT:
    """A shallow copy, with its mock rows, `frame`, changed."""
    mock_rows: TableLike
    if frame.implementation.is_pandas_like():  # whose columns' names need not be text
        native = frame.to_native().copy()
        for name, value in placeholders.items():
            native[name] = value
        mock_rows = native
    else:
        columns = [nw.lit(value).alias(name) for name, value in placeholders.items()]
        mock_rows = frame.with_columns(columns).to_native()
    changed = copy.copy(predictor)
    changed.mock_rows_ = mock_rows
    return changed


def _behaviour(predictor: Checkable, rows: Array) -> Array | None:
    """All that the predictor makes of these mock rows, or None if it fails on them."""
    outputs = outputs_or_none(predictor, rows)
    X = predictor.mock_rows_
    if outputs is None or X is None:
        return None
    found = [part.ravel() for part in outputs.centres + outputs.scores]
    if not isinstance(predictor, Predictor):  # it has no Mondrian categories
        return np.concatenate(found)
    try:
        categories = categories_of(predictor.mondrian, X, None, count_rows(X))
    except Exception:  # the user's function reads the column
        return None
    if categories is not None and predictor.categories_ is not None:
        found.append(positions(predictor.categories_, categories))
    return np.concatenate(found)
