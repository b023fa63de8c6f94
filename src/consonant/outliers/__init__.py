"""Rows that are unlike the training rows, with a limit on false alarms."""

# What a model file holds, by the names in the format.
STORED_PARTS: dict[str, type] = {}

__all__ = ["STORED_PARTS"]
