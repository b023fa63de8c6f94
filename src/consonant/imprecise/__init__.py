"""Events, regions, contours, capacities and credal sets. Nothing here learns from data."""

from ._capacity import Capacity
from ._contour import Contour
from ._decision import Decision
from ._events import Event, above, below, between
from ._hull import CredalHull
from ._label_contour import LabelContour
from ._label_credal_set import LabelCredalSet
from ._numeric_contour import NumericContour
from ._numeric_credal_set import NumericCredalSet
from ._regions import IntegerRegion, LabelRegion, NumericRegion, Region

__all__ = [
    "Capacity",
    "Contour",
    "CredalHull",
    "Decision",
    "Event",
    "IntegerRegion",
    "LabelContour",
    "LabelCredalSet",
    "LabelRegion",
    "NumericContour",
    "NumericCredalSet",
    "NumericRegion",
    "Region",
    "above",
    "below",
    "between",
]
