"""A contour's answers as the columns of a table."""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping

import numpy as np

from .._common.arrays import Array, unique_rows
from .contours._base import Contour
from .joint._contour import JointContour
from .joint._region import JointRegion
from .outcomes._events import EventLike
from .outcomes._regions import UNSEEN, LabelRegion, NumericRegion, Region


def percent(alpha: float) -> str:
    """Write a level as the coverage that stands in a column's name.

    Parameters
    ----------
    alpha : float
        The miss rate.

    Returns
    -------
    str
        The coverage in percent, without the sign.

    Examples
    --------
    >>> percent(0.1), percent(0.025)
    ('90', '97.5')
    """
    return f"{100 - 100 * alpha:.12g}"


def answer_columns(
    contour: Contour,
    prediction: Array,
    regions: Mapping[float, Region] | Region,
    event: EventLike | None,
    probability: Array | None = None,
) -> dict[str, Array]:
    """Lay answers out as the columns that `predict_frame` and the command line give.

    Parameters
    ----------
    contour : LabelContour or NumericContour
        A batch, or a single row, which counts as a batch of one.
    prediction : array of shape (n_samples,)
        The point predictions.
    regions : dict of float to region, or region
        The contour's regions, by miss rate; or the one whose miss rate differs by label, whose
        column is then just ``set``.
    event : event, set of labels or None
        An event to rate.
    probability : array of shape (n_samples,), optional
        An estimate of its chance.

    Returns
    -------
    dict of str to array of shape (n_samples,)
        ``prediction``; ``low_90`` and ``high_90``, or ``set_90``, for each level; and for an
        event, ``lower_probability``, ``upper_probability`` and ``probability``. With several
        targets, each has its own, with its name in front.
    """
    if isinstance(regions, Region):
        columns = {"prediction": prediction, **_region_columns(regions)}
    elif isinstance(contour, JointContour):
        columns = _columns_by_target(contour, prediction, regions)
    else:
        columns = {"prediction": prediction}
        for alpha, region in regions.items():
            for name, column in _region_columns(region).items():
                columns[f"{name}_{percent(alpha)}"] = column
    if event is not None:
        columns["lower_probability"] = np.atleast_1d(contour.lower_probability(event))
        columns["upper_probability"] = np.atleast_1d(contour.upper_probability(event))
    if probability is not None:
        columns["probability"] = probability
    return columns


def escaped_label(label: Hashable) -> str:
    """For a set. A backslash comes before any "|" or backslash, and a label named "(other)"."""
    return apart_from_unseen(re.sub(r"[\\|]", r"\\\g<0>", str(label)))


def apart_from_unseen(label: str) -> str:
    """Write a label so that it cannot be taken for the labels that were never seen.

    Parameters
    ----------
    label : str
        A known label, as text.

    Returns
    -------
    str
        The same, with a backslash before it if it is spelt ``(other)``.
    """
    return f"\\{label}" if label == UNSEEN else label


def _columns_by_target(
    contour: JointContour, prediction: Array, regions: Mapping[float, Region]
) -> dict[str, Array]:
    columns = {}
    for position, target in enumerate(contour.outcome_space.targets):
        columns[f"{target}_prediction"] = np.atleast_2d(prediction)[:, position]
        for alpha, region in regions.items():
            assert isinstance(region, JointRegion)
            columns[f"{target}_low_{percent(alpha)}"] = np.atleast_2d(region.low)[:, position]
            columns[f"{target}_high_{percent(alpha)}"] = np.atleast_2d(region.high)[:, position]
    return columns


def _region_columns(region: Region) -> dict[str, Array]:
    if isinstance(region, LabelRegion):
        return {"set": _sets_as_text(region)}
    if isinstance(region, NumericRegion):
        return {"low": np.atleast_1d(region.low), "high": np.atleast_1d(region.high)}
    raise TypeError(f"a {type(region).__name__} cannot be written as columns")


def _sets_as_text(region: LabelRegion) -> Array:
    """Many rows share a set, so each distinct one is written once."""
    mask = np.column_stack([np.atleast_2d(region.mask), np.atleast_1d(region.includes_unseen)])
    first_rows, set_of_row = unique_rows(np.packbits(mask, axis=1))
    names = np.array([*map(escaped_label, region.labels), UNSEEN], dtype=object)
    texts = ["|".join(names[mask[row]].tolist()) for row in first_rows]
    return np.array(texts, dtype=object)[set_of_row]
