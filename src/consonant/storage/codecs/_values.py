"""Single values that JSON lacks, such as dates, decimals and NumPy's functions."""

from __future__ import annotations

import datetime
import math
from collections.abc import Callable
from decimal import Decimal
from functools import cache

import numpy as np
import pandas as pd
from scipy import special

from .._json import Node, expect
from .._types import ModelFileError


def encode_value(value: object) -> Node | None:
    if type(value) is float and not math.isfinite(value):
        return {"type": "float", "value": str(value)}
    if type(value) is Decimal:
        return {"type": "decimal", "value": str(value)}
    if isinstance(value, np.ufunc) and value is _ufuncs().get(name := value.__name__):
        return {"type": "ufunc", "value": name}
    # The order matters: a Timestamp, which keeps nanoseconds, is a datetime, and that is a date.
    if isinstance(value, pd.Timestamp):
        return {"type": "timestamp", "value": value.isoformat()}
    if isinstance(value, datetime.datetime):
        return {"type": "datetime", "value": value.isoformat()}
    if isinstance(value, datetime.date):
        return {"type": "date", "value": value.isoformat()}
    if isinstance(value, datetime.time):
        return {"type": "time", "value": value.isoformat()}
    if isinstance(value, datetime.timedelta):
        parts = [value.days, value.seconds, value.microseconds]
        nanoseconds = value.nanoseconds if isinstance(value, pd.Timedelta) else 0
        return {"type": "duration", "value": parts, "nanoseconds": nanoseconds}
    return None


def _from_text(parse: Callable[[str], object]) -> Callable[[Node], object]:
    return lambda node: parse(expect(node["value"], str))


@cache
def _ufuncs() -> dict[str, np.ufunc]:
    """SciPy's do not know their module, so skops would name one of the user's that imports them."""
    members = vars(special) | vars(np)
    return {name: member for name, member in members.items() if isinstance(member, np.ufunc)}


def _ufunc_named(name: str) -> np.ufunc:
    """Only an elementwise function, since NumPy's others can read and write files."""
    function = _ufuncs().get(name)
    if function is None:
        raise ModelFileError(f"it names {name!r}, which is none of NumPy's elementwise functions")
    return function


def _decode_duration(node: Node) -> object:
    days, seconds, microseconds = expect(node["value"], list)
    duration = datetime.timedelta(days, seconds, microseconds)
    nanoseconds = node["nanoseconds"]
    return duration + pd.Timedelta(nanoseconds) if nanoseconds else duration


VALUE_DECODERS: dict[str, Callable[[Node], object]] = {
    "float": _from_text(float),
    "decimal": _from_text(Decimal),
    "timestamp": _from_text(pd.Timestamp),
    "datetime": _from_text(datetime.datetime.fromisoformat),
    "date": _from_text(datetime.date.fromisoformat),
    "time": _from_text(datetime.time.fromisoformat),
    "ufunc": _from_text(_ufunc_named),
    "duration": _decode_duration,
}
