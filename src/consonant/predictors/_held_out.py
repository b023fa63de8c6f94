"""Obtaining scores for rows that a score was not trained on. Ranking them is the next step."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import narwhals as nw
import numpy as np

from .._common.arrays import Array
from .._common.pairs import first_key, is_paired, paired, second_key
from .._common.protocols import FitParams, TableLike
from .._common.rounding import are_round
from ..data import Fold, as_frame, label_codes, take_params, take_rows
from ..nonconformity import AdaptedScore, AdaptedScoreT, Score
from ..ranking import calibration_keys
from .base import Examples

# A change up to this share of the numbers' size may be rounding, even in single precision.
_SINGLE_PRECISION_ERROR = 1e-5
_ROWS_ASKED_AGAIN = 12
_MOST_ROWS_COMPARED = 500
_COPIES_IN_A_BATCH = 5


@dataclass(frozen=True)
class HeldOut:
    """Each row's score, with what tells how far rounding may have moved it."""

    scores: Array
    magnitudes: Array
    noise: Array
    y: Array

    @classmethod
    def of(
        cls,
        score: AdaptedScore[Score],
        X: TableLike,
        y: Array,
        scored: tuple[Array, Array] | None = None,
    ) -> Self:
        """`scored` is what ``score.score_outcomes(X, y)`` gives, if that is at hand."""
        scores, magnitudes = scored or score.score_outcomes(X, y)
        if scores.shape != (len(y),):
            raise ValueError(f"nonconformity must give one score a row, not shape {scores.shape}")
        noise = np.zeros_like(scores)
        is_single = _is_single_precision(X)
        if score.needs_training:
            # A row that ties with none here may still tie with a new one. In double precision
            # the margin for sums covers that.
            rows = _some_rows(scores, magnitudes, y, only_tied=not is_single)
            noise[rows] = _change_in_other_batches(score, X, y, rows, scores[rows])
        elif is_single and not are_round(first_key(scores)):
            # The user's own model is out of reach, so tied rows are taken to be off by one digit.
            rows = _some_rows(scores, magnitudes, y, only_tied=True)
            noise[rows] = np.finfo(np.float32).eps * magnitudes[rows]
        # A larger change is no rounding: such a model reads its whole batch.
        largest = np.abs(magnitudes[np.isfinite(magnitudes)]).max(initial=score.outcome_size(y))
        noise[np.abs(noise) > _SINGLE_PRECISION_ERROR * largest] = 0
        return cls(scores, magnitudes, noise, y)

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        return cls(
            np.concatenate([part.scores for part in parts]),
            np.concatenate([part.magnitudes for part in parts]),
            np.concatenate([part.noise for part in parts]),
            concatenated([part.y for part in parts]),
        )

    def latest(self, n_rows: int) -> Self:
        """The last rows. Noise is measured on only a few, so what the others showed is kept."""
        first = len(self.y) - n_rows
        noise = self.noise[first:]
        if n_rows and self.noise[:first].any():
            noise = _handed_on(first_key(self.noise), first_key(self.magnitudes), first)
            if is_paired(self.noise):
                second = _handed_on(second_key(self.noise), second_key(self.magnitudes), first)
                noise = paired(noise, second)
        return type(self)(self.scores[first:], self.magnitudes[first:], noise, self.y[first:])

    def for_ranking(self) -> Array:
        """The scores in the form that new rows are later compared with."""
        return calibration_keys(self.scores, self.magnitudes, self.noise, self.y)


def concatenated(columns: list[Array]) -> Array:
    """Each value keeps its type, where NumPy alone would turn numbers beside text into text."""
    are_alike = len({column.dtype.kind for column in columns}) == 1
    return np.concatenate(columns, dtype=None if are_alike else object)


def _handed_on(noise: Array, magnitudes: Array, first: int) -> Array:
    """The noise of the rows from `first` on, of which the largest takes over that of the others.

    Noise follows magnitude. So a wild row's shrinks to that size, and does not outlast it.
    """
    sizes = np.nan_to_num(magnitudes, posinf=0.0)
    noisiest = noise[:first].argmax()
    heir = sizes[first:].argmax()
    inherited = noise[noisiest]
    if sizes[first + heir] < sizes[noisiest]:
        inherited *= sizes[first + heir] / sizes[noisiest]
    kept = noise[first:].copy()
    kept[heir] = max(kept[heir], inherited)
    return kept


def fit_fold(
    score: AdaptedScoreT, examples: Examples, fit_params: FitParams, fold: Fold
) -> tuple[AdaptedScoreT, Array]:
    """A copy of the score trained without the fold, and the fold's scores, ready for ranking."""
    training = examples.take(fold.train)
    params = take_params(fit_params, fold.train, len(examples))
    trained = score.untrained().fit(training.X, training.y, training.groups, params)
    held_out = examples.take(fold.held)
    trained.learn_labels(held_out.X, examples.y)
    return trained, HeldOut.of(trained, held_out.X, held_out.y).for_ranking()


def _is_single_precision(X: TableLike) -> bool:
    frame = as_frame(X)
    if frame is None:
        return str(getattr(X, "dtype", "")).endswith("float32")
    return nw.Float32 in frame.schema.dtypes()


def _some_rows(scores: Array, magnitudes: Array, y: Array, only_tied: bool) -> Array:
    """A few rows that differ in score or outcome; tied ones all but equal another's score."""
    keys = first_key(scores)
    order = np.argsort(keys)
    order = order[np.isfinite(keys[order])]
    gaps = np.diff(keys[order], prepend=-np.inf)
    is_tied = gaps <= _SINGLE_PRECISION_ERROR * first_key(magnitudes)[order]
    rows = order
    cluster = np.cumsum(~is_tied)
    if only_tied:
        rows = rows[is_tied]
        cluster = cluster[is_tied]
    if not len(rows):
        return rows
    step = max(len(rows) // _MOST_ROWS_COMPARED, 1)
    rows = rows[::step]
    cluster = cluster[::step]
    outcome = y[rows] if y.dtype.kind == "f" else label_codes(y[rows])
    first_of_each = np.unique(np.column_stack([cluster, outcome]), axis=0, return_index=True)[1]
    different = rows[first_of_each]
    count = min(len(different), _ROWS_ASKED_AGAIN)
    return np.asarray(different[np.linspace(0, len(different) - 1, count).astype(int)])


def _change_in_other_batches(
    score: AdaptedScore[Score], X: TableLike, y: Array, rows: Array, scores: Array
) -> Array:
    """How far these rows' scores move when each comes alone, or at other places in a batch."""
    if not len(rows):
        return scores
    together = np.tile(rows, _COPIES_IN_A_BATCH)
    # Each row alone, and then one batch twice, which tells rounding from randomness.
    batches = [*rows[:, None], together, together]
    try:
        again = [score.score_outcomes(take_rows(X, batch), y[batch])[0] for batch in batches]
    except Exception:  # a model that cannot take one row will never be asked about one
        return np.zeros_like(scores)
    if not np.array_equal(again[-1], again[-2]):  # a random model, which the promise allows for
        return np.zeros_like(scores)
    table = np.concatenate(again).reshape(-1, len(rows))
    change = _largest_change(first_key(table), first_key(scores))
    if is_paired(scores):
        return paired(change, _largest_change(second_key(table), second_key(scores)))
    return change


def _largest_change(again: Array, before: Array) -> Array:
    comparable = np.isfinite(again) & np.isfinite(before)
    change = np.subtract(again, before, out=np.zeros(again.shape), where=comparable)
    return np.asarray(np.abs(change).max(axis=0))
