"""Choosing a slice on some rows, and judging it on the others.

A search through thousands of slices always finds one that looks bad on the rows it searched. The
other rows know nothing of that luck, so one plain confidence interval serves for them.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..._common.arrays import Array
from ..._common.protocols import Seed, TableLike
from ...data import random_source
from .._summary import coverage_columns
from ._columns import columns_of
from ._conditions import Condition, binned
from ._search import Search
from ._slice import Slice

if TYPE_CHECKING:
    import pandas as pd

_CHOOSING_SHARE = 0.5
_MOST_CHOOSING_ROWS = 20_000  # enough to show a slice of 2%, and it bounds the cost
_FEWEST_ROWS = 10  # of a slice, among those that choose


def find_worst_slice(
    lines: pd.DataFrame, X: TableLike, min_share: float, random_state: Seed
) -> Slice | None:
    """`lines` are those of `Evaluation.rows` at one level."""
    is_choosing = _choosing_lines(lines["unit"].to_numpy(), random_state)
    conditions = _chosen(lines[is_choosing], X, min_share)
    return _judged(conditions, lines[~is_choosing]) if conditions else None


def _choosing_lines(units: Array, random_state: Seed) -> Array:
    """A group is on one side, and so is a row that several folds held out."""
    distinct, codes = np.unique(units, return_inverse=True)
    share = min(_CHOOSING_SHARE, _MOST_CHOOSING_ROWS / len(units))
    places = random_source(random_state).permutation(len(distinct))
    return np.asarray(places[codes] < share * len(distinct))


def _chosen(lines: pd.DataFrame, X: TableLike, min_share: float) -> tuple[Condition, ...]:
    rows = lines["row"].to_numpy()
    weights = 1 / lines.groupby("unit")["row"].transform("size").to_numpy()
    least_share = max(min_share, _FEWEST_ROWS / len(rows))
    search = Search(
        [binned(column, rows) for column in columns_of(X)],
        weights,
        missed_weights=np.where(lines["covered"], 0.0, weights),
        least_weight=least_share * weights.sum(),
    )
    return search.best()


def _judged(conditions: tuple[Condition, ...], lines: pd.DataFrame) -> Slice | None:
    mask = np.all([condition.holds(condition.column.read()) for condition in conditions], axis=0)
    is_inside = mask[lines["row"]]
    if is_inside.all() or not is_inside.any():
        return None
    inside = coverage_columns(lines[is_inside])
    outside = coverage_columns(lines[~is_inside])
    alpha = float(lines["alpha"].iloc[0])
    return Slice(
        description=" and ".join(map(str, conditions)),
        columns=list(dict.fromkeys(condition.column.key for condition in conditions)),
        mask=mask,
        alpha=alpha,
        rows=int(inside["rows"]),
        coverage=float(inside["coverage"]),
        coverage_low=float(inside["coverage_low"]),
        coverage_high=float(inside["coverage_high"]),
        coverage_elsewhere=float(outside["coverage"]),
        falls_short=bool(inside["coverage_high"] < min(1 - alpha, outside["coverage_low"])),
    )
