"""How large an error to expect of a later row.

The logarithm of the scale is linear in the logarithms of four signs of a hard row: its lead, the
size of its prediction, how much the candidates disagree, and what a forest makes of its features.
Each power lies between 0 and 1. So a longer lead never gives a smaller scale, and a lead with few
errors of its own borrows from the others.

A backtest has few origins, and may never see the candidates fall out, as they do when the last
training day was a holiday. So the scale is also kept above a multiple of their disagreement.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from scipy.optimize import minimize

from .._common.arrays import Array
from ..learners import extra_trees
from ._backtest import Backtest
from ._rows import spread

if TYPE_CHECKING:
    from ..learners import Trees

# Beyond the longest lead that was tested, errors grow at least as a random walk's do.
_LEAST_POWER_BEYOND = 0.5
# Added to a sign, as a share of its mean, so that a value near 0 does not promise no error at all.
_SIZE_OFFSET = 0.02
_DISAGREEMENT_OFFSET = 0.5
_DIFFICULTY_OFFSET = 0.1
# That multiple is one which this share of the backtest falls under, and has a limit.
_SHARE_RAISED = 0.1
_MOST_PER_DISAGREEMENT = 3.0
_N_TREES = 30
_ROWS_PER_LEAF = 10
_FEWEST_FOR_FOREST = 100
_MOST_FOR_FOREST = 5000
_LEAST_ERROR = 1e-3  # as a share of the mean: errors of 0 would send the scale to 0


class Signs(NamedTuple):
    """What is known of each row before its outcome is."""

    leads: Array
    sizes: Array
    disagreements: Array
    features: Array  # rows × columns, for the forest


@dataclass(frozen=True)
class ErrorScale:
    """The size of error to expect of a later row, as a product of powers.

    Parameters
    ----------
    offsets : array of shape (3,)
        What is added to the lead, the size and the disagreement before the logarithm.
    coefficients : array
        The intercept, and the power of each sign.
    forest : Trees or None
        None if the backtest had too few rows for one.
    per_disagreement : float
        The least scale, as a multiple of the disagreement.
    longest_lead : float
        The longest that was tested.
    """

    offsets: Array
    coefficients: Array
    forest: Trees | None
    per_disagreement: float
    longest_lead: float

    @classmethod
    def fit(cls, signs: Signs, errors: Array, backtest: Backtest) -> tuple[Self, Array]:
        """Learn the scale from a backtest.

        Parameters
        ----------
        signs : Signs
            Those of each of the backtest's entries.
        errors : array of shape (n_entries,)
            Their absolute errors.
        backtest : Backtest
            Their rows and weights.

        Returns
        -------
        scale : ErrorScale
            For new rows.
        scales : array of shape (n_entries,)
            The entries' own, from trees that did not see their rows.
        """
        shares = backtest.shares()
        offsets = np.array(
            [
                1.0,
                _SIZE_OFFSET * (shares @ signs.sizes) or 1.0,
                _DISAGREEMENT_OFFSET * (shares @ signs.disagreements) or 1.0,
            ]
        )
        logs = _logs(signs, offsets)
        coefficients = _powers(logs, errors, shares)
        forest = None
        if len(np.unique(backtest.rows)) >= _FEWEST_FOR_FOREST:
            left_over = errors / _scale(logs, coefficients)
            forest, difficulty = _forest(signs.features, left_over, backtest.rows)
            logs = np.column_stack([logs, np.log(difficulty + _DIFFICULTY_OFFSET)])
            coefficients = _powers(logs, errors, shares)
        scales = _scale(logs, coefficients)
        usual = weighted_quantile(signs.disagreements / scales, shares, 1 - _SHARE_RAISED)
        per_disagreement = 1 / max(usual, 1 / _MOST_PER_DISAGREEMENT)
        fitted = cls(offsets, coefficients, forest, per_disagreement, float(signs.leads.max()))
        return fitted, np.maximum(scales, per_disagreement * signs.disagreements)

    def of(self, signs: Signs) -> Array:
        """Give each row's scale.

        Parameters
        ----------
        signs : Signs
            Those of new rows.

        Returns
        -------
        array of shape (n_samples,)
            Positive numbers.
        """
        logs = _logs(signs, self.offsets)
        if self.forest is not None:
            difficulty = self.forest.predict(signs.features)[:, 0] ** 2
            logs = np.column_stack([logs, np.log(difficulty + _DIFFICULTY_OFFSET)])
        times_longest = np.maximum(signs.leads / self.longest_lead, 1)
        lacking_power = max(_LEAST_POWER_BEYOND - self.coefficients[1], 0)
        scales = _scale(logs, self.coefficients) * times_longest**lacking_power
        return np.asarray(np.maximum(scales, self.per_disagreement * signs.disagreements))


def weighted_quantile(values: Array, shares: Array, level: float) -> float:
    return float(np.quantile(values, level, weights=shares, method="inverted_cdf"))


def _logs(signs: Signs, offsets: Array) -> Array:
    columns = np.column_stack([signs.leads, signs.sizes, signs.disagreements])
    return np.asarray(np.log1p(columns / offsets))


def _scale(logs: Array, coefficients: Array) -> Array:
    # Not a matrix product, whose rounding would follow the batch.
    return np.asarray(np.exp(coefficients[0] + (logs * coefficients[1:]).sum(axis=1)))


def _powers(logs: Array, errors: Array, shares: Array) -> Array:
    """The most likely coefficients, were each error exponential with its scale s as the mean.

    The loss is the mean of log s + error / s. It is convex in the coefficients, and its slope
    along log s is 1 − error / s.
    """
    mean_error = float(shares @ errors) or 1.0
    relative = np.maximum(errors / mean_error, _LEAST_ERROR)
    centres = shares @ logs
    matrix = np.column_stack([np.ones(len(logs)), logs - centres])

    def loss_and_gradient(coefficients: Array) -> tuple[float, Array]:
        log_scales = matrix @ coefficients
        ratios = relative * np.exp(-log_scales)
        return float(shares @ (log_scales + ratios)), matrix.T @ (shares * (1 - ratios))

    bounds = [(None, None), *[(0, 1)] * logs.shape[1]]
    start = np.zeros(matrix.shape[1])
    found = minimize(loss_and_gradient, start, jac=True, bounds=bounds, method="L-BFGS-B").x
    intercept = found[0] + np.log(mean_error) - centres @ found[1:]
    return np.array([intercept, *found[1:]])


def _forest(features: Array, errors: Array, rows: Array) -> tuple[Trees, Array]:
    """Trees for the root of the error, and the square of what they say of each entry, out of bag.

    A row has much the same error from every origin, so it goes in once, with their mean. The root
    keeps a few wild rows from deciding every split.
    """
    from ..learners import Trees  # which loads Treelite

    _, first_entries, row_of_entry = np.unique(rows, return_index=True, return_inverse=True)
    roots = np.bincount(row_of_entry, np.sqrt(errors)) / np.bincount(row_of_entry)
    features = features[first_entries]
    chosen = spread(np.arange(len(roots)), _MOST_FOR_FOREST)
    trees = extra_trees(features.shape[1], _N_TREES, _ROWS_PER_LEAF, random_state=0)
    trees.set_params(bootstrap=True, oob_score=True).fit(features[chosen], roots[chosen])
    estimates = trees.predict(features)
    estimates[chosen] = trees.oob_prediction_
    return Trees.of(trees), estimates[row_of_entry] ** 2
