"""Reading one value as the type that its column had, since JSON has fewer types than a frame.

Each function raises a ValueError or a TypeError for what is not such a value.
"""

from __future__ import annotations

import datetime
import math
import numbers
import re
from decimal import Decimal

import numpy as np

from ._labels import TRUTH_SPELLINGS

_WHOLE_NUMERAL = re.compile(r"[+-]?\d+", re.ASCII)
_NUMERAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_ISO_DATE = re.compile(r"\d{4}-\d\d(-\d\d|$)|\d{8}(T|$)", re.ASCII)
_TRUTHS: dict[object, bool] = {"true": True, "false": False, "1": True, "0": False}
_TRUTHS |= {1: True, 0: False}


def read_number(value: object) -> int | float:
    """A whole number stays one, since a float may not hold all its digits."""
    if isinstance(value, float):
        return float(value)
    if isinstance(value, int | np.integer | np.bool_) and not isinstance(value, np.timedelta64):
        return int(value)
    if isinstance(value, str) and _NUMERAL.fullmatch(numeral := value.strip()):
        if math.isinf(float(numeral)):  # such as "1e999"
            raise ValueError
        return int(numeral) if _WHOLE_NUMERAL.fullmatch(numeral) else float(numeral)
    if isinstance(value, numbers.Real | Decimal) and not isinstance(value, np.timedelta64):
        return float(value)
    raise TypeError


def read_float(value: object) -> float:
    return float(read_number(value))


def read_whole(value: object) -> int | float:
    """A fraction is kept, and so is a number too large for any type of integer."""
    number = read_number(value)
    fits = np.iinfo(np.int64).min <= number <= np.iinfo(np.uint64).max
    return int(number) if fits and number % 1 == 0 else float(number)


def read_decimal(value: object) -> Decimal:
    if isinstance(value, Decimal):
        return value
    number = read_number(value)
    return Decimal(value.strip() if isinstance(value, str) else repr(number))


def read_truth(value: object) -> bool:
    key = value.strip().casefold() if isinstance(value, str) else value
    if key not in _TRUTHS:
        raise ValueError
    return _TRUTHS[key]


def read_text(value: object) -> str:
    """A code such as a postcode may come as a number."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return str(value)
    return str(read_whole(value))


def known_text(known: frozenset[str], value: object) -> object:
    """A number stays one unless its text is known: such a column may have held numbers too."""
    if isinstance(value, bool | np.bool_):
        spellings = TRUTH_SPELLINGS[bool(value)]
    elif isinstance(value, int | float | np.number):
        spellings = [read_text(value), str(value)]
    else:
        return value
    return next((text for text in spellings if text in known), value)


def read_moment(value: object, zone: datetime.tzinfo | str | None) -> datetime.datetime:
    """In the column's zone, which a value with none is taken to be in. No zone stands for UTC."""
    moment = _as_timestamp(value)
    if moment.tzinfo is not None:
        return moment.tz_convert(zone)  # type: ignore[attr-defined, no-any-return]
    try:
        return moment.tz_localize(zone)  # type: ignore[attr-defined, no-any-return]
    except Exception as error:  # pytz has errors of its own, for an hour that clocks skip or repeat
        raise ValueError from error


def read_date(value: object) -> datetime.date:
    return _as_timestamp(value).date()


def read_time(value: object) -> datetime.time:
    if isinstance(value, str):
        return datetime.time.fromisoformat(value.strip())
    if not isinstance(value, datetime.time):
        raise TypeError
    return value


def read_duration(value: object) -> datetime.timedelta:
    import pandas as pd

    # A bare number does not say its unit.
    names_unit = isinstance(value, str) and not _NUMERAL.fullmatch(value.strip())
    if not (names_unit or isinstance(value, datetime.timedelta | np.timedelta64)):
        raise TypeError
    duration: datetime.timedelta = pd.Timedelta(value)
    return duration


def _as_timestamp(value: object) -> datetime.datetime:
    """Only ISO text is read: 01/02/2024 is a different day in different countries."""
    import pandas as pd

    is_iso = isinstance(value, str) and _ISO_DATE.match(value.strip())
    if not (is_iso or isinstance(value, datetime.date | np.datetime64)):
        raise TypeError
    moment: datetime.datetime = pd.Timestamp(value)
    return moment
