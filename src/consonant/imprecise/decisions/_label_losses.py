"""Reading each action's loss under each label."""

from __future__ import annotations

from numbers import Real
from typing import TypeAlias

import numpy as np

from ..._common.arrays import Array
from ..outcomes._by_label import ByLabel, by_label, is_keyed
from ..outcomes._regions import UNSEEN
from ._actions import Action, action_names

# Actions × labels, or a loss for each action.
LossesByLabel: TypeAlias = ByLabel | dict[Action, ByLabel]

_ROWS_ACTIONS_LABELS = 3


def read_label_losses(
    losses: LossesByLabel[Action], labels: Array, may_end_in_unseen: bool
) -> tuple[Array, Array]:
    """The actions' names, and their losses as rows × actions × (labels, then an unseen label).

    There is one row if no loss differs by row. An unseen label's loss is NaN where none was given.
    It may always be given by name, and as an array's last column if `may_end_in_unseen`.
    """

    def read(values: ByLabel, what: str) -> Array:
        return np.atleast_2d(_with_unseen(values, labels, may_end_in_unseen, what))

    if isinstance(losses, dict):
        actions = action_names(losses)
        by_action = [read(loss, f"the loss of {action!r}") for action, loss in losses.items()]
        return actions, _stacked(by_action)
    if len(_shape(losses)) == _ROWS_ACTIONS_LABELS:
        by_action = [read(loss, "a loss") for loss in np.asarray(losses).swapaxes(0, 1)]
        return action_names(range(len(by_action))), _stacked(by_action)
    if not (is_keyed(losses) and hasattr(losses, "columns")):
        table = read(losses, "losses")
        return action_names(range(len(table))), table[None]
    names = getattr(losses, "index", ())
    if set(labels.tolist()) <= set(names) - set(losses.keys()):
        raise ValueError(
            "the losses need a line for each action and a column for each label: use .T"
        )
    return action_names(names), read(losses, "losses")[None]


def for_each_row(table: Array, n_samples: int, single: bool) -> Array:
    """With one row for each of a contour's. A single row may be asked about any number."""
    if single:
        return table
    if len(table) not in (1, n_samples):
        raise ValueError(f"got losses for {len(table)} rows, but there are {n_samples}")
    return np.broadcast_to(table, (n_samples, *table.shape[1:]))


def _with_unseen(values: ByLabel, labels: Array, may_end_in_unseen: bool, what: str) -> Array:
    """As `by_label`, with one more column for an unseen label."""
    columns = np.array([*labels.tolist(), UNSEEN], dtype=object)
    if isinstance(values, Real):
        return by_label([values] * len(columns), columns, what)
    if is_keyed(values):
        # A known label that is spelt like UNSEEN keeps its key.
        has_unseen = UNSEEN in values and UNSEEN not in labels.tolist()
    else:
        has_extra_column = _shape(values)[-1:] == (len(columns),)
        has_unseen = has_extra_column and may_end_in_unseen
    if has_unseen:
        return by_label(values, columns, what)
    named = by_label(values, labels, what)
    return np.insert(named, len(labels), np.nan, axis=-1)


def _shape(values: object) -> tuple[int, ...]:
    try:
        return np.asarray(values).shape
    except ValueError as error:
        raise ValueError(
            "the losses are lists of unequal lengths; where only some differ by row, "
            "key them by label, as in {'lend': {'repaid': 0, 'default': amounts}}"
        ) from error


def _stacked(by_action: list[Array]) -> Array:
    row_counts = sorted({len(loss) for loss in by_action} - {1})
    if len(row_counts) > 1:
        raise ValueError(f"the actions have losses for different numbers of rows: {row_counts}")
    return np.stack(np.broadcast_arrays(*by_action), axis=1)
