"""Trials on the training rows, for what the new rows cannot tell."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..._common.arrays import Array, per_row
from ...data import draw_folds, group_codes
from ...evaluation import Evaluation, Reliability, evaluate
from ...imprecise import JointRegion
from ...predictors import Guarantee, Predictor
from ...report import Check, Effects, Rows
from ...tables import Dataset, Notes, Piece
from .._as_written import as_written
from .._options import Training
from .._training import build_predictor, evaluated_in_time_order
from ._digest import SAMPLED_ROWS, confusion_of
from ._shuffling import effects_of

_N_FOLDS = 5
_MOST_ROWS = 10_000  # of the training table, for a trial


@dataclass(frozen=True)
class Past:
    """The training table, with the options that its model was fitted by."""

    data: Dataset
    training: Training
    is_answered: bool = False  # whether the model is answering the very rows that it learnt from

    def trial(self, levels: list[float], in_time_order: bool) -> Check | None:
        """Shuffled folds would flatter later rows. None if there are too few dates for those."""
        if in_time_order:
            later = evaluated_in_time_order(self.data, self.training, levels, Notes())
            return None if later is None else self.check(later, levels[0], in_time_order=True)
        part = self._part
        evaluation = evaluate(
            self._unfitted(),
            part.features,
            part.named_outcomes,
            min(_N_FOLDS, part.n_independent),
            levels,
            groups=part.groups,
            by=part.by,
            consonance="anchor",
            random_state=self.training.seed,
        )
        return self._check(evaluation, part, levels[0], in_time_order=False)

    def check(self, evaluation: Evaluation, alpha: float, in_time_order: bool) -> Check:
        """From an evaluation of the whole table."""
        return self._check(evaluation, self.data, alpha, in_time_order)

    def effects(self) -> Effects | None:
        if len(self.data.schema.names) < 2:
            return None
        predictor, held = self._held_out
        return effects_of(predictor, held.schema, held.features, held.y, are_new_rows=False)

    def _check(
        self, evaluation: Evaluation, data: Dataset, alpha: float, in_time_order: bool
    ) -> Check:
        first = evaluation.at_levels(alpha)
        lines = first.rows
        if data.y.ndim > 1:  # an evaluation keeps no predictions of several targets
            sample = self._joint_rows(alpha)
        else:
            drawn = self._shuffled(len(lines))[:SAMPLED_ROWS]
            sample = held_out_rows(first, data, drawn)
        confusion: Counter[tuple[object, object]] = Counter()
        if data.is_classification:
            confusion = confusion_of(lines["y"].to_numpy(), lines["prediction"].to_numpy())
        columns = as_written(data.schema, data.X)
        return Check(
            "time order" if in_time_order else "held out",
            evaluation.verdict(),
            sample,
            confusion,
            _reliability(first),
            first.worst_slice(columns, random_state=self.training.seed),
        )

    def _joint_rows(self, alpha: float) -> Rows:
        predictor, held = self._held_out
        contour = predictor.predict_contour(held.features, "anchor", by=held.by)
        region = contour.region(alpha)
        assert isinstance(region, JointRegion)
        return Rows(
            held.rows,
            Piece.of_frame(as_written(held.schema, held.X)),
            predictor.point_prediction(held.features, contour),
            np.asarray(region.size),
            region.low,
            region.high,
            y=held.y,
            covered=np.asarray(region.contains(held.y), dtype=float),
        )

    def _unfitted(self) -> Predictor:
        """The whole table's size chooses the method."""
        return build_predictor(self.data, self.training, Notes())

    def _shuffled(self, n_rows: int) -> Array:
        return np.random.default_rng(self.training.seed).permutation(n_rows)

    @cached_property
    def _part(self) -> Dataset:
        """The table, or a random part of a long one."""
        n_rows = len(self.data.y)
        if n_rows <= _MOST_ROWS:
            return self.data
        return _taken(self.data, np.sort(self._shuffled(n_rows)[:_MOST_ROWS]))

    @cached_property
    def _held_out(self) -> tuple[Predictor, Dataset]:
        """A model of most of the rows, and the others in a random order."""
        part = self._part
        groups = group_codes(part.groups, len(part.y))
        n_folds = min(_N_FOLDS, part.n_independent)
        seed = self.training.seed
        fold = draw_folds(n_folds, part.X, part.y, groups, stratify=False, random_state=seed)[0]
        rest = _taken(part, fold.train)
        predictor = self._unfitted()
        predictor.fit(rest.features, rest.named_outcomes, rest.groups, by=rest.by)
        return predictor, _taken(part, fold.held[self._shuffled(len(fold.held))])

    @property
    def guarantee(self) -> Guarantee:
        """That of a model of this table, which only fitting settles."""
        return self._held_out[0].guarantee


def _taken(data: Dataset, rows: Array) -> Dataset:
    return replace(
        data,
        X=data.X.iloc[rows],
        y=data.y[rows],
        groups=per_row(data.groups, rows),
        by=per_row(data.by, rows),
        rows=data.rows[rows],
    )


def held_out_rows(evaluation: Evaluation, data: Dataset, chosen: Array) -> Rows:
    """Some lines of an evaluation of one target, at one level."""
    lines = evaluation.rows.iloc[chosen]
    places = lines["row"].to_numpy()
    rows = Rows(
        data.rows[places],
        Piece.of_frame(as_written(data.schema, data.X.iloc[places])),
        lines["prediction"].to_numpy(),
        lines["size"].to_numpy(float),
        y=lines["y"].to_numpy(),
        covered=lines["covered"].to_numpy(float),
    )
    if data.is_classification:
        return rows
    low, high = lines["low"].to_numpy(float), lines["high"].to_numpy(float)
    return replace(rows, low=low, high=high, size=high - low)


def _reliability(evaluation: Evaluation) -> Reliability | None:
    if "probability" not in evaluation.rows:
        return None
    reliability = evaluation.reliability()
    if evaluation.rows["rated"].nunique() == 1:
        reliability.subject = f"“{reliability.subject}”"
    return reliability
