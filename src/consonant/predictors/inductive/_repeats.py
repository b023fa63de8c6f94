"""Noticing rows that are added to the calibration a second time.

They would count double, and the promise is for independent rows. The features are not kept, so a
row is known by its outcome and by one number that the model gave it. Such pairs also repeat by
chance, which `TrainedOn` allows for as long as old and new rows are alike.

Here they may have drifted. Say that some value is expected a times among the old rows and b times
among the new. If it occurs twice, the chance of once on each side is 2ab / (a + b)², which is at
most a half whatever the drift. So unless every new row is a repeat, the pairs must beat that too.

Where the model gives few different numbers, as trees do, hardly any row occurs just twice. The
order then tells: a batch that is sent again repeats a stretch of the old rows, one for one.
"""

from __future__ import annotations

import numpy as np
from scipy.special import bdtrc

from ..._common.arrays import Array
from ...data import RowHashes, TrainedOn

# Rows that come singly are judged with those just before them. That test is made at every row, so
# it asks for a run that chance all but never gives.
ROWS_IN_A_RUN = 10
_FEWEST_TO_JUDGE_ALONE = 5
_FALSE_ALARM_RATE = 1e-5
_CHANCE_OF_A_STRETCH = 1e-12  # far less, since the rows' shares are only estimates
_ROWS_TO_FIND_A_STRETCH = 64


def are_added_again(marks: Array, y: Array, n_added: int) -> bool:
    """Whether the last `n_added` rows repeat earlier ones more often than chance explains.

    `marks` are the model's numbers for all the rows, and `y` their outcomes as numbers.
    """
    is_batch = n_added >= _FEWEST_TO_JUDGE_ALONE
    n_old = len(y) - (n_added if is_batch else ROWS_IN_A_RUN)
    if n_old <= 0:
        return False
    # The same row may come out with other last digits in another batch.
    with np.errstate(over="ignore"):
        rounded = marks.astype(np.float32)
    if not np.isin(rounded[:n_old], rounded[-n_added:]).any():
        return False

    hashes = RowHashes.of(marks[:, None], y)
    old = hashes.take(np.arange(n_old))
    new = hashes.take(np.arange(n_old, len(y)))
    all_repeat = np.isin(new.whole, old.whole).all()
    if not (all_repeat or is_batch):
        return False
    if _repeats_a_stretch(old.whole, new.whole):
        return True
    if not (all_repeat or _pairs_are_split(hashes.whole, n_old)):
        return False
    return TrainedOn.of(old, np.arange(n_old), None).comes_again_in(new)


def _repeats_a_stretch(old: Array, new: Array) -> bool:
    """Whether the new hashes follow the old ones from some place on, until either runs out."""
    starts = np.flatnonzero(old == new[0])
    for step, row in enumerate(new[:_ROWS_TO_FIND_A_STRETCH]):
        has_run_out = starts + step >= len(old)
        starts = starts[has_run_out | (old.take(starts + step, mode="clip") == row)]
    if not len(starts):
        return False
    lengths = np.minimum(len(old) - starts, len(new))
    stretch = new[: lengths[0]]
    is_a_cycle = len(starts) > 1 and 2 * lengths[1] >= lengths[0]
    if is_a_cycle or not np.array_equal(old[starts[0] :][: len(stretch)], stretch):
        return False
    # Each value counts once, since equal rows lie together in a table that is sorted.
    counts = np.unique(old[np.isin(old, stretch)], return_counts=True)[1]
    log_chance = np.log(len(old)) + np.log((counts + 1) / (len(old) + 1)).sum()
    return bool(log_chance < np.log(_CHANCE_OF_A_STRETCH))


def _pairs_are_split(hashes: Array, n_old: int) -> bool:
    """Whether far more than half of the rows that occur twice do so once on each side."""
    _, codes, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    is_pair = counts == 2
    is_old_once = np.bincount(codes[:n_old], minlength=len(counts)) == 1
    n_split = np.count_nonzero(is_pair & is_old_once)
    return bool(bdtrc(n_split - 1, np.count_nonzero(is_pair), 1 / 2) < _FALSE_ALARM_RATE)
