"""E-admissibility: which actions are best under some member of the credal set.

Write g_b for the saving of an action over the rival b: the rival's loss minus its own. The action
is E-admissible if max_P min_b E_P[g_b] ≥ 0, over the members P. That is a linear programme, and by
the minimax theorem its value is also

    min_w max_P E_P[Σ_b w_b g_b],    over the weights w ≥ 0 that sum to 1.

The inner maximum is an upper expectation. As the constraints on P are nested, it has a closed form,
and so has a member that attains it. So the programme is solved by cutting planes, with a variable
for each action and none for the outcomes, of which there are thousands on the line:

1. Find the member that is best for the weights. If even its mean is negative, that mixture of
   rivals always does better, and the action is not E-admissible.
2. Find the weights that are worst for the members so far. If even their value is not negative, the
   action is best under some mixture of those members, which is a member too.

A round that settles nothing adds a new vertex of the credal set, so the search ends.
"""

from __future__ import annotations

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from ..._common.arrays import Array, chunks, unique_rows
from ..credal._nested_sets import maximisers
from ._loss_table import LossTable

# A mean saving within this share of the losses' range is a tie. The solver works to a tenth of it.
_TIE = 1e-8
_SOLVER_OPTIONS = {
    "primal_feasibility_tolerance": _TIE / 10,
    "dual_feasibility_tolerance": _TIE / 10,
}
# A loss that grows without end is cut off at this many times that range, for the solver's sake.
_LARGEST_LOSS = 1e6
# Only rounding keeps a search going this long. Its action was never beaten, and counts as a tie.
_MOST_ROUNDS = 1000
# A call to the solver costs more than a small programme, so it gets about this many terms at once.
_TERMS_PER_CALL = 10_000


def e_admissible(table: LossTable, undominated: Array) -> Array:
    """Rows × actions."""
    # The best action under any member is undominated. So if only two are, the member under which
    # one is no worse than the other makes it best.
    unsettled = np.flatnonzero(undominated.sum(axis=1) > 2)
    admissible = undominated.copy()
    if not len(unsettled):
        return admissible
    shifted = table.losses[unsettled] - table.least[unsettled, None, None]
    cap = _LARGEST_LOSS * table.scale[unsettled, None, None]
    losses = np.clip(shifted, -cap, cap) / table.scale[unsettled, None, None]
    masses = table.masses[unsettled]

    distinct, copy_of = unique_rows(np.hstack([masses, losses.reshape(len(losses), -1)]))
    found = undominated[unsettled[distinct]]
    for action in range(found.shape[1]):
        asked = np.flatnonzero(found[:, action])
        rows = distinct[asked]
        savings = losses[rows] - losses[rows, action, None]
        found[asked, action] = _is_best_under_some_member(masses[rows], savings)
    admissible[unsettled] = found[copy_of]
    return admissible


def _is_best_under_some_member(masses: Array, savings: Array) -> Array:
    """For each row. `savings` is rows × rivals × outcomes, and the action is among its rivals."""
    n_rows, n_rivals, _ = savings.shape
    is_beaten = np.zeros(n_rows, dtype=bool)
    rows = np.arange(n_rows)  # those still open
    weights = np.full((n_rows, n_rivals), 1 / n_rivals)
    cuts = np.empty((n_rows, 0, n_rivals))  # the mean savings under each member so far
    for _ in range(_MOST_ROUNDS):
        means = _means_under_best_member(masses[rows], savings[rows], weights)
        is_beaten[rows] = (weights * means).sum(axis=1) < -_TIE
        is_open = ~is_beaten[rows] & (means.min(axis=1) < -_TIE)
        rows = rows[is_open]
        if not len(rows):
            break
        cuts = np.concatenate([cuts, means[:, None]], axis=1)[is_open]
        weights, value = _worst_weights(cuts)
        # The gap between the two thresholds makes the next cut a new one, despite rounding.
        is_open = value < -2 * _TIE
        rows = rows[is_open]
        cuts = cuts[is_open]
        weights = weights[is_open]
    return ~is_beaten


def _means_under_best_member(masses: Array, savings: Array, weights: Array) -> Array:
    """Rows × rivals, under the member that makes the weighted saving largest."""
    outcomes = maximisers(np.einsum("rb,rbk->rk", weights, savings))
    at_outcomes = np.take_along_axis(savings, outcomes[:, None], axis=2)
    return np.asarray(np.einsum("rk,rbk->rb", masses, at_outcomes))


def _worst_weights(cuts: Array) -> tuple[Array, Array]:
    """For each row, the weights w that make z = max(cuts @ w) least, and that z."""
    n_rows, n_cuts, n_rivals = cuts.shape
    parts = chunks(n_rows, n_cuts * n_rivals, _TERMS_PER_CALL)
    solutions = np.concatenate([_solve_together(cuts[part]) for part in parts])
    return np.maximum(solutions[:, :-1], 0), solutions[:, -1]


def _solve_together(cuts: Array) -> Array:
    """Rows × (w, z). The rows share no variable, so the least sum of their z makes each least."""
    n_rows, n_cuts, n_rivals = cuts.shape
    is_z = np.append(np.zeros(n_rivals), 1.0)
    below_z = np.insert(cuts, n_rivals, -1.0, axis=2)
    sums_to_one = np.broadcast_to(1 - is_z, (n_rows, 1, n_rivals + 1))
    limits = [(0, np.inf)] * n_rivals + [(-np.inf, np.inf)]
    solution = linprog(
        np.tile(is_z, n_rows),
        A_ub=_block_diagonal(below_z),
        b_ub=np.zeros(n_rows * n_cuts),
        A_eq=_block_diagonal(sums_to_one),
        b_eq=np.ones(n_rows),
        bounds=np.tile(limits, (n_rows, 1)),
        options=_SOLVER_OPTIONS,
    )
    if not solution.success:
        raise RuntimeError(f"the linear programme for E-admissibility failed: {solution.message}")
    return np.asarray(solution.x).reshape(n_rows, n_rivals + 1)


def _block_diagonal(blocks: Array) -> sparse.bsr_array:
    n_blocks = len(blocks)
    return sparse.bsr_array((np.array(blocks), np.arange(n_blocks), np.arange(n_blocks + 1)))
