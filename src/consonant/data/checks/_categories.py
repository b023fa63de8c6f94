"""Each row's Mondrian category: the set of rows within which the promise is kept."""

from __future__ import annotations

import datetime
from collections.abc import Callable, Hashable
from typing import TypeAlias

import numpy as np

from ..._common.arrays import Array
from ..._common.protocols import TableLike, VectorLike
from ..containers._column_types import category_type
from ..containers._frames import as_frame
from ..containers._rows import is_sparse
from ..values._gaps import missing
from ..values._labels import as_labels, distinct, listed, positions
from ..values._readings import known_text
from ._per_row import one_per_row

# A predictor's `mondrian`: None or a boolean, a column's name or position, or a function of X.
_Rule: TypeAlias = Hashable | Callable[[TableLike], VectorLike]

_MISSING_CATEGORY = "(missing)"


def check_categories(values: VectorLike | None, n_samples: int, name: str = "by") -> Array | None:
    """Categories that were given directly. Gaps make a category of their own."""
    if values is None:
        return None
    categories = one_per_row(values, n_samples, name)
    is_gap = missing(categories)
    if not is_gap.any():
        return categories
    return np.where(is_gap, _MISSING_CATEGORY, categories.astype(object))


def categories_of(
    mondrian: _Rule,
    X: TableLike,
    by: VectorLike | None,
    n_samples: int,
    known: Array | None = None,
) -> Array | None:
    """Each row's category, if any: from `by`, or else from a function of X or a column.

    `known` are a model's categories, which `by` may give in another type.
    """
    if np.asarray(mondrian).ndim:
        raise TypeError(
            "mondrian is True, a column or a function; pass an array of categories as by="
        )
    if by is not None:
        return in_known_types(check_categories(by, n_samples), known)
    if mondrian is None or isinstance(mondrian, bool | np.bool_):
        return None
    values = mondrian(X) if callable(mondrian) else _column(X, mondrian)
    return check_categories(as_labels(values), n_samples, "mondrian")


def in_known_types(categories: Array | None, known: Array | None) -> Array | None:
    """Categories in the model's own types.

    JSON gives a date as text. The command line keeps codes as text, which pandas gives as numbers.
    """
    if categories is None or known is None:
        return categories
    is_same_kind = categories.dtype.kind == known.dtype.kind
    if is_same_kind and known.dtype != object:  # objects may be of any type
        return categories
    names = distinct(categories)
    as_given = frozenset(known.tolist())
    if as_given.issuperset(names.tolist()):
        return categories
    respelt = _respelling(known.tolist())
    spelt = [name if name in as_given else respelt(name) for name in names.tolist()]
    if spelt == names.tolist():
        return categories
    return np.asarray(as_labels(spelt)[positions(names, categories)])


def _respelling(known: list[object]) -> Callable[[object], object]:
    """How to read a category that equals none of these."""
    # They need not be of one type: `add_calibration` keeps a new code as the number that it was.
    texts = frozenset(name for name in known if isinstance(name, str))
    day = next((name for name in known if isinstance(name, datetime.date)), None)
    known_type = category_type([name for name in known if name != _MISSING_CATEGORY])

    def respelt(name: object) -> object:
        if not isinstance(name, str):
            return known_text(texts, name) if day is None else _day_like(day, name)
        try:
            return known_type.read(name)
        except (ValueError, TypeError, OverflowError):
            return name  # a new category

    return respelt


def _day_like(example: datetime.date, name: object) -> object:
    """One library gives a day as a date and another as its midnight, and the two do not sort."""
    midnight = datetime.time()
    if isinstance(example, datetime.datetime):
        return datetime.datetime.combine(name, midnight) if type(name) is datetime.date else name
    if isinstance(name, datetime.datetime) and name.time() == midnight:
        return name.date()
    return name


def _column(X: TableLike, key: Hashable) -> Array:
    """By name in a frame, and by position in anything else."""
    frame = as_frame(X)
    if frame is not None and key in frame.columns:
        return frame[:, frame.columns.index(key)].to_numpy()
    if frame is None and isinstance(key, int):
        return np.asarray(X[:, [key]].toarray()) if is_sparse(X) else np.asarray(X)[:, key]
    found = "X has no column names" if frame is None else f"X has {listed(frame.columns)}"
    raise ValueError(f"mondrian={key!r} is not a column: {found}; by= gives categories directly")
