"""The report on the answers for a table of rows."""

from __future__ import annotations

from ..._common.status_line import working
from ...predictors import Classifier
from ...report import Subject, prediction_page
from ...tables import Notes
from .._answering import Answerer
from .._options import Question
from .._warnings import noting_warnings
from . import _cautions
from ._digest import Digest
from ._inquiry import Inquiry
from ._no_columns import kept_outcomes
from ._trial import Past


def digest_for(answerer: Answerer, past: Past | None = None) -> Digest:
    old_labels = None
    if isinstance(answerer.predictor, Classifier):
        old_labels = kept_outcomes(answerer.predictor) if past is None else past.data.y
    return Digest(answerer.reader.schema, old_labels)


@working("Writing the report")
def prediction_report(
    answerer: Answerer,
    digest: Digest,
    question: Question,
    notes: Notes,
    past: Past | None = None,
    are_own_rows: bool = False,
) -> str:
    """With `are_own_rows`, the training rows were answered by models that lacked them."""
    with noting_warnings():  # and dropping them, since they have been noted once
        inquiry = Inquiry(answerer, digest, past, are_own_rows)
        cautions = [
            *_cautions.on_columns(answerer),
            *_cautions.from_notes(notes),
            *_cautions.on_the_promise(answerer, inquiry.guarantee),
        ]
        if inquiry.are_learnt:
            cautions.append("The rows that the model learnt from flatter it: new ones fit worse.")
        subject = Subject(
            answerer.reader.schema.target_names,
            answerer.predictor.outcome_space,
            inquiry.guarantee,
            answerer.levels,
            list(notes),
            cautions,
            question.event_text,
            question.side,
        )
        return prediction_page(subject, inquiry.findings())
