"""What is said of new rows that come with their outcomes."""

from __future__ import annotations

import pandas as pd

from .._common.arrays import Array
from ..data import Covariates
from ..dated import DatedPredictor
from ..evaluation import Verdict
from ..imprecise import percent
from ..predictors import Guarantee, Predictor
from ..tables import Notes

_MOST_SHORTFALLS_NAMED = 3


def conditional_categories(predictor: Predictor, X: pd.DataFrame) -> dict[str, Array]:
    """The columns of --within that hold categories, and not numbers."""
    inner = predictor.predictor if isinstance(predictor, DatedPredictor) else predictor
    if inner.conditional is None or callable(inner.conditional):
        return {}
    covariates = Covariates.read(inner.conditional, X)
    columns = zip(covariates.names, covariates.columns, strict=True)
    return {str(name): values for name, values in columns if values.dtype.kind != "f"}


def note_coverage(verdict: Verdict, guarantee: Guarantee, notes: Notes) -> None:
    for line in verdict.lines:
        if line.scope is None:
            notes.add(
                f"observed coverage of the {percent(line.alpha)}% regions:"
                f" {line.covered / line.rows:.1%} ({line.covered:,} of {line.rows:,} rows)"
            )
    failure = "the promise is broken" if guarantee.is_average_over_rows else "coverage falls short"
    for line in verdict.shortfalls[:_MOST_SHORTFALLS_NAMED]:
        finding = failure if line.is_promised else "coverage is uneven"
        notes.add(f"warning: {finding}: {line}")
