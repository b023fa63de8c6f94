"""`--select`, `--recall` and `--precision`: which of the new rows to act on.

Whether a row is selected depends on all the others. So NEW is read twice: once for a few numbers a
row, and then to be answered. A table that no proof covers is thus refused before any output.
"""

from __future__ import annotations

import copy
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from .._common.arrays import Array
from .._common.messages import as_percent
from .._common.protocols import TableLike
from ..data import missing, positions
from ..dated import DatedPredictor
from ..imprecise import Event, LabelSpace, as_event
from ..predictors import InductiveClassifier, InductiveRegressor, Predictor
from ..risk import ThresholdClassifier
from ..selection import Evidence
from ..tables import Table
from ._answering import Answerer
from ._later_rows import calibrated_part
from ._marks import Marks
from ._options import Picking
from ._warnings import noting_warnings

_DELTA = 0.1  # the chance that the calibration rows mislead a threshold
# A threshold's messages name its labels.
_HIT = "in the event"
_MISS = "outside the event"


@dataclass(frozen=True)
class Seen:
    """What the first reading keeps of one piece."""

    evidence: Evidence | None
    scores: Array | None
    is_known: Array  # whether the row came with its outcome
    happened: Array  # False where that is not known

    def __len__(self) -> int:
        return len(self.is_known)


def check_can_pick(predictor: Predictor, picking: Picking) -> None:
    """Refuse a saved model that the proofs do not cover."""
    inner = calibrated_part(predictor)
    if not isinstance(inner, InductiveClassifier | InductiveRegressor):
        raise ValueError(
            f"{picking.option} needs held-out calibration rows, which a {type(inner).__name__}"
            " lacks: fit the model again with --method inductive"
        )
    if inner.guarantee.grouped or inner.guarantee.kind == "weighted":
        raise ValueError(
            f"{picking.option} is proved only for independent rows that count alike, and this model"
            " has groups or weights: fit it again without them, on one row of each group"
        )
    if picking.select is not None and inner.conditional is not None:
        raise ValueError(
            "--select is not proved for a model with --within: fit it again without that; --by COL"
            " is allowed"
        )
    if inner.kept_rows_ is None:
        raise ValueError(
            f"{picking.option} needs the calibration rows' outcomes, which a model file older than"
            " version 0.8 lacks: fit the model again"
        )


def first_reading(answerer: Answerer, tables: Iterable[Table], picking: Picking) -> list[Seen]:
    """Whatever would be noted or warned of is left to the second reading."""
    # A reader notes each convention only when it settles it.
    quiet = Answerer(answerer.predictor, copy.deepcopy(answerer.reader), [], answerer.event, None)
    with noting_warnings() as unheard:
        pieces = (piece for table in tables for piece in quiet.in_pieces(table))
        return [_seen(quiet, piece.with_notes(unheard), picking) for piece in pieces]


def marks_of(answerer: Answerer, seen: Sequence[Seen], picking: Picking) -> Marks:
    """From the first reading of the whole of NEW."""
    is_known = np.concatenate([piece.is_known for piece in seen])
    happened = np.concatenate([piece.happened for piece in seen])
    marks = Marks(is_known=is_known, happened=happened)
    if picking.select is not None:
        pieces = [piece.evidence for piece in seen if piece.evidence is not None]
        selection = Evidence.joined(pieces).select(picking.select)
        promise = (
            f"On average, at most {as_percent(selection.fdr)} of those do not have the event. The"
            " list is as long as that allows, so its weakest rows may have a low `probability`."
        )
        marks.add("selected", selection.mask, promise)
    if picking.is_flagging:
        scores = np.concatenate([piece.scores for piece in seen if piece.scores is not None])
        _flag(answerer, scores, picking, marks)
    return marks


def _seen(answerer: Answerer, table: Table, picking: Picking) -> Seen:
    predictor = answerer.predictor
    event = as_event(answerer.event)
    X: TableLike = answerer.model_input(answerer.reader.features(table))
    if isinstance(predictor, DatedPredictor):
        if np.any(predictor.routes(X) != "within"):
            raise ValueError(
                f"{table.name} has rows that come after the training rows, and {picking.option} is"
                " proved only for rows like those: if nothing drifts, train with --time none"
            )
        X = predictor.score_input(X)
    inner = _inductive(predictor)
    evidence = None
    if picking.select is not None:
        evidence = inner.event_evidence(X, event, by=answerer.reader.by(table))
    scores = inner.event_scores(X, event) if picking.is_flagging else None
    y = answerer.reader.outcomes(table)
    is_known = np.zeros(len(table), dtype=bool) if y is None else ~missing(y)
    happened = np.zeros(len(table), dtype=bool)
    if y is not None and is_known.any():
        happened[is_known] = is_in_event(event, y[is_known], inner)
    return Seen(evidence, scores, is_known, happened)


def is_in_event(event: Event, y: Array, predictor: Predictor) -> Array:
    space = predictor.outcome_space
    if not isinstance(space, LabelSpace):
        return np.asarray(event.on_line().contains(y[None, :])[0])
    # A label that was never seen is at position −1.
    is_in = np.append(event.on_labels(space.labels)[0], event.on_unseen()[0] == 1)
    return np.asarray(is_in[positions(space.labels, y)])


def _flag(answerer: Answerer, scores: Array, picking: Picking, marks: Marks) -> None:
    old_scores, happened = _inductive(answerer.predictor).calibration_event_scores(answerer.event)
    threshold = ThresholdClassifier(
        "precomputed", picking.recall, picking.precision, _DELTA, pos_label=_HIT, random_state=0
    )
    with noting_warnings():  # a shortfall is told beside the count
        threshold.calibrate(old_scores, np.where(happened, _HIT, _MISS), classes=[_HIT, _MISS])
    flags = threshold.flag(scores) if len(scores) else np.zeros(0, dtype=bool)
    if threshold.shortfall_ is not None:
        shortfall = threshold.shortfall_.replace(repr(_HIT), _HIT)
        marks.add("flagged", flags, f"{shortfall[0].upper()}{shortfall[1:]}.")
        return
    if picking.precision is not None:
        claim = f"{as_percent(picking.precision)} of the flagged rows have the event"
    else:
        assert picking.recall is not None
        claim = f"{as_percent(picking.recall)} of the rows with the event get flagged"
    marks.add(
        "flagged",
        flags,
        f"With {as_percent(1 - _DELTA)} confidence, in the long run at least {claim} (the threshold"
        f" is from {len(happened):,} calibration rows, of which {happened.sum():,} have it).",
    )


def _inductive(predictor: Predictor) -> InductiveClassifier | InductiveRegressor:
    inner = calibrated_part(predictor)
    assert isinstance(inner, InductiveClassifier | InductiveRegressor)
    return inner
