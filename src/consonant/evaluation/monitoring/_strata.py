"""Sorting new rows into the strata in which a model ranks them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..._common.arrays import Array, positions_by_code
from ...data import positions
from ...imprecise import Contour, LabelContour
from ...predictors import Classifier, Predictor
from .._row_measures import stratum_columns, true_p_values

# In place of a label's position: the labels that are ranked together, and the test for new labels.
_TOGETHER = -1
_NEW_LABELS = -2


class Stratum(NamedTuple):
    """Positions among the model's categories and labels. A category that it lacks has −1."""

    category: int
    label: int

    @property
    def ranks_scores(self) -> bool:
        """Each row has one such stratum at most, and may be in the test for new labels too."""
        return self.label != _NEW_LABELS

    def name(self, model: Predictor) -> str:
        parts = []
        if self.label == _NEW_LABELS:
            parts.append("labels never seen")
        elif self.label != _TOGETHER:
            assert isinstance(model, Classifier)
            parts.append(f"the label {model.classes_.tolist()[self.label]!r}")
        elif _is_by_label(model):
            parts.append("the rare labels")
        if self.category >= 0:
            assert model.categories_ is not None
            parts.append(f"the category {model.categories_.tolist()[self.category]!r}")
        return " in ".join(parts)


class Scored(NamedTuple):
    """Some rows of a batch that one urn ranks, with their p-values against the calibration."""

    stratum: Stratum
    rows: Array
    p_values: Array
    steps: Array


def count_strata(model: Predictor) -> int:
    """With one more category, for any that is new, and one more label, for the test of new ones."""
    n_strata = 1 if model.categories_ is None else len(model.categories_) + 1
    if _is_by_label(model):
        assert isinstance(model, Classifier)
        n_strata *= len(model.classes_) + 1
    return n_strata


def scored_by_stratum(
    model: Predictor,
    contour: Contour,
    y: Array,
    categories: Array | None,
    counted: Array,
) -> Iterator[Scored]:
    """Of the rows at the positions `counted`."""
    p_values = true_p_values(contour, y)
    columns = stratum_columns(contour, y)
    steps = columns["step"]
    codes = np.full(len(y), -1)
    if categories is not None and model.categories_ is not None:
        codes = positions(model.categories_, categories)
    for category, members in positions_by_code(codes[counted]):
        rows = counted[members]
        if "label_apart" not in columns:
            yield Scored(Stratum(category, _TOGETHER), rows, p_values[rows], steps[rows])
            continue
        assert isinstance(model, Classifier) and isinstance(contour, LabelContour)
        labels = positions(model.classes_, y[rows])
        yield _new_label_test(category, rows, labels < 0, p_values[rows], contour)

        # A stray's p-value says how rare its label is, and not how it scores among its like.
        plan = model.label_plan_
        is_ranked = (labels >= 0) & ~(plan.is_like_stray | plan.is_expected)[labels]
        labels = np.where(columns["label_apart"][rows], labels, _TOGETHER)[is_ranked]
        rows = rows[is_ranked]
        for label, same in positions_by_code(labels):
            own = rows[same]
            yield Scored(Stratum(category, label), own, p_values[own], steps[own])


def _new_label_test(
    category: int, rows: Array, is_new: Array, p_values: Array, contour: LabelContour
) -> Scored:
    """Every row takes part, as the mildest there is if its label is known."""
    shape = (contour.n_samples, len(contour.labels))
    largest_stratum_steps = np.broadcast_to(contour.floor.step, shape)[rows].min(axis=1)
    stratum = Stratum(category, _NEW_LABELS)
    return Scored(stratum, rows, np.where(is_new, p_values, 1.0), largest_stratum_steps)


def _is_by_label(model: Predictor) -> bool:
    return "label" in model.guarantee.within
