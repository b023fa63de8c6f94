"""What can be said of a column in a few words, such as "age is above 60"."""

from __future__ import annotations

import math
from dataclasses import dataclass
from decimal import Decimal
from itertools import count, pairwise
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from ..._common.arrays import Array
from ._columns import Column

Relation: TypeAlias = Literal["is", "is not", "is above", "is at most", "is missing"]

_N_QUANTILES = 32
_MOST_CATEGORIES = 50  # the commonest; any other has under 2% of the rows
_FOR_DATES = {"is above": "is after", "is at most": "is no later than"}


@dataclass(frozen=True)
class Condition:
    """A gap meets no condition but "is missing"."""

    column: Column
    relation: Relation
    value: object = None

    def holds(self, values: pd.Series) -> Array:
        """`values` are some of what the column reads."""
        match self.relation:
            case "is":
                is_met = values == self.value
            case "is not":
                is_met = (values != self.value) & values.notna()
            case "is above":
                is_met = values > self.value
            case "is at most":
                is_met = values <= self.value
            case "is missing":
                is_met = values.isna()
        return np.asarray(is_met, dtype=bool)

    def __str__(self) -> str:
        title = self.column.title
        if self.relation == "is missing":
            return f"{title} is missing"
        if isinstance(self.value, pd.Timestamp):
            relation = _FOR_DATES.get(self.relation, self.relation)
            return f"{title} {relation} {str(self.value).removesuffix(' 00:00:00')}"
        value = f"{self.value:.15g}" if isinstance(self.value, float) else self.value
        return f"{title} {self.relation} {value}"


@dataclass(frozen=True)
class BinnedColumn:
    """A column's conditions, and its rows in bins that no condition splits.

    A total over the rows that meet each condition then takes one pass, and not one a condition.
    """

    conditions: list[Condition]
    bins: Array  # of each row
    holds_in_bin: Array  # conditions × bins

    def totals(self, rows: Array, weights: Array) -> Array:
        """For each condition, the weight of those of `rows` that meet it."""
        by_bin = np.bincount(self.bins[rows], weights, minlength=self.holds_in_bin.shape[1])
        return np.asarray(self.holds_in_bin @ by_bin)

    def meeting(self, condition: int, rows: Array) -> Array:
        return np.asarray(rows[self.holds_in_bin[condition, self.bins[rows]]])


def binned(column: Column, rows: Array) -> BinnedColumn:
    """The conditions come from these rows alone."""
    values = column.read().iloc[rows]
    is_ordered = values.dtype.kind in "fmM" and values.nunique() > 2
    return _by_bounds(column, values) if is_ordered else _by_categories(column, values)


def _by_bounds(column: Column, values: pd.Series) -> BinnedColumn:
    """Bin k lies above the first k bounds. The gaps have the last."""
    bounds = _bounds(values)
    n_bounds = len(bounds)
    bins = np.where(values.isna(), n_bounds + 1, bounds.searchsorted(values))
    is_gap = np.arange(n_bounds + 2) == n_bounds + 1
    is_at_most = np.tri(n_bounds, n_bounds + 2, dtype=bool)
    conditions = [
        *(Condition(column, "is at most", bound) for bound in bounds),
        *(Condition(column, "is above", bound) for bound in bounds),
        Condition(column, "is missing"),
    ]
    holds_in_bin = np.vstack([is_at_most, ~is_at_most & ~is_gap, is_gap])
    return BinnedColumn(conditions, bins.astype(np.uint8), holds_in_bin)


def _by_categories(column: Column, values: pd.Series) -> BinnedColumn:
    """Each common category has a bin. Then come one for the rest, and one for the gaps."""
    common = values.value_counts().index[:_MOST_CATEGORIES]
    n_common = len(common)
    bins = common.get_indexer(values)
    bins = np.where(values.isna(), n_common + 1, np.where(bins < 0, n_common, bins))
    is_gap = np.arange(n_common + 2) == n_common + 1
    is_category = np.eye(n_common, n_common + 2, dtype=bool)
    conditions = [
        *(Condition(column, "is", category) for category in common),
        Condition(column, "is missing"),
        # Last, as a tie goes to the first: of two categories, "is" says the same more plainly.
        *(Condition(column, "is not", category) for category in common),
    ]
    holds_in_bin = np.vstack([is_category, is_gap, ~is_category & ~is_gap])
    return BinnedColumn(conditions, bins.astype(np.uint8), holds_in_bin)


def _bounds(values: pd.Series) -> pd.Index:
    """Rising, with one from each quantile up to the next."""
    ordered = np.sort(values[np.isfinite(values.to_numpy())].to_numpy())
    places = np.linspace(0, len(ordered) - 1, _N_QUANTILES + 1).astype(int)
    quantiles = np.unique(ordered[places])
    if values.dtype.kind != "f":
        return pd.Index(quantiles[:-1])
    return pd.Index([_roundest(*pair) for pair in pairwise(quantiles.tolist())], dtype=float)


def _roundest(low: float, high: float) -> float:
    """The number with the fewest digits from `low` up to, but not including, `high`."""
    start = Decimal(repr(low))
    for exponent in count(math.ceil(math.log10(max(abs(low), abs(high)))), -1):
        step = Decimal(10) ** exponent
        multiple = float(math.ceil(start / step) * step)
        if multiple < high:  # at the latest when the step is the last digit of `low`
            break
    return multiple
