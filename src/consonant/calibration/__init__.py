"""Calibrated probabilities, by Venn–Abers."""

from ._classifier import VennAbersClassifier
from ._conformal import ExactCross, ExactInductive
from ._decision_values import DecisionValues
from ._guarantee import CalibrationGuarantee

# The parts that a model file holds, by their names in the format.
STORED_PARTS: dict[str, type] = {
    "DecisionValues": DecisionValues,
    "VennAbersCross": ExactCross,
    "VennAbersInductive": ExactInductive,
}

__all__ = ["STORED_PARTS", "CalibrationGuarantee", "VennAbersClassifier"]
