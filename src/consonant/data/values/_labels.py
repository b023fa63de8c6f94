"""Labels and categories: any hashable values, matched by equality and never by position."""

from __future__ import annotations

import datetime
from collections.abc import Iterable
from itertools import repeat

import numpy as np

from ..._common.arrays import Array, frozen
from ._times import as_instant

# The command line keeps these as text, and pandas reads them as booleans.
TRUTH_SPELLINGS = {True: ["True", "true", "TRUE"], False: ["False", "false", "FALSE"]}


def as_labels(values: object) -> Array:
    """An array in which each label keeps its type (NumPy alone turns [1, "a"] into text)."""
    if isinstance(values, set | frozenset):
        values = sorted(values, key=_text_last)
    array = np.asarray(values)
    if array.dtype.kind in "mM":  # as Python's objects, a time is one label at any resolution
        return array.astype(f"{array.dtype.kind}8[us]").astype(object)
    if array.dtype.kind == "U" and isinstance(values, list | tuple):
        objects = np.asarray(values, dtype=object)
        is_all_text = all(isinstance(value, str) for value in objects.flat)
        return array if is_all_text else objects
    return array


def _text_last(label: object) -> tuple[bool, object]:
    """A sort key under which text is never compared with a number."""
    return isinstance(label, str), label


def check_labels(values: object) -> Array:
    """A read-only vector of distinct labels."""
    labels = as_labels(values).copy()
    if labels.ndim != 1 or not len(labels) or len(set(labels.tolist())) != len(labels):
        raise ValueError("labels must be a list of at least one label, with none repeated")
    return frozen(labels)


def declared_order(y: object) -> Array | None:
    """The categories of a pandas categorical, a polars enum or an Arrow dictionary, in order."""
    if hasattr(y, "iloc") and hasattr(y, "shape") and y.shape[1:] == (1,):
        y = y.iloc[:, 0]
    if hasattr(y, "chunks") and hasattr(y, "combine_chunks"):
        y = y.combine_chunks()
    # Types are told by name, so that none of the three libraries has to be imported.
    if type(y).__name__ == "DictionaryArray" and hasattr(y, "dictionary"):
        return as_labels(y.dictionary.to_pylist())
    if hasattr(y, "dtype") and type(y.dtype).__name__ in ("CategoricalDtype", "Enum"):
        return as_labels(y.dtype.categories.to_list())
    return None


def distinct(*parts: object) -> Array:
    """The sorted labels that occur in any part."""
    arrays = [array for array in map(as_labels, parts) if array.size]
    if not arrays:
        arrays = [np.asarray(parts[0])]
    kinds = {array.dtype.kind for array in arrays}
    if len(kinds) == 1 and "O" not in kinds:
        return np.unique(np.concatenate(arrays))
    labels = as_labels({value for array in arrays for value in array.tolist()})
    return labels.astype(object) if labels.dtype.kind == "U" else labels


def positions(labels: object, values: object) -> Array:
    """Where each value stands in `labels`; -1 where it does not."""
    known = as_labels(labels)
    wanted = as_labels(values)
    if known.dtype == object and len(known) and isinstance(known[0], datetime.date):
        known = _with_instants(known)
        wanted = _with_instants(wanted)
    position_of = {label: position for position, label in enumerate(known.tolist())}
    for truth, spellings in TRUTH_SPELLINGS.items():
        for text in spellings:
            if text in position_of:
                position_of.setdefault(truth, position_of[text])
    if wanted.dtype == object:
        found = map(position_of.get, wanted.ravel().tolist(), repeat(-1))
        return np.fromiter(found, np.intp, wanted.size).reshape(wanted.shape)
    # NumPy can sort these, so each distinct value is looked up only once.
    unique, inverse = np.unique(wanted, return_inverse=True)
    lookup = np.array([position_of.get(value, -1) for value in unique.tolist()], dtype=np.intp)
    return np.asarray(lookup[inverse]).reshape(wanted.shape)


def _with_instants(values: Array) -> Array:
    """One library gives a day as a date, another as a datetime; and one keeps a zone."""
    instants = (
        as_instant(value) if isinstance(value, datetime.date) else value for value in values.flat
    )
    return np.fromiter(instants, dtype=object).reshape(values.shape)


def known_positions(labels: Array, values: object) -> Array:
    """As `positions`, but a value that is not a label is an error."""
    found = positions(labels, values)
    if (found < 0).any():
        unknown = dict.fromkeys(as_labels(values)[found < 0].tolist())
        raise ValueError(f"unknown label {listed(unknown)}; the labels are {listed(labels)}")
    return found


def label_codes(values: Array) -> Array:
    """Each value's position among the distinct ones, in their sorted order."""
    return positions(distinct(values), values)


def listed(values: Iterable[object], most: int = 8) -> str:
    """A short list for a message."""
    items = values.tolist() if isinstance(values, np.ndarray) else list(values)
    shown = ", ".join(map(repr, items[:most]))
    return f"{shown} and {len(items) - most:,} more" if len(items) > most else shown
