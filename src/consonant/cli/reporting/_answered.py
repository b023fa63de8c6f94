"""A piece of output, as the rows that a report shows."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..._common.arrays import Array
from ...imprecise import LabelContour
from ...report import Rows
from ...tables import Piece
from .._answering import Answerer, Answers, rows_with_outcomes
from .._verdicts import rulings
from ._keys import sizes_of


class AnsweredPiece:
    """Reads the first level's answers off the output, so that no region is worked out twice.

    The output's names may have been changed to avoid the user's, so its columns are found by the
    order that `answer_columns` gives them.
    """

    def __init__(self, answerer: Answerer, answers: Answers) -> None:
        self._answers = answers
        self._alpha = answerer.levels[0]
        piece = answers.piece
        columns = [column.to_numpy() for column in piece.columns[piece.n_inputs :]]
        own = Piece(piece.header[: piece.n_inputs], piece.columns[: piece.n_inputs])
        prediction = answers.prediction
        contour = answers.contour
        if isinstance(contour, LabelContour):
            n_used = 1 + len(answerer.levels)
            sizes = np.asarray(contour.region(self._alpha).size, dtype=float)
            rows = Rows(answers.row_numbers, own, prediction, sizes, sets=columns[1])
        else:
            per_target = 1 + 2 * len(answerer.levels)
            n_used = per_target * (1 if prediction.ndim == 1 else prediction.shape[1])
            low, high = (
                np.column_stack(columns[at:n_used:per_target])
                .astype(float)
                .reshape(prediction.shape)
                for at in (1, 2)
            )
            sizes = sizes_of(prediction, low, high, answerer.side)
            rows = Rows(answers.row_numbers, own, prediction, sizes, low, high)
        first_mark = len(columns) - len(answerer.marks.columns)
        marks = dict(zip(answerer.marks.columns, columns[first_mark:], strict=True))
        ratings = columns[n_used:first_mark]
        self._event_bounds = ratings[:2]
        probability = ratings[2] if len(ratings) > 2 else None
        self.rows = replace(rows, y=answers.y, probability=probability, marks=marks)
        self.is_known = np.zeros(len(rows), dtype=bool)
        if answers.y is not None:
            self.is_known[rows_with_outcomes(answers.y)] = True

    def rows_at(self, chosen: Array) -> Rows:
        """With what is too slow to work out for all the rows."""
        rows = self.rows.take(chosen)
        if self._event_bounds:
            lower, upper = self._event_bounds
            rows = replace(rows, ruling=rulings(lower[chosen], upper[chosen], self._alpha))
        if rows.y is None:
            return rows
        covered = np.full(len(rows), np.nan)
        if (is_known := self.is_known[chosen]).any():
            region = self._answers.contour[chosen[is_known]].region(self._alpha)
            covered[is_known] = region.contains(rows.y[is_known])
        return replace(rows, covered=covered)

    def event_key(self) -> Array | None:
        """The event's probability; or for a model that has none, the middle of its bounds."""
        if self.rows.probability is not None or not self._event_bounds:
            return self.rows.probability
        return np.asarray(np.mean(self._event_bounds, axis=0))

    def leaning_to(self, label: object) -> Array:
        """The label's p-value less the best other's, which rises with its probability."""
        contour = self._label_contour
        is_it = np.array([each == label for each in contour.labels.tolist()])
        own = contour.p_values[:, is_it].max(axis=1, initial=0)
        return np.asarray(own - contour.p_values[:, ~is_it].max(axis=1, initial=0))

    def label_doubt(self) -> Array:
        """The set's size. Ties go by how even the event's chance is, or by the runner-up."""
        if (chance := self.rows.probability) is not None:
            return np.asarray(self.rows.size + chance * (1 - chance))
        p_values = self._label_contour.p_values
        runner_up = np.sort(p_values, axis=1)[:, -2] if p_values.shape[1] > 1 else 0
        return np.asarray(self.rows.size + runner_up / 2)

    def label_surprise(self, rare_label: object) -> Array:
        """For the rows whose set missed, how implausible their label was; otherwise NaN.

        Those of the rare label come first. With few rows, its p-values never get as small.
        """
        keys = np.full(len(self.rows), np.nan)
        if self.rows.y is not None and self.is_known.any():
            contour = self._label_contour[np.flatnonzero(self.is_known)]
            y = self.rows.y[self.is_known]
            is_covered = contour.region(self._alpha).contains(y)
            surprise = (y.astype(object) == rare_label) - np.asarray(contour(y))
            keys[self.is_known] = np.where(is_covered, np.nan, surprise)
        return keys

    @property
    def _label_contour(self) -> LabelContour:
        assert isinstance(self._answers.contour, LabelContour)
        return self._answers.contour
