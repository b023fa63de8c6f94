"""Predictive credal sets from several priors at once.

The posteriors of all mixtures of the priors are the mixtures of their posteriors, so the predictive
set is a `CredalHull`. Its regions are Bayesian: they carry no conformal promise.
"""

from typing import Any

import numpy as np
from scipy import stats

from ._common.arrays import Array
from .imprecise import CredalHull

__all__ = ["beta_binomial", "gamma_poisson", "normal"]


def gamma_poisson(priors: Any, y: Any) -> CredalHull:
    """The next Poisson count, from (shape, rate) pairs of Gamma priors: the paper's example.

    Examples
    --------
    >>> gamma_poisson([(2, 1), (5, 1), (9, 2)], [3, 5, 4, 6, 2]).ihdr(0.1)
    IntegerRegion(1..7)
    """
    y, (shapes, rates) = _counts(y, np.inf), _pairs(priors, "(shape, rate)", slice(None))
    shapes, rates = shapes + y.sum(), rates + len(y)
    return CredalHull(map(stats.nbinom, shapes, rates / (rates + 1)))


def beta_binomial(priors: Any, y: Any, trials: int = 1) -> CredalHull:
    """The successes in the next `trials` trials, from (a, b) pairs of Beta priors.

    Each value of y is a count of successes in that many trials.
    """
    if trials < 1 or trials != int(trials):
        raise ValueError(f"trials must be a whole number of at least 1, not {trials}")
    y, (a, b) = _counts(y, trials), _pairs(priors, "(a, b)", slice(None))
    return CredalHull(
        stats.betabinom(trials, *pair)
        for pair in zip(a + y.sum(), b + (trials - y).sum(), strict=True)
    )


def normal(priors: Any, y: Any, sd: float) -> CredalHull:
    """The next normal value of known `sd`, from (mean, sd) pairs of normal priors on its mean."""
    y, (means, spreads) = (
        np.asarray(y, dtype=float).ravel(),
        _pairs(priors, "(mean, sd)", slice(1, 2)),
    )
    if not (np.isfinite(y).all() and sd > 0):
        raise ValueError("y must be finite, and sd positive")
    variances = 1 / (1 / spreads**2 + len(y) / sd**2)
    centres = variances * (means / spreads**2 + y.sum() / sd**2)
    return CredalHull(map(stats.norm, centres, np.sqrt(variances + sd**2)))


def _pairs(priors: Any, names: str, positive: slice) -> Array:
    table = np.array(priors, dtype=float, ndmin=2)
    if table.shape[1:] != (2,) or not (np.isfinite(table).all() and (table[:, positive] > 0).all()):
        raise ValueError(f"priors must be a list of valid {names} pairs, not {priors!r}")
    return table.T


def _counts(y: Any, most: float) -> Array:
    counts = np.asarray(y, dtype=float).ravel()
    if not (
        np.isfinite(counts) & (counts >= 0) & (counts <= most) & (counts == counts.round())
    ).all():
        raise ValueError(f"y must hold whole numbers from 0 to {most:g}")
    return counts
