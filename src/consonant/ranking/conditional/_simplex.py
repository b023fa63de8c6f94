"""The dual simplex method, for a batch of linear programs that differ only in their right side.

    maximise Σ score_i w_i   subject to   0 ≤ w_i ≤ 1   and   Σ w_i features_i = target

With d features, a *basis* is d rows, and its *fit* is the plane through their scores. A row above
the fit takes the weight 1 and a row below it 0, and the constraint then fixes the basis rows'
weights. If those lie in [0, 1], the basis is optimal.

Otherwise one of them is too high or too low. The fit then turns about the other d − 1 rows, away
from that one: down if it wants more than 1, which leaves it above, and up if it wants less than 0.
Each row that the fit passes changes side, and so takes up some of the excess. The row that uses up
the last of it joins the basis. Passing many rows in one pivot is the "long step" of Barrodale and
Roberts (1974). If all the rows cannot take up the excess, the program is infeasible.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..._common.arrays import Array

# A weight may pass its limits by this much, which is rounding.
_WEIGHT_TOLERANCE = 1e-9
# A row that nears the fit more slowly than this, beside the row that leaves, is not moving.
_LEAST_SPEED = 1e-9
# Far more than any solve was seen to take. Only a cycle in rounding could reach it.
_MOST_PIVOTS_A_FEATURE = 200

_ABOVE = 1.0
_IN_BASIS = 0.0


@dataclass
class _Unsolved:
    """The programs that are still pivoting. Each array has one entry for each."""

    numbers: Array  # their places in the batch
    targets: Array
    basis: Array
    # The inverse of the basis rows' features, transposed. Its row j is the change of the fit that
    # lifts it by 1 at basis row j, and by 0 at the others.
    turns: Array
    residuals: Array
    sides: Array  # of each row: 1 above the fit, −1 below it, and 0 in the basis

    def keep(self, is_kept: Array) -> None:
        if not is_kept.all():
            vars(self).update({name: array[is_kept] for name, array in vars(self).items()})


def optimal_bases(
    features: Array, residuals: Array, is_above: Array, targets: Array
) -> tuple[Array, Array]:
    """Solve the program for each target, from the basis that the first d rows make.

    `residuals` and `is_above` say where each row lies beside the fit of that basis. This gives a
    basis for each target, and whether there is an optimum at all.
    """
    n_programs, n_features = targets.shape
    sides = np.where(is_above, _ABOVE, -_ABOVE)
    sides[:n_features] = _IN_BASIS
    bases = np.tile(np.arange(n_features), (n_programs, 1))
    is_solved = np.zeros(n_programs, dtype=bool)
    unsolved = _Unsolved(
        numbers=np.arange(n_programs),
        targets=targets,
        basis=bases.copy(),
        turns=np.tile(np.linalg.inv(features[:n_features]).T, (n_programs, 1, 1)),
        residuals=np.tile(residuals, (n_programs, 1)),
        sides=np.tile(sides, (n_programs, 1)),
    )
    for _ in range(_MOST_PIVOTS_A_FEATURE * n_features):
        weights = _basis_weights(features, unsolved)
        is_optimal = _excess(weights).max(axis=1) <= _WEIGHT_TOLERANCE
        bases[unsolved.numbers[is_optimal]] = unsolved.basis[is_optimal]
        is_solved[unsolved.numbers[is_optimal]] = True
        unsolved.keep(~is_optimal)
        if not len(unsolved.numbers):
            break
        _pivot(features, unsolved, weights[~is_optimal])
    return bases, is_solved


def _basis_weights(features: Array, programs: _Unsolved) -> Array:
    left_for_basis = programs.targets - np.maximum(programs.sides, 0) @ features
    return np.asarray(np.einsum("pjf,pf->pj", programs.turns, left_for_basis))


def _excess(weights: Array) -> Array:
    """How far each lies outside [0, 1]."""
    return np.asarray(np.maximum(-weights, weights - 1))


def _pivot(features: Array, programs: _Unsolved, weights: Array) -> None:
    """Exchange one row of each basis, and drop the programs that turn out infeasible."""
    each = np.arange(len(weights))
    excess = _excess(weights)
    # The steepest edge: the most excess for the least turn of the fit.
    lengths = np.sqrt(np.einsum("pjf,pjf->pj", programs.turns, programs.turns))
    leaving = np.where(excess > _WEIGHT_TOLERANCE, excess / lengths, -1).argmax(axis=1)
    direction = np.where(weights[each, leaving] < 0, 1.0, -1.0)
    rises = (direction[:, None] * programs.turns[each, leaving]) @ features.T

    entering, step, is_feasible = _long_step(programs, rises, excess[each, leaving])
    rises *= step[:, None]
    programs.residuals -= rises
    programs.sides[each, programs.basis[each, leaving]] = -direction
    programs.sides[each, entering] = _IN_BASIS
    programs.basis[each, leaving] = entering
    programs.keep(is_feasible)
    _update_turns(programs.turns, features[entering[is_feasible]], leaving[is_feasible])


def _long_step(programs: _Unsolved, rises: Array, excess: Array) -> tuple[Array, Array, Array]:
    """Turn each fit until the excess is used up, and change the sides of the rows that it passes.

    `rises` is how fast the fit rises at each row. This gives the row at which it stops, how far it
    has turned, and whether there is such a row.
    """
    speeds = programs.sides * rises
    with np.errstate(divide="ignore", invalid="ignore"):
        meetings = np.where(speeds > _LEAST_SPEED, programs.residuals / rises, np.inf)
    each = np.arange(len(excess))
    order = np.argsort(meetings, axis=1)
    taken_up = np.cumsum(np.take_along_axis(speeds, order, axis=1), axis=1)
    is_enough = taken_up >= excess[:, None] - _WEIGHT_TOLERANCE
    n_passed = is_enough.argmax(axis=1)
    entering = order[each, n_passed]
    step = meetings[each, entering]
    is_feasible = is_enough[each, n_passed] & np.isfinite(step)

    program, place = np.nonzero(np.arange(n_passed.max()) < n_passed[:, None])
    programs.sides[program, order[program, place]] *= -1
    return entering, np.where(is_feasible, step, 0.0), is_feasible


def _update_turns(turns: Array, entering_features: Array, leaving: Array) -> None:
    """One step of Gauss–Jordan elimination, in place."""
    each = np.arange(len(turns))
    rises = np.einsum("pjf,pf->pj", turns, entering_features)
    new_turn = turns[each, leaving] / rises[each, leaving][:, None]
    turns -= np.einsum("pj,pf->pjf", rises, new_turn)
    turns[each, leaving] = new_turn
