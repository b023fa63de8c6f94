"""Reading a column of times of any type."""

from __future__ import annotations

import datetime
import re
from dataclasses import replace

import narwhals as nw
import numpy as np
import pandas as pd

from ..._common.arrays import Array
from ..._common.protocols import VectorLike
from ..containers._gap_words import GAP_WORDS
from ..values._text import tidy
from ._dates import ORDERS, DateOrder
from ._days import days_of
from ._numbered import COUNT, decimals_of, notation_of, read_numbers
from ._times import Times, zone_at
from ._written import DistinctCells, read_fiscal_years, read_written

# A number, or a count with a word before it: "12", "1982.25", "Week 12", "d_12".
_NUMBER = re.compile(r"(?P<word>(?:[^\W\d]+ ?)?)(?P<digits>-?\d{1,18}(?:\.\d*)?(?:e-\d\d)?)")
_WORDS_OF_COUNTS = re.compile(r"(?:t|d|p|w|m|day|week|wk|month|year|period|step|time)?[ _]?", re.I)


def read_times(
    column: VectorLike | Times,
    name: str,
    order: DateOrder | None = None,
    like: Times | None = None,
) -> Times:
    """Read a column of dates, or of numbers that count periods.

    Parameters
    ----------
    column : array-like of shape (n_rows,), or Times
        Datetimes with or without a zone, dates, periods, text or numbers, in any library's vector.
    name : str
        What messages call it.
    order : {"dmy", "mdy"}, optional
        The order of day and month, where the cells do not show it.
    like : Times, optional
        Earlier rows of the same column, which settle what a few cells alone could not.

    Returns
    -------
    Times
        A time for each row.

    Raises
    ------
    UnreadableTime
        If a cell is no time, or could be either of two. It is a ValueError.

    Examples
    --------
    >>> read_times(["Jan-70", "Feb-70", None], "month").values.tolist()
    [0.0, 31.0, nan]
    """
    if isinstance(column, Times):
        return column
    if order not in (None, *ORDERS):
        raise ValueError(f"order must be 'dmy' or 'mdy', not {order!r}")
    series = _as_series(column, name)
    if isinstance(series.dtype, pd.PeriodDtype):
        starts = _read_datetimes(series.dt.start_time)
        return replace(starts, form="period", template=series.array.freqstr)
    if pd.api.types.is_datetime64_any_dtype(series.dtype):
        return _read_datetimes(series)
    return _read_cells(series, name, order, like)


def _as_series(column: VectorLike, name: str) -> pd.Series:
    """With pandas' own types for times, whichever library held them."""
    wrapped = nw.from_native(column, series_only=True, pass_through=True)
    if isinstance(wrapped, nw.Series):
        if isinstance(wrapped.dtype, nw.Datetime):
            return _zoned(wrapped, wrapped.dtype.time_zone)
        if not isinstance(column, pd.Series):
            is_date = wrapped.dtype == nw.Date
            column = wrapped.to_list() if is_date else wrapped.to_numpy()
    if not isinstance(column, list | tuple) and np.ndim(column) != 1:  # type: ignore[arg-type]
        raise ValueError(f"{name!r} must be one column of times")
    series = pd.Series(column)
    if isinstance(series.dtype, pd.CategoricalDtype | pd.ArrowDtype):
        series = series.astype(object)
    return series.infer_objects() if series.dtype == object else series


def _zoned(column: nw.Series[pd.Series], zone: str | None) -> pd.Series:
    native = column.to_native()
    if isinstance(native, pd.Series) and not isinstance(native.dtype, pd.ArrowDtype):
        return native
    if zone is None:
        return pd.Series(column.to_numpy())
    instants = column.dt.convert_time_zone("UTC").dt.replace_time_zone(None).to_numpy()
    return pd.Series(instants).dt.tz_localize("UTC").dt.tz_convert(zone)


def _read_datetimes(series: pd.Series) -> Times:
    unit = series.dt.unit
    if series.dt.tz is None:
        return Times(days_of(series.to_numpy()), is_dated=True, template=unit)
    instants = series.dt.tz_convert(None).to_numpy()
    ahead = series.dt.tz_localize(None).to_numpy() - instants
    offsets = np.nan_to_num(ahead / np.timedelta64(1, "D"))
    values = days_of(instants)
    zone = str(series.dt.tz)
    try:
        pd.DatetimeTZDtype(tz=zone)
    except (KeyError, TypeError, ValueError):  # a zone without a name that finds it again
        zone = zone_at(offsets[np.nan_to_num(values, nan=-np.inf).argmax()])
    return Times(values, is_dated=True, offsets=offsets, template=unit, zone=zone)


def _read_cells(series: pd.Series, name: str, order: DateOrder | None, like: Times | None) -> Times:
    """Each distinct cell is read once."""
    try:
        codes, found = pd.factorize(series)
    except TypeError:
        raise ValueError(f"{name!r} holds lists or records, not times") from None
    distinct = found.tolist()
    texts = [tidy(cell) for cell in distinct]
    filled = np.flatnonzero([text.casefold() not in GAP_WORDS for text in texts])
    if not len(filled):
        blank = Times(np.empty(0), is_dated=True) if like is None else like
        return replace(blank, values=np.full(len(series), np.nan), offsets=None)

    # Codes are given in order of appearance, so each first appears where their maximum rises.
    first_rows = np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))
    cells = DistinctCells(name, [texts[code] for code in filled], first_rows[filled])
    types = {type(distinct[code]) for code in filled}
    times = _read_numbered(cells, types, like) or read_fiscal_years(cells, like)
    if times is None:
        times = _in_own_type(read_written(cells, order, like), types)

    def for_each_row(values: Array, gap: float) -> Array:
        by_code = np.full(len(distinct) + 1, gap)  # the code -1 is a typed gap, and picks the last
        by_code[filled] = values
        return np.asarray(by_code[codes])

    offsets = None if times.offsets is None else for_each_row(times.offsets, 0.0)
    return replace(times, values=for_each_row(times.values, np.nan), offsets=offsets)


def _in_own_type(times: Times, types: set[type]) -> Times:
    """Typed dates among objects are read through their text, and are written as dates again."""
    if not all(issubclass(found, datetime.date) for found in types):
        return times
    form = "date" if types == {datetime.date} else "datetime"
    return replace(times, form=form, template="")


def _read_numbered(cells: DistinctCells, types: set[type], like: Times | None) -> Times | None:
    """None unless every cell is a number, and all have the same word before it or none."""
    digits = []
    words = set()
    for text in cells.texts:
        found = _NUMBER.fullmatch(text)
        if found is None:
            return None
        words.add(found["word"])
        digits.append(found["digits"])
    word = words.pop()
    if words or not _WORDS_OF_COUNTS.fullmatch(word):
        return None
    numbers = np.array(digits, dtype=float)
    notation = COUNT if word else _notation(numbers, like)
    values = read_numbers(numbers, notation).astype(float)
    if np.isnan(values).any():
        raise cells.unreadable(np.isnan(values), f"is not a time like the rest ({notation})")

    if str in types:
        form = "text"
    else:
        form = "integer" if all(issubclass(found, int | np.integer) for found in types) else "float"
    template = f"{word}{{:{_format_of(digits, numbers, notation)}}}"
    return Times(values, notation != COUNT, form=form, notation=notation, template=template)


def _format_of(digits: list[str], numbers: Array, notation: str) -> str:
    """The format that writes numbers as these are: 007, 1982.50, or 1982.5 beside 1982.75."""
    decimals = decimals_of(numbers)
    if notation != COUNT and len(set(map(len, digits))) > 1:
        return f".{len(str(int(numbers.max()))) + decimals}g"
    padded = [len(text) for text in digits if text.startswith("0") and text.isdigit()]
    return f"0{max(padded, default=1)}.{decimals}f"


def _notation(numbers: Array, like: Times | None) -> str:
    if like is None or like.notation is None:
        return notation_of(numbers)
    if like.notation == COUNT or not np.isnan(read_numbers(numbers, like.notation)).any():
        return like.notation
    own = notation_of(numbers)  # such as 20250131 after 202412; but 202513 is a slip
    return like.notation if own in (COUNT, "yyyyww") else own
