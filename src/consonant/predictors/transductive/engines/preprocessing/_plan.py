"""Taking a fitted transformer apart, into a reader of raw columns and the steps for each column.

A pipeline may have three stages, each optional: steps that no new row changes; one encoder or
`ColumnTransformer`, whose branches are such pipelines again; and then scalers and imputers.
Everything goes by exact type, since a subclass may fit in its own way.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from numbers import Real
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler

from ....._common.arrays import Array
from ....._common.protocols import TableLike
from .....data import TableEncoder, indexable, is_sparse, missing, take_rows
from .._engine import NoEngineError
from ._fixed import is_fixed, picks_by_the_data
from ._readers import (
    CategoryReader,
    NumberReader,
    Reader,
    ReaderAfter,
    SideBySide,
    TableReader,
    chosen_columns,
)
from ._steps import Fill, FitInRange, Standardize, Step

# One more row cannot change the commonest value, if it leads the next by this many.
_SAFE_LEAD = 2


@dataclass(frozen=True)
class Block:
    """Raw columns and spare indicators that go through the same steps, by their positions."""

    columns: Array
    spares: Array
    steps: tuple[Step, ...] = ()

    @property
    def rescales(self) -> bool:
        return any(step.rescales for step in self.steps)


@dataclass(frozen=True)
class Plan:
    reader: Reader
    blocks: list[Block]

    @classmethod
    def plain(cls, reader: Reader, X: TableLike) -> Self:
        """With no steps. One row shows how many columns the reader gives."""
        values, spares = reader.read(take_rows(indexable(X), np.arange(1)))
        return cls(reader, [Block(np.arange(values.shape[1]), np.arange(spares.shape[1]))])

    @property
    def n_spares(self) -> int:
        return sum(len(block.spares) for block in self.blocks)

    def then(self, step: Step) -> Self:
        blocks = [replace(block, steps=(*block.steps, step)) for block in self.blocks]
        return replace(self, blocks=blocks)


def plan_of(transformer: BaseEstimator, X: TableLike) -> Plan:
    """For a transformer that was fitted on X. Raises NoEngineError if it has any other form."""
    return _plan_of_steps(_flattened(transformer), X)


def _flattened(transformer: BaseEstimator) -> list[BaseEstimator]:
    if type(transformer) is Pipeline:
        return [step for _, part in transformer.steps for step in _flattened(part)]
    return [] if transformer is None or transformer == "passthrough" else [transformer]


def _plan_of_steps(steps: list[BaseEstimator], X: TableLike) -> Plan:
    if not steps:
        return Plan.plain(NumberReader(), X)
    first, *rest = steps
    room = _room_in(first, X)
    if room is not None:
        plan = _plan_of_steps(rest, first.transform(X))
        return replace(plan, reader=ReaderAfter(first, room, plan.reader))

    if type(first) is ColumnTransformer:
        plan = _plan_of_branches(first, X)
    elif type(first) is TableEncoder:
        plan = _plan_of_table_encoder(first)
    elif type(first) is OneHotEncoder and not _lumps_categories(first):
        plan = Plan.plain(CategoryReader(first, X), X)
    else:
        plan = Plan.plain(NumberReader(), X).then(_as_step(first))
    for step in rest:
        plan = plan.then(_as_step(step))
    return plan


def _plan_of_branches(transformer: ColumnTransformer, X: TableLike) -> Plan:
    if transformer.transformer_weights or picks_by_the_data(transformer):
        raise NoEngineError("the ColumnTransformer weighs its columns, or picks them by the data")
    parts = []
    blocks = []
    n_spares = 0
    for name, branch, selector in transformer.transformers_:
        output = transformer.output_indices_[name]
        if output.start == output.stop:  # it is dropped, or was given no columns
            continue
        plan = plan_of(branch, chosen_columns(X, selector))
        parts.append((selector, plan.reader))
        blocks += [
            Block(block.columns + output.start, block.spares + n_spares, block.steps)
            for block in plan.blocks
        ]
        n_spares += plan.n_spares
    return Plan(SideBySide(parts), blocks)


def _plan_of_table_encoder(encoder: TableEncoder) -> Plan:
    if encoder.ordinal or not encoder.categories_:
        raise NoEngineError("the TableEncoder gives codes, or was fitted on a sparse matrix")
    reader = TableReader(encoder)
    # It standardizes by the known values alone, and so before it fills.
    steps = (Standardize(), Fill("median")) if encoder.standardize else (Fill("median"),)
    every_column = np.arange(len(encoder.get_feature_names_out()))
    indicators = np.delete(every_column, reader.numeric_columns)
    spares = np.arange(np.count_nonzero(reader.is_text))
    numbers = Block(reader.numeric_columns, np.empty(0, dtype=np.intp), steps)
    return Plan(reader, [numbers, Block(indicators, spares)])


def _as_step(step: BaseEstimator) -> Step:
    if type(step) is StandardScaler:
        return Standardize(step.with_mean, step.with_std)
    if type(step) is MinMaxScaler and not step.clip:
        return FitInRange(*step.feature_range)
    if type(step) is SimpleImputer and _fills_nan(step):
        if step.strategy in ("mean", "median"):
            return Fill(step.strategy)
        if step.strategy == "constant":
            return Fill(float(step.fill_value or 0))
    raise NoEngineError(f"{type(step).__name__} does not work column by column")


def _fills_nan(imputer: SimpleImputer) -> bool:
    marker = imputer.missing_values
    return not imputer.add_indicator and isinstance(marker, Real) and bool(np.isnan(float(marker)))


def _lumps_categories(encoder: OneHotEncoder) -> bool:
    return encoder.min_frequency is not None or encoder.max_categories is not None


def _room_in(step: BaseEstimator, X: TableLike) -> float | None:
    """The `Reader.room` of a step that no new row changes; None for any other step."""
    if type(step) is OneHotEncoder:
        has_fixed_list = not isinstance(step.categories, str) and not _lumps_categories(step)
        return np.inf if has_fixed_list else None
    if type(step) is not SimpleImputer:
        return np.inf if is_fixed(step) else None
    if step.strategy not in ("constant", "most_frequent") or not _fills_nan(step) or is_sparse(X):
        return None
    room = np.inf
    for column in np.asarray(X, dtype=object).T:
        known = column[~missing(column)]
        if not len(known):  # it is dropped, until a row has a value for it
            return None
        if step.strategy == "most_frequent":
            room_in_column = _lead_of_commonest(known) - _SAFE_LEAD
            if room_in_column < 0 and len(known) < len(column):
                return None
            room = min(room, max(room_in_column, 0))
    return room


def _lead_of_commonest(values: Array) -> int:
    counts = [count for _, count in Counter(values.tolist()).most_common(2)]
    return counts[0] - sum(counts[1:])
