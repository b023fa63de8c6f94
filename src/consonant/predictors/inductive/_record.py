"""What calibration keeps of its rows, in their order, so that it can take more and drop some."""

from __future__ import annotations

import datetime
import hashlib
from dataclasses import dataclass
from numbers import Real

import numpy as np

from ..._common.arrays import Array
from ...data import as_instant, distinct, positions
from ...selection import NumberProfiles

_DIGEST_BYTES = 8


@dataclass(frozen=True, eq=False)
class CalibrationRecord:
    """Each array has one entry for each calibration row, from the oldest to the latest.

    It leaves out what `KeptRows` and `Conditioning` can give. A model file holds equal arrays only
    once, so those that it shares with them cost nothing there.

    Parameters
    ----------
    y : array
        The outcomes; for labels, their positions among the classifier's. Those of several targets
        are not kept.
    noise : array
        The error of the model's that was measured in each score, which is nearly always 0.
    scores, magnitudes : tuple of arrays
        The plain ones, and then any for an upper and a lower bound. There are none where
        profiles give them.
    categories : array of int or None
        Positions among the predictor's Mondrian categories.
    groups : array of uint64 or None
        From `group_digests`.
    weights : array or None
        As they were given.
    log_odds : array of shape (n_latest, n_labels) or None
        For a classifier with few labels. Once the labels have changed, older rows may lack them.
    listed : array or None
        The labels that ``classes=`` gave.
    profiles : NumberProfiles or None
        In place of the scores, where selection keeps no profiles and these take less room.
    """

    y: Array
    noise: Array
    scores: tuple[Array, ...]
    magnitudes: tuple[Array, ...]
    categories: Array | None
    groups: Array | None
    weights: Array | None
    log_odds: Array | None = None
    listed: Array | None = None
    profiles: NumberProfiles | None = None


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
    elif isinstance(name, Real) and name % 1 == 0:
        name = name.__floor__()
    return f"value {name}".encode()
