"""The report on how well a table's target can be predicted."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..._common.arrays import Array
from ..._common.status_line import working
from ...dated import DatedGuarantee
from ...evaluation import Evaluation
from ...report import LISTED_ROWS, Check, Findings, RowList, Sizes, Subject, evaluation_page
from ...tables import Dataset, Notes
from .._options import Training
from .._warnings import noting_warnings
from . import _cautions
from ._keys import distance_missed, stand_out
from ._leaders import largest
from ._no_columns import plain_set_size, plain_size
from ._trial import Past, held_out_rows


@working("Writing the report")
def evaluation_report(
    evaluation: Evaluation,
    later: Evaluation | None,
    data: Dataset,
    training: Training,
    levels: list[float],
    notes: Notes,
) -> str:
    """`later` is in time order. If there is one it decides, since shuffling hides a drift."""
    past = Past(data, training)
    alpha = levels[0]
    with noting_warnings():  # and dropping them, since the evaluation has given them
        guarantee = past.guarantee
        cautions = _cautions.from_notes(notes)
        check = past.check(evaluation, alpha, in_time_order=False)
        shuffled = None
        if later is not None:
            guarantee = DatedGuarantee(kind="backtest", others=guarantee)
            cautions.append(
                "The rows move with their dates, and the future may differ from the past. So for"
                " later rows there is an aim, and no promise."
            )
            shuffled = check
            check = past.check(later, alpha, in_time_order=True)
        deciding = (later or evaluation).at_levels(alpha)
        findings = Findings(
            len(deciding.rows),
            _sizes(deciding, data, check, alpha),
            check.sample,
            check,
            shuffled,
            None if data.schema.estimates is not None else past.effects(),
            list(_lists(deciding, data, check)),
        )
        targets = data.schema.target_names
        space = evaluation.outcome_space
        subject = Subject(targets, space, guarantee, levels, list(notes), cautions)
        return evaluation_page(subject, findings)


def _sizes_of(evaluation: Evaluation) -> Array:
    lines = evaluation.rows
    sizes = lines["high"] - lines["low"] if "low" in lines else lines["size"]
    return np.asarray(sizes.to_numpy(float))


def _sizes(evaluation: Evaluation, data: Dataset, check: Check, alpha: float) -> Sizes:
    y = data.y[evaluation.rows["row"]]
    if data.is_classification:
        lines = check.verdict.lines
        promised = {line.name: None for line in lines if line.scope == "label" and line.is_promised}
        plain = plain_set_size(y, alpha, list(promised))
    else:
        plain = plain_size(y, alpha, side=None)
    sizes = _sizes_of(evaluation)
    finite = sizes[np.isfinite(sizes)]
    mean = float(finite.mean()) if len(finite) else np.nan
    return Sizes(mean, plain, int(np.isinf(sizes).sum()), check.sample.size)


def _lists(evaluation: Evaluation, data: Dataset, check: Check) -> Iterator[RowList]:
    """From all the held-out rows; with several targets, from those that the check has."""
    lines = evaluation.rows
    if data.y.ndim > 1:
        rows_at = check.sample.take
        sizes = check.sample.size
        surprise = distance_missed(check.sample)
    else:
        rows_at = partial(held_out_rows, evaluation, data)
        sizes = _sizes_of(evaluation)
        surprise = -lines["p_value"]
        if not data.is_classification:
            surprise = np.maximum(lines["low"] - lines["y"], lines["y"] - lines["high"])
        surprise = np.where(lines["covered"], np.nan, surprise)
    widest = rows_at(largest(sizes, LISTED_ROWS))
    if len(widest) and stand_out(widest, np.nanmin(sizes)):
        yield RowList("widest", widest)
    if len(missed := largest(surprise, LISTED_ROWS)):
        yield RowList("missed", rows_at(missed))
