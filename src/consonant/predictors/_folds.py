"""Folds that hold each row out exactly once."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from .._common.arrays import Array, positions_by_code
from .._common.labels import distinct, positions


def random_source(random_state: Any) -> Any:
    """Never NumPy's global state, which belongs to the user."""
    if random_state is None or isinstance(random_state, np.random.Generator):
        return np.random.RandomState(np.random.default_rng(random_state).integers(2**32))
    return check_random_state(random_state)


@dataclass(frozen=True)
class Fold:
    held: Array
    rows: int
    chosen: Array | None = None  # None for all other rows, so that leave-one-out stores no n × n

    @property
    def train(self) -> Array:
        return np.delete(np.arange(self.rows), self.held) if self.chosen is None else self.chosen


def draw_folds(
    cv: Any, X: Any, y: Array, groups: Array | None, stratify: bool, random_state: Any
) -> list[Fold]:
    """From a number, a scikit-learn splitter, or (train, test) pairs. A group is never split."""
    if isinstance(cv, int | np.integer):
        return _dealt(int(cv), y, groups, stratify, random_state)
    if not (hasattr(cv, "split") or hasattr(cv, "__iter__")) or isinstance(cv, str):
        raise ValueError(f"cv must be a number of folds or a scikit-learn splitter, not {cv!r}")
    folds, units = [], np.arange(len(y)) if groups is None else groups
    for train, held in cv.split(X, y, groups) if hasattr(cv, "split") else cv:
        train, held = np.asarray(train), np.asarray(held)
        if np.isin(units[held], units[train]).any():
            cause = "a row" if groups is None else "a group (use GroupKFold, or a number)"
            raise ValueError(f"cv puts {cause} on both sides of a split")
        folds.append(Fold(held, len(y), None if len(train) + len(held) == len(y) else train))
    return folds


def require_partition(folds: list[Fold], rows: int) -> None:
    times = np.bincount(
        np.concatenate([np.empty(0, int), *(fold.held for fold in folds)]), minlength=rows
    )
    if (times != 1).any():
        raise ValueError(
            f"cv must hold each row out exactly once, but {np.sum(times == 0)} rows are never held "
            f"out and {np.sum(times > 1)} more than once; use KFold, GroupKFold or LeaveOneOut"
        )


def _dealt(
    count: int, y: Array, groups: Array | None, stratify: bool, random_state: Any
) -> list[Fold]:
    """Shuffle, and deal the rows or groups out like cards; by label, this stratifies."""
    units = np.arange(len(y)) if groups is None else groups
    total = units.max() + 1
    if not 2 <= count <= total:
        raise ValueError(f"cv={count} must lie between 2 and the {total} samples or groups")
    order = random_source(random_state).permutation(total)
    if stratify and groups is None:
        order = order[np.argsort(positions(distinct(y), y)[order], kind="stable")]
    return [Fold(held, len(y)) for _, held in positions_by_code((np.argsort(order) % count)[units])]
