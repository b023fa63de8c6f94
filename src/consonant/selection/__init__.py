"""Picking rows with a limit on false discoveries."""

from ._benjamini_hochberg import benjamini_hochberg, check_fdr
from ._selection import Selection

# What a model file holds, by the names in the format.
STORED_PARTS: dict[str, type] = {}

__all__ = ["STORED_PARTS", "Selection", "benjamini_hochberg", "check_fdr"]
