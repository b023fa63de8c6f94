"""Rows that have passed the checks, as a predictor hands them from step to step."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..._common.arrays import Array, per_row
from ..._common.protocols import TableLike, VectorLike
from ..._common.sides import Side
from ...data import Covariates, count_rows, stack_rows, take_rows
from ...ranking import Strata


@dataclass(frozen=True)
class Examples:
    """Rows with their outcomes. X is as the score takes it, and the rest have one value a row."""

    X: TableLike
    y: Array
    categories: Array | None = None
    groups: Array | None = None
    weights: Array | None = None
    covariates: Covariates | None = None

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: Array) -> Self:
        return type(self)(
            take_rows(self.X, rows),
            self.y[rows],
            per_row(self.categories, rows),
            per_row(self.groups, rows),
            per_row(self.weights, rows),
            None if self.covariates is None else self.covariates.take(rows),
        )

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        """For parts that have no groups, weights or covariates."""
        if len(parts) == 1:
            return parts[0]
        categories = [part.categories for part in parts if part.categories is not None]
        return cls(
            stack_rows(*(part.X for part in parts)),
            np.concatenate([part.y for part in parts]),
            np.concatenate(categories, dtype=object) if categories else None,
        )


@dataclass(frozen=True)
class NewRows:
    """Rows to be predicted, and how they are to be ranked.

    Parameters
    ----------
    X : array, frame, sparse matrix or list of shape (n_samples, n_features)
        As the score takes them.
    strata : Strata
        Their Mondrian categories.
    weights : array-like of shape (n_samples,), optional
        As in `Predictor.predict_contour`.
    delta : float, optional
        As in `Predictor.predict_contour`.
    side : {"upper", "lower"}, optional
        As in `Predictor.predict_contour`.
    covariates : Covariates, optional
        The columns that ``conditional=`` names.
    highest_level : float, optional
        If given, no region is wanted at a higher level, so none need be nested in this one's.
    """

    X: TableLike
    strata: Strata
    weights: VectorLike | None = None
    delta: float | None = None
    side: Side | None = None
    covariates: Covariates | None = None
    highest_level: float | None = None

    def __len__(self) -> int:
        return count_rows(self.X)
