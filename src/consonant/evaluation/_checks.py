"""Checks on a contour, and on the outcomes to measure it against."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from .._common.arrays import Array
from .._common.protocols import VectorLike
from ..data import as_labels, check_outcome_vector, positions
from ..imprecise import Contour, JointContour, LabelContour, NumberSpace
from ..ranking import Levels, check_levels


def levels_to_measure(alpha: Levels) -> list[float]:
    """In rising order."""
    if isinstance(alpha, Mapping):
        raise TypeError(
            "to measure an alpha for each label, pass the list of their levels: coverage_by() then"
            " shows each label at its own"
        )
    return sorted(check_levels(alpha))


def check_contour(contour: object) -> None:
    if not isinstance(contour, Contour):
        raise TypeError(
            f"expected a contour, as from predict_contour(X), not {type(contour).__name__}"
        )
    if not contour:
        raise ValueError("the contour has no rows to measure")


def check_outcomes(contour: Contour, y: VectorLike | None) -> Array:
    """One outcome for each row of a batch; one or more for a single contour."""
    if isinstance(contour, JointContour):
        space = replace(contour.outcome_space, given=NumberSpace())  # a broken limit is just a miss
        return space.check(y, None if contour.is_single else len(contour))
    vector = None if y is None else np.atleast_1d(as_labels(y))
    outcomes = check_outcome_vector(vector, None)
    if not contour.is_single and len(outcomes) != len(contour):
        raise ValueError(f"the contour has {len(contour)} rows, but y has {len(outcomes)}")
    if not len(outcomes):
        raise ValueError("y has no outcomes to measure against")
    if isinstance(contour, LabelContour) and (positions(contour.labels, outcomes) >= 0).any():
        return outcomes  # y is of the right kind, and any other value in it is a new label
    if isinstance(contour.outcome_space, NumberSpace):
        return NumberSpace().check(outcomes)  # one that breaks a limit is just a miss
    return contour.outcome_space.check(outcomes)
