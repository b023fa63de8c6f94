"""Building a frame with the library, names and types of another."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import starmap
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from ..._common.arrays import Array
from ..._common.protocols import TableLike
from ..values._gaps import is_missing, with_plain_gap
from ._categoricals import extended_categories
from ._frames import Series, require_frame
from ._pandas import is_pandas

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl
    import pyarrow as pa

    _PandasType: TypeAlias = np.dtype[np.generic] | pd.api.extensions.ExtensionDtype
    _PandasColumn: TypeAlias = Array | pd.Series | pd.api.extensions.ExtensionArray

_LARGEST_INTEGER = np.iinfo(np.uint64).max


def column_values(series: Series) -> list[object]:
    """A narwhals series as Python's values, with None for a gap unless that is a float's NaN."""
    native = series.to_native()
    values = native.tolist() if is_pandas(native) else series.to_list()
    return list(map(with_plain_gap, values))


def frame_like(template: TableLike, columns: Sequence[Sequence[object]]) -> TableLike:
    """A frame of these columns of Python's values, each in the type of the template's column.

    Where that type cannot hold the values, such as whole numbers with a gap, the column gets the
    type that its library would choose. A category that the template lacks joins its list.
    """
    return FrameBuilder(template).frame(columns)


class FrameBuilder:
    """`frame_like` for many calls, with the template looked at only once."""

    def __init__(self, template: TableLike) -> None:
        frame = require_frame(template)
        self._template = frame.to_native()
        self._is_polars = frame.implementation.is_polars()
        self._pandas_dtypes = list(self._template.dtypes) if is_pandas(self._template) else None

    def frame(self, columns: Sequence[Sequence[object]]) -> TableLike:
        if self._pandas_dtypes is not None:
            return _pandas_frame(self._template.columns, self._pandas_dtypes, columns)
        if self._is_polars:
            return _polars_frame(self._template, columns)
        return _arrow_table(self._template, columns)


def _pandas_frame(
    names: pd.Index, dtypes: Sequence[_PandasType], columns: Sequence[Sequence[object]]
) -> TableLike:
    import pandas as pd

    built: TableLike
    if all(dtype == np.dtype(float) for dtype in dtypes) and _are_floats(columns):
        built = pd.DataFrame(np.array(columns, dtype=float).T, columns=names, copy=False)
        return built
    pairs = zip(columns, dtypes, strict=True)
    numbered = pd.DataFrame(dict(enumerate(starmap(_pandas_column, pairs))))
    numbered.columns = names
    built = numbered
    return built


def _are_floats(columns: Sequence[Sequence[object]]) -> bool:
    return all(isinstance(value, float | None) for values in columns for value in values)


def _polars_frame(template: pl.DataFrame, columns: Sequence[Sequence[object]]) -> TableLike:
    import polars as pl

    return pl.DataFrame(list(map(_polars_column, columns, template.get_columns())))


def _arrow_table(template: pa.Table, columns: Sequence[Sequence[object]]) -> TableLike:
    import pyarrow as pa

    arrays = list(map(_arrow_column, columns, template.schema.types))
    built: TableLike = pa.table(arrays, names=template.column_names)
    return built


def _need_floats(values: Sequence[object]) -> bool:
    """Whether any is a fraction, or too large for an integer type."""
    floats = (value for value in values if isinstance(value, float))
    return any(not value.is_integer() or abs(value) > _LARGEST_INTEGER for value in floats)


def _pandas_column(values: Sequence[object], dtype: _PandasType) -> _PandasColumn:
    """An array where that keeps the type, since a series takes far longer to make."""
    import pandas as pd

    if not isinstance(dtype, np.dtype) and isinstance(dtype, pd.CategoricalDtype):
        return _pandas_categorical(values, dtype)
    # pandas' own booleans and integers can hold a gap, and NumPy's cannot.
    would_lose_gaps = isinstance(dtype, np.dtype) and any(map(is_missing, values))
    if dtype.kind == "b" and would_lose_gaps:
        return pd.Series([np.nan if value is None else value for value in values], dtype=object)
    if dtype.kind in "iu" and (would_lose_gaps or _need_floats(values)):
        return np.array(values, dtype=float)
    try:
        if not isinstance(dtype, np.dtype):
            return pd.array(values, dtype=dtype)
        if dtype.kind in "fb" or dtype == np.int64:  # older NumPy wraps round in smaller integers
            return np.array(values, dtype=dtype)
        return pd.Series(values, dtype=dtype)
    except (ValueError, TypeError, OverflowError):
        return pd.Series(values)


def _pandas_categorical(values: Sequence[object], dtype: pd.CategoricalDtype) -> pd.Categorical:
    import pandas as pd

    if all(isinstance(value, str) and value in dtype.categories for value in values):
        codes = [dtype.categories.get_loc(value) for value in values]
        if all(isinstance(code, int) for code in codes):  # text may also name a span of dates
            return pd.Categorical.from_codes(codes, dtype=dtype)
    categories = extended_categories(dtype.categories, pd.Series(values, dtype=object))
    return pd.Categorical(values, categories, dtype.ordered)


def _polars_column(values: Sequence[object], like: pl.Series) -> pl.Series:
    import polars as pl

    if isinstance(like.dtype, pl.Datetime | pl.Duration):
        return _polars_times(like.name, values, like.dtype)
    inferred = pl.Series(like.name, values, strict=False)
    if like.dtype.is_integer() and _need_floats(values):
        return inferred
    try:
        return inferred.cast(like.dtype)
    except pl.exceptions.PolarsError:
        return inferred


def _polars_times(
    name: str, values: Sequence[object], dtype: pl.Datetime | pl.Duration
) -> pl.Series:
    """By way of NumPy, since polars takes nanoseconds from no other values."""
    import pandas as pd
    import polars as pl

    if isinstance(dtype, pl.Duration):
        return pl.Series(name, pd.TimedeltaIndex(values).as_unit(dtype.time_unit).to_numpy())
    in_utc = pd.to_datetime(values, utc=True).tz_convert(None).as_unit(dtype.time_unit)
    series = pl.Series(name, in_utc.to_numpy())
    if dtype.time_zone is None:
        return series
    return series.dt.replace_time_zone("UTC").dt.convert_time_zone(dtype.time_zone)


def _arrow_column(values: Sequence[object], arrow_type: pa.DataType) -> pa.Array:
    import pyarrow as pa

    if pa.types.is_integer(arrow_type) and _need_floats(values):
        return pa.array(values)
    try:
        return pa.array(values, type=arrow_type)
    except (pa.ArrowException, OverflowError):
        return pa.array(values)
