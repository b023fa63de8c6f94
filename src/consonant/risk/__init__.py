"""Thresholds that keep a recall or a precision."""

from ._base import RiskPredictor
from ._cut import Cut
from ._guarantee import RiskGuarantee
from ._label_models import LabelModels
from ._missed_share import MissedShare
from ._multi_label import MultiLabelClassifier
from ._threshold import ThresholdClassifier

# What a model file holds, by the names in the format.
STORED_PARTS: dict[str, type] = {
    "Cut": Cut,
    "LabelModels": LabelModels,
    "MissedShare": MissedShare,
    "MultiLabelClassifier": MultiLabelClassifier,
    "ThresholdClassifier": ThresholdClassifier,
}

__all__ = [
    "STORED_PARTS",
    "MultiLabelClassifier",
    "RiskGuarantee",
    "RiskPredictor",
    "ThresholdClassifier",
]
