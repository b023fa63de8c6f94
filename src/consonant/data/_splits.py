"""Holding rows out, once or fold by fold. A group is never split."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from .._common.arrays import Array, positions_by_code
from .._common.protocols import Folds, Seed, TableLike
from .values._labels import label_codes

_N_SEEDS = 2**32  # all that a RandomState takes
# A share of the rows is rounded before its ceiling is taken, since 0.07 × 100 is a little over 7.
_SHARE_DECIMALS = 9
# A random split is this far out under once in a million, which is all that the promise can lose.
_LOPSIDED_DEVIATIONS = 5
RANK_VARIANCE = 1 / 12  # a rank, as a share, is uniform from 0 to 1


def random_source(random_state: Seed) -> np.random.RandomState:
    """Never NumPy's global state, which belongs to the user."""
    if random_state is None or isinstance(random_state, np.random.Generator):
        return np.random.RandomState(np.random.default_rng(random_state).integers(_N_SEEDS))
    source: np.random.RandomState = check_random_state(random_state)
    return source


@dataclass(frozen=True)
class Fold:
    """The positions of the rows that are held out, and of those to train on."""

    held: Array
    n_samples: int
    given_train: Array | None = None  # None for all other rows: leave-one-out would store n × n

    @property
    def train(self) -> Array:
        if self.given_train is not None:
            return self.given_train
        return np.delete(np.arange(self.n_samples), self.held)


def draw_folds(
    cv: Folds, X: TableLike, y: Array, groups: Array | None, stratify: bool, random_state: Seed
) -> list[Fold]:
    """Folds from a number, a scikit-learn splitter, or (train, test) pairs.

    `groups` are codes from `group_codes`. `stratify` and `random_state` matter only for a number.
    """
    if isinstance(cv, int | np.integer):
        return _dealt_folds(int(cv), y, groups, stratify, random_state)
    if isinstance(cv, str) or not (hasattr(cv, "split") or hasattr(cv, "__iter__")):
        raise ValueError(f"cv must be a number of folds or a scikit-learn splitter, not {cv!r}")
    splits = cv.split(X, y, groups) if hasattr(cv, "split") else cv
    return _checked_folds(splits, len(y), groups)


def _checked_folds(
    splits: Iterable[tuple[ArrayLike, ArrayLike]], n_samples: int, groups: Array | None
) -> list[Fold]:
    codes = groups_or_rows(groups, n_samples)
    folds = []
    for split in splits:
        train, held = map(np.asarray, split)
        if np.isin(codes[held], codes[train]).any():
            cause = "a row" if groups is None else "a group (use GroupKFold, or a number)"
            raise ValueError(f"cv puts {cause} on both sides of a split")
        trains_on_the_rest = len(train) + len(held) == n_samples
        folds.append(Fold(held, n_samples, None if trains_on_the_rest else train))
    return folds


def _dealt_folds(
    n_folds: int, y: Array, groups: Array | None, stratify: bool, random_state: Seed
) -> list[Fold]:
    """Shuffle the rows or groups, and deal them out like cards."""
    codes = groups_or_rows(groups, len(y))
    n_groups = codes.max() + 1
    if not 2 <= n_folds <= n_groups:
        raise ValueError(f"cv={n_folds} must lie between 2 and the {n_groups} samples or groups")
    deck = random_source(random_state).permutation(n_groups)
    if stratify and groups is None:
        # Dealt one label after another, the folds' counts of any label differ by at most 1.
        deck = deck[np.argsort(label_codes(y)[deck], kind="stable")]
    place_in_deck = np.argsort(deck)
    fold_of_group = place_in_deck % n_folds
    return [Fold(held, len(y)) for _, held in positions_by_code(fold_of_group[codes])]


def require_partition(folds: Iterable[Fold], n_samples: int) -> None:
    """Refuse folds that do not hold each row out exactly once."""
    held = np.concatenate([np.empty(0, int), *(fold.held for fold in folds)])
    times_held = np.bincount(held, minlength=n_samples)
    if (times_held != 1).any():
        raise ValueError(
            f"cv must hold each row out exactly once, but {np.sum(times_held == 0)} rows are never "
            f"held out and {np.sum(times_held > 1)} more than once; use KFold, GroupKFold or "
            "LeaveOneOut"
        )


def split_off(size: float, y: Array, groups: Array | None, random_state: Seed) -> Fold:
    """Hold out a share, or a number, of the rows or groups.

    It is not stratified: calibration rows must be exchangeable with a new row.
    """
    codes = groups_or_rows(groups, len(y))
    n_groups = codes.max() + 1
    n_held = _number_to_hold_out(size, n_groups)
    if n_held >= n_groups:
        raise ValueError(
            f"calibration_size={size} leaves nothing to train on among {n_groups} samples or groups"
        )
    random = random_source(random_state)
    is_held = (random.permutation(n_groups) < n_held)[codes]
    if groups is None and _is_lopsided(y, is_held):
        # Rows that were shuffled with this same seed have just been put back in their old order.
        is_held = random.permutation(n_groups) < n_held
    return Fold(np.flatnonzero(is_held), len(y), np.flatnonzero(~is_held))


def _is_lopsided(y: Array, is_held: Array) -> bool:
    """Whether the held outcomes rank above or below the others by more than chance explains."""
    if y.ndim == 2:
        return any(_is_lopsided(target, is_held) for target in y.T)
    # `label_codes` looks up each distinct value, which is slow where nearly all differ.
    codes = label_codes(y) if y.dtype.kind != "f" else np.unique(y, return_inverse=True)[1]
    counts = np.bincount(codes)
    ranks = (np.cumsum(counts) - counts / 2)[codes] / len(y)  # tied rows share their mean rank
    # The variance of a mean of ranks drawn without replacement. Ties only make it smaller.
    variance = RANK_VARIANCE * (1 - is_held.mean()) / is_held.sum()
    return bool(abs(ranks[is_held].mean() - 1 / 2) > _LOPSIDED_DEVIATIONS * np.sqrt(variance))


def _number_to_hold_out(size: float, n_groups: int) -> int:
    if isinstance(size, int | np.integer) and size >= 1:
        return int(size)
    is_share = isinstance(size, Real) and 0 < float(size) < 1
    if not is_share:
        raise ValueError(f"calibration_size is a share below 1 or a whole number, not {size!r}")
    return int(np.ceil(round(size * n_groups, _SHARE_DECIMALS)))


def groups_or_rows(groups: Array | None, n_samples: int) -> Array:
    """Without groups, each row is a group of its own."""
    return np.arange(n_samples) if groups is None else groups
