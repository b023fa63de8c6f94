"""The training table's columns and their types, by which every later table is read."""

from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from .._common.arrays import Array
from ._cells import key
from ._columns import Cells, Conventions
from ._event_text import parse_event
from ._notes import notes
from ._options import Reading
from ._tables import Table


@dataclass(frozen=True)
class Column:
    """Its fields are stored in model files."""

    name: str
    kind: str  # "number", "date" or "text"
    categories: list[Any] | None = None
    percents: bool = False
    span: list[float] | None = None

    @classmethod
    def learnt(cls, cells: Cells, kind: str, conventions: Conventions) -> Self:
        if kind == "text":
            return cls(cells.name, kind, cells.spellings())
        values = cells.values(kind, conventions)
        span = (
            None if np.isnan(values).all() else [float(np.nanmin(values)), float(np.nanmax(values))]
        )
        return cls(cells.name, kind, None, cells.has_percents(), span)

    @cached_property
    def _known(self) -> dict[str, Any]:
        return {key(category): category for category in self.categories or []}

    def read(self, cells: Cells, conventions: Conventions) -> Array:
        if self.kind != "text":
            return self._in_training_units(cells, cells.values(self.kind, conventions))
        if self.categories is None:  # a model from Python, whose learner knows its own categories
            return np.where(
                cells.gaps, np.nan, cells.table.column(self.name).to_numpy(dtype=object)
            )
        values, unseen = cells.categories(self._known)
        notes.count(f"rows whose {self.name!r} was not seen in training", unseen)
        return values

    def _in_training_units(self, cells: Cells, values: Array) -> Array:
        """12% may be 12 or 0.12 in a table that has no percent signs.

        The training values tell which.
        """
        if self.span is None or cells.has_percents() == self.percents or np.isnan(values).all():
            return values
        factor = 100 if self.percents else 0.01
        as_shown, rescaled = (
            np.nansum(np.abs(v - np.clip(v, self.span[0], self.span[1])))
            for v in (values, values * factor)
        )
        if as_shown == rescaled == 0 and self.percents and np.nanmax(np.abs(values)) > 0:
            raise ValueError(
                f"{cells.table.name}, column {self.name!r} had percent signs in training and has"
                " none here, so 0.5 could be 50% or 0.5%: write them as text with the sign"
            )
        if as_shown <= rescaled:
            return values
        notes.add(
            f"{self.name!r} is multiplied by {factor}, since only one of the tables has percent"
            " signs"
        )
        return np.array([float(f"{value:.15g}") for value in values * factor])


@dataclass(frozen=True)
class Schema:
    """Its fields are stored in model files."""

    features: list[Column]
    target: Column | None = None
    by: Column | None = None
    calendar: bool = True  # whether dates become days, months and weekdays, or stay dates
    ways: dict[str, str | None] = field(default_factory=dict)  # the training table's conventions
    missing: list[str] = field(default_factory=list)

    def event(self, text: str | None, labels: list[Any] | None, options: Reading) -> Any:
        """`--event`, with its numbers read as the target's were."""
        target = self.target
        fractions = (
            target is not None and not target.percents and max(map(abs, target.span or [2])) <= 1.5
        )
        return parse_event(
            text, labels, options.decimal, self.ways.get("number") == "comma", fractions
        )

    def to_data(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        target, by = (data[name] and Column(**data[name]) for name in ("target", "by"))
        return cls(
            [Column(**column) for column in data["features"]],
            target,
            by,
            data["calendar"],
            data["ways"],
            data["missing"],
        )

    @classmethod
    def of_predictor(cls, predictor: Any) -> Self:
        """For a model that was saved from Python."""
        if not hasattr(predictor, "feature_names_in_"):
            raise ValueError(
                "the model was not fitted on a frame with column names, so no table can be matched"
                " to it"
            )
        features = [
            Column(name, "text", [False, True]) if kind == "boolean" else Column(name, kind)
            for name, kind in zip(predictor.columns_, predictor.column_kinds_, strict=True)
        ]
        return cls(features, calendar=False)

    @property
    def labels(self) -> list[Any] | None:
        return None if self.target is None else self.target.categories

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.features]


class Reader:
    """Reads the pieces of one table by a schema, and remembers the conventions that they show."""

    def __init__(self, schema: Schema, options: Reading) -> None:
        self.schema, self.conventions = schema, Conventions(schema.ways)
        self.options = replace(options, missing=[*options.missing, *schema.missing])

    def check(self, table: Table) -> None:
        """Raise what reading the table would raise."""
        with notes.apart():
            self.features(table), self.by(table), self.outcomes(table)

    def features(self, table: Table) -> Any:
        """The pandas frame that the predictor takes."""
        data = {}
        for column in self.schema.features:
            values = column.read(Cells(table, column.name, self.options), self.conventions)
            data.update(
                self._dated(column.name, values) if column.kind == "date" else {column.name: values}
            )
        return pd.DataFrame(
            {name: pd.Series(values, dtype=values.dtype) for name, values in data.items()}
        )

    def by(self, table: Table) -> Array | None:
        by = self.schema.by
        return (
            None if by is None else by.read(Cells(table, by.name, self.options), self.conventions)
        )

    def outcomes(self, table: Table) -> Array | None:
        """The target, with NaN or None for gaps, if the table has it."""
        target = self.schema.target
        if target is None or not table.has(target.name):
            return None
        return target.read(
            Cells(table, target.name, self.options, as_labels=target.kind == "text"),
            self.conventions,
        )

    def _dated(self, name: str, days: Array) -> dict[str, Array]:
        dates = pd.to_datetime(np.round(days * 86_400), unit="s")
        if not self.schema.calendar:
            return {name: dates.to_numpy()}
        parts = {"month": dates.month, "weekday": dates.weekday, "hour": dates.hour}
        return {
            name: days,
            **{f"{name} ({part})": values.to_numpy(float) for part, values in parts.items()},
        }
