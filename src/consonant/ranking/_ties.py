"""The tie rule: scores within rounding of each other tie, and a tie favours the candidate.

Rounding that broke ties at random would be harmless, but it follows the route: a model's sums
differ between one row and a batch, so a new row could lose to every calibration row that it
repeats. So one side of each comparison is moved by as much as rounding could have moved it, and
the comparison itself is exact. A transductive predictor lowers the candidate's score, and an
inductive one raises the calibration scores, once.
"""

from __future__ import annotations

import numpy as np

from .._common.arrays import Array, Numbers
from .._common.pairs import first_key, is_paired, paired, second_key
from .._common.rounding import MERGED_ERRORS, SUM_ERROR, are_round

# Equal scores that come from separate fits or formulas agree to this share of their size.
_TIE_TOLERANCE = 1e-11
# The error that is measured on a few rows is multiplied by this, to hold for all of them.
_NOISE_MARGIN = 8


def lowered(scores: Numbers, noise: Numbers = 0.0) -> Array:
    """The least value that ties with each score. `noise` is any error beyond its last digits."""
    return _moved(scores, -_TIE_TOLERANCE, -noise)


def raised(scores: Numbers, noise: Numbers = 0.0) -> Array:
    """The greatest value that ties with each score."""
    return _moved(scores, _TIE_TOLERANCE, noise)


def _moved(scores: Numbers, share: float, amount: Numbers) -> Array:
    """score + share × |score| + amount, as a product so that infinite scores stay so."""
    return np.asarray(scores * (1 + np.sign(scores) * share) + amount)


def at_least(scores: Numbers, candidate: Numbers, noise: float = 0.0) -> Array:
    """Which scores are above the candidate's, or tie with it."""
    if not is_paired(scores):
        return np.asarray(scores >= lowered(candidate, noise))
    first_is_at_least = at_least(first_key(scores), first_key(candidate), noise)
    first_is_above = ~at_least(first_key(candidate), first_key(scores), noise)
    second_is_at_least = at_least(second_key(scores), second_key(candidate), noise)
    return np.asarray(first_is_above | (first_is_at_least & second_is_at_least))


def typical_size(scores: Array) -> float:
    """The median size of the finite scores, by their first keys; 0 if there are none."""
    sizes = np.abs(first_key(scores)[np.isfinite(scores)])
    return float(np.median(sizes)) if len(sizes) else 0.0


def calibration_keys(scores: Array, magnitudes: Array, noise: Array, y: Array) -> Array:
    """Calibration scores, each raised by as much as rounding could have lowered it.

    `magnitudes` are the sizes of the numbers behind each score, and `noise` any error that was
    measured. These bound the error, so no share of the score is added: round scores of round
    outcomes stay exact, and so do scores that are all 0.
    """
    if is_paired(scores):
        first = calibration_keys(first_key(scores), first_key(magnitudes), first_key(noise), y)
        second = calibration_keys(second_key(scores), second_key(magnitudes), second_key(noise), y)
        margins = first - _finite(first_key(scores))
        return paired(_merged(first, margins), second)
    error = _NOISE_MARGIN * noise.max(initial=0)
    is_round = are_round(_finite(scores)) and (y.dtype.kind != "f" or are_round(y))
    if scores.any() and not is_round:
        # A prediction near 0 may be what is left of terms as large as any other row's.
        sizes = _finite(magnitudes)
        error += SUM_ERROR * np.maximum(sizes, _median(sizes))
    return _moved(scores, 0.0, error)


def overruled(scores: Array, rows: Array, value: float) -> Array:
    """Plain or paired scores, with every key of the rows that a mask marks set to `value`."""
    if not rows.any():
        return scores
    return np.where(rows, paired(value, value) if is_paired(scores) else value, scores)


def snapped(scores: Array, known: Array) -> Array:
    """Paired scores whose first key is the calibration's own, wherever the two tie.

    Without this, rounding in the first key would decide before the second key could. `known` are
    the calibration's distinct first keys in order, of which the last is infinite.
    """
    keys = first_key(scores)
    extremes = known[[0, max(len(known) - 2, 0)]]
    # A score such as 1 − p is as inexact as 1 is, however small it comes out.
    least_size = min(1.0, np.abs(_finite(extremes)).max())
    noise = _TIE_TOLERANCE * np.maximum(least_size - np.abs(keys), 0)
    position = np.searchsorted(known, lowered(keys, noise))
    nearest = known[position.clip(max=len(known) - 1)]
    return paired(np.where(nearest <= raised(keys, noise), nearest, keys), second_key(scores))


def _merged(keys: Array, margins: Array) -> Array:
    """Keys that lie within their margins of each other all become the largest of them."""
    order = np.argsort(keys)
    ordered = keys[order]
    is_apart_from_next = ordered[1:] - MERGED_ERRORS * _finite(margins[order][1:]) > ordered[:-1]
    ends_a_run = np.append(is_apart_from_next, True)
    end_of_own_run = np.minimum.accumulate(np.where(ends_a_run, ordered, np.inf)[::-1])[::-1]
    return np.asarray(end_of_own_run[np.argsort(order)])


def _median(values: Array) -> float:
    """``np.median``, which is several times slower since it partitions at three places."""
    upper_middle = len(values) // 2
    parted = np.partition(values, upper_middle)
    if len(values) % 2:
        return float(parted[upper_middle])
    return float((parted[:upper_middle].max() + parted[upper_middle]) / 2)


def _finite(values: Array) -> Array:
    return np.where(np.isfinite(values), values, 0.0)
