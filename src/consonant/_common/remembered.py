"""A small cache that, unlike `lru_cache`, can be pickled with the object that holds it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


def remembered(known: dict[Key, Value], key: Key, find: Callable[[], Value], most: int) -> Value:
    """Once `known` has `most` entries it starts again. Threads that race only repeat some work."""
    value = known.get(key)
    if value is None:
        value = find()
        if len(known) >= most:
            known.clear()
        known[key] = value
    return value
