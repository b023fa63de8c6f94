"""Rows that are unlike the training rows, with a limit on false alarms."""

from ._detector import OutlierDetector
from ._guarantee import OutlierGuarantee
from .table._column import JudgedColumn
from .table._detector import TableDetector
from .table._frequencies import Frequencies
from .table._relations import Relations
from .table._tail import Tail
from .table._values import UsualCategories, UsualNumbers, UsualTimes

# What a model file holds, by the names in the format.
STORED_PARTS: dict[str, type] = {
    "Frequencies": Frequencies,
    "JudgedColumn": JudgedColumn,
    "OutlierDetector": OutlierDetector,
    "Relations": Relations,
    "TableDetector": TableDetector,
    "Tail": Tail,
    "UsualCategories": UsualCategories,
    "UsualNumbers": UsualNumbers,
    "UsualTimes": UsualTimes,
}

__all__ = ["STORED_PARTS", "OutlierDetector", "OutlierGuarantee", "TableDetector"]
