"""Choosing an action when the distribution is known only to lie in a credal set.

The criteria's names speak of gains. On losses, Γ-maximin makes the greatest expected loss least.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from ..._common.arrays import Array
from ..._common.messages import check_choice
from .._batch import Batch
from ._actions import least
from ._admissibility import e_admissible
from ._loss_table import LossTable
from ._results import Decision, index_for

Criterion: TypeAlias = Literal[
    "gamma_maximin", "gamma_maximax", "hurwicz", "minimax_regret", "e_admissibility"
]

# An expected saving below this share of the losses' range is rounding, and dominates nothing.
_DOMINANCE_TOLERANCE = 1e-12
_DEFAULT_OPTIMISM = 0.5


class _Figures(NamedTuple):
    """Each is rows × actions."""

    is_best: Array
    undominated: Array
    lower_loss: Array
    upper_loss: Array
    max_regret: Array
    is_eligible: Array


@dataclass(frozen=True)
class DecisionRule:
    """A criterion, with Hurwicz's weight on the least expected loss."""

    criterion: Criterion
    optimism: float | None

    def __post_init__(self) -> None:
        check_choice("criterion", self.criterion, get_args(Criterion))
        if self.optimism is None:
            return
        if self.criterion != "hurwicz":
            raise ValueError(f'optimism goes with criterion="hurwicz", not {self.criterion!r}')
        if not (isinstance(self.optimism, Real) and 0 <= self.optimism <= 1):
            raise ValueError(f"optimism must lie between 0 and 1, not {self.optimism!r}")

    def decide(self, tables: Iterable[LossTable], actions: Array, rows: Batch) -> Decision:
        """`tables` hold the rows, a few at a time."""
        parts = [self._figures(table) for table in tables] or [_no_figures(len(actions))]
        figures = _Figures(*map(np.concatenate, zip(*parts, strict=True)))
        best = actions[figures.is_best.argmax(axis=1)]
        is_single = rows.is_single and len(best) == 1
        if is_single:
            figures = _Figures(*(figure[0] for figure in figures))
        return Decision(
            actions,
            best.item() if is_single else best,
            figures.undominated,
            figures.lower_loss,
            figures.upper_loss,
            figures.max_regret if self.criterion == "minimax_regret" else None,
            figures.is_eligible if self.criterion == "e_admissibility" else None,
            index_for(rows, len(best)),
        )

    def _figures(self, table: LossTable) -> _Figures:
        lower_loss = table.lower_loss()
        upper_loss = table.upper_loss()
        undominated, max_regret = _compare_pairs(table)
        is_eligible = undominated
        if self.criterion == "e_admissibility":
            is_eligible = e_admissible(table, undominated)
        if self.criterion == "minimax_regret":
            score = max_regret
        else:
            score = self._blend(lower_loss, upper_loss)
        self._refuse_infinite_ties(score, is_eligible)
        is_best = least(score, upper_loss, among=is_eligible)
        return _Figures(is_best, undominated, lower_loss, upper_loss, max_regret, is_eligible)

    def _blend(self, lower_loss: Array, upper_loss: Array) -> Array:
        """The ends are taken apart, so that no infinity is multiplied by 0."""
        if self.criterion == "gamma_maximax" or self.optimism == 1:
            return lower_loss
        if self.criterion != "hurwicz" or self.optimism == 0:
            return upper_loss
        optimism = _DEFAULT_OPTIMISM if self.optimism is None else self.optimism
        with np.errstate(invalid="ignore"):
            return optimism * lower_loss + (1 - optimism) * upper_loss

    def _refuse_infinite_ties(self, score: Array, is_eligible: Array) -> None:
        leads_at_infinity = least(score, among=is_eligible) & np.isinf(score)
        if np.isnan(score).any() or (leads_at_infinity.sum(axis=1) > 1).any():
            raise ValueError(
                f"{self.criterion} cannot rank the actions, as their expected losses are unbounded "
                "on this credal set; give bounds= on the outcome, or use contour.decide"
            )


def _compare_pairs(table: LossTable) -> tuple[Array, Array]:
    """Rows × actions: whether each is undominated, and its largest regret.

    An action dominates a rival if the mean of (its loss − the rival's) is always below 0. Under one
    member, its regret is the largest such mean among the rivals. The maximum over members and that
    over rivals may be swapped, so the same upper expectations give both.
    """
    n_rows, n_actions, _ = table.losses.shape
    tolerance = _DOMINANCE_TOLERANCE * table.scale[:, None]
    undominated = np.ones((n_rows, n_actions), dtype=bool)
    max_regret = np.empty((n_rows, n_actions))
    for action in range(n_actions):
        excess = table.upper_excess(action)
        undominated &= excess >= -tolerance
        max_regret[:, action] = excess.max(axis=1)
    return undominated, max_regret


def _no_figures(n_actions: int) -> _Figures:
    numbers = np.empty((0, n_actions))
    flags = np.empty((0, n_actions), dtype=bool)
    return _Figures(flags, flags, numbers, numbers, numbers, flags)
