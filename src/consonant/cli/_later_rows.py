"""How the new rows were answered, and so what can be said of them."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ..dated import DatedPredictor, is_beyond_chance
from ..predictors import Guarantee, Predictor
from ..tables import Notes, Schema

# A schema does not say how many rows it was learnt from. The fewer, the more chance can explain.
_TRAINING_ROWS_ASSUMED = 100
_HOW_ANSWERED = {
    "forecast": (
        "in place of the usual method, the forecaster answered them, since the table has only"
        " times, series and a target"
    ),
    "backtest": (
        "in place of the usual method, a model of all the training rows answered them, calibrated"
        " on its errors from earlier dates at the same lead"
    ),
    "new series": (
        "they are of series that training lacks, so they were calibrated on held-out series from"
        " earlier dates"
    ),
}


@dataclass(frozen=True, kw_only=True)
class _NoPromise(Guarantee):
    """For rows that are unlike any that the model was calibrated on."""

    calibrated_for: str
    answered: str

    def _promise(self, coverage: str) -> str:
        return (
            f"Nothing is promised: regions were set to hold the true outcome {coverage} of the time"
            f" {self.calibrated_for}, and may hold it far less often {self.answered}."
        )


@dataclass
class RowTally:
    """Counts over the pieces of a table of new rows."""

    routes: Counter[str] = field(default_factory=Counter)
    # For each column that may be a time the model does not follow, the rows that are beyond it.
    n_beyond: Counter[str] = field(default_factory=Counter)
    new_subjects: str | None = None  # their column, if the model is not calibrated for new ones

    def observe(self, predictor: Predictor, schema: Schema, X: pd.DataFrame) -> None:
        routes = np.full(len(X), "within")
        is_watched = not (schema.ignores_time or schema.is_from_python)
        followed = None
        if isinstance(predictor, DatedPredictor):
            routes = predictor.routes(X)
            is_watched &= not predictor.orders_rows_
            followed = time_name(schema, str(predictor.time))
        self.routes.update(routes.tolist())
        if is_watched:
            beyond = _counts_beyond(schema, X[routes == "within"])
            self.n_beyond.update({name: n for name, n in beyond.items() if name != followed})

    def include(self, other: RowTally) -> None:
        self.routes.update(other.routes)
        self.n_beyond.update(other.n_beyond)

    def guarantee(self, predictor: Predictor) -> Guarantee:
        if _passed(self.n_beyond, self.routes["within"]):
            return _NoPromise(
                "backtest", calibrated_for="within the training dates", answered="after them"
            )
        if self.new_subjects is not None:
            known = f"for a {self.new_subjects!r} that training has"
            return _NoPromise("backtest", calibrated_for=known, answered="for a new one")
        if isinstance(predictor, DatedPredictor):
            return predictor.guarantee_for(self.routes)
        return predictor.guarantee

    def note(self, predictor: Predictor, schema: Schema, alpha: float, notes: Notes) -> None:
        if isinstance(predictor, DatedPredictor):
            time = time_name(schema, str(predictor.time))
            for route, how in _HOW_ANSWERED.items():
                if self.routes[route]:
                    notes.add(f"{self._rows_after(self.routes[route], str(time))}: {how}")
            if predictor.predictor.conditional is not None and set(self.routes) - {"within"}:
                notes.add(
                    "warning: --within does not apply to rows that come after the training rows;"
                    " if nothing drifts, train with --time none"
                )
        for name in _passed(self.n_beyond, self.routes["within"])[:1]:
            advice = (
                f"this model has no backtest along it: fit it again with --time {name!r}, on rows"
                " of several dates"
            )
            if schema.estimates is not None:
                advice = "they are covered only if the estimates err no more than they used to"
            if schema.other_targets:
                advice = "several targets have no backtest: for one, predict each target alone"
            notes.add(f"warning: {self._rows_after(self.n_beyond[name], name)}, and {advice}")
        notes.add(self.guarantee(predictor).at(alpha))

    def _rows_after(self, count: int, time: str) -> str:
        return f"{count:,} of {self.routes.total():,} rows come after the training rows in {time!r}"


def time_name(schema: Schema, title: str | None) -> str | None:
    """The file's name for the column that the model's frame has under this title."""
    return title if schema.time is None else schema.time.name


def columns_passed(schema: Schema, X: pd.DataFrame) -> list[str]:
    """The features that may be times, and that these new rows are beyond by more than chance."""
    return _passed(_counts_beyond(schema, X), len(X))


def _passed(n_beyond: dict[str, int], n_rows: int) -> list[str]:
    """The column that the most rows are beyond comes first."""
    return [
        name
        for name, count in Counter(n_beyond).most_common()
        if is_beyond_chance(count, n_rows, _TRAINING_ROWS_ASSUMED)
    ]


def _counts_beyond(schema: Schema, X: pd.DataFrame) -> dict[str, int]:
    return {
        column.name: int((X[column.name] > max(column.span)).sum())
        for column in schema.features
        if column.span is not None and column.may_be_time
    }


def calibrated_part(predictor: Predictor) -> Predictor:
    """Of a dated predictor, the one for rows within the training dates. Any other is its own."""
    return predictor.within_ if isinstance(predictor, DatedPredictor) else predictor
