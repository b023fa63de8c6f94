"""New rows that are unlike the old, told in the table's own names and units."""

from __future__ import annotations

from collections.abc import Hashable

from ..predictors import Predictor
from ..tables import Notes, Schema
from ..unlike import ColumnTally, Findings, Shown

_MOST_TOLD = 10


def column_tally(predictor: Predictor, schema: Schema) -> ColumnTally:
    """For the frames that the model takes."""
    shown = None if schema.is_from_python else _shown(schema)
    return ColumnTally(predictor.column_summary_, shown)


def note_unlike_rows(findings: Findings, schema: Schema, notes: Notes) -> None:
    # The reader counts every gap in a column that had none, and needs no second voice.
    complete = {column.name for column in schema.features if column.complete}
    told = [each for each in findings if not (each.kind == "gaps" and each.column in complete)]
    for finding in told[:_MOST_TOLD]:
        notes.add(f"warning: {finding}")
    if len(told) > _MOST_TOLD:
        notes.add(f"warning: and {len(told) - _MOST_TOLD:,} more findings of that kind")
    if findings:
        notes.add(
            "warning: the new rows are unlike the training rows, so the promise may not hold for"
            " them: check their units and their columns' names, or train on rows like them"
        )


def _shown(schema: Schema) -> dict[Hashable, Shown]:
    """The months, weekdays and hours that are derived from dates are not the user's columns."""
    shown: dict[Hashable, Shown] = {
        column.name: Shown(column.name, column.kind, suffix="%" if column.percents else "")
        for column in schema.features
        # The promise holds within each of its categories, in any mix.
        if schema.by is None or column.name != schema.by.name
    }
    estimates = schema.estimates
    if estimates is not None and estimates.is_alone and estimates.labels is not None:
        for name, label in zip(estimates.columns, estimates.labels, strict=True):
            shown[str(label)] = Shown(name, "number", estimates.certainty, shown[name].suffix)
    return shown
