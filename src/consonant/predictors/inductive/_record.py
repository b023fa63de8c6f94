"""What calibration keeps of its rows, in their order, so that it can take more and drop some."""

from __future__ import annotations

from dataclasses import dataclass

from ..._common.arrays import Array
from ...selection import NumberProfiles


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
