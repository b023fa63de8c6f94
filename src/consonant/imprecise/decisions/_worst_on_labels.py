"""The action whose worst loss over a set of labels is least.

If the set holds the true label, no action's loss exceeds its worst loss over the set. So the bound
fails only when the set misses, however the action was chosen.
"""

from __future__ import annotations

import numpy as np

from ..._common.arrays import Array, Numbers, chunks
from ..._common.messages import warn
from ..outcomes._regions import UNSEEN, LabelRegion
from ._actions import least
from ._label_losses import for_each_row
from ._results import BoundedDecision, bounded_decision


def decide_on_labels(
    region: LabelRegion, values: Array, unseen: Numbers, actions: Array, losses: Array
) -> BoundedDecision:
    """`values` and `unseen` are the contour's, and `losses` come from `read_label_losses`."""
    lacks_unseen = np.isnan(losses[:, :, -1]).any()
    losses = for_each_row(losses, region.n_samples, region.is_single)
    n_rows, n_actions, n_columns = losses.shape
    values = np.atleast_2d(values)
    plausibility = np.broadcast_to(np.column_stack([values, unseen]), (n_rows, n_columns))
    is_kept = np.broadcast_to(_kept_columns(region, values), (n_rows, n_columns))
    if lacks_unseen:
        _warn_of_unseen(is_kept[:, -1])
    compared = slice(-1) if lacks_unseen else slice(None)

    worst_loss = np.empty((n_rows, n_actions))
    is_best = np.empty((n_rows, n_actions), dtype=bool)
    for rows in chunks(n_rows, n_actions * n_columns):
        table = np.nan_to_num(losses[rows], nan=np.inf)
        worst_loss[rows] = _worst(table, is_kept[rows])
        tie_breaks = _tie_breaks(
            table[:, :, compared], is_kept[rows, compared], plausibility[rows, compared]
        )
        is_best[rows] = least(worst_loss[rows], *tie_breaks)
    return bounded_decision(actions, worst_loss, is_best, region)


def _kept_columns(region: LabelRegion, values: Array) -> Array:
    """Rows × (labels, then an unseen label). An empty set is given its most plausible labels."""
    is_most_plausible = values == values.max(axis=1, keepdims=True)
    is_empty = np.reshape(region.is_empty, (-1, 1))
    named = np.where(is_empty, is_most_plausible, region.mask)
    return np.column_stack([named, region.includes_unseen])


def _worst(table: Array, is_kept: Array) -> Array:
    return np.asarray(np.where(is_kept[:, None], table, -np.inf).max(axis=2))


def _tie_breaks(table: Array, is_kept: Array, plausibility: Array) -> list[Array]:
    """Each rises with every loss that it counts, and the last counts all.

    So an action never wins against one that is nowhere worse and somewhere better.
    """
    return [
        _worst(table, is_kept),  # which differs from the bound if an unseen label has no loss
        np.einsum("rak,rk->ra", table, plausibility * is_kept),
        np.einsum("rak,rk->ra", table, plausibility),
        table.sum(axis=2),
    ]


def _warn_of_unseen(includes_unseen: Array) -> None:
    if includes_unseen.any():
        warn(
            f"the set includes a label never seen in {includes_unseen.sum():,} of "
            f"{len(includes_unseen):,} rows, where an action with no loss for it has an infinite "
            f'bound; give that loss under the key "{UNSEEN}" or as a last column, or pass every '
            "possible label as classes= when you fit"
        )
