"""How far rounding may move a number.

Each size here is a margin within which two scores tie. One that is too small can cost coverage,
and one that is too large only adds ties, which widen a region. So they err on the large side.
"""

from __future__ import annotations

import numpy as np

from .arrays import Array, Numbers

EPSILON = float(np.finfo(float).eps)

# Two routes to one sum differ by less than this share of the total size of its terms. An addition
# errs by at most EPSILON / 2 of that total, so two orders of adding n terms differ by less than
# n × EPSILON of it. That proves the margin for 64 terms. Errors of either sign mostly cancel, and
# grow as √n, so in practice it holds for thousands.
SUM_ERROR = 64 * EPSILON

# A multiple of 1/4 below 2⁴⁰ takes 42 of a float's 53 bits. With 11 to spare, sums of 2¹¹ such
# numbers are exact, and a result that was rounded looks like one at most once in 2¹¹.
_ROUND_STEP = 0.25
_LARGEST_ROUND = 2.0**40
_FIRST_LOOK = 64  # values, which most often settle it

# A fit errs in proportion to the outcomes' spread. This share is about 450 × EPSILON: a few sums
# in a row, each within SUM_ERROR. It is no bound for an ill-conditioned fit, which adds its own.
_FIT_ERROR = 1e-13
# However small the spread, a prediction is held only to the spacing of floats at the outcomes'
# size. This many steps allow each of two residuals four roundings of half a step.
_LAST_DIGIT_STEPS = 4

# Paired scores whose first keys lie within this many of their rounding errors count as tied: each
# of the two may be off by one.
MERGED_ERRORS = 2


def to_kept_digits(value: float) -> float:
    """Round to the 15 digits that a float always keeps, so that 0.07 × 100 is 7."""
    return float(f"{value:.15g}")


def complement(level: Numbers) -> Array:
    """1 − level, to the 15 decimals that a float always holds, so that 1 − 0.9 is 0.1."""
    return np.asarray(np.round(1 - level, 15))


def are_round(values: Array) -> bool:
    """Whether all are whole numbers, halves or quarters, whose sums floats hold exactly.

    Arithmetic that had to round almost never leaves such numbers.
    """
    if values.size > _FIRST_LOOK and not are_round(values.flat[:_FIRST_LOOK]):
        return False
    return bool(np.all(np.abs(values) < _LARGEST_ROUND) and np.all(values % _ROUND_STEP == 0))


def rounding_noise(y: Array) -> float:
    """How far rounding may move a residual of these outcomes, in their units."""
    from_the_fit = _FIT_ERROR * np.ptp(y)
    from_the_last_digit = _LAST_DIGIT_STEPS * np.spacing(np.abs(y).max())
    return float(from_the_fit + from_the_last_digit)
