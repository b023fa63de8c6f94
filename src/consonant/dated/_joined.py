"""One contour for a batch whose rows were answered by different models."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .._common.arrays import Array
from ..imprecise import Consonance, LabelContour, NumberSpace, NumericContour
from ..ranking import Floor, Joined


def joined_numbers(
    parts: Sequence[tuple[Array, NumericContour]], consonance: Consonance, space: NumberSpace
) -> NumericContour:
    """Each part comes with the positions of its rows in the batch. All keep to `space`."""
    n_samples = sum(len(rows) for rows, _ in parts)
    best, least, steps = np.empty((3, n_samples))
    for rows, contour in parts:
        best[rows] = contour.best
        least[rows] = contour.floor.value
        steps[rows] = contour.floor.step
    joined = Joined.of([(rows, contour.transducer) for rows, contour in parts])
    floor = Floor(least, "weights", unraised=steps)
    return NumericContour(joined, best, floor, consonance, space=space)


def joined_labels(
    parts: Sequence[tuple[Array, LabelContour]], consonance: Consonance
) -> LabelContour:
    """Each part comes with the positions of its rows in the batch. All are raw, on one list."""
    labels = parts[0][1].labels
    p_values = np.empty((sum(len(rows) for rows, _ in parts), len(labels)))
    least, steps = np.zeros((2, *p_values.shape))
    unseen = np.empty(len(p_values))
    for rows, contour in parts:
        p_values[rows] = contour.p_values
        least[rows] = contour.floor.value
        steps[rows] = contour.floor.step
        unseen[rows] = contour.unseen
    spaces = [contour.outcome_space for _, contour in parts]
    joined = LabelContour(
        p_values,
        labels,
        consonance=consonance,
        unseen=None if all(space.is_closed for space in spaces) else unseen,
        has_strays=any(space.has_strays for space in spaces),
        floor=Floor(least, "weights", unraised=steps),
    )
    for _, contour in parts:
        if contour.pooled_labels is not None:
            joined = joined.calibrated_apart(contour.pooled_labels)
    return joined
