"""Where the probability and a one-sided bound came from, and so how far to believe them."""

from __future__ import annotations

from .._common.sides import Side
from ..imprecise import LabelSpace
from ..predictors import Predictor, Regressor
from ..tables import Notes

FROM_INTERVALS = "is an estimate from the intervals, as if they missed as often above as below"
_AVERAGE = "among rows that get about p, about that share have the event"


def note_probability(predictor: Predictor, n_within: int, n_later: int, notes: Notes) -> None:
    """The counts are of the rows within the training dates, and of those after them."""
    if isinstance(predictor.outcome_space, LabelSpace):
        notes.add(_of_labels(predictor, has_later=n_later > 0))
        return
    assert isinstance(predictor, Regressor)
    if n_within:
        rows = " within the training dates" if n_later else ""
        source = f"comes from the predictive distribution: {_AVERAGE}"
        notes.add(f"probability{rows} {source if predictor.has_distribution else FROM_INTERVALS}")
    if n_later:
        notes.add("probability of later rows is an estimate from past errors, and may be far off")


def note_wider_bound(side: Side, notes: Notes) -> None:
    notes.add(
        f"the {side} bound is the end of the two-sided interval, and so safer than was asked for;"
        " --method inductive gives a tighter one"
    )


def _of_labels(predictor: Predictor, has_later: bool) -> str:
    if not predictor.has_probabilities:
        return "this model gives no probability column; if its file is old, fit the model again"
    drift = "; for later rows, only if nothing has drifted" if has_later else ""
    return f"probability is calibrated on held-out rows (Venn–Abers): {_AVERAGE}{drift}"
