"""The report on the next value of a column."""

from __future__ import annotations

from collections.abc import Mapping

from ..._common.arrays import Array
from ..._common.status_line import working
from ...imprecise import Contour
from ...predictors import Guarantee
from ...report import Subject, next_value_page
from ...tables import Notes
from .._verdicts import rulings
from .._warnings import noting_warnings
from ._cautions import from_notes


@working("Writing the report")
def next_value_report(
    name: str,
    y: Array,
    contour: Contour,
    answers: Mapping[str, Array],
    levels: list[float],
    event_text: str | None,
    notes: Notes,
) -> str:
    """`answers` are the columns of the one row of output."""
    space = contour.outcome_space
    subject = Subject(
        [name], space, Guarantee(), levels, list(notes), from_notes(notes), event_text
    )
    probability = ruling = None
    if event_text is not None:
        probability = float(answers["probability"][0])
        (ruling,) = rulings(answers["lower_probability"], answers["upper_probability"], levels[0])
    (prediction,) = answers["prediction"].tolist()
    with noting_warnings():  # and dropping them, since the page has levels of its own
        return next_value_page(
            subject, contour, prediction, y, probability=probability, ruling=ruling
        )
