"""What a report reads off rows whose outcomes are known."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ..._common.arrays import Array
from ..._common.protocols import TableLike
from ...data import positions
from ...evaluation import Evaluation, Reliability, Slice
from ...imprecise import NumberSpace
from ...predictors import Classifier
from ...report import Rows


def worst_slice(rows: Rows, columns: TableLike, groups: Array | None, alpha: float) -> Slice | None:
    places = np.arange(len(rows))
    units = places if groups is None else pd.factorize(groups, use_na_sentinel=False)[0]
    lines = pd.DataFrame(
        {"alpha": alpha, "row": places, "unit": units, "covered": rows.covered == 1}
    ).assign(size=rows.size)
    return Evaluation(lines, NumberSpace(), len(rows)).worst_slice(columns)


def label_reliability(predictor: Classifier, X: TableLike, y: Array, label: object) -> Reliability:
    """Of this label; or else of the second of two, or of each row's likeliest."""
    table = predictor.label_probabilities(X)
    labels = predictor.classes_.tolist()
    if label not in labels:
        label = labels[1] if len(labels) == 2 else None
    rated = table.argmax(axis=1) if label is None else np.full(len(y), labels.index(label))
    happened = positions(predictor.classes_, y) == rated
    subject = "the likeliest label" if label is None else f"“{label}”"
    return Reliability(table[np.arange(len(y)), rated], happened, subject)
