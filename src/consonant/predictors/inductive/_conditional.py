"""What the two inductive predictors share for ``conditional=``: its checks and its promise."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from sklearn.base import is_classifier

from ..._common.arrays import Array
from ..._common.protocols import TableLike, VectorLike
from ..._common.saved import Saved
from ..._common.sides import Side
from ...data import CovariateCoding, Covariates, distinct
from ...learners import model_output
from .._calibration import CalibrationRows
from ..base import Examples, NewRows
from ._adding import Adding
from ._conditioning import Conditioning
from ._record import CalibrationRecord


class Conditional(Adding):
    """`conditioning_` is None without ``conditional=``. With it, it answers for ``ranking_``."""

    saved = Saved(fitted=("conditioning_",))

    conditioning_: Conditioning | None

    def check_options(
        self,
        weights: VectorLike | None = None,
        delta: float | None = None,
        side: Side | None = None,
    ) -> None:
        super().check_options(weights, delta, side)
        self._refuse_with_conditional(weights=weights, delta=delta)

    def _training_examples(
        self,
        X: TableLike,
        y: VectorLike,
        by: VectorLike | None,
        groups: VectorLike | None = None,
        weights: VectorLike | None = None,
    ) -> Examples:
        """A refusal should not wait for the training."""
        examples = super()._training_examples(X, y, by, groups, weights)
        if examples.covariates is not None:
            self._require_plain(examples)
            self._require_whole_output(examples)
            CovariateCoding.of(examples.covariates).coded(examples.covariates)
        return examples

    def _rank_and_record(self, rows: CalibrationRows, classes: VectorLike | None) -> None:
        self._require_plain(rows)
        self.conditioning_ = None
        super()._rank_and_record(rows, classes)

    def _recorded_rows(self, record: CalibrationRecord) -> CalibrationRows:
        rows = super()._recorded_rows(record)
        if self.conditioning_ is None:
            return rows
        return replace(rows, covariates=self.conditioning_.covariates(len(rows)))

    def _extend(self, earlier: CalibrationRows, examples: Examples | None) -> CalibrationRows:
        if examples is not None:
            self._require_same_rule(examples.covariates)
            if self.conditioning_ is not None and examples.covariates is not None:
                covariates = self.conditioning_.like_its_own(examples.covariates)
                examples = replace(examples, covariates=covariates)
        return super()._extend(earlier, examples)

    def _new_rows(
        self,
        X: TableLike,
        by: VectorLike | None,
        weights: VectorLike | None,
        delta: float | None,
        side: Side | None = None,
    ) -> NewRows:
        rows = super()._new_rows(X, by, weights, delta, side)
        self._require_same_rule(rows.covariates)
        return rows

    def _require_same_rule(self, covariates: Covariates | None) -> None:
        if (covariates is None) != (self.conditioning_ is None):
            raise ValueError("conditional= has changed since calibration: calibrate or fit again")

    def _conditional_scopes(self) -> tuple[str, ...]:
        if not self.__sklearn_is_fitted__():
            return () if self.conditional is None else ("within each conditional group",)
        return () if self.conditioning_ is None else self.conditioning_.scopes()

    def _require_plain(self, rows: Examples | CalibrationRows) -> None:
        if rows.covariates is not None:
            groups = rows.groups if has_repeats(rows.groups) else None
            self._refuse_with_conditional(groups=groups, weights=rows.weights)

    def _require_whole_output(self, examples: Examples) -> None:
        """Columns that are named are taken out of a precomputed output, so none may be its own."""
        assert examples.covariates is not None
        if self._reads_features() or callable(self.conditional):
            return
        output = np.asarray(examples.X)
        lacks_a_label = is_classifier(self) and _completes_chances(output, examples.covariates)
        if lacks_a_label or not output.size:
            raise ValueError(
                "conditional names a column of the model's own output, which would then be lacking:"
                " add a copy of that column, or give a function of X, such as lambda X: X"
            )

    def _refuse_with_conditional(self, **options: object) -> None:
        given = [name for name, value in options.items() if value is not None]
        if given and self.conditional is not None:
            raise ValueError(
                f"conditional= cannot go with {given[0]}=, since its proof is for independent rows"
                " of equal weight, on average; mondrian= or by= can, for categories that do not"
                " overlap"
            )


def has_repeats(groups: Array | None) -> bool:
    """Groups of one row each are just rows."""
    return groups is not None and len(distinct(groups)) < len(groups)


def _completes_chances(output: Array, covariates: Covariates) -> bool:
    """Whether the output is one label's chance, and a covariate the other's.

    One column alone is read as the last label's, so this loss would go unnoticed.
    """
    if output.shape[1:] != (1,):
        return False
    numbers = (column for column in covariates.columns if column.dtype.kind == "f")
    return any(np.allclose(model_output(output[:, 0]) + column, 1) for column in numbers)
