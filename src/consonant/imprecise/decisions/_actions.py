"""Naming actions, and picking one for each row."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import TypeVar

import numpy as np

from ..._common.arrays import Array
from ...data import as_labels

Action = TypeVar("Action", bound=Hashable)


def action_names(actions: Iterable[Hashable]) -> Array:
    """A vector in which each name keeps its type."""
    names = list(actions)
    if not names:
        raise ValueError("there must be at least one action to choose")
    if any(isinstance(name, tuple) for name in names):  # NumPy would unpack it
        return np.fromiter(names, dtype=object)
    return as_labels(names)


def least(*keys: Array, among: Array | bool = True) -> Array:
    """Rows × actions: those with the least first key, of these the least second key, and so on."""
    is_left = np.broadcast_to(among, keys[0].shape)
    for key in keys:
        smallest = key.min(axis=1, where=is_left, initial=np.inf, keepdims=True)
        is_left = is_left & (key == smallest)
    return is_left
