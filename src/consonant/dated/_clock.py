"""Reading each row's time, and telling which other columns only repeat it."""

from __future__ import annotations

import calendar
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from .._common.arrays import Array
from .._common.protocols import TableLike
from ..data import (
    DAY_WORDS,
    MONTH_WORDS,
    QUARTER_WORDS,
    SECONDS_A_DAY,
    Times,
    are_far_off,
    column_names,
    read_times,
    telling_words,
)
from ._columns import Columns, columns_of, is_text, is_whole, n_distinct, native_column, values_of

_MILLISECONDS_A_DAY = 1000 * SECONDS_A_DAY
_MONTH_NUMBERS = {
    name.casefold(): number for number, name in enumerate(calendar.month_abbr) if name
}
# What may follow a year in a column of its own, with its names and its greatest value.
_PARTS = {"month": (MONTH_WORDS, 12), "quarter": (QUARTER_WORDS, 4), "day": (DAY_WORDS, 31)}

_MONTHS_A_QUARTER = 3
_LARGEST_CODE = 31  # of a weekday, a month or an hour, however it is counted


@dataclass(frozen=True)
class Clock:
    """The column of times. A year takes its month, quarter and day from any columns so named.

    Parameters
    ----------
    name : str
        The column.
    like : Times
        No rows, but the training column's notation.
    parts : dict of str to str
        The columns of the "month", "quarter" and "day", if any.
    """

    name: Hashable
    like: Times
    parts: dict[str, Hashable]

    @classmethod
    def of(cls, X: TableLike, name: Hashable) -> Self:
        """Learn how a table writes its times.

        Parameters
        ----------
        X : frame of shape (n_samples, n_features)
            The training rows.
        name : str
            The column of times.

        Returns
        -------
        Clock
            It reads later tables in the same way.
        """
        times = read_times(native_column(X, name), str(name))
        parts = _parts_beside_year(X) if times.notation == "year" else {}
        return cls(name, times.take(slice(0)), parts)

    def read(self, X: TableLike) -> Times:
        """Read each row's time.

        Parameters
        ----------
        X : frame of shape (n_samples, n_features)
            The rows.

        Returns
        -------
        Times
            With NaN for gaps.
        """
        times = read_times(native_column(X, self.name), str(self.name), self.like.order, self.like)
        if len(times) and times.is_dated != self.like.is_dated:
            held = "dates" if self.like.is_dated else "plain numbers"
            raise ValueError(f"{self.name!r} held {held} in training, and must do so now")
        return self._with_parts(times, X) if self.parts else times

    def _with_parts(self, years: Times, X: TableLike) -> Times:
        # A part that is a gap leaves the row at the start of the longer period.
        steps = {part: np.nan_to_num(_numbers(X, name) - 1) for part, name in self.parts.items()}
        months = steps["month"] if "month" in steps else _MONTHS_A_QUARTER * steps["quarter"]
        year_starts = np.nan_to_num(years.values).astype("datetime64[D]").astype("datetime64[M]")
        month_starts = (year_starts + months.astype(np.int64)).astype("datetime64[D]")
        days = month_starts.astype(float) + steps.get("day", 0)
        days[np.isnan(years.values)] = np.nan
        return replace(years, values=days, form="datetime", notation=None, template="")


def _parts_beside_year(X: TableLike) -> dict[str, Hashable]:
    parts: dict[str, Hashable] = {}
    for part, (words, greatest) in _PARTS.items():
        for name in column_names(X) or []:
            if len(telling_words(name)) == 1 and telling_words(name) <= words:
                numbers = _numbers(X, name)
                if np.isin(numbers, np.arange(1, greatest + 1)).all():
                    parts.setdefault(part, name)
    if "month" not in parts:
        parts.pop("day", None)
    return parts


def _numbers(X: TableLike, name: Hashable) -> Array:
    """A column of months may spell them as "March", and one of quarters as "Q1"."""
    values = values_of(X, name)
    if not is_text(values):
        return values
    texts = pd.Series(values, dtype=object).str.casefold()
    numbers = pd.to_numeric(texts.str.removeprefix("q"), errors="coerce")
    return np.asarray(numbers.fillna(texts.str[:3].map(_MONTH_NUMBERS)), dtype=float)


def rows_with_a_time(times: Array) -> Array:
    """Without gaps, or a stray such as the year 2205, after which no new row would ever come."""
    return np.flatnonzero(~np.isnan(times) & ~are_far_off(times))


def seasons_of(times: Times) -> Array:
    """Rows × (month, weekday, hour), or no columns for a plain count."""
    if not times.is_dated:
        return np.empty((len(times), 0))
    dates = _dates(times)
    return np.column_stack([dates.month, dates.day_of_week, dates.hour]).astype(float)


def telling_columns(X: TableLike, time: Hashable, rows: Array, times: Times) -> Columns:
    """These rows of the columns that add to their times. Constant text may name a lone series."""
    columns = {name: values[rows] for name, values in columns_of(X, time).items()}
    return {name: values for name, values in columns.items() if not _repeats_time(values, times)}


def _repeats_time(values: Array, times: Times) -> bool:
    """Whether it is a constant number, the time again, or one of its parts such as the month."""
    n_values = n_distinct(values)
    if n_values == 1:
        return not is_text(values)
    if n_distinct(values, times.values) > n_distinct(times.values):
        return False
    cycles = list(seasons_of(times).T)
    if is_text(values):
        cycles.append(times.values)
    elif any(np.allclose(values, part, rtol=1e-12) for part in _numeric_parts(times)):
        return True
    elif not is_whole(values) or values.max() > _LARGEST_CODE:
        return False
    return any(n_values == n_distinct(cycle) == n_distinct(values, cycle) for cycle in cycles)


def _numeric_parts(times: Times) -> list[Array]:
    if not times.is_dated:
        return [times.values]
    dates = _dates(times)
    parts = [dates.year, dates.quarter, dates.day, dates.day_of_year, dates.isocalendar().week]
    return [times.values, *(np.asarray(part, dtype=float) for part in parts)]


def _dates(times: Times) -> pd.DatetimeIndex:
    # Rounding keeps a time on the hour from falling just short of it.
    return pd.DatetimeIndex(np.round(times.local * _MILLISECONDS_A_DAY).astype("datetime64[ms]"))
