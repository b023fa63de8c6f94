"""Noticing new rows that are unlike the old, column by column and with no outcomes."""

from ._calls import checks_columns, offer_rows, unchecked
from ._categories import CategorySummary
from ._findings import Finding, Findings
from ._numbers import NumberSummaries
from ._summary import ColumnSummary
from ._tally import ColumnTally, compare
from ._wording import Shown

# What a model file holds, by the names in the format.
STORED_PARTS: dict[str, type] = {
    "CategorySummary": CategorySummary,
    "ColumnSummary": ColumnSummary,
    "NumberSummaries": NumberSummaries,
}

__all__ = [
    "STORED_PARTS",
    "ColumnSummary",
    "ColumnTally",
    "Finding",
    "Findings",
    "Shown",
    "checks_columns",
    "compare",
    "offer_rows",
    "unchecked",
]
