"""Knowing a subject again when it returns, without keeping its name."""

from __future__ import annotations

import datetime
import hashlib
from decimal import Decimal
from numbers import Real

import numpy as np

from .._common.arrays import Array
from .values._labels import distinct, positions
from .values._times import as_instant

_DIGEST_BYTES = 8


def group_digests(groups: Array) -> Array:
    """For each row, 64 bits by which its group is known when it returns, in place of its name."""
    names = distinct(groups)
    digests = b"".join(
        hashlib.blake2b(_spelling(name), digest_size=_DIGEST_BYTES).digest()
        for name in names.tolist()
    )
    return np.asarray(np.frombuffer(digests, dtype="<u8")[positions(names, groups)])


def _spelling(name: object) -> bytes:
    """Names that are equal are spelt alike: 7 and 7.0, or a day and its midnight, but not "7"."""
    if isinstance(name, np.generic):
        name = name.item()
    if isinstance(name, str):
        return b"text " + name.encode(errors="surrogatepass")
    if isinstance(name, datetime.date):
        name = as_instant(name).isoformat()
    elif isinstance(name, datetime.timedelta):  # pandas' own prints in another way
        name = datetime.timedelta(name.days, name.seconds, name.microseconds)
    elif isinstance(name, Decimal) and name == name.to_integral_value():
        name = f"{name.to_integral_value():f}"
    elif isinstance(name, Real) and name % 1 == 0:
        name = name.__floor__()
    return f"value {name}".encode()
