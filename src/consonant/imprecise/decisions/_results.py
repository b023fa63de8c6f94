"""What `decide` returns, on a contour and on a credal set."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from ..._common.arrays import Array, Numbers
from ...data import frame, positions
from .._batch import Batch
from ._actions import action_names

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class BoundedDecision:
    """An action for each row, with a bound that its real loss exceeds at most alpha of the time.

    `LabelContour.decide` and `NumericContour.decide` make these. For a single row, the arrays have
    no row axis.

    Parameters
    ----------
    actions : array of shape (n_actions,)
        The names of the actions.
    best : action, or array of shape (n_samples,)
        The action whose worst loss over the region is least.
    loss_bound : float or array of shape (n_samples,)
        That worst loss. It may be infinite.
    worst_loss : array of shape (n_actions,) or (n_samples, n_actions)
        Each action's worst loss over the region. The promise holds for all of them at once.
    index : pandas.Index, optional
        The rows' names, for `to_frame`.

    Examples
    --------
    >>> import consonant as cn
    >>> contour = cn.LabelContour([0.25, 1.0], ["rain", "sun"])
    >>> decision = contour.decide({"umbrella": [1, 1], "none": [8, 0]}, alpha=0.1)
    >>> decision.best, decision.loss_bound, decision.worst_loss
    ('umbrella', 1.0, array([1., 8.]))
    """

    actions: Array
    best: Hashable | Array
    loss_bound: Numbers
    worst_loss: Array
    index: pd.Index | None = field(default=None, repr=False, compare=False)

    def to_frame(self) -> pd.DataFrame:
        """Write the recommendation as a table.

        Returns
        -------
        pandas.DataFrame
            One line for each row, with the ``best`` action and its ``loss_bound``.
        """
        columns = {"best": _as_column(self.best), "loss_bound": np.atleast_1d(self.loss_bound)}
        return frame(columns, index=self.index)


@dataclass(frozen=True)
class Decision:
    """What a credal set recommends, for one row or a batch.

    `LabelCredalSet.decide` and `NumericCredalSet.decide` make these. For a single row, the arrays
    have no row axis. The figures are expected losses under the set's members, which need not
    include the true distribution. **They do not bound the real loss**, even on average; a
    `BoundedDecision` does.

    Parameters
    ----------
    actions : array of shape (n_actions,)
        The names of the actions.
    best : action, or array of shape (n_samples,)
        The undominated action that the criterion prefers. By default, that is the one with the
        least upper expected loss.
    undominated : bool array of shape (n_actions,) or (n_samples, n_actions)
        False where some other action has a smaller expected loss under every member of the set.
    lower_loss, upper_loss : array of shape (n_actions,) or (n_samples, n_actions)
        The least and the greatest expected loss of each action among the members.
    max_regret : array of shape (n_actions,) or (n_samples, n_actions), optional
        The most by which each action's expected loss exceeds that of the best action for the same
        member. Only ``criterion="minimax_regret"`` gives it.
    e_admissible : bool array of shape (n_actions,) or (n_samples, n_actions), optional
        Whether each action is best under some member. Only ``criterion="e_admissibility"`` gives
        it.
    index : pandas.Index, optional
        The rows' names, for `to_frame`.

    Examples
    --------
    >>> import consonant as cn
    >>> credal = cn.LabelContour([0.25, 1.0], ["rain", "sun"]).credal_set()
    >>> decision = credal.decide({"umbrella": [1, 1], "none": [8, 0], "stay in": [3, 3]})
    >>> decision.best, decision.undominated, decision.upper_loss
    ('umbrella', array([ True,  True, False]), array([1., 2., 3.]))
    """

    actions: Array
    best: Hashable | Array
    undominated: Array
    lower_loss: Array
    upper_loss: Array
    max_regret: Array | None = None
    e_admissible: Array | None = None
    index: pd.Index | None = field(default=None, repr=False, compare=False)

    def to_frame(self) -> pd.DataFrame:
        """Write the recommendation as a table.

        Returns
        -------
        pandas.DataFrame
            One line for each row, with the ``best`` action, its ``upper_loss``, and a list of the
            ``undominated`` actions. If the criterion gave them, its ``max_regret`` or a list of the
            ``e_admissible`` actions follows.
        """
        best = _as_column(self.best)
        best_cells = (np.arange(len(best)), positions(self.actions, best))
        columns = {
            "best": best,
            "upper_loss": np.atleast_2d(self.upper_loss)[best_cells],
            "undominated": self._named(self.undominated),
        }
        if self.max_regret is not None:
            columns["max_regret"] = np.atleast_2d(self.max_regret)[best_cells]
        if self.e_admissible is not None:
            columns["e_admissible"] = self._named(self.e_admissible)
        return frame(columns, index=self.index)

    def _named(self, mask: Array) -> list[list[Hashable]]:
        return [self.actions[row].tolist() for row in np.atleast_2d(mask)]


def bounded_decision(
    actions: Array, worst_loss: Array, is_best: Array, rows: Batch
) -> BoundedDecision:
    """From rows × actions. Of several best actions, the first is taken."""
    best = actions[is_best.argmax(axis=1)]
    loss_bound = worst_loss.min(axis=1)
    index = index_for(rows, len(best))
    if rows.is_single and len(best) == 1:
        return BoundedDecision(actions, best.item(), loss_bound.item(), worst_loss[0], index)
    return BoundedDecision(actions, best, loss_bound, worst_loss, index)


def index_for(rows: Batch, n_decisions: int) -> pd.Index | None:
    """None where a single row was given several tables of losses."""
    return rows.index if n_decisions == rows.n_samples else None


def _as_column(best: Hashable | Array) -> Array:
    return best if isinstance(best, np.ndarray) else action_names([best])
