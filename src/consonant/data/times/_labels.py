"""Writing times in a column's own type or spelling."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ..._common.arrays import Array
from ._days import as_moments, days_of
from ._numbered import COUNT, decimals_of, write_numbers
from ._templates import ISO_DATE, ISO_TIME, write_dates
from ._times import Spelling

_FIRST_DAY, _LAST_DAY = days_of(np.array(["0001-01-01", "9999-12-31"], dtype="datetime64[D]"))


def write_times(values: Array, spelling: Spelling, are_instants: bool) -> pd.Series:
    """Distinct counts, or days since 1970: in UTC if `are_instants`, or else by the local clock."""
    if spelling.notation is not None:
        return _write_numbered(values, spelling, spelling.notation)
    if np.any((values < _FIRST_DAY) | (values > _LAST_DAY)):
        raise ValueError("the dates would run beyond the year 9999")
    moments = pd.Series(as_moments(values))
    if spelling.zone and are_instants:
        moments = moments.dt.tz_localize("UTC").dt.tz_convert(spelling.zone)
    elif spelling.zone and spelling.form == "datetime":
        moments = moments.dt.tz_localize(
            spelling.zone, ambiguous=np.ones(len(values), dtype=bool), nonexistent="shift_forward"
        )
    if spelling.form == "date":
        return moments.dt.date
    if spelling.form == "period":
        return moments.dt.to_period(spelling.template)
    if spelling.form == "text":
        return _write_text(days_of(moments.dt.tz_localize(None).to_numpy()), spelling.template)
    try:
        return moments.dt.as_unit(spelling.template or "us")
    except pd.errors.OutOfBoundsDatetime:  # nanoseconds end in 2262
        return moments


def _write_text(local_days: Array, template: str) -> pd.Series:
    texts = write_dates(local_days, template)
    if len(set(texts)) < len(np.unique(local_days)):  # as when days are asked of Jan-25
        texts = write_dates(local_days, ISO_TIME if np.any(local_days % 1) else ISO_DATE)
    return pd.Series(texts)


def _write_numbered(values: Array, spelling: Spelling, notation: str) -> pd.Series:
    numbers = write_numbers(values, notation).astype(float)
    if len(np.unique(numbers)) < len(numbers) and notation != COUNT:
        return _write_text(values, ISO_DATE)
    texts = [spelling.template.format(number) for number in numbers]
    if len(set(texts)) < len(texts):  # the column had too few decimals to show them
        texts = [f"{number:.{decimals_of(numbers)}f}" for number in numbers]
    if spelling.form == "text":
        return pd.Series(texts)
    rounded = pd.Series(np.array(texts, dtype=float))
    is_whole = spelling.form == "integer" and not np.any(rounded % 1)
    return rounded.astype(np.int64) if is_whole else rounded
