"""Mondrian categories: which rows are calibrated apart."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ..._common.arrays import Array
from ..._common.messages import warn
from ..._common.protocols import TableLike, VectorLike
from ...data import categories_of, count_rows, distinct, listed, positions
from ...ranking import Strata

# True for each label; or a column's name or position, or a function of X, for each category.
MondrianRule: TypeAlias = bool | str | int | Callable[[TableLike], VectorLike] | None


def is_by_label(rule: MondrianRule) -> bool:
    return isinstance(rule, bool | np.bool_) and bool(rule)


def is_by_category(rule: MondrianRule) -> bool:
    return rule is not None and not isinstance(rule, bool | np.bool_)


@dataclass(frozen=True)
class Mondrian:
    """A rule, and the categories that it found among the calibration rows.

    One stratum past the last category has no rows, and stands for any that was not seen.
    """

    rule: MondrianRule
    categories: Array | None

    def strata(self, row_categories: Array | None) -> Strata:
        """For calibration rows."""
        if self.categories is None:
            return Strata()
        return Strata(positions(self.categories, row_categories), len(self.categories) + 1)

    def new_strata(self, X: TableLike, by: VectorLike | None) -> Strata:
        """For new rows."""
        if self.categories is None:
            if by is not None:
                raise ValueError("by= was not given in fit or calibrate, so it cannot be used now")
            return Strata()
        row_categories = categories_of(self.rule, X, by, count_rows(X), self.categories)
        if row_categories is None:
            raise ValueError("the rows were calibrated by category, so pass by= here too")
        codes = positions(self.categories, row_categories)
        is_unseen = codes < 0
        if is_unseen.any():
            warn(
                "no calibration row is in the category "
                f"{listed(distinct(row_categories[is_unseen]))}, "
                f"so the region of {np.count_nonzero(is_unseen)} rows is the whole space"
            )
        return Strata(np.where(is_unseen, len(self.categories), codes), len(self.categories) + 1)
