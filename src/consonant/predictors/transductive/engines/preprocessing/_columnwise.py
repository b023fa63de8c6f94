"""Preprocessing that works column by column, so that its fit on n + 1 rows follows from sums."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ....._common.arrays import Array, chunks
from ....._common.protocols import TableLike, Transformer
from ....._common.rounding import EPSILON
from .....data import Matrix, as_features, dense, is_sparse
from .._engine import NoEngineError
from ._moves import Layout, Moves
from ._plan import Block, Plan, plan_of
from ._statistics import OldColumns, Statistics
from ._steps import Scaling

# Sparse features are written out in full, up to these limits.
_MOST_SPARSE_CELLS = 25_000_000
_MOST_SPARSE_COLUMNS = 2000  # for an engine that would otherwise keep them sparse
# Our features and the transformer's must agree to this share of a column's size. It allows for
# single precision, and guards against a release of scikit-learn that scales or fills otherwise.
_AGREEMENT = 1e-5
_ROUNDINGS = 8  # between a raw value and its feature, on both routes together
_CHUNK_CELLS = 1 << 14  # some thirty arrays of this size pass through the cache


@dataclass
class Columnwise:
    """Stands in for a transformer, as fitted on the old rows or on those and any one more.

    Parameters
    ----------
    plan : Plan
        The transformer, taken apart.
    raw : array of shape (n_samples, n_features)
        The old rows, as the plan reads them.
    seen_error : float
        How far its own features were from ours, as when it works in single precision.
    n_added : int
        How many of the rows came after the plan was made.
    """

    plan: Plan
    raw: Array
    seen_error: float = 0.0
    n_added: int = 0

    @classmethod
    def of(cls, fitted: Transformer, X: TableLike, features: Matrix, keeps_sparse: bool) -> Self:
        """`features` are its output for X. Raises NoEngineError if it works in another way."""
        n_samples, n_features = features.shape
        is_wide = keeps_sparse and n_features > _MOST_SPARSE_COLUMNS
        is_large = is_wide or n_samples * n_features > _MOST_SPARSE_CELLS
        if is_sparse(features) and is_large:
            raise NoEngineError("the sparse features are too many to write out")
        try:
            plan = plan_of(fitted, X)
            raw, _ = plan.reader.read(X)
        except (TypeError, ValueError) as error:  # as where a later step takes text
            raise NoEngineError(f"the columns are not numbers or categories ({error})") from None
        if raw.shape != features.shape or np.isnan(raw).all(axis=0).any():
            raise NoEngineError("a column is empty")
        expected = dense(features)
        columnwise = cls(plan, raw)
        if not columnwise.is_well_spread:
            raise NoEngineError("a column is constant but for rounding, or of a wild size")
        errors = np.abs(columnwise.scaling.applied_to(raw) - expected).max(axis=0)
        if not (errors <= _AGREEMENT * columnwise.sizes).all():
            raise NoEngineError("the transformer does not do what its settings say")
        columnwise.seen_error = float(np.linalg.norm(errors))
        return columnwise

    @cached_property
    def features(self) -> Array:
        """Of the old rows."""
        scaling = self.scaling
        is_as_read = not (
            len(self.layout.filled) or scaling.centre.any() or (scaling.scale != 1).any()
        )
        return self.raw if is_as_read else scaling.applied_to(self.raw)

    @property
    def is_well_spread(self) -> bool:
        scaled = (old for block, old in self._old_columns if block.rescales)
        return all(old.statistics.are_well_spread for old in scaled)

    @cached_property
    def layout(self) -> Layout:
        is_scaled = np.zeros(self.raw.shape[1], dtype=bool)
        for block in self.plan.blocks:
            is_scaled[block.columns] = block.rescales
        is_gap = np.isnan(self.raw)
        filled = np.flatnonzero(is_gap.any(axis=0))
        is_recentred = any(step.recentres for block in self.plan.blocks for step in block.steps)
        gaps = is_gap[:, filled].astype(float)
        return Layout(np.flatnonzero(is_scaled), filled, gaps, is_recentred)

    @cached_property
    def sizes(self) -> Array:
        """Of the numbers that each feature is computed from, in its own units."""
        sizes = np.nanmax(np.abs(self.raw), axis=0) + np.abs(self.scaling.centre)
        return np.asarray(sizes / self.scaling.scale)

    @cached_property
    def feature_error(self) -> float:
        """How far rounding may put an old row from where the transformer itself does."""
        one_rounding = EPSILON * float(np.linalg.norm(self.sizes))
        return _ROUNDINGS * max(one_rounding, self.seen_error)

    def transform(self, X: TableLike) -> Array:
        """As fitted on the old rows alone. An unseen category matches none of the indicators."""
        raw, _ = self._read(X)
        return np.asarray(as_features(self.scaling.applied_to(raw)))

    def moves(self, X: TableLike) -> Moves | None:
        """None for rows that cannot be read as the old ones were, such as text among numbers."""
        try:
            raw, spares = self._read(X)
        except (TypeError, ValueError):
            return None
        parts = chunks(len(raw), raw.shape[1], _CHUNK_CELLS)
        return Moves.concatenate([self._moves(raw[part], spares[part]) for part in parts])

    def grown(self, X: TableLike) -> Self | None:
        """With more old rows; None if they call for another plan."""
        try:
            raw, spares = self._read(X)
        except (TypeError, ValueError):
            return None
        n_added = self.n_added + len(raw)
        if spares.any() or n_added > self.plan.reader.room:
            return None
        grown = type(self)(self.plan, np.concatenate([self.raw, raw]), self.seen_error, n_added)
        return grown if grown.is_well_spread else None

    def _read(self, X: TableLike) -> tuple[Array, Array]:
        raw, spares = self.plan.reader.read(X)
        if raw.shape[1] != self.raw.shape[1]:
            raise ValueError(f"X has {raw.shape[1]} features, but had {self.raw.shape[1]} in fit")
        return raw, spares

    @cached_property
    def _old_columns(self) -> list[tuple[Block, OldColumns]]:
        """For each block that has steps: its raw columns, and then its spares."""
        found = []
        for block in self.plan.blocks:
            if block.steps:
                values = np.pad(self.raw[:, block.columns], [(0, 0), (0, len(block.spares))])
                found.append((block, OldColumns.of(values)))
        return found

    @cached_property
    def scaling(self) -> Scaling:
        scaling = Scaling.none(self.raw.shape[1])
        for block, old in self._old_columns:
            found = _scaling_of(block, old.statistics)
            own = slice(len(block.columns))
            scaling.fill[block.columns] = found.fill[own]
            scaling.centre[block.columns] = found.centre[own]
            scaling.scale[block.columns] = found.scale[own]
        return scaling

    def _moves(self, raw: Array, spares: Array) -> Moves:
        features = np.asarray(as_features(self.scaling.applied_to(raw)))
        is_known = np.asarray(np.isfinite(spares).all(axis=1))
        spares = np.where(is_known[:, None], spares, 0.0)
        keeps_origin = np.ones(len(raw), dtype=bool)
        fill = np.full(raw.shape, np.nan)
        scale = np.ones(raw.shape)
        # A wild value may overflow. Its row is then not known.
        with np.errstate(all="ignore"):
            for block, old in self._old_columns:
                new = np.hstack([raw[:, block.columns], spares[:, block.spares]])
                statistics = old.with_each_of(new)
                found = _scaling_of(block, statistics)
                own = slice(len(block.columns))
                fill[:, block.columns] = found.fill[..., own]
                scale[:, block.columns] = found.scale[..., own]
                spares[:, block.spares] /= found.scale[..., own.stop :]
                is_same_centre = found.centre[..., own] == self.scaling.centre[block.columns]
                keeps_origin &= is_same_centre.all(axis=-1)
                if block.rescales:
                    is_known &= statistics.are_well_spread
            stretch = self.scaling.scale / scale
        filled = self.layout.filled
        return Moves(
            features=features,
            stretch=stretch,
            refill=(fill[:, filled] - self.scaling.fill[filled]) / self.scaling.scale[filled],
            novelty=np.linalg.norm(spares, axis=1),
            has_gap=np.asarray(np.isnan(raw).any(axis=1)),
            keeps_origin=keeps_origin,
            is_known=is_known,
        )


def _scaling_of(block: Block, statistics: Statistics) -> Scaling:
    scaling = Scaling.none(len(block.columns) + len(block.spares))
    for step in block.steps:
        scaling = step.after(scaling, statistics)
    return scaling
