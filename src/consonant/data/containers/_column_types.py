"""What each column of a training frame held, and so how a lone value is read into it."""

from __future__ import annotations

import datetime
import reprlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial

import narwhals as nw
import numpy as np

from ..values import _readings as readings
from ..values._gaps import is_missing
from ..values._labels import declared_order
from ._building import column_values
from ._frames import Series
from ._pandas import is_pandas
from ._records import is_vector


@dataclass(frozen=True)
class ColumnType:
    """`takes` says what `read` accepts, for an error. `gap` is what stood for a missing value."""

    takes: str
    read: Callable[[object], object]
    gap: object = None
    may_hold_vectors: bool = False

    def restored(self, name: Hashable, values: Sequence[object]) -> list[object]:
        restored = []
        for position, value in enumerate(values):
            try:
                restored.append(self.gap if is_missing(value) else self.read(value))
            except (ValueError, TypeError, OverflowError):
                where = f" in row {position}" if len(values) > 1 else ""
                raise ValueError(
                    f"the column {name!r} takes {self.takes}, but has {reprlib.repr(value)}{where};"
                    " give None for a gap"
                ) from None
        return restored


def _as_it_is(value: object) -> object:
    return value


def _scalar(value: object) -> object:
    if is_vector(value) or isinstance(value, Mapping | set):
        raise TypeError
    return value


def _known_text(known: frozenset[str], value: object) -> object:
    return readings.known_text(known, _scalar(value))


def _moments_in(zone: datetime.tzinfo | str | None) -> ColumnType:
    takes = "a date or a moment, such as '2024-01-31' or '2024-01-31T09:30:00+01:00'"
    return ColumnType(takes, partial(readings.read_moment, zone=zone))


_FLOATS = ColumnType("a number", readings.read_float)
_WHOLE_NUMBERS = ColumnType("a number", readings.read_whole)
_DECIMALS = ColumnType("a number", readings.read_decimal)
_TRUTHS = ColumnType("true or false", readings.read_truth)
_TEXTS = ColumnType("text", readings.read_text)
_DATES = ColumnType("a date, such as '2024-01-31'", readings.read_date)
_TIMES = ColumnType("a time of day, such as '09:30:00'", readings.read_time)
_DURATIONS = ColumnType("a duration, such as 'P1DT2H' or '90 min'", readings.read_duration)
_SCALARS = ColumnType("one value", _scalar)
_ANYTHING = ColumnType("anything", _as_it_is, may_hold_vectors=True)

_OF_DTYPE = {
    nw.Boolean: _TRUTHS,
    nw.Decimal: _DECIMALS,
    nw.Date: _DATES,
    nw.Time: _TIMES,
    nw.Duration: _DURATIONS,
    nw.String: _TEXTS,
}
# For columns of Python's objects. A bool is an int, so it comes first.
_OF_VALUES: dict[type, ColumnType] = {
    bool: _TRUTHS,
    int: _WHOLE_NUMBERS,
    float: _FLOATS,
    Decimal: _DECIMALS,
    datetime.date: _DATES,
    datetime.time: _TIMES,
    datetime.timedelta: _DURATIONS,
}


def column_type(mock: Series, learnt_texts: frozenset[str]) -> ColumnType:
    """From a column of made-up rows, and the texts that the model knows as categories."""
    native = mock.to_native()
    if is_pandas(native) and native.dtype == object:
        values = column_values(mock)
        # An encoder tells None from NaN, so a gap is spelt as it was in training.
        gap = next(filter(is_missing, values), np.nan)
        texts = {value for value in values if isinstance(value, str)}
        if texts and all(value in texts or is_missing(value) for value in values):
            return ColumnType(_TEXTS.takes, partial(_known_text, learnt_texts | texts), gap)
        return replace(_type_of_values(values), gap=gap)
    dtype = mock.dtype
    if dtype in (nw.Categorical, nw.Enum):
        declared = declared_order(native)
        return category_type(column_values(mock) if declared is None else declared.tolist())
    if isinstance(dtype, nw.Datetime):
        return _moments_in(getattr(getattr(native, "dtype", None), "tz", dtype.time_zone))
    if dtype.is_integer():
        return _WHOLE_NUMBERS
    if dtype.is_float():
        return _FLOATS
    return _OF_DTYPE.get(type(dtype), _ANYTHING)


def column_type_of_kind(kind: str) -> ColumnType:
    """From one of `column_kinds`, which is all that a model with no made-up rows knows."""
    if kind == "date":
        return ColumnType(_DATES.takes, _any_time)
    of_kind = {"number": ColumnType("a number", readings.read_number), "boolean": _TRUTHS}
    return replace(of_kind.get(kind, _ANYTHING), gap=np.nan)


def _any_time(value: object) -> object:
    return readings.read_moment(value, None) if isinstance(value, str) else value


def _type_of_values(values: Sequence[object]) -> ColumnType:
    known = [value for value in values if not is_missing(value)]
    if not known:
        return _ANYTHING
    if isinstance(first := known[0], datetime.datetime):
        return _moments_in(first.tzinfo)
    for python_type, found in _OF_VALUES.items():
        if all(isinstance(value, python_type) for value in known):
            return found
    return _SCALARS


def category_type(categories: Sequence[object]) -> ColumnType:
    """From the categories that are known. A new one is read as they are."""
    are_texts = all(isinstance(value, str | None) for value in categories)
    if are_texts:
        return _TEXTS
    # JSON has a category such as an interval only as its text.
    known = {str(value): value for value in categories} | {value: value for value in categories}
    others = _type_of_values(categories)
    return ColumnType(others.takes, partial(_category, known, others.read))


def _category(
    known: Mapping[object, object], read: Callable[[object], object], value: object
) -> object:
    return known[value] if value in known else read(value)
