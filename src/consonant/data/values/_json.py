"""Values in the few types that strict JSON has."""

from __future__ import annotations

import datetime
import math
from typing import TypeAlias

import numpy as np

from ._gaps import is_missing

Json: TypeAlias = bool | int | float | str | list["Json"] | dict[str, "Json"] | None


def json_value(value: object) -> Json:
    """A label, or a row's name. Times are in ISO 8601, and what JSON has no type for is text."""
    if is_missing(value):
        return None
    if isinstance(value, np.datetime64 | np.timedelta64):  # whose nanoseconds would become an int
        value = value.astype(f"{value.dtype.kind}8[us]")
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if isinstance(value, tuple):
        return list(map(json_value, value))
    if isinstance(value, datetime.timedelta):
        import pandas as pd

        return str(pd.Timedelta(value).isoformat())
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return value.hex() if isinstance(value, bytes) else str(value)


def json_end(end: float, is_whole: bool = False) -> float | None:
    """An interval's end; None where it has none."""
    if not math.isfinite(end):
        return None
    return int(end) if is_whole else end
