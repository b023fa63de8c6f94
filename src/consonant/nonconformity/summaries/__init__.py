"""Summaries: a few numbers for each row that score any outcome without the model."""

from ._band import Band, QuantileBand
from ._delegated import Delegated
from ._ladder import Ladder
from ._one_sided import OneSided
from ._paired import Paired
from ._signed import BrokenLine, Signed
from ._summary import Summary
from ._valley import Valley

__all__ = [
    "Band",
    "BrokenLine",
    "Delegated",
    "Ladder",
    "OneSided",
    "Paired",
    "QuantileBand",
    "Signed",
    "Summary",
    "Valley",
]
