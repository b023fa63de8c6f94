"""The command line's account of a training table, while its model is in Python.

It stays with a loaded model, so that the command line can still use one that is saved again.
"""

from __future__ import annotations

from collections.abc import Mapping

_ATTRIBUTE = "_table_schema"  # private, since a file holds it beside the model and not within


def schema_of(model: object) -> Mapping[str, object] | None:
    return getattr(model, _ATTRIBUTE, None)


def attach_schema(model: object, schema: Mapping[str, object]) -> None:
    setattr(model, _ATTRIBUTE, schema)


def forget_schema(model: object) -> None:
    """For a model that is fitted afresh, on who knows what table."""
    vars(model).pop(_ATTRIBUTE, None)
