"""Events, regions, contours, capacities and credal sets. Nothing here learns from data."""

from ._answers import answer_columns, apart_from_unseen, percent
from ._batch import Batch
from .contours._base import Contour
from .contours._consonance import Consonance, check_consonance, without_anchor
from .contours._labels import LabelContour
from .contours._numbers import NumericContour
from .credal._capacity import Capacity
from .credal._labels import LabelCredalSet
from .credal._numbers import NumericCredalSet
from .decisions._results import BoundedDecision, Decision
from .distributions._chances import from_equal_tails
from .distributions._predictive import PredictiveDistribution
from .hulls._hull import CredalHull
from .joint._contour import JointContour
from .joint._region import JointRegion
from .outcomes._by_label import ByLabel, by_label
from .outcomes._events import Event, EventLike, above, as_event, below, between
from .outcomes._joint_space import JointSpace
from .outcomes._label_levels import AlphaByLabel, check_alpha_by_label
from .outcomes._number_space import Bounds, End, Integer, NumberSpace, ends_of
from .outcomes._regions import UNSEEN, IntegerRegion, LabelRegion, NumericRegion, Region
from .outcomes._spaces import LabelSpace, OutcomeSpace

__all__ = [
    "UNSEEN",
    "AlphaByLabel",
    "Batch",
    "BoundedDecision",
    "Bounds",
    "ByLabel",
    "Capacity",
    "Consonance",
    "Contour",
    "CredalHull",
    "Decision",
    "End",
    "Event",
    "EventLike",
    "Integer",
    "IntegerRegion",
    "JointContour",
    "JointRegion",
    "JointSpace",
    "LabelContour",
    "LabelCredalSet",
    "LabelRegion",
    "LabelSpace",
    "NumberSpace",
    "NumericContour",
    "NumericCredalSet",
    "NumericRegion",
    "OutcomeSpace",
    "PredictiveDistribution",
    "Region",
    "above",
    "answer_columns",
    "apart_from_unseen",
    "as_event",
    "below",
    "between",
    "by_label",
    "check_alpha_by_label",
    "check_consonance",
    "ends_of",
    "from_equal_tails",
    "percent",
    "without_anchor",
]
