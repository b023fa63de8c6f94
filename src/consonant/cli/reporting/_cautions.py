"""What a reader should beware of, in plain words."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...data import listed
from ...dated import DatedPredictor
from ...predictors import Classifier, Guarantee
from ...tables import Notes
from .._answering import Answerer

_MOST_COLUMN_FINDINGS = 5
_MOST_NAMED_LABELS = 4
# The terminal's warnings that concern whoever acts on the answers, by a part of their text.
_IN_PLAIN_WORDS = {
    r"(.+) gives (.+) away;": (
        r"The column \1 gives \2 away. If it is not known beforehand, these answers look better"
        " than real ones will."
    ),
    r"the rows do not look exchangeable": (
        "Later rows of the table differ from earlier ones. If it is in the order of time, things"
        " have changed, and new answers may hold less often."
    ),
    r"(.+) averages .* same units": r"The estimates in \1 may be in other units than the outcome.",
    r"every new row has a (.+) that training lacks, and": (
        r"Every row is of a new \1, and the past has too few of those to tell how much a new one"
        " may differ. Nothing is promised."
    ),
    r"(.+) changes along the file's rows": (
        r"\1 changes from the first rows to the last, which this answer ignores."
    ),
    r"by row ([\d,]+) the errors.* have grown": (
        r"By row \1 the errors were plainly larger than usual. If the file is in the order of time,"
        " the trouble began no later than that."
    ),
    r"the series end at different times": (
        "The series end at different dates, so their forecasts are for different periods."
    ),
}


def from_notes(notes: Notes) -> list[str]:
    return [
        found.expand(plain)
        for note in notes
        for pattern, plain in _IN_PLAIN_WORDS.items()
        if (found := re.match(f"warning: {pattern}", note))
    ]


def on_columns(answerer: Answerer) -> list[str]:
    findings = answerer.totals.columns.findings()
    texts = [f"The column {finding.sentence}." for finding in findings]
    if len(texts) <= _MOST_COLUMN_FINDINGS:
        return texts
    n_more = len(texts) - _MOST_COLUMN_FINDINGS
    return [*texts[:_MOST_COLUMN_FINDINGS], f"The columns differ in {n_more:,} more ways."]


def on_the_promise(answerer: Answerer, guarantee: Guarantee) -> Iterator[str]:
    tally = answerer.totals.tally
    n_rows = tally.routes.total()
    n_later = n_rows - tally.routes["within"]
    if not n_later and tally.new_subjects is None:
        n_later = max(tally.n_beyond.values(), default=0)
    if n_later and not guarantee.is_average_over_rows:
        rows = "These rows" if n_later == n_rows else f"{n_later:,} of the {n_rows:,} rows"
        yield (
            f"{rows} come after the dates that the model learnt from. The future may differ from"
            " the past, so for them there is an aim, and no promise."
        )
    if rare := rare_labels(answerer):
        yield (
            "Some labels have too few past rows for a promise of their own, and may often be"
            f" missed: {listed(rare, _MOST_NAMED_LABELS)}."
        )


def rare_labels(answerer: Answerer) -> list[object]:
    """A dated predictor ranks later rows by a plan of their own."""
    predictor = answerer.predictor
    if isinstance(predictor, DatedPredictor) and answerer.totals.tally.routes["within"]:
        predictor = predictor.within_
    return list(predictor.rare_labels_.tolist()) if isinstance(predictor, Classifier) else []
