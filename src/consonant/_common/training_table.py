"""The command line's account of a training table, while its model is in Python.

It stays with a loaded model. So new rows get that table's spellings, and the command line can still
use the model once it is saved again.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Protocol

from .protocols import TableLike, VectorLike

_ATTRIBUTE = "_training_table"  # private, since a file holds it beside the model and not within


class TrainingTable(Protocol):
    @property
    def stored(self) -> Mapping[str, object]: ...

    def respelt_rows(self, X: TableLike) -> TableLike: ...

    def respelt_outcomes(self, y: VectorLike) -> VectorLike: ...


def training_table_of(model: object) -> TrainingTable | None:
    """None for a model that was fitted in Python."""
    return getattr(model, _ATTRIBUTE, None)


def attach_training_table(model: object, table: TrainingTable) -> None:
    setattr(model, _ATTRIBUTE, table)


def forget_training_table(model: object) -> None:
    """For a model that is fitted afresh, on who knows what table."""
    vars(model).pop(_ATTRIBUTE, None)
