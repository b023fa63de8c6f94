"""The tests that a monitor runs side by side: one on all the rows, and one in each stratum.

A rare label or a small category that goes wrong would be lost among the other rows, so it has a
capital of its own. The capitals share the stakes, and so the bound on false alarms.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ..._common.arrays import Array, positions_by_code
from ...data import positions
from ...imprecise import Contour, LabelContour
from ...predictors import Classifier, Predictor
from .._row_measures import stratum_columns
from ._capital import AlarmRule, Capital
from ._urn import Urn

# In place of a label's position: the labels that are ranked together, and the test for new labels.
_TOGETHER = -1
_NEW_LABELS = -2
_SHARE_FOR_ALL_ROWS = 0.5


class Stratum(NamedTuple):
    """Positions among the model's categories and labels. A category that it lacks has −1."""

    category: int
    label: int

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


@dataclass
class Watches:
    """The urn and the capital of each stratum that has had a row, and the capital of all rows."""

    urns: dict[tuple[int, int], Urn]
    capitals: dict[tuple[int, int], Capital]
    overall: Capital
    n_strata: int

    @classmethod
    def of(cls, model: Predictor) -> Self:
        n_strata = 1 if model.categories_ is None else len(model.categories_) + 1
        if _is_by_label(model):
            assert isinstance(model, Classifier)
            n_strata *= len(model.classes_) + 1  # where any are pooled, one stratum stands for them
        return cls({}, {}, Capital.empty(), n_strata)

    def observe(
        self, parts: list[Scored], uniform: Array, rule: AlarmRule, trust: float
    ) -> tuple[Array, dict[int, Stratum]]:
        """Each row's largest capital, and the stratum behind each alarm that a stratum raised."""
        evidence = np.zeros(len(uniform))
        ranks = np.full(len(uniform), np.nan)
        raised_by: dict[int, Stratum] = {}
        for stratum, rows, p_values, steps in parts:
            key = (stratum.category, stratum.label)  # a model file holds plain tuples
            urn = self.urns.setdefault(key, Urn.empty())
            own_ranks = urn.rank_and_add(p_values, steps, uniform[rows], trust)
            if stratum.label != _NEW_LABELS:
                ranks[rows] = own_ranks
            if self.n_strata > 1:
                capital = self.capitals.setdefault(key, Capital.empty())
                own = capital.bet_on(own_ranks, rule, (1 - _SHARE_FOR_ALL_ROWS) / self.n_strata)
                evidence[rows] = np.maximum(evidence[rows], own)
                raised_by |= dict.fromkeys(rows[own >= rule.threshold].tolist(), stratum)

        ranked = np.flatnonzero(~np.isnan(ranks))
        share = _SHARE_FOR_ALL_ROWS if self.n_strata > 1 else 1.0
        overall = self.overall.bet_on(ranks[ranked], rule, share)
        evidence[ranked] = np.maximum(evidence[ranked], overall)
        return evidence, raised_by


def scored_by_stratum(
    model: Predictor,
    contour: Contour,
    y: Array,
    p_values: Array,
    categories: Array | None,
    counted: Array,
) -> Iterator[Scored]:
    """Sort the rows at the positions `counted` into the strata in which the model ranks them."""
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
