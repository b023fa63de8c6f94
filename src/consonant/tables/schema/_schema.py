"""The record of a training table that a model file keeps."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from .._options import DateOrder, DecimalMark
from ..cells._text import key
from ..columns._percents import holds_fractions
from ..columns._spellings import Category
from ..layout._expected import Expected
from ._column import Column
from ._estimates import Estimates


@dataclass(frozen=True)
class Schema:
    """The training table's columns and their types. Its fields are stored in model files.

    Parameters
    ----------
    features : list of Column
        The columns that are learnt from.
    target : Column, optional
        The column to predict.
    by : Column, optional
        The column whose categories are calibrated apart.
    calendar : bool, default=True
        Whether a date becomes a day, a month, a weekday and an hour, or stays a date.
    ways : dict of str to str or None, optional
        The table's convention for a "number" and for a "date", where it is known.
    missing, text, decimal, dates, has_header : optional
        The `ReadOptions` of training, which hold for new rows too.
    header : list of str, default=[]
        All the table's columns, in order.
    exact_times : bool, default=False
        Whether time zones and fractions of a second count, which in older models they do not.
    time : Column, optional
        The column of times, unless it is a feature of plain numbers already. It gets a further
        column in the model's frame, under `time_title`.
    ignores_time : bool, default=False
        Whether the user has said that no row is to be taken as later than the training rows.
    estimates : Estimates, optional
        The features that hold the user's own estimates, if the answers are built around those.
    other_targets : list of Column, default=[]
        Further columns of numbers that are predicted together with `target`.
    group : str, optional
        The name of the column of repeated subjects.
    """

    features: list[Column]
    target: Column | None = None
    by: Column | None = None
    calendar: bool = True
    ways: dict[str, str | None] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)
    text: list[str] = field(default_factory=list)
    decimal: DecimalMark | None = None
    dates: DateOrder | None = None
    has_header: bool | None = None
    header: list[str] = field(default_factory=list)
    exact_times: bool = False
    time: Column | None = None
    ignores_time: bool = False
    estimates: Estimates | None = None
    other_targets: list[Column] = field(default_factory=list)
    group: str | None = None

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        """Rebuild a schema from a model file.

        Parameters
        ----------
        data : mapping
            What `to_data` gave, in this version or an earlier one.

        Returns
        -------
        Schema
            With defaults for the fields that the file does not have.
        """
        return replace(
            cls(**data),
            features=[Column(**column) for column in data["features"]],
            target=Column(**data["target"]) if data["target"] else None,
            by=Column(**data["by"]) if data["by"] else None,
            time=Column(**data["time"]) if data.get("time") else None,
            estimates=Estimates(**data["estimates"]) if data.get("estimates") else None,
            other_targets=[Column(**column) for column in data.get("other_targets", [])],
        )

    def to_data(self) -> dict[str, object]:
        """Give the schema in values that JSON can hold.

        Returns
        -------
        dict
            Its fields, by name.
        """
        return asdict(self)

    def with_targets(self, names: list[str], labels: list[Category] | None) -> Self:
        """Look for the outcomes under other names, or at all if the model came from Python.

        Parameters
        ----------
        names : list of str
            A column for each target.
        labels : list or None
            The model's labels; None if it predicts numbers.

        Returns
        -------
        Schema
            A copy with those targets.
        """
        if self.target is None:
            kind = "number" if labels is None else "text"
            columns = [Column(name, kind, labels) for name in names]
        else:
            pairs = zip([self.target, *self.other_targets], names, strict=True)
            columns = [replace(column, name=name) for column, name in pairs]
        return replace(self, target=columns[0], other_targets=columns[1:])

    def with_categories(self, more: Mapping[str, Iterable[object]]) -> Self:
        """Know the labels and categories that a model has gained since it was fitted.

        Parameters
        ----------
        more : dict of str to iterable
            Values by the names of their columns. Those that are known already change nothing.

        Returns
        -------
        Schema
            A copy that reads them as the model spells them.
        """

        def extended(column: Column) -> Column:
            if column.categories is None:
                return column
            gained = (each for each in more.get(column.name, ()) if isinstance(each, Category))
            return replace(column, categories=list(dict.fromkeys([*column.categories, *gained])))

        return replace(
            self,
            features=list(map(extended, self.features)),
            target=self.target and extended(self.target),
            by=self.by and extended(self.by),
        )

    def expected(self) -> Expected:
        """Say what is known of a table of new rows.

        Returns
        -------
        Expected
            For `read_pieces`.
        """
        columns = [column for column in (*self.features, self.target, self.by) if column]
        categories = {
            key(column.name): frozenset(map(key, column.categories or [])) for column in columns
        }
        return Expected(
            self.names,
            has_new_rows=True,
            categories=categories,
            header=self.header,
            targets=self.target_names,
            has_header=self.has_header,
        )

    @property
    def names(self) -> list[str]:
        """The names of the features and of the time, which new rows must have."""
        columns = (*self.features, self.time)
        return list(dict.fromkeys(column.name for column in columns if column))

    @property
    def estimate_names(self) -> list[str]:
        """The names of the features that hold the user's own estimates."""
        return [] if self.estimates is None else self.estimates.columns

    @property
    def time_title(self) -> str | None:
        """What the model's frame calls `time`, which it holds as dates or as it was written."""
        return None if self.time is None else f"{self.time.name} (time)"

    @property
    def target_name(self) -> str | None:
        """The target's name, which a model from Python does not know."""
        return None if self.target is None else self.target.name

    @property
    def target_names(self) -> list[str]:
        """The names of all the targets."""
        return [column.name for column in (self.target, *self.other_targets) if column]

    @property
    def labels(self) -> list[Category] | None:
        """The target's categories; None if it holds numbers."""
        return None if self.target is None else self.target.categories

    @property
    def is_from_python(self) -> bool:
        """Whether the model was fitted on a frame, since only such models keep their dates."""
        return not self.calendar

    @property
    def has_decimal_commas(self) -> bool:
        """Whether the table's numbers were written with them."""
        return self.ways.get("number") == "comma"

    @property
    def target_holds_fractions(self) -> bool:
        """Whether 30% would be 0.3 in the target."""
        if self.target is None or self.target.percents or self.target.span is None:
            return False
        return holds_fractions(self.target.span)
