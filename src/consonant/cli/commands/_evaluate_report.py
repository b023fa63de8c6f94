"""What `consonant evaluate --report` works out for its page."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..._common.arrays import per_row
from ..._common.status_line import working
from ...data import take_rows
from ...tables import Dataset, Notes
from .._options import Output, Training
from .._warnings import noting_warnings

if TYPE_CHECKING:
    from ...evaluation import Evaluation

_DRAWN_ROWS = 4


def levels_to_measure(levels: list[float], output: Output) -> list[float]:
    if not output.report:
        return levels
    from ...report import CURVE_LEVELS

    return [*levels, *CURVE_LEVELS]


@working("Writing the report")
def evaluation_report(
    evaluation: Evaluation, data: Dataset, training: Training, levels: list[float], notes: Notes
) -> str:
    """It draws a few rows spread through the table, by a model that has not seen them."""
    from ...dated import DatedGuarantee
    from ...report import Subject, evaluation_page
    from .._training import build_predictor, is_in_time_order

    n_samples = len(data.y)
    n_drawn = min(_DRAWN_ROWS, n_samples // 3)  # so that most rows are left to learn from
    drawn = np.linspace(0, n_samples - 1, n_drawn).astype(int)
    rest = np.setdiff1d(np.arange(n_samples), drawn)
    with noting_warnings() as repeated:
        # The whole table's size chooses the method, as it did for the evaluation.
        predictor = build_predictor(data, training, repeated)
        groups = per_row(data.groups, rest)
        y = take_rows(data.named_outcomes, rest)
        predictor.fit(data.features.iloc[rest], y, groups, by=per_row(data.by, rest))
        examples = predictor.predict_contour(
            data.features.iloc[drawn], "anchor", by=per_row(data.by, drawn)
        )
        guarantee = predictor.guarantee
        if is_in_time_order(data, training):
            guarantee = DatedGuarantee(kind="backtest", others=guarantee)
        subject = Subject(", ".join(data.schema.target_names), guarantee, levels, list(notes))
        return evaluation_page(subject, evaluation, examples, data.rows[drawn])
