"""Thresholds that keep a recall or a precision."""

# What a model file holds, by the names in the format.
STORED_PARTS: dict[str, type] = {}

__all__ = ["STORED_PARTS"]
