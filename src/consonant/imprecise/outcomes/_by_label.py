"""Reading numbers that users give for each label: pmfs, payoffs and losses."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeAlias, TypeGuard

import numpy as np
from numpy.typing import ArrayLike

from ..._common.arrays import Array
from ...data import known_positions, listed

# In the labels' order, keyed by label, or a function of a label, whose type is the user's.
ByLabel: TypeAlias = ArrayLike | Mapping[Any, ArrayLike] | Callable[[Any], ArrayLike]

# Wide enough for probabilities in float32, or printed to seven decimals.
_PMF_SUM_TOLERANCE = 1e-6


def by_label(values: ByLabel, labels: Array, what: str) -> Array:
    """Put numbers for each label in the labels' order.

    Parameters
    ----------
    values : array-like, dict, series, frame or function
        An array is taken to be in that order already. A dict, a series' index or a frame's columns
        are matched by label. A function is called on each label.
    labels : array of shape (n_labels,)
        The labels.
    what : str
        What a message calls the values.

    Returns
    -------
    array of shape (n_labels,) or (n_samples, n_labels)
        The values as floats.

    Raises
    ------
    ValueError
        If a label is absent or unknown, or a value is not finite.

    Examples
    --------
    >>> by_label({"b": 2, "a": 1}, np.array(["a", "b"]), "the loss")
    array([1., 2.])
    """
    if callable(values):
        values = np.asarray([values(label) for label in labels.tolist()])
    elif is_keyed(values):
        values = _in_order(values, labels, what)
    table = np.asarray(values, dtype=float)
    if table.ndim not in (1, 2) or table.shape[-1] != len(labels):
        raise ValueError(f"{what} has shape {table.shape}, but there are {len(labels)} labels")
    if not np.isfinite(table).all():
        raise ValueError(f"{what} must be finite")
    return table


def is_keyed(values: object) -> TypeGuard[Mapping[Hashable, ArrayLike]]:
    """Whether it reads as a dict does, which pandas' series and frames do too."""
    return hasattr(values, "keys")


def are_numbers(labels: Array) -> bool:
    return labels.dtype.kind in "iufb"


def sums_to_one(pmfs: Array) -> bool:
    return np.allclose(pmfs.sum(axis=-1), 1, rtol=0, atol=_PMF_SUM_TOLERANCE)


def _in_order(values: Mapping[Hashable, ArrayLike], labels: Array, what: str) -> Array:
    keys = list(values.keys())
    absent = set(labels.tolist()) - set(keys)
    if absent:
        raise ValueError(f"{what} has no value for the label {listed(absent)}")
    order = np.argsort(known_positions(labels, keys))
    columns = [np.asarray(values[keys[k]]) for k in order]
    # A label may have one value for all rows, where another has one for each.
    shapes = sorted({column.shape for column in columns} - {()})
    if len(shapes) > 1:
        raise ValueError(f"{what} has values of different shapes for its labels: {listed(shapes)}")
    return np.array(np.broadcast_arrays(*columns)).T
